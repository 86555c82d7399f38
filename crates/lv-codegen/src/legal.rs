//! A function whose values each fit a register, and whose operations a machine has.
//!
//! Its nodes are those of `lv-ir`, so that the matcher reads them as it reads any. An integer has 1, 8, 16, 32 or 64
//! bits. One of 1 bit fills a byte with 0 or 1; any other leaves the rest of its register undefined.

use lv_ir::{Block as Span, BlockId, Detail, Function, Handle, Node, NodeId, Op, Table, Traits, Type, Word};

use crate::host::{Passing, Requests, Symbol};

/// An integer of 64 bits, or an address.
pub const WORD: Type = Type::integer(64);
/// An integer of 32 bits.
pub const HALF: Type = Type::integer(32);
/// An integer of 8 bits.
pub const BYTE: Type = Type::integer(8);
/// A `float`.
pub const SINGLE: Type = Type::other(0);
/// A `double`.
pub const DOUBLE: Type = Type::other(1);
/// 128 bits, of which a shorter vector takes the low ones.
pub const VECTOR: Type = Type::other(2);

/// What a vector is made of, or a floating-point number is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Lane {
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl Lane {
    /// The integer of so many `bits`.
    pub fn integer(bits: u32) -> Option<Self> {
        [Self::I8, Self::I16, Self::I32, Self::I64].into_iter().find(|lane| lane.bits() == bits)
    }

    /// Its size.
    pub fn bits(self) -> u32 {
        [8, 16, 32, 64, 32, 64][self as usize]
    }

    /// Whether it is a floating-point number.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// The type of one alone.
    pub fn scalar(self) -> Type {
        match self {
            Self::F32 => SINGLE,
            Self::F64 => DOUBLE,
            _ => Type::integer(self.bits()),
        }
    }
}

/// A question about two floating-point numbers. All but the last are false of a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum FloatTest {
    Equal,
    Less,
    AtMost,
    LessOrGreater,
    Unordered,
}

/// What is done to each lane of a vector, or to a floating-point number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the others' names say it")]
pub enum LaneOp {
    Add,
    Sub,
    Mul,
    Div,
    Sqrt,
    /// The first operand if it is less, and else the second.
    Min,
    /// The first operand if it is greater, and else the second.
    Max,
    /// An integer operation that is none of the others.
    Integer(Op),
    /// The whole product of each lane's low 32 bits.
    MulLowHalves,
    /// The first two operands' product plus the third, rounded once.
    MulAdd,
    /// To an integer: the nearest (0), down (1), up (2), towards zero (3), or by the current mode (4).
    Round(u8),
    And,
    /// The second operand without the bits of the first.
    AndNot,
    Or,
    Xor,
    /// A shift by a constant.
    Shift(Op, u8),
    /// All ones where the test holds or, with `true`, where it fails.
    Test(FloatTest, bool),
    Equal,
    /// With signs.
    Greater,
    /// The lanes of the two operands' low halves in turn, or with `true` of their high ones.
    Interleave(bool),
    /// Four lanes of 32 bits, each named by two bits: two of the first operand, then two of the second.
    Pick(u8),
    /// The same among the low four lanes of 16 bits of one operand.
    PickLow(u8),
    /// For each byte of the second operand, the byte of the first that it numbers, or zero if its top bit is set.
    PickBytes,
    /// Gives an integer with the highest bit of each lane.
    Signs,
    /// Gives a lane of 16 bits.
    Extract(u8),
    /// Replaces a lane of 16 bits with the second operand.
    Insert(u8),
    /// From signed integers, whole registers of them or one.
    FromInteger,
    /// To such integers, towards zero.
    ToInteger,
    /// From the other kind of floating-point number.
    Convert,
}

/// What a node of `Op::Other` or `Op::Exit` does. With several results, the nodes of `Op::Extract` that follow it
/// are those.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Special {
    /// Gives the parameters, by this one of the [`Legal::calls`].
    Entry(u32),
    /// Takes the callee, and then the arguments.
    Call(u32),
    /// A call that ends the function, which returns the same.
    TailCall(u32),
    /// Takes the results.
    Return,
    /// Goes to the address that it takes.
    ComputedGoto,
    /// Gives an exception and its selector.
    Landing,
    /// Inline assembly, with this one of the [`Legal::constraints`].
    Assembly(u32),
    /// See [`LaneOp`].
    Lanes(LaneOp, Lane),
    /// An operation of the target's own on vectors.
    Native(u16),
    /// Gives a condition.
    FloatTest(FloatTest),
    /// Gives both halves of a product, with signs or without.
    MulWide(bool),
    /// Gives a quotient and a remainder, with signs or without.
    Divide(bool),
    /// `Op::Add`, `Op::Sub`, `Op::Ult` or `Op::Slt` on two pairs of a low and a high half.
    Wide(Op),
    /// The number of the highest bit that is set, if any is.
    HighestBit,
    /// Stores its second operand atomically, and gives what was there.
    Exchange,
    /// Adds it atomically, and gives what was there.
    FetchAdd,
    /// Applies an operation to memory atomically.
    Update(Op),
    /// Takes an address, the value expected and the new one. Gives what was there, and whether that was expected.
    CompareExchange,
    /// Orders all accesses.
    Fence,
    /// Gives the address of a thread's own variable, whose symbol it takes.
    ThreadLocal,
    /// Gives the number by which landing pads know a type.
    TypeNumber(Handle),
    /// Gives the stack pointer.
    StackPointer,
    /// Sets it.
    SetStackPointer,
    /// Gives the frame pointer.
    FrameAddress,
    /// Gives the address that the function returns to.
    ReturnAddress,
    /// Gives the value that guards stacks.
    StackGuard,
    /// Fills in a `va_list`.
    StartArguments,
    /// Stops the program. A sanitizer's has a number.
    Trap(Option<u8>),
    /// Stops in a debugger.
    Breakpoint,
    /// Fetches what lies at an address, to be kept from 0 (not) to 3 (long).
    Prefetch(u8),
    /// Tells the processor of a busy wait.
    Pause,
    /// Keeps its operands alive until here.
    Keep,
    /// A slot is needed from here on or, with `false`, no longer.
    Lifetime(u32, bool),
}

