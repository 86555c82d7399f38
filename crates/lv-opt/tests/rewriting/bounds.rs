//! The bounds that conditions ask for hold: for every operation, flag, range and value at small widths.

use lv_ir::{Block, BlockId, Edge, EdgeId, Function, NodeId, Op, Table, Traits, Type};
use lv_rules::Work;
use lv_rules::bounds::Bounds;
use lv_rules::integer::ones;

use crate::run::{Machine, Value, signed};
use crate::sketch::{Sketch, listing, results};

fn allows(bounds: Bounds, width: u32, value: Value) -> bool {
    let Some(bits) = value.map(|bits| bits as u64) else { return true };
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
            "{v} is {value:?}, not {bounds:?}\n{}",
            listing(function)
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

fn add(sketch: &mut Sketch, width: u32, operand: Operand) -> usize {
    let ty = Type::integer(width);
    match operand {
        Operand::Range(low, high) if low == high => sketch.literal(ty, low),
        Operand::Range(low, high) => sketch.argument(ty, low, high),
        Operand::WithLiteral(op, bits) => {
            let operands = [sketch.argument(ty, 0, ones(width)), sketch.literal(ty, bits)];
            sketch.make(op, Traits::empty(), ty, 0, &operands)
        }
        Operand::Extended(from, flags) => {
            let narrow = sketch.argument(Type::integer(from), 0, ones(from));
            sketch.make(Op::Zext, flags, ty, 0, &[narrow])
        }
    }
}

/// Calls `visit` with the values of each run of `function`.
fn each_run(function: &Function, mut visit: impl FnMut(&Table<NodeId, Value>)) {
    let mut lists = vec![vec![None; function.nodes.len()]];
    for node in function.nodes.iter().filter(|node| node.op == Op::Argument) {
        let detail = function.details[node.detail];
        let with = |list: &Vec<Value>, bits: u64| {
            let mut list = list.clone();
            list[node.key as usize] = Some(bits.into());
            list
        };
        lists =
            lists.iter().flat_map(|list| (detail.low..=detail.high).map(|bits| with(list, bits))).collect();
    }
    let runs = lists.iter().map(|arguments| Machine { pointer_bits: 64, arguments, undef: 0 }.run(function));
    runs.flatten().for_each(|values| visit(&values));
}

/// Checks the instructions that `make` adds to each pair of operands.
fn assert_for_all_pairs(width: u32, make: impl Fn(&mut Sketch, [usize; 2])) {
    for a in operands(width) {
        for b in operands(width) {
            let mut sketch = Sketch::new(None);
            let pair = [a, b].map(|operand| add(&mut sketch, width, operand));
            make(&mut sketch, pair);
            let function = sketch.finish(&[]);
            each_run(&function, |values| assert_within_bounds(&function, values));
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
    let total: Vec<_> = [(Op::Add, Op::Ashr), (Op::Umin, Op::Smax), (Op::UaddSat, Op::Expect)]
        .into_iter()
        .flat_map(|(first, last)| Op::range(first, last))
        .collect();
    // A division that traps would hide what the others give in that run.
    for (width, group) in (1..=3).flat_map(|width| {
        [&total[..], &[Op::Udiv, Op::Urem], &[Op::Sdiv, Op::Srem]].map(|group| (width, group))
    }) {
        assert_for_all_pairs(width, |sketch, pair| {
            for &op in group {
                flag_sets(op).into_iter().for_each(|flags| _ = sketch.make(op, flags, Type(width), 0, &pair));
            }
        });
    }
}

#[test]
fn of_three_operands() {
    for width in 1..=3 {
        assert_for_all_pairs(width, |sketch, [a, b]| {
            let ty = Type::integer(width);
            for truth in [0, 1] {
                sketch.make(Op::Select, Traits::empty(), ty, 0, &[truth, a, b]);
            }
            let amount = sketch.literal(ty, 1);
            for op in [Op::Fshl, Op::Fshr] {
                sketch.make(op, Traits::empty(), ty, 0, &[a, b, amount]);
            }
        });
    }
}

#[test]
fn of_casts_and_counts() {
    for (width, operand) in (1..=5).flat_map(|width| operands(width).into_iter().map(move |it| (width, it))) {
        let mut sketch = Sketch::new(None);
        let x = add(&mut sketch, width, operand);
        for to in (1..=6).chain([64]).filter(|&to| to != width) {
            for &op in if to < width { &[Op::Trunc][..] } else { &[Op::Zext, Op::Sext] } {
                flag_sets(op).into_iter().for_each(|flags| _ = sketch.make(op, flags, Type(to), 0, &[x]));
            }
        }
        let mut make =
            |op, operands: &[usize]| _ = sketch.make(op, Traits::empty(), Type(width), 0, operands);
        [Op::Ctpop, Op::Bitreverse].into_iter().for_each(|op| make(op, &[x]));
        for truth in [0, 1] {
            [Op::Abs, Op::Ctlz, Op::Cttz].into_iter().for_each(|op| make(op, &[x, truth]));
        }
        let function = sketch.finish(&[]);
        each_run(&function, |values| assert_within_bounds(&function, values));
    }
}

/// The bounds of a PHI of the two results of `function`, whose last two instructions make way for it.
fn bounds_of_phi(mut function: Function) -> Bounds {
    let (exit, join) = (function.blocks[BlockId::ENTRY].terminator, BlockId(1));
    let (phi, row) = (NodeId(exit.0 - 1), function.nodes[exit].first);
    function.blocks[BlockId::ENTRY] = Block { terminator: NodeId(exit.0 - 2), edges: 2, ..Block::default() };
    function.blocks.push(Block {
        first: phi,
        phis: 1,
        terminator: exit,
        first_edge: EdgeId(2),
        ..Block::default()
    });
    function.edges.extend([row, row + 1].map(|row| Edge {
        from: BlockId::ENTRY,
        to: join,
        row,
        case: NodeId::NONE,
    }));
    (function.nodes[phi].block, function.nodes[exit].block, function.phis) = (join, join, 1);
    function.index_edges();
    assert_eq!(function.validate(), Ok(()));
    Work::reading(&function).bounds_of(phi)
}

#[test]
fn of_phis() {
    for (a, b) in operands(3).into_iter().flat_map(|a| operands(3).into_iter().map(move |b| (a, b))) {
        let mut sketch = Sketch::new(None);
        let pair = [a, b].map(|operand| add(&mut sketch, 3, operand));
        let function = sketch.clone().finish(&pair);
        sketch.make(Op::Branch, Traits::empty(), Type::VOID, 0, &[1]);
        sketch.make(Op::Phi, Traits::empty(), Type(3), 0, &[]);
        let bounds = bounds_of_phi(sketch.finish(&pair));
        each_run(&function, |values| {
            let holds = results(&function).iter().all(|&v| allows(bounds, 3, values[v]));
            assert!(holds, "{bounds:?} for the results of\n{}", listing(&function));
        });
    }
}
