//! The ways in: as a plugin, through a host's pass builder, or with a pipeline's text.

use std::ffi::{CString, c_void};

use llvm_sys::error::LLVMErrorRef;
use llvm_sys::prelude::LLVMModuleRef;
use llvm_sys::target_machine::LLVMTargetMachineRef;
use lv_settings::Settings;

use crate::bridge::{self, Registration, Text};
use crate::host;

const INFO_WORDS: usize = match usize::from_str_radix(env!("LV_PLUGIN_INFO_WORDS"), 10) {
    Ok(words) => words,
    Err(_) => panic!("the build script gives a number"),
};

/// LLVM's `PassPluginLibraryInfo`, whose fields depend on the version.
#[repr(C)]
pub struct PluginInfo([*const c_void; INFO_WORDS]);

/// What `llvmGetPassPluginInfo` returns.
///
/// In a host of another LLVM this prints the reason and ends the process with status 1: left to
/// themselves, some hosts crash and others carry on without the plugin.
pub fn plugin_info() -> PluginInfo {
    if let Some(message) = host::mismatch().or_else(host::lost_settings) {
        host::stop(message);
    }
    // A host that only generates code, such as `llc`, has no pass builder.
    crate::register_generator();
    let mut info = PluginInfo([std::ptr::null(); INFO_WORDS]);
    let version = concat!(env!("CARGO_PKG_VERSION"), "\0");
    // SAFETY: the shim asserts the struct's size, and the version is a static C string.
    unsafe { bridge::lv_shim_plugin_info((&raw mut info).cast(), version.as_ptr().cast(), register_passes) };
    info
}

/// Registers our passes with an `llvm::PassBuilder`, under the environment's settings as they are now.
///
/// In a process with another LLVM this prints the reason and registers nothing.
///
/// # Safety
/// `builder` must point to a `PassBuilder` that no other thread is using.
pub unsafe extern "C" fn register_passes(builder: *mut c_void) {
    crate::register_generator();
    match host::mismatch() {
        Some(message) => host::print_error(message),
        // SAFETY: the caller's promise, and the host's LLVM is the shim's.
        None => unsafe { bridge::lv_shim_register(builder, &Registration::new(Settings::from_env())) },
    }
}

/// Why [`run_pipeline`] failed, as a message for the user.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct PipelineError(String);

/// `LV_ERROR_WITHOUT_LLVM` of the C header.
const ERROR_WITHOUT_LLVM: LLVMErrorRef = std::ptr::without_provenance_mut(usize::MAX);

/// Makes an error for a C caller, which is never null. If the process has no LLVM to make one, this prints
/// the message.
pub fn llvm_error(message: &str) -> LLVMErrorRef {
    // SAFETY: the shim gives that function, or null.
    let linked = unsafe {
        std::mem::transmute::<*mut c_void, Option<host::ErrorMaker>>(bridge::lv_shim_error_maker())
    };
    let Some(create) = linked.or_else(host::private_error_maker) else {
        host::print_error(message);
        return ERROR_WITHOUT_LLVM;
    };
    let text = CString::new(format!("LLVMVulkan: {message}").replace('\0', "\\0")).unwrap_or_default();
    // SAFETY: LLVM copies the C string.
    unsafe { create(text.as_ptr()) }
}

/// Runs a pipeline, written as for `opt -passes=`, that may mix our passes with LLVM's.
///
/// A null `machine` stands for the module's target, if the process has initialized it. Without
/// `settings`, the environment's apply. The pass that fails changes nothing, and no optimization
/// runs after it. With a null `module` the text is only parsed.
///
/// # Safety
/// `module` must be valid IR whose context no other thread is using, and `machine` valid. Either
/// may be null, but not both.
pub unsafe fn run_pipeline(
    module: LLVMModuleRef,
    pipeline: &str,
    machine: LLVMTargetMachineRef,
    settings: Option<&Settings>,
) -> Result<(), PipelineError> {
    unsafe extern "C" fn fail(result: *mut c_void, message: Text) {
        // SAFETY: `result` is the local below, and the shim lends the text for this call.
        unsafe {
            *result.cast::<Result<(), PipelineError>>() = Err(PipelineError(message.get().into_owned()))
        };
    }

    if let Some(message) = host::mismatch() {
        return Err(PipelineError(message.to_owned()));
    }
    crate::register_generator();
    let settings = settings.cloned().map_or_else(Settings::from_env, Ok);
    let registration = Registration::new(Ok(settings.map_err(|error| PipelineError(error.to_string()))?));
    let mut result = Ok(());
    // SAFETY: the caller's promise, and the host's LLVM is the shim's.
    unsafe {
        bridge::lv_shim_run_pipeline(
            module.expose_provenance(),
            Text::of(pipeline),
            machine.expose_provenance(),
            &registration,
            fail,
            (&raw mut result).cast(),
        );
    }
    result
}
