//! Proves the table with z3. docs/rewrites.md says what is proved.
//!
//! With `RULES=NAME,NAME` in the environment, only those rules are proved.

mod claim;
mod planted;
mod semantics;
mod solver;
mod validity;

use claim::Claim;
use lv_ir::Type;
use lv_rewrites::{Rule, Typing};
use solver::{Answer, Solver};

const WIDTHS: [u32; 6] = [1, 2, 3, 8, 32, 64];
const POINTER_SIZES: [u32; 2] = [32, 64];
const EFFORT: u64 = 5_000_000;

/// How the rules start that take long above 8 bits, and up to which width z3 proves them.
const HARD: &[(&str, u32)] = &[
    ("cancels: urem", 32),
    ("cancels: srem", 32),
    ("remainder_of_less:", 32),
    ("undoes_product:", 8),
    ("undoes_exact_quotient:", 8),
    ("repeats: urem", 8),
    ("repeats: srem", 8),
    ("divide_positives:", 8),
    ("multiply_by_power:", 32),
    ("divide_by_power:", 32),
    ("divide_exactly_by_power:", 32),
    ("remainder_by_power:", 32),
    ("multiply_shifted:", 8),
    ("shift_product:", 8),
    ("rotate:", 64),
    ("rotate_by_value:", 64),
    ("rotate_by_masked:", 32),
    ("compare_exact_quotient:", 64),
    ("product_by_power_overflows:", 32),
    ("index_of_quotient:", 64),
    ("shift_twice:", 64),
    ("shift_exact_less:", 64),
    ("shift_exact_more:", 64),
    ("zero_quotient: eq(sdiv", 32),
    ("zero_quotient: ne(sdiv", 32),
    ("zero_product:", 32),
    ("equal_single_bit:", 64),
    ("constant_index:", 32),
    ("index_of_sum:", 32),
    ("index_of_extended_sum:", 32),
    ("offset_twice:", 32),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Invalid,
    Wrong,
    NeverApplies,
    Unproved,
}

/// The width up to which a hard rule is proved.
fn reach(rule: &Rule) -> Option<u32> {
    let text = rule.to_string();
    HARD.iter().find(|hard| text.starts_with(hard.0)).map(|hard| hard.1)
}

fn widest(rule: &Rule, typing: &Typing) -> u32 {
    let parts = rule.pattern.parts().into_iter().filter(|part| typing.of(part.1) != Type::FIRST_OTHER);
    parts.map(|part| typing.width(part.1)).max().unwrap_or(1)
}

fn types(rule: &Rule, typing: &Typing) -> String {
    let named = rule.pattern.parts().into_iter().filter_map(|(path, part)| {
        let name = if path.is_empty() { "the result" } else { part.name()? };
        match typing.of(part) {
            Type::POINTER => Some(format!("{name} a pointer of {} bits", typing.pointer_bits)),
            ty => ty.is_integer().then(|| format!("{name} i{}", ty.0)),
        }
    });
    let mut named: Vec<_> = named.collect();
    named.sort();
    named.dedup();
    named.join(", ")
}

/// Proves `rule` for each typing whose widest type is `wanted`, and checks the others' instructions.
fn prove(solver: &mut Solver, rule: &Rule, wanted: impl Fn(u32) -> bool) -> Result<(), (Fault, String)> {
    let mut applies = false;
    for typing in rule.typings(&WIDTHS, &POINTER_SIZES) {
        let report = |cause: &str| format!("{rule}\n    with {}: {cause}", types(rule, &typing));
        validity::check(rule, &typing).map_err(|cause| (Fault::Invalid, report(&cause)))?;
        let claim = Claim::new(rule, &typing);
        applies = applies || matches!(solver.solve(&claim.example, false), Answer::Model(_));
        let width = widest(rule, &typing);
        if !wanted(width) {
            continue;
        }
        let cases = if reach(rule).is_some() { claim.cases() } else { vec![claim.refutation] };
        let mut answers = cases.iter().map(|case| solver.solve(case, claim.is_quantified));
        match answers.find(|answer| !matches!(answer, Answer::NoModel)) {
            None => {}
            Some(Answer::Model(model)) => return Err((Fault::Wrong, report(&format!("wrong for {model}")))),
            _ if reach(rule).is_some_and(|reach| width > reach) => println!("{}", report("z3 gives up")),
            _ => return Err((Fault::Unproved, report("z3 gives up; list the rule in `HARD`"))),
        }
    }
    if applies { Ok(()) } else { Err((Fault::NeverApplies, format!("{rule}\n    never applies"))) }
}

/// Proves the table's rules where `wanted` holds for whether one is hard, and a width.
fn prove_table(wanted: impl Fn(bool, u32) -> bool) {
    let mut rules = lv_rewrites::table().unwrap();
    if let Ok(names) = std::env::var("RULES") {
        let names: Vec<_> = names.split(',').map(str::trim).collect();
        let unknown = names.iter().find(|&name| rules.iter().all(|rule| rule.name != *name));
        assert_eq!(unknown, None, "RULES names a rule that rewrites.txt lacks");
        rules.retain(|rule| names.contains(&&*rule.name));
    }
    let solver = &mut Solver::new(EFFORT);
    let faults = rules.iter().filter_map(|rule| {
        let is_hard = reach(rule).is_some();
        prove(solver, rule, |width| wanted(is_hard, width)).err()
    });
    let faults: Vec<_> = faults.map(|fault| fault.1).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_table_is_right() {
    prove_table(|is_hard, width| !is_hard || width <= 8);
}

#[test]
#[ignore = "takes minutes; scripts/test --long runs it"]
fn the_hard_rules_of_the_table_are_right_when_wide() {
    prove_table(|is_hard, width| is_hard && width > 8);
}

#[test]
fn each_hard_rule_exists() {
    let rules: Vec<_> = lv_rewrites::table().unwrap().iter().map(Rule::to_string).collect();
    for (start, _) in HARD {
        assert!(rules.iter().any(|rule| rule.starts_with(start)), "no rule starts with `{start}`");
    }
}
