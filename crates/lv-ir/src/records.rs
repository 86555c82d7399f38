//! The fixed-size records that functions and plans are made of. Every index is local to one function.

use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};

use crate::ids::{BlockId, DetailId, EdgeId, NodeId, SlotId};
use crate::op::Op;
use crate::traits::{BlockTraits, FunctionTraits, Stages, Traits};

/// The bits of an integer, zero-extended.
pub type Word = u64;

/// A type. Only integers of up to 64 bits and pointers are known by more than their number.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
pub struct Type(pub u32);

impl Type {
    /// No value.
    pub const VOID: Self = Self(0);
    /// `i1`.
    pub const BOOL: Self = Self(1);
    /// The widest integer that is evaluated.
    pub const WIDEST: Self = Self(64);
    /// A pointer in address space 0.
    pub const POINTER: Self = Self(65);
    /// Other types are numbered from here, in the order in which a function mentions them.
    pub const FIRST_OTHER: Self = Self(66);

    /// The integer of 1 to 64 `bits`.
    #[inline]
    pub const fn integer(bits: u32) -> Self {
        Self(bits)
    }

    /// The other type with this `number`.
    #[inline]
    pub const fn other(number: u32) -> Self {
        Self(Self::FIRST_OTHER.0 + number)
    }

    /// Whether it is an integer that is evaluated.
    #[inline]
    pub fn is_integer(self) -> bool {
        self.0.wrapping_sub(1) < Self::WIDEST.0
    }

    /// The width of the numbers in its [`Range`]s. Whatever is no integer counts as a pointer.
    #[inline]
    pub fn width(self) -> u32 {
        if self.is_integer() { self.0 } else { 2 }
    }

    /// The greatest number in its [`Range`]s.
    #[inline]
    pub fn greatest(self) -> Word {
        Word::MAX >> (Word::BITS - self.width())
    }
}

/// What a backend is asked to find.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Request {
    /// The kinds of work.
    pub stages: Stages,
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, CheckedBitPattern, NoUninit, Zeroable)]
pub struct Node {
    /// Its operation.
    pub op: Op,
    /// What may be done with it.
    pub traits: Traits,
    /// The type of its value.
    pub ty: Type,
    /// What else must agree for two nodes to be equal: a field's index, an offset, a callee, a size.
    pub key: u32,
    /// Where its operands start.
    pub first: SlotId,
    /// How many operands it has. A terminator's successors are edges, not operands.
    pub count: u32,
    /// Its block, or `NONE` if it is not an instruction.
    pub block: BlockId,
    /// What is declared about its value.
    pub detail: DetailId,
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

/// A place in the tree of types that `!tbaa` describes: the path from the root in the high bits, then a one.
///
/// Steps are hashed and long paths are cut, so some types that differ have one class.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct AliasClass(pub u32);

impl AliasClass {
    /// May overlap every access.
    pub const ANY: Self = Self(0);

    /// Whether accesses of the two classes never overlap, since neither path starts with the other.
    #[inline]
    pub fn excludes(self, other: Self) -> bool {
        self != Self::ANY
            && other != Self::ANY
            && (self.0 ^ other.0) >> 1 >> self.0.trailing_zeros().max(other.0.trailing_zeros()) != 0
    }
}

/// What is declared about a node.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Detail {
    /// Its least value.
    pub low: Word,
    /// Its greatest value, unless its type's is less.
    pub high: Word,
    /// For an alloca, an argument or a global: how many low bits of its address are zero.
    pub alignment: u32,
    /// For a load or a store: the type that it accesses.
    pub class: AliasClass,
}

impl Detail {
    /// Declares nothing.
    pub const BLANK: Self = Self::range(0, Word::MAX);

    /// Declares only a range.
    #[inline]
    pub const fn range(low: Word, high: Word) -> Self {
        Self { low, high, alignment: 0, class: AliasClass::ANY }
    }
}

/// A basic block.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct Block {
    /// Its first node. The PHIs come first.
    pub first: NodeId,
    /// How many PHIs it has.
    pub phis: u32,
    /// Its last node.
    pub terminator: NodeId,
    /// Its first outgoing edge; the others follow.
    pub first_edge: EdgeId,
    /// How many edges leave it.
    pub edges: u32,
    /// Where its edges start in the list of incoming edges.
    pub first_incoming: u32,
    /// How many edges enter it.
    pub incoming: u32,
    /// What is special about it.
    pub traits: BlockTraits,
}

/// An edge of the control flow graph.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct Edge {
    /// The block whose terminator has this edge.
    pub from: BlockId,
    /// The block that it enters. In a plan, `NONE` removes the edge.
    pub to: BlockId,
    /// Where its arguments start among the operands: one for each PHI of the target.
    pub row: SlotId,
    /// The constant that selects it in a switch, or `NONE`.
    pub case: NodeId,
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
    /// What is special about the function.
    pub traits: FunctionTraits,
    /// Slots of the hash table: a power of two.
    pub slots: u32,
    /// Most facts that branches and assumptions can state.
    pub facts: u32,
    /// Most selects that a plan may create.
    pub selects: u32,
    /// Most words of new rows that a plan may create.
    pub rows: u32,
    /// Most steps that a plan may take through the control flow.
    pub steps: u32,
}

/// What becomes of an instruction.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern, NoUninit, Zeroable)]
pub enum Fate {
    /// It stays. Plans do not list these.
    Keep,
    /// Nothing needs it.
    Dead,
    /// A constant replaces it.
    Constant,
    /// It simplifies to another value.
    Same,
    /// An equal instruction replaces it, and keeps only the flags and metadata that both had.
    Merged,
}

