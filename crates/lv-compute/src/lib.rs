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

mod arrays;
mod bit_matrix;
mod compute;
mod dominators;
mod graph;
mod input;
mod integers;
mod liveness;

pub use bit_matrix::BitMatrix;
pub use compute::Compute;
pub use dominators::DominatorTree;
pub use graph::Graph;
pub use input::MAX_ITEMS;
pub use integers::{Operation, Operator};
pub use liveness::Liveness;
pub use lv_device::{Error, Result, Statistics, calibration, warm_up};
#[doc(inline)]
pub use lv_settings as settings;
pub use lv_settings::{Settings, SettingsError};
pub use lv_vulkan::{DeviceInfo, DeviceType, Error as VulkanError, list_devices};
