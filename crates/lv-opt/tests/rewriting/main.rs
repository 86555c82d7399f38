//! The matcher and the checker's cases, which are generated from the table of rewrites, do what the table says.

mod bench;
mod bounds;
mod examples;
#[path = "../machine/mod.rs"]
mod machine;
mod meaning;
mod tiles;

use std::collections::{BTreeMap, BTreeSet};

use bench::{Bench, assert_refines, results};
use examples::{Example, Patterns, near_misses};
use fastrand::Rng;
use lv_ir::{Definition, Op, Rejection, Rewrite, Type};
use lv_opt::rule_name;
use lv_rewrites::{Form, Rule, Typing};
use meaning::applies;

const WIDTHS: [u32; 8] = [1, 2, 3, 8, 16, 32, 33, 64];

struct Trial {
    rules: Vec<Rule>,
    bench: Bench,
    random: Rng,
}

impl Trial {
    fn new() -> Self {
        Self { rules: lv_rewrites::table().unwrap(), bench: Bench::default(), random: Rng::with_seed(1) }
    }

    /// A function with the pattern of `rule`, and the size of its pointers. One type may be `disguised`.
    fn example(&mut self, rule: &Rule, typings: &[Typing], disguised: bool) -> (Definition, u32) {
        let typing = self.random.choice(typings).unwrap();
        let disguised = disguised.then(|| typing.of(self.random.choice(rule.pattern.parts()).unwrap().1));
        (
            Example::new(&mut self.random, &Patterns::new(), disguised).of(&rule.pattern, typing),
            typing.pointer_bits,
        )
    }

    /// What rule `number` makes of the first result of `function`. The checker must take it just if it applies.
    fn check(&mut self, number: usize, function: &Definition) -> Option<Definition> {
        let (rule, node) = (&self.rules[number], results(function)[0]);
        let new = self.bench.rewrite(function, &[Rewrite { node, rule: number as u32 }]);
        let expected = (!applies(rule, &function.function, node, false)).then_some(Rejection::NoMatch(node));
        assert_eq!(new.as_ref().err(), expected.as_ref(), "{rule}\n{function}");
        new.ok()
    }

    /// The rule that the matcher picks for the first result. It must pick one if rule `number` applies.
    fn pick(&mut self, number: usize, function: &Definition) -> Option<usize> {
        let node = results(function)[0];
        let found = self.bench.solve(function).into_iter().find(|rewrite| rewrite.node == node);
        let picked = found.map(|rewrite| rewrite.rule as usize);
        if let Some(rule) = self.rules.get(picked.unwrap_or(number)) {
            assert_eq!(applies(rule, &function.function, node, true), picked.is_some(), "{rule}\n{function}");
        }
        picked
    }
}

/// What the orders of a rule's operands have in common.
fn unordered(rule: &Rule) -> (Vec<String>, String) {
    let parts = rule.pattern.parts().into_iter().map(|(path, part)| match part.form {
        Form::Apply(op, _) if !op.commutes() => format!("{:?}", part.operands.iter().map(|it| &it.form).collect::<Vec<_>>()),
        _ => String::new(),
    } + &format!("{} {:?}", path.len(), part.form));
    let mut parts: Vec<_> = parts.collect();
    parts.sort();
    (parts, format!("{} {}", rule.name, rule.result))
}

