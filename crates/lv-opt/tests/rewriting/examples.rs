//! Seeded functions that have a rule's pattern, or nearly.

use std::collections::BTreeMap;

use fastrand::Rng;
use lv_ir::{Builder, Definition, Detail, Node, NodeId, Op, Traits, Type};
use lv_rewrites::{Form, Rule, Term, Typing};

use crate::machine::arithmetic::ones;

/// Patterns by the type of their values.
pub type Patterns<'a> = BTreeMap<Type, Vec<(&'a Term, Typing)>>;

pub struct Example<'a> {
    random: &'a mut Rng,
    builder: Builder,
    /// A type that is built as one that the solver does not know, like a vector or a wide integer.
    disguised: Option<Type>,
    values: Vec<NodeId>,
    constants: Vec<u64>,
    /// What a name may stand for, besides a simple value.
    nested: &'a Patterns<'a>,
    /// The values that names stand for.
    named: Vec<(Type, NodeId)>,
}

/// A number of `width` bits of a kind that rules single out, often one that goes with one of `others`.
pub fn notable(random: &mut Rng, width: u32, others: &[u64]) -> u64 {
    let (place, other) = (random.u32(..width), random.choice(others).copied().unwrap_or(0));
    let base = match random.u32(..10) {
        0 => 0,
        1 => 1 << (width - 1),
        2 | 3 => 1 << place,
        4 | 5 => place.into(),
        6 => u64::from(width).wrapping_sub(other),
        7 | 8 => other,
        _ => random.u64(..) >> random.u32(..64),
    };
    let choices =
        [base, base, base, base, base.wrapping_sub(1), base.wrapping_add(1), !base, base.wrapping_neg()];
    choices[random.usize(..choices.len())] & ones(width)
}

impl<'a> Example<'a> {
    pub fn new(random: &'a mut Rng, nested: &'a Patterns<'a>, disguised: Option<Type>) -> Self {
        let (builder, constants, named) = Default::default();
        Self { random, builder, disguised, values: vec![Builder::FALSE], constants, nested, named }
    }

    /// Its first result is the pattern. At times it has a second, which `once` must notice.
    pub fn of(mut self, pattern: &Term, typing: &Typing) -> Definition {
        let mut results = vec![self.build(pattern, typing, &mut BTreeMap::new())];
        results
            .extend((self.random.u32(..4) == 0).then(|| self.values[self.random.usize(..self.values.len())]));
        self.builder.make(Op::Exit, Traits::empty(), Type::VOID, &results);
        Definition::detached(self.builder.finish())
    }

    fn add(&mut self, mut node: Node, mut detail: Detail, operands: &[NodeId]) -> NodeId {
        if self.disguised == Some(node.ty) {
            (node.ty, detail) = (Type::other(1), Detail::BLANK);
            node.op = if node.op == Op::Literal { Op::WideLiteral } else { node.op };
        }
        self.values.push(self.builder.add(node, detail, operands));
        self.values[self.values.len() - 1]
    }

    /// An argument, or a literal if the range has one value. As after an edit, equal literals are several nodes.
    fn input(&mut self, ty: Type, low: u64, high: u64) -> NodeId {
        if low == high && ty == Type::BOOL && self.disguised != Some(ty) {
            return self.builder.literal(ty, low);
        }
        let op = if low == high { Op::Literal } else { Op::Argument };
        self.add(Node::plain(op, ty), Detail::range(low, high), &[])
    }

    fn number(&mut self, width: u32) -> u64 {
        self.constants.push(notable(self.random, width, &self.constants));
        self.constants[self.constants.len() - 1]
    }

    fn constant(&mut self, term: &Term, width: u32, names: &mut BTreeMap<String, u64>) -> u64 {
        match &term.form {
            Form::Number(value) => *value as u64 & ones(width),
            Form::Truth(value) => u64::from(*value),
            Form::Null => 0,
            _ => *names.entry(term.name().unwrap().to_owned()).or_insert_with(|| self.number(width)),
        }
    }

