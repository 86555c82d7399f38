//! Writes an instruction, one operand after another.

use lv_codegen::program::{self, Habits, Register, Registers, Role, Value};

use super::memory::Address;
use super::{NO_CODE, Selector, Template};
use crate::code::{Instruction, NO_BLOCK, Operand, Shape};
use crate::opcodes::Opcode;
use crate::registers::{RegisterName, Width};

/// What an instruction reads where it can take memory too.
#[derive(Clone, Copy)]
pub enum Source {
    Value(Value),
    Memory(Address),
}

impl Selector<'_> {
    /// Starts an instruction that has no code yet.
    #[inline]
    pub fn pseudo(&mut self) -> &mut Self {
        let (first, habits) = (self.out.program.operands.end(), Habits::empty());
        self.out.program.instructions.push(program::Instruction {
            first,
            count: 0,
            clobbers: 0,
            detail: NO_CODE,
            habits,
        });
        self
    }

    #[inline]
    pub fn add(&mut self, opcode: Opcode) -> &mut Self {
        self.pseudo().then(opcode)
    }

    /// Adds a machine instruction to the one at hand. The allocator puts nothing between the two.
    #[inline]
    pub fn then(&mut self, opcode: Opcode) -> &mut Self {
        let (number, first_operand) = (self.out.templates.end(), self.out.operands.end());
        match self.instruction().detail {
            NO_CODE => self.instruction().detail = number,
            _ => self.template().continues = true,
        }
        let instruction = Instruction { source: self.source, pad: NO_BLOCK, opcode, operands: 0 };
        self.out.templates.push(Template { instruction, first_operand, continues: false });
        self
    }

    #[inline]
    fn instruction(&mut self) -> &mut program::Instruction {
        self.out.program.instructions.last_mut().expect("an instruction was started")
    }

    #[inline]
    pub fn template(&mut self) -> &mut Template {
        self.out.templates.last_mut().expect("an instruction was started")
    }

    #[inline]
    pub fn habits(&mut self, habits: Habits) -> &mut Self {
        self.instruction().habits |= habits;
        self
    }

    #[inline]
    pub fn clobbers(&mut self, registers: Registers) -> &mut Self {
        self.instruction().clobbers |= registers;
        self
    }

    /// Tells the allocator of an operand, and gives its number.
    #[inline]
    pub fn bind(&mut self, value: Value, role: Role) -> u32 {
        self.out.program.operands.push(program::Operand { value, role });
        let instruction = self.instruction();
        instruction.count += 1;
        instruction.count - 1
    }

    #[inline]
    pub fn operand(&mut self, operand: Operand) -> &mut Self {
        self.out.operands.push(operand);
        self.template().instruction.operands += 1;
        self
    }

    #[inline]
    pub fn with(&mut self, value: Value, role: Role, width: Width) -> &mut Self {
        let name = RegisterName::pending(self.bind(value, role), width);
        self.operand(Operand::named(if role.defines() { Shape::Written } else { Shape::Read }, name))
    }

    #[inline]
    pub fn result(&mut self, value: Value, width: Width) -> &mut Self {
        self.with(value, Role::Result, width)
    }

    #[inline]
    pub fn read(&mut self, value: Value, width: Width) -> &mut Self {
        self.with(value, Role::Use, width)
    }

    /// The first two operands of an instruction that makes its `result` in place of the `old` value.
    #[inline]
    pub fn changes(&mut self, result: Value, old: Value, width: Width) -> &mut Self {
        self.with(result, Role::EarlyResult, width).with(old, Role::Tied(0), width)
    }

    /// An operand that the instruction does not spell out, and whose register it may change.
    pub fn fixed(&mut self, value: Value, role: Role) -> &mut Self {
        let (Role::Fixed(register) | Role::FixedResult(register)) = role else {
            unreachable!("it names a register")
        };
        self.bind(value, role);
        self.clobbers(1 << register)
    }

    #[inline]
    pub fn number(&mut self, number: i64) -> &mut Self {
        self.operand(Operand::number(number))
    }

    #[inline]
    pub fn memory(&mut self, address: Address) -> &mut Self {
        let mut operand = address.rest;
        for (value, name) in [(address.base, &mut operand.base), (address.index, &mut operand.index)] {
            if value.is_some() {
                *name = RegisterName::pending(self.bind(value, Role::Use), Width::Quad);
            }
        }
        self.operand(operand)
    }

    /// The operand that tells the instruction's form on a register from that on memory.
    #[inline]
    pub fn either(&mut self, source: Source, width: Width) -> &mut Self {
        match source {
            Source::Value(value) => self.with(value, Role::Anywhere, width),
            Source::Memory(address) => {
                let opcode = &mut self.template().instruction.opcode;
                *opcode = opcode.in_memory();
                self.memory(address)
            }
        }
    }

    /// The operands of an instruction that changes a `register` with its own value.
    pub fn itself(&mut self, register: Register, width: Width) -> &mut Self {
        let read = Operand::read(register, width);
        self.operand(Operand::written(register, width)).operand(read).operand(read)
    }
}
