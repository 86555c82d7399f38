//! Optimizing a known function through a real host.

use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use lv_settings::BackendChoice;
use serde_json::Value;

use super::hosts::Finding;
use crate::host::Dialect;
use crate::install::Embedded;
use crate::plugin::Plugin;
use crate::tools::{joined, not_started, variable};
use crate::wrap::unlock::loadable;
use crate::wrap::wrapper::IS_WRAPPED;

/// It takes folding, branch resolution and dead code removal to leave only `ret i32 42`.
const PROGRAM: &str = "\
define i32 @self_test(i32 %x) {
entry:
  %answer = mul i32 6, 7
  %unused = xor i32 %x, %answer
  %right = icmp eq i32 %answer, 42
  br i1 %right, label %yes, label %no
yes:
  ret i32 %answer
no:
  ret i32 13
}
";

/// The same for a machine with rustc alone.
const RUST_PROGRAM: &str =
    "#[no_mangle] pub fn self_test(x: i32) -> i32 { if x ^ x == 0 { 42 } else { 13 } }";

/// Settings that would hide the result, or switch a part of the work off.
const SET_ASIDE: [&str; 8] = [
    "LV_TRACE_FILE",
    "LV_DUMP_DIR",
    "LV_TIER",
    "LV_REPLACE",
    "LV_ONLY",
    "LV_REWRITE_LIMIT",
    "LV_FOLD_MAX_ROUNDS",
    "LV_OPTNONE_NOTE",
];

/// Returns the name of the device that did the work.
pub fn run(hosts: &[Finding], embedded: Embedded, backend: BackendChoice) -> Result<String> {
    // Whoever names a folder of tools means to use those.
    let is_chosen = |finding: &&Finding| finding.is_own || variable("LV_LLVM_BIN").is_none();
    let usable = |is_wanted: &dyn Fn(&str, Dialect) -> bool| {
        let mut findings = hosts.iter().filter(is_chosen).filter(|finding| finding.advice.is_none());
        findings
            .find_map(|finding| finding.host.as_ref().filter(|host| is_wanted(finding.name, host.dialect)))
    };
    let host = (usable(&|_, dialect| dialect == Dialect::Clang))
        .or_else(|| usable(&|name, _| name == "opt"))
        .or_else(|| usable(&|_, dialect| dialect == Dialect::Rustc))
        .context("it needs a matching clang, opt or rustc")?;
    let (plugin, mut command) = (Plugin::for_host(embedded, host)?, Command::new(&host.path));
    // At -O0 no stock pass could do our work for us.
    let (load, arguments, program) = match host.dialect {
        Dialect::Clang => {
            (joined("-fpass-plugin=", plugin.path()), "-w -O0 -S -emit-llvm -x ir - -o -", PROGRAM)
        }
        Dialect::Rustc => {
            let name = loadable(command.env("RUSTC_BOOTSTRAP", "1"), plugin.path())?;
            (joined("-Zllvm-plugins=", name), "--crate-type=lib --emit=llvm-ir - -o -", RUST_PROGRAM)
        }
        _ => (joined("-load-pass-plugin=", plugin.path()), "-O0 -S", PROGRAM),
    };
    command.arg(load).args(arguments.split(' ')).envs([("LV_BACKEND", backend.name()), (IS_WRAPPED, "1")]);
    command
        .envs([("LV_AUTO_INSERT", "start"), ("LV_VERIFY", "1"), ("LV_TRACE", "json")])
        .envs(SET_ASIDE.map(|name| (name, "")));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|error| not_started(&command, &error))?;
    // If the host stops before it reads, its message says more than this write's.
    let _ = child.stdin.take().map(|mut pipe| pipe.write_all(program.as_bytes()));
    let output = child.wait_with_output()?;
    let (result, messages) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    ensure!(output.status.success(), "{} ({})", messages.trim(), output.status);
    let trace: Value = messages
        .lines()
        .find_map(|line| serde_json::from_str(line).ok())
        .context("our passes did not run")?;
    ensure!(trace[format!("{backend}_calls")] != 0, "the backend was not used");
    ensure!(
        result.contains("ret i32 42") && !result.contains("ret i32 13") && !result.contains("%unused"),
        "the result is wrong:\n{result}"
    );
    Ok(trace["device"].as_str().unwrap_or_default().to_owned())
}
