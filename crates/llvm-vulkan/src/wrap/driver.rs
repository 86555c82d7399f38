//! Running clang or flang, whose drivers share one command line.

use std::cell::LazyCell;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use lv_tier::TierChoice;
use lv_tier::flags::{self, DriverFlags};

use super::ccache::Cache;
use super::line::Line;
use super::precompiled::{self, Reading};
use super::wrapper::{IS_WRAPPED, Wrapper, note_optnone};
use super::{distcc, linker};
use crate::files::Fingerprint;
use crate::host::{Dialect, Host, answer};
use crate::plugin::Plugin;
use crate::tools::{Tool, complete, copy_of, exec, has_cache, joined, major, output_of, variable};
use crate::{choice, notice};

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
    run(wrapper, command, &program, Route::Own, || Host::own(path.clone(), Dialect::of(tool)), arguments)
}

/// Becomes `command`, which runs `program`: a driver, with any cache before it. The plain compiler needs no `host`.
pub fn run(
    wrapper: &Wrapper,
    mut command: Command,
    program: &[OsString],
    route: Route,
    host: impl Fn() -> Result<Host>,
    arguments: &[OsString],
) -> Result<()> {
    command.env(IS_WRAPPED, "1");
    let compiler = &program[program.len() - 1];
    let line = Line::read(compiler, arguments);
    let (compilation, defined) = (&line.compilation, choice::defined_in(&line.words)?);
    if compilation.is_internal || compilation.cut_short {
        return exec(command.args(arguments));
    }
    let (cache, is_outermost) = (Cache::in_front(), variable(IS_WRAPPED).is_none());
    if let Some(cache) = cache.as_ref().filter(|_| is_outermost) {
        cache.require_marker(compilation)?;
    }
    let cache = cache.filter(|_| compilation.preprocesses);
    let call = Call { wrapper: wrapper.for_file(defined), command, program, route, cache };
    let wrapper = &call.wrapper;
    if is_outermost && compilation.preprocesses {
        distcc::warn_if_in_front(defined.is_some());
    }

    if !is_outermost || wrapper.is_off(compilation.level()) {
        // A file that stays out of a build's tier must tell the link so. Where there is no plugin to write that
        // mark, there is none to read it either.
        let opts_out = defined == Some(TierChoice::Off) || wrapper.choice() == Some(TierChoice::Auto);
        let marks = is_outermost && opts_out && compilation.lto && compilation.compiles;
        return exec(&mut call.plain(&line, marks.then(|| host().ok()).flatten().as_ref())?);
    }
    let Some((host, plugin)) = wrapper.equip(host(), compilation.compiles && !compilation.preprocesses)?
    else {
        return exec(&mut call.plain(&line, None)?);
    };
    let in_tier = |words| call.with_plugin(&Line::read(compiler, words), &host, &plugin);
    let level =
        wrapper.goal(compilation.level()).and_then(|goal| flags::other_level(goal, compilation.level()));
    if line.is_cl || is_flang(&line, &host) || !compilation.compiles {
        return exec(&mut call.with_plugin(&line, &host, &plugin)?);
    }

    let builds_header = !compilation.precompiles.is_empty() && !compilation.links;
    let shared = builds_header.then(|| precompiled::for_any_tier(&line.words, compilation));
    let words = shared.as_ref().unwrap_or(&line.words);
    let Some(level) = level else { return exec(&mut in_tier(shared.as_deref().unwrap_or(arguments))?) };
    let of_twin = Reading::among(words).map(|reading| reading.of_twin(words, level).ok_or(reading));
    if builds_header {
        complete(&mut call.plain(&Line::read(compiler, words), None)?)?;
        let output = precompiled::output(compilation).filter(|path| path.is_file());
        let (Some(output), Ok(of_twin)) = (output, of_twin.transpose()) else { return Ok(()) };
        let words = precompiled::for_twin(of_twin.as_ref().unwrap_or(words), &output, level);
        // Its warnings would be the same again.
        return output_of(&mut call.with_plugin(&Line::read(compiler, &words), &host, &plugin)?).map(drop);
    }
    match &of_twin {
        None => exec(&mut call.with_plugin(&line, &host, &plugin)?),
        Some(Ok(words)) => exec(&mut in_tier(words)?),
        Some(Err(reading)) => {
            let header = reading.precompiled.display();
            let cause = format!("{header} was not built in this tier: delete it, and build again");
            notice::once("header", &format!("warning: compiling without a tier, since {cause}"));
            exec(&mut call.plain(&line, None)?)
        }
    }
}

