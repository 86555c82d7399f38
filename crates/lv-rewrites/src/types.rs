//! Infers which terms of a rule share a type, and what that type may be.

use std::collections::BTreeMap;

use lv_ir::Op;

use crate::term::{Form, Query, Rule, Sort, Term};

/// Classes of terms, by union-find.
#[derive(Default)]
struct Classes {
    parents: Vec<usize>,
    sorts: Vec<Sort>,
    names: BTreeMap<String, usize>,
}

/// Sets the classes of `rule`'s terms, and its sorts.
pub fn infer(rule: &mut Rule) -> Result<(), String> {
    if !matches!(rule.pattern.form, Form::Apply(..) | Form::Field(_)) {
        return Err("a pattern must be an instruction".into());
    }
    let mut classes = Classes::default();
    let root = classes.visit(&mut rule.pattern, true)?;
    let result = classes.visit(&mut rule.result, false)?;
    classes.unite(root, result)?;
    if let Some(condition) = &mut rule.condition {
        let class = classes.visit(condition, false)?;
        classes.restrict(class, Sort::Width(1))?;
        if !condition.is_constant() {
            return Err("a condition can only ask about a value, as in `most(x)`".into());
        }
    }
    for term in [&mut rule.pattern, &mut rule.result].into_iter().chain(&mut rule.condition) {
        classes.settle(term);
    }
    // A type that the pattern does not hold is that of a width.
    let parts = rule.pattern.parts();
    for (class, sort) in classes.sorts.iter_mut().enumerate() {
        if *sort == Sort::Integer && parts.iter().all(|part| part.1.class != class) {
            *sort = Sort::Width(32);
        }
    }
    rule.sorts = classes.sorts;
    Ok(())
}

/// The operands of `op` that have its own type, and those that have each other's.
pub(crate) fn ties(op: Op) -> (&'static [usize], &'static [usize]) {
    match op {
        _ if op.is_comparison() || op.reports_overflow() => (&[], &[0, 1]),
        Op::Ucmp | Op::Scmp => (&[], &[0, 1]),
        Op::Select => (&[1, 2], &[]),
        Op::Fshl | Op::Fshr => (&[0, 1, 2], &[]),
        Op::Trunc | Op::Zext | Op::Sext | Op::PtrToInt | Op::IntToPtr | Op::Bitcast | Op::IsConstant => {
            (&[], &[])
        }
        Op::Abs | Op::Ctpop | Op::Ctlz | Op::Cttz | Op::Bswap | Op::Bitreverse => (&[0], &[]),
        Op::Freeze | Op::Offset | Op::Index => (&[0], &[]),
        _ => (&[0, 1], &[]),
    }
}

/// The sorts of the result and the operands of `op`.
fn signature(op: Op) -> Option<(Sort, &'static [Sort])> {
    use Sort::{Any, Integer, Pair, Pointer, Size, Width};
    Some(match op {
        _ if op.is_comparison() => (Width(1), &[Any, Any]),
        _ if op.reports_overflow() => (Pair, &[Integer, Integer]),
        Op::Trunc | Op::Zext | Op::Sext | Op::Ctpop | Op::Bswap | Op::Bitreverse => (Integer, &[Integer]),
        Op::Abs | Op::Ctlz | Op::Cttz => (Integer, &[Integer, Width(1)]),
        Op::Fshl | Op::Fshr => (Integer, &[Integer, Integer, Integer]),
        Op::Ucmp | Op::Scmp => (Integer, &[Integer, Integer]),
        Op::IsConstant => (Width(1), &[Any]),
        Op::Select => (Any, &[Width(1), Any, Any]),
        Op::Freeze | Op::Bitcast => (Any, &[Any]),
        Op::Offset => (Pointer, &[Pointer, Width(32)]),
        Op::Index => (Pointer, &[Pointer, Size, Width(32)]),
        Op::PtrToInt => (Size, &[Pointer]),
        Op::IntToPtr => (Pointer, &[Size]),
        _ if op.is_arithmetic() => (Integer, &[Integer, Integer]),
        _ => return None,
    })
}

