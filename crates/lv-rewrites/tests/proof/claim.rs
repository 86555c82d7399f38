//! States that a rule's result refines its pattern, for one typing.
//!
//! A value that holds undef is a set, from which each use picks a member. Whatever the result's uses pick, the
//! pattern must have picks that allow the outcome. More members only help the pattern, so the hardest set has
//! just the result's picks, and the pattern's choices can be listed instead of quantified.

use std::collections::BTreeMap;

use lv_ir::{Op, Type};
use lv_rewrites::{Form, Query, Rule, Term, Typing};

use crate::semantics::{Effect, Value, address, all, any, compute, is_pointer, number, resize, slice, traps};

/// Scripts for the solver.
pub struct Claim {
    /// Has a model if the rule is wrong.
    pub refutation: String,
    /// Has a model if the rule can apply to a pattern that gives a value.
    pub example: String,
    /// Whether the pattern chooses a value freely, which takes a quantifier.
    pub is_quantified: bool,
    splits: Splits,
}

/// The constants that have few useful values, each with its width and those values.
type Splits = BTreeMap<String, (u32, Vec<i128>)>;

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Pattern,
    /// A part of the pattern, as the result uses it.
    Kept,
    Result,
}

struct Encoder<'a> {
    rule: &'a Rule,
    typing: &'a Typing,
    /// The sort of each free variable.
    variables: BTreeMap<String, String>,
    /// Those that the pattern may choose as it likes.
    chosen: BTreeMap<String, String>,
    assumptions: Vec<String>,
    /// What the condition asks, and about which name.
    queries: Vec<(Query, String)>,
    /// The members of each name's set.
    members: BTreeMap<String, Vec<Value>>,
    /// Which member each use in the pattern picks, and of how many.
    picks: Vec<(usize, usize)>,
    next_pick: usize,
    /// The instructions below the root that have made a choice already.
    settled: Vec<(&'a Term, Value)>,
    /// What would be undefined behaviour in the side that is being encoded.
    traps: Vec<String>,
    splits: Splits,
}

fn vector(width: u32) -> String {
    format!("(_ BitVec {width})")
}

fn defined(bits: String) -> Value {
    Value { bits, poison: "false".to_owned() }
}

impl Claim {
    pub fn new(rule: &Rule, typing: &Typing) -> Self {
        let mut encoder = Encoder {
            rule,
            typing,
            variables: BTreeMap::new(),
            chosen: BTreeMap::new(),
            assumptions: Vec::new(),
            queries: Vec::new(),
            members: BTreeMap::new(),
            picks: Vec::new(),
            next_pick: 0,
            settled: Vec::new(),
            traps: Vec::new(),
            splits: Splits::new(),
        };
        if let Some(condition) = &rule.condition {
            let truth = encoder.value(condition, Side::Result).bits;
            encoder.assumptions.push(format!("(= {truth} #b1)"));
        }
        encoder.settle();

        // All uses of a freeze see one value, so all uses of what replaces it must.
        let uses = if rule.root() == Op::Freeze { 2 } else { 1 };
        encoder.traps.clear();
        let results: Vec<_> = (0..uses).map(|_| encoder.value(&rule.result, Side::Result)).collect();
        let result_traps = any(encoder.traps.drain(..));

        let (mut refutations, mut gives_value) = (Vec::new(), String::new());
        while refutations.is_empty() || encoder.pick_otherwise() {
            let old = encoder.value(&rule.pattern, Side::Pattern);
            let pattern_traps = any(encoder.traps.drain(..));
            let differs = results.iter().map(|new| {
                let mut bits = new.bits.clone();
                // Null points to nothing, so any pointer with its address allows at least as much.
                if typing.of(&rule.pattern) == Type::POINTER {
                    let (width, old) = (typing.pointer_bits, &old.bits);
                    let address = resize(&slice(&bits, 0, width), width, 3 * width, false);
                    bits = format!("(ite (= {old} (_ bv0 {})) {address} {bits})", 3 * width);
                }
                format!("(or {} (distinct {bits} {}))", new.poison, old.bits)
            });
            refutations.push(format!(
                "(not {pattern_traps}) (or {result_traps} (and (not {}) {}))",
                old.poison,
                any(differs)
            ));
            gives_value = format!("(not {pattern_traps}) (not {})", old.poison);
        }

        let Encoder { variables, chosen, assumptions, splits, .. } = encoder;
        let declare = |sorts: &BTreeMap<String, String>| -> String {
            sorts.iter().map(|(name, sort)| format!("(declare-const {name} {sort})\n")).collect()
        };
        let (free, assumed) = (declare(&variables), all(assumptions));
        let mut wrong = format!("(and {assumed} {})", all(refutations));
        if !chosen.is_empty() {
            let bound: String = chosen.iter().map(|(name, sort)| format!("({name} {sort})")).collect();
            wrong = format!("(forall ({bound}) {wrong})");
        }
        Self {
            refutation: format!("{free}(assert {wrong})\n"),
            example: format!("{free}{}(assert (and {assumed} {gives_value}))\n", declare(&chosen)),
            is_quantified: !chosen.is_empty(),
            splits,
        }
    }

