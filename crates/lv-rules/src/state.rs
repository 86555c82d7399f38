//! The tables that the rules read and write while one function is solved.
//!
//! No table needs clearing, except `slots` (to `NONE`) and `tally`, `claims` and `arrivals` (to zero): a
//! `start_*` rule writes each record before another rule reads it.

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};
use lv_ir::{
    Block, BlockId, Detail, DetailId, Edge, EdgeId, FlowStep, Node, NodeId, Request, Select, Shape, SlotId,
    Word, index_type,
};

use crate::host::{Table, View};
use crate::records::{Arrivals, Bounds, Chain, Claims, Link, Pointer, Proposal, Receipt};

/// Bounds on what one rule looks at. Past one, the rule finds nothing, on every backend alike.
pub mod limit {
    /// Edges into a block whose PHIs and memory state are examined.
    pub const INCOMING: u32 = 256;
    /// Operands of an instruction that is merged.
    pub const OPERANDS: u32 = 12;
    /// Dominating facts that are consulted, the nearest first.
    pub const FACTS: u32 = 48;
    /// Stores that a load looks past, and `insertvalue`s that an `extractvalue` does.
    pub const LOOK_BACK: u32 = 16;
    /// PHIs of a block whose edges are moved.
    pub const COLUMNS: u32 = 64;
    /// Edges of one block that a control flow edit walks.
    pub const FAN: u32 = 64;
    /// Instructions, selects included, that replace a branch and its arms.
    pub const SPECULATED: u32 = 4;
    /// Links followed from a dissolved PHI to its value.
    pub const CHAIN: u32 = 32;
    /// Blocks of a function in which a join waits for the blocks that lead to it.
    pub const SMALL: u32 = 48;
    /// Blocks and edges, together, of a function whose control flow is edited.
    pub const SITES: u32 = 1 << 23;
    /// Arguments of a PHI whose bounds are joined.
    pub const JOINED: u32 = 4;
    /// Arguments of a PHI that gives way to another, and blocks between an access and a test of its pointer.
    pub const RESHAPED: u32 = 16;
    /// Values in the chain that leads to a test, if an edge or a constant is to decide it.
    pub const CONDITION: u32 = 4;
    /// Edges, back from one that is threaded, whose tests are consulted.
    pub const PATH: u32 = 3;
    /// PHIs and instructions of a block that is copied.
    pub const COPIED: u32 = 32;
    /// GEPs between a pointer and its object, and other steps between that and its origin.
    pub const DERIVED: u32 = 6;
    /// Instructions in one walk from an access.
    pub const WALK: u32 = 192;
    /// Copies in a row that an access reads past.
    pub const COPIES: u32 = 4;
    /// Edges into a block, or out of one, that such a walk follows, or a search for writes before a join.
    pub const FORKS: u32 = 16;
}

/// The levels of the constant lattice.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Zeroable)]
pub enum Level {
    /// Not evaluated yet: it could still be any constant.
    Top,
    /// One constant.
    Constant,
    /// Not a constant.
    Bottom,
}

/// Which edges a block takes, where it is not the index of the only one.
pub mod takes {
    use super::EdgeId;

    /// All of them.
    pub const EVERY: EdgeId = EdgeId(u32::MAX - 1);
    /// None, so far.
    pub const NOTHING: EdgeId = EdgeId::NONE;
}

/// Whether a block can run.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Zeroable)]
pub enum Presence {
    /// It cannot, and it goes.
    Absent,
    /// It cannot, but it stays untouched: its address is taken, or the control flow is not ours to edit.
    Kept,
    /// The entry reaches it.
    Reached,
}

/// How numbering entered a block.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Zeroable)]
pub enum Entered {
    /// It did not: no edge into it is taken.
    No,
    /// An edge that it could not examine may be taken.
    Assumed,
    /// From the entry, by forward edges or by joins that follow their dominators. So every dominator is numbered.
    Grounded,
}

/// What has been found out about a node.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Zeroable)]
pub struct Marks(pub u32);

