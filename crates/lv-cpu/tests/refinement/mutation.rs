//! The checker refuses every damaged plan that a run shows to be wrong.

use std::sync::LazyLock;

use lv_ir::generate::Workload;
use lv_ir::{
    Block, BlockId, Checker, Detail, DetailId, Edge, Fate, Function, Node, NodeId, Op, Outcome, Plan,
    Rejection, SlotId, Traits, Type,
};

use crate::damage::{DAMAGES, Damage, Victim, solve};
use crate::machine::{mix, refines, run};

const INPUTS: u64 = 12;
const BLOCKS: usize = 60;

static SOLVED: LazyLock<Vec<(Function, Plan)>> = LazyLock::new(|| {
    let generate = |seed: u64| {
        let workload = [Workload::Random, Workload::Random, Workload::Diamonds, Workload::Irreducible]
            [seed as usize % 4];
        workload.generate(30 + seed as usize % 90, [3, 8, 64][seed as usize % 3], seed).remove(0)
    };
    (0..4000)
        .map(generate)
        .chain([decided_join()])
        .map(|function| (solve(&function), function))
        .map(|(plan, function)| (function, plan))
        .collect()
});

/// A join whose branch one edge decides, and whose other PHI is used beyond it. Random functions seldom have one.
fn decided_join() -> Function {
    let [decided, used, passed, truth, condition, x, y] = [3, 4, 7, 10, 11, 12, 13].map(NodeId);
    let word = Type::integer(8);
    let mut function = Function { phis: 3, ..Function::default() };
    // Each has its PHIs, its terminator with its operands, and its targets with their rows.
    let blocks: [(&[_], _, &[_], &[_]); 6] = [
        (&[], Op::Branch, &[condition], &[(1, 0), (2, 0)]),
        (&[], Op::Jump, &[], &[(3, 4)]),
        (&[], Op::Invoke, &[], &[(3, 6), (5, 5)]),
        (&[Type::BOOL, word], Op::Branch, &[decided], &[(4, 0), (5, 8)]),
        (&[], Op::Exit, &[used], &[]),
        (&[word], Op::Exit, &[passed], &[]),
    ];
    for ((phis, op, operands, targets), block) in blocks.into_iter().zip((0..).map(BlockId)) {
        let (first, first_edge) = (function.nodes.end(), function.edges.end());
        let node = Node { block, first: function.operands.end(), ..Node::default() };
        let traits = Traits::MERGEABLE | Traits::REMOVABLE;
        function.nodes.extend(phis.iter().map(|&ty| Node { op: Op::Phi, ty, traits, ..node }));
        let traits = if op > Op::Switch && phis.is_empty() { Traits::CLOBBERS } else { Traits::empty() };
        let terminator = function.nodes.add(Node { op, traits, count: operands.len() as u32, ..node });
        function.operands.extend(operands);
        let edge = |&(to, row)| Edge { from: block, to: BlockId(to), row: SlotId(row), case: NodeId::NONE };
        function.edges.extend(targets.iter().map(edge));
        let (phis, edges) = (phis.len() as u32, targets.len() as u32);
        function.blocks.push(Block { first, phis, terminator, first_edge, edges, ..Block::default() });
    }
    function.operands.extend([truth, x, condition, y, used]);
    finish(function, &[Type::BOOL, word, word])
}

/// Adds false, true and the arguments.
fn finish(mut function: Function, arguments: &[Type]) -> Function {
    let leaf = |op, ty, detail| Node { op, ty, detail, block: BlockId::NONE, ..Node::default() };
    for bit in [0, 1] {
        function.nodes.push(leaf(Op::Literal, Type::BOOL, function.details.add(Detail::range(bit, bit))));
    }
    function.nodes.extend(arguments.iter().map(|&ty| leaf(Op::Argument, ty, DetailId::BLANK)));
    function.index_edges();
    function.validate().unwrap();
    function
}

