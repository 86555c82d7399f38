//! Reading settings from variables and pass parameters, and listing them.

use std::ffi::OsString;

use crate::settings::Settings;
use crate::table::{SETTINGS, Setting};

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
