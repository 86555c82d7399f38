//! Reads a table's text.

use std::collections::BTreeMap;

use lv_ir::{Op, Traits};

use crate::term::{Form, Query, Rule, Term};
use crate::{types, variants};

/// What is wrong with a line of a table.
#[derive(Debug, thiserror::Error)]
#[error("{file}:{line}: {cause}")]
pub struct Error {
    file: &'static str,
    line: usize,
    cause: String,
}

/// The parameters and the body of each `let` and `machine`.
type Definitions = BTreeMap<String, (Vec<Term>, Term)>;

/// The infix operators, from the loosest.
const OPERATORS: [&[(&str, Op)]; 9] = [
    &[("||", Op::Or)],
    &[("&&", Op::And)],
    &[("==", Op::Eq), ("!=", Op::Ne), ("<", Op::Ult), ("<=", Op::Ule), (">", Op::Ugt), (">=", Op::Uge)],
    &[("|", Op::Or)],
    &[("^", Op::Xor)],
    &[("&", Op::And)],
    &[("<<", Op::Shl), (">>", Op::Lshr)],
    &[("+", Op::Add), ("-", Op::Sub)],
    &[("*", Op::Mul)],
];

const QUERIES: [(&str, Query); 9] = [
    ("least", Query::Least),
    ("most", Query::Most),
    ("signed_least", Query::SignedLeast),
    ("signed_most", Query::SignedMost),
    ("possible", Query::Possible),
    ("width", Query::Width),
    ("once", Query::Once),
    ("varies", Query::Varies),
    ("defined", Query::Defined),
];

/// The rules of `text`, each in every order of its operands.
///
/// # Errors
/// If a line does not parse, or its types do not agree.
pub fn parse(text: &str) -> Result<Vec<Rule>, Error> {
    parse_file("rewrites.txt", text)
}

/// The same for a text whose results are instructions of a machine.
///
/// # Errors
/// As for [`parse`].
pub fn parse_patterns(text: &str) -> Result<Vec<Rule>, Error> {
    parse_file("patterns.txt", text)
}

fn parse_file(file: &'static str, text: &str) -> Result<Vec<Rule>, Error> {
    // An indented line goes on with the one before.
    let mut statements: Vec<(usize, String)> = Vec::new();
    for (written, line) in text.lines().zip(1..) {
        let code = written.split('#').next().unwrap_or_default();
        match statements.last_mut() {
            Some(last) if code.starts_with(' ') => last.1 += code,
            _ if code.trim().is_empty() => {}
            _ => statements.push((line, code.to_owned())),
        }
    }
    let (mut definitions, mut rules) = (Definitions::new(), Vec::new());
    for (line, statement) in statements {
        let mut read = || -> Result<(), String> {
            let lines = alternatives(&statement, ['[', ']'])?;
            let lines: Result<Vec<_>, _> = lines.iter().map(|line| alternatives(line, ['{', '}'])).collect();
            for alternative in lines?.concat() {
                let mut parser = Parser { tokens: tokens(&alternative), definitions: &definitions };
                let is_machine = parser.take("machine");
                if is_machine || parser.take("let") {
                    let (name, definition) = parser.definition(is_machine)?;
                    definitions.insert(name, definition);
                    continue;
                }
                for mut rule in variants::of(parser.rule()?) {
                    types::infer(&mut rule)?;
                    rules.push(rule);
                }
            }
            Ok(())
        };
        read().map_err(|cause| Error { file, line, cause })?;
    }
    Ok(rules)
}

/// Spells out `{a,b}`, or `[a,b]`: the k-th line takes the k-th word of every list in these `brackets`.
fn alternatives(line: &str, brackets: [char; 2]) -> Result<Vec<String>, String> {
    let pieces: Vec<Vec<&str>> = (line.split(brackets).enumerate())
        .map(|(index, piece)| if index % 2 == 0 { vec![piece] } else { words(piece) })
        .collect();
    let count = pieces.iter().map(Vec::len).max().unwrap_or(1);
    if pieces.iter().any(|piece| ![1, count].contains(&piece.len())) {
        return Err(format!("the lists in `{}{}` differ in length", brackets[0], brackets[1]));
    }
    Ok((0..count).map(|k| pieces.iter().map(|piece| piece[k % piece.len()]).collect()).collect())
}

