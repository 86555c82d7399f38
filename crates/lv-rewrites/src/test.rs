//! Writes the test of one rule: its pattern and its condition, as Rust.

use lv_ir::Op;

use crate::term::{Form, Query, Rule, Sort, Term};
use crate::types::ties;

type Path = Vec<usize>;

/// Who runs a test.
#[derive(Clone, Copy, PartialEq)]
pub enum Asker {
    /// A method of `Work`, which finds the bounds that it needs.
    Cpu,
    /// A method of `Work` that reads bounds from a table, since a device inlines every call.
    Device,
    /// A function that has a `work`, and does not ask what a rule gains.
    Checker,
}

impl Asker {
    fn work(self) -> &'static str {
        if self == Asker::Checker { "work" } else { "self" }
    }
}

pub struct Test {
    /// The operation that each part of the pattern must have, in the order of testing.
    pub operations: Vec<(Path, Op)>,
    /// What must hold besides.
    pub condition: String,
}

/// The name of the `Term` at `path`.
pub fn variable(path: &[usize]) -> String {
    path.iter().fold("t".to_owned(), |name, k| format!("{name}{k}"))
}

/// What reads the `Term` at `path`, which is an operand of `op`. A GEP's key counts as its last operand.
pub fn operand(asker: Asker, op: Op, path: &[usize]) -> String {
    let (parent, k) = (variable(&path[..path.len() - 1]), path[path.len() - 1]);
    match (op, k) {
        (Op::Offset, 1) | (Op::Index, 2) => format!("{}.key_term({parent}.id)", asker.work()),
        _ => format!("{}.operand_term({parent}.id, {k})", asker.work()),
    }
}

/// Writes a rule's constants and conditions.
pub struct Writer<'a> {
    pub rule: &'a Rule,
    asker: Asker,
    parts: Vec<(Path, &'a Term)>,
}

impl Test {
    pub fn new(rule: &Rule, asker: Asker) -> Result<Self, String> {
        Self::of(&Writer::new(rule, asker)).map_err(|cause| format!("{}: {cause}", rule.name))
    }

    fn of(writer: &Writer) -> Result<Self, String> {
        let mut operations = Vec::new();
        for (path, part) in &writer.parts {
            operations.extend(match part.form {
                Form::Value(_) => None,
                Form::Constant(_) | Form::Number(_) | Form::Truth(_) | Form::Null => {
                    Some((path.clone(), Op::Literal))
                }
                Form::Apply(op, _) | Form::Leaf(op) => Some((path.clone(), op)),
                Form::Field(_) => Some((path.clone(), Op::Extract)),
                Form::Query(_) | Form::Typed | Form::Machine(_) => {
                    return Err("a pattern cannot ask or convert".into());
                }
            });
        }
        // Whether there is a literal decides most, so that comes first at each depth.
        operations.sort_by_key(|(path, op)| (path.len(), *op != Op::Literal));

        let mut checks = writer.checks()?;
        checks.extend(writer.rule.condition.as_ref().map(|condition| writer.truth(condition)).transpose()?);
        Ok(Self {
            operations,
            condition: if checks.is_empty() { "true".into() } else { checks.join(" && ") },
        })
    }

    /// Whether it looks at the part at `path`.
    pub fn reads(&self, path: &[usize]) -> bool {
        self.operations.iter().any(|operation| operation.0 == path) || mentions(&self.condition, path)
    }
}

/// Whether `code` names the `Term` at `path`.
pub fn mentions(code: &str, path: &[usize]) -> bool {
    let name = variable(path);
    code.split(|c: char| !c.is_alphanumeric()).any(|word| word == name)
}

impl<'a> Writer<'a> {
    pub fn new(rule: &'a Rule, asker: Asker) -> Self {
        Self { rule, asker, parts: rule.pattern.parts() }
    }

    /// The variable of the first part that has the type of `term`.
    pub fn typed_like(&self, term: &Term) -> Option<String> {
        self.first(|part| part.class == term.class)
    }

    fn first(&self, wanted: impl Fn(&Term) -> bool) -> Option<String> {
        self.parts.iter().find(|part| wanted(part.1)).map(|part| variable(&part.0))
    }

