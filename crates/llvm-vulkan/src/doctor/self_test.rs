//! Optimizing a known function through a real host.

use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use lv_settings::BackendChoice;
use serde_json::Value;

use super::hosts::Finding;
use crate::install::Embedded;
use crate::plugin::Plugin;
use crate::tools::{joined, not_started};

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
    let usable = |name| hosts.iter().find(|host| host.name == name && host.advice.is_none())?.host.as_ref();
    // At -O0 no stock pass could do our work for us.
    let (host, load, arguments): (_, _, &[&str]) = match usable("clang") {
        Some(clang) => {
            (clang, "-fpass-plugin=", &["-w", "-O0", "-S", "-emit-llvm", "-x", "ir", "-", "-o", "-"])
        }
        None => {
            (usable("opt").context("it needs a matching clang or opt")?, "-load-pass-plugin=", &["-O0", "-S"])
        }
    };
    let mut command = Command::new(&host.path);
    command
        .arg(joined(load, Plugin::for_host(embedded, host)?.path()))
        .args(arguments)
        .env("LV_BACKEND", backend.name());
    command
        .envs([("LV_AUTO_INSERT", "start"), ("LV_VERIFY", "1"), ("LV_TRACE", "json")])
        .envs(SET_ASIDE.map(|name| (name, "")));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|error| not_started(&command, &error))?;
    // If the host stops before it reads, its message says more than this write's.
    let _ = child.stdin.take().map(|mut pipe| pipe.write_all(PROGRAM.as_bytes()));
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
