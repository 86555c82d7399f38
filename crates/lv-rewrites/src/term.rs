//! Rules as trees.

use lv_ir::{Op, Traits};

/// One rewrite or one machine's pattern, with its operands in one order.
#[derive(Clone, Debug)]
pub struct Rule {
    /// Its name. The variants of one line share it.
    pub name: String,
    /// The instruction that it applies to.
    pub pattern: Term,
    /// A constant expression of one bit.
    pub condition: Option<Term>,
    /// What replaces the instruction.
    pub result: Term,
    /// What each [`Term::class`] may be.
    pub sorts: Vec<Sort>,
}

/// A pattern, a condition or a result.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    /// What it is.
    pub form: Form,
    /// Its operands.
    pub operands: Vec<Term>,
    /// The name that a pattern gives it, as in `sum@add(x, y)`.
    pub label: Option<String>,
    /// Terms of one class have one type.
    pub class: usize,
}

/// The kinds of terms.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// Any value, or the term with this label. A name that a pattern repeats stands for one value.
    Value(String),
    /// Any literal.
    Constant(String),
    /// This number, cut to the type's width.
    Number(i64),
    /// `true` or `false`.
    Truth(bool),
    /// The null pointer, in a function where it points to nothing.
    Null,
    /// `undef` or `poison`.
    Leaf(Op),
    /// An instruction with at least these flags. On constants alone it is their value instead, where a shift
    /// by the width or more shifts everything out.
    ///
    /// Outside patterns a cast resizes: to a narrower type it truncates and to the same type it does nothing,
    /// without its flags in either case.
    Apply(Op, Traits),
    /// The result (0) or the overflow bit (1) of its operand.
    Field(u32),
    /// What is known of its operands, which are names.
    Query(Query),
    /// Its first operand, which has the type of its second.
    Typed,
    /// The machine's instruction of this name. Its first operand is what it means, and the others are its arguments.
    Machine(String),
}

/// What a condition can ask. Bounds hold unless the value is poison.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Query {
    /// A lower bound, unsigned.
    Least,
    /// An upper bound, unsigned.
    Most,
    /// A lower bound, signed.
    SignedLeast,
    /// An upper bound, signed.
    SignedMost,
    /// The bits that may be set.
    Possible,
    /// The width of its type, as a number of any type; of 32 bits if nothing says which.
    Width,
    /// Whether it has a single use. Only profit may depend on this.
    Once,
    /// Whether it is no literal. Only profit may depend on this.
    Varies,
    /// Whether it is neither undef nor poison.
    Defined,
}

/// The types that a class may have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    /// Any type.
    Any,
    /// An integer of 1 to 64 bits.
    Integer,
    /// An integer of this width.
    Width(u32),
    /// An integer of the pointer's size.
    Size,
    /// A pointer.
    Pointer,
    /// A result with its overflow bit.
    Pair,
}

impl Term {
    pub(crate) fn new(form: Form, operands: Vec<Term>) -> Self {
        Self { form, operands, label: None, class: 0 }
    }

    /// Whether its value is known when the rule applies.
    pub fn is_constant(&self) -> bool {
        match self.form {
            Form::Value(_) | Form::Leaf(_) | Form::Machine(_) => false,
            Form::Apply(..) | Form::Field(_) => self.operands.iter().all(Term::is_constant),
            Form::Typed => self.operands[0].is_constant(),
            _ => true,
        }
    }

    /// The name by which a condition or a result can refer to this part of a pattern.
    pub fn name(&self) -> Option<&str> {
        match &self.form {
            Form::Value(name) | Form::Constant(name) => Some(name),
            _ => self.label.as_deref(),
        }
    }

    /// It and all its parts, each before its operands, with the operand numbers that lead to them.
    pub fn parts(&self) -> Vec<(Vec<usize>, &Term)> {
        let mut parts = vec![(Vec::new(), self)];
        for (k, operand) in self.operands.iter().enumerate() {
            parts.extend(operand.parts().into_iter().map(|(path, part)| ([vec![k], path].concat(), part)));
        }
        parts
    }
}

impl Rule {
    /// The operation of the instruction that it applies to.
    pub fn root(&self) -> Op {
        if let Form::Apply(op, _) = self.pattern.form { op } else { Op::Extract }
    }
}
