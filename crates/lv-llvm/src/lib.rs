//! The border with LLVM: snapshots from IR, plans onto IR, and our passes in LLVM's pass manager.
//!
//! This crate links no LLVM. A plugin takes the symbols from its host, and an executable links LLVM
//! from its own build script, which finds it through `DEP_LV_LLVM_CONFIG` and `DEP_LV_LLVM_LIBDIR`.

#[cfg(llvm = "20")]
pub extern crate llvm_sys_201 as llvm_sys;
#[cfg(llvm = "21")]
pub extern crate llvm_sys_211 as llvm_sys;
#[cfg(llvm = "22")]
pub extern crate llvm_sys_221 as llvm_sys;
#[cfg(any(llvm = "23", llvm = "24"))]
pub extern crate llvm_sys_231 as llvm_sys;

mod bridge;
mod constants;
mod entry;
mod export;
mod generate;
mod hooks;
mod host;
mod import;
mod module;
mod oracle;
mod pass;
mod trace;

pub use entry::{PipelineError, PluginInfo, llvm_error, plugin_info, register_passes, run_pipeline};
pub use generate::register_generator;

/// The version of the LLVM that this crate was built against, such as `22.1.8`.
pub const LLVM_VERSION: &str = env!("LV_LLVM_VERSION");

const LLVM_MAJOR: u32 = match u32::from_str_radix(env!("LV_LLVM_MAJOR"), 10) {
    Ok(major) => major,
    Err(_) => panic!("the build script gives a number"),
};
