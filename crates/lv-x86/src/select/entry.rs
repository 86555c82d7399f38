//! The function's own arguments.

use lv_codegen::Result;
use lv_codegen::host::{Passing, Requests};
use lv_codegen::legal::{HALF, VECTOR, WORD};
use lv_codegen::program::{Class, Register, Role};
use lv_ir::NodeId;

use super::Selector;
use super::memory::Address;
use super::values::{Recipe, class_of};
use crate::code::{Object, Operand, Purpose};
use crate::convention::{INTEGER_ARGUMENTS, Seat, Seating, VECTOR_ARGUMENTS};
use crate::opcodes::*;
use crate::registers::{Width, XMM0};

/// Where the vector registers start among the saved arguments, and where they end.
const SAVED_INTEGER_BYTES: i32 = 8 * INTEGER_ARGUMENTS.len() as i32;
const SAVED_BYTES: u32 = SAVED_INTEGER_BYTES as u32 + 16 * VECTOR_ARGUMENTS as u32;

impl Selector<'_> {
    /// So many bytes that the caller has put on the stack.
    pub fn incoming(&mut self, offset: i32, size: u32) -> Operand {
        Operand::in_object(
            self.out.objects.add(Object { offset, ..Object::new(Purpose::Incoming, size, 3) }),
            0,
        )
    }

    /// Tells `visit` of each parameter, and gives what they all take.
    fn seat_parameters(
        &mut self,
        mut visit: impl FnMut(&mut Self, NodeId, Passing, Seat),
    ) -> Result<Seating> {
        let (legal, mut seating) = (self.legal, Seating::default());
        for (n, k) in legal.results(NodeId(0)).zip(legal.calls[0].first_passing..) {
            visit(self, n, legal.passings[k], seating.next(legal.type_of(n), legal.passings[k])?);
        }
        Ok(seating)
    }

    pub fn enter(&mut self) -> Result<()> {
        // LLVM's callers would pass a pointer for a larger result, even if none is ever returned.
        let (mut loads, mut results) = (Vec::new(), Seating::default());
        self.legal.returned.iter().try_for_each(|&ty| results.next_result(ty).map(drop))?;
        self.pseudo();
        let seating = self.seat_parameters(|this, n, passing, seat| {
            let (ty, is_needed) = (this.legal.type_of(n), this.scratch.values[n].is_some());
            if let (Seat::Register(register), true) =
                (seat, this.legal.requests.contains(Requests::KEEPS_ARGUMENTS))
            {
                this.keep(n, register);
            }
            // One on the stack costs nothing, and a debugger may want it.
            let offset = match seat {
                Seat::Register(register) if is_needed => {
                    this.bind(this.scratch.values[n], Role::FixedResult(register));
                    return;
                }
                Seat::Stack(offset) if is_needed || !this.reuses_arguments => offset,
                _ => return,
            };
            let size = if let Passing::Copied(size, _) = passing {
                size.max(1)
            } else if ty == VECTOR {
                16
            } else {
                8
            };
            let (value, place) = (this.value(n), this.incoming(offset, size));
            match passing {
                Passing::Copied(..) => this.remake(value, Recipe::Address(place)),
                _ if this.reuses_arguments => loads.push((value, ty, place)),
                _ => this.remake(value, Recipe::Load(class_of(ty), place)),
            }
        })?;
        if let Some(saved) = self.saved_arguments {
            for (&register, k) in INTEGER_ARGUMENTS.iter().zip(0..).skip(seating.integers.into()) {
                self.then(STORE.at(Width::Quad))
                    .operand(Operand::in_object(saved, 8 * k))
                    .operand(Operand::read(register, Width::Quad));
            }
            for k in seating.vectors..VECTOR_ARGUMENTS {
                let place = Operand::in_object(saved, SAVED_INTEGER_BYTES + 16 * i32::from(k));
                self.then(STORE_VECTOR.plus(2)).operand(place).operand(Operand::read(XMM0 + k, Width::Quad));
            }
        }
        loads.into_iter().for_each(|(value, ty, place)| self.load_from(value, ty, Address::fixed(place)));
        Ok(())
    }

    /// Copies the argument `n` to the frame, where nothing overwrites it.
    fn keep(&mut self, n: NodeId, register: Register) {
        let class = class_of(self.legal.type_of(n));
        let object = self.out.objects.add(Object::spill(class));
        let opcode =
            if class == Class::Integer { STORE.at(Width::Quad) } else { STORE_VECTOR.plus(class as u16) };
        self.then(opcode)
            .operand(Operand::in_object(object, 0))
            .operand(Operand::read(register, Width::Quad));
        self.scratch.kept.push((n, object));
    }

    /// `va_start`.
    pub fn start_arguments(&mut self, n: NodeId) -> Result<()> {
        let named = self.seat_parameters(|_, _, _, _| {})?;
        let saved = *self
            .saved_arguments
            .get_or_insert_with(|| self.out.objects.add(Object::new(Purpose::Variable, SAVED_BYTES, 4)));
        let list = Address::behind(self.operand_value(n, 0), 0);
        for (offset, taken) in
            [(0, 8 * i32::from(named.integers)), (4, SAVED_INTEGER_BYTES + 16 * i32::from(named.vectors))]
        {
            self.add(STORE_NUMBER.at(Width::of(HALF))).memory(list.plus(offset)).number(taken.into());
        }
        for (offset, area) in
            [(8, self.incoming(named.stack_bytes as i32, 1)), (16, Operand::in_object(saved, 0))]
        {
            let pointer = self.fresh(Class::Integer);
            self.add(ADDRESS.at(Width::Quad)).result(pointer, Width::Quad).operand(area);
            self.store_value(pointer, WORD, list.plus(offset));
        }
        Ok(())
    }
}
