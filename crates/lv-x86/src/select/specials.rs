//! The nodes that have no operation of their own.

use lv_codegen::Result;
use lv_codegen::host::Reach;
use lv_codegen::legal::{Leaf, Special, WORD};
use lv_codegen::program::{Class, Habits, Role};
use lv_ir::{NodeId, Op};

use super::Selector;
use super::conditions::Condition;
use super::integers::{WITH_CARRY, arithmetic};
use super::memory::Address;
use super::values::symbol_operand;
use crate::code::{Operand, Referent, Relocation, Shape};
use crate::opcodes::*;
use crate::registers::{RAX, RBP, RDX, RSP, RegisterName, VOLATILE, Width};

/// Where the C library keeps the stack's guard, in a thread's own block.
const GUARD_OFFSET: i32 = 40;

/// So many bytes into the thread's own block, whose first word is its address.
fn in_thread(offset: i32) -> Address {
    Address::fixed(Operand {
        offset,
        segment: RegisterName::THREAD,
        ..Operand::named(Shape::Memory, RegisterName::NONE)
    })
}

impl Selector<'_> {
    pub fn special(&mut self, n: NodeId, special: Special) -> Result<()> {
        let (legal, quad) = (self.legal, Width::Quad);
        let results = |this: &Self| [1, 2].map(|k| this.scratch.values[n + k]);
        match special {
            Special::Entry(_) => self.enter()?,
            Special::Call(call) => self.call(n, &legal.calls[call])?,
            Special::TailCall(call) => self.tail_call(n, &legal.calls[call])?,
            Special::Return => self.give_back(n)?,
            Special::StartArguments => self.start_arguments(n)?,
            Special::Assembly(constraints) => self.assembly(n, &legal.constraints[constraints])?,
            Special::ComputedGoto => self.computed_goto(n),
            Special::Lanes(op, lane) => self.lanes(n, op, lane),
            Special::Native(member) => self.native(n, member),
            Special::FloatTest(_) | Special::Wide(Op::Ult | Op::Slt) => self.set_if(n),
            Special::MulWide(is_signed) => self.multiply_wide(n, is_signed, results(self)),
            Special::Divide(is_signed) => self.divide(n, is_signed, results(self)),
            Special::HighestBit => self.scan(SCAN.plus(4), n),
            Special::Exchange | Special::FetchAdd | Special::Update(_) | Special::CompareExchange => {
                self.atomic(n, special)
            }
            Special::ThreadLocal => self.thread_local(n),
            Special::Lifetime(..) => {}
            Special::Wide(op) => {
                let (member, low, high) = (arithmetic(op).unwrap_or(0), self.value(n + 1), self.value(n + 2));
                self.arithmetic(member, low, legal.operand(n, 0), legal.operand(n, 2), quad);
                self.arithmetic(member + WITH_CARRY, high, legal.operand(n, 1), legal.operand(n, 3), quad)
                    .habits(Habits::READS_FLAGS);
            }
            Special::Landing => {
                self.pseudo().habits(Habits::CALLS | Habits::LANDS).clobbers(VOLATILE);
                for (value, register) in results(self).into_iter().zip([RAX, RDX]).filter(|it| it.0.is_some())
                {
                    self.bind(value, Role::FixedResult(register));
                }
            }
            Special::Keep => {
                self.pseudo();
                for &kept in legal.operands(n) {
                    let value = self.value(kept);
                    self.bind(value, Role::Keep);
                }
            }
            Special::TypeNumber(ty) => {
                let result = self.value(n);
                self.add(NUMBER)
                    .result(result, Width::Long)
                    .operand(Operand::plain(Referent::TypeNumber, ty as u64));
            }
            Special::StackPointer | Special::FrameAddress => {
                let (result, register) =
                    (self.value(n), if special == Special::StackPointer { RSP } else { RBP });
                self.add(MOVE.at(quad)).result(result, quad).operand(Operand::read(register, quad));
            }
            Special::SetStackPointer => {
                let value = self.operand_value(n, 0);
                self.add(MOVE.at(quad)).operand(Operand::written(RSP, quad)).read(value, quad);
            }
            Special::ReturnAddress | Special::StackGuard => {
                let address = if special == Special::StackGuard {
                    in_thread(GUARD_OFFSET)
                } else {
                    Address::fixed(self.incoming(-8, 8))
                };
                let result = self.value(n);
                self.load_from(result, WORD, address);
            }
            Special::Prefetch(locality) => {
                let address = self.address(legal.operand(n, 0));
                self.add(PREFETCH.plus(locality.min(3).into())).memory(address);
            }
            Special::Trap(Some(number)) => {
                let code = Operand {
                    offset: number.into(),
                    ..Operand::named(Shape::Memory, RegisterName::of(RAX, Width::Long))
                };
                self.add(NUMBERED_TRAP).operand(Operand::read(RAX, Width::Long)).operand(code);
            }
            Special::Trap(None) => _ = self.add(TRAP),
            Special::Breakpoint => _ = self.add(BREAKPOINT),
            Special::Pause => _ = self.add(PAUSE),
            Special::Fence => _ = self.add(FENCE).operand(Operand::behind(RSP, 0)).number(0),
        }
        Ok(())
    }

    fn atomic(&mut self, n: NodeId, special: Special) {
        let (address, value) = (self.address(self.legal.operand(n, 0)), self.operand_value(n, 1));
        let width = Width::of(self.legal.type_of(self.legal.operand(n, 1)));
        match special {
            Special::Update(op) => {
                _ = self
                    .add(LOCKED.plus(arithmetic(op).unwrap_or(0)).at(width))
                    .memory(address)
                    .read(value, width)
            }
            Special::CompareExchange => {
                let (new, old, succeeds) =
                    (self.operand_value(n, 2), self.value(n + 1), self.scratch.values[n + 2]);
                self.add(COMPARE_EXCHANGE.at(width)).memory(address).read(new, width);
                self.fixed(value, Role::Fixed(RAX)).fixed(old, Role::FixedResult(RAX));
                if succeeds.is_some() {
                    self.set(succeeds, Condition::EQUAL);
                }
            }
            _ => {
                let (old, family) =
                    (self.value(n), if special == Special::Exchange { EXCHANGE } else { FETCH_ADD });
                self.add(family.at(width)).changes(old, value, width).memory(address);
            }
        }
    }

    /// The linker rewrites these sequences, so they are those that it knows.
    fn thread_local(&mut self, n: NodeId) {
        let Some(Leaf::Symbol(symbol)) = self.legal.leaf(self.legal.operand(n, 0)) else {
            unreachable!("it takes a symbol")
        };
        let (result, quad) = (self.value(n), Width::Quad);
        let in_memory = |relocation| Operand { shape: Shape::Memory, ..symbol_operand(symbol, relocation) };
        if symbol.reach == Reach::ThreadDynamic {
            self.add(FIND_THREAD_LOCAL)
                .operand(in_memory(Relocation::Tlsgd))
                .calls()
                .bind(result, Role::FixedResult(RAX));
            return;
        }
        let block = self.fresh(Class::Integer);
        self.load_from(block, WORD, in_thread(0));
        if symbol.reach == Reach::ThreadLocalExec {
            self.add(ADDRESS.at(quad))
                .result(result, quad)
                .memory(Address { base: block, ..Address::fixed(in_memory(Relocation::Tpoff)) });
        } else {
            self.add(ARITHMETIC.at(quad).in_memory())
                .changes(result, block, quad)
                .operand(in_memory(Relocation::Gottpoff).relative());
        }
    }
}
