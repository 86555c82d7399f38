//! Reads a function of format version 1. Nothing else knows that layout.

use super::{FormatError, Reader};
use crate::{
    Block, BlockId, BlockTraits, Detail, DetailId, Edge, EdgeId, Function, FunctionTraits, Malformed, Node,
    NodeId, Op, SlotId, Traits, Type,
};

/// The operations, by their numbers.
#[rustfmt::skip]
const OPERATIONS: [Op; 79] = [
    Op::Argument, Op::Global, Op::Literal, Op::WideLiteral, Op::Undef, Op::Poison, Op::Foreign, Op::Add,
    Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor, Op::Shl, Op::Lshr, Op::Ashr, Op::Udiv, Op::Sdiv, Op::Urem,
    Op::Srem, Op::Eq, Op::Ne, Op::Ult, Op::Ule, Op::Slt, Op::Sle, Op::Ugt, Op::Uge, Op::Sgt, Op::Sge,
    Op::Trunc, Op::Zext, Op::Sext, Op::Umin, Op::Umax, Op::Smin, Op::Smax, Op::Abs, Op::Ctpop, Op::Ctlz,
    Op::Cttz, Op::Bswap, Op::Bitreverse, Op::Fshl, Op::Fshr, Op::UaddSat, Op::UsubSat, Op::SaddSat,
    Op::SsubSat, Op::Expect, Op::IsConstant, Op::UaddOverflow, Op::UsubOverflow, Op::UmulOverflow,
    Op::SaddOverflow, Op::SsubOverflow, Op::SmulOverflow, Op::Phi, Op::Select, Op::Freeze, Op::Gep,
    Op::PtrToInt, Op::IntToPtr, Op::Bitcast, Op::Extract, Op::Insert, Op::Alloca, Op::Load, Op::Store,
    Op::Lifetime, Op::Fill, Op::Assume, Op::Other, Op::Jump, Op::Branch, Op::Switch, Op::Invoke,
    Op::Unreachable, Op::Exit,
];

/// The traits of nodes, blocks and functions, by their bits.
#[rustfmt::skip]
const TRAITS: [Traits; 15] = [
    Traits::PURE, Traits::FLAGGED, Traits::ANNOTATED, Traits::MERGEABLE, Traits::REMOVABLE, Traits::CHEAP,
    Traits::COMMUTES, Traits::MIRRORED, Traits::NUW, Traits::CLOBBERS, Traits::CANNOT_UNWIND,
    Traits::PINNED, Traits::empty(), Traits::IDENTIFIED, Traits::UNCHANGING,
];
const BLOCK_TRAITS: [BlockTraits; 5] = [
    BlockTraits::ADDRESS_TAKEN,
    BlockTraits::PAD,
    BlockTraits::LOOP_ID,
    BlockTraits::WEIGHTED,
    BlockTraits::PREDICTABLE,
];
const FUNCTION_TRAITS: [FunctionTraits; 4] = [
    FunctionTraits::HAS_LOOPS,
    FunctionTraits::FIXED_FLOW,
    FunctionTraits::KEEP_BRANCHES,
    FunctionTraits::REFUSES_POISON,
];

fn flags<T: Copy + FromIterator<T>>(bits: u32, by_bit: &[T]) -> T {
    by_bit.iter().zip(0..).filter(|(_, bit)| bits >> bit & 1 != 0).map(|(&flag, _)| flag).collect()
}

pub(super) fn function(reader: &mut Reader) -> Result<Function, FormatError> {
    let [assumes, phis, traits] = reader.one::<[u32; 3]>()?;
    let mut function =
        Function { assumes, phis, traits: flags(traits, &FUNCTION_TRAITS), ..Function::default() };
    let nodes = reader.many()?;
    function.operands = reader.many()?.into();
    let ranges = reader.many()?;
    for stored in nodes {
        add_node(&mut function, stored, &ranges)
            .ok_or(Malformed::new("a node has no operation or no range"))?;
    }
    function.blocks.extend(reader.many()?.into_iter().map(block));
    function.edges.extend(reader.many()?.into_iter().map(edge));
    function.incoming = reader.many()?.into();
    Ok(function)
}

fn add_node(
    function: &mut Function,
    [op, traits, ty, mut key, first, mut count, block, range]: [u32; 8],
    ranges: &[[u64; 2]],
) -> Option<()> {
    let (mut op, traits) = (*OPERATIONS.get(op as usize)?, flags(traits, &TRAITS));
    let mut declared = Detail::BLANK;
    if range != u32::MAX {
        // A GEP's range held its offset.
        let [low, high] = *ranges.get(range as usize)?;
        if op == Op::Gep {
            (op, key, count) = (Op::Offset, low.try_into().ok()?, 1);
        } else {
            declared = Detail::range(low, high);
        }
    }
    if op.is_leaf() || op == Op::Alloca {
        declared.alignment = std::mem::take(&mut key);
    }
    let detail = if declared == Detail::BLANK { DetailId::BLANK } else { function.details.add(declared) };
    let (ty, first, block) = (Type(ty), SlotId(first), BlockId(block));
    function.nodes.push(Node { op, traits, ty, key, first, count, block, detail });
    Some(())
}

fn block([first, phis, terminator, first_edge, edges, first_incoming, incoming, traits]: [u32; 8]) -> Block {
    let (first, terminator, first_edge) = (NodeId(first), NodeId(terminator), EdgeId(first_edge));
    let traits = flags(traits, &BLOCK_TRAITS);
    Block { first, phis, terminator, first_edge, edges, first_incoming, incoming, traits }
}

fn edge([from, to, row, case]: [u32; 4]) -> Edge {
    Edge { from: BlockId(from), to: BlockId(to), row: SlotId(row), case: NodeId(case) }
}
