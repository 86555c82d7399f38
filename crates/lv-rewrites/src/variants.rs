//! Spells a rule out for each order of its commutative operands.

use crate::term::{Form, Rule, Term};

/// `rule` first, then its other orders.
///
/// A rule moves constants to the right, so no other looks for one on the left.
pub fn of(rule: Rule) -> Vec<Rule> {
    let mut patterns = orders(&rule.pattern);
    // A machine's pattern nearly always has a condition, and none that tells two like operands apart.
    if rule.condition.is_none() || matches!(rule.result.form, Form::Machine(_)) {
        let mut shapes = Vec::new();
        patterns.retain(|pattern| {
            let shape = shape_of(pattern);
            !shapes.contains(&shape) && {
                shapes.push(shape);
                true
            }
        });
    }
    patterns.into_iter().map(|pattern| Rule { pattern, ..rule.clone() }).collect()
}

fn orders(term: &Term) -> Vec<Term> {
    let mut lists = vec![Vec::new()];
    for operand in &term.operands {
        let choices = orders(operand);
        let extended = |list: &Vec<Term>| {
            choices
                .iter()
                .map(|choice| [&list[..], std::slice::from_ref(choice)].concat())
                .collect::<Vec<_>>()
        };
        lists = lists.iter().flat_map(extended).collect();
    }
    let commutes = matches!(term.form, Form::Apply(op, _) if op.commutes());
    if commutes && !term.operands.iter().any(Term::is_constant) {
        lists.extend(lists.clone().into_iter().map(|list| list.into_iter().rev().collect::<Vec<_>>()));
    }
    lists.into_iter().map(|operands| Term { operands, ..term.clone() }).collect()
}

/// A pattern with each name replaced by the place of its first use: what it matches.
fn shape_of(pattern: &Term) -> Vec<Form> {
    let parts = pattern.parts();
    let place =
        |name: &str| parts.iter().position(|part| part.1.name() == Some(name)).unwrap_or(0).to_string();
    let anonymous = |form: &Form| match form {
        Form::Value(name) => Form::Value(place(name)),
        Form::Constant(name) => Form::Constant(place(name)),
        other => other.clone(),
    };
    parts.iter().map(|part| anonymous(&part.1.form)).collect()
}
