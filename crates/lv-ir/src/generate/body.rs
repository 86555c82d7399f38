//! Fills a generated graph with instructions in SSA form.

use super::Random;
use super::graph::Sketch;
use crate::{
    BlockId, BlockTraits, Builder, Detail, Edge, Function, Node, NodeId, Op, SlotId, Traits, Type, Word, span,
};

const OPAQUE: Traits = Traits::empty();
const HARMLESS: Traits = Traits::MERGEABLE.union(Traits::REMOVABLE);
const PLAIN: Traits = HARMLESS.union(Traits::PURE).union(Traits::CHEAP);

struct Filler<'a> {
    sketches: &'a [Sketch],
    random: &'a mut Random,
    builder: Builder,
    /// The integers that this function uses, from the narrowest.
    integers: Vec<Type>,
    /// The block whose values are at hand.
    block: BlockId,
}

pub fn fill(sketches: &[Sketch], widest: u32, random: &mut Random) -> Function {
    let widest = widest.clamp(2, Type::WIDEST.width());
    let mut integers = [1, 2 + random.below(widest as usize - 1) as u32, widest].map(Type::integer).to_vec();
    integers.dedup();
    let mut filler =
        Filler { sketches, random, builder: Builder::default(), integers, block: BlockId::ENTRY };
    let mut entered = vec![false; sketches.len()];
    sketches.iter().flat_map(|sketch| &sketch.successors).for_each(|&to| entered[to] = true);
    (0..sketches.len()).for_each(|b| filler.block(b, entered[b]));
    filler.rows();
    filler.builder.finish()
}

