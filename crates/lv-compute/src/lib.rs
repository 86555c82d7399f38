//! Compiler analyses in bulk, on a Vulkan device or on all CPU cores, with equal results.
//!
//! [`Compute`] is the entry point, and [`Settings`] choose its backend. Nothing here needs LLVM.
//!
//! ```
//! use lv_compute::{Compute, Graph, Settings};
//!
//! let mut compute = Compute::new(Settings::from_pairs([("LV_BACKEND", "vulkan")])?);
//! let diamond = Graph::new(4, &[[0, 1], [0, 2], [1, 3], [2, 3]], &[0])?;
//! assert_eq!(compute.dominators(&diamond)?.immediate_dominator(3), Some(0));
//! assert_eq!(compute.exclusive_scan(&[3, 1, 4])?, [0, 3, 4]);
//! assert_eq!(compute.statistics().vulkan_calls, 2);
//! # Ok::<(), lv_compute::Error>(())
//! ```

mod backend;
pub mod calibration;
mod error;
mod library;
pub mod settings;
// The optimizer's entry, whose types are not part of the library's stable surface.
#[doc(hidden)]
pub mod solve;
mod statistics;

pub use backend::warm_up;
pub use error::{Error, Result};
pub use library::{BitMatrix, Compute, DominatorTree, Graph, Liveness, MAX_ITEMS, Operation, Operator};
pub use lv_vulkan::{DeviceInfo, DeviceType, Error as VulkanError, list_devices};
pub use settings::{Settings, SettingsError};
pub use statistics::Statistics;
