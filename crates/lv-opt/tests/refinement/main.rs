//! Every identity, range rule and inference from a fact, checked as a refinement on all values of small
//! widths, poison included. Each test also counts the rewrites, so that it cannot pass by finding none.
//!
//! The same interpreter judges whole functions, and the checker's verdicts on their damaged plans.

mod damage;
#[path = "../machine/mod.rs"]
mod machine;
mod mutation;
mod program;

use lv_cpu::Solver;
use lv_ir::{NodeId, Op};
use lv_rules::integer::{evaluate_intrinsic, overflows};
use machine::arithmetic::{exact, ones, with_overflow};
use program::Program;

fn comparisons() -> impl Iterator<Item = Op> + Clone {
    [Op::Eq, Op::Ne, Op::Ult, Op::Ule, Op::Slt, Op::Sle].into_iter()
}

fn arithmetic() -> impl Iterator<Item = Op> + Clone {
    Op::all().filter(|op| op.is_binary()).chain(machine::BINARY_INTRINSICS)
}

fn ranges(width: u32) -> impl Iterator<Item = (u64, u64)> + Clone {
    (0..=ones(width)).flat_map(move |low| (low..=ones(width)).map(move |high| (low, high)))
}

fn pairs<A: Copy, B>(
    a: impl Iterator<Item = A>,
    b: impl Iterator<Item = B> + Clone,
) -> impl Iterator<Item = (A, B)> {
    a.flat_map(move |a| b.clone().map(move |b| (a, b)))
}

/// Compares `value` with every constant, so that a wrong range shows as a wrong comparison.
fn probe(program: &mut Program, value: NodeId) {
    let width = program.width(value);
    for bits in 0..=ones(width) {
        let constant = program.input(width, bits, bits);
        comparisons().for_each(|comparison| _ = program.binary(comparison, value, constant));
    }
}

/// Two arguments and the constants that identities care about.
fn assorted_inputs(program: &mut Program, width: u32) -> Vec<NodeId> {
    let all = ones(width);
    [(0, all), (0, all), (0, 0), (1, 1), (all, all), (all / 2, all / 2)]
        .map(|(low, high)| program.input(width, low, high))
        .into()
}

#[test]
fn one_operation_on_all_ranges() {
    let (solver, mut rewrites) = (&mut Solver::default(), 0);
    for (width, operation) in pairs(1..=3, arithmetic().chain(comparisons())) {
        for (a, b) in pairs(ranges(width), ranges(width)) {
            let mut program = Program::default();
            let (x, y) = (program.input(width, a.0, a.1), program.input(width, b.0, b.1));
            let result = program.binary(operation, x, y);
            let mut flagged = program.clone();
            probe(&mut program, result);
            rewrites += program.assert_refined(solver);
            if matches!(operation, Op::Add | Op::Sub) {
                let result = flagged.instruction(operation, true, width, &[x, y]);
                probe(&mut flagged, result);
                rewrites += flagged.assert_refined(solver);
            }
        }
    }
    assert!(rewrites > 100_000, "{rewrites}");
}

#[test]
fn two_nested_operations() {
    let (solver, mut rewrites) = (&mut Solver::default(), 0);
    for (width, (inner, outer)) in
        pairs(1..=3, pairs(arithmetic(), arithmetic()).collect::<Vec<_>>().into_iter())
    {
        for (left, right) in pairs(0..6, 0..6).filter(|&(left, right)| left == 0 || right == 0) {
            for (third, inner_first) in pairs(0..6, [true, false].into_iter()) {
                let mut program = Program::default();
                let inputs = assorted_inputs(&mut program, width);
                let (first, third) = (program.binary(inner, inputs[left], inputs[right]), inputs[third]);
                let operands = if inner_first { [first, third] } else { [third, first] };
                program.binary(outer, operands[0], operands[1]);
                rewrites += program.assert_refined(solver);
            }
        }
    }
    assert!(rewrites > 100_000, "{rewrites}");
}

