//! distcc, which sends a worker the command line, but neither the environment nor the plugin.
//!
//! So the compiler that distcc is given is `llvm-vulkan-cc`, with the settings among its arguments. On the
//! worker it turns them back into variables, and runs that machine's clang with that machine's plugin.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use lv_settings::Settings;

use super::line::Line;
use super::wrapper::{IS_WRAPPED, is_set};
use crate::data::{Content, Store};
use crate::files::shaping_variables;
use crate::host::{Dialect, Host};
use crate::install::{self, Embedded};
use crate::plugin::Plugin;
use crate::tools::{DISTCC, exec, joined, leads_to, major, on_path, output_of, runs, variable};
use crate::{notice, parent};

/// The name under which the command stands between the compiler's line and distcc, behind any ccache.
pub const SENDER: &str = "llvm-vulkan-send";
/// What workers must allow. It runs nothing but clang.
const RECEIVER: &str = "llvm-vulkan-cc";

/// The receiver's first argument: the command's source, and the version of LLVM.
const JOB: &str = "--llvm-vulkan-job=";
/// Those that follow it, each with one variable.
const SETTING: &str = "--llvm-vulkan-set=";
const LOAD: &str = "-fpass-plugin=";

/// Holds the path of distcc, for the sender.
const PROGRAM_VARIABLE: &str = "LLVM_VULKAN_DISTCC";
/// Holds the build's own compiler. Only a receiver on the same machine has it: distcc preprocesses there.
const COMPILER_VARIABLE: &str = "LLVM_VULKAN_DISTCC_COMPILER";
const PREFIX_VARIABLE: &str = "CCACHE_PREFIX";

/// The variables that travel. The others describe one machine, or name its files.
fn travelling() -> Vec<String> {
    let mut names = shaping_variables(&Settings::default());
    names.retain(|name| name != "LV_SHADER_DIR");
    names.extend(["LV_BACKEND", "LV_VERIFY", "LV_TRACE"].map(String::from));
    names
}

/// A distcc that stands before the command sends a worker no variable and no `-D`, so the worker would not know
/// of a tier that `is_defined` that way.
pub fn warn_if_in_front(is_defined: bool) {
    let is_lost = is_defined || shaping_variables(&Settings::default()).iter().any(|name| is_set(name));
    if is_lost && parent::executable().is_some_and(|path| path.ends_with(DISTCC)) {
        let cure = "put it behind, as in `llvm-vulkan launch distcc clang`";
        notice::once(
            "distcc",
            &format!("warning: distcc gives its workers neither LV_* nor -DLV_TIER: {cure}"),
        );
    }
}

/// Puts the sender in distcc's place, whether that is among the words of `program`, poses as its compiler, or is
/// ccache's prefix. Returns the variables that this takes.
pub fn interpose(program: &mut Vec<OsString>) -> Result<Vec<(&'static str, OsString)>> {
    let named =
        program.iter().position(|word| Path::new(word).ends_with(DISTCC)).map(|at| program.remove(at));
    let ccache = program.iter().find(|word| runs(word, "ccache")).cloned();
    let distcc = match (named, &ccache) {
        (Some(word), _) => Some(PathBuf::from(word)),
        (None, Some(ccache)) => prefix_of(ccache),
        (None, None) => {
            which::which(&program[0]).ok().filter(|path| leads_to(path, DISTCC)).and_then(|path| {
                // distcc takes a compiler's name only under its own.
                program[0] = path.file_name()?.into();
                path.canonicalize().ok()
            })
        }
    };
    let Some(distcc) = distcc else { return Ok(Vec::new()) };

    let folder = Store::for_data()?.own(Content::Distcc)?;
    for name in [SENDER, RECEIVER] {
        install::link(&install::executable()?, &folder.join(name))?;
    }
    let others = variable("PATH").unwrap_or_default();
    let path = std::env::join_paths([folder.clone()].into_iter().chain(std::env::split_paths(&others)))
        .context("the data folder cannot be on PATH: set XDG_DATA_HOME to a folder without a colon")?;
    let mut variables = vec![(PROGRAM_VARIABLE, distcc.into()), ("PATH", path)];
    if ccache.is_some() {
        // ccache splits this at spaces, and may look for a bare name in folders of its own.
        let has_space = folder.as_os_str().as_bytes().contains(&b' ');
        variables.push((PREFIX_VARIABLE, if has_space { SENDER.into() } else { folder.join(SENDER).into() }));
    } else {
        ensure!(program.len() == 1, "sccache cannot run distcc: use `launch ccache distcc clang`");
        program.insert(0, folder.join(SENDER).into());
    }
    Ok(variables)
}