    /// The variable of the part that `term` names.
    pub fn named(&self, term: &Term) -> Result<String, String> {
        let found = term.name().and_then(|name| self.first(|part| part.name() == Some(name)));
        found.ok_or_else(|| "only a part of the pattern can be asked about".into())
    }

    fn width(&self, term: &Term) -> String {
        match (self.rule.sorts[term.class], self.typed_like(term)) {
            (Sort::Width(width), _) => width.to_string(),
            (_, Some(part)) => format!("{part}.ty.width()"),
            (_, None) => "Type::POINTER.width()".to_owned(),
        }
    }

    /// Whether the instruction above the part at `path` makes it of the type of an earlier part.
    fn is_tied(&self, path: &[usize]) -> bool {
        let Some((k, above)) = path.split_last() else { return false };
        self.parts.iter().any(|(place, part)| match part.form {
            Form::Apply(op, _) if place == above => {
                ties(op).0.contains(k) || (*k != 0 && ties(op).1.contains(k))
            }
            _ => false,
        })
    }

    /// What the pattern asks besides operations: types first, since the rest assumes them.
    fn checks(&self) -> Result<Vec<String>, String> {
        let (mut types, mut rest) = (Vec::new(), Vec::new());
        for (path, part) in &self.parts {
            let own = variable(path);
            let like = self.typed_like(part).filter(|first| *first != own);
            types.extend(match (like, self.rule.sorts[part.class]) {
                _ if self.is_tied(path) => None,
                (Some(first), _) => Some(format!("{own}.ty == {first}.ty")),
                (None, Sort::Integer | Sort::Size) => Some(format!("{own}.ty.is_integer()")),
                (None, Sort::Width(width)) => Some(format!("{own}.ty == Type::integer({width})")),
                (None, Sort::Pointer) => Some(format!("{own}.ty == Type::POINTER")),
                (None, Sort::Any | Sort::Pair) => None,
            });
            let earlier = self.named(part).ok().filter(|first| *first != own);
            rest.extend(match (&part.form, earlier) {
                (Form::Value(_), Some(first)) => Some(format!("congruent({first}, {own})")),
                (Form::Constant(_), Some(first)) => Some(format!("{first}.bits == {own}.bits")),
                (Form::Number(_) | Form::Truth(_), _) => Some(format!("{own}.bits == {}", self.word(part)?)),
                (Form::Null, _) => Some(format!("!{}.may_access_null()", self.asker.work())),
                (Form::Apply(_, flags), _) if !flags.is_empty() => {
                    Some(format!("{own}.traits.contains(Traits({}))", flags.0))
                }
                (Form::Field(field), _) => {
                    Some(format!("{}.nodes[{own}.id].key == {field}", self.asker.work()))
                }
                _ => None,
            });
        }
        Ok([types, rest].concat())
    }

    /// The constant `term`, of one bit, as a `bool`.
    fn truth(&self, term: &Term) -> Result<String, String> {
        let (first, last) = (term.operands.first().unwrap_or(term), term.operands.last().unwrap_or(term));
        let compare = |operator: &str| Ok(format!("({} {operator} {})", self.word(first)?, self.word(last)?));
        let signed_less = |a, b| {
            Ok::<_, String>(format!(
                "is_signed_less({}, {}, {})",
                self.width(a),
                self.word(a)?,
                self.word(b)?
            ))
        };
        match term.form {
            Form::Apply(Op::And, _) => Ok(format!("({} && {})", self.truth(first)?, self.truth(last)?)),
            Form::Apply(Op::Or, _) => Ok(format!("({} || {})", self.truth(first)?, self.truth(last)?)),
            Form::Apply(Op::Xor, _)
                if first.parts().iter().any(|part| part.1.form == Form::Query(Query::Once)) =>
            {
                Err("`once` cannot be negated".into())
            }
            Form::Apply(Op::Xor, _) if last.form == Form::Number(-1) => {
                Ok(format!("!{}", self.truth(first)?))
            }
            Form::Apply(Op::Eq, _) => compare("=="),
            Form::Apply(Op::Ne, _) => compare("!="),
            Form::Apply(Op::Ult, _) => compare("<"),
            Form::Apply(Op::Ule, _) => compare("<="),
            Form::Apply(Op::Slt, _) => signed_less(first, last),
            Form::Apply(Op::Sle, _) => Ok(format!("!{}", signed_less(last, first)?)),
            Form::Query(Query::Once) if self.asker == Asker::Checker => Ok("true".to_owned()),
            Form::Query(Query::Once) => Ok(format!("(self.uses[{}.id] <= 1)", self.named(first)?)),
            Form::Query(Query::Varies) => Ok(format!("({}.op != Op::Literal)", self.named(first)?)),
            Form::Query(Query::Defined) => Ok(format!("is_defined({})", self.named(first)?)),
            _ => Ok(format!("({} != 0)", self.word(term)?)),
        }
    }

