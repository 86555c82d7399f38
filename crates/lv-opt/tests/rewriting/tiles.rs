//! What is generated from the table of patterns does what that says, on the host and on both backends.

use std::collections::BTreeSet;

use fastrand::Rng;
use lv_ir::{BlockId, Function, NodeId, Op, Plan, Request, Rewrite, Stages, Table};
use lv_rewrites::Rule;
use lv_rules::tiles::{self, NO_RULE, PATTERNS, Tile};
use lv_vulkan::Config;

use crate::examples::{Example, Patterns, near_misses, notable};
use crate::machine::arithmetic::{exact, ones, signed};
use crate::meaning::applies;

const WIDTHS: [u32; 5] = [1, 8, 16, 32, 64];

fn uses(function: &Function) -> Table<NodeId, u32> {
    let mut uses: Table<_, _> = vec![0; function.nodes.len()].into();
    function.operands.iter().for_each(|&v| uses[v] += 1);
    uses
}

fn root(function: &Function) -> NodeId {
    function.operands_of(function.terminator_of(BlockId::ENTRY))[0]
}

/// Functions that return each pattern, alone and on top of others, and what only resembles it.
fn examples(patterns: &[Rule]) -> Vec<Function> {
    let (random, mut functions) = (&mut Rng::with_seed(1), Vec::new());
    let (flat, mut nested) = (Patterns::new(), Patterns::new());
    for rule in patterns {
        for typing in rule.typings(&WIDTHS, &[64]) {
            nested.entry(typing.of(&rule.pattern)).or_default().push((&rule.pattern, typing));
        }
    }
    for (rule, number) in patterns.iter().zip(0..) {
        let (typings, mut wins) = (rule.typings(&WIDTHS, &[64]), 0);
        for tries in 0.. {
            assert!(tries < 50_000, "this hardly ever fires: {rule}");
            let (typing, below) = (random.choice(&typings).unwrap(), [&flat, &nested][tries % 2]);
            let function = Example::new(random, below, None).of(&rule.pattern, typing).function;
            let is_win = tiles::pattern_for(&function, &uses(&function), root(&function)) == number;
            functions.extend((is_win || tries < 40).then_some(function));
            wins += u32::from(is_win);
            if wins == 40 {
                break;
            }
        }
        for miss in near_misses(rule) {
            let typings = miss.typings(&WIDTHS, &[64]);
            for k in 0..typings.len().min(4) {
                let typing = random.choice(&typings).unwrap();
                let disguised = (k == 3).then(|| typing.of(random.choice(miss.pattern.parts()).unwrap().1));
                functions.push(Example::new(random, &flat, disguised).of(&miss.pattern, typing).function);
            }
        }
    }
    functions
}

/// A function with a value for each of its inputs.
struct Run<'a> {
    function: &'a Function,
    inputs: Table<NodeId, u64>,
}

impl Run<'_> {
    fn width(&self, n: NodeId) -> u32 {
        self.function.nodes[n].ty.width()
    }

    fn value(&self, n: NodeId) -> u64 {
        let node = &self.function.nodes[n];
        let operands = self.function.operands_of(node);
        let [a, b, c] = [0, 1, 2].map(|k| operands.get(k).map_or(0, |&v| self.value(v)));
        match node.op {
            _ if node.op.is_leaf() => self.function.literal(n).unwrap_or(self.inputs[n]),
            Op::Freeze => a,
            op => {
                let b = if op.is_shift() { b % u64::from(self.width(n).max(32)) } else { b };
                exact(op, self.width(operands[0]), [a, b, c]).unwrap_or(0) as u64 & ones(self.width(n))
            }
        }
    }

    /// What `tile` gives in `width` bits. It must keep the promises of its description.
    fn tile(&self, tile: Tile, width: u32) -> u64 {
        let of = |n: NodeId, width: u32| {
            assert!(self.width(n) == width && width >= 8, "{tile:?}");
            self.value(n)
        };
        let wide = |n: NodeId| if n.is_some() { of(n, width.max(32)) } else { 0 };
        let any = |n: NodeId| of(n, self.width(n));
        let part = |n: NodeId, bits: u32| {
            assert!([8, 16, 32].contains(&bits) && bits <= self.width(n) && bits < width, "{tile:?}");
            self.value(n) & ones(bits)
        };
        let modulo = |count: NodeId, value: NodeId| any(count) % u64::from(self.width(value));
        let apply = |op, width, operands| exact(op, width, operands).unwrap() as u64;
        let bits = match tile {
            Tile::Plain => panic!("a pattern has no tile"),
            Tile::Address { base, index, scale, displacement } => {
                assert!([1, 2, 4, 8].contains(&scale) && (base.is_some() || index.is_some()), "{tile:?}");
                let sum = wide(index).wrapping_mul(scale.into()).wrapping_add(wide(base));
                sum.wrapping_add_signed(displacement.into())
            }
            Tile::Negate(x) => of(x, width).wrapping_neg(),
            Tile::Not(x) => !of(x, width),
            Tile::AndNot { inverted, other } => !wide(inverted) & wide(other),
            Tile::ClearLowest(x) => wide(x) & wide(x).wrapping_sub(1),
            Tile::IsolateLowest(x) => wide(x) & wide(x).wrapping_neg(),
            Tile::ZeroExtend { value, bits } => part(value, bits),
            Tile::SignExtend { value, bits } => signed(part(value, bits), bits) as u64,
            Tile::Shift { op, value, count } => apply(op, width, [wide(value), modulo(count, value), 0]),
            Tile::Rotate { is_left, value, count } => {
                let (op, bits) = (if is_left { Op::Fshl } else { Op::Fshr }, of(value, width));
                apply(op, width, [bits, bits, modulo(count, value)])
            }
            Tile::RotateBy { value, left } => {
                assert!((1..width).contains(&left), "{tile:?}");
                of(value, width) << left | of(value, width) >> (width - left)
            }
            Tile::ModifyBit { op, value, number } => {
                let bit = 1 << modulo(number, value);
                apply(op, width, [wide(value), if op == Op::And { !bit } else { bit }, 0])
            }
            Tile::Test { is_zero, value, mask } => {
                u64::from((any(value) & of(mask, self.width(value)) == 0) == is_zero)
            }
            Tile::TestBit { is_set, value, number } => {
                let bits = of(value, self.width(value).max(32));
                u64::from((bits >> modulo(number, value) & 1 == 1) == is_set)
            }
            Tile::Sign { is_negative, value } => {
                u64::from((signed(any(value), self.width(value)) < 0) == is_negative)
            }
            Tile::Compare { predicate, left, right } => {
                apply(predicate, self.width(left), [any(left), of(right, self.width(left)), 0])
            }
        };
        bits & ones(width)
    }
}

