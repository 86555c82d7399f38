//! One line per pass run, as text or JSON.

use std::collections::BTreeMap;
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::time::Duration;

use lv_device::Statistics;
use lv_opt::{Summary, Times};
use lv_settings::{Settings, TraceFormat};
use serde_json::Value;

pub struct Run<'a> {
    pub module: &'a str,
    pub pass: &'a str,
    pub skipped_optnone: usize,
    pub instructions: u64,
    pub summaries: &'a [Summary],
    pub statistics: &'a Statistics,
    pub times: Times,
    pub apply: Duration,
    pub wall: Duration,
    pub generated: Option<Generated<'a>>,
}

/// What only the code generator reports.
pub struct Generated<'a> {
    /// The instructions of the functions that are left to LLVM.
    pub left: u64,
    pub patterns: &'a [u32],
}

impl<'a> Run<'a> {
    /// One that has done nothing.
    pub fn of(module: &'a str, pass: &'a str, statistics: &'a Statistics) -> Self {
        let (skipped_optnone, instructions, summaries, times, apply, wall, generated) = Default::default();
        Self {
            module,
            pass,
            skipped_optnone,
            instructions,
            summaries,
            statistics,
            times,
            apply,
            wall,
            generated,
        }
    }
}

pub struct Trace<'a> {
    settings: &'a Settings,
    file: Option<File>,
}

impl<'a> Trace<'a> {
    /// The trace that `settings` ask for, if any.
    pub fn open(settings: &'a Settings) -> Result<Option<Self>, String> {
        if settings.trace == TraceFormat::Off {
            return Ok(None);
        }
        let open = |path| OpenOptions::new().append(true).create(true).open(path);
        let file = settings.trace_file.as_ref().map(open).transpose();
        Ok(Some(Self { settings, file: file.map_err(|error| unwritable(settings, &error))? }))
    }

    pub fn write(self, run: &Run) -> Result<(), String> {
        let line = render(self.settings.trace, &fields(self.settings, run));
        // One write to a file in append mode, so that lines of a parallel build never interleave.
        let written = match self.file {
            Some(mut file) => file.write_all(line.as_bytes()),
            None => io::stderr().write_all(line.as_bytes()),
        };
        written.map_err(|error| unwritable(self.settings, &error))
    }
}

fn unwritable(settings: &Settings, error: &io::Error) -> String {
    match &settings.trace_file {
        Some(path) => format!("cannot append to LV_TRACE_FILE='{}': {error}", path.display()),
        None => format!("cannot write the trace: {error}"),
    }
}

fn fields(settings: &Settings, run: &Run) -> Vec<(&'static str, Value)> {
    let rounded = |ms: f64| Value::from((ms * 1e3).round() / 1e3);
    let ms = |time: Duration| rounded(time.as_secs_f64() * 1e3);
    let Statistics { cpu_calls, vulkan_calls, service_calls, vulkan, .. } = run.statistics;
    let device = match (cpu_calls, vulkan_calls) {
        (0, 0) if run.summaries.is_empty() => "none-no-work",
        (_, 0) => "cpu",
        _ => &vulkan.device,
    };
    let mut fields = vec![
        ("module", run.module.into()),
        ("pass", run.pass.into()),
        ("backend", settings.backend.name().into()),
        ("device", device.into()),
        ("work", run.instructions.into()),
        ("changed", run.summaries.iter().map(|summary| summary.rewrites).sum::<u64>().into()),
        ("skipped_optnone", run.skipped_optnone.into()),
        ("cpu_calls", (*cpu_calls).into()),
        ("vulkan_calls", (*vulkan_calls).into()),
        ("dispatches", vulkan.dispatches.into()),
        ("bytes_up", vulkan.bytes_up.into()),
        ("bytes_down", vulkan.bytes_down.into()),
        ("snapshot_ms", ms(run.times.import)),
        ("solve_ms", ms(run.times.solve)),
        ("check_ms", ms(run.times.check)),
        ("apply_ms", ms(run.apply)),
        ("wall_ms", ms(run.wall)),
    ];
    fields.extend((*vulkan_calls > 0).then(|| ("steps", vulkan.steps().into())));
    fields.extend(vulkan.device_ms().map(|time| ("device_ms", rounded(time))));
    fields.extend(run.generated.as_ref().map(|generated| ("left", generated.left.into())));
    let mut counts = BTreeMap::<_, u64>::new();
    let rules = run.summaries.iter().flat_map(|summary| &summary.rules);
    let patterns = run.generated.iter().flat_map(|generated| generated.patterns);
    let patterns = patterns.map(|&pattern| lv_rules::tiles::PATTERNS[pattern as usize]);
    for name in rules.filter_map(|&rule| lv_opt::rule_name(rule)).chain(patterns) {
        *counts.entry(name).or_default() += 1;
    }
    if settings.trace == TraceFormat::Json && !counts.is_empty() {
        fields.push(("rules", counts.into_iter().collect()));
    }
    fields.extend((*service_calls > 0).then(|| ("service", 1.into())));
    fields
}

fn render(format: TraceFormat, fields: &[(&str, Value)]) -> String {
    if format == TraceFormat::Json {
        let members: Vec<_> = fields.iter().map(|(key, value)| format!("\"{key}\":{value}")).collect();
        return format!("{{{}}}\n", members.join(","));
    }
    let is_bare = |text: &str| {
        !text.is_empty()
            && !text.contains(|c: char| c.is_whitespace() || c.is_control() || "\"'\\=".contains(c))
    };
    let mut line = "lv-trace".to_owned();
    for (key, value) in fields {
        line += &match value.as_str() {
            Some(text) if is_bare(text) => format!(" {key}={text}"),
            _ => format!(" {key}={value}"),
        };
    }
    line + "\n"
}
