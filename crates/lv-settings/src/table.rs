//! One row per setting: its names, what it accepts, and how it is read and shown.

use std::path::PathBuf;

use crate::settings::Settings;
use crate::simulation::Simulation;
use crate::values::{
    BackendChoice, DeviceKind, GeneratorChoice, HookPoints, ServiceUse, StockPasses, TierChoice, TraceFormat,
    parse_switch,
};

pub(crate) struct Setting {
    pub variable: Option<&'static str>,
    pub parameter: Option<&'static str>,
    pub accepts: &'static str,
    /// Takes trimmed text that is not empty, and gives `None` if it is not acceptable.
    pub set: fn(&mut Settings, &str) -> Option<()>,
    pub get: fn(&Settings) -> String,
}

impl Setting {
    /// Whether the parameter may stand alone, or after `no-`.
    pub fn is_switch(&self) -> bool {
        [SWITCH, SERVICE].contains(&self.accepts)
    }
}

const SWITCH: &str = "1 or 0 (or true/false, on/off, yes/no)";
const SERVICE: &str = "1 or 0 (or true/false, on/off, yes/no), or auto";
const COUNT: &str = "a whole number, 0 or more";
const COUNT_32: &str = "a whole number from 0 to 4294967295";

macro_rules! row {
    ($variable:expr, $parameter:expr, $field:ident, $accepts:expr, $parse:expr, $show:expr) => {
        Setting {
            variable: $variable,
            parameter: $parameter,
            accepts: $accepts,
            set: |settings, text| $parse(text).map(|value| settings.$field = value),
            get: |settings| $show(&settings.$field),
        }
    };
}

macro_rules! switch {
    ($variable:expr, $parameter:expr, $field:ident) => {
        row!(Some($variable), $parameter, $field, SWITCH, parse_switch, show_switch)
    };
}

#[rustfmt::skip]
pub(crate) static SETTINGS: &[Setting] = &[
    row!(Some("LV_BACKEND"), Some("backend"), backend, "cpu, vulkan or auto", BackendChoice::from_name, show),
    row!(Some("LV_DEVICE"), Some("device"), device, "any, gpu or cpu", DeviceKind::from_name, show),
    row!(Some("LV_DEVICE_NAME"), Some("device-name"), device_name, "part of a device's name", optional, show_optional),
    row!(Some("LV_SERVICE"), Some("service"), service, SERVICE, parse_service, show_optional),
    switch!("LV_VERIFY", Some("verify"), verify),
    // Naming a file turns the trace on, so this row comes before the one that can turn it off again.
    Setting {
        variable: Some("LV_TRACE_FILE"),
        parameter: None,
        accepts: "a file's path",
        set: |settings, text| {
            settings.trace = TraceFormat::Text;
            optional(text).map(|path| settings.trace_file = path)
        },
        get: |settings| show_path(&settings.trace_file),
    },
    row!(Some("LV_TRACE"), None, trace, "0, 1 or json", parse_trace, show),
    row!(Some("LV_AUTO_INSERT"), None, auto_insert, "0, 1 or a list of start, early, last and lto, with commas", HookPoints::parse, show),
    switch!("LV_AUTO_ENABLE", Some("auto-enable"), auto_enable),
    row!(Some("LV_MIN_ITEMS"), Some("min-items"), min_items, COUNT, optional, show_optional),
    row!(Some("LV_FOLD_MAX_ROUNDS"), Some("fold-max-rounds"), fold_max_rounds, COUNT_32, number, show),
    row!(Some("LV_CSE_BUCKET_LIMIT"), Some("cse-bucket-limit"), cse_bucket_limit, COUNT_32, number, show),
    row!(Some("LV_MEMORY_LIMIT_BYTES"), Some("memory-limit-bytes"), memory_limit_bytes, "a whole number of bytes, 1 or more", positive, show),
    switch!("LV_FAST_PATHS", Some("fast-paths"), fast_paths),
    switch!("LV_TIMESTAMPS", Some("timestamps"), timestamps),
    row!(Some("LV_SHADER_DIR"), None, shader_dir, "a directory's path", optional, show_path),
    switch!("LV_VALIDATION", Some("validation"), validation),
    switch!("LV_CONSERVATIVE", Some("conservative"), conservative),
    row!(Some("LV_THREADS"), Some("threads"), threads, "a whole number, 1 or more", parse_threads, show_optional),
    row!(Some("LV_ONLY"), Some("only"), only, "a pattern for function names", optional, show_optional),
    row!(Some("LV_REWRITE_LIMIT"), Some("rewrite-limit"), rewrite_limit, COUNT, optional, show_optional),
    row!(Some("LV_REPLACE"), None, replace, "0, 1 or a list of sccp, instcombine, early-cse, simplifycfg, gvn, dce, adce, jump-threading and dse, with commas", StockPasses::parse, show),
    row!(Some("LV_TIER"), None, tier, "fast, release, auto or off; or fast-stock or release-stock for a tier made of stock passes", parse_tier, show_optional),
    switch!("LV_KEEP_FRAMES", None, keep_frames),
    row!(Some("LV_GENERATOR"), None, generator, "lv or llvm", |text| GeneratorChoice::from_name(text).map(Some), show_optional),
    row!(Some("LV_DUMP_DIR"), None, dump_dir, "a directory's path", optional, show_path),
    row!(Some("LV_TEST_DEVICE"), None, test_device, Simulation::ACCEPTED, number, show),
    row!(None, Some("hash-bits"), hash_bits, "a whole number from 0 to 32", parse_hash_bits, show),
];

fn number<T: std::str::FromStr>(text: &str) -> Option<T> {
    text.parse().ok()
}

fn optional<T: std::str::FromStr>(text: &str) -> Option<Option<T>> {
    text.parse().ok().map(Some)
}

fn positive(text: &str) -> Option<u64> {
    number(text).filter(|&value| value > 0)
}

fn parse_threads(text: &str) -> Option<Option<usize>> {
    number(text).filter(|&threads| threads > 0).map(Some)
}

fn parse_hash_bits(text: &str) -> Option<u32> {
    number(text).filter(|&bits| bits <= 32)
}

fn parse_service(text: &str) -> Option<Option<ServiceUse>> {
    let switched = parse_switch(text).map(|on| if on { ServiceUse::On } else { ServiceUse::Off });
    switched.or_else(|| ServiceUse::from_name(text)).map(Some)
}

fn parse_tier(text: &str) -> Option<Option<TierChoice>> {
    TierChoice::from_name(text).map(Some)
}

fn parse_trace(text: &str) -> Option<TraceFormat> {
    let switched = parse_switch(text).map(|on| if on { TraceFormat::Text } else { TraceFormat::Off });
    switched.or_else(|| TraceFormat::from_name(text))
}

fn show(value: &impl ToString) -> String {
    value.to_string()
}

fn show_switch(on: &bool) -> String {
    u8::from(*on).to_string()
}

fn show_optional(value: &Option<impl ToString>) -> String {
    value.as_ref().map(show).unwrap_or_default()
}

fn show_path(path: &Option<PathBuf>) -> String {
    show_optional(&path.as_ref().map(|path| path.display()))
}
