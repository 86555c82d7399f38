//! Instruction selection on the host, by the patterns of `lv-rewrites`.
//!
//! It reads only a function's nodes, operands and details. Integers have 1, 8, 16, 32 or 64 bits, and no node has
//! flags. No tile has an operand of 1 bit.

use lv_ir::{Detail, DetailId, Function, Node, NodeId, Op, Plan, SlotId, Table, Word};

pub use crate::term::NO_RULE;
use crate::term::Term;

/// The name of each pattern, by its number. The variants of one line share it.
pub const PATTERNS: &[&str] = generated::NAMES;

/// One instruction that gives a node's value. Each node that it names exists, and may be a literal.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Tile {
    /// The node's own operation on its own operands.
    Plain,
    /// `base + index * scale + displacement` in 32 or 64 bits, wrapping. One of the two nodes may be `NONE`.
    Address { base: NodeId, index: NodeId, scale: u8, displacement: i32 },
    /// `-x`.
    Negate(NodeId),
    /// `!x`.
    Not(NodeId),
    /// `!inverted & other`, in 32 or 64 bits.
    AndNot { inverted: NodeId, other: NodeId },
    /// `x & (x - 1)`, in 32 or 64 bits.
    ClearLowest(NodeId),
    /// `x & -x`, in 32 or 64 bits.
    IsolateLowest(NodeId),
    /// The low 8, 16 or 32 `bits` of `value`, which has at least so many. The root has more.
    ZeroExtend { value: NodeId, bits: u32 },
    /// The same, with their sign.
    SignExtend { value: NodeId, bits: u32 },
    /// A shift of 32 or 64 bits by `count`, which may have any width, modulo that of `value`.
    Shift { op: Op, value: NodeId, count: NodeId },
    /// A rotation by such a count.
    Rotate { is_left: bool, value: NodeId, count: NodeId },
    /// A rotation by more than 0 and less than the width.
    RotateBy { value: NodeId, left: u32 },
    /// Sets (`Op::Or`), flips (`Op::Xor`) or clears (`Op::And`) one of 32 or 64 bits. `number` is like a count.
    ModifyBit { op: Op, value: NodeId, number: NodeId },
    /// Whether `value & mask` is zero, or is not.
    Test { is_zero: bool, value: NodeId, mask: NodeId },
    /// Whether one of 32 or 64 bits is set, or is not. `number` is like a count.
    TestBit { is_set: bool, value: NodeId, number: NodeId },
    /// Whether `value` is negative, or is not.
    Sign { is_negative: bool, value: NodeId },
    /// Any of the ten comparisons, of two nodes of one type.
    Compare { predicate: Op, left: NodeId, right: NodeId },
}

/// The number of the first pattern that applies to `n`, or [`NO_RULE`]. `uses` counts the operands that name each node.
#[inline]
pub fn pattern_for(function: &Function, uses: &Table<NodeId, u32>, n: NodeId) -> u32 {
    Graph::new(function, uses).pattern_for(n)
}

/// The pattern of each of a function's first `instructions`, from its plan for `Stages::SELECT`. `None` if the plan
/// names another node. Each is yet to be checked by [`applies`].
pub fn patterns_of(plan: &Plan, instructions: usize) -> Option<Vec<u32>> {
    let mut patterns = vec![NO_RULE; instructions];
    for choice in &plan.rewrites {
        *patterns.get_mut(choice.node.0 as usize)? = choice.rule;
    }
    Some(patterns)
}

/// Whether `pattern`, which may be any number, applies to `n`. [`NO_RULE`] always does.
pub fn applies(function: &Function, uses: &Table<NodeId, u32>, n: NodeId, pattern: u32) -> bool {
    pattern == NO_RULE || Graph::new(function, uses).applies(n, pattern)
}

/// What `pattern`, which must apply, makes of `n`.
#[inline]
pub fn tile(function: &Function, n: NodeId, pattern: u32) -> Tile {
    if pattern == NO_RULE { Tile::Plain } else { Graph::new(function, &Table::default()).tile(n, pattern) }
}

/// What the generated code reads. A device runs the same code on `Work`, which is too large to set up for one node.
struct Graph<'a> {
    nodes: &'a Table<NodeId, Node>,
    operands: &'a Table<SlotId, NodeId>,
    details: &'a Table<DetailId, Detail>,
    uses: &'a Table<NodeId, u32>,
}

