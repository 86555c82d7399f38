//! Gives a rule's classes their types, for the tests that try it at several widths.

use lv_ir::{Op, Type};

use crate::term::{Form, Rule, Sort, Term};

/// One type for each class of a rule.
#[derive(Clone, Debug, PartialEq)]
pub struct Typing {
    types: Vec<Type>,
    /// The size of a pointer.
    pub pointer_bits: u32,
}

impl Typing {
    /// The type of `term`. That of a pair is [`Type::FIRST_OTHER`].
    pub fn of(&self, term: &Term) -> Type {
        self.types[term.class]
    }

    /// The bits of `term`, which is an integer or an address.
    pub fn width(&self, term: &Term) -> u32 {
        if self.of(term) == Type::POINTER { self.pointer_bits } else { self.of(term).0 }
    }

    /// Whether LLVM has the instruction `term` with these types.
    pub fn allows(&self, term: &Term) -> bool {
        match term.form {
            Form::Apply(Op::Trunc, _) => self.width(&term.operands[0]) > self.width(term),
            Form::Apply(Op::Zext | Op::Sext, _) => self.width(&term.operands[0]) < self.width(term),
            Form::Apply(Op::Bitcast, _) => self.of(&term.operands[0]) == self.of(term),
            Form::Apply(Op::Bswap, _) => self.width(term).is_multiple_of(16),
            Form::Apply(Op::Ucmp | Op::Scmp, _) => self.width(term) > 1,
            _ => true,
        }
    }
}

impl Rule {
    /// Each way to make its pattern valid IR, with integers of `widths` and pointers of `pointer_sizes`.
    pub fn typings(&self, widths: &[u32], pointer_sizes: &[u32]) -> Vec<Typing> {
        let terms = [&self.pattern, &self.result].into_iter().chain(&self.condition);
        let used: Vec<_> = terms.flat_map(Term::parts).map(|part| part.1.class).collect();
        let integers = || widths.iter().map(|&width| Type::integer(width));
        let mut typings = Vec::new();
        for &pointer_bits in pointer_sizes {
            let mut lists = vec![Vec::new()];
            for (class, sort) in self.sorts.iter().enumerate() {
                let choices: Vec<_> = match *sort {
                    _ if !used.contains(&class) => vec![Type::VOID],
                    Sort::Any => integers().chain([Type::POINTER]).collect(),
                    Sort::Integer => integers().collect(),
                    Sort::Width(width) => vec![Type::integer(width)],
                    Sort::Size => vec![Type::integer(pointer_bits)],
                    Sort::Pointer => vec![Type::POINTER],
                    Sort::Pair => vec![Type::FIRST_OTHER],
                };
                let longer = |list: Vec<Type>| choices.iter().map(move |&ty| [&list[..], &[ty]].concat());
                lists = lists.into_iter().flat_map(longer).collect();
            }
            lists.retain(|types| types.contains(&Type::POINTER) || pointer_bits == pointer_sizes[0]);
            typings.extend(lists.into_iter().map(|types| Typing { types, pointer_bits }));
        }
        let parts = self.pattern.parts();
        typings.retain(|typing| parts.iter().all(|part| typing.allows(part.1)));
        typings
    }
}
