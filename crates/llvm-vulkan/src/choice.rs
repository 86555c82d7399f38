//! Reading which tier the user asks for.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use anyhow::{Context, Result};
use lv_tier::TierChoice;

/// The choice with this name, in any case. `source` is what stood before the name.
pub fn named(name: &str, source: &str) -> Result<TierChoice> {
    TierChoice::from_name(name.trim())
        .with_context(|| format!("invalid {source}'{name}': expected fast, release, auto or off"))
}

/// Reads any `--fast` and `--tier NAME` at the start of the words, and returns those after them.
pub fn leading<'a>(mut words: &'a [OsString], choice: &mut Option<TierChoice>) -> Result<&'a [OsString]> {
    loop {
        let (name, rest) = match words {
            [flag, rest @ ..] if flag == "--fast" => ("fast".into(), rest),
            [flag, name, rest @ ..] if flag == "--tier" => (name.to_string_lossy(), rest),
            [flag, rest @ ..] if flag == "--tier" => ("".into(), rest),
            [flag, rest @ ..] => match flag.as_bytes().strip_prefix(b"--tier=") {
                Some(name) => (String::from_utf8_lossy(name), rest),
                None => return Ok(words),
            },
            [] => return Ok(words),
        };
        *choice = Some(named(&name, "--tier ")?);
        words = rest;
    }
}

/// The last `-DLV_TIER=NAME` among a compiler's words. An empty name means unset, as in the variable.
pub fn defined_in(words: &[OsString]) -> Result<Option<TierChoice>> {
    let mut words = words.iter().map(|word| word.to_string_lossy()).take_while(|word| word != "--");
    let mut last = None;
    while let Some(word) = words.next() {
        let definition = match word.strip_prefix("-D") {
            Some("") => words.next().unwrap_or_default().into_owned(),
            Some(joined) => joined.to_owned(),
            None => continue,
        };
        if let ("LV_TIER", name) = definition.split_once('=').unwrap_or((&definition, "1")) {
            last = Some(name.trim_matches('"').to_owned());
        }
    }
    last.filter(|name| !name.trim().is_empty()).map(|name| named(&name, "-DLV_TIER=")).transpose()
}

/// The environment variable that hands a choice on.
pub fn variable(choice: TierChoice) -> (&'static str, &'static str) {
    ("LV_TIER", choice.name())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn defined(line: &str) -> Result<Option<TierChoice>> {
        defined_in(&line.split(' ').map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn the_last_definition_wins_in_any_spelling() -> Result<()> {
        assert_eq!(defined("-DLV_TIER=fast -D LV_TIER=OFF -DLV_TIERS=auto")?, Some(TierChoice::Off));
        assert_eq!(defined("-DLV_TIER=\"release\" -- -DLV_TIER=off")?, Some(TierChoice::Release));
        assert_eq!(defined("-DLV_TIER=fast -DLV_TIER= -D")?, None);
        assert!(defined("-DLV_TIER=quick").is_err() && defined("-DLV_TIER").is_err());
        Ok(())
    }
}
