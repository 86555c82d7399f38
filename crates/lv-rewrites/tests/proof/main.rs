//! Proves the tables with z3. docs/internals/extending.md says what is proved.
//!
//! With `RULES=NAME,NAME` in the environment, only those rules are proved.

mod claim;
mod patterns;
mod planted;
mod semantics;
mod solver;
mod validity;

use claim::Claim;
use lv_ir::{Op, Type};
use lv_rewrites::{Form, Rule, Term, Typing};
use solver::{Answer, Solver};

const WIDTHS: [u32; 7] = [1, 2, 3, 8, 16, 32, 64];
/// No target has the first, but z3 can multiply its indices.
const POINTER_SIZES: [u32; 4] = [8, 16, 32, 64];

const EFFORT: u64 = 5_000_000;
/// A counterexample is far easier to find than a proof.
const SEARCH_EFFORT: u64 = 300_000;

/// How the rules start that take long when wide, and up to which width z3 proves them.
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
    ("index_of_extended_sum:", 8),
    ("offset_twice:", 32),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Invalid,
    Wrong,
    NeverApplies,
    Unproved,
}

/// How far the proofs of the hard rules go.
#[derive(Clone, Copy, PartialEq)]
enum Depth {
    /// Up to 16 bits, within their reach. Wider typings are only searched for a counterexample.
    Usual,
    Long,
}

/// The width up to which a hard rule is proved.
fn reach(rule: &Rule) -> Option<u32> {
    let text = rule.to_string();
    HARD.iter().find(|hard| text.starts_with(hard.0)).map(|hard| hard.1)
}

/// The widest type in `term`. An offset or a stride always has 32 bits, but only a pointer's worth count.
fn widest(term: &Term, typing: &Typing) -> u32 {
    let has_immediate = matches!(term.form, Form::Apply(Op::Offset | Op::Index, _));
    let operands = &term.operands[..term.operands.len() - usize::from(has_immediate)];
    let own = if typing.of(term) == Type::FIRST_OTHER { 1 } else { typing.width(term) };
    operands.iter().map(|operand| widest(operand, typing)).fold(own, u32::max)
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

/// Whether z3 must settle the typings of this width.
fn must_prove(rule: &Rule, width: u32, depth: Depth) -> bool {
    reach(rule).is_none_or(|reach| width <= reach && (width <= 16 || depth == Depth::Long))
}

/// What z3 makes of one typing.
fn decide(solver: &mut Solver, rule: &Rule, claim: &Claim, width: u32, depth: Depth) -> Answer {
    if reach(rule).is_none() {
        return solver.solve(&claim.refutation, claim.is_quantified, EFFORT);
    }
    if depth == Depth::Usual && !must_prove(rule, width, depth) {
        return solver.solve(&claim.refutation, claim.is_quantified, SEARCH_EFFORT);
    }
    let mut answers = claim.cases().into_iter().map(|case| solver.solve(&case, claim.is_quantified, EFFORT));
    answers.find(|answer| !matches!(answer, Answer::NoModel)).unwrap_or(Answer::NoModel)
}

/// Proves `rule` in each typing that it must, one of which it has to apply to.
fn prove(solver: &mut Solver, rule: &Rule, depth: Depth) -> Result<(), (Fault, String)> {
    let (mut applies_where_proved, mut applies_elsewhere) = (false, false);
    for typing in rule.typings(&WIDTHS, &POINTER_SIZES) {
        let report = |cause: &str| format!("{rule}\n    with {}: {cause}", types(rule, &typing));
        validity::check(rule, &typing).map_err(|cause| (Fault::Invalid, report(&cause)))?;
        let (claim, width) = (Claim::new(rule, &typing), widest(&rule.pattern, &typing));
        let applies = match decide(solver, rule, &claim, width, depth) {
            Answer::NoModel => &mut applies_where_proved,
            Answer::Model(model) => return Err((Fault::Wrong, report(&format!("wrong for {model}")))),
            Answer::GaveUp if !must_prove(rule, width, depth) => &mut applies_elsewhere,
            Answer::GaveUp => return Err((Fault::Unproved, report("z3 gives up; list the rule in `HARD`"))),
        };
        *applies = *applies || matches!(solver.solve(&claim.example, false, EFFORT), Answer::Model(_));
    }
    match (applies_where_proved, applies_elsewhere) {
        (true, _) => Ok(()),
        (false, true) => {
            let cause = "applies only where z3 gives up; let its condition admit narrower types";
            Err((Fault::Unproved, format!("{rule}\n    {cause}")))
        }
        (false, false) => Err((Fault::NeverApplies, format!("{rule}\n    never applies"))),
    }
}

/// Those of `rules` that `RULES` names, or all.
fn chosen(mut rules: Vec<Rule>) -> Vec<Rule> {
    if let Ok(names) = std::env::var("RULES") {
        let names: Vec<_> = names.split(',').map(str::trim).collect();
        let known =
            [lv_rewrites::parse(lv_rewrites::TABLE).unwrap(), lv_rewrites::patterns().unwrap()].concat();
        let unknown = names.iter().find(|&name| known.iter().all(|rule| rule.name != *name));
        assert_eq!(unknown, None, "RULES names a rule that rewrites.txt and patterns.txt lack");
        rules.retain(|rule| names.contains(&&*rule.name));
    }
    rules
}

fn prove_table(wanted: impl Fn(&Rule) -> bool, depth: Depth) {
    let mut rules = chosen(lv_rewrites::parse(lv_rewrites::TABLE).unwrap());
    rules.retain(wanted);
    let solver = &mut Solver::new();
    let faults: Vec<_> = rules.iter().filter_map(|rule| Some(prove(solver, rule, depth).err()?.1)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_table_is_right() {
    prove_table(|_| true, Depth::Usual);
}

#[test]
#[ignore = "takes minutes; scripts/test --long runs it"]
fn the_hard_rules_of_the_table_are_right_when_wide() {
    prove_table(|rule| reach(rule).is_some(), Depth::Long);
}

#[test]
fn each_hard_rule_exists() {
    let rules: Vec<_> = lv_rewrites::table().unwrap().iter().map(Rule::to_string).collect();
    for (start, _) in HARD {
        assert!(rules.iter().any(|rule| rule.starts_with(start)), "no rule starts with `{start}`");
    }
}
