//! The tables that the rules read and write while one function is solved.
//!
//! No table needs clearing, except `slots` (to `NONE`) and `tally` (to zero): a `start_*` rule writes
//! each record before another rule reads it.

use bytemuck::{Pod, Zeroable};
use lv_ir::records::{Block, Edge, Node, Range, Request, Select, Shape, Word};

use crate::host::{Table, View};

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
    /// Links followed from a dissolved PHI to its value, or from a block to the head of its chain.
    pub const CHAIN: u32 = 32;
}

/// The levels of the constant lattice.
pub mod level {
    /// Not evaluated yet: it could still be any constant.
    pub const TOP: u32 = 0;
    /// One constant.
    pub const CONSTANT: u32 = 1;
    /// Not a constant.
    pub const BOTTOM: u32 = 2;
}

/// Which edges a block takes, where it is not the index of the only one.
pub mod takes {
    /// All of them.
    pub const EVERY: u32 = u32::MAX - 1;
    /// None, so far.
    pub const NOTHING: u32 = u32::MAX;
}

/// Whether a block can run.
pub mod presence {
    /// It cannot, and it goes.
    pub const ABSENT: u32 = 0;
    /// It cannot, but it stays untouched: its address is taken, or the control flow is not ours to edit.
    pub const KEPT: u32 = 1;
    /// The entry reaches it.
    pub const REACHED: u32 = 2;
}

/// How numbering entered a block.
pub mod entered {
    /// It did not: no edge into it is taken.
    pub const NO: u32 = 0;
    /// An edge that it could not examine may be taken.
    pub const ASSUMED: u32 = 1;
    /// By forward edges all the way from the entry, so every dominator is numbered.
    pub const GROUNDED: u32 = 2;
}

/// The bits of [`Value::marks`].
pub mod mark {
    /// On a class: some fact mentions it.
    pub const CONSTRAINED: u32 = 1;
    /// On a class: some fact gives its exact value.
    pub const PINPOINTED: u32 = 1 << 1;
    /// It is in a class with other members.
    pub const SHARED: u32 = 1 << 2;
    /// Its class's leader replaces it.
    pub const MERGED: u32 = 1 << 3;
    /// It is needed.
    pub const LIVE: u32 = 1 << 4;
    /// One of its operands becomes a constant.
    pub const SUBSTITUTED: u32 = 1 << 5;
}

/// A node's place in the constant lattice.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Cell {
    /// A number from [`level`].
    pub level: u32,
    /// At the conservative level, the frontier that folds it.
    pub round: u32,
    /// The constant.
    pub bits: Word,
}

/// What is known about a node.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Value {
    /// The least value, unless it is poison. It is a constant if this equals `high`.
    pub low: Word,
    /// The greatest value.
    pub high: Word,
    /// The node that stands for it; itself if none does.
    pub same: u32,
    /// Some member of its class. Which one depends on the schedule, so it is only compared.
    pub class: u32,
    /// A hash that all members of its class share.
    pub hash: u32,
    /// While numbering: the memory state that a load or a write saw, or the object that a GEP points
    /// into. During cleanup: the longest chain of PHIs dissolved into it, then the next dying node.
    pub link: u32,
    /// Bits from [`mark`].
    pub marks: u32,
    /// How many live operands and arguments name it.
    pub uses: u32,
}

/// What is known about a block.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Flow {
    /// The only edge that it takes, or a number from [`takes`].
    pub taken: u32,
    /// A number from [`presence`].
    pub presence: u32,
    /// `taken`, as numbering narrows it. Apart from it, since other blocks read that meanwhile.
    pub chosen: u32,
    /// A number from [`entered`].
    pub entered: u32,
    /// The last write, or `Shape::instructions` plus the block at whose start the state is unknown.
    pub memory: u32,
    /// The nearest fact that holds, or `NONE`.
    pub fact: u32,
}

/// A reached block's place in the dominator tree.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Dominance {
    /// The immediate dominator; `NONE` for the entry.
    pub parent: u32,
    /// Its number in a preorder walk.
    pub order: u32,
    /// How many blocks it dominates, itself included.
    pub size: u32,
}

/// A condition that holds wherever a branch edge or an assumption dominates.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Fact {
    /// The least value of `left`.
    pub low: Word,
    /// The greatest value of `left`.
    pub high: Word,
    /// The next fact up the dominator tree, or `NONE`.
    pub parent: u32,
    /// The class of the condition, or `NONE` for a switch case.
    pub condition: u32,
    /// The condition's value.
    pub truth: u32,
    /// The class that is compared, or `NONE`.
    pub left: u32,
    /// The node that it is compared with.
    pub right: u32,
    /// The orderings of `left` and `right` that remain possible.
    pub orderings: u32,
}

