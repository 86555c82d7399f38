//! Prints rules as the table would spell them, without its abbreviations.

use std::fmt::{self, Display, Formatter};

use crate::term::{Form, Rule, Term};

fn snake_case(name: impl fmt::Debug) -> String {
    let name = format!("{name:?}");
    let words = name.char_indices().map(|(at, c)| match c {
        'A'..='Z' if at != 0 => format!("_{c}"),
        _ => c.to_string(),
    });
    words.collect::<String>().to_lowercase()
}

impl Display for Term {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if let Some(label) = self.label.as_ref().filter(|label| !label.starts_with('$')) {
            write!(out, "{label}@")?;
        }
        match &self.form {
            Form::Value(name) | Form::Constant(name) => write!(out, "{name}"),
            Form::Number(value) => write!(out, "{value}"),
            Form::Truth(value) => write!(out, "{value}"),
            Form::Null => write!(out, "null"),
            Form::Leaf(op) => write!(out, "{}", snake_case(op)),
            Form::Apply(op, flags) => {
                write!(out, "{}", snake_case(op))?;
                flags.iter_names().try_for_each(|(flag, _)| write!(out, ".{}", flag.to_lowercase()))
            }
            Form::Field(field) => write!(out, "{}", ["value", "overflow"][*field as usize]),
            Form::Query(query) => write!(out, "{}", snake_case(query)),
            Form::Typed => return write!(out, "({}):{}", self.operands[0], self.operands[1]),
            Form::Machine(name) => write!(out, "{name}"),
        }?;
        let meanings = usize::from(matches!(self.form, Form::Machine(_)));
        let operands: Vec<_> = self.operands[meanings..].iter().map(Term::to_string).collect();
        if operands.is_empty() { Ok(()) } else { write!(out, "({})", operands.join(", ")) }
    }
}

/// Leaves out the condition, which is long once its abbreviations are spelled out.
impl Display for Rule {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let condition = if self.condition.is_some() { " if ..." } else { "" };
        write!(out, "{}: {}{condition} => {}", self.name, self.pattern, self.result)
    }
}
