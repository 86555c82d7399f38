//! Makes nodes, and folds those that splitting a value leaves trivial.

use lv_ir::{BlockId, Detail, Node, NodeId, Op, Traits, Type, Word};
use lv_rules::integer;

use super::Legalizer;
use crate::host::{Reach, Symbol};
use crate::legal::{BYTE, Lane, LaneOp, Leaf, Special, VECTOR, WORD, signed};

/// The farthest from its symbol or its slot that an address is folded.
const MOST_OFFSET: i64 = 1 << 24;

impl Legalizer<'_> {
    #[inline]
    pub fn push(&mut self, op: Op, ty: Type, key: u32, traits: Traits, operands: &[NodeId]) -> NodeId {
        let (graph, block) = (&mut self.out.graph, BlockId(self.out.blocks.count() - 1));
        let (first, count) = (graph.operands.end(), operands.len() as u32);
        operands.iter().for_each(|&operand| graph.operands.push(operand));
        self.out.sources.push(self.source);
        graph.nodes.add(Node { op, traits, ty, key, first, count, block, ..Node::default() })
    }

    /// A node that only gives a value.
    #[inline]
    pub fn make(&mut self, op: Op, ty: Type, operands: &[NodeId]) -> NodeId {
        self.push(op, ty, 0, Traits::REMOVABLE, operands)
    }

    /// Such a node of a special kind.
    pub fn compute(&mut self, special: Special, ty: Type, operands: &[NodeId]) -> NodeId {
        let key = self.out.specials.add(special);
        self.push(Op::Other, ty, key, Traits::REMOVABLE, operands)
    }

    /// One that stays where it is.
    pub fn act(&mut self, special: Special, ty: Type, operands: &[NodeId]) -> NodeId {
        let key = self.out.specials.add(special);
        self.push(Op::Other, ty, key, Traits::empty(), operands)
    }

    /// The next result of `whole`. Nothing else may be made between the two.
    pub fn result(&mut self, whole: NodeId, ty: Type) -> NodeId {
        self.push(Op::Extract, ty, self.out.graph.nodes.end() - whole - 1, Traits::REMOVABLE, &[whole])
    }

    pub fn each_lane(&mut self, op: LaneOp, lane: Lane, operands: &[NodeId]) -> NodeId {
        self.compute(Special::Lanes(op, lane), self.out.type_of(operands[0]), operands)
    }

    #[inline]
    pub fn literal(&mut self, ty: Type, bits: Word) -> NodeId {
        let (n, bits) = (self.make(Op::Literal, ty, &[]), bits & ty.greatest());
        self.out.graph.nodes[n].detail = self.out.graph.details.add(Detail::range(bits, bits));
        n
    }

    pub fn truth(&mut self, truth: bool) -> NodeId {
        self.literal(Type::BOOL, truth.into())
    }

    pub fn leaf(&mut self, leaf: Leaf, ty: Type) -> NodeId {
        let key = self.out.leaves.add(leaf);
        self.push(Op::Foreign, ty, key, Traits::REMOVABLE, &[])
    }

    pub fn zero(&mut self, ty: Type) -> NodeId {
        if ty.is_integer() { self.literal(ty, 0) } else { self.leaf(Leaf::Bits(0), ty) }
    }

    pub fn undefined(&mut self, ty: Type) -> NodeId {
        if ty == Type::BOOL { self.truth(false) } else { self.make(Op::Undef, ty, &[]) }
    }

    /// A vector with `bits` in each lane.
    pub fn repeated(&mut self, lane: Lane, bits: Word) -> NodeId {
        let ones = u128::MAX / (u128::MAX >> (128 - lane.bits()));
        self.leaf(Leaf::Bits(ones * u128::from(bits & Type::integer(lane.bits()).greatest())), VECTOR)
    }

    /// An operator, or a rotation's shift.
    #[inline]
    pub fn binary(&mut self, op: Op, a: NodeId, b: NodeId) -> NodeId {
        match (self.out.literal(a), self.out.literal(b)) {
            (_, Some(bits)) => self.binary_with(op, a, bits, b),
            (Some(bits), None) if op.commutes() => self.binary_with(op, b, bits, a),
            _ => self.make(op, if op.is_comparison() { Type::BOOL } else { self.out.type_of(a) }, &[a, b]),
        }
    }

    /// The same with a constant on the right.
    #[inline]
    pub fn with(&mut self, op: Op, a: NodeId, bits: Word) -> NodeId {
        self.binary_with(op, a, bits & self.out.type_of(a).greatest(), NodeId::NONE)
    }

    /// `literal` has the `bits`, or is `NONE`.
    fn binary_with(&mut self, op: Op, a: NodeId, bits: Word, literal: NodeId) -> NodeId {
        let ty = self.out.type_of(a);
        let result = if op.is_comparison() { Type::BOOL } else { ty };
        if let Some(known) = self.out.literal(a) {
            return self.literal(result, integer::fold(op, ty.width(), result.width(), known, bits, 0).bits);
        }
        match (op, bits) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Lshr | Op::Ashr, 0) => return a,
            (Op::And | Op::Mul, 0) => return self.literal(ty, 0),
            (Op::And, _) if bits == ty.greatest() => return a,
            (Op::Sub, _) => return self.with(Op::Add, a, bits.wrapping_neg()),
            (Op::Mul, _) if bits.is_power_of_two() => {
                return self.with(Op::Shl, a, bits.trailing_zeros().into());
            }
            (Op::Add, _) => {
                if let Some(leaf) =
                    self.out.leaf(a).and_then(|leaf| displaced(leaf, signed(bits, ty.width())))
                {
                    return self.leaf(leaf, WORD);
                }
            }
            _ => {}
        }
        let literal = if literal.is_some() { literal } else { self.literal(ty, bits) };
        self.make(op, result, &[a, literal])
    }

    pub fn not(&mut self, condition: NodeId) -> NodeId {
        self.with(Op::Xor, condition, 1)
    }

    /// The low bits of `v`, or `v` with zeros or with its sign above. A condition is only ever made wider.
    pub fn cast(&mut self, v: NodeId, to: Type, is_signed: bool) -> NodeId {
        let from = self.out.type_of(v);
        match self.out.literal(v) {
            _ if from == to => v,
            Some(bits) => self.literal(to, if is_signed { signed(bits, from.width()) as Word } else { bits }),
            None if to < from && self.out.node(v).op == Op::Undef => self.undefined(to),
            None if to < from => self.make(Op::Trunc, to, &[v]),
            None if from == Type::BOOL && is_signed => {
                let (zero, bit) = (self.literal(to, 0), self.cast(v, to, false));
                self.binary(Op::Sub, zero, bit)
            }
            None => match self.low_bit_of(v) {
                Some(bit) => self.cast(bit, to, false),
                None => self.make(if is_signed { Op::Sext } else { Op::Zext }, to, &[v]),
            },
        }
    }

    /// The condition that the lowest bit of `v` is.
    pub fn low_bit(&mut self, v: NodeId) -> NodeId {
        let byte = self.cast(v, BYTE, false);
        let bit = self.with(Op::And, byte, 1);
        self.with(Op::Ne, bit, 0)
    }

    /// The byte that is 0 or 1 as such a `condition` is.
    fn low_bit_of(&self, condition: NodeId) -> Option<NodeId> {
        let out = &self.out;
        let left_of = |n: NodeId, op: Op, bits: Word| {
            (out.node(n).op == op && out.literal(out.operand(n, 1)) == Some(bits)).then(|| out.operand(n, 0))
        };
        left_of(condition, Op::Ne, 0).filter(|&bit| left_of(bit, Op::And, 1).is_some())
    }

    /// The same bits in another kind of register.
    pub fn bitcast(&mut self, v: NodeId, to: Type) -> NodeId {
        match (self.out.literal(v), self.out.leaf(v)) {
            _ if self.out.type_of(v) == to => v,
            (Some(bits), _) => self.leaf(Leaf::Bits(bits.into()), to),
            (_, Some(Leaf::Bits(bits))) if to.is_integer() => self.literal(to, bits as Word),
            (_, Some(leaf @ Leaf::Bits(_))) => self.leaf(leaf, to),
            _ if self.out.node(v).op == Op::Undef => self.undefined(to),
            _ => self.make(Op::Bitcast, to, &[v]),
        }
    }

    pub fn select(&mut self, condition: NodeId, yes: NodeId, no: NodeId) -> NodeId {
        let ty = self.out.type_of(yes);
        match (self.out.literal(condition), self.out.literal(yes), self.out.literal(no)) {
            (Some(truth), ..) => [no, yes][truth as usize],
            _ if yes == no || self.out.node(no).op == Op::Undef => yes,
            _ if self.out.node(yes).op == Op::Undef => no,
            _ if !ty.is_integer() => self.select_float(condition, yes, no),
            (_, _, Some(0)) if ty == Type::BOOL => self.binary(Op::And, condition, yes),
            (_, Some(1), _) if ty == Type::BOOL => self.binary(Op::Or, condition, no),
            (_, Some(1), Some(0)) => self.cast(condition, ty, false),
            _ => self.make(Op::Select, ty, &[condition, yes, no]),
        }
    }
}

/// The address so many `bytes` behind `leaf`, if that is a leaf too.
fn displaced(leaf: Leaf, bytes: i64) -> Option<Leaf> {
    let sum = |offset: i32| {
        bytes.checked_add(offset.into()).filter(|sum| (-MOST_OFFSET..MOST_OFFSET).contains(sum))
    };
    match leaf {
        Leaf::Slot(slot, offset) => Some(Leaf::Slot(slot, sum(offset)? as i32)),
        Leaf::Symbol(symbol) if symbol.reach == Reach::Local => {
            Some(Leaf::Symbol(Symbol { offset: sum(symbol.offset)? as i32, ..symbol }))
        }
        _ => None,
    }
}