/// What a node that is no instruction stands for, unless it is a literal or undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Leaf {
    /// The address of a symbol.
    Symbol(Symbol),
    /// So many bytes into one of the [`Legal::slots`].
    Slot(u32, i32),
    /// A floating-point number or a vector.
    Bits(u128),
}

/// A call, or the function's own entry.
#[derive(Clone, Copy, Debug, Default)]
pub struct Call {
    /// Where the arguments start in [`Legal::passings`].
    pub first_passing: u32,
    /// It takes any number of arguments.
    pub is_variadic: bool,
    /// It is a tail call that must be one.
    pub is_mandatory: bool,
    /// It may come back a second time.
    pub returns_twice: bool,
    /// It unwinds to its block's last target.
    pub is_invoke: bool,
}

/// A variable on the stack.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slot {
    /// In bytes.
    pub size: u32,
    /// The logarithm of its alignment.
    pub alignment: u8,
    /// See [`Host::protection`](crate::host::Host::protection).
    pub protection: u8,
    /// It holds the stack's guard.
    pub is_guard: bool,
}

/// A basic block. Only a jump has arguments, which are its operands.
#[derive(Clone, Copy, Debug, Default)]
pub struct Block {
    /// Its first node. The parameters come first.
    pub first: NodeId,
    /// How many it has.
    pub parameters: u32,
    /// Its last node.
    pub terminator: NodeId,
    /// Where it starts in [`Legal::targets`].
    pub first_target: u32,
    /// A branch has the one for true first. An invoke's landing pad follows the target of its jump.
    pub targets: u32,
    /// The host's landing pad that it starts, or 0.
    pub pad: Handle,
    /// The host's block whose address it has, or 0.
    pub label: Handle,
    /// It calls a function that is seldom called.
    pub is_cold: bool,
}

/// Where an edge goes.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// The block.
    pub to: BlockId,
    /// How often it is thought to be taken, against its siblings.
    pub weight: f32,
}

/// A variable gets a value, or loses the one it had.
#[derive(Clone, Copy, Debug)]
pub struct Note {
    /// The host's debug record.
    pub record: Handle,
    /// The node that it stands before.
    pub before: NodeId,
    /// A number for the variable, in its frame.
    pub variable: u32,
    /// A number for the frame. The function's own is 0.
    pub frame: u32,
    /// The bits of the variable that it describes.
    pub bits: (u32, u32),
    /// Where its values start in [`Legal::shown`].
    pub first: u32,
    /// How many it has; 0 if any is gone.
    pub count: u32,
    /// The variable is just its one value.
    pub is_plain: bool,
}

/// The function. Its blocks are in reverse postorder, and a node comes after its operands.
#[derive(Default)]
pub struct Legal {
    /// Only the nodes, operands and details. A node without `Traits::REMOVABLE` stays where it is.
    pub graph: Function,
    /// By node: the host's instruction whose location it has, or 0.
    pub sources: Table<NodeId, Handle>,
    /// By node: how many live nodes use it.
    pub uses: Table<NodeId, u32>,
    /// By the key of a node that has one.
    pub specials: Table<u32, Special>,
    /// By the key of a node of `Op::Foreign`.
    pub leaves: Table<u32, Leaf>,
    /// The first is the entry.
    pub blocks: Table<BlockId, Block>,
    /// Their edges.
    pub targets: Table<u32, Target>,
    /// By the key of a node of `Op::Switch`: where each value of its operand leads.
    pub tables: Table<u32, Vec<BlockId>>,
    /// The calls.
    pub calls: Table<u32, Call>,
    /// How their arguments are passed.
    pub passings: Table<u32, Passing>,
    /// The parts of its own result.
    pub returned: Vec<Type>,
    /// Those of inline assembly.
    pub constraints: Table<u32, String>,
    /// The variables on the stack.
    pub slots: Table<u32, Slot>,
    /// What is asked of its code.
    pub requests: Requests,
    /// It moves the stack pointer by amounts that vary.
    pub has_dynamic_stack: bool,
    /// It asks for the frame pointer.
    pub needs_frame_address: bool,
    /// It calls a function that may come back twice.
    pub returns_twice: bool,
    /// In the order of the nodes.
    pub notes: Vec<Note>,
    /// Their values.
    pub shown: Table<u32, NodeId>,
    /// A record for each variable that lies so far into a slot throughout.
    pub homes: Vec<(Handle, u32, i32)>,
    /// A block, and an inlined frame that has code in it. They are in the order of the blocks.
    pub frames: Vec<(BlockId, u32)>,
}

