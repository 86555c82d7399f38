//! clang-cl's command line, which spells most options in its own way.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use crate::tools::joined;

/// Options whose value is the next word, without their `/` or `-`.
#[rustfmt::skip]
const TAKE_A_VALUE: &[&str] = &[
    "I", "U", "o", "FI", "imsvc", "external:I", "winsysroot", "vctoolsdir", "winsdkdir", "Xclang", "mllvm",
    "target", "Fo:", "Fe:", "Fp:", "Fi:",
];

/// Whether a driver of this name is clang-cl, unless its words choose a mode.
pub fn is_named(compiler: &OsStr) -> bool {
    let name = Path::new(compiler).file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    name.split(['-', '.']).any(|part| part == "cl")
}

/// What the words say, as far as it matters to us, in clang's usual spelling; and where the options end.
pub fn translate(words: &[OsString]) -> (Vec<OsString>, Option<usize>) {
    // What follows `/clang:` counts as if it stood last.
    let (mut usual, mut passed, mut end) = (Vec::<String>::new(), Vec::new(), None);
    let mut rest = words.iter().map(|word| word.to_string_lossy().into_owned()).enumerate();
    while let Some((at, word)) = rest.next() {
        let mut value = |joined: &str| match joined {
            "" => rest.next().map(|(_, word)| word).unwrap_or_default(),
            joined => joined.to_owned(),
        };
        match word.strip_prefix(['/', '-']) {
            Some("-" | "link") => {
                end = Some(at);
                break;
            }
            Some("c" | "Zs") => usual.push("-c".into()),
            Some("E" | "EP" | "P") => usual.push("-E".into()),
            Some("w") => usual.push("-w".into()),
            Some(option) if TAKE_A_VALUE.contains(&option) => drop(value("")),
            Some(option) if option.starts_with("clang:") => passed.push(option["clang:".len()..].to_owned()),
            Some(option) if option.starts_with('D') => usual.push(format!("-D{}", value(&option[1..]))),
            Some(option) if option.starts_with('O') => usual.extend(level(&option[1..]).map(String::from)),
            Some(option) if option.starts_with("Tc") || option.starts_with("Tp") => {
                usual.push(format!("./{}.c", value(&option[2..])));
            }
            Some(option) if option.starts_with("flto") || option == "fno-lto" => {
                usual.push(format!("-{option}"))
            }
            // An absolute path looks like an option.
            Some(option) if !option.is_empty() && !Path::new(&word).is_file() => {}
            _ => usual.push(word),
        }
    }
    let inputs = end.filter(|&end| words[end] == "--").map_or(&[][..], |end| &words[end..]);
    (usual.into_iter().chain(passed).map(OsString::from).chain(inputs.to_vec()).collect(), end)
}

/// The level of the letters after `/O`. Some set none, and a digit after `b` is about inlining.
fn level(letters: &str) -> Option<&'static str> {
    let before = [' '].into_iter().chain(letters.chars());
    let levels = before.zip(letters.chars()).filter_map(|pair| match pair {
        ('b', '0'..='9') => None,
        (_, 'd') => Some("-O0"),
        (_, '1' | 's') => Some("-Os"),
        (_, '2' | 'x' | 't') => Some("-O3"),
        _ => None,
    });
    levels.last()
}

/// One of clang's usual flags, as clang-cl takes it.
pub fn passing(flag: OsString) -> OsString {
    joined("/clang:", flag)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::response_file::split;

    fn usual(line: &str) -> (String, Option<usize>) {
        let (words, end) = translate(&split(line.as_bytes()));
        (words.join(OsStr::new(" ")).display().to_string(), end)
    }

    #[test]
    fn options_get_their_usual_spelling() {
        assert_eq!(usual("/nologo -MT /O2 /D A=1 /I /Od /c a.c"), ("-O3 -DA=1 -c a.c".into(), None));
        assert_eq!(usual("/clang:-O1 /Odb2 /Ob1 /Tc a.txt").0, "-O0 ./a.txt.c -O1");
    }

    #[test]
    fn inputs_and_the_linkers_words_end_the_options() {
        assert_eq!(usual("/c -- /Od.c"), ("-c -- /Od.c".into(), Some(1)));
        assert_eq!(usual("a.c /link /OPT:ref"), ("a.c".into(), Some(1)));
    }

    #[test]
    fn the_name_picks_the_mode() {
        assert!(["clang-cl", "/a/clang-cl-22", "cl.exe"].iter().all(|name| is_named(name.as_ref())));
        assert!(!is_named("/cl/clang-22".as_ref()));
    }
}
