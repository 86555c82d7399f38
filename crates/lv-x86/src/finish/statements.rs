//! Statements about where a debugger finds a variable.

use lv_codegen::allocate::Place;
use lv_codegen::variables::{Shown, Sighting};

use super::Finisher;
use crate::code::{Instruction, NO_BLOCK, Operand, Referent, Shape};
use crate::opcodes::VARIABLE;
use crate::registers::Width;
use crate::select::Recipe;

impl Finisher<'_> {
    /// One without operands says that the variable is lost.
    pub fn write_statement(&mut self, sighting: &Sighting) {
        let (legal, first) = (self.scene.job.legal, self.code.operands.len());
        let note = &legal.notes[sighting.note as usize];
        for ((&place, &shown), &n) in sighting
            .places
            .iter()
            .zip(self.scene.shown(sighting.note))
            .zip(legal.shown.run(note.first, note.count))
        {
            let Some(operand) = self.location(place, shown, Width::of(legal.type_of(n))) else {
                self.code.operands.truncate(first);
                break;
            };
            self.code.operands.push(operand);
        }
        let operands = (self.code.operands.len() - first) as u16;
        self.code.instructions.push(Instruction {
            source: note.record,
            pad: NO_BLOCK,
            opcode: VARIABLE,
            operands,
        });
    }

    fn location(&self, place: Place, shown: Shown, width: Width) -> Option<Operand> {
        let address_of = |memory: Operand| Operand { shape: Shape::Plain, ..memory };
        let (operand, offset) = match (shown, place) {
            (Shown::Integer(number), _) => (Operand::number(number), 0),
            (Shown::Kept(object, offset), _) => (Operand::in_object(object, 0), offset),
            (Shown::Slot(object, offset), _) => (address_of(Operand::in_object(object, 0)), offset),
            (Shown::Value(_, offset), Place::Register(register)) => (Operand::read(register, width), offset),
            (Shown::Value(_, offset), Place::Slot(_)) => (self.memory_at(place), offset),
            (Shown::Value(_, offset), Place::Made(value)) => match self.recipe(value) {
                Recipe::Load(_, memory) if memory.referent == Referent::Object => (memory, offset),
                Recipe::Address(memory) if memory.referent == Referent::Object => {
                    (address_of(memory), memory.offset.checked_add(offset)?)
                }
                _ => return None,
            },
            _ => return None,
        };
        Some(Operand { offset, scale: width.bytes(), ..operand })
    }
}