    /// The constant `term` as a `Word`.
    pub fn word(&self, term: &Term) -> Result<String, String> {
        let width = self.width(term);
        let operand = |k: usize| self.word(&term.operands[k]);
        let cut = |value: String| Ok(format!("({value} & ones({width}))"));
        let known = |member: &str| {
            let subject = self.named(&term.operands[0])?;
            Ok(match self.asker {
                Asker::Device => format!("self.bounds[{subject}.id].{member}"),
                asker => format!("{}.bounds_of({subject}.id).{member}", asker.work()),
            })
        };
        match term.form {
            Form::Constant(_) => Ok(format!("{}.bits", self.named(term)?)),
            Form::Null | Form::Number(0) | Form::Truth(false) => Ok("Word::from(false)".to_owned()),
            Form::Number(1) | Form::Truth(true) => Ok("Word::from(true)".to_owned()),
            Form::Number(value @ 0..) => cut(format!("Word::from({value}u32)")),
            Form::Number(value) => cut(format!("!Word::from({}u32)", !value)),
            Form::Typed => operand(0),
            Form::Query(Query::Least) => known("low"),
            Form::Query(Query::Most) => known("high"),
            Form::Query(Query::SignedLeast) => known(&format!("signed_least({width})")),
            Form::Query(Query::SignedMost) => known(&format!("signed_most({width})")),
            Form::Query(Query::Possible) => known("bits"),
            Form::Query(Query::Width) => cut(format!("Word::from({} + 0u32)", self.width(&term.operands[0]))),
            Form::Query(_) => Ok(format!("Word::from({})", self.truth(term)?)),
            Form::Apply(op, _) => match op {
                _ if op.is_comparison() => Ok(format!("Word::from({})", self.truth(term)?)),
                Op::Add => cut(format!("{}.wrapping_add({})", operand(0)?, operand(1)?)),
                Op::Sub => cut(format!("{}.wrapping_sub({})", operand(0)?, operand(1)?)),
                Op::Mul => cut(format!("{}.wrapping_mul({})", operand(0)?, operand(1)?)),
                Op::And => Ok(format!("({} & {})", operand(0)?, operand(1)?)),
                Op::Or => Ok(format!("({} | {})", operand(0)?, operand(1)?)),
                Op::Xor => Ok(format!("({} ^ {})", operand(0)?, operand(1)?)),
                Op::Umin => Ok(format!("{}.min({})", operand(0)?, operand(1)?)),
                Op::Umax => Ok(format!("{}.max({})", operand(0)?, operand(1)?)),
                Op::Shl | Op::Lshr | Op::Ashr => {
                    Ok(format!("shift_constant(Op::{op:?}, {width}, {}, {})", operand(0)?, operand(1)?))
                }
                Op::Trunc | Op::Zext => cut(operand(0)?),
                Op::Sext => cut(format!("extend_sign({}, {})", self.width(&term.operands[0]), operand(0)?)),
                Op::Ctpop => Ok(format!("Word::from({}.count_ones())", operand(0)?)),
                Op::Cttz => Ok(format!("Word::from({}.trailing_zeros().min({width}))", operand(0)?)),
                _ => Err(format!("`{op:?}` is no operation on constants")),
            },
            _ => Err("only a literal has a value here".into()),
        }
    }
}
