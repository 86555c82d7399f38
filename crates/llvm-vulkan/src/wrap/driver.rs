//! Running clang or flang, whose drivers share one command line.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use lv_tier::flags::{self, DriverFlags, QUICK_SELECTOR_VARIABLE};

use super::ccache;
use super::job::Job;
use super::wrapper::{Wrapper, note_optnone};
use crate::files::Fingerprint;
use crate::host::{Host, Kind};
use crate::plugin::Plugin;
use crate::tools::{LLVM_VERSION, Tool, command_of, exec, is_cache, joined, major, variable};
use crate::{choice, response_file};

/// Set for the compiler, which may turn out to be this command again. The outermost then decides.
const IS_WRAPPED: &str = "LLVM_VULKAN_WRAPPED";

/// Who chose the compiler.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    /// We did, so no cache lies between us and it.
    Own,
    /// The build did.
    Launched,
}

/// `cc`, `c++` and `flang`.
pub fn run_own(wrapper: &Wrapper, tool: Tool, arguments: &[OsString]) -> Result<()> {
    let path = tool.find()?;
    run(wrapper, &[path.clone().into()], Route::Own, || Host::own(path, Kind::of(tool)), arguments)
}

/// Becomes `program`: a driver, with any cache before it. The plain compiler needs no `host`.
pub fn run(
    wrapper: &Wrapper,
    program: &[OsString],
    route: Route,
    host: impl FnOnce() -> Result<Host>,
    arguments: &[OsString],
) -> Result<()> {
    let mut command = command_of(program.iter())?;
    command.env(IS_WRAPPED, "1");
    let words = response_file::expand(arguments);
    let (job, wrapper) = (Job::read(&words), wrapper.for_file(choice::defined_in(&words)?));
    if job.is_internal || job.cut_short {
        return exec(command.args(arguments));
    }
    let (options, inputs) = arguments.split_at(arguments.iter().take_while(|word| *word != "--").count());
    let cache = job.preprocesses.then(ccache::parent).flatten();
    if variable(IS_WRAPPED).is_some() || wrapper.is_off(job.level()) {
        // Without a marker here too, the cache would serve the plain object to every tier.
        let plain = || Fingerprint::default().add_stamp(program[0].as_ref()).finish();
        let marker = cache.map(|cache| ccache::flags(&cache, &plain())).transpose()?;
        return exec(command.args(options).args(marker.into_iter().flatten()).args(inputs));
    }
    let host = host()?;
    let plugin = wrapper.plugin(&host)?;
    let is_flang = host.kind == Kind::Flang;
    let goal = wrapper.goal(job.level());
    let tier = goal.filter(|_| job.compiles).map(|goal| flags::driver(goal, job.level(), is_flang));
    let DriverFlags { before, after } = tier.unwrap_or_default();
    let (before, mut after) = (cacheable(before), cacheable(after));
    if job.compiles {
        after.push(joined("-fpass-plugin=", plugin_for_compiling(&wrapper, &plugin, route, program)?));
    }
    let is_our_llvm = route == Route::Own && major(&host.llvm) == major(LLVM_VERSION);
    after.extend(link_flags(&job, &wrapper, &plugin, is_our_llvm)?);
    if let Some(cache) = cache.filter(|_| !is_flang) {
        let fingerprint = wrapper.recipe().add(plugin.hash()?).add_stamp(&host.path).finish();
        after.extend(ccache::flags(&cache, &fingerprint)?);
    }
    command.envs(wrapper.insertion()).envs(goal.map(|_| (QUICK_SELECTOR_VARIABLE, "1")));
    if goal.is_none() && !job.quiet {
        note_optnone(&mut command, "compile with -O1 or higher, or use `llvm-vulkan --fast`");
    }
    // An assembly file, say, has no use for our flags, and -Werror must not mind.
    let quietly = |flags: Vec<OsString>| match is_flang || flags.is_empty() {
        true => flags,
        false => {
            [vec!["--start-no-unused-arguments".into()], flags, vec!["--end-no-unused-arguments".into()]]
                .concat()
        }
    };
    // Ours come last, where an -O overrides the user's, even one in a response file.
    exec(command.args(quietly(before)).args(options).args(quietly(after)).args(inputs))
}

/// sccache gives up on a flag that it does not know after `-Xclang`, but takes the two as one word.
fn cacheable(flags: Vec<String>) -> Vec<OsString> {
    let mut flags = flags.into_iter();
    let next = || match flags.next()? {
        flag if flag == "-Xclang" => Some(joined("-Xclang=", flags.next()?)),
        flag => Some(flag.into()),
    };
    std::iter::from_fn(next).collect()
}

/// A cache sees only the command line, so there the plugin's path stands for its content and the settings.
fn plugin_for_compiling(
    wrapper: &Wrapper,
    plugin: &Plugin,
    route: Route,
    program: &[OsString],
) -> Result<PathBuf> {
    if route == Route::Own {
        return Ok(plugin.path().to_owned());
    }
    // A script may hide a cache, so the plain path is only for a home folder that cannot be written.
    plugin.named_after(&wrapper.recipe().finish()).or_else(|error| {
        let is_cached = program.len() > 1 || which::which(&program[0]).is_ok_and(|path| is_cache(&path));
        if is_cached { Err(error) } else { Ok(plugin.path().to_owned()) }
    })
}

/// Only lld can load a pass plugin. Its inputs may be bitcode even if this command has no `-flto`.
fn link_flags(job: &Job, wrapper: &Wrapper, plugin: &Plugin, is_our_llvm: bool) -> Result<Vec<OsString>> {
    if !job.links || !job.chose_lld.unwrap_or(job.lto) {
        return Ok(Vec::new());
    }
    let mut flags = vec!["-Xlinker".into(), joined("--load-pass-plugin=", plugin.path())];
    if job.has_lto_cache {
        // That cache's key has LLVM's options but not its plugins. By itself this option does nothing.
        let fingerprint = wrapper.recipe().add(plugin.hash()?).finish();
        flags.push(format!("-Wl,-mllvm,-view-bfi-func-name={fingerprint}").into());
    }
    if job.chose_lld.is_none() {
        if is_our_llvm {
            Tool::Lld.find()?;
        }
        flags.push("-fuse-ld=lld".into());
    }
    Ok(flags)
}
