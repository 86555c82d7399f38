//! `cc`, `c++` and `flang`, whose drivers share one command line.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::Result;
use lv_tier::flags::{DriverFlags, QUICK_SELECTOR_VARIABLE};
use lv_tier::{Goal, Level};

use super::{Wrapper, ccache, joined, note_optnone};
use crate::response_file;
use crate::tools::{Tool, exec};

/// Options whose value is the next word, which must not be mistaken for an option or an input.
const TAKE_A_VALUE: &[&str] = &[
    "-o",
    "-x",
    "-D",
    "-U",
    "-I",
    "-L",
    "-l",
    "-B",
    "-J",
    "-T",
    "-u",
    "-e",
    "-z",
    "-MF",
    "-MT",
    "-MQ",
    "-MJ",
    "-Xclang",
    "-Xflang",
    "-Xlinker",
    "-Xassembler",
    "-Xpreprocessor",
    "-mllvm",
    "-mmlir",
    "-include",
    "-include-pch",
    "-imacros",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-isysroot",
    "-target",
    "--sysroot",
    "--param",
    "-module-dir",
    "-rpath",
];
const STOP_BEFORE_LINKING: &[&str] = &["-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "--precompile"];

/// What the driver is asked to do, as far as it matters to us.
#[derive(Debug, Default, PartialEq, Eq)]
struct Job {
    /// It has an input that is no object or library.
    compiles: bool,
    links: bool,
    preprocesses: bool,
    lto: bool,
    /// Whether the linker is lld, if the user chose one.
    chose_lld: Option<bool>,
    quiet: bool,
    level: Option<Level>,
    /// The last option lacks its value, and would take our first flag for it.
    cut_short: bool,
}

impl Job {
    fn read(words: &[OsString]) -> Self {
        let mut job = Self::default();
        let (mut has_input, mut stops, mut only_inputs) = (false, false, false);
        let mut words = words.iter().map(|word| word.to_string_lossy());
        while let Some(word) = words.next() {
            match &*word {
                input if only_inputs || input == "-" || !input.starts_with('-') => {
                    has_input = true;
                    job.compiles |= !is_linker_input(input);
                }
                "--" => only_inputs = true,
                "-w" => job.quiet = true,
                "-fno-lto" => job.lto = false,
                option if option == "-flto" || option.starts_with("-flto=") => job.lto = true,
                option if option.starts_with("-fuse-ld=") || option.starts_with("--ld-path=") => {
                    job.chose_lld =
                        Some(option.rsplit(['=', '/']).next().is_some_and(|name| name.contains("lld")));
                }
                option if option.starts_with("-O") => {
                    job.level = Level::from_suffix(&option[2..]).or(job.level)
                }
                option if TAKE_A_VALUE.contains(&option) => job.cut_short = words.next().is_none(),
                option => {
                    stops |= STOP_BEFORE_LINKING.contains(&option);
                    job.preprocesses |= option == "-E";
                }
            }
        }
        job.links = has_input && !stops;
        job
    }
}

fn is_linker_input(name: &str) -> bool {
    let extension = Path::new(name).extension().and_then(OsStr::to_str);
    matches!(extension, Some("o" | "obj" | "lo" | "a" | "so" | "rlib")) || name.contains(".so.")
}

/// Becomes the driver.
pub fn run(wrapper: &Wrapper, tool: Tool, arguments: &[OsString]) -> Result<()> {
    let program = tool.find()?;
    let mut command = wrapper.command(&program);
    let job = Job::read(&response_file::expand(arguments));
    let internal =
        ["-cc1", "-cc1as", "-fc1"].iter().any(|mode| arguments.first().is_some_and(|first| first == mode));
    if internal || job.cut_short {
        return exec(command.args(arguments));
    }
    let mut ours = flags(wrapper, &job)?;
    if job.preprocesses && tool != Tool::Flang && ccache::is_parent() {
        ours.extend(ccache::flags(&wrapper.fingerprint()?.add_stamp(&program).finish())?);
    }
    let mut tier = DriverFlags::default();
    if wrapper.fast {
        command.env(QUICK_SELECTOR_VARIABLE, "1");
        if job.compiles {
            tier = lv_tier::flags::driver(Goal::Fast, job.level.unwrap_or(Level::O0), tool == Tool::Flang);
        }
    }
    ours.extend(tier.after.into_iter().map(OsString::from));
    if tool != Tool::Flang {
        // An assembly file, say, has no use for our flags, and -Werror must not mind.
        ours.insert(0, "--start-no-unused-arguments".into());
        ours.push("--end-no-unused-arguments".into());
        tier.before.insert(0, "--start-no-unused-arguments".into());
        tier.before.push("--end-no-unused-arguments".into());
    }
    if !wrapper.fast && !job.quiet {
        note_optnone(&mut command, "compile with -O1 or higher, or use `llvm-vulkan --fast`");
    }
    // Ours come last, where an -O overrides the user's, even one in a response file.
    let (options, inputs) = arguments.split_at(arguments.iter().take_while(|word| *word != "--").count());
    exec(command.args(tier.before).args(options).args(ours).args(inputs))
}

fn flags(wrapper: &Wrapper, job: &Job) -> Result<Vec<OsString>> {
    let mut flags = Vec::new();
    if job.compiles {
        flags.push(joined("-fpass-plugin=", wrapper.plugin.path()));
    }
    // Only lld can load a pass plugin. Its inputs may be bitcode even if this command has no -flto.
    if job.links && job.chose_lld.unwrap_or(job.lto) {
        if job.chose_lld.is_none() {
            Tool::Lld.find()?;
            flags.push("-fuse-ld=lld".into());
        }
        flags.extend(["-Xlinker".into(), joined("--load-pass-plugin=", wrapper.plugin.path())]);
    }
    Ok(flags)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job(line: &str) -> Job {
        Job::read(&response_file::split(line.as_bytes()))
    }

    #[test]
    fn steps_are_told_apart() {
        assert_eq!(job("-c a.c -o a.o"), Job { compiles: true, ..Job::default() });
        assert_eq!(job("a.o libb.so.1 -o a"), Job { links: true, ..Job::default() });
        assert_eq!(job("-xc - -o -c"), Job { compiles: true, links: true, ..Job::default() });
        assert_eq!(job("--version"), Job::default());
        assert!(job("a.c -o").cut_short);
        assert!(job("-- -c").links);
    }

    #[test]
    fn the_last_choice_of_lto_and_linker_wins() {
        assert!(job("-fno-lto -flto=thin").lto);
        assert!(!job("-flto -fno-lto -flto-jobs=2").lto);
        assert_eq!(job("-fuse-ld=gold -fuse-ld=lld").chose_lld, Some(true));
        assert_eq!(job("--ld-path=/opt/lld/ld.bfd").chose_lld, Some(false));
    }
}
