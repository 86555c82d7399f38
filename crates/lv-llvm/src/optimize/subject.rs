//! One function on its way through the rounds of a pass.

use llvm_sys::prelude::LLVMValueRef;
use lv_ir::{Checker, Fate, Function, Outcome, Place, Plan, Rejection, Request};
use lv_opt::{Draft, Edit, Schedule};

use super::Change;
use crate::apply::{OutcomeWriter, ScriptBuilder, follow_compaction, write_revision, write_rows};
use crate::capture::Handles;

/// The counts of a [`Change`].
#[derive(Default)]
pub struct Summary {
    pub rewrites: u64,
    /// The number of the rule of each rewrite by the table.
    pub rules: Vec<u32>,
    folded: u32,
    merged: u32,
    erased: u32,
    branches: u32,
    blocks: u32,
    cfg_changed: bool,
}

impl Summary {
    fn add_outcome(&mut self, outcome: Outcome) {
        let (function, plan) = (outcome.function, outcome.plan);
        self.cfg_changed |= !(plan.blocks.is_empty() && plan.edges.is_empty());
        self.folded += plan.uses.len() as u32;
        for edit in &plan.nodes {
            *match edit.fate {
                Fate::Dead => &mut self.erased,
                Fate::Merged => &mut self.merged,
                _ => &mut self.folded,
            } += 1;
        }
        for edit in &plan.blocks {
            let old = function.terminator_of(edit.block).op;
            self.branches += u32::from(edit.op != old && outcome.survives(edit.block));
            self.blocks += u32::from(edit.place != Place::Stays);
        }
    }

    fn add_revision(&mut self, draft: &Draft) {
        for edit in draft.edits() {
            match *edit {
                Edit::Replace { .. } | Edit::Redirect { .. } => self.folded += 1,
                Edit::Merge { .. } => self.merged += 1,
                Edit::Erase { node } => self.erased += u32::from(draft.value(node).is_none()),
                Edit::Retarget { .. } | Edit::Prune { .. } | Edit::Call { .. } => {
                    (self.branches, self.cfg_changed) = (self.branches + 1, true)
                }
                _ => {}
            }
        }
    }

    pub fn of(self, function: LLVMValueRef) -> Change {
        let Self { folded, merged, erased, branches, blocks, cfg_changed, .. } = self;
        Change { function, folded, merged, erased, branches, blocks, cfg_changed }
    }
}

/// A function as the rounds so far have left it, and the script that will bring LLVM's there.
#[derive(Default)]
pub struct Subject {
    pub function: Function,
    pub handles: Handles,
    pub schedule: Schedule,
    pub script: ScriptBuilder,
    pub summary: Summary,
}

/// Checks plans and carries them out on subjects. It keeps its memory from one to the next.
#[derive(Default)]
pub struct Reviser {
    checker: Checker,
    writer: OutcomeWriter,
    draft: Draft,
    spare_handles: Handles,
}

impl Reviser {
    /// Takes `subject` past the first of `rounds`, whose answer is `plan`.
    pub fn advance(
        &mut self,
        subject: &mut Subject,
        plan: &Plan,
        rounds: &[Request],
    ) -> Result<(), Rejection> {
        let Subject { function, handles, schedule, script, summary } = subject;
        schedule.note(&rounds[0], !plan.is_empty());
        if plan.is_empty() {
            return Ok(());
        }
        summary.rewrites += plan.rewrites() as u64;
        let goes_on = rounds[1..].iter().any(|round| schedule.needs(round));
        if plan.creates() {
            self.checker.check_reasons(function, plan)?;
            self.draft.revise(function, plan)?;
            write_revision(&self.draft, handles, script);
            summary.add_revision(&self.draft);
            summary.rules.extend(plan.rewrites.iter().map(|rewrite| rewrite.rule));
            if !goes_on && !self.draft.has_any_new_rows() {
                return Ok(());
            }
        } else {
            let outcome = self.checker.check(function, plan)?;
            self.writer.write(outcome, handles, script);
            summary.add_outcome(outcome);
            if !goes_on {
                return Ok(());
            }
            self.draft.adopt(outcome);
            self.writer.name_terminators(&self.draft, handles);
        }
        if !self.draft.compact(function) {
            *schedule = Schedule::default();
        }
        follow_compaction(self.draft.origins(), handles, &mut self.spare_handles);
        if self.draft.has_any_new_rows() {
            write_rows(&self.draft, function, handles, script);
        }
        Ok(())
    }
}
