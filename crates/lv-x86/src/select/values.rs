//! Which value a node is. A constant is made wherever it is needed, and a free cast is its operand.

use lv_codegen::host::{Name, Reach, Symbol};
use lv_codegen::legal::{HALF, Leaf, VECTOR, WORD};
use lv_codegen::program::{Birth, Class, Value};
use lv_ir::{NodeId, Op, Type, Word};

use super::{Mark, Selector};
use crate::code::{Operand, Pooled, Referent, Relocation};

/// How a value is made that no instruction defines.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Recipe {
    Undefined(Class),
    Integer(Word),
    /// A vector register of all zeros, or with `true` of all ones.
    Uniform(Class, bool),
    /// The address of this memory.
    Address(Operand),
    /// What this memory holds.
    Load(Class, Operand),
}

pub fn class_of(ty: Type) -> Class {
    match ty {
        _ if ty.is_integer() => Class::Integer,
        VECTOR => Class::Vector,
        _ => Class::Float,
    }
}

pub fn symbol_operand(symbol: Symbol, relocation: Relocation) -> Operand {
    let (referent, value) = match symbol.name {
        Name::Global(handle) if symbol.reach == Reach::Label => (Referent::Label, handle),
        Name::Global(handle) => (Referent::Global, handle),
        Name::Library(name) => (Referent::Library, name.as_ptr().expose_provenance()),
    };
    Operand { offset: symbol.offset, relocation, ..Operand::plain(referent, value as u64) }
}

impl Recipe {
    fn nature(self) -> (Class, Birth) {
        match self {
            Self::Undefined(class) => (class, Birth::Undefined),
            Self::Integer(bits) if i32::try_from(bits as i64).is_ok() => (Class::Integer, Birth::Immediate),
            Self::Integer(_) | Self::Address(_) => (Class::Integer, Birth::Made),
            Self::Uniform(class, _) => (class, Birth::Made),
            Self::Load(class, _) => (class, Birth::Stored),
        }
    }
}

