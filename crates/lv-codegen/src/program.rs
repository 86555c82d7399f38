//! Machine instructions on values, as far as the allocator sees them. It has the blocks of its legal function.

use bitflags::bitflags;
use lv_ir::{BlockId, Table, index_type};

/// Something that one instruction defines, or that can be made wherever it is needed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub u32);
index_type!(Value, "x");

/// One of at most 32 registers.
pub type Register = u8;
/// A bit for each register.
pub type Registers = u32;

/// The registers of a set, from the lowest.
#[inline]
pub fn members(mut set: Registers) -> impl Iterator<Item = Register> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as Register);
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// Which registers hold a value, and how large its slot is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// A word.
    Integer,
    /// The low word of a vector register.
    Float,
    /// All of one.
    Vector,
}

/// How a value comes about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Birth {
    /// An instruction or a block defines it.
    Defined,
    /// One instruction makes it, anywhere.
    Made,
    /// The same, and another can put it straight into a slot.
    Immediate,
    /// It lies in memory that never changes.
    Stored,
    /// Any bits will do.
    Undefined,
}

/// What an instruction does with an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Reads it from a register.
    Use,
    /// Reads it from a register or from memory.
    Anywhere,
    /// Finds it in this register.
    Fixed(Register),
    /// Finds it in the register of this result of its own.
    Tied(u8),
    /// Gives it to a parameter of the block that it jumps to.
    Argument,
    /// Only needs it to exist.
    Keep,
    /// Writes it once all is read.
    Result,
    /// Writes it while it still reads.
    EarlyResult,
    /// Leaves it in this register.
    FixedResult(Register),
    /// It is a parameter of the block, which belongs to no instruction.
    Parameter,
}

impl Role {
    /// Whether it defines the value.
    #[inline]
    pub fn defines(self) -> bool {
        matches!(self, Self::Result | Self::EarlyResult | Self::FixedResult(_) | Self::Parameter)
    }
}

/// A value that an instruction names.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "their types say it")]
pub struct Operand {
    pub value: Value,
    pub role: Role,
}

bitflags! {
    /// What is special about an instruction.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Habits: u8 {
        /// Values that live on in what it clobbers are saved around it.
        const CALLS = 1;
        /// It is where such a call goes on if it unwinds.
        const LANDS = 1 << 1;
        /// It reads the flags that an earlier instruction set.
        const READS_FLAGS = 1 << 2;
        /// Its first operand had best share the register of its second.
        const COPIES = 1 << 3;
    }
}

/// A machine instruction.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    /// Where it starts in [`Program::operands`].
    pub first: u32,
    /// How many it has.
    pub count: u32,
    /// The registers that it may change, and unless it calls those that it has fixed.
    pub clobbers: Registers,
    /// Which of the target's own records says the rest.
    pub detail: u32,
    /// What is special about it.
    pub habits: Habits,
}

/// A basic block, whose last instruction leaves it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Block {
    /// Its first instruction.
    pub first: u32,
    /// Its last one.
    pub last: u32,
    /// Where its parameters start in [`Program::operands`].
    pub first_parameter: u32,
    /// How many it has.
    pub parameters: u32,
}

/// A function after selection.
#[derive(Default)]
pub struct Program {
    /// By value.
    pub values: Table<Value, (Class, Birth)>,
    /// In the order of the blocks.
    pub instructions: Table<u32, Instruction>,
    /// Theirs, and the blocks' parameters.
    pub operands: Table<u32, Operand>,
    /// The blocks.
    pub blocks: Table<BlockId, Block>,
}

impl Program {
    /// The operands of instruction `i`, with their indices.
    #[inline]
    pub fn operands_of(&self, i: u32) -> impl Iterator<Item = (u32, Operand)> + Clone {
        let Instruction { first, count, .. } = self.instructions[i];
        (first..).zip(self.operands.run(first, count).iter().copied())
    }

    /// The parameters of block `b`.
    #[inline]
    pub fn parameters(&self, b: BlockId) -> &[Operand] {
        self.operands.run(self.blocks[b].first_parameter, self.blocks[b].parameters)
    }

    /// Whether an instruction or a block defines `v`.
    #[inline]
    pub fn is_defined(&self, v: Value) -> bool {
        self.values[v].1 == Birth::Defined
    }
}

/// The registers that a function may use.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    /// For integers, in the order of preference.
    pub integers: Registers,
    /// For floating-point numbers and vectors.
    pub vectors: Registers,
    /// Those that a call leaves alone, and that cost a save and a restore to use.
    pub preserved: Registers,
}

impl Machine {
    /// Those for `class`.
    #[inline]
    pub fn registers(&self, class: Class) -> Registers {
        if class == Class::Integer { self.integers } else { self.vectors }
    }
}