impl Filler<'_> {
    fn block(&mut self, b: usize, entered: bool) {
        let sketch = &self.sketches[b];
        self.block = self.builder.start_block(sketch.traits);
        for _ in 0..if entered { sketch.phis } else { 0 } {
            let ty = self.any_type();
            self.push(Op::Phi, HARMLESS, ty, 0, &[]);
        }
        if sketch.traits.contains(BlockTraits::PAD) {
            self.push(Op::Other, Traits::CLOBBERS, Type::VOID, 0, &[]);
        }
        if sketch.strict && sketch.successors.is_empty() {
            self.chain(sketch.instructions);
        } else {
            (0..sketch.instructions).for_each(|_| self.instruction());
        }
        self.terminator(sketch);
    }

    fn chain(&mut self, length: usize) {
        let ty = self.widest();
        let mut link = self.literal(ty, 1);
        for _ in 0..length {
            let (op, step) = (self.random.pick(&[Op::Add, Op::Xor]), self.random.bits());
            let step = self.literal(ty, step & 0xff);
            link = self.push(op, PLAIN | Traits::COMMUTES, ty, 0, &[link, step]);
        }
    }

    fn terminator(&mut self, sketch: &Sketch) {
        let (mut traits, mut cases, ty) = (OPAQUE, Vec::new(), self.widest());
        let operands = match sketch.terminator {
            Op::Branch if sketch.strict => {
                let (unknown, bound) = (self.builder.shared(Op::Argument, ty, 0), Word::from(self.block.0));
                let bound = self.literal(ty, bound);
                vec![self.push(Op::Ne, PLAIN | Traits::COMMUTES, Type::BOOL, 0, &[unknown, bound])]
            }
            Op::Branch if self.random.chance(70) => vec![self.compare()],
            Op::Branch => vec![self.value(Type::BOOL)],
            Op::Switch => {
                let count = sketch.successors.len() as Word - 1;
                let ty = if count > ty.greatest() { Type::integer(32) } else { ty };
                cases = (0..count).map(|case| self.literal(ty, case)).collect();
                vec![if sketch.strict { self.builder.shared(Op::Argument, ty, 1) } else { self.value(ty) }]
            }
            Op::Invoke | Op::Exit => {
                let certain = sketch.terminator == Op::Invoke && self.random.chance(40);
                traits = Traits::CLOBBERS | if certain { Traits::CANNOT_UNWIND } else { OPAQUE };
                let last = self
                    .at_hand(self.block)
                    .next_back()
                    .filter(|&n| self.builder.function.nodes[n].ty != Type::VOID);
                vec![last.unwrap_or(Builder::FALSE), self.value(ty)]
            }
            _ => Vec::new(),
        };
        for (index, &to) in sketch.successors.iter().enumerate() {
            let case = index.checked_sub(1).and_then(|k| cases.get(k)).copied().unwrap_or(NodeId::NONE);
            self.builder.add_edge(BlockId(to as u32), case, &[]);
        }
        self.push(sketch.terminator, traits, Type::VOID, 0, &operands);
    }

    fn instruction(&mut self) {
        let ty = self.random.pick(&self.integers);
        match self.random.below(100) {
            0..14 => self.repeat(),
            14..42 => self.arithmetic(ty),
            42..48 => _ = self.compare(),
            48..54 => {
                let from = self.random.pick(&self.integers);
                let op = if from > ty { Op::Trunc } else { self.random.pick(&[Op::Zext, Op::Sext]) };
                self.apply(if from == ty { Op::Freeze } else { op }, PLAIN, ty, &[from]);
            }
            54..58 => _ = self.apply(Op::Select, PLAIN, ty, &[Type::BOOL, ty, ty]),
            58..64 => self.intrinsic(ty),
            64..72 => {
                let (base, offset) = (self.value(Type::POINTER), self.random.below(3) as u32 * 8);
                let traits = PLAIN | self.random.pick(&[OPAQUE, Traits::FLAGGED | Traits::NUW]);
                self.push(Op::Offset, traits, Type::POINTER, offset, &[base]);
            }
            72..83 => {
                let (ty, pointer) = (self.any_type(), self.value(Type::POINTER));
                let load = self.push(Op::Load, HARMLESS, ty, ty.0.min(64).div_ceil(8), &[pointer]);
                if self.random.chance(10) {
                    let range = self.builder.function.details.add(Detail::range(1, ty.greatest().min(9)));
                    let node = &mut self.builder.function.nodes[load];
                    (node.detail, node.traits) = (range, node.traits | Traits::ANNOTATED);
                }
            }
            83..91 => {
                let operands = [self.value(ty), self.value(Type::POINTER)];
                self.push(Op::Store, Traits::CLOBBERS, Type::VOID, ty.width().div_ceil(8), &operands);
            }
            91..93 if self.block == BlockId::ENTRY => {
                _ = self.push(Op::Alloca, Traits::REMOVABLE, Type::POINTER, 0, &[])
            }
            91..93 => _ = self.apply(Op::Assume, OPAQUE, Type::VOID, &[Type::BOOL]),
            _ => {
                let (traits, other) = (
                    self.random.pick(&[Traits::CLOBBERS, Traits::CLOBBERS, OPAQUE, HARMLESS]),
                    self.any_type(),
                );
                self.apply(Op::Other, traits, ty, &[ty, other]);
            }
        }
    }

    /// A copy of an instruction at hand, for numbering to find.
    fn repeat(&mut self) {
        let Some(earlier) = self.nearby() else { return };
        let node = self.builder.function.nodes[earlier];
        if node.traits.contains(Traits::MERGEABLE) && node.op != Op::Phi {
            let mut operands = self.builder.function.operands_of(&node).to_vec();
            if node.traits.contains(Traits::COMMUTES) && self.random.chance(50) {
                operands.swap(0, 1);
            }
            let copy = self.push(node.op, node.traits, node.ty, node.key, &operands);
            self.builder.function.nodes[copy].detail = node.detail;
        }
    }

    fn arithmetic(&mut self, ty: Type) {
        let op = self.any_op(Op::is_binary);
        let mut traits = if op.is_division() { Traits::PURE | HARMLESS } else { PLAIN };
        if op.commutes() {
            traits |= Traits::COMMUTES;
        }
        if matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Shl) {
            traits |= self.random.pick(&[OPAQUE, OPAQUE, Traits::FLAGGED, Traits::FLAGGED | Traits::NUW]);
        }
        self.apply(op, traits, ty, &[ty, ty]);
    }

    fn compare(&mut self) -> NodeId {
        let op = self.random.pick(&[Op::Eq, Op::Eq, Op::Eq, Op::Ne, Op::Ult, Op::Ule, Op::Slt, Op::Sle]);
        let traits =
            if op.is_equality() { Traits::COMMUTES } else { self.random.pick(&[OPAQUE, Traits::MIRRORED]) };
        let ty = self.any_type();
        self.apply(op, PLAIN | traits, Type::BOOL, &[ty, ty])
    }

    fn intrinsic(&mut self, ty: Type) {
        let op = self.any_op(|op| op.is_intrinsic() && !matches!(op, Op::Ucmp | Op::Scmp));
        match op {
            Op::Bswap if !ty.width().is_multiple_of(16) => {}
            Op::IsConstant => _ = self.apply(op, HARMLESS, Type::BOOL, &[ty]),
            Op::Abs | Op::Ctpop | Op::Ctlz | Op::Cttz | Op::Bswap | Op::Bitreverse => {
                _ = self.apply(op, HARMLESS, ty, &[ty])
            }
            Op::Fshl | Op::Fshr => _ = self.apply(op, HARMLESS, ty, &[ty, ty, ty]),
            _ if op.reports_overflow() => {
                let pair = self.apply(op, HARMLESS, Type::other(ty.width()), &[ty, ty]);
                self.push(Op::Extract, PLAIN, ty, 0, &[pair]);
                self.push(Op::Extract, PLAIN, Type::BOOL, 1, &[pair]);
                if self.random.chance(30) {
                    let element = self.value(ty);
                    let changed = self.push(Op::Insert, PLAIN, Type::other(ty.width()), 0, &[pair, element]);
                    let (index, ty) = self.random.pick(&[(0, ty), (1, Type::BOOL)]);
                    self.push(Op::Extract, PLAIN, ty, index, &[changed]);
                }
            }
            _ => _ = self.apply(op, HARMLESS, ty, &[ty, ty]),
        }
    }

    /// A new instruction on any values of the types in `operands`.
    fn apply(&mut self, op: Op, traits: Traits, ty: Type, operands: &[Type]) -> NodeId {
        let operands: Vec<_> = operands.iter().map(|&ty| self.value(ty)).collect();
        self.push(op, traits, ty, 0, &operands)
    }

    fn push(&mut self, op: Op, traits: Traits, ty: Type, key: u32, operands: &[NodeId]) -> NodeId {
        self.builder.add(Node { op, traits, ty, key, ..Node::default() }, Detail::BLANK, operands)
    }

    fn widest(&self) -> Type {
        self.integers[self.integers.len() - 1]
    }

    fn any_op(&mut self, fits: fn(Op) -> bool) -> Op {
        self.random.pick(&Op::all().filter(|&op| fits(op)).collect::<Vec<_>>())
    }

    fn any_type(&mut self) -> Type {
        if self.random.chance(20) { Type::POINTER } else { self.random.pick(&self.integers) }
    }

    /// The instructions that block `b` has so far, but for its terminator.
    fn at_hand(&self, b: BlockId) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + use<> {
        let block = &self.builder.function.blocks[b];
        span(block.first, block.terminator.min(self.builder.function.nodes.end()) - block.first)
    }

    /// An instruction of the current block or of a near dominator.
    fn nearby(&mut self) -> Option<NodeId> {
        let mut b = self.block;
        while b != BlockId::ENTRY && self.random.chance(55) {
            b = BlockId(self.sketches[b.0 as usize].dominator as u32);
        }
        let count = self.at_hand(b).len();
        (count != 0).then(|| self.builder.function.blocks[b].first + self.random.below(count) as u32)
    }

    fn value(&mut self, ty: Type) -> NodeId {
        for _ in 0..self.random.pick(&[0, 8, 8, 8]) {
            if let Some(n) = self.nearby().filter(|&n| self.builder.function.nodes[n].ty == ty) {
                return n;
            }
        }
        let (which, bits) = (self.random.below(3) as Word, self.random.bits());
        match self.random.below(100) {
            0 => self.builder.shared(if which == 0 { Op::Undef } else { Op::Poison }, ty, 0),
            1..50 => self.builder.shared(Op::Argument, ty, which),
            50..85 if ty == Type::POINTER => self.builder.shared(Op::Global, ty, which),
            _ if ty == Type::POINTER => self.literal(ty, 0),
            _ => {
                let value = self.random.pick(&[0, 0, 1, 1, 2, 3, 7, Word::MAX, 1 << (ty.width() - 1), bits]);
                self.literal(ty, value)
            }
        }
    }

    fn literal(&mut self, ty: Type, value: Word) -> NodeId {
        self.builder.shared(Op::Literal, ty, value & ty.greatest())
    }

    fn rows(&mut self) {
        // Edges between the same two blocks carry the same arguments.
        let mut last_row = vec![(BlockId::NONE, SlotId(0)); self.sketches.len()];
        for e in self.builder.function.edges.ids() {
            let Edge { from, to, .. } = self.builder.function.edges[e];
            let (target, row) = (self.builder.function.blocks[to], self.builder.function.operands.end());
            self.block = from;
            let (twin_from, twin_row) = std::mem::replace(&mut last_row[to.0 as usize], (from, row));
            for k in 0..target.phis {
                let argument = if twin_from == from {
                    self.builder.function.operands[twin_row + k]
                } else {
                    self.value(self.builder.function.nodes[target.first + k].ty)
                };
                self.builder.function.operands.push(argument);
            }
            self.builder.function.edges[e].row = row;
        }
    }
}
