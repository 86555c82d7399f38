//! Addresses, loads and stores.

use lv_codegen::host::Reach;
use lv_codegen::legal::{DOUBLE, Leaf, SINGLE, VECTOR};
use lv_codegen::program::Value;
use lv_ir::{NodeId, Op, Traits, Type};
use lv_rules::tiles::Tile;

use super::build::Source;
use super::integers::arithmetic;
use super::values::symbol_operand;
use super::{Mark, Selector};
use crate::code::{Operand, Relocation, Shape};
use crate::opcodes::*;
use crate::registers::{RegisterName, Width};

/// The farthest from its symbol or its slot that an address is folded.
const MOST_OFFSET: u32 = 1 << 24;

/// Memory whose registers are values. Either may be `NONE`.
#[derive(Clone, Copy)]
pub struct Address {
    pub base: Value,
    pub index: Value,
    pub rest: Operand,
}

impl Address {
    pub fn fixed(rest: Operand) -> Self {
        Self { base: Value::NONE, index: Value::NONE, rest }
    }

    pub fn behind(base: Value, offset: i32) -> Self {
        Self { base, ..Self::fixed(Operand { offset, ..Operand::named(Shape::Memory, RegisterName::NONE) }) }
    }

    pub fn plus(self, bytes: i32) -> Self {
        Self { rest: Operand { offset: self.rest.offset + bytes, ..self.rest }, ..self }
    }
}

/// The member of `LOAD_VECTOR` or `STORE_VECTOR` for `ty`.
fn vector_member(ty: Type) -> u16 {
    u16::from(ty != SINGLE) + u16::from(ty == VECTOR)
}

