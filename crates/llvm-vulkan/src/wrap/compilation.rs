//! What a command line asks of clang or flang, as far as it matters to us.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use lv_tier::Level;

/// Options whose value is the next word, which must not be mistaken for an option or an input.
#[rustfmt::skip]
const TAKE_A_VALUE: &[&str] = &[
    "-D", "-U", "-I", "-L", "-l", "-B", "-J", "-T", "-u", "-e", "-z", "-MF", "-MT", "-MQ", "-MJ",
    "-Xclang", "-Xflang", "-Xlinker", "-Xassembler", "-Xpreprocessor", "-Xanalyzer", "-mllvm", "-mmlir",
    "-include", "-include-pch", "-imacros", "-isystem", "-iquote", "-idirafter", "-isysroot", "-ivfsoverlay",
    "-target", "--sysroot", "--param", "--config", "--serialize-diagnostics", "-module-dir", "-rpath",
];
#[rustfmt::skip]
const STOP_BEFORE_LINKING: &[&str] = &[
    "-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-emit-ast", "--precompile", "--analyze", "--compile",
    "--assemble", "--preprocess",
];

/// One run of a driver.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Compilation {
    /// It has an input that is no object or library.
    pub compiles: bool,
    pub links: bool,
    pub preprocesses: bool,
    /// It writes a list of the headers that it read.
    pub lists_headers: bool,
    /// The inputs that are compiled, but not preprocessed.
    pub past_preprocessing: Vec<String>,
    /// The headers that it precompiles.
    pub precompiles: Vec<String>,
    /// What follows `-o`.
    pub output: Option<PathBuf>,
    /// An input is C++ by its name, or by `-x`.
    pub has_cxx: bool,
    /// It asks for the sanitizer of a missing `return`.
    pub sanitizes_returns: bool,
    /// Which word is the `--` after which only inputs follow.
    pub options_end: Option<usize>,
    pub lto: bool,
    /// Whether the linker is lld, if the user chose one.
    pub chose_lld: Option<bool>,
    /// The linker is told to keep ThinLTO's objects.
    pub has_lto_cache: bool,
    pub quiet: bool,
    level: Option<Level>,
    /// The last option lacks its value, and would take our first flag for it.
    pub cut_short: bool,
    /// It is for one of the driver's inner tools, which have other flags.
    pub is_internal: bool,
}

impl Compilation {
    /// Reads the words, in which response files have been expanded.
    pub fn read(words: &[OsString]) -> Self {
        let is_internal =
            words.first().is_some_and(|first| ["-cc1", "-cc1as", "-fc1"].iter().any(|mode| first == mode));
        let has_lto_cache = words.iter().any(|word| word.to_string_lossy().contains("cache-dir"));
        let mut compilation = Self { is_internal, has_lto_cache, ..Self::default() };
        let (mut stops, mut language, count) = (false, "none".to_owned(), words.len());
        let (all, mut makes_no_header) = (words, false);
        let mut words = words.iter().map(|word| word.to_string_lossy());
        while let Some(word) = words.next() {
            match &*word {
                input if compilation.options_end.is_some() || input == "-" || !input.starts_with('-') => {
                    let extension = Path::new(input).extension().and_then(OsStr::to_str).unwrap_or_default();
                    compilation.compiles |= language != "none" || !is_linker_input(input, extension);
                    if is_past_preprocessing(&language, extension) {
                        compilation.past_preprocessing.push(input.to_owned());
                    }
                    // A header is precompiled, and that leaves nothing to link.
                    compilation.links |= !is_header(&language, extension);
                    if is_header(&language, extension) && !is_header_unit(&language) {
                        compilation.precompiles.push(input.to_owned());
                    }
                    compilation.has_cxx |= is_cxx(&language, extension);
                }
                "--" => compilation.options_end = Some(count - words.len() - 1),
                "-w" => compilation.quiet = true,
                "-fno-lto" => compilation.lto = false,
                "-x" | "--language" => match words.next() {
                    Some(name) => language = name.into_owned(),
                    None => compilation.cut_short = true,
                },
                "-o" => match words.next() {
                    Some(_) => compilation.output = Some(all[count - words.len() - 1].clone().into()),
                    None => compilation.cut_short = true,
                },
                option if option.starts_with("-o") && !option.starts_with("-obj") => {
                    compilation.output = Some(option[2..].into());
                }
                option if option.starts_with("-fsanitize=") => {
                    let mut kinds = option.split(['=', ',']);
                    compilation.sanitizes_returns |= kinds.any(|kind| matches!(kind, "return" | "undefined"));
                }
                option if option.starts_with("-x") => language = option[2..].to_owned(),
                option if option.starts_with("--language=") => language = option[11..].to_owned(),
                option if option == "-flto" || option.starts_with("-flto=") => compilation.lto = true,
                option if option.starts_with("-fuse-ld=") || option.starts_with("--ld-path=") => {
                    compilation.chose_lld =
                        Some(option.rsplit(['=', '/']).next().is_some_and(|name| name.contains("lld")));
                }
                option if TAKE_A_VALUE.contains(&option) => compilation.cut_short = words.next().is_none(),
                option => {
                    let is_stop =
                        STOP_BEFORE_LINKING.contains(&option) || option.starts_with("-fmodule-header");
                    stops |= is_stop;
                    makes_no_header |= option == "-###" || (is_stop && !matches!(option, "-c" | "--compile"));
                    compilation.preprocesses |= option == "-E";
                    let bare = option.strip_prefix("-Wp,").and_then(|rest| rest.split(',').next());
                    compilation.lists_headers |= matches!(bare.unwrap_or(option), "-MD" | "-MMD");
                    let long = option.strip_prefix("--optimize").map(|rest| rest.trim_start_matches('='));
                    compilation.level =
                        option.strip_prefix("-O").or(long).and_then(Level::from_suffix).or(compilation.level);
                }
            }
        }
        compilation.links &= !stops;
        if makes_no_header {
            compilation.precompiles.clear();
        }
        compilation
    }

