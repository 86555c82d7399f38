//! The plan checker, which stands between a backend and the first change to a module.
//!
//! It shares no code with the solver, and looks for no edit: it follows the reasons that a plan gives.
//!
//! # What it proves
//! - **Form** (`form`): every index is in range, and every terminator has the edges that it needs. Only
//!   removable instructions are erased, and only cheap ones hoisted. Every use that remains names a value
//!   of its type that remains, and that dominates it.
//! - **Values** (`values`, `operations`, `arithmetic`): a constant is what the operation gives, and a
//!   replacement is what it simplifies to. Merged instructions do the same to the same operands. A taken edge
//!   is the one that the condition picks. Each bound that one of these proofs uses follows from the
//!   operands' bounds and from the conditions above it (`conditions`).
//! - **Memory** (`memory`): no write between a load and the store or load that replaces it touches its bytes.
//! - **Control flow** (`flow`): each step applies where it is taken, and together they leave the plan's
//!   blocks, edges, arguments and selects. So a moved edge goes where the old path went, and a select picks
//!   what its branch did.
//!
//! Of a plan that creates, it proves each reason alone, on the function as it is:
//! - **Threads** (`threads`, `ranges`): a moved edge decides the test that it passes, and the block may be
//!   copied. A pruned edge is never taken, leads to `unreachable` or goes where the default does.
//! - **Accesses** (`accesses`, `aliases`): a witness has the bytes in question, and nothing may change them on
//!   any path from there. No path reads what a dead write wrote.
//! - **Rewrites** (`rewrites`): each of the five that the table cannot spell applies.
//!
//! # What it trusts
//! - The function: that it is in SSA form, and that its traits, keys and details are true of the IR.
//! - Apply: that it carries the plan out, gives a leader only the flags and metadata of all that it replaces,
//!   and strips hoisted instructions of theirs.
//! - `lv-opt`: that it matches the table's own case before it builds a rule's result, that it builds what a
//!   reason calls for, and that it leaves out an access whose witness changes too.
//! - What no run can tell: where loop metadata goes, what debug info names, and the values in blocks that
//!   never run.

mod accesses;
mod aliases;
mod arithmetic;
mod claims;
mod conditions;
mod flow;
mod form;
mod interval;
mod memory;
mod operations;
mod ranges;
mod rewrites;
mod threads;
mod values;

use crate::{Function, Outcome, Plan, Rejection, outcome};

/// Checks plans, and keeps its memory from one to the next.
#[derive(Debug, Default)]
pub struct Checker {
    outcome: outcome::Tables,
    form: form::Tables,
    claims: claims::Tables,
    guards: conditions::Guards,
    writes: memory::Writes,
    flow: flow::Tables,
    accesses: accesses::Tables,
    rewrites: rewrites::Tables,
}

impl Checker {
    /// Checks `plan`, and gives what it makes of the valid `function`.
    ///
    /// # Errors
    /// The first rule that the plan breaks.
    pub fn check<'a>(&'a mut self, function: &'a Function, plan: &'a Plan) -> Result<Outcome<'a>, Rejection> {
        self.check_form(function, plan)?;
        let outcome = Outcome { function, plan, tables: &self.outcome };
        self.guards.forget();
        self.writes.forget();
        let claims = claims::Claims::new(outcome, &mut self.claims)?;
        let mut prover = values::Prover { claims, guards: &mut self.guards, writes: &mut self.writes };
        prover.check_edits()?;
        flow::check(&mut prover, &mut self.flow)?;
        prover.check_bounds()?;
        Ok(outcome)
    }

    /// Checks the reasons of a `plan` that [creates](Plan::creates), against the valid `function`.
    ///
    /// # Errors
    /// The first reason that does not hold.
    pub fn check_reasons(&mut self, function: &Function, plan: &Plan) -> Result<(), Rejection> {
        // Each kind has a round of its own, since its reasons are about the function as it is.
        match plan.rewrites() {
            all if all == plan.rewrites.len() => {
                rewrites::check(function, &plan.rewrites, &mut self.rewrites)
            }
            all if all == plan.threads.len() => threads::check(function, &plan.threads),
            all if all == plan.accesses.len() => {
                accesses::check(function, &plan.accesses, &mut self.accesses)
            }
            _ => Err(Rejection::Mixed),
        }
    }

    /// Checks only that `plan` leaves a well-formed function, so that a test can run what a wrong plan does.
    ///
    /// # Errors
    /// The first rule of form that the plan breaks.
    pub fn check_form<'a>(
        &'a mut self,
        function: &'a Function,
        plan: &'a Plan,
    ) -> Result<Outcome<'a>, Rejection> {
        self.outcome.fill(function, plan)?;
        let outcome = Outcome { function, plan, tables: &self.outcome };
        form::check(outcome, &mut self.form).map(|()| outcome)
    }
}
