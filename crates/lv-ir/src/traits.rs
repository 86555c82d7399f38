//! Sets of flags: on nodes, blocks, functions and requests.

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};

use crate::op::Op;

/// What may be done with a node. A node with no trait stays as it is.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct Traits(pub u32);

bitflags! {
    impl Traits: u32 {
        /// Arithmetic, a cast, a comparison, a select, a GEP, or a vector or aggregate operation.
        const PURE = 1;
        /// Has a flag that can make poison, or a fast-math flag.
        const FLAGGED = 1 << 1;
        /// Has metadata other than a debug location.
        const ANNOTATED = 1 << 2;
        /// An equal instruction that dominates it may take its place, at the full level.
        const MERGEABLE = 1 << 3;
        /// May be erased when unused, at the full level.
        const REMOVABLE = 1 << 4;
        /// Is cheap, and safe to run on a path that did not run it.
        const CHEAP = 1 << 5;
        /// Its first two operands may be swapped.
        const COMMUTES = 1 << 6;
        /// A comparison stored with its operands swapped, so that `a > b` reads `b < a`.
        const MIRRORED = 1 << 7;
        /// Must not be copied.
        const UNIQUE = 1 << 8;
        /// May change what a load sees.
        const CLOBBERS = 1 << 9;
        /// An invoke whose unwind edge is never taken.
        const CANNOT_UNWIND = 1 << 10;
        /// Neither it nor, for a terminator, its block may change.
        const PINNED = 1 << 11;
        /// A call that comes back, waits for no thread, and touches only what its arguments point to.
        const CONFINED = 1 << 12;
        /// A `noalias` argument, or an alloca that lasts as long as the function runs. Memory that is written
        /// is reached through it, or else never through it.
        const IDENTIFIED = 1 << 13;
        /// An argument or a global whose memory nothing writes while the function runs.
        const UNCHANGING = 1 << 14;
        /// A call whose key holds a [`Passing`] for each of its first arguments.
        const DESCRIBED = 1 << 15;
        /// `nuw`.
        const NUW = 1 << 16;
        /// `nsw`, or on a GEP `nusw`.
        const NSW = 1 << 17;
        /// `exact`.
        const EXACT = 1 << 18;
        /// `disjoint`.
        const DISJOINT = 1 << 19;
        /// `nneg`.
        const NNEG = 1 << 20;
        /// `samesign`.
        const SAMESIGN = 1 << 21;
        /// `inbounds`, which comes with [`Self::NSW`].
        const INBOUNDS = 1 << 22;
        /// May wait for another thread, or signal to one.
        const SYNCHRONIZES = 1 << 23;
        /// A landing pad that catches nothing, or a `resume`.
        const UNWINDS_ON = 1 << 31;
    }
}

impl Traits {
    /// The flags that make poison.
    pub const FLAGS: Self = Self(0x7F << 16);

    /// The traits of a plain instruction of scalars that computes a value by `op`.
    #[inline]
    pub fn of(op: Op) -> Self {
        let is_call = op.is_intrinsic();
        let mut traits = Self::REMOVABLE;
        traits.set(Self::MERGEABLE, op != Op::Freeze);
        traits.set(Self::PURE, !is_call && op != Op::Freeze);
        traits.set(Self::CHEAP, !(is_call || op.is_division()));
        traits.set(Self::COMMUTES, op.commutes());
        traits
    }
}

/// What a call does not do with an argument.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct Passing(pub u32);

bitflags! {
    impl Passing: u32 {
        /// It reads nothing through it.
        const UNREAD = 1;
        /// It writes nothing through it.
        const UNWRITTEN = 1 << 1;
        /// It leaves no copy through which something may read.
        const UNSHOWN = 1 << 2;
        /// It leaves no copy through which something may write.
        const UNESCAPED = 1 << 3;
    }
}

impl Passing {
    /// What the `key` of a call says about argument `k`.
    #[inline]
    pub fn of(key: u32, k: u32) -> Self {
        Self(if k < 8 { key >> (4 * k) & 15 } else { 0 })
    }
}

/// What is special about a block.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct BlockTraits(pub u32);

bitflags! {
    impl BlockTraits: u32 {
        /// Its address is taken, so it stays.
        const ADDRESS_TAKEN = 1;
        /// It starts with an exception pad.
        const PAD = 1 << 1;
        /// Its terminator has loop metadata.
        const LOOP_ID = 1 << 2;
        /// Its terminator has profile weights or other metadata that a new switch could not carry.
        const WEIGHTED = 1 << 3;
        /// Its branch nearly always goes one way, so it beats a select.
        const PREDICTABLE = 1 << 4;
        /// The entry does not reach it, so its instructions may use later ones, or themselves.
        const UNREACHED = 1 << 5;
    }
}

/// What is special about a function.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct FunctionTraits(pub u32);

bitflags! {
    impl FunctionTraits: u32 {
        /// Some edge leads to a block that is not later than its source.
        const HAS_LOOPS = 1;
        /// Blocks are not merged or bypassed: their shape has a meaning of its own.
        const FIXED_FLOW = 1 << 1;
        /// Branches stay branches, for a sanitizer or a fuzzer.
        const KEEP_BRANCHES = 1 << 2;
        /// It has values, such as tokens, that poison cannot stand for. So if one block that never runs must
        /// stay, all must: it may use what another defines.
        const REFUSES_POISON = 1 << 3;
        /// An object may lie at address 0.
        const NULL_IS_VALID = 1 << 4;
        /// It has a convergent call, which must stay under the branches that it is under.
        const CONVERGENT = 1 << 5;
        /// A sanitizer checks its accesses, or they may be seen on a path that no edge shows.
        const KEEP_ACCESSES = 1 << 6;
        /// An integer's most significant byte comes first.
        const BIG_ENDIAN = 1 << 7;
    }
}

/// A set of the kinds of work.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct Stages(pub u32);

bitflags! {
    impl Stages: u32 {
        /// Constant folding and identities.
        const FOLD = 1;
        /// Merging within a block.
        const CSE = 1 << 1;
        /// Merging across blocks.
        const GVN = 1 << 2;
        /// Control flow cleanup.
        const CFG = 1 << 3;
        /// Dead code.
        const DCE = 1 << 4;
        /// Rewrites by the table's rules. A request for this stage has no other.
        const COMBINE = 1 << 5;
        /// Threading. A request for this stage has no other.
        const THREAD = 1 << 6;
        /// Needless accesses to memory. A request for this stage has no other.
        const DSE = 1 << 7;
    }
}

impl Stages {
    /// The five stages of `lv-pipeline`, which one solve does together.
    pub const PIPELINE: Self = Self((1 << 5) - 1);
    /// Instruction selection by the table's patterns. It is no optimization, so [`Self::all`] lacks it, and a
    /// request for it has no other stage.
    pub const SELECT: Self = Self(1 << 8);
}