    /// The level that the build asks for.
    pub fn level(&self) -> Level {
        self.level.unwrap_or(Level::O0)
    }
}

fn is_linker_input(path: &str, extension: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let has_version = name.contains(".so.") && extension.starts_with(|first: char| first.is_ascii_digit());
    has_version || matches!(extension, "o" | "obj" | "lo" | "a" | "so" | "rlib")
}

fn is_past_preprocessing(language: &str, extension: &str) -> bool {
    match language {
        "none" => matches!(extension, "i" | "ii" | "mi" | "mii" | "cui" | "hipi" | "iim" | "ll" | "bc"),
        named => named == "ir" || named.ends_with("cpp-output"),
    }
}

fn is_header(language: &str, extension: &str) -> bool {
    match language {
        "none" => matches!(extension, "h" | "H" | "hh" | "hpp" | "hxx"),
        named => named.contains("-header"),
    }
}

fn is_header_unit(language: &str) -> bool {
    ["-header-unit", "-system-header", "-user-header"].iter().any(|kind| language.contains(kind))
}

fn is_cxx(language: &str, extension: &str) -> bool {
    match language {
        "none" => {
            let lower = extension.to_ascii_lowercase();
            let known =
                ["c++", "cc", "cp", "cpp", "cxx", "ccm", "cppm", "cxxm", "hh", "hpp", "hxx", "ii", "mm"];
            known.contains(&lower.as_str()) || matches!(extension, "C" | "H" | "M")
        }
        named => named.contains("c++"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::response_file;

    fn compilation(line: &str) -> Compilation {
        Compilation::read(&response_file::split(line.as_bytes()))
    }

    #[test]
    fn steps_are_told_apart() {
        let writing = |name: &str| Compilation { output: Some(name.into()), ..Compilation::default() };
        assert_eq!(compilation("-c a.c -o a.o"), Compilation { compiles: true, ..writing("a.o") });
        assert_eq!(compilation("a.o libb.so.1 -oa"), Compilation { links: true, ..writing("a") });
        assert_eq!(compilation("-xc - -o -c"), Compilation { compiles: true, links: true, ..writing("-c") });
        assert_eq!(compilation("--version"), Compilation::default());
        assert!(compilation("a.c -o").cut_short);
        assert!(compilation("-- -c").links);
    }

    #[test]
    fn only_a_files_own_name_makes_it_a_library() {
        for source in ["libz.so.1.p/a.c", "libz.so.1.c", "a.so.cpp"] {
            assert!(compilation(source).compiles, "{source}");
        }
        assert!(!compilation("a.c/libz.so.1.2.3 libz.so.0d").compiles);
    }

    #[test]
    fn two_dashes_that_are_a_value_end_nothing() {
        assert_eq!(compilation("-o -- -c -- a.c -- b.c").options_end, Some(3));
    }

    #[test]
    fn a_header_alone_is_not_linked() {
        for line in ["a.h", "-x c++-header a.txt -o a.pch", "-xc-header -", "--language=c-header a.c"] {
            let Compilation { compiles, links, precompiles, .. } = compilation(line);
            assert_eq!((compiles, links, precompiles.len()), (true, false, 1), "{line}");
        }
        for line in ["-E a.h", "a.h -fsyntax-only", "-xc++-user-header a.h", "-fmodule-header a.hpp"] {
            assert!(compilation(line).precompiles.is_empty(), "{line}");
        }
        assert!(compilation("-xc a.h").links && compilation("-xc-header a.h -x none b.c").links);
    }

    #[test]
    fn the_last_level_wins() {
        assert_eq!(compilation("-O2 -Os -ObjC -Xlinker -O3").level(), Level::Size);
        assert_eq!(compilation("-O0 --optimize=3").level(), Level::O3);
    }

    #[test]
    fn the_last_choice_of_lto_and_linker_wins() {
        assert!(compilation("-fno-lto -flto=thin").lto);
        assert!(!compilation("-flto -fno-lto -flto-jobs=2").lto);
        assert_eq!(compilation("-fuse-ld=gold -fuse-ld=lld").chose_lld, Some(true));
        assert_eq!(compilation("--ld-path=/opt/lld/ld.bfd").chose_lld, Some(false));
    }
}
