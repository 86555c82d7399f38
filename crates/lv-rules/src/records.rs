//! The records of single stages. [`Work`](crate::Work) has a table of most.

use bytemuck::{Pod, Zeroable};
use lv_ir::{BlockId, EdgeId, FlowRule, NodeId, Op, Place, SlotId, Word};

/// A block during cleanup. Merged blocks form a chain: its head has the incoming edges and the PHIs, and
/// its exit has the terminator and the outgoing edges.
#[repr(C)]
#[derive(Clone, Copy, Debug, Zeroable)]
pub struct Chain {
    /// Where it ends up.
    pub place: Place,
    /// An earlier member, on the way to the head. On the exit and on the head: the head.
    pub head: BlockId,
    /// The next member, or `NONE`.
    pub next: BlockId,
    /// The last member of the speculated code that starts here, or `NONE`.
    pub hoisted_to: BlockId,
    /// On the head: the last member.
    pub last: BlockId,
    /// On the head: the exit.
    pub exit: BlockId,
    /// On the head: the cost of the live instructions between the PHIs and the terminator.
    pub weight: u32,
    /// On the head: how many PHIs are live.
    pub phis: u32,
    /// On the head: how many edges enter.
    pub ins: u32,
    /// On the head: how many of them have `Link::back`.
    pub back_ins: u32,
    /// On the exit: the terminator's operation.
    pub op: Op,
    /// On the exit: what a branch or switch tests.
    pub condition: NodeId,
    /// On the exit: the first outgoing edge, which is the one taken on true or by default.
    pub first_out: EdgeId,
    /// On the exit: how many edges leave.
    pub outs: u32,
    /// On the exit: the block whose loop metadata it carries, or `NONE`.
    pub loop_id: BlockId,
}

/// An edge during cleanup.
#[repr(C)]
#[derive(Clone, Copy, Debug, Zeroable)]
pub struct Link {
    /// The exit that it leaves.
    pub from: BlockId,
    /// The head that it enters; `NONE` once removed.
    pub to: BlockId,
    /// Where its arguments start among the inputs.
    pub row: SlotId,
    /// The constant that selects it in a switch, or `NONE`.
    pub case: NodeId,
    /// The next edge of its source, or `NONE`.
    pub next_out: EdgeId,
    /// 1 if it closes a cycle or leaves a kept block: either way, it is not how its target is first reached.
    pub back: u32,
    /// The last round for which it was queued.
    pub queued: u32,
}

/// The edges that have been moved to a head. With those that entered it at the start, they are its *listed*
/// edges. No edge is taken off that list, so edits into one block do not conflict.
#[repr(C)]
#[derive(Clone, Copy, Debug, Zeroable)]
pub struct Arrivals {
    /// How many they are.
    pub count: u32,
    /// The step that moved the last of them.
    pub last: u32,
}

/// The greatest priorities that have asked for a block. They start with the round, which outdates the last one's.
#[repr(C)]
#[derive(Clone, Copy, Debug, Zeroable)]
pub struct Claims {
    /// On a head: to touch it.
    pub touched: u32,
    /// On a head: to move an edge past it.
    pub passed: u32,
    /// On an exit: to give it a first edge to some block with PHIs, or a back edge. Only one may per round.
    pub widened: u32,
    /// On an exit: the last round for which its test was queued.
    pub queued: u32,
}

/// An edit that the state at the start of a round allows.
#[repr(C)]
#[derive(Clone, Copy, Debug, Zeroable)]
pub struct Proposal {
    /// What it does.
    pub rule: FlowRule,
    /// The round, its rank and a hash, from the top.
    pub priority: u32,
    /// The edge that it is about; `NONE` if there is no such edit.
    pub edge: EdgeId,
    /// A second edge, as the rule says.
    pub other: EdgeId,
    /// The head where it starts. It is owned, unless the rule only moves or follows one of its edges.
    pub source: BlockId,
    /// A head that is passed or owned, or `NONE`.
    pub first: BlockId,
    /// Another head that is owned, or `NONE`.
    pub second: BlockId,
    /// A head that is touched, or `NONE`.
    pub target: BlockId,
    /// The exit that is widened, or `NONE`.
    pub widened: BlockId,
    /// The words of its new row.
    pub rows: u32,
    /// The selects that it creates.
    pub selects: u32,
}

/// Where a step belongs in the plan, and what it took. A device takes steps, rows and selects in no fixed order.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Receipt {
    /// The round, the list and the site, from the top. The CPU makes edits in this order.
    pub order: u32,
    /// Its new row, or `NONE`.
    pub row: SlotId,
    /// The first of its selects, or `NONE`.
    pub select: NodeId,
    /// For a bypass: the step that moved the previous edge to the same head.
    pub earlier_arrival: u32,
}

/// An unsigned range, and the bits that may be set.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Bounds {
    /// The least value.
    pub low: Word,
    /// The greatest value.
    pub high: Word,
    /// The bits that may be set.
    pub bits: Word,
}

/// What is known about a node as a pointer. Each field from `read` on is the first such instruction, or `NONE`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Zeroable)]
pub struct Pointer {
    /// The value that it is derived from by GEPs.
    pub object: NodeId,
    /// The value that it lies at a constant distance from.
    pub base: NodeId,
    /// That distance.
    pub offset: u32,
    /// On a load or a store with an alias class: the origin of its address. See `origin_of`.
    pub origin: u32,
    /// On an identified object: reads it, or lets something else do so.
    pub read: NodeId,
    /// On an identified object: lets other pointers read it.
    pub shown: NodeId,
    /// On an identified object: lets other pointers write it.
    pub escaped: NodeId,
    /// On a base: fills or copies to it.
    pub filled: NodeId,
    /// Loads or stores at an address whose hash is this node's index.
    pub accessed: NodeId,
}

/// What an identity says that an operation equals.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Gives {
    Nothing,
    Left,
    Right,
    Zero,
    One,
    AllOnes,
    /// The operand of the inner operation that is not the shared one.
    Other,
}
