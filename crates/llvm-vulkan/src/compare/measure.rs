//! Running the user's commands, and no others.

use std::ffi::OsStr;
use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use lv_tier::TierChoice;

use super::environment::{self, Variables};
use super::row::{Cost, Row};
use crate::cli::Compare;
use crate::files::Fingerprint;
use crate::progress;
use crate::tools::not_started;

/// How much of a failed command's output is shown.
const LAST_LINES: usize = 20;

/// Measures the plain compiler, which is the first row, and each tier, for so many more rounds. They take turns.
pub fn add_rounds(options: &Compare, rows: &mut [Row], rounds: usize) -> Result<()> {
    let compilers = environment::compilers()?;
    let (steps, is_first) = (rounds * rows.len(), rows[0].rounds() == 0);
    let bar = progress::bar("Comparing", steps);
    for step in 0..steps {
        // The last round goes backwards, and so leaves the plain build in place.
        let index = if steps - step <= rows.len() { steps - step - 1 } else { step % rows.len() };
        let row = &mut rows[index];
        bar.set_position(step as u64);
        bar.set_message(row.title());
        if row.failure.is_some() {
            continue;
        }
        let variables = [compilers.clone(), environment::tier(row.tier)?].concat();
        let cleaned = options.clean.as_ref().map(|clean| shell("--clean", clean, &variables));
        // At first there may be nothing to remove.
        if step > 0 || !is_first {
            cleaned.transpose()?;
        }
        let outcome = match round(options, row, variables) {
            Ok(times) => times,
            Err(error) if error.is::<Bypassed>() => return Err(error),
            Err(error) if index == 0 => return Err(error.context("with the plain compiler")),
            Err(error) => {
                row.failure = Some(format!("{error:#}"));
                "failed".to_owned()
            }
        };
        bar.suspend(|| eprintln!("[{}/{steps}] {}: {outcome}", step + 1, row.title()));
    }
    Ok(())
}

#[derive(Debug, thiserror::Error)]
#[error(
    "the build compiled nothing through llvm-vulkan.\n  \
     If it was up to date, give --clean.\n  \
     If it chooses gcc, have it take ours, as in --build 'make CC=\"$CC\"'.\n  \
     If it names clang by a path, or recorded one earlier, put `llvm-vulkan launch` before that"
)]
struct Bypassed;

/// Builds and runs once, and says how long that took.
fn round(options: &Compare, row: &mut Row, mut variables: Variables) -> Result<String> {
    let trace = tempfile::NamedTempFile::new().context("cannot create a temporary file")?;
    variables.extend([("LV_TRACE", "1".into()), ("LV_TRACE_FILE", trace.path().into())]);
    let (build, _) = shell("--build", &options.build, &variables)?;
    ensure!(row.tier == TierChoice::Off || trace.as_file().metadata()?.len() > 0, Bypassed);
    let run = options.run.as_ref().map(|run| shell("--run", run, &variables)).transpose()?;
    let ran = run.as_ref().map(|(cost, _)| format!(", ran in {:.3} s", cost.wall)).unwrap_or_default();
    row.add(build, run);
    Ok(format!("built in {:.2} s{ran}", build.wall))
}

/// What a command line cost, and a hash of its standard output.
fn shell(option: &str, line: &OsStr, variables: &Variables) -> Result<(Cost, String)> {
    // Files, not pipes: a server that the build starts may hold them open.
    let file = || tempfile::tempfile().context("cannot create a temporary file");
    let (output, errors) = (file()?, file()?);
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(line).envs(variables.iter().cloned());
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(errors.try_clone()?);
    let (start, cpu) = (Instant::now(), cpu_seconds());
    let status = command.status().map_err(|error| not_started(&command, &error))?;
    let cost = Cost { wall: start.elapsed().as_secs_f64(), cpu: cpu_seconds() - cpu };
    let output = content_of(output)?;
    ensure!(
        status.success(),
        "the {option} command failed ({status}){}{}",
        last_lines(&output),
        last_lines(&content_of(errors)?)
    );
    Ok((cost, Fingerprint::default().add(output).finish()))
}

/// Of all the children that have ended.
fn cpu_seconds() -> f64 {
    // SAFETY: the record is plain numbers, which the call fills in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum()
}

fn content_of(mut file: std::fs::File) -> Result<Vec<u8>> {
    let mut content = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut content))?;
    Ok(content)
}

fn last_lines(output: &[u8]) -> String {
    let text = String::from_utf8_lossy(output);
    text.lines()
        .skip(text.lines().count().saturating_sub(LAST_LINES))
        .flat_map(|line| ["\n  ", line])
        .collect()
}