#[test]
fn casts_and_counts() {
    let (solver, mut rewrites) = (&mut Solver::default(), 0);
    let steps = |from: u32| {
        let casts = pairs(1..=4, [true, false].into_iter()).filter(move |&(to, _)| to != from);
        let casts = casts.map(move |(to, other)| match (to < from, other) {
            (true, no_wrap) => (Op::Trunc, no_wrap, to),
            (false, signed) => (if signed { Op::Sext } else { Op::Zext }, false, to),
        });
        casts
            .chain([Op::Abs, Op::Ctpop, Op::Ctlz, Op::Cttz, Op::Bitreverse].map(|count| (count, false, from)))
    };
    for width in 1..=4 {
        for ((low, high), first) in pairs(ranges(width), steps(width).collect::<Vec<_>>().into_iter()) {
            for second in steps(first.2) {
                let mut program = Program::default();
                let input = program.input(width, low, high);
                let middle = program.instruction(first.0, first.1, first.2, &[input]);
                let result = program.instruction(second.0, second.1, second.2, &[middle]);
                probe(&mut program, result);
                rewrites += program.assert_refined(solver);
            }
        }
    }
    assert!(rewrites > 100_000, "{rewrites}");
}

#[test]
fn selects_and_undef() {
    let (solver, mut rewrites) = (&mut Solver::default(), 0);
    for (width, test) in pairs(1..=2, ranges(1)) {
        for (a, b) in pairs(ranges(width), ranges(width)) {
            let mut program = Program::default();
            let operands = [(1, test), (width, a), (width, b)]
                .map(|(width, (low, high))| program.input(width, low, high));
            let result = program.instruction(Op::Select, false, width, &operands);
            if width > 1 {
                program.instruction(Op::Trunc, false, 1, &[result]);
            }
            probe(&mut program, result);
            rewrites += program.assert_refined(solver);
        }
    }
    for (operation, (range, undef_first)) in
        pairs(arithmetic(), pairs(ranges(3), [true, false].into_iter()).collect::<Vec<_>>().into_iter())
    {
        let mut program = Program::default();
        let (x, undef) = (program.input(3, range.0, range.1), program.undef(3));
        let operands = if undef_first { [undef, x] } else { [x, undef] };
        program.binary(operation, operands[0], operands[1]);
        rewrites += program.assert_refined(solver);
    }
    assert!(rewrites > 1_000, "{rewrites}");
}

#[test]
fn what_follows_from_an_assumption() {
    let (solver, mut rewrites) = (&mut Solver::default(), 0);
    for (width, assumed) in pairs(1..=3, comparisons()) {
        for (range, variant) in pairs(ranges(width), 0..4) {
            let mut program = Program::default();
            let (x, y) = (program.input(width, 0, ones(width)), program.input(width, range.0, range.1));
            let mut condition =
                if variant & 1 == 0 { program.binary(assumed, x, y) } else { program.binary(assumed, y, x) };
            if variant & 2 != 0 {
                let truth = program.input(1, 1, 1);
                condition = program.binary(Op::Xor, condition, truth);
            }
            program.instruction(Op::Assume, false, 0, &[condition]);
            for comparison in comparisons() {
                program.binary(comparison, x, y);
                program.binary(comparison, y, x);
            }
            probe(&mut program, x);
            rewrites += program.assert_refined(solver);
        }
    }
    assert!(rewrites > 10_000, "{rewrites}");
}

#[test]
fn intrinsics_on_edge_values_at_every_width() {
    for width in 1..=64 {
        let (all, half) = (ones(width), ones(width) / 2);
        let values =
            [0, 1, 2, 3, 0x0123_4567_89AB_CDEF, 1 << (width / 2), half, half + 1, half + 2, all - 1, all];
        let values = values.map(|bits| bits & all).into_iter();
        for (a, b) in pairs(values.clone(), values.clone()) {
            let operations = Op::all()
                .filter(|&op| op.is_arithmetic() && !op.is_operator() && op != Op::IsConstant)
                .filter(|&operation| operation != Op::Bswap || width % 16 == 0);
            for (operation, c) in pairs(operations, values.clone()) {
                let expected = exact(operation, width, [a, b, c]).map(|whole| whole as u64 & all);
                assert_eq!(
                    Some(evaluate_intrinsic(operation, width, a, b, c) & all),
                    expected,
                    "{operation:?} i{width} {a} {b} {c}"
                );
            }
            for operation in Op::all().filter(|operation| operation.reports_overflow()) {
                let expected = with_overflow(operation, width, a, b)[1] == 1;
                assert_eq!(overflows(operation, width, a, b), expected, "{operation:?} i{width} {a} {b}");
            }
        }
    }
}
