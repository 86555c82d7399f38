//! The `LV_*` environment variables, and the pass parameters that override them.
//!
//! ```
//! use lv_compute::settings::{BackendChoice, Settings};
//!
//! let mut settings = Settings::from_pairs([("LV_BACKEND", " Auto ")])?;
//! assert_eq!(settings.backend, BackendChoice::Auto);
//! settings.apply_parameters("backend=vulkan;verify")?;
//! assert_eq!((settings.backend, settings.verify), (BackendChoice::Vulkan, true));
//! # Ok::<(), lv_compute::SettingsError>(())
//! ```

mod table;
#[cfg(test)]
mod tests;
mod values;

use std::ffi::OsString;
use std::path::PathBuf;

use table::{SETTINGS, Setting};
pub use values::{BackendChoice, DeviceKind, HookPoints, StockPass, StockPasses, Tier, TraceFormat};

/// The batch size from which `auto` chooses Vulkan, with neither `LV_MIN_ITEMS` nor a calibration.
pub const DEFAULT_MIN_ITEMS: u64 = 65_536;

/// Everything that a user can configure. Start from [`Settings::from_env`] or [`Settings::default`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// `LV_BACKEND`: where the work runs.
    pub backend: BackendChoice,
    /// `LV_DEVICE`: which kinds of Vulkan device are acceptable.
    pub device: DeviceKind,
    /// `LV_DEVICE_NAME`: part of the device's name, to be matched in any case.
    pub device_name: Option<String>,
    /// `LV_VERIFY`: compare each Vulkan result with the scalar reference.
    pub verify: bool,
    /// `LV_TRACE`: how each pass run is reported.
    pub trace: TraceFormat,
    /// `LV_TRACE_FILE`: where the trace is appended, in place of standard error.
    pub trace_file: Option<PathBuf>,
    /// `LV_AUTO_INSERT`: where `lv-pipeline` joins the host's pipeline.
    pub auto_insert: HookPoints,
    /// `LV_AUTO_ENABLE`: whether `auto` may choose Vulkan.
    pub auto_enable: bool,
    /// `LV_MIN_ITEMS`: when unset, a stored calibration or else [`DEFAULT_MIN_ITEMS`] decides.
    pub min_items: Option<u64>,
    /// `LV_FOLD_MAX_ROUNDS`: most frontiers folded at the conservative level; 0 turns folding off.
    pub fold_max_rounds: u32,
    /// `LV_CSE_BUCKET_LIMIT`: most distinct keys under one hash; 0 turns merging off.
    pub cse_bucket_limit: u32,
    /// `LV_MEMORY_LIMIT_BYTES`: the budget for Vulkan buffers.
    pub memory_limit_bytes: u64,
    /// `LV_FAST_PATHS`: when off, only baseline shaders run.
    pub fast_paths: bool,
    /// `LV_TIMESTAMPS`: add device times to the trace.
    pub timestamps: bool,
    /// `LV_SHADER_DIR`: load `.spv` files from here, in place of the embedded ones.
    pub shader_dir: Option<PathBuf>,
    /// `LV_VALIDATION`: require the Khronos validation layer, and fail on its errors.
    pub validation: bool,
    /// `LV_CONSERVATIVE`: keep to the conservative level.
    pub conservative: bool,
    /// `LV_THREADS`: most CPU threads to use, at least 1; all cores when unset.
    pub threads: Option<usize>,
    /// `LV_ONLY`: touch only functions whose name matches.
    pub only: Option<String>,
    /// `LV_REWRITE_LIMIT`: stop after so many rewrites.
    pub rewrite_limit: Option<u64>,
    /// `LV_REPLACE`: the stock passes that ours stand in for.
    pub replace: StockPasses,
    /// `LV_TIER`: a short pipeline in place of the host's.
    pub tier: Option<Tier>,
    /// `LV_DUMP_DIR`: where each snapshot is saved.
    pub dump_dir: Option<PathBuf>,
    /// The pass parameter `hash-bits`: tests keep only so many bits of each hash, to force collisions.
    pub hash_bits: u32,
    /// `LV_TEST_DEVICE`: tests make the Vulkan device fail, or behave like another.
    pub test_device: lv_vulkan::Simulation,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            backend: BackendChoice::Cpu,
            device: DeviceKind::Any,
            device_name: None,
            verify: false,
            trace: TraceFormat::Off,
            trace_file: None,
            auto_insert: HookPoints::NONE,
            auto_enable: false,
            min_items: None,
            fold_max_rounds: 64,
            cse_bucket_limit: 64,
            memory_limit_bytes: 512 << 20,
            fast_paths: true,
            timestamps: false,
            shader_dir: None,
            validation: false,
            conservative: false,
            threads: None,
            only: None,
            rewrite_limit: None,
            replace: StockPasses::NONE,
            tier: None,
            dump_dir: None,
            hash_bits: 32,
            test_device: lv_vulkan::Simulation::default(),
        }
    }
}

