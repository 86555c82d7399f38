//! Where a node came from, and what has become of it since.

use bitflags::bitflags;

use super::Handle;
use crate::index_type;

/// An [`Origin`].
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OriginId(pub u32);
index_type!(OriginId, "origin");

/// A [`Frame`]. `NONE` is the function's own.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FrameId(pub u32);
index_type!(FrameId, "frame");

/// A [`Merge`].
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MergeId(pub u32);
index_type!(MergeId, "merge");

/// A [`Scopes`].
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScopesId(pub u32);
index_type!(ScopesId, "scopes");

/// What a node is, where its [`Op`](crate::Op) stands for several things.
#[repr(u8)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::CheckedBitPattern)]
#[allow(missing_docs, reason = "the others are LLVM's instructions")]
pub enum Opcode {
    /// Its operation says all.
    #[default]
    Plain,
    /// A parameter. The immediate is its number.
    Parameter,
    /// The address of a function.
    Function,
    /// Stands for a constant operand that was not read, and that export leaves as it is.
    Unread,
    /// A constant whose bits are all zero.
    Zero,
    /// A constant struct. The immediate indexes [`Cold::constants`](super::Cold::constants).
    Struct,

    Fneg,
    Fadd,
    Fsub,
    Fmul,
    Fdiv,
    Frem,
    /// The immediate is its predicate.
    Fcmp,
    FpToUi,
    FpToSi,
    UiToFp,
    SiToFp,
    FpTrunc,
    FpExt,
    /// A `ptrtoint` that keeps only some bits, or adds some.
    PtrToInt,
    /// Such an `inttoptr`.
    IntToPtr,
    PtrToAddress,
    AddressSpaceCast,
    ExtractElement,
    InsertElement,
    Shuffle,
    /// An `extractvalue` with several indices, which its [`Key`](super::Key) holds.
    ExtractPath,
    /// Such an `insertvalue`.
    InsertPath,

    /// A load that is atomic or volatile. For this and the next four, the immediate is the ordering.
    OrderedLoad,
    OrderedStore,
    Fence,
    AtomicRmw,
    CompareExchange,

    /// A call or an invoke. For this and the next three, the immediate is a [`CallId`](super::CallId).
    Call,
    /// One of an intrinsic that no operation models.
    Intrinsic,
    /// One of an intrinsic that makes no code.
    Marker,
    /// One of inline assembly.
    Assembly,
    /// Declares a `noalias` scope. If we made it, that is the one which its scopes say that it is inside.
    ScopeDeclaration,
    Memcpy,
    Memmove,
    Memset,
    LifetimeStart,
    LifetimeEnd,

    /// Its operands are its clauses.
    LandingPad,
    Return,
    Resume,
    /// Any other instruction.
    Opaque,
}

impl Opcode {
    /// Whether the immediate is a [`CallId`](super::CallId), and the last operand the callee.
    #[inline]
    pub fn is_call(self) -> bool {
        matches!(self, Self::Call | Self::Intrinsic | Self::Marker | Self::Assembly)
    }
}

/// How a node differs from the instruction that its origin names.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Marks(pub u16);

bitflags! {
    impl Marks: u16 {
        /// We made it, and it has only the location of that instruction.
        const MADE = 1;
        /// It has the name of that instruction.
        const NAMED = 1 << 1;
        /// It is a select with the weights of that branch.
        const WEIGHTED = 1 << 2;
        /// The instruction has metadata, attributes or fast-math flags, which a merge may take from it.
        const ANNOTATED = 1 << 3;
        /// It stands for others too, so its flags are the node's.
        const MERGED = 1 << 4;
        /// It stands for one that we made, so it keeps no annotation.
        const STRIPPED = 1 << 5;
        /// It stands for one of another frame, so it keeps no `noalias` scope.
        const UNSCOPED = 1 << 6;
        /// It runs on paths that did not run it, so it loses its location and what held only there.
        const HOISTED = 1 << 7;
        /// It reads another address, with the alignment of its origin.
        const REDIRECTED = 1 << 8;
        /// It is a landing pad that is entered for cleaning up too.
        const CLEANUP = 1 << 9;
        /// We made it for a part of that copy or fill, so it has its `noalias` scopes and its type.
        const PART = 1 << 10;
        /// Its loop metadata says how that loop is to be unrolled, if at all.
        const RULES_UNROLLING = 1 << 11;
    }
}

/// The cold part of a node.
///
/// The first node to have an imported origin is that very instruction. Any other is a copy of it, with its
/// attributes and metadata, unless it is [`Marks::MADE`].
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The instruction, or the constant. It may lie in another function.
    pub handle: Handle,
    /// The inlined call that it came in by.
    pub frame: FrameId,
    /// By the opcode. For an alloca, its size in bytes or `u32::MAX`; for an `Op::Index`, which operand of the
    /// instruction its index is.
    pub immediate: u32,
    /// The instructions that it stands for too.
    pub merges: MergeId,
    /// The scopes that inlining has given it.
    pub scopes: ScopesId,
    /// How it differs from the instruction.
    pub marks: Marks,
    /// What it is.
    pub opcode: Opcode,
    /// The logarithm of the alignment of an alloca, of a load, or of what is written.
    pub alignment: u8,
    /// The same for the source of a copy.
    pub source_alignment: u8,
}

impl Origin {
    /// That of a constant that we made.
    ///
    /// cbindgen:ignore
    pub const BLANK: Self = Self { marks: Marks::MADE, ..Self::of(0, Opcode::Plain) };

    /// That of the imported `handle`.
    #[inline]
    pub const fn of(handle: Handle, opcode: Opcode) -> Self {
        Self {
            handle,
            frame: FrameId::NONE,
            immediate: 0,
            merges: MergeId::NONE,
            scopes: ScopesId::NONE,
            marks: Marks::empty(),
            opcode,
            alignment: 0,
            source_alignment: 0,
        }
    }

    /// That of a new instruction with this one's location.
    #[inline]
    pub fn made(&self) -> Self {
        Self { handle: self.handle, frame: self.frame, ..Self::BLANK }
    }

    /// That of a new access to some of the bytes of this copy or fill.
    #[inline]
    pub fn part(&self) -> Self {
        let has_scopes =
            self.marks.contains(Marks::PART) || !self.marks.intersects(Marks::MADE | Marks::REDIRECTED);
        let marks = if has_scopes { Marks::MADE | Marks::PART } else { Marks::MADE };
        Self { marks, scopes: self.scopes, ..self.made() }
    }

    /// That of a copy.
    #[inline]
    pub fn copied(&self) -> Self {
        Self { marks: self.marks - Marks::NAMED, ..*self }
    }
}

/// A call that was inlined.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The call.
    pub call: Handle,
    /// The function that it called.
    pub callee: Handle,
    /// The frame that it stood in.
    pub parent: FrameId,
}

/// An instruction that another has come to stand for. They form a tree.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Merge {
    /// The instruction.
    pub instruction: Handle,
    /// Those that it stood for.
    pub absorbed: MergeId,
    /// Those that the other stood for already.
    pub earlier: MergeId,
}

/// How an access relates to the `noalias` parameters of one frame, which have a bit each.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scopes {
    /// The frame.
    pub frame: FrameId,
    /// It touches only what these point to.
    pub inside: u32,
    /// It touches nothing that these point to.
    pub apart: u32,
    /// The same for a frame further in, or `NONE`.
    pub inner: ScopesId,
}
