//! What a pass did to one function, for remarks and the trace.

use lv_ir::{Fate, Frame, Function, Op, Outcome, Place, Plan};

/// How much was changed, by kind.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Counts {
    /// Values that were replaced by simpler ones.
    pub folded: u32,
    /// Instructions that an equal one stands for.
    pub merged: u32,
    /// Instructions that nothing needed.
    pub erased: u32,
    /// Terminators that were rewritten.
    pub branches: u32,
    /// Blocks that were removed.
    pub blocks: u32,
}

/// What was done to one function.
#[derive(Clone, Default)]
pub struct Summary {
    /// How many rewrites were made, as `LV_REWRITE_LIMIT` counts them.
    pub rewrites: u64,
    /// The same, by kind.
    pub counts: Counts,
    /// The number of the rule of each rewrite by the table.
    pub rules: Vec<u32>,
    /// The calls that were inlined.
    pub inlined: Vec<Frame>,
}

impl Summary {
    pub(crate) fn add_outcome(&mut self, outcome: Outcome) {
        let (function, plan, counts) = (outcome.function, outcome.plan, &mut self.counts);
        self.rewrites += plan.rewrites() as u64;
        counts.folded += plan.uses.len() as u32;
        for edit in &plan.nodes {
            *match edit.fate {
                Fate::Dead => &mut counts.erased,
                Fate::Merged => &mut counts.merged,
                _ => &mut counts.folded,
            } += 1;
        }
        for edit in &plan.blocks {
            let old = function.terminator_of(edit.block).op;
            counts.branches += u32::from(edit.op != old && outcome.survives(edit.block));
            counts.blocks += u32::from(edit.place != Place::Stays);
        }
    }

    pub(crate) fn add_reasons(&mut self, function: &Function, plan: &Plan) {
        self.rewrites += plan.rewrites() as u64;
        self.rules.extend(plan.rewrites.iter().map(|rewrite| rewrite.rule));
        self.counts.folded += plan.rewrites.len() as u32;
        self.counts.branches += plan.threads.len() as u32;
        for access in &plan.accesses {
            *match (function.nodes[access.node].op, function.nodes[access.witness].op) {
                (Op::Load, Op::Load) => &mut self.counts.merged,
                (Op::Load, _) => &mut self.counts.folded,
                _ => &mut self.counts.erased,
            } += 1;
        }
    }
}
