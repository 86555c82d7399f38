//! Running clang or flang, whose drivers share one command line.

use std::cell::LazyCell;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use lv_tier::TierChoice;
use lv_tier::flags::{self, DriverFlags, QUICK_SELECTOR_VARIABLE};

use super::ccache::Cache;
use super::line::Line;
use super::linker;
use super::wrapper::{IS_WRAPPED, Wrapper, note_optnone};
use crate::choice;
use crate::files::Fingerprint;
use crate::host::{Dialect, Host, answer};
use crate::plugin::Plugin;
use crate::tools::{Tool, exec, has_cache, joined, variable};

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
    let (command, program) = (Command::new(&path), [path.clone().into()]);
    run(wrapper, command, &program, Route::Own, || Host::own(path, Dialect::of(tool)), arguments)
}

/// Becomes `command`, which runs `program`: a driver, with any cache before it. The plain compiler needs no `host`.
pub fn run(
    wrapper: &Wrapper,
    mut command: Command,
    program: &[OsString],
    route: Route,
    host: impl FnOnce() -> Result<Host>,
    arguments: &[OsString],
) -> Result<()> {
    command.env(IS_WRAPPED, "1");
    let line = Line::read(&program[program.len() - 1], arguments);
    let (compilation, defined) = (&line.compilation, choice::defined_in(&line.words)?);
    let wrapper = wrapper.for_file(defined);
    if compilation.is_internal || compilation.cut_short {
        return exec(command.args(arguments));
    }
    let (cache, is_outermost) = (Cache::in_front(), variable(IS_WRAPPED).is_none());
    if let Some(cache) = cache.as_ref().filter(|_| is_outermost) {
        cache.require_marker(compilation)?;
    }
    let cache = cache.filter(|_| compilation.preprocesses);
    let loading = |plugin: &Plugin| -> Result<OsString> {
        Ok(joined("-fpass-plugin=", plugin_for_compiling(&wrapper, plugin, route, program)?))
    };
    let is_flang = |host: &Host| host.dialect == Dialect::Flang || line.asks_for_flang;

    if !is_outermost || wrapper.is_off(compilation.level()) {
        // A file that stays out of a build's tier must tell the link so. The plugin writes that mark, and
        // nothing else. Where there is no plugin, there is none to read it either.
        let opts_out = defined == Some(TierChoice::Off) || wrapper.choice() == Some(TierChoice::Auto);
        let host = (is_outermost && opts_out && compilation.lto && compilation.compiles)
            .then(|| host().ok())
            .flatten();
        let marking =
            host.and_then(|host| Some((loading(&wrapper.plugin(&host).ok()?).ok()?, is_flang(&host))));
        let mut plain = Fingerprint::default();
        plain.add_stamp(program[0].as_ref()).add([u8::from(marking.is_some())]);
        command.envs(marking.is_some().then_some(choice::variable(TierChoice::Off)));
        let mut after = marking.map(|(flag, is_flang)| quietly(vec![flag], is_flang)).unwrap_or_default();
        // Without a marker here too, the cache would serve the plain object to every tier.
        after.extend(
            cache.map(|cache| cache.marker_flags(&plain.finish())).transpose()?.into_iter().flatten(),
        );
        line.surround(&mut command, Vec::new(), after);
        return exec(&mut command);
    }

    let host = host()?;
    let (plugin, is_flang) = (wrapper.plugin(&host)?, is_flang(&host));
    let goal = wrapper.goal(compilation.level());
    let help = LazyCell::new(|| answer(&host.path, &["-fc1", "-mllvm", "--help-hidden"]).unwrap_or_default());
    let tier = goal.filter(|_| compilation.compiles).map(|goal| match is_flang {
        true => flags::flang(goal, compilation.level(), |option| help.contains(&format!("{option} "))),
        false => flags::clang(goal, compilation.level()),
    });
    let DriverFlags { before, after } = tier.unwrap_or_default();
    let [before, mut after] =
        [before, after].map(|flags| flags.into_iter().map(OsString::from).collect::<Vec<_>>());
    if compilation.compiles {
        after.push(loading(&plugin)?);
    }
    after.extend(linker::flags(&line, &wrapper, &host, &plugin)?);
    if let Some(cache) = cache.filter(|_| !is_flang) {
        let fingerprint = wrapper.recipe().add(plugin.hash()?).add_stamp(&host.path).finish();
        after.extend(cache.marker_flags(&fingerprint)?);
    }
    command.envs(wrapper.insertion()).envs(goal.map(|_| (QUICK_SELECTOR_VARIABLE, "1")));
    if goal.is_none() && !compilation.quiet {
        note_optnone(&mut command, "compile with -O1 or higher, or use `llvm-vulkan --fast`");
    }
    // Ours come last, where an -O overrides the user's, even one in a response file.
    line.surround(&mut command, quietly(before, is_flang), quietly(after, is_flang));
    exec(&mut command)
}

/// An assembly file, say, has no use for our flags, and -Werror must not mind.
fn quietly(flags: Vec<OsString>, is_flang: bool) -> Vec<OsString> {
    if is_flang || flags.is_empty() {
        return flags;
    }
    [vec!["--start-no-unused-arguments".into()], flags, vec!["--end-no-unused-arguments".into()]].concat()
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
    (plugin.named_after(&wrapper.recipe().finish()))
        .or_else(|error| if has_cache(program) { Err(error) } else { Ok(plugin.path().to_owned()) })
}