/// Why an instruction may go.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern, NoUninit, Zeroable)]
pub enum Reason {
    /// Nothing needs it.
    Unused,
    /// It has one value, unless it is poison.
    Evaluated,
    /// It equals a value that it is computed or loaded from.
    Simplified,
    /// It repeats an instruction that dominates it, or is a PHI of such repetitions.
    Repeated,
    /// It is a PHI whose block is left with one way in.
    Dissolved,
}

/// An instruction to erase.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern, NoUninit, Zeroable)]
pub struct NodeEdit {
    /// The instruction.
    pub node: NodeId,
    /// What becomes of it.
    pub fate: Fate,
    /// The value that replaces it, or `NONE`.
    pub with: NodeId,
    /// Why it may go.
    pub reason: Reason,
    /// The value that the reason gives, which may be replaced in turn; or `NONE`.
    pub via: NodeId,
    /// For a load: the last write that it may see, or `NONE` if that is not one instruction.
    pub witness: NodeId,
    /// The constant that replaces it, or 0.
    pub bits: Word,
}

/// One operand that becomes a constant.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct UseEdit {
    /// The operand's index in the function's operands.
    pub slot: SlotId,
    /// A literal, or a node that the plan makes constant.
    pub with: NodeId,
}

/// Where a block ends up.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern, NoUninit, Zeroable)]
pub enum Place {
    /// It stays a block.
    Stays,
    /// Its instructions move into the chain that names it as `next`.
    Joined,
    /// No edge enters it any more, and the plan erases each instruction before its terminator.
    Bypassed,
    /// It never runs, and is erased with all that it holds.
    Unreached,
}

/// A block that changes. Blocks linked by `next` become one, which ends with the terminator of `exit`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern, NoUninit, Zeroable)]
pub struct BlockEdit {
    /// The block.
    pub block: BlockId,
    /// Where it ends up.
    pub place: Place,
    /// The block whose instructions follow this one's, or `NONE`.
    pub next: BlockId,
    /// If this block starts code that now runs unconditionally: that code's last block. Else `NONE`.
    pub hoisted_to: BlockId,
    /// For a block that stays: the member of its chain that the outgoing edges name as their source.
    pub exit: BlockId,
    /// The operation of this block's terminator, if it is some chain's exit.
    pub op: Op,
    /// The value that the terminator tests, if the plan makes a new switch of it. Else `NONE`.
    pub condition: NodeId,
    /// The block whose loop metadata the terminator carries, or `NONE`.
    pub loop_id: BlockId,
    /// The only edge that its own terminator can take, or `NONE`.
    pub taken: EdgeId,
}

/// An edge that changes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct EdgeEdit {
    /// The edge.
    pub edge: EdgeId,
    /// What it becomes. A row past the function's operands is in the plan's own rows.
    pub becomes: Edge,
}

/// A select to create. The k-th of a plan is node `Shape::nodes + k`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct Select {
    /// What it tests.
    pub condition: NodeId,
    /// Its value on true.
    pub on_true: NodeId,
    /// Its value on false.
    pub on_false: NodeId,
    /// The block whose instructions it follows, or `NONE` if nothing needs it after all.
    pub after: BlockId,
    /// The block whose branch it replaces, and whose location and weights it takes.
    pub branch: BlockId,
    /// The PHI that it feeds, which gives its type.
    pub phi: NodeId,
}

/// An instruction that a rule of the table replaces.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Rewrite {
    /// The instruction.
    pub node: NodeId,
    /// The rule's number.
    pub rule: u32,
}

/// The numbers of the rules that the table cannot spell, which follow the table's.
impl Rewrite {
    /// `phi(f(a), f(b))` becomes `f(phi(a, b))`.
    pub const SINK: u32 = 1 << 16;
    /// `f(phi(A, B))` becomes `phi(f(A), f(B))`, of constants.
    pub const FOLD_INTO_PHI: u32 = Self::SINK + 1;
    /// `switch(zext(x))` becomes `switch(x)`.
    pub const NARROW_SWITCH: u32 = Self::SINK + 2;
    /// A pointer that was accessed is not null.
    pub const ACCESSED: u32 = Self::SINK + 3;
    /// An invoke whose landing pad only resumes becomes a call.
    pub const EMPTY_CLEANUP: u32 = Self::SINK + 4;
}

/// A load, a store, a fill or a copy that is needless, or that can read past a temporary.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Access {
    /// The instruction.
    pub node: NodeId,
    /// The earlier access that gives its bytes; itself if it is a write that nothing reads.
    pub witness: NodeId,
    /// How many bytes of the witness come before those, or [`Self::RESTORES`].
    pub skipped: u32,
}

impl Access {
    /// In place of a count: it is a copy that puts the bytes back where its witness, a copy too, took them.
    pub const RESTORES: u32 = u32::MAX;
}

/// An edge that goes past its target, through a copy of what that does; or one whose source is pruned.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Thread {
    /// The edge.
    pub edge: EdgeId,
    /// The edge by which the target is left when it is entered this way. The edge itself if its source does
    /// without it, or [`Self::SHORTENS`].
    pub onward: EdgeId,
}

impl Thread {
    /// In place of an onward edge: this default edge stays, and its switch becomes a branch or a jump.
    pub const SHORTENS: EdgeId = EdgeId(u32::MAX - 1);

    /// Whether the edge goes past its target.
    #[inline]
    pub fn moves(self) -> bool {
        self.onward != self.edge && self.onward != Self::SHORTENS
    }
}
