//! The compute library for C. `llvm_vulkan.h` declares and documents each export.
//!
//! # Safety
//! Every pointer must be null, or valid for what the header says is read or written through it.

mod arrays;
mod border;
mod graphs;

use std::ffi::{CString, c_char};
use std::ptr;

use border::{Output, present, report};
use lv_compute::{Compute, Error, Settings};

/// The header's `LV_ABI_VERSION` when this library was built.
#[unsafe(no_mangle)]
pub extern "C" fn lv_abi_version() -> u32 {
    1
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lv_compute_create(parameters: *const c_char, compute: *mut *mut Compute) -> *mut c_char {
    report(|| {
        let compute = Output::new(compute, 1, "compute")?;
        let mut settings = Settings::from_env()?;
        // SAFETY: the caller's promise.
        unsafe {
            settings.apply_parameters(&border::text(parameters).unwrap_or_default())?;
            compute.write([Box::into_raw(Box::new(Compute::new(settings)))]);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn lv_compute_destroy(_compute: Option<Box<Compute>>) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn lv_compute_free_error(error: *mut c_char) {
    if !error.is_null() {
        // SAFETY: by the caller's promise it came from `border::message`.
        drop(unsafe { CString::from_raw(error) });
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn lv_compute_statistic(
    compute: Option<&Compute>,
    name: *const c_char,
    value: *mut u64,
) -> *mut c_char {
    report(|| {
        let (statistics, value) =
            (present(compute, "compute")?.statistics(), Output::new(value, 1, "value")?);
        // SAFETY: the caller's promise.
        let counter = match present(unsafe { border::text(name) }, "name")?.as_str() {
            "cpu_calls" => statistics.cpu_calls,
            "vulkan_calls" => statistics.vulkan_calls,
            "submissions" => statistics.vulkan.submissions,
            "dispatches" => statistics.vulkan.dispatches,
            "bytes_up" => statistics.vulkan.bytes_up,
            "bytes_down" => statistics.vulkan.bytes_down,
            "peak_bytes" => statistics.vulkan.peak_bytes,
            other => return Err(Error::Input(format!("there is no statistic '{other}'"))),
        };
        // SAFETY: the caller's promise.
        unsafe { value.write([counter]) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn lv_compute_warning(compute: Option<&Compute>) -> *mut c_char {
    compute
        .and_then(|compute| compute.statistics().warning.as_deref())
        .map_or(ptr::null_mut(), border::message)
}
