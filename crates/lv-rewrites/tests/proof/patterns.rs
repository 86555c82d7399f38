//! Proves that each pattern's instruction gives the same bits as the pattern.
//!
//! The code generator has neither undef nor poison, so this is an equality. It holds even for a shift by the width or
//! more, whose count the machine takes modulo 32 or 64: a frozen value stays one value, whichever patterns cover it.

use std::collections::BTreeMap;

use lv_ir::Op;
use lv_rewrites::{Form, PATTERNS, Query, Rule, Term, Typing};

use crate::semantics::{compute, number};
use crate::solver::{Answer, Solver};
use crate::{EFFORT, Fault, chosen, types};

const WIDTHS: [u32; 5] = [1, 8, 16, 32, 64];

struct Encoder<'a> {
    rule: &'a Rule,
    typing: &'a Typing,
    /// The width of each free variable.
    variables: BTreeMap<String, u32>,
    /// The name and the width of the constant that an address is scaled by.
    scale: Option<(String, u32)>,
}

impl Encoder<'_> {
    fn variable(&mut self, name: String, width: u32) -> String {
        self.variables.insert(format!("|{name}|"), width);
        format!("|{name}|")
    }

    fn bits(&mut self, term: &Term, is_pattern: bool) -> String {
        let width = self.typing.width(term);
        match &term.form {
            Form::Value(name) | Form::Constant(name) => {
                match self.rule.pattern.parts().iter().find(|part| part.1.label.as_ref() == Some(name)) {
                    Some(part) => self.bits(part.1, true),
                    None => self.variable(name.clone(), width),
                }
            }
            Form::Number(value) => number((*value).into(), width),
            Form::Truth(value) => number((*value).into(), 1),
            Form::Typed | Form::Machine(_) => self.bits(&term.operands[0], is_pattern),
            Form::Query(Query::Width) => number(self.typing.width(&term.operands[0]).into(), width),
            Form::Query(Query::Once | Query::Varies) => self.variable(term.to_string(), 1),
            &Form::Apply(op, flags) if flags.is_empty() => {
                let mut operands: Vec<_> =
                    term.operands.iter().map(|part| self.bits(part, is_pattern)).collect();
                if op == Op::Shl && matches!(term.operands[1].form, Form::Constant(_)) {
                    self.scale = Some((operands[1].clone(), width));
                }
                if is_pattern && op.is_shift() {
                    operands[1] =
                        format!("(bvand {} {})", operands[1], number((width.max(32) - 1).into(), width));
                }
                // As a product, z3 can multiply it out.
                if op == Op::Shl && self.is_address() && term.operands[1].is_constant() {
                    return format!("(bvmul {} (bvshl {} {}))", operands[0], number(1, width), operands[1]);
                }
                compute(op, flags, self.typing.width(&term.operands[0]), width, &operands).bits
            }
            _ => panic!("{}: `{term}` has no meaning in a pattern", self.rule),
        }
    }

    fn is_address(&self) -> bool {
        matches!(&self.rule.result.form, Form::Machine(name) if name.starts_with("lea"))
    }

    /// Declares the variables: once for each usual scale of an address, and once for all other values.
    fn declarations(&self) -> Vec<String> {
        let declare = |(name, width): (&String, &u32)| format!("(declare-const {name} (_ BitVec {width}))\n");
        let all: String = self.variables.iter().map(declare).collect();
        let Some((name, width)) = self.scale.as_ref().filter(|_| self.is_address()) else { return vec![all] };
        let fixed = |k| format!("(define-fun {name} () (_ BitVec {width}) {})", number(k, *width));
        let others = format!("{all}(assert (bvugt {name} {}))", number(3, *width));
        (0..4).map(|k| all.replace(&declare((name, width)), &fixed(k))).chain([others]).collect()
    }
}

/// Proves `rule` in each typing that it applies to, of which there must be one.
fn prove(solver: &mut Solver, rule: &Rule) -> Result<(), (Fault, String)> {
    let mut applies = false;
    for typing in rule.typings(&WIDTHS, &[64]) {
        let mut encoder = Encoder { rule, typing: &typing, variables: BTreeMap::new(), scale: None };
        let truth = rule.condition.as_ref().map_or("#b1".into(), |condition| encoder.bits(condition, false));
        let (pattern, result) = (encoder.bits(&rule.pattern, true), encoder.bits(&rule.result, false));
        let report = |cause: &str| format!("{rule}\n    with {}: {cause}", types(rule, &typing));
        for declarations in encoder.declarations() {
            let example = format!("{declarations}(assert (= {truth} #b1))\n");
            match solver.solve(&format!("{example}(assert (distinct {pattern} {result}))\n"), false, EFFORT) {
                Answer::NoModel => {}
                Answer::Model(model) => return Err((Fault::Wrong, report(&format!("wrong for {model}")))),
                Answer::GaveUp => return Err((Fault::Unproved, report("z3 gives up"))),
            }
            applies = applies || matches!(solver.solve(&example, false, EFFORT), Answer::Model(_));
        }
    }
    if applies { Ok(()) } else { Err((Fault::NeverApplies, format!("{rule}\n    never applies"))) }
}

#[test]
fn the_patterns_are_right() {
    let (solver, patterns) = (&mut Solver::new(), chosen(lv_rewrites::patterns().unwrap()));
    let faults: Vec<_> = patterns.iter().filter_map(|rule| Some(prove(solver, rule).err()?.1)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn slips_in_the_patterns() {
    let solver = &mut Solver::new();
    for (name, right, wrong, fault) in [
        ("indexed", "[(B << K),B,0]", "[B,B,0]", Fault::Wrong),
        ("multiple", "{1,2,3}, [A", "{1,2,2}, [A", Fault::Wrong),
        ("mask", "if width(x) > {8,16,32} => movzx", "if width(x) > {8,16,32} => movsx", Fault::Wrong),
        // This is wrong only at 64 bits, and the next only below 32.
        ("shift_by_masked", "~c & width(x) - 1 == 0", "~c & 31 == 0", Fault::Wrong),
        ("shift_by_cast", "(x, n) if wide(x) && whole(n)", "(x, n) if whole(x) && whole(n)", Fault::Wrong),
        ("rotate_by_constant", "{C,-C}", "{C,C}", Fault::Wrong),
        ("rotate_of_shifts", "A + B == width(x)", "A + B <= width(x)", Fault::Wrong),
        ("test_of_power", " && power_of_two(P)", "", Fault::Wrong),
        ("extensions", "[{eq,ne,ult,ule,ult,ule},", "[{eq,ne,ult,ule,slt,sle},", Fault::Wrong),
        ("and_not", "if varies(y)", "if !wide(y)", Fault::NeverApplies),
    ] {
        assert!(PATTERNS.contains(right), "the table lacks `{right}`");
        let patterns = lv_rewrites::parse_patterns(&PATTERNS.replacen(right, wrong, 1)).unwrap();
        let found =
            patterns.iter().filter(|rule| rule.name == name).find_map(|rule| prove(solver, rule).err());
        assert_eq!(found.map(|found| found.0), Some(fault), "{name} with `{wrong}`");
    }
}
