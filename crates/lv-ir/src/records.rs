//! The fixed-size records that functions and plans are made of. Every index is local to one function.

use bytemuck::{Pod, Zeroable};

/// The bits of an integer, zero-extended.
pub type Word = u64;

/// No node, block or edge.
pub const NONE: u32 = u32::MAX;

/// Type numbers. 1 to 64 are the integers of that width.
pub mod ty {
    /// No value.
    pub const VOID: u32 = 0;
    /// The widest integer that is evaluated.
    pub const WIDEST: u32 = 64;
    /// A pointer in address space 0.
    pub const POINTER: u32 = 65;
    /// Other types are numbered from here, in the order in which a function mentions them.
    pub const FIRST_OTHER: u32 = 66;
}

/// What may be done with a node. A node with no trait stays as it is.
pub mod traits {
    /// Arithmetic, a cast, a comparison, a select, a GEP, or a vector or aggregate operation.
    pub const PURE: u32 = 1;
    /// Has a flag that can make poison, or a fast-math flag.
    pub const FLAGGED: u32 = 1 << 1;
    /// Has metadata other than a debug location.
    pub const ANNOTATED: u32 = 1 << 2;
    /// An equal instruction that dominates it may take its place, at the full level.
    pub const MERGEABLE: u32 = 1 << 3;
    /// May be erased when unused, at the full level.
    pub const REMOVABLE: u32 = 1 << 4;
    /// Is cheap, and safe to run on a path that did not run it.
    pub const CHEAP: u32 = 1 << 5;
    /// Its first two operands may be swapped.
    pub const COMMUTES: u32 = 1 << 6;
    /// A comparison stored with its operands swapped, so that `a > b` reads `b < a`.
    pub const MIRRORED: u32 = 1 << 7;
    /// Is poison if it wraps as an unsigned number. On a GEP: is not null unless its base is.
    pub const NO_WRAP: u32 = 1 << 8;
    /// May change what a load sees.
    pub const CLOBBERS: u32 = 1 << 9;
    /// An invoke whose unwind edge is never taken.
    pub const CANNOT_UNWIND: u32 = 1 << 10;
    /// Neither it nor, for a terminator, its block may change.
    pub const PINNED: u32 = 1 << 11;
    /// A GEP whose range holds its constant offset in bytes.
    pub const FIXED_OFFSET: u32 = 1 << 12;
    /// A `noalias` argument: memory that is written is reached through it, or else never through it.
    pub const IDENTIFIED: u32 = 1 << 13;
    /// An argument or a global whose memory nothing writes while the function runs.
    pub const UNCHANGING: u32 = 1 << 14;
}

/// What is special about a block.
pub mod block_traits {
    /// Its address is taken, so it stays.
    pub const ADDRESS_TAKEN: u32 = 1;
    /// It starts with an exception pad.
    pub const PAD: u32 = 1 << 1;
    /// Its terminator has loop metadata.
    pub const LOOP_ID: u32 = 1 << 2;
    /// Its terminator has profile weights or other metadata that a new switch could not carry.
    pub const WEIGHTED: u32 = 1 << 3;
    /// Its branch nearly always goes one way, so it beats a select.
    pub const PREDICTABLE: u32 = 1 << 4;
}

/// What is special about a function.
pub mod function_traits {
    /// Some edge leads to a block that is not later than its source.
    pub const HAS_LOOPS: u32 = 1;
    /// Blocks are not merged or bypassed: their shape has a meaning of its own.
    pub const FIXED_FLOW: u32 = 1 << 1;
    /// Branches stay branches, for a sanitizer or a fuzzer.
    pub const KEEP_BRANCHES: u32 = 1 << 2;
    /// It has values, such as tokens, that poison cannot stand for. So if one block that never runs must
    /// stay, all must: it may use what another defines.
    pub const REFUSES_POISON: u32 = 1 << 3;
}

/// The bits of [`Request::stages`].
pub mod stage {
    /// Constant folding and identities.
    pub const FOLD: u32 = 1;
    /// Merging within a block.
    pub const CSE: u32 = 1 << 1;
    /// Merging across blocks.
    pub const GVN: u32 = 1 << 2;
    /// Control flow cleanup.
    pub const CFG: u32 = 1 << 3;
    /// Dead code.
    pub const DCE: u32 = 1 << 4;
}

/// What a backend is asked to find.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Request {
    /// Bits from [`stage`].
    pub stages: u32,
    /// 1 for the full level, 0 for the conservative one.
    pub full: u32,
    /// Most frontiers folded at the conservative level.
    pub fold_rounds: u32,
    /// Most distinct keys kept under one hash.
    pub bucket_limit: u32,
    /// The bits of a hash that count. Tests clear some to force collisions.
    pub hash_mask: u32,
}

/// An instruction, or a value that instructions use.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct Node {
    /// A number from [`crate::op`].
    pub op: u32,
    /// Bits from [`traits`].
    pub traits: u32,
    /// A number from [`ty`].
    pub ty: u32,
    /// Whatever else must agree for two nodes to be equal. For an alloca, an argument or a global: how
    /// many low bits of its address are zero.
    pub detail: u32,
    /// Where its operands start.
    pub first: u32,
    /// How many operands it has. A terminator's successors are edges, not operands.
    pub count: u32,
    /// Its block, or [`NONE`] if it is not an instruction.
    pub block: u32,
    /// What is declared about its value, or [`NONE`].
    pub range: u32,
}