bitflags! {
    impl Marks: u32 {
        /// On a class: some fact mentions it.
        const CONSTRAINED = 1;
        /// On a class: some fact gives its exact value.
        const PINPOINTED = 1 << 1;
        /// It is in a class with other members.
        const SHARED = 1 << 2;
        /// Its class's leader replaces it.
        const MERGED = 1 << 3;
        /// It is needed.
        const LIVE = 1 << 4;
        /// One of its operands becomes a constant.
        const SUBSTITUTED = 1 << 5;
        /// It is a PHI that cleanup has replaced by its only argument.
        const DISSOLVED = 1 << 6;
        /// Numbering has narrowed its range, but not to a constant.
        const BOUNDED = 1 << 7;
    }
}

/// A [`Fact`].
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
pub struct FactId(pub u32);
index_type!(FactId, "fact");

/// A state of memory: the number of the last write, or `Shape::instructions` plus that of the block at whose
/// start it is unknown.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
pub struct Memory(pub u32);
index_type!(Memory, "memory");

/// A node's place in the constant lattice.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Zeroable)]
pub struct Cell {
    /// Its level.
    pub level: Level,
    /// At the conservative level, the frontier that folds it.
    pub round: u32,
    /// The constant.
    pub bits: Word,
}

/// What is known about a node.
#[repr(C)]
#[derive(Clone, Copy, Debug, Zeroable)]
pub struct Value {
    /// The least value, unless it is poison. It is a constant if this equals `high`.
    pub low: Word,
    /// The greatest value.
    pub high: Word,
    /// The node that stands for it; itself if none does.
    pub same: NodeId,
    /// Some member of its class. Which one depends on the schedule, so it is only compared.
    pub class: NodeId,
    /// A hash that all members of its class share.
    pub hash: u32,
    /// The state of memory that a load saw. On a write: the write before it in its block, or `NONE`.
    pub memory: Memory,
    /// The value that it is derived from by GEPs; itself if it is no GEP.
    pub object: NodeId,
    /// The longest chain of PHIs that cleanup has dissolved into it.
    pub depth: u32,
    /// What has been found out.
    pub marks: Marks,
    /// How many live operands and arguments name it, if it is an instruction or a select.
    pub uses: u32,
}

/// What is known about a block.
#[repr(C)]
#[derive(Clone, Copy, Debug, Zeroable)]
pub struct Flow {
    /// The only edge that it takes, or one of [`takes`].
    pub taken: EdgeId,
    /// Whether it can run.
    pub presence: Presence,
    /// `taken`, as numbering narrows it. Apart from it, since other blocks read that meanwhile.
    pub chosen: EdgeId,
    /// How numbering entered it.
    pub entered: Entered,
    /// The state of memory at its start.
    pub memory: Memory,
    /// One past its last instruction that may write, or 0.
    pub writes_end: u32,
    /// The nearest fact that holds after the assumptions that are numbered so far, or `NONE`.
    pub fact: FactId,
}

/// A reached block's place in the dominator tree.
#[repr(C)]
#[derive(Clone, Copy, Debug, Zeroable)]
pub struct Dominance {
    /// The immediate dominator; `NONE` for the entry.
    pub parent: BlockId,
    /// Its number in a preorder walk.
    pub order: u32,
    /// How many blocks it dominates, itself included.
    pub size: u32,
}

/// A condition that holds wherever a branch edge or an assumption dominates.
#[repr(C)]
#[derive(Clone, Copy, Debug, Zeroable)]
pub struct Fact {
    /// The least value of `left`.
    pub low: Word,
    /// The greatest value of `left`.
    pub high: Word,
    /// Its greatest value if it is not negative.
    pub positive_high: Word,
    /// The class that `left` is the sum of with the constant `addend`, or `NONE`.
    pub summand: NodeId,
    /// See `summand`.
    pub addend: NodeId,
    /// The next fact up the dominator tree, or `NONE`.
    pub parent: FactId,
    /// The class of the condition, or `NONE` for a switch case.
    pub condition: NodeId,
    /// The condition's value.
    pub truth: u32,
    /// The class that is compared, or `NONE`.
    pub left: NodeId,
    /// The node that it is compared with.
    pub right: NodeId,
    /// The orderings of `left` and `right` that remain possible.
    pub orderings: u32,
}

