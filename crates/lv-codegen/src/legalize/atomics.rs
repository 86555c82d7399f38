//! Atomic and volatile accesses, for a machine whose ordinary loads acquire and whose stores release.

use lv_ir::{NodeId, Op, Opcode, Type, Word};
use smallvec::smallvec;

use super::integers::Integer;
use super::shapes::Kind;
use super::{Legalizer, Parts};
use crate::host::Update;
use crate::legal::{Lane, LaneOp, Special};
use crate::{Result, refuse};

impl Legalizer<'_> {
    pub fn atomic(&mut self, n: NodeId) -> Result<Parts> {
        let (origin, operands) = (self.definition.cold.origin(n), self.operands(n));
        let peculiar = self.host.peculiar(origin.handle);
        let ty = match origin.opcode {
            Opcode::Fence => {
                // Any node that stays keeps accesses on their side of it.
                self.act(
                    if peculiar.is_sequential { Special::Fence } else { Special::Keep },
                    Type::VOID,
                    &[],
                );
                return Ok(Parts::new());
            }
            Opcode::OrderedLoad => self.node(n).ty,
            Opcode::OrderedStore => self.node(operands[0]).ty,
            _ => self.node(operands[1]).ty,
        };
        let is_atomic = origin.immediate != 0;
        let bits = match self.kind(ty)? {
            Kind::Integer(bits @ (8 | 16 | 32 | 64)) if !peculiar.is_misaligned => bits,
            Kind::Float(lane) if !peculiar.is_misaligned => lane.bits(),
            _ if is_atomic => return refuse("an atomic access that is wide or misaligned"),
            _ => 0,
        };
        let word = Type::integer(bits);
        match origin.opcode {
            Opcode::OrderedLoad => self.load_value(n, true),
            Opcode::OrderedStore if !peculiar.is_sequential => self.store_value(n).map(|()| Parts::new()),
            Opcode::OrderedStore => {
                let (value, address) = (self.value(operands[0])?, self.pointer(operands[1])?);
                let value = self.bitcast(value, word);
                self.act(Special::Exchange, word, &[address, value]);
                Ok(Parts::new())
            }
            Opcode::CompareExchange => {
                let operands =
                    [self.pointer(operands[0])?, self.value(operands[1])?, self.value(operands[2])?];
                Ok(Parts::from_slice(&self.compare_exchange(operands)))
            }
            _ => {
                let (address, value) = (self.pointer(operands[0])?, self.value(operands[1])?);
                let (own, value) = (self.out.type_of(value), self.bitcast(value, word));
                let old = self.update(peculiar.update, address, value, self.scratch.uses[n] != 0)?;
                Ok(smallvec![self.bitcast(old, own)])
            }
        }
    }

    fn compare_exchange(&mut self, operands: [NodeId; 3]) -> [NodeId; 2] {
        let both = self.act(Special::CompareExchange, Type::VOID, &operands);
        [self.result(both, self.out.type_of(operands[1])), self.result(both, Type::BOOL)]
    }

    /// Gives what was there, if that `is_used`.
    fn update(&mut self, update: Update, address: NodeId, value: NodeId, is_used: bool) -> Result<NodeId> {
        let ty = self.out.type_of(value);
        let op = match update {
            Update::Exchange => return Ok(self.act(Special::Exchange, ty, &[address, value])),
            Update::Add | Update::Fadd => Op::Add,
            Update::Sub | Update::Fsub => Op::Sub,
            Update::And | Update::Nand => Op::And,
            Update::Or => Op::Or,
            Update::Xor => Op::Xor,
            Update::Smax => Op::Smax,
            Update::Smin => Op::Smin,
            Update::Umax => Op::Umax,
            Update::Umin => Op::Umin,
            Update::Unknown => return refuse("an atomic operation that we lack"),
        };
        let is_plain = op.is_binary() && !matches!(update, Update::Nand | Update::Fadd | Update::Fsub);
        if is_plain && !is_used {
            self.act(Special::Update(op), Type::VOID, &[address, value]);
            return Ok(self.undefined(ty));
        }
        if matches!(update, Update::Add | Update::Sub) {
            let zero = self.literal(ty, 0);
            let addend = self.binary(op, zero, value);
            return Ok(self.act(Special::FetchAdd, ty, &[address, addend]));
        }
        let first = self.load(ty, address, 0, true);
        Ok(self.repeat(first, |this, old| {
            let new = this.updated(update, op, old, value);
            this.compare_exchange([address, old, new]).into()
        }))
    }

    fn updated(&mut self, update: Update, op: Op, old: NodeId, value: NodeId) -> NodeId {
        let ty = self.out.type_of(old);
        match update {
            Update::Fadd | Update::Fsub => {
                let lane = if ty.width() == 32 { Lane::F32 } else { Lane::F64 };
                let operands = [old, value].map(|it| self.bitcast(it, lane.scalar()));
                let result =
                    self.each_lane(if op == Op::Add { LaneOp::Add } else { LaneOp::Sub }, lane, &operands);
                self.bitcast(result, ty)
            }
            Update::Nand => {
                let both = self.binary(op, old, value);
                self.with(Op::Xor, both, Word::MAX)
            }
            _ if op.is_binary() => self.binary(op, old, value),
            _ => self.extreme(op, Integer::of(old, ty.width()), Integer::of(value, ty.width())).low,
        }
    }
}