#[test]
fn the_first_pattern_is_picked_and_each_tile_is_right() {
    let (patterns, random) = (lv_rewrites::patterns().unwrap(), &mut Rng::with_seed(2));
    assert!(patterns.iter().map(|rule| &rule.name).eq(PATTERNS));
    for function in &examples(&patterns) {
        let (n, uses, mut first) = (root(function), uses(function), NO_RULE);
        for (rule, number) in patterns.iter().zip(0..) {
            let expected = rule.root() == function.nodes[n].op && applies(rule, function, n, true);
            assert_eq!(tiles::applies(function, &uses, n, number), expected, "{rule}\n{function:?}");
            if !expected {
                continue;
            }
            first = first.min(number);
            // A device may claim any pattern that applies, so each must be right.
            let tile = tiles::tile(function, n, number);
            for _ in 0..8 {
                let mut seen: Vec<_> = function.details.iter().map(|detail| detail.low).collect();
                let mut input = |width| {
                    seen.push(if random.bool() { notable(random, width, &seen) } else { random.u64(..) });
                    seen[seen.len() - 1] & ones(width)
                };
                let inputs: Vec<_> = function.nodes.iter().map(|node| input(node.ty.width())).collect();
                let run = Run { function, inputs: inputs.into() };
                assert_eq!(run.tile(tile, run.width(n)), run.value(n), "{rule}\n{tile:?}\n{function:?}");
            }
        }
        assert_eq!(tiles::pattern_for(function, &uses, n), first, "{function:?}");
        assert!(tiles::applies(function, &uses, n, NO_RULE));
        assert!(!tiles::applies(function, &uses, n, PATTERNS.len() as u32));
    }
}

#[test]
fn both_backends_find_every_pattern_where_the_host_does() {
    let (all, request) = (examples(&lv_rewrites::patterns().unwrap()), Request::new(Stages::SELECT));
    let narrow: Vec<_> = all.iter().filter(|function| !function.has_wide_integers()).cloned().collect();
    let simulated =
        |text: &str| Config { simulation: text.parse().unwrap(), validation: true, ..Config::default() };
    let mut fired = BTreeSet::new();
    for (config, functions) in
        [(Config::default(), &all), (simulated("lanes@64,reorder"), &all), (simulated("no-int64"), &narrow)]
    {
        let (plans, statistics) =
            lv_vulkan::run(&config, |job| lv_vulkan::solve(job, functions, &request)).unwrap();
        assert!(statistics.dispatches > 0, "{statistics:?}");
        assert!(plans == lv_cpu::solve_all(functions, &request, 1), "{config:?}");
        for (function, plan) in functions.iter().zip(&plans) {
            let (uses, count) = (uses(function), function.instructions());
            let expected = (0..count).map(|n| tiles::pattern_for(function, &uses, NodeId(n))).collect();
            assert_eq!(tiles::patterns_of(plan, count as usize), Some(expected));
            fired.extend(plan.rewrites.iter().map(|choice| choice.rule));
        }
    }
    assert_eq!(fired.len(), PATTERNS.len());
}

#[test]
fn a_plan_that_names_no_instruction_is_refused() {
    let plan = Plan { rewrites: vec![Rewrite { node: NodeId(2), rule: 0 }], ..Plan::default() };
    assert_eq!(tiles::patterns_of(&plan, 2), None);
    assert_eq!(tiles::patterns_of(&plan, 3), Some(vec![NO_RULE, NO_RULE, 0]));
}

#[test]
fn limits_leave_a_request_for_selection_as_it_is() {
    let request = Request::new(Stages::SELECT).with_fold_rounds(0).with_bucket_limit(0);
    assert_eq!(request.stages, Stages::SELECT);
}
