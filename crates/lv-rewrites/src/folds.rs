//! Writes the identities that numbering applies, as tables by operation.
//!
//! Numbering compares operands by their classes and not by their names, so it cannot use the matcher.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;

use lv_ir::Op;

use crate::term::{Form, Rule, Term};

/// The rules that both numbering and the matcher apply.
const SHARED: [&str; 6] = ["right_zero", "right_one", "cancels", "idempotent", "extended_undef", "repeats"];

/// The rules that the matcher leaves to numbering.
pub const NUMBERED: [&str; 4] = ["divides_itself", "meets_undef", "undoes", "absorbs"];

/// The function that `rule` goes into, the test of its operations, and what it gives. A rule whose operands are
/// swapped has none, since numbering tries both orders.
fn entry(rule: &Rule) -> Option<(&'static str, String, &'static str)> {
    let (left, right, op) = (&rule.pattern.operands[0], rule.pattern.operands.last()?, rule.root());
    let is_same = |a: &Term, b: &Term| a.name().is_some() && a.name() == b.name();
    let function = match (&left.form, &right.form) {
        (Form::Apply(..), _) if is_same(&left.operands[1], right) => "nested",
        (Form::Value(_), _) if is_same(left, right) => "with_itself",
        (Form::Value(_), Form::Number(0)) => "with_zero",
        (Form::Value(_), Form::Number(1)) => "with_one",
        (_, Form::Leaf(Op::Undef)) => "with_undef",
        _ => return None,
    };
    let gives = match rule.result.form {
        Form::Number(0) => "Zero",
        Form::Number(1) => "One",
        Form::Number(-1) => "AllOnes",
        _ if is_same(left, &rule.result) => "Left",
        _ if is_same(right, &rule.result) => "Right",
        _ if is_same(left.operands.first()?, &rule.result) => "Other",
        _ => return None,
    };
    let test = match left.form {
        Form::Apply(inner, _) if inner == op => "inner == op".to_owned(),
        Form::Apply(inner, _) => format!("inner == Op::{inner:?}"),
        _ => "true".to_owned(),
    };
    Some((function, test, gives))
}

/// The source of `with_itself`, `with_zero`, `with_one`, `with_undef` and `nested`.
///
/// # Errors
/// If one of these rules has a condition or a flag.
pub fn folds(rules: &[Rule]) -> Result<String, Box<dyn Error>> {
    let mut entries = BTreeMap::<_, Vec<_>>::new();
    for rule in rules.iter().filter(|rule| SHARED.iter().chain(&NUMBERED).any(|&name| name == rule.name)) {
        let has_flag = |part: &(_, &Term)| matches!(part.1.form, Form::Apply(_, flags) if !flags.is_empty());
        if rule.condition.is_some() || rule.pattern.parts().iter().any(has_flag) {
            return Err(format!("numbering cannot test what `{}` asks for", rule.name).into());
        }
        entry(rule)
            .into_iter()
            .for_each(|key| entries.entry(key).or_default().push(format!("Op::{:?}", rule.root())));
    }
    let mut text = String::new();
    for arms in Vec::from_iter(entries).chunk_by(|a, b| a.0.0 == b.0.0) {
        let (name, more) = (arms[0].0.0, if arms[0].0.0 == "nested" { ", inner: Op" } else { "" });
        write!(text, "#[inline]\npub fn {name}(op: Op{more}) -> Gives {{\n    ")?;
        for ((_, test, gives), ops) in arms {
            write!(text, "if {test} && matches!(op, {}) {{ Gives::{gives} }} else ", ops.join(" | "))?;
        }
        text += "{ Gives::Nothing }\n}\n";
    }
    Ok(text.replace("true && ", ""))
}
