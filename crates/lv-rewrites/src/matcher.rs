//! Writes rules as the solver's matcher, in the Rust that `lv-glsl` translates.
//!
//! The matcher only names the first rule that applies. Tests that start alike share their start.

use std::fmt::Write;

use lv_ir::Op;

use crate::term::Rule;
use crate::test::{Asker, Test, operand, variable};

/// A name, and which operations it takes of those that no earlier group does.
type Group = (&'static str, fn(Op) -> bool);

/// The kinds of instruction that each get a matcher of their own, and so a kernel.
const GROUPS: [Group; 8] = [
    ("arithmetic", |op| matches!(op, Op::Add | Op::Sub | Op::Mul) || op.is_division()),
    ("bitwise", |op| matches!(op, Op::And | Op::Or | Op::Xor)),
    ("shift", |op| op.is_shift() || op.is_cast()),
    ("equality", Op::is_equality),
    ("order", Op::is_comparison),
    ("address", Op::is_gep),
    ("selection", |op| op == Op::Select),
    ("other", |_| true),
];

fn group_of(op: Op) -> usize {
    GROUPS.iter().position(|group| group.1(op)).unwrap_or_default()
}

/// The source of `group_of`, of `Work::match_GROUP` for each group, and of `Work::rule_for`.
///
/// # Errors
/// If a rule asks what a matcher cannot know.
pub fn matcher(rules: &[Rule], asker: Asker) -> Result<String, String> {
    let numbered = |(number, rule)| Ok::<_, String>((number, Test::new(rule, asker)?));
    let tests: Vec<_> = rules.iter().enumerate().map(numbered).collect::<Result<_, _>>()?;

    let mut text = "#[inline]\npub fn group_of(op: Op) -> u32 {\n    match op {\n".to_owned();
    for op in Op::all().filter(|&op| rules.iter().any(|rule| rule.root() == op)) {
        _ = writeln!(text, "        Op::{op:?} => {},", group_of(op));
    }
    text += "        _ => NO_RULE,\n    }\n}\n\nimpl Work<'_> {\n";
    let mut arms = String::new();
    for (group, (name, _)) in GROUPS.iter().enumerate() {
        _ = writeln!(
            text,
            "    pub fn match_{name}(&self, n: NodeId) -> u32 {{\n        let t = self.term(n);"
        );
        let members: Vec<_> = tests.iter().filter(|test| group_of(rules[test.0].root()) == group).collect();
        write_tree(&mut text, &members, 0);
        text += "        NO_RULE\n    }\n\n";
        _ = writeln!(arms, "            {group} if self.may_rewrite(n) => self.match_{name}(n),");
    }
    text += "    /// The number of the first rule that applies to instruction `n`, or `NO_RULE`.\n";
    text += "    #[inline]\n    pub fn rule_for(&self, n: NodeId) -> u32 {\n";
    _ = writeln!(
        text,
        "        match group_of(self.nodes[n].op) {{\n{arms}            _ => NO_RULE,\n        }}"
    );
    Ok(text + "    }\n}\n")
}

/// Writes `tests`, which share their first `depth` operations.
fn write_tree(text: &mut String, tests: &[&(usize, Test)], depth: usize) {
    let indent = "    ".repeat(depth + 2);
    if let Some((parent, op)) = depth.checked_sub(1).map(|last| &tests[0].1.operations[last]) {
        for path in (0..3).map(|k| [&parent[..], &[k]].concat()) {
            if tests.iter().any(|test| test.1.reads(&path)) {
                _ = writeln!(text, "{indent}let {} = {};", variable(&path), operand(Asker::Cpu, *op, &path));
            }
        }
    }
    // What looks at more instructions does more, so it goes first.
    let mut next: Vec<_> = tests.iter().filter_map(|test| test.1.operations.get(depth)).collect();
    next.sort_by_key(|(path, op)| (path, *op as u32));
    next.dedup();
    for choices in next.chunk_by(|a, b| a.0 == b.0) {
        _ = writeln!(text, "{indent}match {}.op {{", variable(&choices[0].0));
        for &choice in choices {
            let below: Vec<_> =
                tests.iter().copied().filter(|test| test.1.operations.get(depth) == Some(choice)).collect();
            _ = writeln!(text, "{indent}Op::{:?} => {{", choice.1);
            write_tree(text, &below, depth + 1);
            _ = writeln!(text, "{indent}}}");
        }
        _ = writeln!(text, "{indent}_ => {{}}\n{indent}}}");
    }
    for (number, test) in tests.iter().filter(|test| test.1.operations.len() == depth) {
        _ = writeln!(text, "{indent}if {} {{\n{indent}    return {number};\n{indent}}}", test.condition);
    }
}