/// Splits `list` at the commas that stand in no parentheses or braces.
fn words(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let separates = |c| {
        depth += i32::from(matches!(c, '(' | '{')) - i32::from(matches!(c, ')' | '}'));
        c == ',' && depth == 0
    };
    list.split(separates).collect()
}

/// The tokens of `text`, the first one last.
fn tokens(text: &str) -> Vec<&str> {
    let (mut rest, mut tokens) = (text.trim_start(), Vec::new());
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len());
        let is_pair =
            ["=>", "||", "&&", "==", "!=", "<=", ">=", "<<", ">>"].iter().any(|p| rest.starts_with(p));
        let (token, after) = rest.split_at(word.max(first.len_utf8() + usize::from(is_pair)));
        tokens.insert(0, token);
        rest = after.trim_start();
    }
    tokens
}

/// The plain instruction, or constant expression, of `op`. Comparisons lean left, as in a function.
fn apply(op: Op, flags: Traits, mut operands: Vec<Term>) -> Term {
    let mirrors = [(Op::Ugt, Op::Ult), (Op::Uge, Op::Ule), (Op::Sgt, Op::Slt), (Op::Sge, Op::Sle)];
    let mirrored = mirrors.iter().find(|pair| pair.0 == op).map(|pair| pair.1);
    if mirrored.is_some() {
        operands.reverse();
    }
    Term::new(Form::Apply(mirrored.unwrap_or(op), flags), operands)
}

fn number(value: i64) -> Term {
    Term::new(Form::Number(value), Vec::new())
}

fn substitute(body: &Term, parameters: &[Term], arguments: &[Term]) -> Term {
    match parameters.iter().position(|parameter| parameter == body) {
        Some(k) => arguments[k].clone(),
        None => Term {
            operands: body.operands.iter().map(|part| substitute(part, parameters, arguments)).collect(),
            ..body.clone()
        },
    }
}

/// What a machine's `parameter` makes of its `argument`: a small letter takes a node, and a capital a number.
fn bind(parameter: &Term, mut argument: Term) -> Result<Term, String> {
    match (&parameter.form, &argument.form) {
        (Form::Value(_), Form::Value(name) | Form::Constant(name)) => {
            argument.form = Form::Value(name.clone())
        }
        // The label gives each mention of the parameter one type.
        (Form::Constant(name), _) if argument.is_constant() => argument.label = Some(format!("${name}")),
        _ => return Err(format!("`{argument}` cannot stand for `{parameter}`")),
    }
    Ok(argument)
}

struct Parser<'a> {
    tokens: Vec<&'a str>,
    definitions: &'a Definitions,
}

impl<'a> Parser<'a> {
    fn take(&mut self, token: &str) -> bool {
        self.tokens.pop_if(|next| *next == token).is_some()
    }

