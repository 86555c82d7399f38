//! The allocator's moves, and the values that are made where they are needed.

use lv_codegen::allocate::{Move, Place};
use lv_codegen::program::{Class, Register, Value};

use super::Finisher;
use crate::code::Operand;
use crate::opcodes::*;
use crate::registers::Width;
use crate::select::Recipe;

const QUAD: Width = Width::Quad;

impl Finisher<'_> {
    pub fn recipe(&self, value: Value) -> Recipe {
        self.selection.recipes[self.selection.recipe_of[value]]
    }

    /// The memory of a slot, or of a value that is stored.
    pub fn memory_at(&self, place: Place) -> Operand {
        match place {
            Place::Slot(slot) => Operand::in_object(self.selection.objects.count() + slot, 0),
            Place::Made(value) => match self.recipe(value) {
                Recipe::Load(_, memory) => memory,
                _ => unreachable!("only a stored value is read where it lies"),
            },
            _ => unreachable!("it is no memory"),
        }
    }

    #[inline]
    pub fn write_move(&mut self, Move { to, from, class, keeps_flags }: Move) {
        match (to, from) {
            (Place::Register(to), Place::Register(from)) => {
                let opcode = if class == Class::Integer { MOVE.at(QUAD) } else { MOVE_VECTOR };
                self.write(opcode, &[Operand::written(to, QUAD), Operand::read(from, QUAD)]);
            }
            (Place::Register(to), Place::Made(value)) => self.make(to, self.recipe(value), keeps_flags),
            (Place::Register(to), _) => self.load(to, class, self.memory_at(from)),
            (_, Place::Register(from)) => {
                let opcode =
                    if class == Class::Integer { STORE.at(QUAD) } else { STORE_VECTOR.plus(class as u16) };
                self.write(opcode, &[self.memory_at(to), Operand::read(from, QUAD)]);
            }
            (_, Place::Made(value)) => {
                if let Recipe::Integer(bits) = self.recipe(value) {
                    self.write(STORE_NUMBER.at(QUAD), &[self.memory_at(to), Operand::number(bits as i64)]);
                }
            }
            _ => unreachable!("no move is between two slots"),
        }
    }

    fn load(&mut self, to: Register, class: Class, memory: Operand) {
        let opcode =
            if class == Class::Integer { MOVE.at(QUAD).in_memory() } else { LOAD_VECTOR.plus(class as u16) };
        self.write(opcode, &[Operand::written(to, QUAD), memory]);
    }

    fn make(&mut self, to: Register, recipe: Recipe, keeps_flags: bool) {
        match recipe {
            Recipe::Undefined(_) => {}
            Recipe::Integer(0) if !keeps_flags => self.on_itself(ARITHMETIC.plus(16).at(Width::Long), to),
            Recipe::Integer(bits @ ..=0xffff_ffff) => {
                self.write(NUMBER, &[Operand::written(to, Width::Long), Operand::number(bits as i64)])
            }
            Recipe::Integer(bits) => {
                let opcode = NUMBER.plus(if i32::try_from(bits as i64).is_ok() { 1 } else { 2 });
                self.write(opcode, &[Operand::written(to, QUAD), Operand::number(bits as i64)]);
            }
            Recipe::Uniform(_, false) => self.clear_vector(to),
            Recipe::Uniform(_, true) => self.on_itself(LANES_ORDER.plus(2), to),
            Recipe::Address(memory) => self.write(ADDRESS.at(QUAD), &[Operand::written(to, QUAD), memory]),
            Recipe::Load(class, memory) => self.load(to, class, memory),
        }
    }

    pub fn clear_vector(&mut self, register: Register) {
        self.on_itself(LANES_BITS.plus(7), register);
    }

    fn on_itself(&mut self, opcode: Opcode, register: Register) {
        let read = Operand::read(register, Width::Long);
        self.write(opcode, &[Operand::written(register, Width::Long), read, read]);
    }
}
