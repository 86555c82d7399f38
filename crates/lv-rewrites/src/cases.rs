//! Writes the checker's case for each rule: its test on its own, then its result.

use std::fmt::Write;

use lv_ir::Op;

use crate::term::{Form, Rule, Sort, Term};
use crate::test::{Asker, Test, Writer, operand, variable};

/// The source of `NAMES` and of `build`, which makes the result of one rule if that applies.
///
/// # Errors
/// If a result cannot be built.
pub fn cases(rules: &[Rule]) -> Result<String, String> {
    let names: Vec<_> = rules.iter().map(|rule| &rule.name).collect();
    let mut text = format!("pub const NAMES: &[&str] = &{names:?};\n\n");
    text += "pub fn build(work: &Work, n: NodeId, rule: u32, made: &mut Builder) -> Option<NodeId> {\n";
    text += "    let t = work.term(n);\n    match rule {\n";
    for (number, rule) in rules.iter().enumerate() {
        let case = case(rule).map_err(|cause| format!("{}: {cause}", rule.name))?;
        _ = writeln!(text, "        {number} => {{\n{case}        }}");
    }
    Ok(text + "        _ => None,\n    }\n}\n")
}

/// The lines that give up with `failure` unless `rule` applies to `t`, and name each part of its pattern.
pub(crate) fn test_alone(rule: &Rule, asker: Asker, failure: &str) -> Result<Vec<String>, String> {
    let (test, mut lines) = (Test::new(rule, asker)?, Vec::new());
    for (path, part) in rule.pattern.parts() {
        let Some(&(_, op)) = test.operations.iter().find(|operation| operation.0 == path) else { continue };
        lines.push(format!("if {}.op != Op::{op:?} {{ return {failure}; }}", variable(&path)));
        for below in (0..part.operands.len()).map(|k| [&path[..], &[k]].concat()) {
            lines.push(format!("let {} = {};", variable(&below), operand(asker, op, &below)));
        }
    }
    lines.push(format!("if !({}) {{ return {failure}; }}", test.condition));
    Ok(lines)
}

fn case(rule: &Rule) -> Result<String, String> {
    let mut lines = test_alone(rule, Asker::Checker, "None")?;
    let result = build(&Writer::new(rule, Asker::Checker), &rule.result, &mut lines)?;
    lines.push(format!("Some({result})"));
    Ok(lines.iter().map(|line| format!("            {line}\n")).collect())
}

/// Adds the lines that make `term`, and gives its node.
fn build(writer: &Writer, term: &Term, lines: &mut Vec<String>) -> Result<String, String> {
    let ty = match (writer.typed_like(term), writer.rule.sorts[term.class]) {
        (Some(part), _) => format!("{part}.ty"),
        (None, Sort::Width(width)) => format!("Type::integer({width})"),
        (None, Sort::Pointer) => "Type::POINTER".to_owned(),
        _ => return Err("the pattern does not tell the type of a part of the result".into()),
    };
    let making = match term.form {
        _ if term.is_constant() => format!("made.literal({ty}, {})", writer.word(term)?),
        Form::Value(_) => return Ok(format!("{}.id", writer.named(term)?)),
        Form::Typed => return build(writer, &term.operands[0], lines),
        Form::Apply(op, flags) if !op.reports_overflow() => {
            let (mut operands, mut key) = (&term.operands[..], "0".to_owned());
            if let (Op::Offset | Op::Index, [rest @ .., last]) = (op, operands) {
                (operands, key) = (rest, writer.word(last)?);
            }
            let operands: Vec<_> =
                operands.iter().map(|part| build(writer, part, lines)).collect::<Result<_, _>>()?;
            let (head, operands) = (format!("Op::{op:?}, Traits({}), {ty}", flags.0), operands.join(", "));
            match op {
                Op::Trunc | Op::Zext | Op::Sext => format!("made.resize({head}, {operands})"),
                _ => format!("made.make({head}, {key}, &[{operands}])"),
            }
        }
        _ => return Err("a result cannot make a pair, undef or poison".into()),
    };
    lines.push(format!("let v{} = {making};", lines.len()));
    Ok(format!("v{}", lines.len() - 1))
}