impl Classes {
    fn fresh(&mut self, sort: Sort) -> usize {
        self.parents.push(self.parents.len());
        self.sorts.push(sort);
        self.parents.len() - 1
    }

    fn find(&self, class: usize) -> usize {
        if self.parents[class] == class { class } else { self.find(self.parents[class]) }
    }

    fn restrict(&mut self, class: usize, sort: Sort) -> Result<(), String> {
        let class = self.find(class);
        self.sorts[class] = match (self.sorts[class], sort) {
            (Sort::Any, other) | (other, Sort::Any) => other,
            (Sort::Integer, exact @ (Sort::Width(_) | Sort::Size))
            | (exact @ (Sort::Width(_) | Sort::Size), Sort::Integer) => exact,
            (old, new) if old == new => old,
            (old, new) => return Err(format!("one type would be both {old:?} and {new:?}")),
        };
        Ok(())
    }

    fn unite(&mut self, kept: usize, other: usize) -> Result<(), String> {
        let (kept, other) = (self.find(kept), self.find(other));
        self.parents[other] = kept;
        self.restrict(kept, self.sorts[other])
    }

    fn settle(&self, term: &mut Term) {
        term.class = self.find(term.class);
        term.operands.iter_mut().for_each(|operand| self.settle(operand));
    }

    fn visit(&mut self, term: &mut Term, is_pattern: bool) -> Result<usize, String> {
        let operands: Vec<_> = term
            .operands
            .iter_mut()
            .map(|operand| self.visit(operand, is_pattern))
            .collect::<Result<_, _>>()?;
        let own = self.fresh(Sort::Any);
        match (&term.form, &operands[..]) {
            (Form::Value(_) | Form::Leaf(_), _) => {}
            (Form::Constant(_) | Form::Number(_), _) => self.restrict(own, Sort::Integer)?,
            (Form::Truth(_), _) => self.restrict(own, Sort::Width(1))?,
            (Form::Null, _) => self.restrict(own, Sort::Pointer)?,
            (&Form::Apply(op, _), _) => {
                let known = signature(op).filter(|signature| signature.1.len() == operands.len());
                let (result, sorts) =
                    known.ok_or(format!("there is no `{op:?}` of {} operands", operands.len()))?;
                self.restrict(own, result)?;
                operands.iter().zip(sorts).try_for_each(|(&class, &sort)| self.restrict(class, sort))?;
                let (with_result, with_first) = ties(op);
                with_result.iter().try_for_each(|&k| self.unite(own, operands[k]))?;
                with_first.iter().try_for_each(|&k| self.unite(operands[0], operands[k]))?;
            }
            (&Form::Field(field), &[pair]) if self.sorts[self.find(pair)] == Sort::Pair => match field {
                0 => self.unite(own, term.operands[0].operands[0].class)?,
                _ => self.restrict(own, Sort::Width(1))?,
            },
            (Form::Query(Query::Once | Query::Varies | Query::Defined), [_]) => {
                self.restrict(own, Sort::Width(1))?;
            }
            (&Form::Query(query), &[subject]) => {
                self.restrict(own, Sort::Integer)?;
                self.restrict(subject, Sort::Integer)?;
                if query != Query::Width {
                    self.unite(own, subject)?;
                }
            }
            (Form::Typed, &[value, like]) => {
                [value, like].into_iter().try_for_each(|class| self.unite(own, class))?
            }
            (Form::Machine(_), &[meaning, ..]) => self.unite(own, meaning)?,
            (form, _) => return Err(format!("{form:?} has the wrong operands")),
        }
        if let Some(name) = term.name() {
            let named = if is_pattern || name.starts_with('$') {
                Some(*self.names.entry(name.to_owned()).or_insert(own))
            } else {
                self.names.get(name).copied()
            };
            self.unite(own, named.ok_or(format!("the pattern has no `{name}`"))?)?;
        }
        term.class = own;
        Ok(own)
    }
}
