//! `stats`: sums up a build's trace, in either format.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lv_settings::Settings;
use serde_json::{Map, Value, json};

use crate::cli::Stats;
use crate::output::print;
use crate::{files, response_file};

const COUNTS: [&str; 8] = [
    "work",
    "changed",
    "skipped_optnone",
    "cpu_calls",
    "vulkan_calls",
    "dispatches",
    "bytes_up",
    "bytes_down",
];
const TIMES: [&str; 5] = ["snapshot_ms", "solve_ms", "check_ms", "apply_ms", "wall_ms"];
/// Only some runs on Vulkan have these.
const STEPS: &str = "steps";
const DEVICE_TIME: &str = "device_ms";

/// What a line of the text form starts with.
const LABEL: &str = "lv-trace ";

type TraceLine = Map<String, Value>;

/// Prints the summary.
pub fn run(options: &Stats) -> Result<()> {
    let paths: Vec<PathBuf> = match options.files.as_slice() {
        [] => vec![Settings::from_env()?.trace_file.context("name a trace file, or set LV_TRACE_FILE")?],
        named => named.to_vec(),
    };
    let mut records = Vec::new();
    for path in &paths {
        records.extend(read(path)?);
    }
    let summary = summarize(&records, options.top);
    print(if options.json { format!("{summary:#}\n") } else { render(&summary)? })
}

/// The trace's lines in a file. All other lines are passed over, so a build's whole log will do.
fn read(path: &Path) -> Result<Vec<TraceLine>> {
    let mut content = Vec::new();
    if path == Path::new("-") {
        std::io::stdin().read_to_end(&mut content).context("cannot read standard input")?;
    } else {
        content = files::read(path)?;
    }
    let mut records = Vec::new();
    let text = String::from_utf8_lossy(&response_file::plain_text(&content)).replace("\r\n", "\n");
    let text = anstream::adapter::strip_str(&text).to_string();
    for (index, line) in text.split(['\n', '\r']).enumerate() {
        if !is_meant_as_trace(line) {
            continue;
        }
        let found = parse_line(line);
        if found.is_empty() {
            eprintln!("llvm-vulkan: warning: {}:{}: left out a damaged line", path.display(), index + 1);
        }
        records.extend(found);
    }
    ensure!(
        !records.is_empty(),
        "{} holds no trace: build with LV_TRACE=1 and LV_TRACE_FILE set",
        path.display()
    );
    Ok(records)
}

/// Whether the line has what only a trace has, so that it must be counted or reported.
fn is_meant_as_trace(line: &str) -> bool {
    let is_text = line.split_once(LABEL).is_some_and(|(_, pairs)| pairs.contains('='));
    is_text || ["{\"module\"", "skipped_optnone", "vulkan_calls"].iter().any(|sign| line.contains(sign))
}

/// Finds the records in a line, whatever a log has put around them.
fn parse_line(line: &str) -> Vec<TraceLine> {
    let text = line.split_once(LABEL).and_then(|(_, pairs)| parse_text(pairs));
    let json = line
        .match_indices('{')
        .filter_map(|(start, _)| serde_json::Deserializer::from_str(&line[start..]).into_iter().next()?.ok());
    text.into_iter().chain(json).filter(is_complete).collect()
}

/// Reads `key=value` pairs, where a value is bare or a JSON string.
fn parse_text(mut rest: &str) -> Option<TraceLine> {
    let mut record = TraceLine::new();
    while let Some((key, tail)) = rest.trim_start().split_once('=') {
        let (value, length) = if tail.starts_with('"') {
            let mut values = serde_json::Deserializer::from_str(tail).into_iter::<Value>();
            (values.next()?.ok()?, values.byte_offset())
        } else {
            let bare = tail.split(char::is_whitespace).next()?;
            let is_number =
                COUNTS.contains(&key) || TIMES.contains(&key) || [STEPS, DEVICE_TIME].contains(&key);
            let number = is_number.then(|| bare.parse().ok()).flatten();
            (number.unwrap_or_else(|| bare.into()), bare.len())
        };
        record.insert(key.to_owned(), value);
        rest = &tail[length..];
    }
    Some(record)
}

fn is_complete(record: &TraceLine) -> bool {
    let all = |keys: &[&str], is_fine: fn(&Value) -> bool| {
        keys.iter().all(|key| record.get(*key).is_some_and(is_fine))
    };
    all(&["module", "pass", "device"], Value::is_string)
        && all(&COUNTS, Value::is_u64)
        && all(&TIMES, Value::is_number)
}