impl<'a> Graph<'a> {
    #[inline]
    fn new(function: &'a Function, uses: &'a Table<NodeId, u32>) -> Self {
        Self { nodes: &function.nodes, operands: &function.operands, details: &function.details, uses }
    }

    #[inline(always)]
    fn term(&self, id: NodeId) -> Term {
        let Node { op, ty, traits, detail, .. } = self.nodes[id];
        // A read that cannot panic is dropped where the bits are not asked for.
        let bits = self.details.get(detail.0 as usize).map_or(0, |detail| detail.low);
        Term { id, op, ty, traits, bits }
    }

    #[inline(always)]
    fn operand_term(&self, n: NodeId, k: u32) -> Term {
        self.term(self.operands[self.nodes[n].first + k])
    }
}

/// The tile of each `machine` of the table.
mod machine {
    use super::{NodeId, Op, Tile, Word};

    macro_rules! instructions {
        ($($name:ident($($node:ident),* $(; $($number:ident),*)?) = $tile:expr;)*) => {
            $(#[inline]
            pub fn $name($($node: NodeId,)* $($($number: Word),*)?) -> Tile {
                $tile
            })*
        };
    }

    instructions! {
        lea(base, index; k, d) = Tile::Address { base, index, scale: 1 << k, displacement: d as i32 };
        lea_index(index; k, d) = lea(NodeId::NONE, index, k, d);
        lea_base(base; d) = lea(base, NodeId::NONE, 0, d);
        negate(value) = Tile::Negate(value);
        invert(value) = Tile::Not(value);
        andn(inverted, other) = Tile::AndNot { inverted, other };
        blsr(value) = Tile::ClearLowest(value);
        blsi(value) = Tile::IsolateLowest(value);
        movzx(value; bits) = Tile::ZeroExtend { value, bits: bits as u32 };
        movsx(value; bits) = Tile::SignExtend { value, bits: bits as u32 };
        sal(value, count) = Tile::Shift { op: Op::Shl, value, count };
        shr(value, count) = Tile::Shift { op: Op::Lshr, value, count };
        sar(value, count) = Tile::Shift { op: Op::Ashr, value, count };
        rol(value, count) = Tile::Rotate { is_left: true, value, count };
        ror(value, count) = Tile::Rotate { is_left: false, value, count };
        rol_by(value; left) = Tile::RotateBy { value, left: left as u32 };
        bts(value, number) = Tile::ModifyBit { op: Op::Or, value, number };
        btc(value, number) = Tile::ModifyBit { op: Op::Xor, value, number };
        btr(value, number) = Tile::ModifyBit { op: Op::And, value, number };
        test_z(value, mask) = Tile::Test { is_zero: true, value, mask };
        test_nz(value, mask) = Tile::Test { is_zero: false, value, mask };
        test_s(value) = Tile::Sign { is_negative: true, value };
        test_ns(value) = Tile::Sign { is_negative: false, value };
        bt_c(value, number) = Tile::TestBit { is_set: true, value, number };
        bt_nc(value, number) = Tile::TestBit { is_set: false, value, number };
        cmp_eq(left, right) = Tile::Compare { predicate: Op::Eq, left, right };
        cmp_ne(left, right) = Tile::Compare { predicate: Op::Ne, left, right };
        cmp_ult(left, right) = Tile::Compare { predicate: Op::Ult, left, right };
        cmp_ule(left, right) = Tile::Compare { predicate: Op::Ule, left, right };
        cmp_ugt(left, right) = Tile::Compare { predicate: Op::Ugt, left, right };
        cmp_uge(left, right) = Tile::Compare { predicate: Op::Uge, left, right };
        cmp_slt(left, right) = Tile::Compare { predicate: Op::Slt, left, right };
        cmp_sle(left, right) = Tile::Compare { predicate: Op::Sle, left, right };
        cmp_sgt(left, right) = Tile::Compare { predicate: Op::Sgt, left, right };
        cmp_sge(left, right) = Tile::Compare { predicate: Op::Sge, left, right };
    }
}

mod generated {
    #![allow(unused, unused_parens, clippy::all, reason = "it is generated")]

    use lv_ir::{NodeId, Op, Type, Word};

    use super::{Graph, Tile, machine};
    use crate::integer::ones;
    use crate::term::*;

    include!(concat!(env!("OUT_DIR"), "/tiles.rs"));
}
