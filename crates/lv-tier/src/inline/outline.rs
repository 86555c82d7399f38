//! A function as the inliner sees it: what each instruction costs, and what it does to memory.
//!
//! `lv-llvm/shim/outline.h` is the other half.

/// What an instruction does, as far as its cost goes.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the first are LLVM's instructions and predicates")]
pub enum Action {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    Eq,
    Ne,
    Ult,
    Ule,
    Slt,
    Sle,
    /// `trunc` or `zext`.
    Resize,
    SignExtend,
    Select,
    Phi,
    /// `getelementptr`.
    Offset,
    /// Gives bits another type or place, which takes no machine instruction.
    Rename,
    /// Any other computation without an effect.
    Compute,
    /// `llvm.is.constant`.
    IsConstant,
    Alloca,
    /// A load that is neither atomic nor volatile.
    Load,
    /// Such a store, of operand 0 to operand 1.
    Store,
    /// An assumption, a lifetime marker or the like.
    Marker,
    /// Anything else with an effect, but for a real call.
    Builtin,
    /// Its last operand is the callee.
    Call,
    /// A terminator that picks an edge.
    Test,
    /// Any other terminator.
    Leave,
}

/// Bits that say what an instruction or a function does: at large, or through one pointer.
pub mod effect {
    /// Reads memory that the program can name.
    pub const READS: u8 = 1;
    /// Writes such memory.
    pub const WRITES: u8 = 1 << 1;
    /// May unwind.
    pub const MAY_UNWIND: u8 = 1 << 4;
    /// May run for ever, or end the program.
    pub const MAY_NOT_RETURN: u8 = 1 << 5;
    /// Of a pointer: something of it may be kept, or seen.
    pub const CAPTURES: u8 = 1 << 6;
    /// Of a pointer: the instruction's result is based on it.
    pub const FLOWS_ON: u8 = 1 << 7;
}

/// An instruction.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// What it does.
    pub action: Action,
    /// Bits from [`effect`], apart from what it does through operands. Bits 2 and 3 are reads and writes of
    /// memory that the program cannot name.
    pub effects: u8,
    /// The bits of its result if that is a pointer or an integer of up to 64, and else 0.
    pub width: u8,
    /// The same for its first operand.
    pub operand_width: u8,
    first_operand: u32,
    operands: u32,
}
crate::assert_layout!(Step, 12, operands, 8);

/// Where a value comes from.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The step of this number.
    Step,
    /// The parameter of this number.
    Parameter,
    /// The number itself. A null pointer is 0.
    Integer,
    /// The address of a function or a variable.
    Address,
    /// The address of a constant.
    ConstantData,
    /// Any other constant.
    Constant,
    /// Of a call's argument: it points into the caller's frame.
    Slot,
    /// Anything.
    Unknown,
}

/// One use of a value.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    /// See [`Source`].
    pub number: u64,
    /// In a PHI: the block from which it comes.
    pub block: u32,
    /// What it is.
    pub source: Source,
    /// Bits from [`effect`].
    pub effects: u8,
}
crate::assert_layout!(Operand, 16, effects, 13);

/// A basic block.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Block {
    first_step: u32,
    steps: u32,
    first_edge: u32,
    edges: u32,
    /// It starts with an exception pad, or ends in `unreachable`.
    pub is_cold: bool,
}
crate::assert_layout!(Block, 20, is_cold, 16);

impl Block {
    /// The numbers of its steps.
    pub fn steps(&self) -> std::ops::Range<usize> {
        self.first_step as usize..(self.first_step + self.steps) as usize
    }
}

/// An edge of the control flow graph.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// The value of the test that picks it, if `has_case`.
    pub case: u64,
    /// The block that it enters.
    pub to: u32,
    /// Without a case, it is the default.
    pub has_case: bool,
}
crate::assert_layout!(Edge, 16, has_case, 12);

/// The blocks that the entry reaches, in reverse postorder.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// The instructions, in block order.
    pub steps: Vec<Step>,
    /// Their operands.
    pub operands: Vec<Operand>,
    /// The blocks.
    pub blocks: Vec<Block>,
    /// The edges, by source.
    pub edges: Vec<Edge>,
    /// How many parameters it has.
    pub parameters: usize,
}

impl Outline {
    /// The operands of `step`, other than blocks.
    pub fn operands_of(&self, step: &Step) -> &[Operand] {
        &self.operands[step.first_operand as usize..][..step.operands as usize]
    }

    /// The edges that leave `block`.
    pub fn edges_of(&self, block: &Block) -> &[Edge] {
        &self.edges[block.first_edge as usize..][..block.edges as usize]
    }

    /// Whether a call of it is over soon: it has no loop, and calls nothing on its usual paths.
    pub fn is_brief(&self) -> bool {
        let calls = |block: &Block| self.steps[block.steps()].iter().any(|step| step.action == Action::Call);
        !self.has_loop() && !self.blocks.iter().any(|block| !block.is_cold && calls(block))
    }

    /// Whether its blocks form a cycle.
    pub fn has_loop(&self) -> bool {
        self.blocks.iter().zip(0..).any(|(block, b)| self.edges_of(block).iter().any(|edge| edge.to <= b))
    }
}
