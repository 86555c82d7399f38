//! The module's constant data, and the types that promotion may need.

use std::sync::PoisonError;

use lv_ir::{Handle, Key};
use lv_opt::Constant;

use crate::module::CONTEXT;

#[repr(u8)]
#[allow(dead_code, reason = "the shim makes them")]
pub enum DatumKind {
    Unknown,
    Undefined,
    Bits,
    Function,
    Other,
}

/// A constant, as its bits or its handle.
#[repr(C)]
pub struct Datum {
    bits: u64,
    kind: DatumKind,
}

unsafe extern "C" {
    pub fn lv_is_constant_data(address: Handle) -> bool;
    pub fn lv_constant_bytes(module: Handle, address: Handle, offset: i32, size: u32) -> Datum;
    pub fn lv_constant_field(aggregate: Handle, path: u64, indices: u32) -> Datum;
    pub fn lv_integer_type(module: Handle, bytes: u32) -> Handle;
    pub fn lv_vector_type(lane: Handle, lanes: u32) -> Handle;
    pub fn lv_lane_bytes(vector: Handle) -> u32;
}

impl Datum {
    fn constant(self) -> Option<Constant> {
        match self.kind {
            DatumKind::Unknown => None,
            DatumKind::Undefined => Some(Constant::Undefined),
            DatumKind::Bits => Some(Constant::Bits(self.bits)),
            DatumKind::Function => Some(Constant::Function(self.bits as Handle)),
            DatumKind::Other => Some(Constant::Other(self.bits as Handle)),
        }
    }
}

pub struct ModuleConstants {
    module: Handle,
}

impl ModuleConstants {
    /// # Safety
    /// `module` must stay as it is while the result lives, and each handle that it is asked about must be of it.
    pub unsafe fn new(module: Handle) -> Self {
        Self { module }
    }
}

/// Asks what may make a constant, a type or a struct's layout.
fn locked<T>(ask: impl FnOnce() -> T) -> T {
    let _context = CONTEXT.lock().unwrap_or_else(PoisonError::into_inner);
    ask()
}

impl lv_opt::Constants for ModuleConstants {
    fn read(&self, address: Handle, offset: i32, size: u32) -> Option<Constant> {
        // SAFETY: the promise of `new`. The first call only reads.
        unsafe {
            lv_is_constant_data(address)
                .then(|| locked(|| lv_constant_bytes(self.module, address, offset, size)))?
        }
        .constant()
    }

    fn field(&self, aggregate: Handle, path: Key) -> Option<Constant> {
        // SAFETY: the promise of `new`.
        locked(|| unsafe { lv_constant_field(aggregate, path.bits, path.count) }).constant()
    }

    fn integer_type(&self, bytes: u32) -> Handle {
        // SAFETY: the promise of `new`.
        locked(|| unsafe { lv_integer_type(self.module, bytes) })
    }

    fn vector_type(&self, lane: Handle, lanes: u32) -> Handle {
        // SAFETY: the promise of `new`.
        locked(|| unsafe { lv_vector_type(lane, lanes) })
    }

    fn lane_bytes(&self, vector: Handle) -> u32 {
        // SAFETY: the promise of `new`, and it only reads.
        unsafe { lv_lane_bytes(vector) }
    }
}
