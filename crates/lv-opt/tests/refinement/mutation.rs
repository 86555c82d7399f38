//! The checker refuses every damaged plan that a run shows to be wrong.

use std::slice;
use std::sync::LazyLock;

use lv_ir::generate::Workload;
use lv_ir::{Checker, Definition, Fate, Function, Outcome, Plan, Rejection};
use lv_opt::Editor;

use crate::damage::{DAMAGES, Damage, Victim, solve};
use crate::machine::{mix, refines};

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
    parse(
        "c: i1 = argument; x: i8 = argument; y: i8 = argument
        entry: branch c -> left, right
        left: jump -> join(true, x)
        right: invoke [clobbers] -> join(c, y), last(x)
        join(decided: i1, used: i8): branch decided -> beyond, last(used)
        beyond: exit used [clobbers]
        last(passed: i8): exit passed",
    )
}

fn parse(text: &str) -> Function {
    text.parse::<Definition>().unwrap().function
}

/// A test, then on each side a line of decided branches, and the same test again. `line` is each one's blocks.
fn far_tests(line: u32, starts_true: bool) -> Function {
    let [yes, no] = if starts_true { [1, line + 1] } else { [line + 1, 1] };
    let mut text =
        format!("x: i8 = argument; y: i8 = argument; b0: t: i1 = ult x, y; branch t -> b{yes}, b{no}\n");
    for (b, next) in (1..=2 * line).zip(2..) {
        let again = format!("t{b}: i1 = ult x, y; exit t{b}");
        text += &format!(
            "b{b}: {}\n",
            if b % line == 0 { again } else { format!("branch true -> b{next}, b{next}") }
        );
    }
    parse(&text)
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
    let (old, editor) = (Definition::detached(outcome.function.clone()), &mut Editor::default());
    let mut new = old.clone();
    editor.open(outcome.function, &mut new.cold);
    editor.adopt(outcome);
    editor.close(&mut new);
    (0..INPUTS).any(|input| !refines(slice::from_ref(&old), slice::from_ref(&new), input, BLOCKS))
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
