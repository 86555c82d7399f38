//! Calls and returns.

use lv_codegen::host::{Passing, Reach, Requests};
use lv_codegen::legal::{Call, Leaf, VECTOR, WORD};
use lv_codegen::program::{Class, Habits, Register, Role, Value};
use lv_codegen::{Result, refuse};
use lv_ir::{NodeId, Type};
use smallvec::SmallVec;

use super::Selector;
use super::memory::Address;
use super::values::{Recipe, class_of, symbol_operand};
use crate::code::{Operand, Relocation, Shape};
use crate::convention::{Seat, Seating};
use crate::opcodes::*;
use crate::registers::{R11, RAX, RCX, RDI, RSI, RSP, RegisterName, VOLATILE, Width};

/// A longer argument is copied by one instruction that is slow to start.
const MOST_UNROLLED: u32 = 256;

type Seats = SmallVec<[Seat; 8]>;
type Results = SmallVec<[(Value, Type); 4]>;

impl Selector<'_> {
    pub fn call(&mut self, n: NodeId, call: &Call) -> Result<()> {
        let results: Results =
            self.legal.results(n).map(|it| (self.scratch.values[it], self.legal.type_of(it))).collect();
        let operands = self.legal.operands(n);
        let (seats, seating) = self.seat(call, &operands[1..])?;
        self.ordinary_call(call, operands, &seats, seating, &results)
    }

    /// Its operands are those of a call, one for each result, and how many the first are.
    pub fn tail_call(&mut self, n: NodeId, call: &Call) -> Result<()> {
        let (legal, (&count, rest)) =
            (self.legal, self.legal.operands(n).split_last().expect("it has a count"));
        let (operands, returned) = rest.split_at(legal.literal(count).unwrap_or(0) as usize);
        let (seats, seating) = self.seat(call, &operands[1..])?;
        let mut passings =
            legal.passings.run(call.first_passing, operands.len() as u32 - 1).iter().zip(&operands[1..]);
        if seating.stack_bytes != 0 && !call.is_mandatory {
            let mut results: Results = returned
                .iter()
                .map(|&it| (self.fresh(class_of(legal.type_of(it))), legal.type_of(it)))
                .collect();
            self.ordinary_call(call, operands, &seats, seating, &results)?;
            if let Some((_, &pointer)) = passings.find(|it| *it.0 == Passing::ResultPointer) {
                results.insert(0, (self.value(pointer), WORD));
            }
            return self.leave(&results);
        }
        if passings.any(|it| matches!(it.0, Passing::Copied(..))) {
            return refuse("a tail call that must copy an argument");
        }
        for (&argument, &seat) in operands[1..].iter().zip(&seats) {
            if let Seat::Stack(offset) = seat {
                let place = self.incoming(offset, if legal.type_of(argument) == VECTOR { 16 } else { 8 });
                self.store_at(argument, Address::fixed(place));
                self.reuses_arguments = true;
            }
        }
        self.out.frame.has_tail_calls = true;
        self.transfer(call, operands, &seats, seating, true);
        Ok(())
    }

    fn seat(&self, call: &Call, arguments: &[NodeId]) -> Result<(Seats, Seating)> {
        let (mut seats, mut seating) = (Seats::new(), Seating::default());
        for (&argument, &passing) in
            arguments.iter().zip(self.legal.passings.run(call.first_passing, arguments.len() as u32))
        {
            seats.push(seating.next(self.legal.type_of(argument), passing)?);
        }
        Ok((seats, seating))
    }

    /// A result that is not needed is `NONE`.
    fn ordinary_call(
        &mut self,
        call: &Call,
        operands: &[NodeId],
        seats: &[Seat],
        seating: Seating,
        results: &[(Value, Type)],
    ) -> Result<()> {
        let stack_bytes = i64::from(seating.stack_bytes.next_multiple_of(16));
        if stack_bytes != 0 {
            self.add(OPEN_CALL).number(stack_bytes).number(0).number(0);
            for ((&argument, &seat), k) in operands[1..].iter().zip(seats).zip(call.first_passing..) {
                match (seat, self.legal.passings[k]) {
                    (Seat::Stack(offset), Passing::Copied(size, _)) => {
                        self.copy_argument(argument, offset, size)
                    }
                    (Seat::Stack(offset), _) => {
                        self.store_at(argument, Address::fixed(Operand::behind(RSP, offset)))
                    }
                    _ => {}
                }
            }
        }
        self.transfer(call, operands, seats, seating, false);
        self.calls();
        if call.is_invoke {
            self.template().instruction.pad = self.legal.targets_of(self.block)[1].to.0;
        }
        let mut taken = Seating::default();
        for &(value, ty) in results {
            let register = taken.next_result(ty)?;
            if value.is_some() {
                self.bind(value, Role::FixedResult(register));
            }
        }
        if call.returns_twice && self.legal.requests.contains(Requests::MARKS_TARGETS) {
            self.then(MARK);
        }
        if stack_bytes != 0 {
            self.then(CLOSE_CALL).number(stack_bytes).number(0);
        }
        Ok(())
    }

    /// Says that the instruction at hand is a call.
    pub fn calls(&mut self) -> &mut Self {
        self.out.frame.has_calls = true;
        self.habits(Habits::CALLS).clobbers(VOLATILE)
    }

    /// The instruction that goes to the callee. What leads there lies in a register that no argument has.
    fn transfer(
        &mut self,
        call: &Call,
        operands: &[NodeId],
        seats: &[Seat],
        seating: Seating,
        is_tail: bool,
    ) {
        let (legal, callee, form) = (self.legal, operands[0], u16::from(is_tail));
        let register: Register = if call.is_variadic { R11 } else { RAX };
        match legal.leaf(callee) {
            Some(Leaf::Symbol(symbol)) if symbol.offset == 0 && symbol.reach != Reach::Label => {
                _ = match symbol.reach {
                    Reach::Local => {
                        self.add(CALL.plus(form)).operand(symbol_operand(symbol, Relocation::None))
                    }
                    Reach::Lazy => self.add(CALL.plus(form)).operand(symbol_operand(symbol, Relocation::Plt)),
                    _ => self
                        .add(CALL_INDIRECT.plus(form).in_memory())
                        .operand(symbol_operand(symbol, Relocation::Gotpcrel).relative()),
                }
            }
            _ => {
                let loaded = (seating.stack_bytes == 0 && self.may_fold(callee))
                    .then(|| self.pointer_and_offset(legal.operand(callee, 0)));
                let (value, opcode, operand) = match loaded.flatten() {
                    Some((pointer, offset)) => {
                        (pointer, CALL_INDIRECT.in_memory(), Operand::behind(register, offset))
                    }
                    None => (callee, CALL_INDIRECT, Operand::read(register, Width::Quad)),
                };
                let value = self.value(value);
                self.add(opcode.plus(form)).operand(operand).bind(value, Role::Fixed(register));
            }
        }
        for (&argument, &seat) in operands[1..].iter().zip(seats) {
            if let Seat::Register(register) = seat {
                let value = self.value(argument);
                self.bind(value, Role::Fixed(register));
            }
        }
        if call.is_variadic {
            let count = self.made(Recipe::Integer(seating.vectors.into()));
            self.bind(count, Role::Fixed(RAX));
        }
    }

    /// The address `n` as a pointer that takes a register anyway, and a constant.
    fn pointer_and_offset(&self, n: NodeId) -> Option<(NodeId, i32)> {
        let legal = self.legal;
        match legal.node(n).op {
            lv_ir::Op::Add => Some((legal.operand(n, 0), self.immediate(legal.operand(n, 1))? as i32)),
            op => (!op.is_leaf()).then_some((n, 0)),
        }
    }

    fn copy_argument(&mut self, pointer: NodeId, offset: i32, size: u32) {
        let to = Operand::behind(RSP, offset);
        if size > MOST_UNROLLED {
            let (from, count, start) =
                (self.value(pointer), self.made(Recipe::Integer(size.into())), self.fresh(Class::Integer));
            self.add(ADDRESS.at(Width::Quad)).result(start, Width::Quad).operand(to);
            self.add(COPY_BYTES)
                .fixed(start, Role::Fixed(RDI))
                .fixed(from, Role::Fixed(RSI))
                .fixed(count, Role::Fixed(RCX));
            return;
        }
        let from = match self.legal.leaf(pointer) {
            Some(Leaf::Slot(..)) => self.address(pointer),
            _ => Address::behind(self.value(pointer), 0),
        };
        for (done, ty) in lv_codegen::legalize::covering(size, 16) {
            let part = self.fresh(class_of(ty));
            self.load_from(part, ty, from.plus(done as i32));
            self.store_value(part, ty, Address::fixed(to).plus(done as i32));
        }
    }

    pub fn give_back(&mut self, n: NodeId) -> Result<()> {
        let legal = self.legal;
        let results: Results =
            legal.operands(n).iter().map(|&it| (self.value(it), legal.type_of(it))).collect();
        self.leave(&results)
    }

    /// The epilogue may use any register that the return does not name.
    fn leave(&mut self, results: &[(Value, Type)]) -> Result<()> {
        let mut taken = Seating::default();
        self.add(RETURN);
        for &(value, ty) in results {
            let register = taken.next_result(ty)?;
            self.operand(Operand::named(Shape::Implied, RegisterName::of(register, Width::Quad)))
                .bind(value, Role::Fixed(register));
        }
        Ok(())
    }
}