fn is_flang(line: &Line, host: &Host) -> bool {
    host.dialect == Dialect::Flang || line.asks_for_flang
}

/// What the commands for one call of the driver have in common.
struct Call<'a> {
    wrapper: Wrapper,
    /// It has no arguments yet.
    command: Command,
    program: &'a [OsString],
    route: Route,
    /// The cache in front, if it is asking what to hash.
    cache: Option<Cache>,
}

impl Call<'_> {
    fn loading(&self, plugin: &Plugin) -> Result<OsString> {
        let path = plugin_for_compiling(&self.wrapper, plugin, self.route, self.program)?;
        Ok(joined("-fpass-plugin=", path))
    }

    /// The plain compiler. In a `marking` host, the plugin marks the functions as such, and does nothing else.
    fn plain(&self, line: &Line, marking: Option<&Host>) -> Result<Command> {
        let marking = marking.and_then(|host| {
            let plugin = Plugin::tried_in(self.wrapper.embedded, host).ok()?;
            Some(quietly(vec![self.loading(&plugin).ok()?], is_flang(line, host)))
        });
        let (mut command, mut plain) = (copy_of(&self.command), Fingerprint::default());
        plain.add_stamp(self.program[0].as_ref()).add([u8::from(marking.is_some())]);
        command.envs(marking.is_some().then_some(choice::variable(TierChoice::Off)));
        let mut after = marking.unwrap_or_default();
        // Without a marker here too, the cache would serve the plain object to every tier.
        if let Some(cache) = &self.cache {
            after.extend(cache.marker_flags(&plain.finish())?);
        }
        line.surround(&mut command, Vec::new(), after);
        Ok(command)
    }

    fn with_plugin(&self, line: &Line, host: &Host, plugin: &Plugin) -> Result<Command> {
        let (wrapper, compilation, is_flang) = (&self.wrapper, &line.compilation, is_flang(line, host));
        let goal = wrapper.goal(compilation.level());
        let help =
            LazyCell::new(|| answer(&host.path, &["-fc1", "-mllvm", "--help-hidden"]).unwrap_or_default());
        let tier = goal.filter(|_| compilation.compiles).map(|goal| match is_flang {
            true => flags::flang(goal, compilation.level(), |option| help.contains(&format!("{option} "))),
            false => flags::clang(
                goal,
                compilation.level(),
                line.may_check_returns(),
                major(&host.llvm).parse().unwrap_or(0),
            ),
        });
        let DriverFlags { before, after } = tier.unwrap_or_default();
        let [before, mut after] =
            [before, after].map(|flags| flags.into_iter().map(OsString::from).collect::<Vec<_>>());
        if compilation.compiles {
            after.push(self.loading(plugin)?);
        }
        after.extend(linker::flags(line, wrapper, host, plugin)?);
        if let Some(cache) = self.cache.as_ref().filter(|_| !is_flang) {
            let fingerprint = wrapper.recipe().add(plugin.hash()?).add_stamp(&host.path).finish();
            after.extend(cache.marker_flags(&fingerprint)?);
        }
        let mut command = copy_of(&self.command);
        command.envs(wrapper.insertion());
        command.envs(wrapper.frames(compilation.level()));
        if goal.is_none() && !compilation.quiet {
            note_optnone(&mut command, "compile with -O1 or higher, or use `llvm-vulkan --fast`");
        }
        // Ours come last, where an -O overrides the user's, even one in a response file.
        line.surround(&mut command, quietly(before, is_flang), quietly(after, is_flang));
        Ok(command)
    }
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
    (plugin.named_after(&wrapper.recipe().finish())).or_else(|error| {
        if program.len() > 1 || has_cache(program) { Err(error) } else { Ok(plugin.path().to_owned()) }
    })
}
