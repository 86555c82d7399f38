//! What the shim is told to do to one function.

use std::mem::MaybeUninit;

use lv_ir::{
    Definition, Effects, Frame, FrameId, Handle, Merge, Op, Origin, Piece, RecordKind, Scopes, Traits,
};

use crate::bridge::Span;

/// A handle; or the index of something new, above two bits that tell its kind. 0 names nothing.
pub type Ref = usize;

/// The kinds of what is new. No object's address has these bits.
pub const NEW_INSTRUCTION: usize = 1;
pub const NEW_CONSTANT: usize = 2;
pub const NEW_BLOCK: usize = 3;

/// Names the new thing of this `kind` and `index`.
#[inline]
pub fn new(kind: usize, index: usize) -> Ref {
    index << 2 | kind
}

/// The number of a type that is known by it, or else its handle.
pub type TypeRef = usize;

/// A constant that may not exist yet.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NewConstant {
    pub ty: TypeRef,
    /// Those of a literal. It has none set unless it is an integer.
    pub bits: u64,
    /// `Literal`, `Undef` or `Poison`.
    pub op: Op,
}

/// Where an instruction comes from.
#[repr(u8)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Making {
    /// It is the origin's instruction, and the first of `count` in a row that move.
    Move,
    Clone,
    Create,
}

/// An instruction that is not in its place yet.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Placement {
    pub origin: Origin,
    /// The instruction that it follows, or the block that it starts. 0 is the one that was placed last.
    pub after: Ref,
    /// Only if it is created.
    pub ty: TypeRef,
    /// Its node's key; or the indices of a path, as many as its immediate says.
    pub key: u64,
    /// Its operands, in LLVM's order. A clone keeps its own where one is 0.
    pub first: u32,
    pub count: u32,
    /// The intrinsic that it calls, if it is created as such a call; else 0.
    pub intrinsic: u32,
    pub op: Op,
    pub traits: Traits,
    pub making: Making,
}

/// An operand to set. A callee is numbered as if it followed the arguments at once.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Wire {
    pub user: Ref,
    pub value: Ref,
    pub index: u32,
}

/// A successor to set, or the next case of a new switch.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Successor {
    pub terminator: Ref,
    pub to: Ref,
    /// 0 if it has none, or keeps its own.
    pub constant: Ref,
    pub index: u32,
}

/// All entries of a PHI. Among the operands, each has its value and then its block.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PhiEntries {
    pub phi: Ref,
    pub first: u32,
    pub count: u32,
}

/// A terminator that takes the loop metadata of `holder`, or loses its own if that is 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Latch {
    pub terminator: Ref,
    pub holder: Handle,
    pub frame: FrameId,
}

/// An instruction that stays, but not as it was.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Amendment {
    pub origin: Origin,
    pub traits: Traits,
}

/// A value of a debug record.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Term {
    /// 0 if it is optimized out.
    pub value: Ref,
    /// The words of the DWARF operations that are to be done to it.
    pub first: u32,
    pub count: u32,
}

/// A debug record that is new, or has another place or other values.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RecordChange {
    pub handle: Handle,
    /// The instruction that it goes before, or 0 if it is there.
    pub before: Ref,
    /// The record there that it goes before, or 0 if it goes behind them all.
    pub ahead_of: Handle,
    pub frame: FrameId,
    /// Its terms: its own values, those that their operations name, and last an assignment's address. An imported
    /// record that has none keeps its values.
    pub first: u32,
    pub count: u32,
    pub piece: Piece,
    pub kind: RecordKind,
    pub is_imported: bool,
}

/// The lists of one function.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Changes {
    pub function: Handle,
    pub personality: Handle,
    pub inferred: Effects,
    pub has_inferred: bool,
    pub frames: Span<Frame>,
    pub merges: Span<Merge>,
    pub scopes: Span<Scopes>,
    pub constants: Span<NewConstant>,
    /// For each new block, the one that it follows; or 0 if it goes to the end.
    pub blocks: Span<Ref>,
    pub placements: Span<Placement>,
    pub operands: Span<Ref>,
    pub wires: Span<Wire>,
    pub successors: Span<Successor>,
    pub phis: Span<PhiEntries>,
    pub latches: Span<Latch>,
    pub amendments: Span<Amendment>,
    pub records: Span<RecordChange>,
    pub terms: Span<Term>,
    pub words: Span<u64>,
    pub erased_records: Span<Handle>,
    /// Users come first, as a rule.
    pub erased_instructions: Span<Handle>,
    pub erased_blocks: Span<Handle>,
}

macro_rules! lists {
    ($($list:ident: $item:ty,)*) => {
        /// The lists of [`Changes`] while they grow.
        #[derive(Default)]
        pub struct Lists {
            $(pub $list: Vec<$item>,)*
        }

        impl Lists {
            /// Empties the lists into one piece of memory, which must live as long as the changes do.
            pub fn take(&mut self, definition: &Definition) -> (Changes, Vec<MaybeUninit<u64>>) {
                let Definition { header, cold, inferred, .. } = definition;
                let own = words(&cold.frames) + words(&cold.merges) + words(&cold.scopes);
                let mut memory = Vec::with_capacity(own $(+ words(&self.$list))*);
                let changes = Changes {
                    function: header.handle,
                    personality: header.personality,
                    inferred: inferred.unwrap_or_default(),
                    has_inferred: inferred.is_some(),
                    frames: store(&mut memory, &cold.frames),
                    merges: store(&mut memory, &cold.merges),
                    scopes: store(&mut memory, &cold.scopes),
                    $($list: store(&mut memory, &self.$list),)*
                };
                $(self.$list.clear();)*
                (changes, memory)
            }
        }
    };
}

lists! {
    constants: NewConstant,
    blocks: Ref,
    placements: Placement,
    operands: Ref,
    wires: Wire,
    successors: Successor,
    phis: PhiEntries,
    latches: Latch,
    amendments: Amendment,
    records: RecordChange,
    terms: Term,
    words: u64,
    erased_records: Handle,
    erased_instructions: Handle,
    erased_blocks: Handle,
}

impl Lists {
    pub fn changes_flow(&self) -> bool {
        !(self.blocks.is_empty() && self.erased_blocks.is_empty() && self.successors.is_empty())
    }
}

fn words<T>(items: &[T]) -> usize {
    size_of_val(items).div_ceil(size_of::<u64>())
}

/// Appends `items` to `memory`, which has room for them.
#[inline]
fn store<T: Copy>(memory: &mut Vec<MaybeUninit<u64>>, items: &[T]) -> Span<T> {
    const { assert!(align_of::<T>() <= align_of::<u64>()) };
    let end = memory.len() + words(items);
    assert!(end <= memory.capacity());
    // SAFETY: the room is there, it is aligned for a `T`, and any bytes may stand for a `MaybeUninit`.
    unsafe {
        let start = memory.as_mut_ptr().add(memory.len()).cast::<T>();
        start.copy_from_nonoverlapping(items.as_ptr(), items.len());
        memory.set_len(end);
        Span::of(std::slice::from_raw_parts(start, items.len()))
    }
}
