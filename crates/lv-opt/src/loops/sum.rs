//! An address in a loop, as a sum of what does not change and a multiple of one counter.

use lv_ir::{Function, NodeId, Op, Traits, Type, Word};
use lv_rules::integer::extend_sign;

use super::{LoopForest, LoopId};

/// The most instructions and values that one address is followed through.
const MOST_VISITS: u32 = 32;

/// How a value becomes an integer of the pointer's size.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extension {
    None,
    Sign,
    Zero,
}

impl Extension {
    /// Whether extending the result of an operation with `traits` is the same as extending its operands.
    pub fn passes(self, traits: Traits) -> bool {
        match self {
            Self::None => true,
            Self::Sign => traits.contains(Traits::NSW),
            Self::Zero => traits.contains(Traits::NUW),
        }
    }

    fn apply(self, ty: Type, bits: Word) -> Word {
        if self == Self::Zero { bits } else { extend_sign(ty.width(), bits) }
    }
}

/// A value, extended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Atom {
    pub node: NodeId,
    pub extension: Extension,
}

impl Atom {
    pub const ONE: Self = Self { node: NodeId::NONE, extension: Extension::None };
}

/// The product of its fields. The factor does not change in the loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Term {
    pub coefficient: Word,
    pub factor: Atom,
    pub value: Atom,
}

/// An address: a base, and the bytes that its terms and its constant add up to.
pub struct Sum {
    pub base: NodeId,
    /// The one term whose value is a PHI of the header.
    pub stepping: Term,
    pub constant: Word,
}

/// Reads one address.
pub struct Reader<'a> {
    function: &'a Function,
    forest: &'a LoopForest,
    l: LoopId,
    terms: &'a mut Vec<Term>,
    stepping: Option<Term>,
    constant: Word,
    visits: u32,
    computes: bool,
}

impl<'a> Reader<'a> {
    /// The terms that do not change go to `terms`.
    pub fn new(function: &'a Function, forest: &'a LoopForest, l: LoopId, terms: &'a mut Vec<Term>) -> Self {
        terms.clear();
        Self { function, forest, l, terms, stepping: None, constant: 0, visits: 0, computes: false }
    }

    /// `None` unless `address` is such a sum, and takes more than an addressing mode to compute.
    pub fn read(mut self, address: NodeId) -> Option<Sum> {
        let mut base = address;
        while self.changes(base) {
            let node = &self.function.nodes[base];
            self.visits += 1;
            if node.ty != Type::POINTER || self.visits > MOST_VISITS {
                return None;
            }
            let operands = self.function.operands_of(node);
            match node.op {
                Op::Offset => self.constant = self.constant.wrapping_add(extend_sign(32, node.key.into())),
                Op::Index => {
                    let value = Atom { node: operands[1], extension: Extension::None };
                    self.add(Term { coefficient: node.key.into(), factor: Atom::ONE, value })?;
                }
                _ => return None,
            }
            base = operands[0];
        }
        let stepping = self.stepping.filter(|_| self.computes || !self.terms.is_empty())?;
        Some(Sum { base, stepping, constant: self.constant })
    }

    fn changes(&self, v: NodeId) -> bool {
        self.forest.contains(self.l, self.function.nodes[v].block)
    }

    /// Adds `term`, taken apart.
    fn add(&mut self, term: Term) -> Option<()> {
        let Atom { node: v, extension } = term.value;
        let node = &self.function.nodes[v];
        self.visits += 1;
        if self.visits > MOST_VISITS || !node.ty.is_integer() {
            None
        } else if let Some(bits) = self.function.literal(v) {
            let coefficient = term.coefficient.wrapping_mul(extension.apply(node.ty, bits));
            self.add_fixed(Term { coefficient, value: Atom::ONE, ..term });
            Some(())
        } else if !self.changes(v) {
            self.add_fixed(term);
            Some(())
        } else if node.op == Op::Phi {
            let sum = self.stepping.get_or_insert(Term { coefficient: 0, ..term });
            sum.coefficient = sum.coefficient.wrapping_add(term.coefficient);
            (is_like(sum, &term) && node.block == self.forest[self.l].header).then_some(())
        } else {
            self.computes = true;
            self.add_operands(term)
        }
    }

    fn add_fixed(&mut self, term: Term) {
        if term.factor == Atom::ONE && term.value == Atom::ONE {
            self.constant = self.constant.wrapping_add(term.coefficient);
        } else if let Some(like) = self.terms.iter_mut().find(|it| is_like(it, &term)) {
            like.coefficient = like.coefficient.wrapping_add(term.coefficient);
        } else {
            self.terms.push(term);
        }
    }

    fn add_operands(&mut self, term: Term) -> Option<()> {
        let (function, extension) = (self.function, term.value.extension);
        let node = &function.nodes[term.value.node];
        let of = |node, extension| Term { value: Atom { node, extension }, ..term };
        let times = |v, by: Word| Term { coefficient: term.coefficient.wrapping_mul(by), ..of(v, extension) };
        match (node.op, function.operands_of(node)) {
            (Op::Zext, &[x]) if node.traits.contains(Traits::NNEG) => self.add(of(x, Extension::Sign)),
            (Op::Zext, &[x]) => self.add(of(x, Extension::Zero)),
            (Op::Sext, &[x]) if extension != Extension::Zero => self.add(of(x, Extension::Sign)),
            (Op::Or, &[x, y]) if node.traits.contains(Traits::DISJOINT) => {
                self.add(times(x, 1)).and_then(|()| self.add(times(y, 1)))
            }
            _ if !extension.passes(node.traits) => None,
            (Op::Add, &[x, y]) => self.add(times(x, 1)).and_then(|()| self.add(times(y, 1))),
            (Op::Sub, &[x, y]) => self.add(times(x, 1)).and_then(|()| self.add(times(y, Word::MAX))),
            (Op::Shl, &[x, y]) => {
                let places = function.literal(y).filter(|&places| places < node.ty.width().into())?;
                self.add(times(x, 1 << places))
            }
            (Op::Mul, &[x, y]) => {
                let (x, by) = if self.changes(x) { (x, y) } else { (y, x) };
                match function.literal(by) {
                    Some(bits) => self.add(times(x, extension.apply(node.ty, bits))),
                    None if self.changes(by) || term.factor != Atom::ONE => None,
                    None => self.add(Term { factor: Atom { node: by, extension }, ..times(x, 1) }),
                }
            }
            _ => None,
        }
    }
}

fn is_like(a: &Term, b: &Term) -> bool {
    a.factor == b.factor && a.value == b.value
}