/// The distcc that ccache is set up to run. Asking takes time, which only those who have distcc spend.
fn prefix_of(ccache: &OsStr) -> Option<PathBuf> {
    let configured = || {
        which::which(DISTCC).ok()?;
        let mut question = Command::new(which::which(ccache).ok()?.canonicalize().ok()?);
        Some(output_of(question.args(["--get-config", "prefix_command"])).ok()?.trim().into())
    };
    variable(PREFIX_VARIABLE).or_else(configured).map(PathBuf::from).filter(|path| path.ends_with(DISTCC))
}

fn loads_our_plugin(word: &OsStr) -> bool {
    let path = word.as_bytes().strip_prefix(LOAD.as_bytes()).map(|path| Path::new(OsStr::from_bytes(path)));
    path.is_some_and(lv_tier::flags::stands_for_settings)
}

/// Becomes distcc, given the compiler's complete line.
pub fn send(words: &[OsString]) -> Result<()> {
    let (distcc, (compiler, arguments)) = (variable(PROGRAM_VARIABLE).zip(words.split_first()))
        .with_context(|| format!("{SENDER} is for `llvm-vulkan launch distcc clang` to run"))?;
    let mut command = Command::new(distcc);
    let line = Line::read(compiler, arguments);
    // distcc keeps a link, Fortran and clang-cl's spelling on this machine.
    let may_travel = !line.compilation.links && !line.is_cl && !line.asks_for_flang;
    let host =
        (may_travel && arguments.iter().any(|word| loads_our_plugin(word))).then(|| Host::driver(compiler));
    let Some(host) = host.transpose()?.filter(|host| host.dialect == Dialect::Clang) else {
        return exec(command.args(words));
    };
    command.env(COMPILER_VARIABLE, &host.path).arg(RECEIVER);
    command.arg(format!("{JOB}{},{}", install::SOURCE, major(&host.llvm)));
    // A worker cannot write to our file.
    let stays = |name: &str| name == "LV_TRACE" && variable("LV_TRACE_FILE").is_some();
    for name in travelling().iter().filter(|name| !stays(name)) {
        command.args(variable(name).map(|value| joined(&format!("{SETTING}{name}="), value)));
    }
    // What the compiler's name and build imply. The user's own options come later, and win.
    command.args(host.default_target()?.map(|target| format!("--target={target}")));
    command.args(line.is_cxx_driver.then_some("--driver-mode=g++"));
    exec(command.args(arguments))
}

/// Whether these arguments of `llvm-vulkan-cc` come from the sender.
pub fn is_job(arguments: &[OsString]) -> bool {
    arguments.first().is_some_and(|word| word.as_bytes().starts_with(JOB.as_bytes()))
}

/// Becomes this machine's clang. After an error, distcc warns and compiles on the client.
pub fn receive(embedded: Embedded, arguments: &[OsString]) -> Result<()> {
    let settings = arguments[1..].iter().map_while(|word| word.as_bytes().strip_prefix(SETTING.as_bytes()));
    let options = &arguments[1 + settings.clone().count()..];
    if let Some(compiler) = variable(COMPILER_VARIABLE) {
        return exec(Command::new(compiler).args(options));
    }
    let job = arguments[0].to_string_lossy();
    let llvm = (job[JOB.len()..].strip_prefix(install::SOURCE).and_then(|rest| rest.strip_prefix(',')))
        .and_then(|major| major.parse().ok())
        .context(
            "this worker has another version of llvm-vulkan than its client: unpack one archive on both",
        )?;
    let host = clang_of(llvm)?;
    let (plugin, mut command) = (Plugin::for_host(embedded, &host)?, Command::new(&host.path));
    let names = travelling();
    for name in &names {
        command.env_remove(name);
    }
    for setting in settings.map(String::from_utf8_lossy) {
        let (name, value) =
            (setting.split_once('=').filter(|(name, _)| names.iter().any(|known| known == name)))
                .with_context(|| format!("a client cannot set {setting} on a worker"))?;
        command.env(name, value);
    }
    let own =
        |word: &OsString| if loads_our_plugin(word) { joined(LOAD, plugin.path()) } else { word.clone() };
    exec(command.env(IS_WRAPPED, "1").args(options.iter().map(own)))
}

/// A daemon may have no `PATH`.
fn clang_of(llvm: u32) -> Result<Host> {
    let names = [format!("clang-{llvm}"), "clang".to_owned()];
    let folders = match variable("LV_LLVM_BIN") {
        Some(chosen) => vec![chosen],
        None => ["", "/usr/local/bin", "/usr/bin"].map(OsString::from).into(),
    };
    let paths = folders.iter().flat_map(|folder| names.iter().map(move |name| Path::new(folder).join(name)));
    (paths.filter_map(on_path).filter_map(|path| Host::driver(path.as_os_str()).ok()))
        .find(|host| major(&host.llvm) == llvm.to_string())
        .with_context(|| {
            format!("this worker lacks clang {llvm}, which its client uses: install clang-{llvm}")
        })
}
