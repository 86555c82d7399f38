//! Reading `@file` arguments as LLVM's tools do.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

/// Ends a file that includes itself. The tool that gets the arguments reports it.
const DEEPEST: usize = 8;

/// The arguments with each `@file` replaced by its words. One that cannot be read stays, and so does a
/// pipe, which can be read only once.
pub fn expand(arguments: &[OsString]) -> Vec<OsString> {
    let mut words = Vec::new();
    expand_into(&mut words, arguments, &mut Vec::new());
    words
}

/// The arguments before the word at this place among those of [`expand`], and the rest. If a file holds that
/// word, `may_open` puts its words in its place; otherwise it goes whole with the rest.
pub fn cut(arguments: &[OsString], mut at: usize, may_open: bool) -> (Vec<OsString>, Vec<OsString>) {
    for (index, argument) in arguments.iter().enumerate() {
        let words = expand(std::slice::from_ref(argument));
        if at < words.len() {
            let (head, tail) =
                if may_open && at > 0 { words.split_at(at) } else { (&[][..], &arguments[index..=index]) };
            return ([&arguments[..index], head].concat(), [tail, &arguments[index + 1..]].concat());
        }
        at -= words.len();
    }
    (arguments.to_vec(), Vec::new())
}

fn expand_into(words: &mut Vec<OsString>, arguments: &[OsString], open: &mut Vec<OsString>) {
    for argument in arguments {
        let path =
            argument.as_bytes().strip_prefix(b"@").map(|name| Path::new(std::ffi::OsStr::from_bytes(name)));
        let readable = path.filter(|path| open.len() < DEEPEST && !open.contains(argument) && path.is_file());
        match readable.and_then(|path| std::fs::read(path).ok()) {
            Some(content) => {
                open.push(argument.clone());
                expand_into(words, &split(&plain_text(&content)), open);
                open.pop();
            }
            None => words.push(argument.clone()),
        }
    }
}

/// Text as an editor saved it, with its byte-order mark removed and UTF-16 turned into UTF-8.
pub fn plain_text(content: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    match encoding_rs::Encoding::for_bom(content) {
        Some((encoding, mark)) if encoding == encoding_rs::UTF_8 => content[mark..].into(),
        Some((encoding, _)) => encoding.decode(content).0.into_owned().into_bytes().into(),
        None => content.into(),
    }
}

/// The words in several lines of flags, with those of their `@file`s.
pub fn words_of(lines: &[OsString]) -> Vec<OsString> {
    expand(&lines.iter().flat_map(|line| split(line.as_bytes())).collect::<Vec<_>>())
}

/// Splits at white space, honouring quotes and backslashes. Unlike a shell it knows no comments.
pub fn split(text: &[u8]) -> Vec<OsString> {
    let (mut words, mut word, mut quote) = (Vec::new(), Vec::new(), None);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', _) => word.push(bytes.next().unwrap_or(byte)),
            (b'"' | b'\'', None) => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            (b' ' | b'\t' | b'\r' | b'\n', None) => words.push(std::mem::take(&mut word)),
            _ => word.push(byte),
        }
    }
    words.push(word);
    words.into_iter().filter(|word| !word.is_empty()).map(OsString::from_vec).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_follow_quotes_and_line_ends() {
        let words = split(b"-c\r\n\"a b.c\"  -DX='\"#\"' c\\ d.c\r\n");
        assert_eq!(words, ["-c", "a b.c", "-DX=\"#\"", "c d.c"]);
    }

    #[test]
    fn marks_and_utf16_are_decoded() {
        for content in [&b"\xef\xbb\xbf-\xc3\xa9"[..], b"\xff\xfe-\0\xe9\0", b"\xfe\xff\0-\0\xe9"] {
            assert_eq!(&*plain_text(content), "-é".as_bytes());
        }
    }
}