impl Selector<'_> {
    /// The memory that `n` points to.
    #[inline]
    pub fn address(&mut self, n: NodeId) -> Address {
        let (legal, node) = (self.legal, self.legal.node(n));
        if node.op == Op::Add
            && let Tile::Address { base, index, scale, displacement } = self.tile(n)
        {
            // Otherwise its parts would live on beside it.
            let is_worthwhile = match index.is_some() {
                true if base.is_some() && matches!(legal.leaf(base), Some(Leaf::Slot(..))) => true,
                true if node.block == self.block => true,
                true => {
                    self.is_in_this_loop(n) && (legal.uses[n] == 1 || self.flow.loop_of[self.block].is_some())
                }
                false => self.scratch.values[n].is_none() || base.is_none() || legal.node(base).op != Op::Phi,
            };
            if is_worthwhile {
                return self.compose(base, index, scale, displacement);
            }
        }
        self.compose(n, NodeId::NONE, 1, 0)
    }

    #[inline]
    pub fn compose(&mut self, mut base: NodeId, mut index: NodeId, scale: u8, displacement: i32) -> Address {
        let leaf_of = |n: NodeId| {
            if n.is_some() && displacement.unsigned_abs() < MOST_OFFSET { self.legal.leaf(n) } else { None }
        };
        if scale == 1 && leaf_of(index).is_some() {
            (base, index) = (index, base);
        }
        let mut address = match leaf_of(base) {
            Some(Leaf::Slot(slot, offset)) => {
                Address::fixed(Operand::in_object(self.scratch.sharing.slot_of[slot], offset))
            }
            Some(Leaf::Symbol(symbol)) if symbol.reach == Reach::Local && index.is_none() => {
                Address::fixed(symbol_operand(symbol, Relocation::None).relative())
            }
            Some(Leaf::Symbol(symbol))
                if symbol.reach == Reach::Local && !self.order.target.is_position_independent =>
            {
                Address::fixed(Operand { shape: Shape::Memory, ..symbol_operand(symbol, Relocation::None) })
            }
            _ => Address::behind(if base.is_some() { self.value(base) } else { Value::NONE }, 0),
        };
        if index.is_some() {
            (address.index, address.rest.scale) = (self.value(index), scale);
        }
        address.plus(displacement)
    }

    /// Whether `n` is a load that the instruction at hand can do itself.
    #[inline]
    pub fn may_fold(&mut self, n: NodeId) -> bool {
        let node = self.legal.node(n);
        node.op == Op::Load
            && self.legal.uses[n] == 1
            && node.traits.contains(Traits::REMOVABLE)
            && self.scratch.values[n].is_none()
            && self.is_undisturbed(n)
    }

    /// Where an instruction of this `width` finds `n`.
    #[inline]
    pub fn source(&mut self, n: NodeId, width: Width) -> Source {
        if Width::of(self.legal.type_of(n)) >= width && self.may_fold(n) {
            return Source::Memory(self.address(self.legal.operand(n, 0)));
        }
        Source::Value(self.value(n))
    }

    pub fn load(&mut self, n: NodeId) {
        let (ty, result, address) =
            (self.legal.type_of(n), self.value(n), self.address(self.legal.operand(n, 0)));
        if self.scratch.marks[n] == Mark::SignFilled {
            self.add(SIGN_EXTEND.plus(4).at(Width::of(ty)).in_memory())
                .result(result, Width::Quad)
                .memory(address);
        } else {
            self.load_from(result, ty, address);
        }
    }

    #[inline]
    pub fn load_from(&mut self, result: Value, ty: Type, address: Address) {
        let opcode = if ty.is_integer() {
            ZERO_EXTEND.at(Width::of(ty)).in_memory()
        } else {
            LOAD_VECTOR.plus(vector_member(ty))
        };
        self.add(opcode).result(result, Width::of(ty).max(Width::Long)).memory(address);
    }

    pub fn store(&mut self, n: NodeId) {
        let (value, pointer) = (self.legal.operand(n, 0), self.legal.operand(n, 1));
        let address = self.address(pointer);
        if !self.update(value, pointer, address) {
            self.store_at(value, address);
        }
    }

    pub fn store_at(&mut self, n: NodeId, address: Address) {
        let ty = self.legal.type_of(n);
        let (width, number) = match (ty, self.legal.leaf(n)) {
            (SINGLE, Some(Leaf::Bits(bits))) => (Width::Long, Some((bits as i32).into())),
            (DOUBLE, Some(Leaf::Bits(0))) => (Width::Quad, Some(0)),
            _ => (Width::of(ty), self.immediate(n)),
        };
        if let Some(number) = number {
            self.add(STORE_NUMBER.at(width)).memory(address).number(number);
        } else {
            let value = self.value(n);
            self.store_value(value, ty, address);
        }
    }

    pub fn store_value(&mut self, value: Value, ty: Type, address: Address) {
        let opcode =
            if ty.is_integer() { STORE.at(Width::of(ty)) } else { STORE_VECTOR.plus(vector_member(ty)) };
        self.add(opcode).memory(address).read(value, Width::of(ty));
    }

    /// Stores `n` by an instruction that changes memory, if it is made of what was there.
    fn update(&mut self, n: NodeId, pointer: NodeId, address: Address) -> bool {
        let (legal, node) = (self.legal, self.legal.node(n));
        let Some(member) = arithmetic(node.op).filter(|_| legal.uses[n] == 1) else { return false };
        let (a, b, width) = (legal.operand(n, 0), legal.operand(n, 1), Width::of(node.ty));
        let is_same = |other: NodeId| {
            other == pointer || legal.leaf(other).is_some_and(|it| Some(it) == legal.leaf(pointer))
        };
        let mut is_old = |n: NodeId| self.may_fold(n) && is_same(legal.operand(n, 0));
        let other = match is_old(a) {
            true => b,
            false if node.op.commutes() && is_old(b) => a,
            false => return false,
        };
        if let (Op::Add, Some(step @ (1 | -1))) = (node.op, self.immediate(other)) {
            self.add(STEP.plus(if step < 0 { 4 } else { 0 }).at(width).in_memory()).memory(address);
        } else if let Some(number) = self.immediate(other) {
            self.add(ARITHMETIC_NUMBER.plus(member).at(width).in_memory()).memory(address).number(number);
        } else {
            let other = self.value(other);
            self.add(UPDATE.plus(member).at(width)).memory(address).read(other, width);
        }
        true
    }

    /// From one kind of register to the other.
    pub fn bitcast(&mut self, n: NodeId) {
        let (from, result) = (self.legal.operand(n, 0), self.value(n));
        let (old, new) = (self.legal.type_of(from), self.legal.type_of(n));
        if old != VECTOR && new != VECTOR && self.may_fold(from) {
            let address = self.address(self.legal.operand(from, 0));
            return self.load_from(result, new, address);
        }
        let (family, width) =
            if old.is_integer() { (TO_VECTOR, Width::of(old)) } else { (FROM_VECTOR, Width::of(new)) };
        let value = self.value(from);
        self.add(family.at(width)).result(result, width).read(value, width);
    }
}