    /// The refutation in parts: one for each shift amount or power of two, and one for all other values.
    pub fn cases(&self) -> Vec<String> {
        let mut cases = vec![self.refutation.clone()];
        for (name, (width, values)) in &self.splits {
            let sort = vector(*width);
            let declaration = format!("(declare-const {name} {sort})");
            let values = || values.iter().map(|&value| number(value, *width));
            let others = all(values().map(|value| format!("(distinct {name} {value})")));
            let mut heads: Vec<_> =
                values().map(|value| format!("(define-fun {name} () {sort} {value})")).collect();
            heads.push(format!("{declaration} (assert {others})"));
            cases = heads
                .iter()
                .flat_map(|head| cases.iter().map(|case| case.replace(&declaration, head)))
                .collect();
        }
        cases
    }
}

impl<'a> Encoder<'a> {
    /// Steps to the pattern's next combination of picks, if there is one.
    fn pick_otherwise(&mut self) -> bool {
        self.next_pick = 0;
        self.picks.iter_mut().any(|(pick, count)| {
            *pick = (*pick + 1) % *count;
            *pick != 0
        })
    }

    /// An inner `freeze` may have other users, so the pattern cannot choose for it.
    fn settle(&mut self) {
        for (path, part) in self.rule.pattern.parts().into_iter().rev() {
            if !path.is_empty() && matches!(part.form, Form::Apply(Op::Freeze, _)) {
                let value = self.value(part, Side::Kept);
                self.settled.push((part, value));
            }
        }
    }

    fn variable(&mut self, name: String, sort: String) -> String {
        let name = format!("|{name}|");
        self.variables.insert(name.clone(), sort);
        name
    }

    fn sort(&self, term: &Term) -> String {
        vector(self.typing.width(term) * if self.typing.of(term) == Type::POINTER { 3 } else { 1 })
    }

    /// Any bits of the type of `term`.
    fn free(&mut self, name: String, term: &Term) -> String {
        let bits = self.variable(name, self.sort(term));
        if self.typing.of(term) == Type::POINTER {
            self.assumptions.push(is_pointer(&bits, self.typing.pointer_bits));
        }
        bits
    }

    /// The bits that an undef or a freeze gives.
    fn choice(&mut self, term: &Term, side: Side) -> String {
        if side != Side::Pattern {
            return self.free(format!("choice {}", self.variables.len()), term);
        }
        let place = self.rule.pattern.parts().iter().position(|part| std::ptr::eq(part.1, term));
        let name = format!("|chosen {}|", place.expect("a part of the pattern"));
        self.chosen.insert(name.clone(), self.sort(term));
        name
    }

    fn member(&mut self, name: &str, term: &Term, side: Side) -> Value {
        let count = self.members.get(name).map_or(0, Vec::len);
        let mut pick = count;
        if side != Side::Pattern || count == 0 {
            let own = format!("{name}{}", "'".repeat(count));
            let poison = self.variable(format!("{own} is poison"), "Bool".to_owned());
            let bits = self.free(own, term);
            self.members.entry(name.to_owned()).or_default().push(Value { bits, poison });
        }
        if side == Side::Pattern {
            if self.next_pick == self.picks.len() {
                self.picks.push((0, count.max(1)));
            }
            pick = self.picks[self.next_pick].0;
            self.next_pick += 1;
        }
        self.members[name][pick].clone()
    }

    fn answer(&mut self, query: Query, subject: &Term) -> String {
        let name = subject.name().expect("a question about a part of the pattern");
        let sort = if matches!(query, Query::Once | Query::Varies | Query::Defined) {
            vector(1)
        } else {
            self.sort(subject)
        };
        self.queries.push((query, name.to_owned()));
        self.variable(format!("{query:?}({name})"), sort)
    }

    /// Assumes that the answers about `term` hold for `value`, which one of its uses sees.
    fn assume_answers(&mut self, term: &Term, value: &Value) {
        let Value { bits, poison } = value;
        for (query, name) in self.queries.clone().into_iter().filter(|query| term.name() == Some(&query.1)) {
            let answer = format!("|{query:?}({name})|");
            let assumption = match query {
                Query::Least => format!("(or {poison} (bvule {answer} {bits}))"),
                Query::Most => format!("(or {poison} (bvuge {answer} {bits}))"),
                Query::SignedLeast => format!("(or {poison} (bvsle {answer} {bits}))"),
                Query::SignedMost => format!("(or {poison} (bvsge {answer} {bits}))"),
                Query::Possible => format!("(or {poison} (= (bvand {answer} {bits}) {bits}))"),
                Query::Defined => {
                    let only = self.variable(format!("{name} if defined"), self.sort(term));
                    format!("(=> (= {answer} #b1) (and (not {poison}) (= {bits} {only})))")
                }
                Query::Width | Query::Once | Query::Varies => continue,
            };
            if !self.assumptions.contains(&assumption) {
                self.assumptions.push(assumption);
            }
        }
    }

