//! One snapshot, one solve, one check, one apply.
#![allow(dead_code)]

use std::time::Duration;

use llvm_sys::prelude::LLVMValueRef;
use lv_compute::Settings;

#[derive(Debug, thiserror::Error)]
pub enum Error {}

pub struct Change {
    pub function: LLVMValueRef,
    pub folded: u32,
    pub merged: u32,
    pub erased: u32,
    pub branches: u32,
    pub blocks: u32,
    pub cfg_changed: bool,
    pub calls_changed: bool,
}

#[derive(Default)]
pub struct Outcome {
    pub work: u64,
    pub changed: u64,
    pub changes: Vec<Change>,
    pub device: String,
    pub cpu_calls: u64,
    pub vulkan_calls: u64,
    pub dispatches: u64,
    pub bytes_up: u64,
    pub bytes_down: u64,
    pub device_ms: Option<f64>,
    pub snapshot: Duration,
    pub solve: Duration,
    pub check: Duration,
    pub apply: Duration,
    pub warning: Option<String>,
}

/// # Safety
/// `functions` are definitions in one module that nothing else is using.
pub unsafe fn run(_: &[LLVMValueRef], _: &str, _: Stages, _: &Settings) -> Result<Outcome, Error> {
    Ok(Outcome { device: "none-no-work".to_owned(), ..Outcome::default() })
}

#[derive(Clone, Copy)]
pub struct Stages(u32);

impl Stages {
    pub const FOLD: Self = Self(1);
    pub const CSE: Self = Self(2);
    pub const GVN: Self = Self(4);
    pub const CFG: Self = Self(8);
    pub const DCE: Self = Self(16);
    pub const ALL: Self = Self(31);
}
