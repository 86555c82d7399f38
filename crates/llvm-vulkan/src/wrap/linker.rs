//! Loading the plugin into a link. Only lld can, of the plugin's own LLVM, and only for ELF and Mach-O.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Result;
use lv_tier::Level;

use super::line::Line;
use super::wrapper::{IS_WRAPPED, Wrapper};
use crate::host::{Host, answer};
use crate::plugin::Plugin;
use crate::response_file;
use crate::tools::{joined, major, version_in};

const USE_LLD: &str = "-fuse-ld=lld";

enum Fit {
    LoadsPlugin,
    /// No lld would, or the link will fail anyway.
    Never,
    /// It is missing, or not the lld of this LLVM.
    WrongLinker,
}

/// The driver's flags for a link. Its inputs may be bitcode even if it has no `-flto`.
pub fn flags(line: &Line, wrapper: &Wrapper, host: &Host, plugin: &Plugin) -> Result<Vec<OsString>> {
    let compilation = &line.compilation;
    if !compilation.links || line.is_cl || !(compilation.lto || compilation.chose_lld == Some(true)) {
        return Ok(Vec::new());
    }
    let choice = compilation.chose_lld.is_none().then_some(USE_LLD);
    match fit(line, host, choice) {
        Fit::LoadsPlugin => {}
        Fit::WrongLinker if compilation.lto && compilation.chose_lld != Some(false) && !compilation.quiet => {
            eprintln!(
                "llvm-vulkan: warning: this link runs LLVM's own optimizer, since only lld {0} can load the \
                 plugin: {1} (on Debian, the package lld-{0})",
                major(&host.llvm),
                if choice.is_some() { "install it" } else { "link with that one" }
            );
            return Ok(Vec::new());
        }
        _ => return Ok(Vec::new()),
    }
    let mut flags = vec!["-Xlinker".into(), joined("--load-pass-plugin=", plugin.path())];
    // At -O0 a link runs no plugin's passes. This is the level of a link that names none.
    if !compilation.compiles && compilation.level() == Level::O0 && wrapper.goal(Level::O0).is_some() {
        flags.push("-O2".into());
    }
    if compilation.has_lto_cache {
        // That cache's key has LLVM's options but not its plugins. By itself this option does nothing.
        let fingerprint = wrapper.recipe().add(plugin.hash()?).finish();
        flags.push(format!("-Wl,-mllvm,-view-bfi-func-name={fingerprint}").into());
    }
    flags.extend(choice.map(OsString::from));
    Ok(flags)
}

/// Asks the driver which linker it would run, and that linker what it takes.
fn fit(line: &Line, host: &Host, choice: Option<&str>) -> Fit {
    // A response file on a pipe can be read only once.
    let is_pipe = |word: &&OsString| {
        word.to_str().and_then(|word| word.strip_prefix('@')).is_some_and(|path| !Path::new(path).is_file())
    };
    let mut driver = Command::new(&host.path);
    driver.env(IS_WRAPPED, "1").stdin(Stdio::null()).arg("-###").args(choice);
    let Ok(plan) = driver.args(line.arguments.iter().filter(|word| !is_pipe(word))).output() else {
        return Fit::Never;
    };
    if !plan.status.success() {
        let lacks_lld = String::from_utf8_lossy(&plan.stderr).contains(USE_LLD);
        return if lacks_lld { Fit::WrongLinker } else { Fit::Never };
    }
    let steps = plan.stderr.rsplit(|&byte| byte == b'\n').filter(|step| step.starts_with(b" \""));
    let is_link = |step: &Vec<OsString>| {
        let name = step.first().and_then(|program| Path::new(program).file_name());
        name.is_some_and(|name| name.to_string_lossy().contains("ld"))
    };
    let Some(link) = steps.map(response_file::split).find(is_link) else { return Fit::Never };
    let linker = Path::new(&link[0]);
    let banner = answer(linker, &["--version"]).unwrap_or_default();
    if !banner.contains("LLD") || version_in(&banner).map(major) != Some(major(&host.llvm)) {
        return Fit::WrongLinker;
    }
    // The emulation decides which of lld's drivers reads the line.
    let emulation = link.windows(2).find(|pair| pair[0] == "-m").and_then(|pair| pair[1].to_str());
    let question: Vec<&str> = emulation.into_iter().flat_map(|name| ["-m", name]).chain(["--help"]).collect();
    let loads = answer(linker, &question).is_ok_and(|help| help.contains("--load-pass-plugin"));
    if loads { Fit::LoadsPlugin } else { Fit::Never }
}
