//! Turning C's pointers into checked values, and errors and panics into C's messages.

use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use lv_compute::{Error, MAX_ITEMS, Result};

/// Runs the body of an export, and returns null or its message.
pub fn report(body: impl FnOnce() -> Result<()>) -> *mut c_char {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => ptr::null_mut(),
        Ok(Err(error)) => message(&error.to_string()),
        Err(_) => message("internal error in the compute library"),
    }
}

pub fn message(text: &str) -> *mut c_char {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default().into_raw()
}

pub fn present<T>(argument: Option<T>, name: &str) -> Result<T> {
    argument.ok_or_else(|| Error::Input(format!("{name} is null")))
}

/// # Safety
/// `text` must be null or a C string.
pub unsafe fn text(text: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

/// # Safety
/// `start` must be null or point to `count` values that nothing changes while the slice is in use.
pub unsafe fn input<'a, T>(start: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    // The starts of records are one more than the records.
    if count > MAX_ITEMS + 1 {
        return Err(Error::Input(format!("{name} has {count} elements, more than the limit of {MAX_ITEMS}")));
    }
    // SAFETY: the caller's promise.
    present((!start.is_null()).then(|| unsafe { std::slice::from_raw_parts(start, count) }), name)
}

/// An array for results, which may be uninitialized and may overlap the input.
pub struct Output<T>(*mut T);

impl<T> Output<T> {
    /// `items` counts what was asked for, so that no results need no array.
    pub fn new(start: *mut T, items: usize, name: &str) -> Result<Self> {
        present((items == 0 || !start.is_null()).then_some(Self(start)), name)
    }

    /// # Safety
    /// The array must have room for all of `values`, and no reference to it may be in use.
    pub unsafe fn write(self, values: impl IntoIterator<Item = T>) {
        for (index, value) in values.into_iter().enumerate() {
            // SAFETY: the caller's promise.
            unsafe { self.0.add(index).write(value) };
        }
    }
}