fn totals(records: &[&TraceLine]) -> Value {
    let mut totals = json!({ "runs": records.len() });
    let values = |key| records.iter().filter_map(move |record| record.get(key));
    let if_present = |key| values(key).next().map(|_| key);
    for key in COUNTS.into_iter().chain(if_present(STEPS)) {
        totals[key] = values(key).filter_map(Value::as_u64).fold(0, u64::saturating_add).into();
    }
    for key in TIMES.into_iter().chain(if_present(DEVICE_TIME)) {
        let sum: f64 = values(key).filter_map(Value::as_f64).sum();
        totals[key] = ((sum * 1e3).round() / 1e3).into();
    }
    totals
}

/// The totals for each value of `key`, the slowest first.
fn grouped(records: &[TraceLine], key: &str) -> Vec<Value> {
    let mut groups: BTreeMap<&str, Vec<&TraceLine>> = BTreeMap::new();
    for record in records {
        groups.entry(record[key].as_str().unwrap_or_default()).or_default().push(record);
    }
    let row = |(name, members): (&str, Vec<&TraceLine>)| {
        let mut row = totals(&members);
        row["name"] = name.into();
        row
    };
    let mut rows: Vec<Value> = groups.into_iter().map(row).collect();
    rows.sort_by(|left, right| number(right, "wall_ms").total_cmp(&number(left, "wall_ms")));
    rows
}

fn summarize(records: &[TraceLine], top: usize) -> Value {
    let modules: BTreeSet<_> = records.iter().map(|record| record["module"].as_str()).collect();
    json!({
        "version": 1,
        "modules": modules.len(),
        "total": totals(&records.iter().collect::<Vec<_>>()),
        "passes": grouped(records, "pass"),
        "devices": grouped(records, "device"),
        "slowest_modules": grouped(records, "module").into_iter().take(top).collect::<Vec<_>>(),
    })
}

fn number(row: &Value, key: &str) -> f64 {
    row[key].as_f64().unwrap_or_default()
}

fn render(summary: &Value) -> Result<String> {
    let total = &summary["total"];
    let [runs, work, changed, skipped] =
        ["runs", "work", "changed", "skipped_optnone"].map(|key| &total[key]);
    let [snapshot, solve, check, apply, wall] = TIMES.map(|key| number(total, key));
    let mut text =
        format!("modules: {}, pass runs: {runs}, work: {work}, changed: {changed}\n", summary["modules"]);
    writeln!(
        text,
        "time: {wall:.1} ms (snapshot {snapshot:.1}, solve {solve:.1}, check {check:.1}, apply {apply:.1})"
    )?;
    if total["vulkan_calls"] != 0 {
        let [dispatches, up, down] = ["dispatches", "bytes_up", "bytes_down"].map(|key| &total[key]);
        writeln!(text, "Vulkan: {dispatches} dispatches, {up} bytes up, {down} bytes down")?;
        if let Some(steps) = total.get(STEPS) {
            writeln!(text, "trips to the device: {}, with {steps} steps", total["vulkan_calls"])?;
        }
        // Two software devices that work side by side can add up to more than the whole.
        if let Some(device) = total[DEVICE_TIME].as_f64().filter(|&device| device < wall) {
            writeln!(
                text,
                "outside the device: {:.1} ms, {:.0}%",
                wall - device,
                100.0 * (1.0 - device / wall)
            )?;
        }
    }
    if *skipped != 0 {
        writeln!(
            text,
            "skipped as optnone: {skipped} times a function; -O1 or `llvm-vulkan --fast` includes them"
        )?;
    }
    for (title, key) in [("pass", "passes"), ("device", "devices"), ("slowest modules", "slowest_modules")] {
        writeln!(text, "\n{:>7} {:>11} {:>11} {:>10}  {title}", "runs", "work", "changed", "ms")?;
        for row in summary[key].as_array().into_iter().flatten() {
            let [runs, work, changed, wall] =
                ["runs", "work", "changed", "wall_ms"].map(|key| number(row, key));
            let name = row["name"].as_str().unwrap_or_default();
            writeln!(text, "{runs:>7} {work:>11} {changed:>11} {wall:>10.1}  {name}")?;
        }
    }
    Ok(text)
}
