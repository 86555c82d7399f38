//! What only the registers tell: shorter forms, and comparisons whose answer the flags have already.

use lv_codegen::program::{Register, Registers};

use super::Finisher;
use crate::code::{Instruction, Operand, Referent, Shape};
use crate::opcodes::*;
use crate::registers::RegisterName;

/// The instruction that set the flags, while the registers that it speaks of are unchanged.
#[derive(Clone, Copy, Default)]
pub struct Flags {
    /// Those registers; none if nothing is known.
    watched: Registers,
    instruction: usize,
    first_operand: usize,
}

fn is_comparison(opcode: Opcode) -> bool {
    (COMPARE..MODIFY_BIT).contains(&opcode)
}

impl Finisher<'_> {
    /// Appends `instruction`, whose operands are those from `first` on, or something better.
    #[inline]
    pub fn improve(&mut self, mut instruction: Instruction, first: usize) {
        let (opcode, operands) = (instruction.opcode, &mut self.code.operands);
        match (opcode.family(), &operands[first..]) {
            (ADDRESS, &[to, sum]) if sum.referent == Referent::Number && sum.scale == 1 => {
                let (own, read) = (to.base.set(), Operand { shape: Shape::Read, ..to });
                let other = if sum.base.set() == own { sum.index } else { sum.base };
                if (sum.base.set() | sum.index.set()) & own != 0
                    && (other == RegisterName::NONE || sum.offset == 0)
                {
                    let (family, addend) = match other {
                        RegisterName::NONE if sum.offset.unsigned_abs() == 1 => {
                            (STEP.plus(if sum.offset < 0 { 4 } else { 0 }), read)
                        }
                        RegisterName::NONE => (ARITHMETIC_NUMBER, Operand::number(sum.offset.into())),
                        _ => (
                            ARITHMETIC,
                            Operand { base: RegisterName(to.base.0 & !31 | other.0 & 31), ..read },
                        ),
                    };
                    let count = if family.family() == STEP { 2 } else { 3 };
                    operands.splice(first + 1.., [read, addend].into_iter().take(count - 1));
                    (instruction.opcode, instruction.operands) = (family.plus(opcode.member()), count as u16);
                }
            }
            (COMPARE_ZERO | COMPARE_NUMBER, &[tested, Operand { value: 0, .. }])
                if tested.shape == Shape::Read =>
            {
                let Flags { watched, instruction: setter, first_operand } = self.flags;
                let was_made = watched != 0
                    && !is_comparison(self.code.instructions[setter].opcode)
                    && operands[first_operand].base == tested.base;
                if opcode.family() == COMPARE_ZERO && was_made {
                    return operands.truncate(first);
                }
                (operands[first + 1], instruction.opcode) = (tested, TEST.plus(opcode.member()));
            }
            // These keep the rest of their register, and so would wait for whatever last wrote it.
            (TO_FLOAT | LANES_ROOT | LANES_ROUND | LANES_CONVERT, &[to, from, ..])
                if (opcode.family() == TO_FLOAT || opcode.member() >= 6)
                    && to.base.set() != from.base.set() =>
            {
                let own = operands.split_off(first);
                self.clear_vector(to.base.set().trailing_zeros() as Register);
                let first = self.code.operands.len();
                self.code.operands.extend(own);
                return self.append(instruction, first);
            }
            _ => {}
        }
        let (Flags { watched, instruction: setter, first_operand }, operands) =
            (self.flags, &mut self.code.operands);
        if watched != 0
            && is_comparison(opcode)
            && self.code.instructions[setter].opcode == instruction.opcode
            && operands[first..] == operands[first_operand..first_operand + usize::from(instruction.operands)]
        {
            return operands.truncate(first);
        }
        self.append(instruction, first);
    }

    /// Appends it as it is.
    #[inline]
    pub fn append(&mut self, instruction: Instruction, first: usize) {
        let (opcode, operands) = (instruction.opcode, &self.code.operands[first..]);
        let written =
            || operands.first().filter(|it| it.shape == Shape::Written).map_or(0, |it| it.base.set());
        if opcode.keeps_flags() {
            if self.flags.watched != 0 && self.flags.watched & written() != 0 {
                self.flags.watched = 0;
            }
        } else {
            let watched = match opcode.family() {
                ARITHMETIC | ARITHMETIC_NUMBER | STEP => written(),
                _ if is_comparison(opcode) && opcode != opcode.in_memory() => {
                    operands[0].base.set() | operands[1].base.set()
                }
                _ => 0,
            };
            self.flags = Flags { watched, instruction: self.code.instructions.len(), first_operand: first };
        }
        self.code.instructions.push(instruction);
    }
}