#[test]
fn each_rule_fires_and_refines() {
    let (mut trial, mut shadowed) = (Trial::new(), BTreeMap::new());
    for (number, rule) in trial.rules.clone().iter().enumerate() {
        assert_eq!(rule_name(number as u32), Some(&*rule.name));
        let typings = rule.typings(&WIDTHS, &[32, 64]);
        let (mut compared, mut winners, mut tries) = (0, BTreeSet::new(), 0);
        while tries < 300 || tries < 5000 && (compared < 300 || !winners.contains(&number)) {
            let (function, pointer_bits) = trial.example(rule, &typings, false);
            if let Some(new) = trial.check(number, &function) {
                compared += assert_refines(&mut trial.random, &function, &new, pointer_bits);
            }
            winners.extend(trial.pick(number, &function));
            tries += 1;
        }
        assert!(compared >= 20, "the examples hardly ever match {rule}");
        let by: BTreeSet<_> = winners.iter().filter_map(|&winner| rule_name(winner as u32)).collect();
        let report = shadowed.entry(unordered(rule)).or_insert(Some(format!("{rule} loses to {by:?}")));
        report.take_if(|_| winners.contains(&number));
    }
    let shadowed: Vec<_> = shadowed.into_values().flatten().collect();
    assert!(shadowed.is_empty(), "these never fire:\n{}", shadowed.join("\n"));
}

#[test]
fn what_only_resembles_a_pattern_is_refused() {
    let (mut trial, mut refused) = (Trial::new(), 0);
    for (number, rule) in trial.rules.clone().iter().enumerate() {
        for miss in near_misses(rule) {
            let typings = miss.typings(&[1, 3, 32], &[32]);
            for k in 0..if typings.is_empty() { 0 } else { 24 } {
                let function = trial.example(&miss, &typings, k % 3 == 0).0;
                refused += usize::from(trial.check(number, &function).is_none());
                trial.pick(number, &function);
            }
        }
    }
    assert!(refused > 50 * trial.rules.len(), "{refused}");
}

#[test]
fn a_wrong_number_is_refused() {
    let (mut trial, mut refused) = (Trial::new(), 0);
    let count = trial.rules.len();
    for rule in trial.rules.clone() {
        let function = trial.example(&rule, &rule.typings(&WIDTHS, &[64]), false).0;
        refused += (0..count).filter(|&number| trial.check(number, &function).is_none()).count();
        let node = results(&function)[0];
        for rule in [count as u32, u32::MAX] {
            assert_eq!(
                trial.bench.rewrite(&function, &[Rewrite { node, rule }]),
                Err(Rejection::NoMatch(node))
            );
        }
    }
    assert!(refused > count * (count - 5), "{refused}");
}

#[test]
fn rounds_on_nested_patterns_refine_and_end() {
    let Trial { rules, mut bench, mut random } = Trial::new();
    // Runs give all undefs one value, which is too few for several.
    let has_undef =
        |rule: &Rule| rule.pattern.parts().iter().any(|part| part.1.form == Form::Leaf(Op::Undef));
    let mut patterns = Patterns::new();
    for rule in rules.iter().filter(|rule| !has_undef(rule)) {
        for typing in rule.typings(&[1, 3, 8, 32, 64], &[64]) {
            patterns.entry(typing.of(&rule.pattern)).or_default().push((&rule.pattern, typing));
        }
    }
    let roots: Vec<_> = patterns.values().flatten().collect();
    let mut cycles = BTreeMap::new();
    for _ in 0..100_000 {
        let (pattern, typing) = random.choice(&roots).unwrap();
        let old = Example::new(&mut random, &patterns, None::<Type>).of(pattern, typing);
        let (mut new, mut late) = (old.clone(), BTreeSet::new());
        for round in 0..40 {
            let rewrites = bench.solve(&new);
            if rewrites.is_empty() {
                break;
            }
            late.extend(
                rewrites.iter().filter(|_| round >= 30).map(|rewrite| rule_name(rewrite.rule).unwrap()),
            );
            new = bench.rewrite(&new, &rewrites).unwrap();
        }
        assert_refines(&mut random, &old, &new, 64);
        if !late.is_empty() {
            cycles.entry(late).or_insert_with(|| new.to_string());
        }
    }
    let cycles: Vec<_> = cycles.iter().map(|(names, function)| format!("{names:?} on\n{function}")).collect();
    assert!(cycles.is_empty(), "these rules never come to an end:\n{}", cycles.join(""));
}
