//! The checker refuses every damaged plan that a run shows to be wrong.

use std::sync::LazyLock;

use lv_ir::generate::Workload;
use lv_ir::{
    Block, BlockId, Checker, Detail, DetailId, Edge, Function, Node, NodeId, Op, Outcome, Plan, SlotId,
    Traits, Type,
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
    let leaf = |op, ty, detail| Node { op, ty, detail, block: BlockId::NONE, ..Node::default() };
    for bit in [0, 1] {
        function.nodes.push(leaf(Op::Literal, Type::BOOL, function.details.add(Detail::range(bit, bit))));
    }
    function.nodes.extend([Type::BOOL, word, word].map(|ty| leaf(Op::Argument, ty, DetailId::BLANK)));
    function.index_edges();
    function.validate().unwrap();
    function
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