    fn next(&mut self) -> Result<&'a str, String> {
        self.tokens.pop().ok_or_else(|| "the line ends early".into())
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        let found = self.tokens.pop().unwrap_or_default();
        if found == token { Ok(()) } else { Err(format!("expected `{token}`, found `{found}`")) }
    }

    fn definition(&mut self, is_machine: bool) -> Result<(String, (Vec<Term>, Term)), String> {
        let name = self.next()?.to_owned();
        let parameters = self.arguments()?;
        let condition = (is_machine && self.take("if")).then(|| self.expression(0)).transpose()?;
        self.expect("=")?;
        let mut body = self.expression(0)?;
        if is_machine {
            let condition = condition.unwrap_or(Term::new(Form::Truth(true), Vec::new()));
            body = Term::new(Form::Machine(name.clone()), [&[body], &parameters[..], &[condition]].concat());
        }
        self.expect("").map(|()| (name, (parameters, body)))
    }

    fn rule(&mut self) -> Result<Rule, String> {
        let name = self.next()?.to_owned();
        self.expect(":")?;
        let pattern = self.expression(0)?;
        let mut condition = self.take("if").then(|| self.expression(0)).transpose()?;
        self.expect("=>")?;
        let mut result = self.expression(0)?;
        if let Form::Machine(_) = result.form {
            // The machine's own condition becomes part of the pattern's.
            let both = condition.into_iter().chain(result.operands.pop());
            condition = both.reduce(|a, b| apply(Op::And, Traits::empty(), vec![a, b]));
        }
        self.expect("").map(|()| Rule { name, pattern, condition, result, sorts: Vec::new() })
    }

    fn expression(&mut self, level: usize) -> Result<Term, String> {
        let Some(operators) = OPERATORS.get(level) else { return self.unary() };
        let mut left = self.expression(level + 1)?;
        while let Some(&(_, op)) = operators.iter().find(|operator| self.take(operator.0)) {
            left = apply(op, Traits::empty(), vec![left, self.expression(level + 1)?]);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Term, String> {
        if self.take("!") || self.take("~") {
            return Ok(apply(Op::Xor, Traits::empty(), vec![self.unary()?, number(-1)]));
        }
        if self.take("-") {
            return Ok(match self.unary()? {
                Term { form: Form::Number(value), .. } => number(-value),
                operand => apply(Op::Sub, Traits::empty(), vec![number(0), operand]),
            });
        }
        let term = self.primary()?;
        if self.take(":") { Ok(Term::new(Form::Typed, vec![term, self.primary()?])) } else { Ok(term) }
    }

    fn arguments(&mut self) -> Result<Vec<Term>, String> {
        self.expect("(")?;
        let mut arguments = vec![self.expression(0)?];
        while self.take(",") {
            arguments.push(self.expression(0)?);
        }
        self.expect(")").map(|()| arguments)
    }

    fn primary(&mut self) -> Result<Term, String> {
        let word = self.next()?;
        if word == "(" {
            let inner = self.expression(0)?;
            return self.expect(")").map(|()| inner);
        }
        if self.take("@") {
            return Ok(Term { label: Some(word.to_owned()), ..self.primary()? });
        }
        if matches!(self.tokens.last(), Some(&"(" | &".")) {
            return self.call(word);
        }
        let form = match word {
            "true" | "false" => Form::Truth(word == "true"),
            "null" => Form::Null,
            "undef" => Form::Leaf(Op::Undef),
            "poison" => Form::Leaf(Op::Poison),
            _ if word.starts_with(char::is_lowercase) => Form::Value(word.to_owned()),
            _ if word.starts_with(char::is_uppercase) => Form::Constant(word.to_owned()),
            _ => Form::Number(word.parse().map_err(|_| format!("unexpected `{word}`"))?),
        };
        Ok(Term::new(form, Vec::new()))
    }

    fn call(&mut self, name: &str) -> Result<Term, String> {
        let mut flags = Traits::empty();
        while self.take(".") {
            let word = self.next()?;
            let flag = Traits::from_name(&word.to_uppercase()).filter(|&flag| Traits::FLAGS.contains(flag));
            flags |= flag.ok_or(format!("`{word}` is no flag"))?;
        }
        flags.set(Traits::NSW, flags.intersects(Traits::NSW | Traits::INBOUNDS));
        let mut arguments = self.arguments()?;
        if let Some((parameters, body)) =
            self.definitions.get(name).filter(|known| known.0.len() == arguments.len())
        {
            if let Form::Machine(_) = body.form {
                let bound = parameters.iter().zip(arguments).map(|(parameter, given)| bind(parameter, given));
                arguments = bound.collect::<Result<_, _>>()?;
            }
            return Ok(substitute(body, parameters, &arguments));
        }
        if let Some(&(_, query)) = QUERIES.iter().find(|query| query.0 == name) {
            return Ok(Term::new(Form::Query(query), arguments));
        }
        if let Some(field) = ["value", "overflow"].iter().position(|&field| field == name) {
            return Ok(Term::new(Form::Field(field as u32), arguments));
        }
        let op = Op::all()
            .filter(|&op| {
                !(op.is_leaf() || op.may_act() || matches!(op, Op::Extract | Op::Insert | Op::Alloca))
            })
            .find(|op| format!("{op:?}").eq_ignore_ascii_case(&name.replace('_', "")))
            .ok_or(format!("`{name}` is not defined"))?;
        Ok(apply(op, flags, arguments))
    }
}
