//! Where System V puts arguments and results.

use lv_codegen::host::Passing;
use lv_codegen::legal::VECTOR;
use lv_codegen::program::Register;
use lv_codegen::{Result, refuse};
use lv_ir::Type;

use crate::registers::{R8, R9, R10, RAX, RCX, RDI, RDX, RSI, XMM0};

pub const INTEGER_ARGUMENTS: [Register; 6] = [RDI, RSI, RDX, RCX, R8, R9];
pub const VECTOR_ARGUMENTS: u8 = 8;
const MOST_STACK_BYTES: u32 = 1 << 28;

/// Where an argument is.
#[derive(Clone, Copy)]
pub enum Seat {
    Register(Register),
    /// So many bytes behind the first on the stack.
    Stack(i32),
}

/// What the arguments so far have taken.
#[derive(Clone, Copy, Default)]
pub struct Seating {
    pub integers: u8,
    pub vectors: u8,
    pub stack_bytes: u32,
    /// The last was the low half of an integer that found no two registers.
    awaits_high_half: bool,
}

impl Seating {
    #[inline]
    pub fn next(&mut self, ty: Type, passing: Passing) -> Result<Seat> {
        let spare = INTEGER_ARGUMENTS.len() - usize::from(self.integers);
        match passing {
            Passing::Nest => Ok(Seat::Register(R10)),
            Passing::Copied(size, alignment) => self.push(size.max(1), alignment.max(8)),
            Passing::LowHalf if spare < 2 => {
                self.awaits_high_half = true;
                self.push(8, 16)
            }
            _ if std::mem::take(&mut self.awaits_high_half) => self.push(8, 8),
            _ if ty.is_integer() && spare != 0 => {
                self.integers += 1;
                Ok(Seat::Register(INTEGER_ARGUMENTS[usize::from(self.integers - 1)]))
            }
            _ if !ty.is_integer() && self.vectors < VECTOR_ARGUMENTS => {
                self.vectors += 1;
                Ok(Seat::Register(XMM0 + self.vectors - 1))
            }
            _ if ty == VECTOR => self.push(16, 16),
            _ => self.push(8, 8),
        }
    }

    fn push(&mut self, size: u32, alignment: u32) -> Result<Seat> {
        let start = self.stack_bytes.next_multiple_of(alignment);
        if size.max(start) > MOST_STACK_BYTES {
            return refuse("huge arguments");
        }
        self.stack_bytes = start + size.next_multiple_of(8);
        Ok(Seat::Stack(start as i32))
    }

    /// The register of the next result. The third integer's is LLVM's own addition.
    #[inline]
    pub fn next_result(&mut self, ty: Type) -> Result<Register> {
        let (taken, all) = if ty.is_integer() {
            (&mut self.integers, &[RAX, RDX, RCX][..])
        } else {
            (&mut self.vectors, &[XMM0, XMM0 + 1][..])
        };
        *taken += 1;
        all.get(usize::from(*taken - 1))
            .map_or_else(|| refuse("a result that takes many registers"), |&it| Ok(it))
    }
}
