//! Vectors of up to 128 bits. What the machine cannot do to all lanes at once is refused here.

use lv_ir::{Definition, NodeId, Op, Type, Word};
use smallvec::{SmallVec, smallvec};

use super::integers::Integer;
use super::shapes::Kind;
use super::{Legalizer, Parts};
use crate::host::Abilities;
use crate::legal::{HALF, Lane, LaneOp, Leaf, Special, VECTOR};
use crate::{Result, refuse};

fn lacking<T>() -> Result<T> {
    refuse("an operation on vectors that we lack")
}

impl Legalizer<'_> {
    /// A mask has lanes as wide as those of a vector that fills its register.
    pub fn require_whole(&mut self, ty: Type) -> Result<()> {
        match self.kind(ty)? {
            Kind::Vector(lane, lanes) if lane.bits() * lanes != 128 => lacking(),
            _ => Ok(()),
        }
    }

    /// The lane of the vector or the mask `v`, and how many it has.
    pub fn lanes_of(&mut self, v: NodeId) -> Result<(Lane, u32)> {
        match self.kind(self.node(v).ty)? {
            Kind::Vector(lane, lanes) => Ok((lane, lanes)),
            Kind::Mask(lanes) => Ok((Lane::integer(128 / lanes).expect("a mask has 2 to 16 lanes"), lanes)),
            _ => lacking(),
        }
    }

    pub fn is_mask(&mut self, v: NodeId) -> Result<bool> {
        Ok(matches!(self.kind(self.node(v).ty)?, Kind::Mask(_)))
    }

    /// An operation on integers that is applied to vectors.
    pub fn vector_operation(&mut self, n: NodeId) -> Result<NodeId> {
        let (op, operands) = (self.node(n).op, self.operands(n));
        let ((lane, lanes), a) = (self.lanes_of(operands[0])?, self.value(operands[0])?);
        let (b, has_all) =
            (self.value(operands[operands.len() - 1])?, self.abilities.contains(Abilities::ALL_LANES));
        let lane_op = match (op, lane) {
            (Op::And, _) => LaneOp::And,
            (Op::Or, _) => LaneOp::Or,
            (Op::Xor, _) => LaneOp::Xor,
            (Op::Zext | Op::Sext, _) => return self.widen(n, a, lane),
            _ if self.is_mask(operands[0])? => return lacking(),
            (Op::Add, _) => LaneOp::Add,
            (Op::Sub, _) => LaneOp::Sub,
            (Op::Mul, Lane::I16) => LaneOp::Mul,
            (Op::Mul, Lane::I32) if has_all => LaneOp::Mul,
            (Op::Mul, Lane::I32 | Lane::I64) => return Ok(self.multiply_lanes(lane, a, b)),
            (Op::Shl | Op::Lshr, Lane::I16 | Lane::I32 | Lane::I64) | (Op::Ashr, Lane::I16 | Lane::I32) => {
                let count = self.uniform(b, lane, lanes).map_or_else(lacking, Ok)?;
                return Ok(self.each_lane(LaneOp::Shift(op, count.min(255) as u8), lane, &[a]));
            }
            (Op::Shl | Op::Lshr | Op::Ashr, Lane::I8) => {
                let count = self.uniform(b, lane, lanes).map_or_else(lacking, Ok)?;
                return Ok(self.shift_bytes(op, a, count.min(7) as u8));
            }
            (Op::Umin | Op::Umax, Lane::I8) | (Op::Smin | Op::Smax, Lane::I16) => LaneOp::Integer(op),
            (Op::Umin | Op::Umax | Op::Smin | Op::Smax, Lane::I8 | Lane::I16 | Lane::I32) => {
                let less = if matches!(op, Op::Umin | Op::Umax) { Op::Ult } else { Op::Slt };
                let is_less = self.compare_lanes(less, lane, a, b)?;
                let (yes, no) = if matches!(op, Op::Umin | Op::Smin) { (a, b) } else { (b, a) };
                return Ok(self.blend(is_less, yes, no));
            }
            (Op::UaddSat | Op::UsubSat | Op::SaddSat | Op::SsubSat, Lane::I8 | Lane::I16) => {
                LaneOp::Integer(op)
            }
            (Op::Trunc, _) if self.is_mask(n)? => return self.low_bits(operands[0]),
            (Op::Trunc, Lane::I64) if self.kind(self.node(n).ty)? == Kind::Vector(Lane::I32, 2) => {
                return Ok(self.pick(a, a, [0, 2, 0, 2]));
            }
            _ if op.is_comparison() => {
                self.require_whole(self.node(operands[0]).ty)?;
                return self.compare_lanes(op, lane, a, b);
            }
            _ => return lacking(),
        };
        Ok(self.each_lane(lane_op, lane, &[a, b]))
    }

    /// The constant that all `lanes` of `v` have.
    fn uniform(&self, v: NodeId, lane: Lane, lanes: u32) -> Option<Word> {
        let Leaf::Bits(bits) = self.out.leaf(v)? else { return None };
        let of = |k: u32| (bits >> (k * lane.bits())) as Word & Type::integer(lane.bits()).greatest();
        (1..lanes).all(|k| of(k) == of(0)).then(|| of(0))
    }

    fn pick(&mut self, a: NodeId, b: NodeId, lanes: [u32; 4]) -> NodeId {
        let order = lanes.iter().rev().fold(0, |order, &lane| order << 2 | lane as u8 & 3);
        self.each_lane(LaneOp::Pick(order), Lane::I32, &[a, b])
    }

    /// Shifts pairs of bytes, and clears what each has got from its neighbour.
    fn shift_bytes(&mut self, op: Op, a: NodeId, count: u8) -> NodeId {
        let (shift, kept) = if op == Op::Shl { (op, 0xff << count) } else { (Op::Lshr, 0xff >> count) };
        let operands =
            [self.each_lane(LaneOp::Shift(shift, count), Lane::I16, &[a]), self.repeated(Lane::I8, kept)];
        let shifted = self.each_lane(LaneOp::And, Lane::I8, &operands);
        if op != Op::Ashr {
            return shifted;
        }
        let sign = self.repeated(Lane::I8, 0x80 >> count);
        let flipped = self.each_lane(LaneOp::Xor, Lane::I8, &[shifted, sign]);
        self.each_lane(LaneOp::Sub, Lane::I8, &[flipped, sign])
    }

    /// The mask of the lanes of `v` that are odd. rustc asks for their signs so, after a shift.
    fn low_bits(&mut self, v: NodeId) -> Result<NodeId> {
        self.require_whole(self.node(v).ty)?;
        let (lane, lanes) = self.lanes_of(v)?;
        if self.node(v).op == Op::Lshr && lane != Lane::I64 {
            let [a, count] = [0, 1].map(|k| self.value(self.operand(v, k)));
            if self.uniform(count?, lane, lanes) == Some((lane.bits() - 1).into()) {
                let zero = self.zero(VECTOR);
                return self.compare_lanes(Op::Slt, lane, a?, zero);
            }
        }
        let operands = [self.value(v)?, self.repeated(lane, 1)];
        let low = self.each_lane(LaneOp::And, lane, &operands);
        self.compare_lanes(Op::Eq, lane, low, operands[1])
    }

    /// A vector whose lanes have the signs of those of `a`, and that may take less to compute.
    fn source_of_signs(&self, a: NodeId, lane: Lane) -> NodeId {
        match (self.out.special(a), self.out.operands(a)) {
            (Some(Special::Lanes(LaneOp::Greater, own)), &[zero, source])
                if own == lane && self.out.leaf(zero) == Some(Leaf::Bits(0)) =>
            {
                source
            }
            _ => a,
        }
    }

    fn multiply_lanes(&mut self, lane: Lane, a: NodeId, b: NodeId) -> NodeId {
        let [a_high, b_high] = [a, b].map(|it| self.each_lane(LaneOp::Shift(Op::Lshr, 32), Lane::I64, &[it]));
        let mut product = |x, y| self.each_lane(LaneOp::MulLowHalves, Lane::I64, &[x, y]);
        let low = product(a, b);
        if lane == Lane::I32 {
            let odd = product(a_high, b_high);
            let both = self.pick(low, odd, [0, 2, 0, 2]);
            return self.pick(both, both, [0, 2, 1, 3]);
        }
        let crossed = [product(a, b_high), product(a_high, b)];
        let crossed = self.each_lane(LaneOp::Add, lane, &crossed);
        let crossed = self.each_lane(LaneOp::Shift(Op::Shl, 32), lane, &[crossed]);
        self.each_lane(LaneOp::Add, lane, &[low, crossed])
    }

    fn compare_lanes(&mut self, op: Op, lane: Lane, a: NodeId, b: NodeId) -> Result<NodeId> {
        let opposite = match (op, lane) {
            (Op::Eq, Lane::I64) => {
                let halves = self.each_lane(LaneOp::Equal, Lane::I32, &[a, b]);
                let swapped = self.pick(halves, halves, [1, 0, 3, 2]);
                return Ok(self.each_lane(LaneOp::And, lane, &[halves, swapped]));
            }
            (Op::Eq, _) => return Ok(self.each_lane(LaneOp::Equal, lane, &[a, b])),
            (Op::Slt, Lane::I64) => return lacking(),
            (Op::Slt, _) => return Ok(self.each_lane(LaneOp::Greater, lane, &[b, a])),
            (Op::Ult, _) => {
                let [a, b] = [a, b].map(|it| self.with_signs(LaneOp::Xor, lane, it, false));
                return self.compare_lanes(Op::Slt, lane, a, b);
            }
            (Op::Ne, _) => Op::Eq,
            (Op::Ule, _) => Op::Ult,
            _ => Op::Slt,
        };
        let operands = [self.compare_lanes(opposite, lane, b, a)?, self.repeated(lane, Word::MAX)];
        Ok(self.each_lane(LaneOp::Xor, lane, &operands))
    }

    /// The `zext` or the `sext` `n` of `a`.
    fn widen(&mut self, n: NodeId, mut a: NodeId, mut lane: Lane) -> Result<NodeId> {
        let (to, is_signed) = (self.lanes_of(n)?.0, self.node(n).op == Op::Sext);
        if self.is_mask(self.operand(n, 0))? {
            self.require_whole(self.node(n).ty)?;
            let one = self.repeated(to, 1);
            return Ok(if is_signed { a } else { self.each_lane(LaneOp::And, to, &[a, one]) });
        }
        while lane != to {
            let zero = self.zero(VECTOR);
            let above = if is_signed { self.each_lane(LaneOp::Greater, lane, &[zero, a]) } else { zero };
            a = self.each_lane(LaneOp::Interleave(false), lane, &[a, above]);
            lane = Lane::integer(2 * lane.bits()).unwrap_or(to);
        }
        Ok(a)
    }

    /// An `extractelement`, an `insertelement` or a `shufflevector`.
    pub fn lanes(&mut self, n: NodeId) -> Result<NodeId> {
        let operands = self.operands(n);
        let ((lane, lanes), a) = (self.lanes_of(operands[0])?, self.value(operands[0])?);
        let is_mask = self.is_mask(operands[0])?;
        if self.definition.cold.origin(n).opcode == lv_ir::Opcode::Shuffle {
            let (b, order) =
                (self.value(operands[1])?, SmallVec::<[i32; 16]>::from_slice(self.host.indices(self.source)));
            self.lanes_of(n)?;
            let at_once = if is_mask && order.len() as u32 != lanes {
                lacking()
            } else {
                self.shuffle(lane, lanes, [a, b], &order)
            };
            return at_once.or_else(|_| {
                self.lane_by_lane(n, |this, k| {
                    let from = order[k as usize].max(0) as u32;
                    this.lane(operands[(from / lanes) as usize], from % lanes)
                })
            });
        }
        let index =
            self.definition.function.literal(operands[operands.len() - 1]).map_or_else(lacking, Ok)?;
        let index = index.min((lanes - 1).into()) as u32;
        if let &[_, inserted, _] = operands {
            let inserted = self.value(inserted)?;
            if !is_mask && self.fills_alike(n, lanes) {
                let fresh = self.undefined(VECTOR);
                let first = self.insert(lane, fresh, 0, inserted);
                return self.shuffle(lane, lanes, [first; 2], &[0; 16][..lanes as usize]);
            }
            return self.with_lane(n, a, index, inserted);
        }
        self.lane(operands[0], index)
    }

    /// Whether the `insertelement` `n` ends a row that gives all `lanes` one value, as clang's `_mm_set1_epi8` does.
    fn fills_alike(&self, n: NodeId, lanes: u32) -> bool {
        let Definition { function, cold, .. } = self.definition;
        let insert_below = |at: NodeId, k: u32| {
            let is_insert = self.node(at).op == Op::Other && cold.origin(at).opcode == cold.origin(n).opcode;
            let &[below, value, index] = self.operands(at) else { return None };
            (is_insert && value == self.operand(n, 1) && function.literal(index) == Some(k.into()))
                .then_some(below)
        };
        (0..lanes).rev().try_fold(n, insert_below).is_some()
    }

    pub fn extract(&mut self, lane: Lane, a: NodeId, index: u32) -> NodeId {
        let offset = index * lane.bits();
        if let Some(Leaf::Bits(bits)) = self.out.leaf(a) {
            let own = self.literal(Type::integer(lane.bits()), (bits >> offset) as Word);
            return self.bitcast(own, lane.scalar());
        }
        if lane.bits() < 32 {
            let pair =
                self.compute(Special::Lanes(LaneOp::Extract((offset / 16) as u8), Lane::I16), HALF, &[a]);
            let own = self.with(Op::Lshr, pair, (offset % 16).into());
            return self.cast(own, lane.scalar(), false);
        }
        let first = offset / 32;
        let moved = if first == 0 { a } else { self.pick(a, a, [first, first + 1, first, first + 1]) };
        self.bitcast(moved, lane.scalar())
    }

    pub fn insert(&mut self, lane: Lane, a: NodeId, index: u32, value: NodeId) -> NodeId {
        let is_fresh = index == 0 && self.out.node(a).op == Op::Undef;
        let value = if lane.bits() < 32 { self.cast(value, HALF, false) } else { value };
        if lane.bits() < 32 && !is_fresh {
            let (mut pair, number) = (value, index * lane.bits() / 16);
            if lane == Lane::I8 {
                let (old, shift) = (self.extract(Lane::I16, a, number), Word::from(index % 2 * 8));
                let old = self.cast(old, HALF, false);
                let (other, own) =
                    (self.with(Op::And, old, 0xff00 >> shift), self.with(Op::Shl, value, shift));
                pair = self.binary(Op::Or, other, own);
            }
            return self.each_lane(LaneOp::Insert(number as u8), Lane::I16, &[a, pair]);
        }
        let value = self.bitcast(value, VECTOR);
        match (lane.bits(), index) {
            _ if is_fresh => value,
            (64, 0) => self.pick(value, a, [0, 1, 2, 3]),
            (64, _) => self.pick(a, value, [0, 1, 0, 1]),
            // First the new lane joins the one that shares its half.
            _ => {
                let pair = self.pick(value, a, [0, 0, index ^ 1, index ^ 1]);
                let [x, y] = if index.is_multiple_of(2) { [0, 2] } else { [2, 0] };
                if index < 2 { self.pick(pair, a, [x, y, 2, 3]) } else { self.pick(a, pair, [0, 1, x, y]) }
            }
        }
    }

    /// `order` numbers the `lanes` of both `sources` in a row, and has -1 for any.
    fn shuffle(&mut self, lane: Lane, lanes: u32, sources: [NodeId; 2], order: &[i32]) -> Result<NodeId> {
        let of = |it: i32| (sources[it as usize / lanes as usize], it as u32 % lanes);
        let follows = |wanted: &dyn Fn(u32) -> u32| {
            order.iter().zip(0..).all(|(&it, k)| it < 0 || it as u32 == wanted(k))
        };
        if follows(&|k| if k < lanes { k } else { u32::MAX }) {
            return Ok(sources[0]);
        }
        let half = 64 / lane.bits();
        for start in [0, half].into_iter().filter(|&start| start == 0 || lanes == 2 * half) {
            if follows(&|k| if start + k / 2 < lanes { start + k / 2 + k % 2 * lanes } else { u32::MAX }) {
                return Ok(self.each_lane(LaneOp::Interleave(start != 0), lane, &sources));
            }
        }
        if lane.bits() >= 32 {
            let scale = lane.bits() / 32;
            let mut quarters = [(sources[0], 0); 4];
            for (k, quarter) in (0..).zip(&mut quarters) {
                let wanted = order.get((k / scale) as usize).filter(|&&it| it >= 0).map(|&it| of(it));
                *quarter = wanted.map_or(*quarter, |(source, index)| (source, index * scale + k % scale));
            }
            let [(low, a, b), (high, c, d)] =
                [(quarters[0], quarters[1]), (quarters[2], quarters[3])].map(|(x, y)| {
                    if x.0 == y.0 {
                        (x.0, x.1, y.1)
                    } else {
                        (self.pick(x.0, y.0, [x.1, x.1, y.1, y.1]), 0, 2)
                    }
                });
            return Ok(self.pick(low, high, [a, b, c, d]));
        }
        if !follows(&|_| 0) {
            return self.pick_bytes(lane, lanes, sources, order);
        }
        let first = sources[0];
        let pairs = if lane == Lane::I8 {
            self.each_lane(LaneOp::Interleave(false), lane, &[first, first])
        } else {
            first
        };
        let quarter = self.each_lane(LaneOp::PickLow(0), Lane::I16, &[pairs]);
        Ok(self.pick(quarter, quarter, [0; 4]))
    }

    /// Any shuffle, as one of each source's bytes.
    fn pick_bytes(&mut self, lane: Lane, lanes: u32, sources: [NodeId; 2], order: &[i32]) -> Result<NodeId> {
        const NONE: [u8; 16] = [0x80; 16];
        if !self.abilities.contains(Abilities::ALL_LANES) {
            return lacking();
        }
        let (bytes, mut numbers) = (lane.bits() / 8, [NONE; 2]);
        for (&from, to) in order.iter().zip(0..).filter(|it| *it.0 >= 0) {
            let (source, from) = (from as u32 / lanes, from as u32 % lanes);
            (0..bytes)
                .for_each(|k| numbers[source as usize][(to * bytes + k) as usize] = (from * bytes + k) as u8);
        }
        let mut result = None;
        for (source, numbers) in sources.into_iter().zip(numbers).filter(|it| it.1 != NONE) {
            let numbers = self.leaf(Leaf::Bits(u128::from_le_bytes(numbers)), VECTOR);
            let own = self.each_lane(LaneOp::PickBytes, Lane::I8, &[source, numbers]);
            result = Some(result.map_or(own, |other| self.each_lane(LaneOp::Or, Lane::I8, &[other, own])));
        }
        result.map_or_else(lacking, Ok)
    }

    pub fn bitcast_value(&mut self, n: NodeId) -> Result<Parts> {
        let operand = self.operand(n, 0);
        let (from, to, parts) =
            (self.kind(self.node(operand).ty)?, self.kind(self.node(n).ty)?, self.parts(operand)?);
        let ty = to.container();
        Ok(match (from, to) {
            _ if from == to => parts,
            (Kind::Mask(lanes), Kind::Integer(_)) => {
                let lane = self.lanes_of(operand)?.0;
                let source = self.source_of_signs(self.source_of_signs(parts[0], lane), lane);
                let signs = self.compute(Special::Lanes(LaneOp::Signs, lane), HALF, &[source]);
                self.resize(Integer::of(signs, 32), lanes, false).parts()
            }
            (Kind::Mask(_), _) | (_, Kind::Mask(_)) => return lacking(),
            (Kind::Integer(128), _) => {
                let halves = [parts[0], parts[1]].map(|half| self.bitcast(half, VECTOR));
                smallvec![self.each_lane(LaneOp::Interleave(false), Lane::I64, &halves)]
            }
            (_, Kind::Integer(128)) => {
                [0, 1].into_iter().map(|k| self.extract(Lane::I64, parts[0], k)).collect()
            }
            (Kind::Integer(16), _) => {
                let wide = self.cast(parts[0], HALF, false);
                smallvec![self.bitcast(wide, ty)]
            }
            (_, Kind::Integer(16)) => smallvec![self.extract(Lane::I16, parts[0], 0)],
            _ => smallvec![self.bitcast(parts[0], ty)],
        })
    }

    /// `llvm.vector.reduce` of integers by `op`, whose order does not matter.
    pub fn reduce(&mut self, n: NodeId, op: Op) -> Result<NodeId> {
        let operand = self.operand(n, 0);
        let ((lane, mut lanes), mut a) = (self.lanes_of(operand)?, self.value(operand)?);
        let at_once =
            [(Op::Add, LaneOp::Add), (Op::And, LaneOp::And), (Op::Or, LaneOp::Or), (Op::Xor, LaneOp::Xor)];
        let is_wide = lane.bits() >= 32 && !self.is_mask(operand)?;
        let Some(&(_, op)) = at_once.iter().find(|it| it.0 == op && is_wide) else {
            return self.fold_lanes(operand, op);
        };
        while lanes > 1 {
            lanes /= 2;
            let first = lanes * lane.bits() / 32;
            let upper = self.pick(a, a, [first, first + 1, first, first + 1]);
            a = self.each_lane(op, lane, &[a, upper]);
        }
        Ok(self.extract(lane, a, 0))
    }
}