/// A block during cleanup. Merged blocks form a chain: its head has the incoming edges and the PHIs, and
/// its exit has the terminator and the outgoing edges.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Chain {
    /// A number from `lv_ir::records::place`.
    pub place: u32,
    /// An earlier member, on the way to the head. On the exit and on the head: the head.
    pub head: u32,
    /// The next member, or `NONE`.
    pub next: u32,
    /// The last member of the speculated code that starts here, or `NONE`.
    pub hoisted_to: u32,
    /// On the head: the last member.
    pub last: u32,
    /// On the head: the exit.
    pub exit: u32,
    /// On the head: the cost of the live instructions between the PHIs and the terminator.
    pub weight: u32,
    /// On the head: how many PHIs are live.
    pub phis: u32,
    /// On the head: the first incoming edge, or `NONE`.
    pub first_in: u32,
    /// On the head: how many edges enter.
    pub ins: u32,
    /// On the head: how many of them have `Link::back`.
    pub back_ins: u32,
    /// On the exit: the terminator's operation.
    pub op: u32,
    /// On the exit: what a branch or switch tests.
    pub condition: u32,
    /// On the exit: the first outgoing edge, which is the one taken on true or by default.
    pub first_out: u32,
    /// On the exit: how many edges leave.
    pub outs: u32,
    /// On the exit: the block whose loop metadata it carries, or `NONE`.
    pub loop_id: u32,
}

/// An edge during cleanup, in the lists of its source and its target.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Link {
    /// The exit that it leaves.
    pub from: u32,
    /// The head that it enters; `NONE` once removed. An edge that was never taken stays in the lists.
    pub to: u32,
    /// Where its arguments start among the inputs.
    pub row: u32,
    /// The constant that selects it in a switch, or `NONE`.
    pub case: u32,
    /// The next edge of its source, or `NONE`.
    pub next_out: u32,
    /// The next edge into its target, or `NONE`.
    pub next_in: u32,
    /// The previous edge into its target, or `NONE`.
    pub previous_in: u32,
    /// 1 if it closes a cycle or leaves a kept block: either way, it is not how its target is first reached.
    pub back: u32,
    /// 1 if it waits to be examined.
    pub queued: u32,
    /// The next edge that waits.
    pub next_queued: u32,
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
    /// 1 if some block was entered on assumption.
    pub tangled: u32,
    /// Selects created.
    pub selects: u32,
    /// Words of new rows.
    pub rows: u32,
    /// Edges below this index have not been examined yet.
    pub sweep: u32,
    /// The edge to examine again next, or `NONE`.
    pub queued: u32,
    /// The node whose operands are released next, or `NONE`.
    pub dying: u32,
}

/// One function while it is solved.
pub struct Work<'a> {
    /// What is asked.
    pub request: Request,
    /// The function's sizes.
    pub shape: Shape,
    /// The function's nodes.
    pub nodes: View<'a, Node>,
    /// The function's operands and rows.
    pub operands: View<'a, u32>,
    /// The function's ranges.
    pub ranges: View<'a, Range>,
    /// The function's blocks.
    pub blocks: View<'a, Block>,
    /// The function's edges.
    pub edges: View<'a, Edge>,
    /// The function's edges by target.
    pub incoming: View<'a, u32>,
    /// One per node.
    pub cells: Table<'a, Cell>,
    /// One per node, then one per select.
    pub values: Table<'a, Value>,
    /// Starts as a copy of `operands`; takes known constants in single uses. `Shape::rows` more follow.
    pub inputs: Table<'a, u32>,
    /// One per block.
    pub flow: Table<'a, Flow>,
    /// One per block, written by the backend.
    pub tree: Table<'a, Dominance>,
    /// The hash table, of `Shape::slots` nodes.
    pub slots: Table<'a, u32>,
    /// `Shape::facts` facts.
    pub facts: Table<'a, Fact>,
    /// One per block.
    pub chains: Table<'a, Chain>,
    /// One per edge.
    pub links: Table<'a, Link>,
    /// `Shape::selects` selects.
    pub selects: Table<'a, Select>,
    /// One record.
    pub tally: Table<'a, Tally>,
}
