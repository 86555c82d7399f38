//! Checks a backend's plans and carries them out.
//!
//! A plan that creates only names its reasons: a rule of the table, an edge that is decided. Once they are checked
//! the result is built here, so a backend cannot describe a wrong one.

mod access;
mod prune;
mod reshape;
mod rewrite;
mod thread;

use lv_ir::{Checker, Definition, Plan, Rejection};

pub use rewrite::rule_name;

use crate::editor::Editor;
use crate::summary::Summary;

/// Keeps its memory from one plan to the next.
#[derive(Default)]
pub struct Reviser {
    checker: Checker,
    rewriter: rewrite::Rewriter,
    threader: thread::Threader,
    forwarder: access::Forwarder,
}

impl Reviser {
    /// Changes `definition` as `plan` says, and adds that to `summary`.
    ///
    /// # Errors
    /// The first claim of the plan that does not hold. The definition must then be thrown away.
    pub fn revise(
        &mut self,
        editor: &mut Editor,
        definition: &mut Definition,
        plan: &Plan,
        summary: &mut Summary,
    ) -> Result<(), Rejection> {
        let Definition { function, cold, .. } = definition;
        if plan.creates() {
            self.checker.check_reasons(function, plan)?;
            editor.open(function, cold);
            if !plan.threads.is_empty() {
                self.threader.run(editor, function, &plan.threads);
            } else if !plan.accesses.is_empty() {
                self.forwarder.run(editor, function, &plan.accesses);
            } else {
                self.rewriter.run(editor, function, &plan.rewrites)?;
            }
            summary.add_reasons(function, plan);
        } else {
            let outcome = self.checker.check(function, plan)?;
            editor.open(function, cold);
            editor.adopt(outcome);
            summary.add_outcome(outcome);
        }
        editor.close(definition);
        Ok(())
    }
}
