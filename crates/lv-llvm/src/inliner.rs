//! The module as the inliner's policy sees it. `shim/inliner.cpp` is the other half.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use lv_tier::inline::outline::{Block, Edge, Operand, Outline, Step};
use lv_tier::inline::{Call, Callers, Effects, Function, Measures, Program, Site};

use crate::bridge::Span;

/// One run of `lv-inline`, which has sole use of its module.
///
/// Only the shim makes a [`Function`] or a [`Call`], and the policy forgets each before it becomes invalid.
/// The shim lends each array until its next call. Those are the reasons for every `unsafe` below.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Inlining(*mut c_void);

#[repr(C)]
struct RawOutline {
    steps: Span<Step>,
    operands: Span<Operand>,
    blocks: Span<Block>,
    edges: Span<Edge>,
    parameters: usize,
}
lv_tier::assert_layout!(RawOutline, 72, parameters, 64);

unsafe extern "C" {
    fn lv_inliner_functions(run: Inlining, out: *mut Span<Function>);
    fn lv_inliner_callers(run: Inlining, function: Function, out: *mut Span<Function>);
    fn lv_inliner_count_callers(function: Function) -> Callers;
    fn lv_inliner_calls(run: Inlining, function: Function, out: *mut Span<Site>);
    fn lv_inliner_arguments(run: Inlining, call: Call, out: *mut Span<Operand>);
    fn lv_inliner_measure(run: Inlining, function: Function, out: *mut Measures);
    fn lv_inliner_outline(run: Inlining, function: Function, out: *mut RawOutline);
    fn lv_inliner_inline(run: Inlining, call: Call) -> bool;
    fn lv_inliner_erase_if_unused(run: Inlining, function: Function) -> bool;
    fn lv_inliner_drop_inlined_variables(run: Inlining, function: Function);
    fn lv_inliner_clean(run: Inlining, functions: *const Function, count: usize) -> bool;
    fn lv_inliner_annotate(run: Inlining, function: Function, effects: u8, on_parameters: *const u8);
}

/// # Safety
/// `fill` must write a whole `T`.
unsafe fn filled<T>(fill: impl FnOnce(*mut T)) -> T {
    let mut record = MaybeUninit::uninit();
    fill(record.as_mut_ptr());
    // SAFETY: the caller's promise.
    unsafe { record.assume_init() }
}

#[allow(clippy::undocumented_unsafe_blocks, reason = "see `Inlining`")]
impl Program for Inlining {
    fn functions(&mut self) -> Vec<Function> {
        unsafe { filled(|out| lv_inliner_functions(*self, out)).borrow().to_vec() }
    }

    fn callers(&mut self, function: Function) -> &[Function] {
        unsafe { filled(|out| lv_inliner_callers(*self, function, out)).borrow() }
    }

    fn count_callers(&mut self, function: Function) -> Callers {
        unsafe { lv_inliner_count_callers(function) }
    }

    fn calls(&mut self, function: Function) -> Vec<Site> {
        unsafe { filled(|out| lv_inliner_calls(*self, function, out)).borrow().to_vec() }
    }

    fn arguments(&mut self, call: Call) -> &[Operand] {
        unsafe { filled(|out| lv_inliner_arguments(*self, call, out)).borrow() }
    }

    fn measure(&mut self, function: Function) -> Measures {
        unsafe { filled(|out| lv_inliner_measure(*self, function, out)) }
    }

    fn outline(&mut self, function: Function) -> Outline {
        unsafe {
            let raw = filled(|out| lv_inliner_outline(*self, function, out));
            Outline {
                steps: raw.steps.borrow().to_vec(),
                operands: raw.operands.borrow().to_vec(),
                blocks: raw.blocks.borrow().to_vec(),
                edges: raw.edges.borrow().to_vec(),
                parameters: raw.parameters,
            }
        }
    }

    fn inline(&mut self, call: Call) -> bool {
        unsafe { lv_inliner_inline(*self, call) }
    }

    fn erase_if_unused(&mut self, function: Function) -> bool {
        unsafe { lv_inliner_erase_if_unused(*self, function) }
    }

    fn drop_inlined_variables(&mut self, function: Function) {
        unsafe { lv_inliner_drop_inlined_variables(*self, function) }
    }

    fn clean(&mut self, functions: &[Function]) -> bool {
        unsafe { lv_inliner_clean(*self, functions.as_ptr(), functions.len()) }
    }

    fn annotate(&mut self, function: Function, effects: &Effects) {
        unsafe { lv_inliner_annotate(*self, function, effects.at_large, effects.parameters.as_ptr()) }
    }
}