    fn value(&mut self, term: &'a Term, side: Side) -> Value {
        if let Some(settled) = self.settled.iter().find(|settled| std::ptr::eq(settled.0, term)) {
            return settled.1.clone();
        }
        let width = self.typing.width(term);
        let mut value = match &term.form {
            Form::Value(name) => {
                let parts = self.rule.pattern.parts();
                match parts.iter().find(|part| part.1.label.as_ref() == Some(name)) {
                    Some(part) => self.value(part.1, if side == Side::Result { Side::Kept } else { side }),
                    None => self.member(name, term, side),
                }
            }
            Form::Constant(name) => defined(self.free(name.clone(), term)),
            Form::Number(value) => defined(number((*value).into(), width)),
            Form::Truth(value) => defined(number((*value).into(), 1)),
            Form::Null => defined(format!("(_ bv0 {})", 3 * width)),
            Form::Leaf(op) => {
                Value { bits: self.choice(term, side), poison: (*op == Op::Poison).to_string() }
            }
            Form::Typed | Form::Machine(_) => self.value(&term.operands[0], side),
            Form::Query(Query::Width) => defined(number(self.typing.width(&term.operands[0]).into(), width)),
            Form::Query(query) => defined(self.answer(*query, &term.operands[0])),
            Form::Field(field) => {
                let Value { bits, poison } = self.value(&term.operands[0], side);
                let first = field * self.typing.width(&term.operands[0].operands[0]);
                Value { bits: slice(&bits, first, width), poison }
            }
            Form::Apply(..) => self.instruction(term, side),
        };
        // It may have more flags than the pattern asks for, and whatever keeps it keeps those.
        if let (Some(label), false) = (&term.label, term.operands.is_empty()) {
            let flagged = self.variable(format!("{label} has another flag that fails"), "Bool".to_owned());
            value.poison = any([value.poison, flagged]);
        }
        self.assume_answers(term, &value);
        value
    }

    fn instruction(&mut self, term: &'a Term, side: Side) -> Value {
        let Form::Apply(op, flags) = term.form else { unreachable!() };
        let operands: Vec<_> = term.operands.iter().map(|operand| self.value(operand, side)).collect();
        let (first, width) = (&operands[0], self.typing.width(&term.operands[0]));
        if let Some((Form::Constant(_), last)) =
            term.operands.last().map(|last| &last.form).zip(operands.last())
        {
            let values = match op {
                Op::Shl | Op::Lshr | Op::Ashr => Some((0..width.into()).collect()),
                Op::Ctpop => Some((0..width).map(|k| 1 << k).collect()),
                _ => None,
            };
            self.splits.extend(values.map(|values| (last.bits.clone(), (width, values))));
        }
        let effect = match op {
            Op::Select => {
                let choose = |a: &str, b: &str| format!("(ite (= {} #b1) {a} {b})", first.bits);
                let poison = any([first.poison.clone(), choose(&operands[1].poison, &operands[2].poison)]);
                return Value { bits: choose(&operands[1].bits, &operands[2].bits), poison };
            }
            Op::Freeze => {
                return defined(format!("(ite {} {} {})", first.poison, self.choice(term, side), first.bits));
            }
            Op::Bitcast => return first.clone(),
            Op::IntToPtr => {
                // It may have other users, so the pattern cannot choose its object.
                let object = self.free(format!("object of {term}"), term);
                let bits = format!("(concat {} {})", slice(&object, width, 2 * width), first.bits);
                Effect { bits, poison: Vec::new() }
            }
            Op::Offset => {
                address(flags, width, &first.bits, &resize(&operands[1].bits, 32, width, true), None)
            }
            Op::Index => {
                // A stride is positive, so one that is made must be.
                let stride = &operands[2].bits;
                self.traps.push(format!("(bvsle {stride} {})", number(0, 32)));
                address(flags, width, &first.bits, &operands[1].bits, Some(&resize(stride, 32, width, true)))
            }
            _ => {
                let integer = |(value, operand): (&Value, &Term)| match self.typing.of(operand) {
                    Type::POINTER => slice(&value.bits, 0, width),
                    _ => value.bits.clone(),
                };
                let integers: Vec<_> = operands.iter().zip(&term.operands).map(integer).collect();
                compute(op, flags, width, self.typing.width(term), &integers)
            }
        };
        if side == Side::Result && term.is_constant() {
            return defined(effect.bits);
        }
        self.traps.extend(traps(op, width, &operands));
        let inherited = operands.into_iter().map(|operand| operand.poison);
        Value { bits: effect.bits, poison: any(inherited.chain(effect.poison)) }
    }
}
