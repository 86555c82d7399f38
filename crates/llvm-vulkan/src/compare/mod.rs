//! `compare`: the user's own build and run, with the plain compiler and in each tier.

mod environment;
mod measure;
mod report;
mod row;

use anyhow::{Result, ensure};

use crate::cli::Compare;
use crate::output::print;
use report::Report;

/// Prints the comparison, and fails if a tier broke the build or changed the output.
pub fn run(options: &Compare) -> Result<()> {
    let report =
        Report::gather(options.rounds.into(), |rows, rounds| measure::add_rounds(options, rows, rounds))?;
    print(if options.json { format!("{:#}\n", report.to_json()) } else { report.to_text() })?;
    let faults = report.faults();
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}
