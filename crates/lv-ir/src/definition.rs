//! A function with all that it takes to give it back: the hot arrays, and the cold columns beside them.
//!
//! Backends read only the [`Function`]. The rest stays on the host. A definition owns its types, calls and
//! locations, so copying from one to another needs no table that threads would share. What is the same in all
//! of them, such as a symbol, a type or a list of attributes, is known by its [`Handle`].

mod calls;
mod debug;
mod origin;
mod types;

use bitflags::bitflags;

pub use calls::{Call, CallId, CallTraits, Effects};
pub use debug::{Ghost, Piece, Record, RecordKind, Shown};
pub use origin::{Frame, FrameId, Marks, Merge, MergeId, Opcode, Origin, OriginId, Scopes, ScopesId};
pub use types::{Field, Key, Layout, TypeClass};

use crate::{BlockId, EdgeId, Function, NodeId, Op, Table, Type, Word};

/// Names one of the host's objects. Equal objects have equal handles, and none has 0.
pub type Handle = usize;

/// What a function's linkage and attributes allow.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SymbolTraits(pub u32);

bitflags! {
    impl SymbolTraits: u32 {
        /// No other module can name it.
        const LOCAL = 1;
        /// Each other module that needs it has a copy.
        const COPIED = 1 << 1;
        /// It may be erased once nothing here uses it.
        const DISCARDABLE = 1 << 2;
        /// This very body is the one that runs, so attributes may be inferred from it.
        const EXACT = 1 << 3;
        /// Its attributes or linkage forbid inlining it.
        const NO_INLINE = 1 << 4;
        /// `alwaysinline`.
        const ALWAYS_INLINE = 1 << 5;
        /// `inlinehint`.
        const HINTED = 1 << 6;
        /// `optsize` or `minsize`.
        const FOR_SIZE = 1 << 7;
        /// `minsize`.
        const FOR_LEAST_SIZE = 1 << 8;
        /// `mustprogress`.
        const MUST_PROGRESS = 1 << 9;
        /// A coroutine that is not split yet. It may resume on another thread.
        const COROUTINE = 1 << 10;
        /// Its personality catches faults, so that any call may unwind.
        const CATCHES_FAULTS = 1 << 11;
        /// Its floating-point instructions may trap, so none moves to a path that did not run it.
        const FLOATS_TRAP = 1 << 12;
    }
}

/// What the attributes of a parameter say about the memory behind it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parameter {
    /// How many bytes may be read at any time. For one that is passed by value, its size.
    pub bytes: u32,
    /// The logarithm of the alignment of such a copy.
    pub alignment: u8,
    /// `byval`.
    pub is_by_value: bool,
}

/// A function's symbol and signature.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// The function.
    pub handle: Handle,
    /// Its type.
    pub function_type: Handle,
    /// Its attributes, apart from those of its parameters and result.
    pub attributes: Handle,
    /// Its personality, or 0.
    pub personality: Handle,
    /// The root of the type tags that its alias classes stand for, or 0.
    pub alias_root: Handle,
    /// Its calling convention.
    pub convention: u32,
    /// What it allows.
    pub traits: SymbolTraits,
    /// How often the module names it.
    pub uses: u32,
    /// The largest frame of a function that may be inlined into it.
    pub most_callee_frame_bytes: u32,
    /// The size of a pointer.
    pub pointer_bytes: u32,
}

impl Header {
    /// That of a function which belongs to no host.
    pub fn detached() -> Self {
        Self { pointer_bytes: 8, most_callee_frame_bytes: u32::MAX, ..Self::default() }
    }
}

/// The cold part of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockOrigin {
    /// The block that it was when it was imported, or `NONE`.
    pub imported: BlockId,
    /// The terminator whose loop metadata its own carries, or `NONE`.
    pub loop_id: OriginId,
}

impl BlockOrigin {
    /// That of a new block.
    pub const NEW: Self = Self { imported: BlockId::NONE, loop_id: OriginId::NONE };
}

/// The cold part of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EdgeOrigin {
    /// Which successor of its terminator it is, unless that is made anew.
    pub successor: u32,
    /// The edge that it was when it was imported, while it has that one's target. Else `NONE`.
    pub imported: EdgeId,
    /// Its weight is under a thousandth of its sibling's.
    pub is_unlikely: bool,
}

impl EdgeOrigin {
    /// That of a new edge, which is this `successor` of its terminator.
    #[inline]
    pub fn new(successor: u32) -> Self {
        Self { successor, imported: EdgeId::NONE, is_unlikely: false }
    }
}

