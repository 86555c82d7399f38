//! A finished function, as the host is to build it.

use lv_codegen::program::{Class, Register};
use lv_ir::Handle;

use crate::opcodes::Opcode;
use crate::registers::{RegisterName, Width};

/// In place of a block's number.
pub const NO_BLOCK: u32 = 0xffff_ffff;

/// What kind of operand it is.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Its referent itself.
    Plain,
    /// A register that is read.
    Read,
    /// One that is written.
    Written,
    /// One that is read, and that the instruction does not spell out.
    Implied,
    /// One that is written so, and to no end.
    Clobbered,
    /// Memory, at its referent plus its registers.
    Memory,
}

/// What an operand's value is.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    /// Itself.
    Number,
    /// One of [`Code::blocks`].
    Block,
    /// One of [`Code::objects`].
    Object,
    /// One of [`Code::constants`].
    Constant,
    /// One of [`Code::tables`].
    Table,
    /// The handle of a symbol.
    Global,
    /// The address of a symbol's name, which is static.
    Library,
    /// The handle of a block's address.
    Label,
    /// The handle of a type of exception, which stands for its number.
    TypeNumber,
}

/// What the linker makes of a symbol.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "they have the assembler's names")]
pub enum Relocation {
    None,
    Plt,
    Gotpcrel,
    Tpoff,
    Gottpoff,
    Tlsgd,
}

/// An operand. That of a statement about a variable adds its offset last, and has the value's bytes as its scale.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    /// See `referent`.
    pub value: u64,
    /// Added to that.
    pub offset: i32,
    /// The register, or that of an address.
    pub base: RegisterName,
    /// That which an address scales.
    pub index: RegisterName,
    /// That of an address.
    pub segment: RegisterName,
    /// See `index`.
    pub scale: u8,
    /// What it is.
    pub shape: Shape,
    /// What `value` is.
    pub referent: Referent,
    /// For a symbol.
    pub relocation: Relocation,
}

impl Operand {
    #[inline]
    pub(crate) fn plain(referent: Referent, value: u64) -> Self {
        let (none, relocation) = (RegisterName::NONE, Relocation::None);
        Self {
            value,
            offset: 0,
            base: none,
            index: none,
            segment: none,
            scale: 1,
            shape: Shape::Plain,
            referent,
            relocation,
        }
    }

    #[inline]
    pub(crate) fn number(number: i64) -> Self {
        Self::plain(Referent::Number, number as u64)
    }

    #[inline]
    pub(crate) fn named(shape: Shape, base: RegisterName) -> Self {
        Self { shape, base, ..Self::number(0) }
    }

    #[inline]
    pub(crate) fn read(register: Register, width: Width) -> Self {
        Self::named(Shape::Read, RegisterName::of(register, width))
    }

    #[inline]
    pub(crate) fn written(register: Register, width: Width) -> Self {
        Self::named(Shape::Written, RegisterName::of(register, width))
    }

    /// So many bytes into an object of the frame.
    #[inline]
    pub(crate) fn in_object(object: u32, offset: i32) -> Self {
        Self { shape: Shape::Memory, offset, ..Self::plain(Referent::Object, object.into()) }
    }

    /// So many bytes behind where `register` points.
    pub(crate) fn behind(register: Register, offset: i32) -> Self {
        Self { offset, ..Self::named(Shape::Memory, RegisterName::of(register, Width::Quad)) }
    }

    /// The memory at this symbol, from the instruction's own address.
    #[inline]
    pub(crate) fn relative(self) -> Self {
        Self { shape: Shape::Memory, base: RegisterName::RIP, ..self }
    }
}

/// A machine instruction.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    /// The host's instruction whose location it has, or 0. For a statement about a variable, its record.
    pub source: Handle,
    /// The block that it unwinds to, or [`NO_BLOCK`].
    pub pad: u32,
    /// What it does.
    pub opcode: Opcode,
    /// How many of the next operands are its own.
    pub operands: u16,
}

/// A basic block.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Block {
    /// The host's landing pad that it starts, or 0.
    pub pad: Handle,
    /// The host's block whose address it has, or 0.
    pub label: Handle,
    /// How many of the next instructions are its own.
    pub instructions: u32,
    /// The same for the successors.
    pub successors: u32,
    /// The logarithm of its alignment.
    pub alignment: u8,
    /// It goes without that if it takes more padding, in bytes. 0 allows any.
    pub most_padding: u8,
}

/// Why a frame has an object.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// For variables.
    Variable,
    /// For the stack's guard.
    Guard,
    /// For the allocator.
    Spill,
    /// The caller has put it there.
    Incoming,
}

/// Some bytes of the stack.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Object {
    /// How many.
    pub size: u32,
    /// For an incoming one: how far it lies behind the first argument on the stack.
    pub offset: i32,
    /// The logarithm of its alignment.
    pub alignment: u8,
    /// See [`Host::protection`](lv_codegen::host::Host::protection).
    pub protection: u8,
    /// Why it is there.
    pub purpose: Purpose,
}

impl Object {
    pub(crate) fn new(purpose: Purpose, size: u32, alignment: u8) -> Self {
        Self { size, offset: 0, alignment, protection: 0, purpose }
    }

    pub(crate) fn spill(class: Class) -> Self {
        if class == Class::Vector {
            Self::new(Purpose::Spill, 16, 4)
        } else {
            Self::new(Purpose::Spill, 8, 3)
        }
    }
}

/// Bytes that the code reads, aligned to their size.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Pooled {
    /// The low ones first.
    pub words: [u64; 2],
    /// 8 or 16.
    pub bytes: u32,
}

/// A variable that lies in the frame throughout.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Home {
    /// The host's debug record.
    pub record: Handle,
    /// One of [`Code::objects`].
    pub object: u32,
    /// How far into that.
    pub offset: i32,
}

/// What the host must know to lay out the frame.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Frame {
    pub has_calls: bool,
    pub has_tail_calls: bool,
    pub is_dynamic: bool,
    pub gives_address: bool,
    /// The code keeps values in the register of the frame pointer.
    pub may_use_pointer: bool,
    /// Indirect calls may come in.
    pub marks_entry: bool,
}

/// One function. Its first block is the entry.
#[derive(Clone, Debug, Default)]
pub struct Code {
    /// In their final order.
    pub blocks: Vec<Block>,
    /// Theirs.
    pub successors: Vec<u32>,
    /// Theirs.
    pub instructions: Vec<Instruction>,
    /// Theirs.
    pub operands: Vec<Operand>,
    /// Those of the frame.
    pub objects: Vec<Object>,
    /// What it reads.
    pub constants: Vec<Pooled>,
    /// The jump tables in a row, each ended by [`NO_BLOCK`].
    pub tables: Vec<u32>,
    /// For the debugger.
    pub homes: Vec<Home>,
    /// For the host's frame.
    pub frame: Frame,
    /// The patterns that were used, if the order was audited.
    pub patterns: Vec<u32>,
}
