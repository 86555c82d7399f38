//! Whether a rule applies, read from its tree as the proof reads it, with none of the generated code.

use std::collections::BTreeMap;

use lv_ir::{Function, NodeId, Op, Traits, Type};
use lv_rewrites::{Form, Query, Rule, Sort, Term};
use lv_rules::Work;

use crate::machine::arithmetic::{compute, ones, signed};

#[derive(Clone, Copy, PartialEq)]
enum Bound {
    Node(NodeId),
    Bits(u64),
}

struct Binding<'a> {
    rule: &'a Rule,
    function: &'a Function,
    names: BTreeMap<&'a str, Bound>,
    types: BTreeMap<usize, Type>,
    counts_uses: bool,
}

/// Unless it `counts_uses`, `once` always holds.
pub fn applies(rule: &Rule, function: &Function, n: NodeId, counts_uses: bool) -> bool {
    let mut binding = Binding { rule, function, names: BTreeMap::new(), types: BTreeMap::new(), counts_uses };
    binding.bind(&rule.pattern, n) && rule.condition.as_ref().is_none_or(|term| binding.number(term) == 1)
}

impl<'a> Binding<'a> {
    fn bind(&mut self, term: &'a Term, v: NodeId) -> bool {
        let (function, node) = (self.function, self.function.nodes[v]);
        let value = if node.op == Op::Literal {
            Bound::Bits(function.details[node.detail].low)
        } else {
            Bound::Node(v)
        };
        let fits = match term.form {
            Form::Apply(op, flags) => node.op == op && node.traits.contains(flags),
            Form::Leaf(op) => node.op == op,
            Form::Field(field) => node.op == Op::Extract && node.key == field,
            _ => true,
        };
        let operands = function.operands_of(&node);
        fits && self.bind_value(term, node.ty, value)
            && term.operands.iter().enumerate().all(|(k, operand)| match operands.get(k) {
                Some(&v) => self.bind(operand, v),
                None => self.bind_value(operand, Type::integer(32), Bound::Bits(node.key.into())),
            })
    }

    fn bind_value(&mut self, term: &'a Term, ty: Type, value: Bound) -> bool {
        let is_of_sort = match self.rule.sorts[term.class] {
            Sort::Any | Sort::Pair => true,
            Sort::Integer | Sort::Size => ty.is_integer(),
            Sort::Width(width) => ty == Type::integer(width),
            Sort::Pointer => ty == Type::POINTER,
        };
        is_of_sort
            && *self.types.entry(term.class).or_insert(ty) == ty
            && term.name().is_none_or(|name| *self.names.entry(name).or_insert(value) == value)
            && match term.form {
                Form::Constant(_) => matches!(value, Bound::Bits(_)),
                Form::Number(_) | Form::Truth(_) | Form::Null => value == Bound::Bits(self.number(term)),
                _ => true,
            }
    }

    fn width(&self, term: &Term) -> u32 {
        match self.rule.sorts[term.class] {
            Sort::Width(width) => width,
            _ => self.types[&term.class].width(),
        }
    }

    fn number(&self, term: &Term) -> u64 {
        let width = self.width(term);
        let bits = match &term.form {
            Form::Number(value) => *value as u64,
            Form::Truth(value) => u64::from(*value),
            Form::Null => 0,
            Form::Constant(_) => self.answer(Query::Least, term),
            Form::Typed => self.number(&term.operands[0]),
            Form::Query(query) => self.answer(*query, &term.operands[0]),
            Form::Apply(op, _) => {
                let operands =
                    [0, 1, 2].map(|k| term.operands.get(k).map_or(0, |operand| self.number(operand)));
                let shifted_out = if *op == Op::Ashr { (signed(operands[0], width) >> 64) as u64 } else { 0 };
                compute(*op, Traits::empty(), self.width(&term.operands[0]), width, operands)
                    .unwrap_or(shifted_out)
            }
            _ => panic!("`{term}` is no constant"),
        };
        bits & ones(width)
    }

    fn answer(&self, query: Query, subject: &Term) -> u64 {
        if query == Query::Width {
            return self.width(subject).into();
        }
        let v = match self.names[subject.name().unwrap()] {
            Bound::Node(v) => v,
            Bound::Bits(_) if matches!(query, Query::Once | Query::Defined) => return 1,
            Bound::Bits(_) if query == Query::Varies => return 0,
            Bound::Bits(bits) => return bits,
        };
        let bounds = Work::reading(self.function).bounds_of(v);
        match query {
            Query::Least => bounds.low,
            Query::Most => bounds.high,
            Query::SignedLeast => bounds.signed_least(self.width(subject)),
            Query::SignedMost => bounds.signed_most(self.width(subject)),
            Query::Possible => bounds.bits,
            Query::Varies => 1,
            Query::Once => (!self.counts_uses
                || self.function.operands.iter().filter(|&&used| used == v).count() == 1)
                .into(),
            _ => (self.function.nodes[v].op == Op::Freeze).into(),
        }
    }
}