    fn build(&mut self, term: &Term, typing: &Typing, names: &mut BTreeMap<String, u64>) -> NodeId {
        let (ty, mut parts) = (typing.of(term), &term.operands[..]);
        let (op, flags, mut key) = match &term.form {
            Form::Value(name) => {
                return NodeId(*names.entry(name.clone()).or_insert_with(|| self.value(ty).0.into()) as u32);
            }
            Form::Leaf(op) => (*op, Traits::empty(), 0),
            Form::Field(field) => (Op::Extract, Traits::empty(), *field),
            Form::Apply(op, flags) => (*op, *flags, 0),
            _ => {
                let bits = self.constant(term, typing.width(term), names);
                return self.input(ty, bits, bits);
            }
        };
        if let (Op::Offset | Op::Index, [rest @ .., last]) = (op, parts) {
            (parts, key) = (rest, self.constant(last, 32, names) as u32);
            key = if op == Op::Index { key.clamp(1, i32::MAX as u32) } else { key };
        }
        let operands: Vec<_> = parts.iter().map(|part| self.build(part, typing, names)).collect();
        let more = match op {
            Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc => [Traits::NUW, Traits::NSW],
            Op::Offset | Op::Index => [Traits::NUW, Traits::NSW | Traits::INBOUNDS],
            Op::Lshr | Op::Ashr | Op::Udiv | Op::Sdiv => [Traits::EXACT; 2],
            Op::Or => [Traits::DISJOINT; 2],
            Op::Zext => [Traits::NNEG; 2],
            _ => [Traits::empty(); 2],
        };
        let flags = flags | more.get(self.random.usize(..10)).copied().unwrap_or_default();
        let node = Node::plain(op, ty);
        let value = self.add(Node { traits: node.traits | flags, key, ..node }, Detail::BLANK, &operands);
        names.extend(term.label.clone().map(|label| (label, value.0.into())));
        value
    }

    /// What a name stands for.
    fn value(&mut self, ty: Type) -> NodeId {
        let patterns = self.nested.get(&ty).filter(|_| self.values.len() < 13 && self.random.bool());
        let earlier = self.random.choice(&self.named).filter(|named| named.0 == ty).map(|named| named.1);
        let value = match (patterns.and_then(|patterns| self.random.choice(patterns)), earlier) {
            (Some((pattern, typing)), _) => self.build(pattern, typing, &mut BTreeMap::new()),
            (_, Some(earlier)) if self.random.u32(..8) == 0 => earlier,
            _ => self.simple_value(ty),
        };
        self.named.push((ty, value));
        value
    }

    fn simple_value(&mut self, ty: Type) -> NodeId {
        let kind = self.random.u32(..12);
        if ty.is_integer() && kind < 5 {
            let (a, b) = (self.number(ty.0), self.number(ty.0));
            let low = if kind < 2 { 0 } else { a.min(b) };
            return self.input(ty, low, a.max(b));
        }
        let argument = self.input(ty, 0, u64::MAX);
        match kind {
            5 => self.add(Node::plain(Op::Freeze, ty), Detail::BLANK, &[argument]),
            6 if ty.is_integer() => {
                let mask = self.number(ty.0);
                let mask = self.input(ty, mask, mask);
                self.add(Node::plain(Op::And, ty), Detail::BLANK, &[argument, mask])
            }
            _ => argument,
        }
    }
}

/// The pattern of `rule`, free of the types that its condition and its result ask for, and then each pattern
/// that differs from it in one place.
pub fn near_misses(rule: &Rule) -> Vec<Rule> {
    let mut patterns = vec![rule.pattern.clone()];
    for (path, part) in rule.pattern.parts() {
        let forms = match part.form {
            Form::Value(_) => vec![Form::Value("other".into())],
            Form::Constant(_) => vec![Form::Constant("Other".into())],
            Form::Number(value) => vec![Form::Number(value + 1), Form::Number(value - 1)],
            Form::Truth(value) => vec![Form::Truth(!value)],
            Form::Null | Form::Leaf(_) => vec![Form::Value("other".into())],
            Form::Field(field) => vec![Form::Field(1 - field)],
            Form::Apply(op, flags) => {
                let next = Op::all()
                    .skip_while(|&other| other != op)
                    .nth(1)
                    .filter(|_| !matches!(op, Op::Select | Op::Bitcast) && !op.is_gep());
                let without = flags.iter().map(|flag| Form::Apply(op, flags - flag));
                without.chain(next.map(|next| Form::Apply(next, Traits::empty()))).collect()
            }
            _ => Vec::new(),
        };
        patterns.extend(forms.into_iter().map(|form| {
            let mut pattern = rule.pattern.clone();
            path.iter().fold(&mut pattern, |term, &k| &mut term.operands[k]).form = form;
            pattern
        }));
    }
    let typed = patterns.into_iter().filter_map(|pattern| {
        let pattern = Term { label: Some("root".into()), ..pattern };
        lv_rewrites::parse(&format!("{}: {pattern} => root", rule.name)).ok()?.into_iter().next()
    });
    typed.collect()
}
