//! What the `llvm-vulkan` executables share. This is no library for others: `lv-stages` is.

mod add_llvm;
mod calibrate;
mod choice;
pub mod cli;
mod compare;
mod data;
pub mod dispatch;
mod doctor;
pub mod files;
mod host;
pub mod install;
mod memo;
mod notice;
pub mod output;
mod parent;
mod plugin;
pub mod progress;
#[path = "../../lv-device/src/bin/lv-replay/arguments.rs"]
mod replay;
pub mod response_file;
mod service;
#[cfg(test)]
#[path = "../build/source.rs"]
mod source;
mod stats;
pub mod tools;
mod wrap;