/// A setting or pass parameter that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SettingsError {
    /// An environment variable holds a value that it does not accept.
    #[error("invalid {name}='{value}': expected {accepts}")]
    Variable {
        /// The variable.
        name: &'static str,
        /// What it held.
        value: String,
        /// What it accepts.
        accepts: &'static str,
    },
    /// A pass parameter has a value that it does not accept.
    #[error("invalid value '{value}' for the pass parameter '{name}': expected {accepts}")]
    Parameter {
        /// The parameter.
        name: &'static str,
        /// What was given.
        value: String,
        /// What it accepts.
        accepts: &'static str,
    },
    /// No pass parameter has this name.
    #[error("unknown pass parameter '{0}': expected one of {names}", names = parameter_names())]
    UnknownParameter(String),
}

/// One line of [`Settings::listing`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// The environment variable.
    pub variable: &'static str,
    /// The value in force, spelled as the variable accepts it; empty when unset.
    pub value: String,
    /// Whether that is the default.
    pub is_default: bool,
    /// What the variable accepts.
    pub accepts: &'static str,
}

impl Settings {
    /// Reads the process's environment.
    pub fn from_env() -> Result<Self, SettingsError> {
        Self::from_lookup(|name| std::env::var_os(name))
    }

    /// Reads `(variable, value)` pairs as if they were the whole environment. The last of a name wins.
    pub fn from_pairs<'a>(
        pairs: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, SettingsError> {
        let pairs: Vec<_> = pairs.into_iter().collect();
        Self::from_lookup(|name| pairs.iter().rfind(|pair| pair.0 == name).map(|pair| pair.1.into()))
    }

    fn from_lookup(lookup: impl Fn(&str) -> Option<OsString>) -> Result<Self, SettingsError> {
        let mut settings = Self::default();
        for setting in SETTINGS {
            let Some(name) = setting.variable else { continue };
            let Some(raw) = lookup(name) else { continue };
            let invalid = |accepts| SettingsError::Variable {
                name,
                value: raw.to_string_lossy().into_owned(),
                accepts,
            };
            let value = raw.to_str().ok_or_else(|| invalid("text in UTF-8"))?.trim();
            if !value.is_empty() {
                (setting.set)(&mut settings, value).ok_or_else(|| invalid(setting.accepts))?;
            }
        }
        Ok(settings)
    }

    /// Applies what stands between a pass's angle brackets, such as `backend=vulkan;verify;no-fast-paths`.
    /// On an error the settings stay as they were.
    pub fn apply_parameters(&mut self, parameters: &str) -> Result<(), SettingsError> {
        let mut updated = self.clone();
        for parameter in parameters.split(';').map(str::trim).filter(|text| !text.is_empty()) {
            updated.apply_parameter(parameter)?;
        }
        *self = updated;
        Ok(())
    }

    fn apply_parameter(&mut self, parameter: &str) -> Result<(), SettingsError> {
        let (key, value) = match parameter.split_once('=') {
            Some((key, value)) => (key.trim(), Some(value.trim())),
            None => (parameter, None),
        };
        let key = key.to_ascii_lowercase();
        let negated = key.strip_prefix("no-").and_then(find_parameter).filter(|found| found.1.is_switch());
        let ((name, setting), value) = match (find_parameter(&key), negated, value) {
            (Some(found), _, Some(value)) => (found, value),
            (Some(found), _, None) => (found, if found.1.is_switch() { "1" } else { "" }),
            (None, Some(found), None) => (found, "0"),
            _ => return Err(SettingsError::UnknownParameter(key)),
        };
        let accepted = !value.is_empty() && (setting.set)(self, value).is_some();
        if accepted {
            Ok(())
        } else {
            Err(SettingsError::Parameter { name, value: value.to_owned(), accepts: setting.accepts })
        }
    }

    /// Every environment variable with its value in force.
    pub fn listing(&self) -> Vec<Entry> {
        let defaults = Self::default();
        let entry = |setting: &Setting| {
            let value = (setting.get)(self);
            let is_default = value == (setting.get)(&defaults);
            Some(Entry { variable: setting.variable?, value, is_default, accepts: setting.accepts })
        };
        let for_users = |entry: &Entry| !(entry.is_default && entry.variable.starts_with("LV_TEST_"));
        SETTINGS.iter().filter_map(entry).filter(for_users).collect()
    }
}

fn find_parameter(key: &str) -> Option<(&'static str, &'static Setting)> {
    SETTINGS.iter().find_map(|setting| setting.parameter.filter(|name| *name == key).zip(Some(setting)))
}

fn parameter_names() -> String {
    SETTINGS.iter().filter_map(|setting| setting.parameter).collect::<Vec<_>>().join(", ")
}