/// What holds just before an instruction.
#[derive(Clone, Copy)]
pub struct Context {
    /// The nearest fact, or `NONE`.
    pub fact: FactId,
    /// The last write in its block, or `NONE`.
    pub write: NodeId,
}

/// One function's counters and flags.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Tally {
    /// Facts stated.
    pub facts: u32,
    /// 1 if a bucket refused a key. Which keys came first then matters, so numbering must go in order.
    pub overflowed: u32,
    /// 1 if numbering found an edge that is never taken.
    pub narrowed: u32,
    /// 1 if some class has two members.
    pub shared: u32,
    /// 1 if some loop may have two entries.
    pub irreducible: u32,
    /// Selects created.
    pub selects: u32,
    /// Words of new rows.
    pub rows: u32,
    /// Steps taken through the control flow.
    pub steps: u32,
    /// `selects`, with all that this round's proposals would add.
    pub asked_selects: u32,
    /// `rows`, likewise.
    pub asked_rows: u32,
    /// `steps`, likewise.
    pub asked_steps: u32,
}

/// One function while it is solved.
pub struct Work<'a> {
    /// What is asked.
    pub request: Request,
    /// The function's sizes.
    pub shape: Shape,
    /// The round of cleanup, from 1; 0 before the first.
    pub round: u32,
    /// The function's nodes.
    pub nodes: View<'a, NodeId, Node>,
    /// The function's operands and rows.
    pub operands: View<'a, SlotId, NodeId>,
    /// The function's details.
    pub details: View<'a, DetailId, Detail>,
    /// The function's blocks.
    pub blocks: View<'a, BlockId, Block>,
    /// The function's edges.
    pub edges: View<'a, EdgeId, Edge>,
    /// The function's edges by target.
    pub incoming: View<'a, u32, EdgeId>,
    /// One per node.
    pub cells: Table<'a, NodeId, Cell>,
    /// One per node, then one per select.
    pub values: Table<'a, NodeId, Value>,
    /// Starts as a copy of `operands`; takes known constants in single uses. `Shape::rows` more follow.
    pub inputs: Table<'a, SlotId, NodeId>,
    /// One per block.
    pub flow: Table<'a, BlockId, Flow>,
    /// One per block, written by the backend.
    pub tree: Table<'a, BlockId, Dominance>,
    /// The hash table, of `Shape::slots` nodes.
    pub slots: Table<'a, u32, NodeId>,
    /// `Shape::facts` facts.
    pub facts: Table<'a, FactId, Fact>,
    /// One per block.
    pub chains: Table<'a, BlockId, Chain>,
    /// One per block.
    pub arrivals: Table<'a, BlockId, Arrivals>,
    /// One per block.
    pub claims: Table<'a, BlockId, Claims>,
    /// One per edge, then one per block.
    pub proposals: Table<'a, u32, Proposal>,
    /// One per [`List`](crate::cleanup::List). On a device all functions share them.
    pub lists: Table<'a, u32, Vec<u32>>,
    /// One per edge.
    pub links: Table<'a, EdgeId, Link>,
    /// `Shape::selects` selects.
    pub selects: Table<'a, u32, Select>,
    /// `Shape::steps` steps.
    pub steps: Table<'a, u32, FlowStep>,
    /// One per step.
    pub receipts: Table<'a, u32, Receipt>,
    /// For combining: how many operands and arguments name each node.
    pub uses: Table<'a, NodeId, u32>,
    /// For combining: the first load or store through each pointer, or `NONE`.
    pub first_accesses: Table<'a, NodeId, NodeId>,
    /// For combining on a device: one per node.
    pub bounds: Table<'a, NodeId, Bounds>,
    /// For needless accesses: one per node.
    pub pointers: Table<'a, NodeId, Pointer>,
    /// One record.
    pub tally: Table<'a, u32, Tally>,
}

impl Work<'_> {
    /// Whether `v` is one of the function's instructions.
    #[inline]
    pub fn is_instruction(&self, v: NodeId) -> bool {
        v.0 < self.shape.instructions
    }

    /// Whether `v` is a value that the plan creates.
    #[inline]
    pub fn is_created(&self, v: NodeId) -> bool {
        v.0 >= self.shape.nodes
    }
}