/// The unsigned values from `low` to `high`, both included.
///
/// A pointer counts as a two-bit number that is 0 only for null.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct Range {
    /// The least value.
    pub low: Word,
    /// The greatest value.
    pub high: Word,
}

/// A basic block.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct Block {
    /// Its first node. The PHIs come first.
    pub first: u32,
    /// How many PHIs it has.
    pub phis: u32,
    /// Its last node.
    pub terminator: u32,
    /// Its first outgoing edge; the others follow.
    pub first_edge: u32,
    /// How many edges leave it.
    pub edges: u32,
    /// Where its edges start in the list of incoming edges.
    pub first_incoming: u32,
    /// How many edges enter it.
    pub incoming: u32,
    /// Bits from [`block_traits`].
    pub traits: u32,
}

/// An edge of the control flow graph.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct Edge {
    /// The block whose terminator has this edge.
    pub from: u32,
    /// The block that it enters. In a plan, [`NONE`] removes the edge.
    pub to: u32,
    /// Where its arguments start among the operands: one for each PHI of the target.
    pub row: u32,
    /// The constant that selects it in a switch, or [`NONE`].
    pub case: u32,
}

/// The sizes of a function's arrays, and of the scratch tables that solving it takes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct Shape {
    /// Nodes that are instructions. The next two nodes are the literals false and true.
    pub instructions: u32,
    /// All nodes.
    pub nodes: u32,
    /// Operands, with the rows of the edges.
    pub operands: u32,
    /// Blocks.
    pub blocks: u32,
    /// Edges.
    pub edges: u32,
    /// Bits from [`function_traits`].
    pub traits: u32,
    /// Slots of the hash table: a power of two.
    pub slots: u32,
    /// Most facts that branches and assumptions can state.
    pub facts: u32,
    /// Most selects that a plan may create.
    pub selects: u32,
    /// Most words of new rows that a plan may create.
    pub rows: u32,
}

/// What becomes of an instruction.
pub mod fate {
    /// It stays. Plans do not list these.
    pub const KEEP: u32 = 0;
    /// Nothing needs it.
    pub const DEAD: u32 = 1;
    /// A constant replaces it.
    pub const CONSTANT: u32 = 2;
    /// It simplifies to another value.
    pub const SAME: u32 = 3;
    /// An equal instruction replaces it, and keeps only the flags and metadata that both had.
    pub const MERGED: u32 = 4;
}

/// An instruction to erase.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct NodeEdit {
    /// The instruction.
    pub node: u32,
    /// A number from [`fate`].
    pub fate: u32,
    /// The bits of the constant, or the node that replaces it; 0 if it is dead.
    pub with: Word,
}

/// One operand that becomes a constant.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct UseEdit {
    /// The operand's index in the function's operands.
    pub slot: u32,
    /// A literal, or a node that the plan makes constant.
    pub with: u32,
}

/// Where a block ends up.
pub mod place {
    /// It stays a block.
    pub const STAYS: u32 = 0;
    /// Its instructions move into the chain that names it as `next`.
    pub const JOINED: u32 = 1;
    /// No edge enters it any more, and the plan erases each instruction before its terminator.
    pub const BYPASSED: u32 = 2;
    /// It never runs, and is erased with all that it holds.
    pub const UNREACHED: u32 = 3;
}

/// A block that changes. Blocks linked by `next` become one, which ends with the terminator of `exit`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct BlockEdit {
    /// The block.
    pub block: u32,
    /// A number from [`place`].
    pub place: u32,
    /// The block whose instructions follow this one's, or [`NONE`].
    pub next: u32,
    /// If this block starts code that now runs unconditionally: that code's last block. Else [`NONE`].
    pub hoisted_to: u32,
    /// For a block that stays: the member of its chain that the outgoing edges name as their source.
    pub exit: u32,
    /// The operation of this block's terminator, if it is some chain's exit.
    pub op: u32,
    /// The value that the terminator tests, if the plan makes a new switch of it. Else [`NONE`].
    pub condition: u32,
    /// The block whose loop metadata the terminator carries, or [`NONE`].
    pub loop_id: u32,
}

/// An edge that changes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct EdgeEdit {
    /// The edge.
    pub edge: u32,
    /// What it becomes. A row past the function's operands is in the plan's own rows.
    pub becomes: Edge,
}

/// A select to create. The k-th of a plan is node `Shape::nodes + k`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct Select {
    /// What it tests.
    pub condition: u32,
    /// Its value on true.
    pub on_true: u32,
    /// Its value on false.
    pub on_false: u32,
    /// The block whose instructions it follows, or [`NONE`] if nothing needs it after all.
    pub after: u32,
    /// The block whose branch it replaces, and whose location and weights it takes.
    pub branch: u32,
    /// The PHI that it feeds, which gives its type.
    pub phi: u32,
}
