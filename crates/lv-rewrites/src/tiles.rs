//! Writes what the host does with a pattern's number: check that it applies, and read its instruction's arguments.

use std::fmt::Write;

use crate::cases::test_alone;
use crate::term::{Form, Rule, Term};
use crate::test::{Asker, Writer, mentions, operand, variable};

/// The source of `NAMES`, and of `owner`'s `applies` and `tile`.
///
/// # Errors
/// If a result is no instruction of the machine.
pub fn tiles(patterns: &[Rule], owner: &str) -> Result<String, String> {
    let (mut tests, mut tiles) = (String::new(), String::new());
    for (number, rule) in patterns.iter().enumerate() {
        let tile = tile(rule).map_err(|cause| format!("{}: {cause}", rule.name))?;
        _ = writeln!(tiles, "            {number} => {{ {tile} }}");
        let test = test_alone(rule, Asker::Cpu, "false")?.join(" ");
        _ = writeln!(tests, "            {number} => {{ {test} true }}");
    }
    let method = |name: &str, result: &str, arms: &str, otherwise: &str| {
        format!(
            "    pub fn {name}(&self, n: NodeId, pattern: u32) -> {result} {{\n        let t = self.term(n);\n        \
             match pattern {{\n{arms}            _ => {otherwise},\n        }}\n    }}\n"
        )
    };
    let names: Vec<_> = patterns.iter().map(|rule| &rule.name).collect();
    Ok(format!(
        "pub const NAMES: &[&str] = &{names:?};\n\nimpl {owner}<'_> {{\n{}\n{}}}\n",
        method("applies", "bool", &tests, "false"),
        method("tile", "Tile", &tiles, "Tile::Plain")
    ))
}

/// Calls the instruction's function in `machine`, and reads only the parts that lead to its arguments.
fn tile(rule: &Rule) -> Result<String, String> {
    let Form::Machine(name) = &rule.result.form else { return Err("the result is no `machine`".into()) };
    let writer = Writer::new(rule, Asker::Cpu);
    let argument = |term: &Term| match term.form {
        Form::Value(_) => Ok(format!("{}.id", writer.named(term)?)),
        _ => writer.word(term),
    };
    let arguments: Vec<_> = rule.result.operands[1..].iter().map(argument).collect::<Result<_, _>>()?;
    let mut code = format!("machine::{name}({})", arguments.join(", "));
    for (path, part) in rule.pattern.parts().into_iter().rev() {
        let Form::Apply(op, _) = part.form else { continue };
        for below in (0..part.operands.len()).map(|k| [&path[..], &[k]].concat()) {
            if mentions(&code, &below) {
                code = format!("let {} = {}; {code}", variable(&below), operand(Asker::Cpu, op, &below));
            }
        }
    }
    Ok(code)
}
