//! The bounds that conditions ask for hold: for every operation, flag, range and value at small widths.

use lv_ir::{BlockId, BlockTraits, Builder, Definition, Function, NodeId, Op, Table, Traits, Type};
use lv_rules::Work;
use lv_rules::bounds::Bounds;

use crate::machine::arithmetic::{ones, signed};
use crate::machine::{BINARY_INTRINSICS, Value, assignments, run};

fn allows(bounds: Bounds, width: u32, value: Value) -> bool {
    let Some(bits) = value[0] else { return true };
    let (least, most) = (signed(bounds.signed_least(width), width), signed(bounds.signed_most(width), width));
    (bounds.low..=bounds.high).contains(&bits)
        && bits & !bounds.bits == 0
        && (least..=most).contains(&signed(bits, width))
}

pub fn assert_within_bounds(function: &Function, values: &Table<NodeId, Value>) {
    let work = Work::reading(function);
    for v in function.nodes.ids().filter(|&v| function.nodes[v].ty.is_integer()) {
        let (bounds, value) = (work.bounds_of(v), values[v]);
        assert!(
            allows(bounds, function.nodes[v].ty.0, value),
            "{v} is {value:?}, not {bounds:?}\n{function}"
        );
    }
}

/// An operand of each kind whose bounds are known.
#[derive(Clone, Copy)]
enum Operand {
    Range(u64, u64),
    WithLiteral(Op, u64),
    Extended(u32, Traits),
}

fn operands(width: u32) -> Vec<Operand> {
    let values = || 0..=ones(width);
    let ranges = values().flat_map(|low| (low..=ones(width)).map(move |high| Operand::Range(low, high)));
    let shifts = (1..=width.into()).flat_map(|by| [Op::Shl, Op::Lshr].map(|op| Operand::WithLiteral(op, by)));
    let extended = (1..width)
        .flat_map(|from| [Traits::empty(), Traits::NNEG].map(|flags| Operand::Extended(from, flags)));
    ranges
        .chain(values().map(|mask| Operand::WithLiteral(Op::And, mask)))
        .chain(shifts)
        .chain(extended)
        .collect()
}

fn add(builder: &mut Builder, width: u32, operand: Operand) -> NodeId {
    let ty = Type::integer(width);
    match operand {
        Operand::Range(low, high) => builder.input(ty, low, high),
        Operand::WithLiteral(op, bits) => {
            let operands = [builder.input(ty, 0, ones(width)), builder.literal(ty, bits)];
            builder.make(op, Traits::empty(), ty, &operands)
        }
        Operand::Extended(from, flags) => {
            let narrow = builder.input(Type::integer(from), 0, ones(from));
            builder.make(Op::Zext, flags, ty, &[narrow])
        }
    }
}

/// Ends the function, and checks the bounds of each value in each run.
fn assert_for_all_runs(mut builder: Builder) {
    builder.make(Op::Exit, Traits::empty(), Type::VOID, &[]);
    let definition = Definition::detached(builder.finish());
    for arguments in assignments(&definition.function).iter().filter(|all| !all.contains(&None)) {
        run(&definition, arguments, 64, 0)
            .inspect(|values| assert_within_bounds(&definition.function, values));
    }
}

/// Checks the instructions that `make` adds to each pair of operands.
fn assert_for_all_pairs(width: u32, make: impl Fn(&mut Builder, [NodeId; 2])) {
    for a in operands(width) {
        for b in operands(width) {
            let mut builder = Builder::default();
            let pair = [a, b].map(|operand| add(&mut builder, width, operand));
            make(&mut builder, pair);
            assert_for_all_runs(builder);
        }
    }
}

fn flag_sets(op: Op) -> Vec<Traits> {
    match op {
        Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc => {
            vec![Traits::empty(), Traits::NUW, Traits::NSW, Traits::NUW | Traits::NSW]
        }
        Op::Lshr | Op::Ashr | Op::Udiv | Op::Sdiv => vec![Traits::empty(), Traits::EXACT],
        Op::Or => vec![Traits::empty(), Traits::DISJOINT],
        Op::Zext => vec![Traits::empty(), Traits::NNEG],
        _ => vec![Traits::empty()],
    }
}

#[test]
fn of_two_operands() {
    let total: Vec<_> =
        Op::all().filter(|op| op.is_binary() && !op.is_division()).chain(BINARY_INTRINSICS).collect();
    // A division that traps would hide what the others give in that run.
    for (width, group) in (1..=3).flat_map(|width| {
        [&total[..], &[Op::Udiv, Op::Urem], &[Op::Sdiv, Op::Srem]].map(|group| (width, group))
    }) {
        assert_for_all_pairs(width, |builder, pair| {
            for &op in group {
                flag_sets(op).into_iter().for_each(|flags| _ = builder.make(op, flags, Type(width), &pair));
            }
        });
    }
}

#[test]
fn of_three_operands() {
    for width in 1..=3 {
        assert_for_all_pairs(width, |builder, [a, b]| {
            let ty = Type::integer(width);
            for truth in [Builder::FALSE, Builder::FALSE + 1] {
                builder.make(Op::Select, Traits::empty(), ty, &[truth, a, b]);
            }
            let amount = builder.literal(ty, 1);
            for op in [Op::Fshl, Op::Fshr] {
                builder.make(op, Traits::empty(), ty, &[a, b, amount]);
            }
        });
    }
}

#[test]
fn of_casts_and_counts() {
    for (width, operand) in (1..=5).flat_map(|width| operands(width).into_iter().map(move |it| (width, it))) {
        let mut builder = Builder::default();
        let x = add(&mut builder, width, operand);
        for to in (1..=6).chain([64]).filter(|&to| to != width) {
            for &op in if to < width { &[Op::Trunc][..] } else { &[Op::Zext, Op::Sext] } {
                flag_sets(op).into_iter().for_each(|flags| _ = builder.make(op, flags, Type(to), &[x]));
            }
        }
        let mut make = |op, operands: &[NodeId]| _ = builder.make(op, Traits::empty(), Type(width), operands);
        [Op::Ctpop, Op::Bitreverse].into_iter().for_each(|op| make(op, &[x]));
        for truth in [Builder::FALSE, Builder::FALSE + 1] {
            [Op::Abs, Op::Ctlz, Op::Cttz].into_iter().for_each(|op| make(op, &[x, truth]));
        }
        assert_for_all_runs(builder);
    }
}

#[test]
fn of_phis() {
    assert_for_all_pairs(3, |builder, pair| {
        let tested = builder.input(Type::BOOL, 0, 1);
        builder.make(Op::Branch, Traits::empty(), Type::VOID, &[tested]);
        pair.into_iter().for_each(|argument| builder.add_edge(BlockId(1), NodeId::NONE, &[argument]));
        builder.start_block(BlockTraits::empty());
        builder.make(Op::Phi, Traits::empty(), Type(3), &[]);
    });
}
