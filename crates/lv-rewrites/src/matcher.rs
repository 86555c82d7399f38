//! Writes rules as a matcher, in the Rust that `lv-glsl` translates.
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

/// A rule's number, and its test.
type Numbered = (usize, Test);

/// What the functions of a matcher are called.
struct Names<'a> {
    /// The type whose methods they are.
    owner: &'a str,
    /// Each group's starts with this.
    verb: &'a str,
    /// The one that picks the group.
    entry: &'a str,
    /// What that asks first.
    guard: &'a str,
}

/// The source of `group_of`, of `Work::match_GROUP` for each group, and of `Work::rule_for`.
///
/// # Errors
/// If a rule asks what a matcher cannot know.
pub fn matcher(rules: &[Rule], asker: Asker) -> Result<String, String> {
    let mut tests = numbered(rules, asker)?;
    // What looks at more instructions does more, so it goes first.
    tests.sort_by_cached_key(|(_, test)| {
        let operations = test.operations.iter().map(|(path, op)| (path.clone(), *op as u32));
        operations.chain([(vec![usize::MAX], 0)]).collect::<Vec<_>>()
    });
    let names = Names { owner: "Work", verb: "match", entry: "rule_for", guard: " if self.may_rewrite(n)" };
    Ok(write_groups(rules, &tests, &names))
}

/// The source of `group_of`, and of `owner`'s `select_GROUP` and `pattern_for`, which keep the table's order.
///
/// # Errors
/// If a pattern asks what a matcher cannot know.
pub fn selector(patterns: &[Rule], owner: &str) -> Result<String, String> {
    let names = Names { owner, verb: "select", entry: "pattern_for", guard: "" };
    Ok(write_groups(patterns, &numbered(patterns, Asker::Cpu)?, &names))
}

fn numbered(rules: &[Rule], asker: Asker) -> Result<Vec<Numbered>, String> {
    rules.iter().enumerate().map(|(number, rule)| Ok((number, Test::new(rule, asker)?))).collect()
}

fn write_groups(rules: &[Rule], tests: &[Numbered], names: &Names) -> String {
    let Names { owner, verb, entry, guard } = names;
    let mut text = "#[inline]\npub fn group_of(op: Op) -> u32 {\n    match op {\n".to_owned();
    for op in Op::all().filter(|&op| rules.iter().any(|rule| rule.root() == op)) {
        _ = writeln!(text, "        Op::{op:?} => {},", group_of(op));
    }
    _ = writeln!(text, "        _ => NO_RULE,\n    }}\n}}\n\nimpl {owner}<'_> {{");
    let mut arms = String::new();
    for (group, (name, _)) in GROUPS.iter().enumerate() {
        let members: Vec<_> = tests.iter().filter(|test| group_of(rules[test.0].root()) == group).collect();
        if members.is_empty() {
            continue;
        }
        _ = writeln!(
            text,
            "    pub fn {verb}_{name}(&self, n: NodeId) -> u32 {{\n        let t = self.term(n);"
        );
        write_tree(&mut text, &members, 0);
        text += "        NO_RULE\n    }\n\n";
        _ = writeln!(arms, "            {group}{guard} => self.{verb}_{name}(n),");
    }
    text += "    /// The number of the first rule that applies to instruction `n`, or `NO_RULE`.\n";
    _ = writeln!(text, "    #[inline]\n    pub fn {entry}(&self, n: NodeId) -> u32 {{");
    _ = writeln!(
        text,
        "        match group_of(self.nodes[n].op) {{\n{arms}            _ => NO_RULE,\n        }}"
    );
    text + "    }\n}\n"
}

/// Writes `tests`, which share their first `depth` operations, so that the first that holds gives the answer.
fn write_tree(text: &mut String, tests: &[&Numbered], depth: usize) {
    let indent = "    ".repeat(depth + 2);
    if let Some((parent, op)) = depth.checked_sub(1).map(|last| &tests[0].1.operations[last]) {
        for path in (0..3).map(|k| [&parent[..], &[k]].concat()) {
            if tests.iter().any(|test| test.1.reads(&path)) {
                _ = writeln!(text, "{indent}let {} = {};", variable(&path), operand(Asker::Cpu, *op, &path));
            }
        }
    }
    let next = |test: &Numbered| test.1.operations.get(depth).cloned();
    // Neighbours that ask about one part share the question. Those that want different answers exclude each other.
    for run in tests.chunk_by(|a, b| next(a).map(|asked| asked.0) == next(b).map(|asked| asked.0)) {
        let Some((path, _)) = next(run[0]) else {
            for (number, test) in run {
                _ = writeln!(
                    text,
                    "{indent}if {} {{\n{indent}    return {number};\n{indent}}}",
                    test.condition
                );
            }
            continue;
        };
        _ = writeln!(text, "{indent}match {}.op {{", variable(&path));
        for op in Op::all() {
            let below: Vec<_> = run.iter().copied().filter(|test| test.1.operations[depth].1 == op).collect();
            if !below.is_empty() {
                _ = writeln!(text, "{indent}Op::{op:?} => {{");
                write_tree(text, &below, depth + 1);
                _ = writeln!(text, "{indent}}}");
            }
        }
        _ = writeln!(text, "{indent}_ => {{}}\n{indent}}}");
    }
}
