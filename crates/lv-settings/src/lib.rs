//! The `LV_*` environment variables, and the pass parameters that override them.
//!
//! ```
//! use lv_settings::{BackendChoice, Settings};
//!
//! let mut settings = Settings::from_pairs([("LV_BACKEND", " Auto ")])?;
//! assert_eq!(settings.backend, BackendChoice::Auto);
//! settings.apply_parameters("backend=vulkan;verify")?;
//! assert_eq!((settings.backend, settings.verify), (BackendChoice::Vulkan, true));
//! # Ok::<(), lv_settings::SettingsError>(())
//! ```

mod settings;
mod simulation;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod values;

pub use settings::{DEFAULT_MIN_ITEMS, Settings};
pub use simulation::{Fault, FaultKind, Simulation};
pub use text::{Entry, SettingsError};
pub use values::{
    BackendChoice, DeviceKind, GeneratorChoice, HookPoints, ServiceUse, StockPass, StockPasses, TierChoice,
    TraceFormat,
};