impl Legal {
    /// Empties it and keeps its memory.
    pub fn clear(&mut self) {
        macro_rules! clear {
            ($($table:ident)*) => { $(self.$table.clear();)* };
        }
        clear!(graph sources uses specials leaves blocks targets tables calls passings returned constraints slots notes shown
            homes frames);
        (self.has_dynamic_stack, self.needs_frame_address, self.returns_twice) = (false, false, false);
    }

    /// Node `n`.
    #[inline]
    pub fn node(&self, n: NodeId) -> &Node {
        &self.graph.nodes[n]
    }

    /// The type of node `n`.
    #[inline]
    pub fn type_of(&self, n: NodeId) -> Type {
        self.node(n).ty
    }

    /// The operands of node `n`.
    #[inline]
    pub fn operands(&self, n: NodeId) -> &[NodeId] {
        self.graph.operands_of(self.node(n))
    }

    /// Its operand `k`.
    #[inline]
    pub fn operand(&self, n: NodeId, k: u32) -> NodeId {
        self.graph.operands[self.node(n).first + k]
    }

    /// The bits of `n`, if it is a literal.
    #[inline]
    pub fn literal(&self, n: NodeId) -> Option<Word> {
        self.graph.literal(n)
    }

    /// The same as a signed number.
    #[inline]
    pub fn signed_literal(&self, n: NodeId) -> Option<i64> {
        self.literal(n).map(|bits| signed(bits, self.type_of(n).width()))
    }

    /// What `n` does, if it is special.
    #[inline]
    pub fn special(&self, n: NodeId) -> Option<Special> {
        let node = self.node(n);
        matches!(node.op, Op::Other | Op::Exit).then(|| self.specials[node.key])
    }

    /// What `n` stands for, if it is such a leaf.
    #[inline]
    pub fn leaf(&self, n: NodeId) -> Option<Leaf> {
        let node = self.node(n);
        (node.op == Op::Foreign).then(|| self.leaves[node.key])
    }

    /// The results of `n`, which has several.
    pub fn results(&self, n: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        (n.0 + 1..self.graph.nodes.count()).map(NodeId).take_while(|&it| self.node(it).op == Op::Extract)
    }

    /// The edges that leave block `b`.
    #[inline]
    pub fn targets_of(&self, b: BlockId) -> &[Target] {
        self.targets.run(self.blocks[b].first_target, self.blocks[b].targets)
    }

    /// Its live nodes as a snapshot that any backend accepts, with the node that each instruction stands for.
    ///
    /// It has one block, and of what the matcher does not look at only the operands.
    pub fn snapshot(&self) -> (Function, Vec<NodeId>) {
        let is_live = |n: &NodeId| self.uses[*n] != 0 || !self.node(*n).traits.contains(Traits::REMOVABLE);
        let (leaves, instructions): (Vec<_>, Vec<_>) =
            self.graph.nodes.ids().filter(is_live).partition(|&n| self.node(n).op.is_leaf());
        let (mut function, terminator) = (Function::default(), NodeId(instructions.len() as u32));
        let mut numbers: Table<NodeId, NodeId> = vec![NodeId::NONE; self.graph.nodes.len()].into();
        for (&n, number) in instructions.iter().zip(0..).chain(leaves.iter().zip(terminator.0 + 3..)) {
            numbers[n] = NodeId(number);
        }
        for &n in &instructions {
            let Node { op, ty, .. } = *self.node(n);
            let op = if op.is_arithmetic() { op } else { Op::Other };
            let (first, live) = (function.operands.end(), self.operands(n).iter().map(|&v| numbers[v]));
            function.operands.extend(live.filter(|v| v.is_some()));
            let count = function.operands.end() - first;
            function.nodes.push(Node { op, ty, first, count, ..Node::default() });
        }
        function.nodes.push(Node { op: Op::Unreachable, ..Node::default() });
        function.blocks.push(Span { terminator, ..Span::default() });
        let truths = [0, 1].map(|bit| (Type::BOOL, Some(bit)));
        for (ty, bits) in truths.into_iter().chain(leaves.iter().map(|&n| (self.type_of(n), self.literal(n))))
        {
            let mut leaf = Node::leaf(bits.map_or(Op::Foreign, |_| Op::Literal), ty);
            leaf.detail = bits.map_or(leaf.detail, |bits| function.details.add(Detail::range(bits, bits)));
            function.nodes.push(leaf);
        }
        (function, instructions)
    }
}

/// The low `width` of `bits` as a signed number.
#[inline]
pub fn signed(bits: Word, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}
