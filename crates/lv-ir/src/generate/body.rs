//! Fills a generated graph with instructions in SSA form.

use std::collections::BTreeMap;

use super::Random;
use super::graph::Sketch;
use crate::records::traits::{
    ANNOTATED, CANNOT_UNWIND, CHEAP, CLOBBERS, COMMUTES, FIXED_OFFSET, FLAGGED, MERGEABLE, MIRRORED, NO_WRAP,
    PURE, REMOVABLE,
};
use crate::records::{Block, Edge, Node, Range, block_traits, ty};
use crate::{Function, NONE, Word, op};

/// Marks a value that is no instruction, until the instructions have been counted.
const OUTSIDE: u32 = 1 << 31;
const HARMLESS: u32 = MERGEABLE | REMOVABLE;
const PLAIN: u32 = PURE | HARMLESS | CHEAP;

struct Builder<'a> {
    sketches: &'a [Sketch],
    random: &'a mut Random,
    function: Function,
    /// The integer widths that this function uses, ascending from 1.
    widths: Vec<u32>,
    outside: Vec<Node>,
    /// Literals, arguments and the like, by operation, type and value.
    known: BTreeMap<(u32, u32, Word), u32>,
    /// The block whose values are at hand.
    block: usize,
}

pub fn fill(sketches: &[Sketch], widest: u32, random: &mut Random) -> Function {
    let widest = widest.clamp(2, ty::WIDEST);
    let mut widths = vec![1, 2 + random.below(widest as usize - 1) as u32, widest];
    widths.dedup();
    let (function, outside, known) = Default::default();
    let mut builder = Builder { sketches, random, function, widths, outside, known, block: 0 };
    builder.literal(1, 0);
    builder.literal(1, 1);
    let mut entered = vec![false; sketches.len()];
    sketches.iter().flat_map(|sketch| &sketch.successors).for_each(|&to| entered[to] = true);
    (0..sketches.len()).for_each(|b| builder.block(b, entered[b]));
    builder.rows();
    builder.finish()
}

fn greatest(ty: u32) -> Word {
    if ty <= ty::WIDEST { Word::MAX >> (Word::BITS - ty) } else { 3 }
}