/// A test, then on each side a line of decided branches, and the same test again. `line` is each one's blocks.
fn far_tests(line: u32, starts_true: bool) -> Function {
    let blocks = 2 * line + 1;
    let [truth, x, y] = [4, 5, 6].map(|k| NodeId(blocks + k));
    let mut function = Function::default();
    for block in (0..blocks).map(BlockId) {
        let (first, first_edge) = (function.nodes.end(), function.edges.end());
        let mut add = |op, ty, traits, operands: &[NodeId]| {
            let (first, count) = (function.operands.end(), operands.len() as u32);
            function.operands.extend(operands);
            function.nodes.add(Node { op, ty, traits, block, first, count, ..Node::default() })
        };
        let (mut op, mut tested, mut targets) = (Op::Branch, truth, vec![block.0 + 1; 2]);
        if block.0 % line == 0 {
            tested = add(Op::Ult, Type::BOOL, Traits::MERGEABLE | Traits::REMOVABLE, &[x, y]);
            (op, targets) = match (block.0, starts_true) {
                (0, true) => (op, vec![1, line + 1]),
                (0, false) => (op, vec![line + 1, 1]),
                _ => (Op::Exit, vec![]),
            };
        }
        let terminator = add(op, Node::default().ty, Traits::empty(), &[tested]);
        let edge = |&to| Edge { from: block, to: BlockId(to), row: SlotId(0), case: NodeId::NONE };
        function.edges.extend(targets.iter().map(edge));
        let edges = targets.len() as u32;
        function.blocks.push(Block { first, terminator, first_edge, edges, ..Block::default() });
    }
    finish(function, &[Type::integer(8); 2])
}

#[test]
fn a_far_test_proves_nothing_on_its_other_side() {
    for starts_true in [false, true] {
        let (function, checker) = (&far_tests(100, starts_true), &mut Checker::default());
        let plan = solve(function);
        checker.check(function, &plan).unwrap();
        let decided: Vec<_> =
            (0..plan.nodes.len()).filter(|&k| plan.nodes[k].fate == Fate::Constant).collect();
        assert_eq!(decided.len(), 2);
        for k in decided {
            let mut wrong = plan.clone();
            wrong.nodes[k].bits ^= 1;
            assert_eq!(
                checker.check(function, &wrong).err(),
                Some(Rejection::WrongConstant(plan.nodes[k].node))
            );
        }
    }
}

/// Whether some run of `outcome` shows something that its function does not allow.
fn changes_behaviour(outcome: Outcome) -> bool {
    let (checker, nothing) = (&mut Checker::default(), Plan::default());
    let before = checker.check_form(outcome.function, &nothing).unwrap();
    (0..INPUTS).any(|input| !refines(&run(before, input, BLOCKS), &run(outcome, input, BLOCKS)))
}

/// The plans that `damage` changes, of so many `tries`.
fn mutants(damage: Damage, tries: u64) -> impl Iterator<Item = Victim<'static>> {
    (0..tries).filter_map(move |seed| {
        let (function, plan) = &SOLVED[seed as usize % SOLVED.len()];
        let mut victim = Victim { function, plan: plan.clone(), random: mix(seed, 0) };
        (damage(&mut victim).is_some() && victim.plan != *plan).then_some(victim)
    })
}

#[test]
fn the_solvers_own_plans_keep_the_behaviour() {
    let checker = &mut Checker::default();
    for (function, plan) in SOLVED.iter() {
        let outcome =
            checker.check(function, plan).unwrap_or_else(|rejection| panic!("{rejection}\n{function}{plan}"));
        assert!(!changes_behaviour(outcome), "{function}{plan}");
    }
}

#[test]
fn each_rule_refuses_its_kind_of_damage() {
    let checker = &mut Checker::default();
    let mut meets = |name: &str, damage| {
        mutants(damage, 200_000).any(|Victim { function, plan, .. }| {
            checker.check(function, &plan).is_err_and(|rejection| format!("{rejection:?}").starts_with(name))
        })
    };
    let missed: Vec<_> =
        DAMAGES.iter().filter(|(name, damage)| !meets(name, *damage)).map(|kind| kind.0).collect();
    assert!(missed.is_empty(), "{missed:?}");
}

/// `MUTANTS` lengthens the run.
#[test]
fn no_damage_that_changes_the_behaviour_passes() {
    let wanted: usize = std::env::var("MUTANTS").map_or(10_000, |count| count.parse().unwrap());
    let mut kinds: Vec<_> = DAMAGES.iter().map(|&(_, damage)| mutants(damage, 4 * wanted as u64)).collect();
    let (checker, mut count, mut ill_formed, mut wrong, mut harmless) = (&mut Checker::default(), 0, 0, 0, 0);
    for turn in 0..2 * wanted {
        let Some(Victim { function, plan, .. }) = kinds[turn % DAMAGES.len()].next() else { continue };
        let is_accepted = checker.check(function, &plan).is_ok();
        match checker.check_form(function, &plan).map(changes_behaviour) {
            Ok(true) if is_accepted => panic!("a wrong plan passed:\n{function}{plan}"),
            Ok(true) => wrong += 1,
            Ok(false) => harmless += usize::from(is_accepted),
            Err(_) => ill_formed += 1,
        }
        count += 1;
        if count == wanted {
            break;
        }
    }
    println!(
        "of {count} mutants, {ill_formed} were ill formed, {wrong} more ran wrongly, and {harmless} passed"
    );
    assert!(count == wanted && wrong > wanted / 20);
}
