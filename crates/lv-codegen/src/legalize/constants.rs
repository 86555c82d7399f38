//! The values that are no instructions.

use lv_ir::{Handle, NodeId, Op, Type, Word};
use smallvec::smallvec;

use super::shapes::{Kind, Piece};
use super::{Legalizer, Parts};
use crate::host::{Constant, Reach};
use crate::legal::{Leaf, Special, WORD};
use crate::{Result, refuse};

impl Legalizer<'_> {
    pub fn add_leaf(&mut self, v: NodeId) -> Result<Parts> {
        let (node, origin) = (self.node(v), self.definition.cold.origin(v));
        let parts = match node.op {
            Op::Literal => {
                let ty = self.kind(node.ty)?.container();
                smallvec![self.literal(ty, self.definition.function.details[node.detail].low)]
            }
            Op::Argument => self.parameter(origin.immediate, node.ty)?,
            op if op.is_leaf() => self.constant(origin.handle, node.ty)?,
            _ => return refuse("a value that is used before it is made"),
        };
        // What takes instructions to make is made again at each use.
        if node.op == Op::Argument || parts.iter().all(|&part| self.out.node(part).op.is_leaf()) {
            self.define(v, &parts);
        }
        Ok(parts)
    }

    pub fn parameter(&mut self, number: u32, ty: Type) -> Result<Parts> {
        let count = self.part_count(ty)?;
        Ok(Parts::from_slice(self.scratch.parts.run(self.scratch.parameters[number as usize], count)))
    }

    fn constant(&mut self, handle: Handle, ty: Type) -> Result<Parts> {
        let (constant, pieces) = (self.host.constant(handle)?, self.pieces(ty)?);
        let mut parts = Parts::new();
        match (constant, &pieces[..]) {
            (Constant::Undefined, _) => {
                parts.extend(pieces.iter().map(|it| self.undefined(it.kind.container())))
            }
            (Constant::Zero, _) => parts.extend(pieces.iter().map(|it| self.zero(it.kind.container()))),
            (Constant::Bits(bits), _) => parts.extend(pieces.iter().map(|piece| self.bits(piece, bits))),
            (Constant::Aggregate, _) => {
                for (field, k) in self.definition.cold.fields_of(ty).unwrap_or_default().iter().zip(0..) {
                    let part = self.host.operand(handle, k);
                    parts.extend(self.constant(part, field.ty)?);
                }
            }
            (_, &[Piece { kind: kind @ Kind::Integer(8..), .. }]) => {
                let word = self.expression(constant)?;
                parts.push(self.cast(word, kind.container(), false));
            }
            _ => return refuse("a constant expression that we lack"),
        }
        Ok(parts)
    }

    fn bits(&mut self, piece: &Piece, bits: u128) -> NodeId {
        let ty = piece.kind.container();
        match piece.kind {
            Kind::Integer(_) => self.literal(ty, bits.checked_shr(8 * piece.offset).unwrap_or(0) as Word),
            Kind::Mask(lanes) => {
                let width = 128 / lanes;
                let set = (0..lanes).filter(|k| bits >> k & 1 != 0);
                self.leaf(Leaf::Bits(set.map(|k| u128::MAX >> (128 - width) << (k * width)).sum()), ty)
            }
            _ => self.leaf(Leaf::Bits(bits), ty),
        }
    }

    /// A word whose low bits are the constant.
    fn expression(&mut self, constant: Constant) -> Result<NodeId> {
        let mut operand = |handle| self.host.constant(handle).and_then(|it| self.expression(it));
        Ok(match constant {
            Constant::Undefined | Constant::Zero => self.literal(WORD, 0),
            Constant::Bits(bits) => self.literal(WORD, bits as Word),
            Constant::Symbol(symbol) => {
                let leaf = self.leaf(Leaf::Symbol(symbol), WORD);
                let is_per_thread = matches!(
                    symbol.reach,
                    Reach::ThreadLocalExec | Reach::ThreadInitialExec | Reach::ThreadDynamic
                );
                if is_per_thread { self.compute(Special::ThreadLocal, WORD, &[leaf]) } else { leaf }
            }
            Constant::Offset(base, bytes) => {
                let base = operand(base)?;
                self.with(Op::Add, base, bytes as Word)
            }
            Constant::Resized(from, bits) => {
                let from = operand(from)?;
                self.with(Op::And, from, Type::integer(bits.min(64)).greatest())
            }
            Constant::Binary(op, a, b) => {
                let (a, b) = (operand(a)?, operand(b)?);
                self.binary(op, a, b)
            }
            Constant::Aggregate => return refuse("a constant expression that we lack"),
        })
    }
}
