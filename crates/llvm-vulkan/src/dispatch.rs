//! From the process's arguments to the code that serves them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};
use clap::Parser;
use clap::error::ErrorKind;
use lv_settings::{GeneratorChoice, TierChoice};

use crate::cli::{Action, Cli};
use crate::host::{Dialect, Host};
use crate::install::{self, Embedded};
use crate::output::{NoPlugin, print};
use crate::plugin::Plugin;
use crate::tools::{Tool, exec};
use crate::wrap::wrapper::{OPTNONE_IR_CURE, Wrapper, note_optnone};
use crate::wrap::{cargo, ccache, distcc, driver, launch, opt, rustc};
use crate::{add_llvm, calibrate, choice, cli, compare, doctor, response_file, service, stats};

/// Runs the command on the process's arguments.
pub fn run(embedded: Embedded) -> Result<()> {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let (invoked_as, rest) = arguments.split_first().context("started without a name")?;
    let name = Path::new(invoked_as).file_name().and_then(OsStr::to_str).unwrap_or_default();
    let one_word = name.strip_prefix("llvm-vulkan-").unwrap_or_default();
    match one_word {
        "rustc" => return rustc::run(&Wrapper::new(None, embedded)?, rest),
        _ if name == distcc::SENDER => return distcc::send(rest),
        "cc" if distcc::is_job(rest) => return distcc::receive(embedded, rest),
        "llvm-ar" => return exec(Command::new(Tool::Ar.find()?).args(rest)),
        "llvm-ranlib" => return exec(Command::new(Tool::Ranlib.find()?).args(rest)),
        _ => install::add_missing_links(),
    }
    if let Some(run) = wrapper_named(one_word) {
        // There is no subcommand for the tier to precede, so it may stand anywhere, as in CFLAGS.
        let (mut tier, mut theirs, mut rest) = (None, Vec::new(), rest);
        while let [word, tail @ ..] = choice::leading(rest, &mut tier)? {
            theirs.push(word.clone());
            rest = tail;
        }
        return run(&Wrapper::new(tier, embedded)?, &theirs);
    }
    // A tool's arguments never meet our parser, which would take `--help` and `--` for its own.
    let mut tier = None;
    let mut after_tier = |words| {
        choice::leading(words, &mut tier)
            .unwrap_or_else(|error| clap::Error::raw(ErrorKind::InvalidValue, format!("{error}\n")).exit())
    };
    if let [name, theirs @ ..] = after_tier(rest)
        && let Some(run) = name.to_str().and_then(wrapper_named)
    {
        // After `launch`, all that precedes the compiler is ours.
        let theirs = if name == "launch" { after_tier(theirs) } else { theirs };
        if name != "launch" || theirs.first().is_some_and(|word| !word.as_bytes().starts_with(b"-")) {
            return run(&Wrapper::new(tier, embedded)?, theirs);
        }
    }
    ccache::answer_probe(rest)?;
    match Cli::parse_from(&arguments).action {
        Action::AddLlvm { llvm_config } => add_llvm::run(embedded, &llvm_config),
        Action::Compare(options) => compare::run(&options),
        Action::Doctor { json } => doctor::run(embedded, json),
        Action::PluginPath => {
            print([Plugin::own(embedded)?.lasting_path()?.as_os_str().as_bytes(), b"\n"].concat())
        }
        Action::Calibrate { up_to } => calibrate::run(up_to),
        Action::Replay(options) => Ok(options.run()?),
        Action::Service(action) => service::run(&action),
        Action::Stats(options) => stats::run(&options),
        Action::Build(options) => {
            let defined = choice::defined_in(&response_file::words_of(&options.cflags))?;
            let wrapper = Wrapper::new(tier, embedded)?.as_named().for_file(defined);
            let mut builder = Command::new(install::builder()?);
            note_optnone(&mut builder, OPTNONE_IR_CURE);
            match generating_plugin(&wrapper, &options)? {
                Some(plugin) => builder.env(install::BUILDERS_PLUGIN, plugin.path()),
                None => builder.env_remove(install::BUILDERS_PLUGIN),
            };
            exec(builder.envs(wrapper.choice().map(choice::variable)).args(rest))
        }
        Action::Completions { shell } => print(cli::completions(shell)),
        Action::Launch(_) => bail!("name the compiler first, as in `llvm-vulkan launch clang -c a.c`"),
        Action::Cc(_) | Action::Cxx(_) | Action::Flang(_) | Action::Opt(_) | Action::Cargo(_) => {
            bail!("only --tier and --fast may stand before the name of a tool")
        }
    }
}

/// The plugin that brings our code generator to the clang of `build --cflags`, if that generator may be wanted.
/// A clang that has no plugin keeps its own.
fn generating_plugin(wrapper: &Wrapper, options: &cli::Build) -> Result<Option<Plugin>> {
    let has_tier = wrapper.choice().is_some_and(|choice| choice != TierChoice::Off);
    let is_wanted = wrapper.settings.generator.map_or(has_tier, |choice| choice == GeneratorChoice::Lv);
    if !is_wanted || response_file::words_of(&options.cflags).is_empty() {
        return Ok(None);
    }
    match Plugin::tried_in(wrapper.embedded, &Host::own(Tool::Clang.find()?, Dialect::Clang)?) {
        Err(error) if error.is::<NoPlugin>() => Ok(None),
        result => result.map(Some),
    }
}

/// Runs a tool on the user's arguments. It returns only on failure.
type Run = fn(&Wrapper, &[OsString]) -> Result<()>;

fn wrapper_named(subcommand: &str) -> Option<Run> {
    Some(match subcommand {
        "cc" => |wrapper, arguments| driver::run_own(wrapper, Tool::Clang, arguments),
        "c++" => |wrapper, arguments| driver::run_own(wrapper, Tool::ClangXx, arguments),
        "flang" => |wrapper, arguments| driver::run_own(wrapper, Tool::Flang, arguments),
        "launch" => launch::run,
        "opt" => opt::run,
        "cargo" => cargo::run,
        _ => return None,
    })
}
