//! The records by which a plan says why its edits are right. Only the checker needs them.

use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};

use crate::ids::{EdgeId, NodeId};
use crate::records::Word;

/// An instruction lies from `low` to `high` unless it is poison, and that is more than is declared.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Bound {
    /// The instruction.
    pub node: NodeId,
    /// Zero. It fills the record.
    pub spare: u32,
    /// Its least value.
    pub low: Word,
    /// Its greatest value.
    pub high: Word,
}

/// One kind of change to the control flow, and what the edge of its [`FlowStep`] is.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern, NoUninit, Zeroable)]
pub enum FlowRule {
    /// The only edge into a block: its arguments replace the PHIs.
    Dissolve,
    /// A jump that is the only edge into a block: the two blocks become one.
    Merge,
    /// The edge that a branch on a constant takes: the branch becomes a jump.
    Decide,
    /// The first edge of a branch whose sides meet at once: both run, and selects pick the arguments.
    Flatten,
    /// The edge that a branch takes if the subject equals the case: the branch becomes a switch.
    Switch,
    /// The default edge of a switch into another of the same value: the two become one.
    Join,
    /// The default edge of a switch whose edges all have one target: the switch becomes a jump.
    Unify,
    /// An edge into a block that does nothing and whose way on is known: it moves there.
    Bypass,
}

/// One of the steps that lead from a function's control flow to a plan's.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern, NoUninit, Zeroable)]
pub struct FlowStep {
    /// What it does.
    pub rule: FlowRule,
    /// Where it does that.
    pub edge: EdgeId,
    /// For [`FlowRule::Switch`]: the value that is tested. Else `NONE`.
    pub subject: NodeId,
    /// For [`FlowRule::Switch`]: the constant that it is compared with. Else `NONE`.
    pub case: NodeId,
}