impl Builder<'_> {
    fn block(&mut self, b: usize, entered: bool) {
        let sketch = &self.sketches[b];
        let (first, first_edge) = (self.function.nodes.len() as u32, self.function.edges.len() as u32);
        let (phis, edges) = (if entered { sketch.phis as u32 } else { 0 }, sketch.successors.len() as u32);
        let block = Block { first, phis, first_edge, edges, traits: sketch.traits, ..Block::default() };
        self.function.blocks.push(Block { terminator: NONE, ..block });
        self.block = b;
        for _ in 0..phis {
            let ty = self.any_type();
            self.push(op::PHI, HARMLESS, ty, 0, &[]);
        }
        if sketch.traits & block_traits::PAD != 0 {
            self.push(op::OTHER, CLOBBERS, ty::VOID, 0, &[]);
        }
        if sketch.strict && sketch.successors.is_empty() {
            self.chain(sketch.instructions);
        } else {
            (0..sketch.instructions).for_each(|_| self.instruction());
        }
        self.function.blocks[b].terminator = self.terminator(sketch);
    }

    fn chain(&mut self, length: usize) {
        let ty = self.widest();
        let mut link = self.literal(ty, 1);
        for _ in 0..length {
            let (op, step) = (self.random.pick(&[op::ADD, op::XOR]), self.random.bits());
            let step = self.literal(ty, step & 0xff);
            link = self.push(op, PLAIN | COMMUTES, ty, 0, &[link, step]);
        }
    }

    fn terminator(&mut self, sketch: &Sketch) -> u32 {
        let (mut traits, mut cases, ty) = (0, Vec::new(), self.widest());
        let operands = match sketch.terminator {
            op::BRANCH if sketch.strict => {
                let (unknown, bound) = (self.outside(op::ARGUMENT, ty, 0), self.block as Word);
                let bound = self.literal(ty, bound);
                vec![self.push(op::NE, PLAIN | COMMUTES, 1, 0, &[unknown, bound])]
            }
            op::BRANCH if self.random.chance(70) => vec![self.compare()],
            op::BRANCH => vec![self.value(1)],
            op::SWITCH => {
                let count = sketch.successors.len() as Word - 1;
                let ty = if count > greatest(ty) { 32 } else { ty };
                cases = (0..count).map(|case| self.literal(ty, case)).collect();
                vec![if sketch.strict { self.outside(op::ARGUMENT, ty, 1) } else { self.value(ty) }]
            }
            op::INVOKE | op::EXIT => {
                let certain = sketch.terminator == op::INVOKE && self.random.chance(40);
                traits = CLOBBERS | if certain { CANNOT_UNWIND } else { 0 };
                let last =
                    self.at_hand(self.block).last().filter(|&n| self.function.nodes[n as usize].ty != 0);
                vec![last.unwrap_or(OUTSIDE), self.value(ty)]
            }
            _ => Vec::new(),
        };
        for (index, &to) in sketch.successors.iter().enumerate() {
            let case = index.checked_sub(1).and_then(|k| cases.get(k)).copied().unwrap_or(NONE);
            self.function.edges.push(Edge { from: self.block as u32, to: to as u32, row: 0, case });
        }
        self.push(sketch.terminator, traits, ty::VOID, 0, &operands)
    }

    fn instruction(&mut self) {
        let ty = self.random.pick(&self.widths);
        match self.random.below(100) {
            0..14 => self.repeat(),
            14..42 => self.arithmetic(ty),
            42..48 => _ = self.compare(),
            48..54 => {
                let from = self.random.pick(&self.widths);
                let op = if from > ty { op::TRUNC } else { self.random.pick(&[op::ZEXT, op::SEXT]) };
                self.apply(if from == ty { op::FREEZE } else { op }, PLAIN, ty, &[from]);
            }
            54..58 => _ = self.apply(op::SELECT, PLAIN, ty, &[1, ty, ty]),
            58..64 => self.intrinsic(ty),
            64..72 => {
                let (base, offset) = (self.value(ty::POINTER), self.random.below(3) as Word * 8);
                let index = self.literal(self.widest(), offset);
                let traits = PLAIN | FIXED_OFFSET | self.random.pick(&[0, FLAGGED | NO_WRAP]);
                let gep = self.push(op::GEP, traits, ty::POINTER, 0, &[base, index]);
                let offset = offset & greatest(self.widest());
                self.function.nodes[gep as usize].range = self.range(offset, offset);
            }
            72..83 => {
                let (ty, pointer) = (self.any_type(), self.value(ty::POINTER));
                let load = self.push(op::LOAD, HARMLESS, ty, ty.min(64).div_ceil(8), &[pointer]);
                if self.random.chance(10) {
                    let range = self.range(1, greatest(ty).min(if ty == ty::POINTER { 3 } else { 9 }));
                    let node = &mut self.function.nodes[load as usize];
                    (node.range, node.traits) = (range, node.traits | ANNOTATED);
                }
            }
            83..91 => {
                let operands = [self.value(ty), self.value(ty::POINTER)];
                self.push(op::STORE, CLOBBERS, ty::VOID, ty.div_ceil(8), &operands);
            }
            91..93 if self.block == 0 => _ = self.push(op::ALLOCA, REMOVABLE, ty::POINTER, 0, &[]),
            91..93 => _ = self.apply(op::ASSUME, 0, ty::VOID, &[1]),
            _ => {
                let (traits, other) = (self.random.pick(&[CLOBBERS, CLOBBERS, 0, HARMLESS]), self.any_type());
                self.apply(op::OTHER, traits, ty, &[ty, other]);
            }
        }
    }

    /// A copy of an instruction at hand, for numbering to find.
    fn repeat(&mut self) {
        let Some(earlier) = self.nearby() else { return };
        let node = self.function.nodes[earlier as usize];
        if node.traits & MERGEABLE != 0 && node.op != op::PHI {
            let mut operands = self.function.operands_of(&node).to_vec();
            if node.traits & COMMUTES != 0 && self.random.chance(50) {
                operands.swap(0, 1);
            }
            let copy = self.push(node.op, node.traits, node.ty, node.detail, &operands);
            self.function.nodes[copy as usize].range = node.range;
        }
    }

    fn arithmetic(&mut self, ty: u32) {
        let op = op::ADD + self.random.below((op::SREM - op::ADD + 1) as usize) as u32;
        let mut traits = if op >= op::UDIV { PURE | HARMLESS } else { PLAIN };
        if matches!(op, op::ADD | op::MUL | op::AND | op::OR | op::XOR) {
            traits |= COMMUTES;
        }
        if matches!(op, op::ADD | op::SUB | op::MUL | op::SHL) {
            traits |= self.random.pick(&[0, 0, FLAGGED, FLAGGED | NO_WRAP]);
        }
        self.apply(op, traits, ty, &[ty, ty]);
    }

    fn compare(&mut self) -> u32 {
        let op = self.random.pick(&[op::EQ, op::EQ, op::EQ, op::NE, op::ULT, op::ULE, op::SLT, op::SLE]);
        let traits = if op <= op::NE { COMMUTES } else { self.random.pick(&[0, MIRRORED]) };
        let ty = self.any_type();
        self.apply(op, PLAIN | traits, 1, &[ty, ty])
    }

    fn intrinsic(&mut self, ty: u32) {
        let op = op::UMIN + self.random.below((op::SMUL_OVERFLOW - op::UMIN + 1) as usize) as u32;
        match op {
            op::BSWAP if !ty.is_multiple_of(16) => {}
            op::IS_CONSTANT => _ = self.apply(op, HARMLESS, 1, &[ty]),
            op::ABS | op::CTPOP..=op::BITREVERSE => _ = self.apply(op, HARMLESS, ty, &[ty]),
            op::FSHL | op::FSHR => _ = self.apply(op, HARMLESS, ty, &[ty, ty, ty]),
            op::UADD_OVERFLOW.. => {
                let pair = self.apply(op, HARMLESS, ty::FIRST_OTHER + ty, &[ty, ty]);
                self.push(op::EXTRACT, PLAIN, ty, 0, &[pair]);
                self.push(op::EXTRACT, PLAIN, 1, 1, &[pair]);
                if self.random.chance(30) {
                    let element = self.value(ty);
                    let changed = self.push(op::INSERT, PLAIN, ty::FIRST_OTHER + ty, 0, &[pair, element]);
                    let (index, ty) = self.random.pick(&[(0, ty), (1, 1)]);
                    self.push(op::EXTRACT, PLAIN, ty, index, &[changed]);
                }
            }
            _ => _ = self.apply(op, HARMLESS, ty, &[ty, ty]),
        }
    }

    /// A new instruction on any values of the types in `operands`.
    fn apply(&mut self, op: u32, traits: u32, ty: u32, operands: &[u32]) -> u32 {
        let operands: Vec<_> = operands.iter().map(|&ty| self.value(ty)).collect();
        self.push(op, traits, ty, 0, &operands)
    }

    fn push(&mut self, op: u32, traits: u32, ty: u32, detail: u32, operands: &[u32]) -> u32 {
        let function = &mut self.function;
        let (first, count, block) =
            (function.operands.len() as u32, operands.len() as u32, self.block as u32);
        function.operands.extend(operands);
        function.nodes.push(Node { op, traits, ty, detail, first, count, block, range: NONE });
        function.phis += u32::from(op == op::PHI);
        function.assumes += u32::from(op == op::ASSUME);
        function.nodes.len() as u32 - 1
    }

    fn widest(&self) -> u32 {
        self.widths[self.widths.len() - 1]
    }

    fn any_type(&mut self) -> u32 {
        if self.random.chance(20) { ty::POINTER } else { self.random.pick(&self.widths) }
    }

    /// The instructions that block `b` has so far, but for its terminator.
    fn at_hand(&self, b: usize) -> std::ops::Range<u32> {
        let block = &self.function.blocks[b];
        block.first..block.terminator.min(self.function.nodes.len() as u32)
    }

    /// An instruction of the current block or of a near dominator.
    fn nearby(&mut self) -> Option<u32> {
        let mut b = self.block;
        while b != 0 && self.random.chance(55) {
            b = self.sketches[b].dominator;
        }
        let candidates = self.at_hand(b);
        (!candidates.is_empty()).then(|| candidates.start + self.random.below(candidates.len()) as u32)
    }

    fn value(&mut self, ty: u32) -> u32 {
        for _ in 0..self.random.pick(&[0, 8, 8, 8]) {
            if let Some(n) = self.nearby().filter(|&n| self.function.nodes[n as usize].ty == ty) {
                return n;
            }
        }
        let (which, bits) = (self.random.below(3) as Word, self.random.bits());
        match self.random.below(100) {
            0 => self.outside(if which == 0 { op::UNDEF } else { op::POISON }, ty, 0),
            1..50 => self.outside(op::ARGUMENT, ty, which),
            50..85 if ty == ty::POINTER => self.outside(op::GLOBAL, ty, which),
            _ if ty == ty::POINTER => self.literal(ty, 0),
            _ => {
                let value = self.random.pick(&[0, 0, 1, 1, 2, 3, 7, Word::MAX, 1 << (ty - 1), bits]);
                self.literal(ty, value)
            }
        }
    }

    fn literal(&mut self, ty: u32, value: Word) -> u32 {
        self.outside(op::LITERAL, ty, value & greatest(ty))
    }

    fn outside(&mut self, op: u32, ty: u32, value: Word) -> u32 {
        if let Some(&known) = self.known.get(&(op, ty, value)) {
            return known;
        }
        let range = match op {
            op::LITERAL => self.range(value, value),
            op::GLOBAL => self.range(1, 3),
            _ => NONE,
        };
        let id = OUTSIDE | self.outside.len() as u32;
        self.outside.push(Node { op, ty, block: NONE, range, ..Node::default() });
        self.known.insert((op, ty, value), id);
        id
    }

    fn range(&mut self, low: Word, high: Word) -> u32 {
        self.function.ranges.push(Range { low, high });
        self.function.ranges.len() as u32 - 1
    }

    fn rows(&mut self) {
        // Edges between the same two blocks carry the same arguments.
        let mut last_row = vec![(NONE, 0); self.sketches.len()];
        for e in 0..self.function.edges.len() {
            let Edge { from, to, .. } = self.function.edges[e];
            let (target, row) = (self.function.blocks[to as usize], self.function.operands.len() as u32);
            self.block = from as usize;
            let (twin_from, twin_row) = std::mem::replace(&mut last_row[to as usize], (from, row));
            for k in 0..target.phis {
                let argument = if twin_from == from {
                    self.function.operands[(twin_row + k) as usize]
                } else {
                    self.value(self.function.nodes[(target.first + k) as usize].ty)
                };
                self.function.operands.push(argument);
            }
            self.function.edges[e].row = row;
        }
    }

    fn finish(self) -> Function {
        let mut function = self.function;
        let instructions = function.nodes.len() as u32;
        function.nodes.extend(self.outside);
        let values = function.operands.iter_mut().chain(function.edges.iter_mut().map(|edge| &mut edge.case));
        values.filter(|n| (OUTSIDE..NONE).contains(n)).for_each(|n| *n = *n - OUTSIDE + instructions);
        function.index_edges();
        function
    }
}