/// What stays on the host. The first five follow the hot arrays, and the others only grow.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cold {
    /// By node. A literal, `undef` or `poison` that we made has `NONE`.
    pub nodes: Table<NodeId, OriginId>,
    /// By block.
    pub blocks: Table<BlockId, BlockOrigin>,
    /// By edge.
    pub edges: Table<EdgeId, EdgeOrigin>,
    /// The debug records, in the order of the instructions.
    pub records: Vec<Record>,
    /// Their values.
    pub shown: Table<u32, Shown>,

    /// The first are those of the imported nodes, in their order.
    pub origins: Table<OriginId, Origin>,
    /// The types from [`Type::FIRST_OTHER`] on.
    pub types: Table<u32, Layout>,
    /// The fields of those.
    pub fields: Table<u32, Field>,
    /// What tells mergeable instructions apart, beyond their operands.
    pub keys: Table<u32, Key>,
    /// What is known about each call.
    pub calls: Table<CallId, Call>,
    /// The first fields of constant structs, where they are integers or null.
    pub constants: Table<u32, [Option<Word>; 4]>,
    /// The inlined calls. A parent comes before its children.
    pub frames: Table<FrameId, Frame>,
    /// The instructions that others have come to stand for.
    pub merges: Table<MergeId, Merge>,
    /// The `noalias` scopes that inlining has given to accesses.
    pub scopes: Table<ScopesId, Scopes>,
    /// Erased instructions that debug records still name.
    pub ghosts: Table<u32, Ghost>,
    /// The blocks that were imported.
    pub imported_blocks: Table<BlockId, Handle>,
    /// The debug records that were imported.
    pub imported_records: Vec<Handle>,
}

impl Cold {
    /// Empties it and keeps its memory.
    pub fn clear(&mut self) {
        macro_rules! clear {
            ($($table:ident)*) => { let Self { $($table),* } = self; $($table.clear();)* };
        }
        clear!(nodes blocks edges records shown origins types fields keys calls constants frames merges scopes
            ghosts imported_blocks imported_records);
    }

    /// The origin of node `n`.
    #[inline]
    pub fn origin(&self, n: NodeId) -> &Origin {
        self.origins.get(self.nodes[n].0 as usize).unwrap_or(&Origin::BLANK)
    }

    /// What is known about `n`, if it is a call or an invoke that no operation models.
    #[inline]
    pub fn call(&self, n: NodeId) -> Option<&Call> {
        let origin = self.origin(n);
        origin.opcode.is_call().then(|| &self.calls[CallId(origin.immediate)])
    }

    /// The layout of `ty`, unless it is known by its number.
    #[inline]
    pub fn layout(&self, ty: Type) -> Option<&Layout> {
        self.types.get(ty.0.checked_sub(Type::FIRST_OTHER.0)? as usize)
    }

    /// How many bytes a value of `ty` takes in memory, or 0 if that is unknown.
    #[inline]
    pub fn size_of(&self, ty: Type, header: &Header) -> u32 {
        match self.layout(ty) {
            Some(layout) => layout.size,
            None if ty == Type::POINTER => header.pointer_bytes,
            None => ty.0.div_ceil(8),
        }
    }

    /// The fields of `ty`, if it is a struct or an array whose fields are known.
    #[inline]
    pub fn fields_of(&self, ty: Type) -> Option<&[Field]> {
        let layout = self.layout(ty).filter(|layout| layout.class == TypeClass::Aggregate)?;
        Some(self.fields.run(layout.first_field, layout.fields))
    }

    /// The values of `record`.
    #[inline]
    pub fn shown_by(&self, record: &Record) -> &[Shown] {
        self.shown.run(record.first, record.count)
    }
}

/// How much of a function is imported. Each includes the one before.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// What the pipeline's stages read.
    Values,
    /// Fields' offsets, alias classes and what calls do with their arguments too.
    Memory,
    /// Everything: the header, every operand and the layouts of types too.
    Whole,
}

/// One function of a module.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Definition {
    /// Its symbol and signature.
    pub header: Header,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// What backends read.
    pub function: Function,
    /// What stays on the host.
    pub cold: Cold,
    /// The arrays as they were imported, from the first edit on. Until then it has no blocks.
    pub imported: Function,
    /// What was inferred about a call of it.
    pub inferred: Option<Effects>,
}

impl Definition {
    /// A definition that has only the hot arrays, as a snapshot does, and belongs to no host. A node's handle is
    /// one more than its index, and the arguments are its parameters in their order.
    pub fn detached(function: Function) -> Self {
        let (mut cold, mut parameters) = (Cold::default(), Vec::new());
        for (node, handle) in function.nodes.iter().zip(1..) {
            let mut origin = Origin::of(handle, Opcode::Plain);
            if node.op == Op::Argument {
                (origin.opcode, origin.immediate) = (Opcode::Parameter, parameters.len() as u32);
                parameters.push(Parameter::default());
            }
            cold.nodes.push(cold.origins.add(origin));
        }
        cold.blocks.extend(function.blocks.iter().map(|_| BlockOrigin::NEW));
        cold.edges.extend(function.blocks.iter().flat_map(|block| (0..block.edges).map(EdgeOrigin::new)));
        Self { header: Header::detached(), parameters, function, cold, ..Self::default() }
    }

    /// Whether the arrays have changed since they were imported.
    pub fn is_edited(&self) -> bool {
        !self.imported.blocks.is_empty()
    }

    /// Whether `size` bytes at `offset` from `object` may be read at any time, with so many low bits of their
    /// address zero.
    pub fn is_readable(&self, object: NodeId, offset: u32, size: u32, alignment: u8) -> bool {
        let (node, origin) = (&self.function.nodes[object], self.cold.origin(object));
        let bytes = match node.op {
            Op::Alloca if origin.immediate != u32::MAX => origin.immediate,
            Op::Argument => self.parameters.get(origin.immediate as usize).map_or(0, |it| it.bytes),
            _ => 0,
        };
        let is_aligned =
            self.function.details[node.detail].alignment.min(offset.trailing_zeros()) >= alignment.into();
        size != 0 && is_aligned && offset.checked_add(size).is_some_and(|end| end <= bytes)
    }
}