impl Selector<'_> {
    /// The value of `n`, which is needed from now on.
    #[inline]
    pub fn value(&mut self, n: NodeId) -> Value {
        let known = self.scratch.values[n];
        if known.is_some() { known } else { self.first_use(n) }
    }

    #[inline]
    pub fn operand_value(&mut self, n: NodeId, k: u32) -> Value {
        self.value(self.legal.operand(n, k))
    }

    fn first_use(&mut self, n: NodeId) -> Value {
        let mut root = n;
        while self.scratch.values[root].is_none()
            && let Some(same) = self.alias(root)
        {
            (self.scratch.marks[root], root) = (Mark::Done, same);
        }
        if self.scratch.values[root].is_none() {
            self.scratch.values[root] = self.own_value(root);
        }
        self.scratch.values[n] = self.scratch.values[root];
        self.scratch.values[n]
    }

    #[inline]
    fn own_value(&mut self, n: NodeId) -> Value {
        let (legal, class) = (self.legal, class_of(self.legal.type_of(n)));
        let recipe = match legal.node(n).op {
            Op::Literal => Recipe::Integer(legal.literal(n).unwrap_or(0)),
            Op::Undef => Recipe::Undefined(class),
            Op::Foreign => self.recipe(legal.leaves[legal.node(n).key], class),
            Op::Extract => {
                let whole = legal.operand(n, 0);
                self.scratch.marks[n] = Mark::Done;
                if self.scratch.marks[whole] == Mark::Plain {
                    self.scratch.marks[whole] = Mark::Wanted;
                }
                return self.fresh(class);
            }
            _ => return self.fresh(class),
        };
        self.scratch.marks[n] = Mark::Done;
        self.made(recipe)
    }

    fn recipe(&mut self, leaf: Leaf, class: Class) -> Recipe {
        match leaf {
            Leaf::Slot(slot, offset) => {
                Recipe::Address(Operand::in_object(self.scratch.sharing.slot_of[slot], offset))
            }
            Leaf::Symbol(symbol) if matches!(symbol.reach, Reach::Local | Reach::Label) => {
                Recipe::Address(symbol_operand(symbol, Relocation::None).relative())
            }
            Leaf::Symbol(symbol) => {
                Recipe::Load(class, symbol_operand(symbol, Relocation::Gotpcrel).relative())
            }
            Leaf::Bits(bits @ (0 | u128::MAX)) => Recipe::Uniform(class, bits != 0),
            Leaf::Bits(bits) => {
                let pooled = Pooled {
                    words: [bits as Word, (bits >> 64) as Word],
                    bytes: if class == Class::Vector { 16 } else { 8 },
                };
                let number = *self
                    .scratch
                    .pooled
                    .entry((bits, pooled.bytes))
                    .or_insert_with(|| self.out.constants.add(pooled));
                Recipe::Load(class, Operand::plain(Referent::Constant, number.into()).relative())
            }
        }
    }

    #[inline]
    pub fn fresh(&mut self, class: Class) -> Value {
        self.out.recipe_of.push(u32::MAX);
        self.out.program.values.add((class, Birth::Defined))
    }

    pub fn made(&mut self, recipe: Recipe) -> Value {
        let out = &mut *self.out;
        *self.scratch.made.entry(recipe).or_insert_with(|| {
            out.recipe_of.push(out.recipes.add(recipe));
            out.program.values.add(recipe.nature())
        })
    }

    /// Has `recipe` make a value that was to be defined.
    pub fn remake(&mut self, value: Value, recipe: Recipe) {
        (self.out.recipe_of[value], self.out.program.values[value]) =
            (self.out.recipes.add(recipe), recipe.nature());
    }

    /// The node whose register has the bits of `n` too.
    #[inline]
    fn alias(&mut self, n: NodeId) -> Option<NodeId> {
        let (legal, node) = (self.legal, self.legal.node(n));
        if !matches!(node.op, Op::Trunc | Op::Zext | Op::Sext | Op::Bitcast) {
            return None;
        }
        let from = legal.operand(n, 0);
        let is_same = match (node.op, legal.node(from).op) {
            (Op::Trunc, _) => true,
            (Op::Bitcast, _) => !node.ty.is_integer() && !legal.type_of(from).is_integer(),
            (_, Op::Load) => {
                let (wanted, mark) = (
                    if node.op == Op::Zext { Mark::ZeroFilled } else { Mark::SignFilled },
                    &mut self.scratch.marks[from],
                );
                *mark = if *mark == Mark::Plain { wanted } else { *mark };
                *mark == wanted
            }
            (Op::Sext, _) => false,
            _ => self.is_zero_filled(from),
        };
        is_same.then_some(from)
    }

    /// Whether the instruction of `n` clears the rest of its register.
    fn is_zero_filled(&self, n: NodeId) -> bool {
        let (legal, node) = (self.legal, self.legal.node(n));
        match node.op {
            Op::Zext => true,
            Op::And
                if node.ty != Type::BOOL
                    && node.ty != WORD
                    && legal.literal(legal.operand(n, 1)).is_some() =>
            {
                true
            }
            op => {
                node.ty == HALF
                    && (op.is_binary()
                        || matches!(op, Op::Select | Op::Bswap | Op::Ctpop | Op::Ctlz | Op::Bitcast))
            }
        }
    }

    /// Whether the instruction at hand is thought to be the last that needs `n`.
    #[inline]
    pub fn dies(&self, n: NodeId) -> bool {
        let (legal, values) = (self.legal, &self.scratch.values);
        let root = if legal.node(n).op == Op::Trunc { legal.operand(n, 0) } else { n };
        values[n].is_none() && values[root].is_none() && self.is_in_this_loop(root)
    }

    #[inline]
    pub fn is_in_this_loop(&self, n: NodeId) -> bool {
        self.flow.loop_of[self.legal.node(n).block] == self.flow.loop_of[self.block]
    }

    /// The literal `n`, if an instruction can hold it.
    #[inline]
    pub fn immediate(&self, n: NodeId) -> Option<i64> {
        match self.legal.type_of(n) {
            Type::BOOL => self.legal.literal(n).map(|bit| bit as i64),
            _ => self.legal.signed_literal(n).filter(|&it| i32::try_from(it).is_ok()),
        }
    }
}
