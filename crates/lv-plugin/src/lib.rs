//! The exports of the shared and the static library. `include/llvm_vulkan.h` declares them.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

// Linking it exports `lv_abi_version` and the compute library.
use llvm_vulkan_compute as _;
use lv_llvm::llvm_error;
use lv_llvm::llvm_sys::error::LLVMErrorRef;
use lv_llvm::llvm_sys::prelude::LLVMModuleRef;

/// The entry point by which LLVM loads a pass plugin.
#[unsafe(export_name = "llvmGetPassPluginInfo")]
pub extern "C" fn plugin_info() -> lv_llvm::PluginInfo {
    lv_llvm::plugin_info()
}

/// Registers the passes with an `llvm::PassBuilder`. Null is ignored.
///
/// # Safety
/// `pass_builder` must be null or point to a `PassBuilder` that no other thread is using.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lv_register_passes(pass_builder: *mut c_void) {
    if !pass_builder.is_null() {
        // SAFETY: the caller's promise.
        unsafe { lv_llvm::register_passes(pass_builder) }
    }
}

/// Runs a written pipeline on a module, and returns null or an error that the caller must consume.
///
/// # Safety
/// `module` must be null or valid IR that no other thread is using, and `pipeline` null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lv_run_pipeline(module: LLVMModuleRef, pipeline: *const c_char) -> LLVMErrorRef {
    if module.is_null() || pipeline.is_null() {
        return llvm_error("lv_run_pipeline needs a module and a pipeline, but was given null");
    }
    // SAFETY: the caller's promise.
    let result = unsafe {
        lv_llvm::run_pipeline(module, &CStr::from_ptr(pipeline).to_string_lossy(), ptr::null_mut(), None)
    };
    result.map_or_else(|error| llvm_error(&error.to_string()), |()| ptr::null_mut())
}
