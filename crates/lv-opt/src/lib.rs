//! The optimizer, on the arrays. It knows neither LLVM nor Vulkan.
//!
//! Every pass changes a function through the one [`Editor`]. What suits a device is found by a backend, in the
//! [`rounds`] of a pass, and a [`Reviser`] checks each plan before it carries it out. Promotion, inlining and the
//! passes for loops are ordinary code on the editor.

mod duplicate;
mod editor;
mod evaluate;
pub mod inline;
mod loops;
mod pass;
mod plans;
mod promote;
mod recopy;
mod run;
mod schedule;
mod summary;

pub use editor::Editor;
pub use loops::{Hoister, Loop, LoopForest, LoopId, Reducer, Rotator, Unroller};
pub use pass::Pass;
pub use plans::{Reviser, rule_name};
pub use promote::{Constant, Constants, NoConstants, Promoter};
pub use recopy::Recopier;
pub use run::{Backend, Change, Error, Host, Pool, Report, Times, only, run};
pub use schedule::{Schedule, rounds};
pub use summary::{Counts, Summary};

/// A function on its way through a run.
#[derive(Clone, Default)]
pub struct Subject {
    /// The function as the steps so far have left it.
    pub definition: lv_ir::Definition,
    /// What they have done to it.
    pub summary: Summary,
    /// Nothing can need it any more, so later steps pass it by and the host erases it.
    pub is_dead: bool,
    /// What may still be found in it.
    pub schedule: Schedule,
}

impl Subject {
    /// A copy in memory of about its own size. Nearly every round adds origins, so those get room to grow: to move
    /// the largest table would cost its pages twice.
    fn copy_to_keep(&mut self) -> Self {
        let origins = std::mem::take(&mut self.definition.cold.origins);
        let mut copy = self.clone();
        copy.definition.cold.origins.reserve_exact(origins.len() + origins.len() / 4);
        copy.definition.cold.origins.extend_from_slice(&origins);
        self.definition.cold.origins = origins;
        copy
    }
}
