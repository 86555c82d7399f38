//! An operation on vectors that the machine lacks is done to one lane after another.

use lv_ir::{NodeId, Op};
use smallvec::SmallVec;

use super::Legalizer;
use super::integers::Integer;
use super::shapes::Kind;
use crate::host::Requests;
use crate::legal::VECTOR;
use crate::{Result, refuse};

const FEW_LANES: u32 = 2;

impl Legalizer<'_> {
    /// Lane `k` of the vector or the mask `v`.
    pub fn lane(&mut self, v: NodeId, k: u32) -> Result<NodeId> {
        let (lane, whole) = (self.lanes_of(v)?.0, self.value(v)?);
        let value = self.extract(lane, whole, k);
        Ok(if self.is_mask(v)? { self.low_bit(value) } else { value })
    }

    /// `whole` with `value` in lane `k`. It has the type of `n`.
    pub fn with_lane(&mut self, n: NodeId, whole: NodeId, k: u32, value: NodeId) -> Result<NodeId> {
        let lane = self.lanes_of(n)?.0;
        let value = if self.is_mask(n)? { self.cast(value, lane.scalar(), true) } else { value };
        Ok(self.insert(lane, whole, k, value))
    }

    /// The vector `n`, of the lanes that `make` gives.
    pub fn lane_by_lane(
        &mut self,
        n: NodeId,
        mut make: impl FnMut(&mut Self, u32) -> Result<NodeId>,
    ) -> Result<NodeId> {
        let (mut whole, lanes) = (self.undefined(VECTOR), self.lanes_of(n)?.1);
        if lanes > FEW_LANES && self.out.requests.contains(Requests::FAST_CODE) {
            return refuse("an operation on many lanes that we would do one by one");
        }
        for k in 0..lanes {
            let value = make(self, k)?;
            whole = self.with_lane(n, whole, k, value)?;
        }
        Ok(whole)
    }

    fn lane_bits(&mut self, v: NodeId) -> Result<u32> {
        Ok(if self.is_mask(v)? { 1 } else { self.lanes_of(v)?.0.bits() })
    }

    /// An intrinsic may have a scalar operand, which holds for each lane.
    fn integer_lane(&mut self, v: NodeId, k: u32) -> Result<Integer> {
        match self.kind(self.node(v).ty)? {
            Kind::Integer(_) => self.integer(v),
            _ => Ok(Integer::of(self.lane(v, k)?, self.lane_bits(v)?)),
        }
    }

    /// An operation on integers.
    pub fn scalarize(&mut self, n: NodeId) -> Result<NodeId> {
        if self.node(n).op.reports_overflow() {
            return refuse("checked arithmetic on vectors");
        }
        let bits = self.lane_bits(n)?;
        self.lane_by_lane(n, |this, k| {
            let operands = this.operands(n).iter().map(|&v| this.integer_lane(v, k));
            let operands = operands.collect::<Result<SmallVec<[_; 3]>>>()?;
            Ok(this.compute_integer(this.node(n), &operands, bits)?[0])
        })
    }

    /// A `select` by a mask.
    pub fn select_lanes(&mut self, n: NodeId) -> Result<NodeId> {
        self.lane_by_lane(n, |this, k| {
            let [condition, yes, no] = [0, 1, 2].map(|operand| this.lane(this.operand(n, operand), k));
            Ok(this.select(condition?, yes?, no?))
        })
    }

    /// All lanes of `v`, combined by an operator, a minimum or a maximum.
    pub fn fold_lanes(&mut self, v: NodeId, op: Op) -> Result<NodeId> {
        let mut result = self.integer_lane(v, 0)?;
        for k in 1..self.lanes_of(v)?.1 {
            let next = self.integer_lane(v, k)?;
            result =
                if op.is_binary() { self.operate(op, result, next) } else { self.extreme(op, result, next) };
        }
        Ok(result.low)
    }
}
