//! The public compute library: settings, backend choice, verification and statistics.

pub mod settings;

pub use settings::{Settings, SettingsError};
