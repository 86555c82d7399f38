//! Makes LLVM's functions the edited ones, by reconciling.
//!
//! A worker compares an edited definition with the imported one, and lists what differs. A node that still has its
//! instruction keeps it, a copy clones it, and one that we made is created. Applying those lists is all that is
//! left for the one thread that may change the module, and it cannot fail.

mod changes;
mod flow;
mod instructions;
mod layout;
mod records;
mod salvage;
mod values;

use std::mem::MaybeUninit;

use lv_ir::Definition;

use crate::bridge::{Analyses, Span};
use changes::{Changes, Lists};
use values::Values;

unsafe extern "C" {
    #[allow(improper_ctypes, reason = "the analyses are opaque")]
    pub fn lv_apply(all: Span<Changes>, analyses: *mut Analyses);
}

/// How an edited definition differs from its function.
pub struct Delta {
    changes: Changes,
    /// What the lists of `changes` lie in.
    _memory: Vec<MaybeUninit<u64>>,
    changes_flow: bool,
}

// SAFETY: its pointers lead only to its own memory, which nothing changes.
unsafe impl Send for Delta {}

impl Delta {
    /// Whether any block or edge differs.
    pub fn changes_flow(&self) -> bool {
        self.changes_flow
    }
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Exporter {
    lists: Lists,
    names: values::Names,
    arranger: layout::Arranger,
    phis: flow::Phis,
    records: records::Records,
}

impl Exporter {
    /// What differs in `definition`, if anything may. The module must be as it was imported.
    pub fn delta(&mut self, definition: &Definition) -> Option<Delta> {
        let Definition { function, imported, .. } = definition;
        if !definition.is_edited() && definition.inferred.is_none() {
            return None;
        }
        let mut changes_flow = false;
        if definition.is_edited() {
            let order = self.arranger.new_blocks(definition);
            let values = &mut Values::pair(definition, order, &mut self.names, &mut self.lists);
            for b in function.blocks.ids() {
                instructions::reconcile(values, b);
                flow::reconcile(values, b);
                self.phis.reconcile(values, b);
            }
            self.records.reconcile(values);
            changes_flow = self.lists.changes_flow() || function.edges.len() != imported.edges.len();
        }
        let (changes, memory) = self.lists.take(definition);
        Some(Delta { changes, _memory: memory, changes_flow })
    }
}

/// Changes the functions of `deltas`.
///
/// # Safety
/// The module must be as it was imported, and no other thread may be using its context. `analyses` must be the
/// module's if any call was inlined.
pub unsafe fn apply(deltas: &[Delta], analyses: *mut Analyses) {
    let all: Vec<_> = deltas.iter().map(|delta| delta.changes).collect();
    // SAFETY: the caller's promise keeps each handle valid, and the deltas keep the lists.
    unsafe { lv_apply(Span::of(&all), analyses) }
}
