//! A switch becomes a tree of tests, with a table or a test of bits where its cases lie close.

use lv_ir::{BlockId, NodeId, Op, Word};

use super::Legalizer;
use super::control::Label;
use super::integers::Integer;
use crate::Result;
use crate::host::Requests;
use crate::legal::{HALF, WORD, signed};

/// So few ranges are tested one after another.
const MOST_LINEAR: usize = 3;
/// A table has at most so many entries for each range.
const SPARSENESS: u64 = 10;
/// The most targets that bits are tested for.
const MOST_MASKS: usize = 3;

/// The values from `low` to `high` have one target.
#[derive(Clone, Copy)]
struct Case {
    low: i64,
    high: i64,
    to: (Label, f32),
}

/// What all tests of one switch share.
#[derive(Clone, Copy)]
struct Switch {
    value: NodeId,
    /// `None` if every value that can occur has a case.
    otherwise: Option<(Label, f32)>,
}

impl Legalizer<'_> {
    pub fn switch(&mut self, n: NodeId) -> Result<()> {
        let function = &self.definition.function;
        let (block, tested) = (&function.blocks[self.node(n).block], self.integer(self.operand(n, 0))?);
        if tested.is_wide() {
            return self.switch_wide(tested, block);
        }
        // With signs, small negative cases lie next to small positive ones.
        let (bits, is_signed) = (tested.native_bits(32), tested.bits >= 32);
        let value = self.resize(tested, bits, is_signed).low;
        let mut cases = Vec::with_capacity(block.edges as usize);
        for e in block.outgoing().skip(1) {
            let case = function.details[self.node(function.edges[e].case).detail].low;
            let case = if is_signed { signed(case, tested.bits) } else { case as i64 };
            cases.push(Case { low: case, high: case, to: self.target(e) });
        }
        cases.sort_unstable_by_key(|case| case.low);
        cases.dedup_by(|next, last| {
            let continues = next.to.0 == last.to.0 && next.low - 1 == last.high;
            if continues {
                (last.high, last.to.1) = (next.high, last.to.1 + next.to.1);
            }
            continues
        });
        let default = &function.blocks[function.edges[block.first_edge].to];
        let is_complete = !cases.is_empty()
            && default.first == default.terminator
            && function.nodes[default.terminator].op == Op::Unreachable
            && !default.traits.contains(lv_ir::BlockTraits::ADDRESS_TAKEN);
        let otherwise = (!is_complete).then(|| self.target(block.first_edge));
        self.decide(Switch { value, otherwise }, &cases);
        Ok(())
    }

    fn switch_wide(&mut self, tested: Integer, block: &lv_ir::Block) -> Result<()> {
        for e in block.outgoing().skip(1) {
            let (case, to) = (self.integer(self.definition.function.edges[e].case)?, self.target(e));
            let is_it = self.compare(Op::Eq, tested, case);
            self.leave_if(is_it, to, 1.0);
        }
        let otherwise = self.target(block.first_edge).0;
        self.jump(otherwise, &[]);
        Ok(())
    }

    fn decide(&mut self, switch: Switch, cases: &[Case]) {
        if cases.len() <= MOST_LINEAR {
            return self.test_each(switch, cases);
        }
        let spread = cases[cases.len() - 1].high.abs_diff(cases[0].low);
        if let Some(masks) = (spread < 64).then(|| masks(cases)).flatten() {
            return self.test_bits(switch, cases, &masks);
        }
        if spread < SPARSENESS * cases.len() as u64 && !self.out.requests.contains(Requests::NO_JUMP_TABLES) {
            return self.look_up(switch, cases);
        }
        // The widest gap in the middle half keeps the tree shallow and dense runs whole.
        let gap = |k: &usize| {
            (cases[*k].low.abs_diff(cases[k - 1].high).ilog2(), cases.len() - k.abs_diff(cases.len() / 2))
        };
        let middle = (cases.len().div_ceil(4)..=cases.len() * 3 / 4).max_by_key(gap).unwrap_or(1);
        let halves = [&cases[..middle], &cases[middle..]].map(|half| (half, (self.label(), weight(half))));
        let is_below = self.with(Op::Slt, switch.value, cases[middle].low as Word);
        self.branch(is_below, halves[0].1, halves[1].1);
        for (half, (label, _)) in halves {
            self.place(label, &[]);
            self.decide(switch, half);
        }
    }

    fn test_each(&mut self, switch: Switch, cases: &[Case]) {
        let (last, cases) = match (switch.otherwise, cases) {
            (Some(otherwise), _) => (otherwise, cases),
            (None, [rest @ .., last]) => (last.to, rest),
            (None, []) => unreachable!("a complete switch has a case"),
        };
        for (k, case) in cases.iter().enumerate() {
            let is_it = if case.low == case.high {
                self.with(Op::Eq, switch.value, case.low as Word)
            } else {
                let distance = self.with(Op::Sub, switch.value, case.low as Word);
                self.with(Op::Ule, distance, case.high.abs_diff(case.low))
            };
            self.leave_if(is_it, case.to, weight(&cases[k + 1..]) + last.1);
        }
        self.jump(last.0, &[]);
    }

    /// How far the value is above `low`, as a word, where it is at most `high`.
    fn within(&mut self, switch: Switch, low: i64, high: i64, weight: f32) -> NodeId {
        let distance = self.with(Op::Sub, switch.value, low as Word);
        if let Some(otherwise) = switch.otherwise {
            let most = self.literal(self.out.type_of(distance), high.abs_diff(low));
            let is_outside = self.binary(Op::Ult, most, distance);
            self.leave_if(is_outside, otherwise, weight);
        }
        self.cast(distance, WORD, false)
    }

    fn test_bits(&mut self, switch: Switch, cases: &[Case], masks: &[((Label, f32), Word)]) {
        let (low, high) = (cases[0].low, cases[cases.len() - 1].high);
        let (start, shift) = if low >= 0 && high < 64 { (0, low) } else { (low, 0) };
        let distance = self.within(switch, start, high, weight(cases));
        let ty = if high - start < 32 { HALF } else { WORD };
        let distance = self.cast(distance, ty, false);
        for &(to, mask) in masks {
            let mask = self.literal(ty, mask << shift);
            let shifted = self.binary(Op::Lshr, mask, distance);
            let bit = self.with(Op::And, shifted, 1);
            let is_set = self.with(Op::Ne, bit, 0);
            self.leave_if(is_set, to, weight(cases));
        }
        self.jump(switch.otherwise.unwrap_or(cases[0].to).0, &[]);
    }

    fn look_up(&mut self, switch: Switch, cases: &[Case]) {
        let (low, high) = (cases[0].low, cases[cases.len() - 1].high);
        // A few more entries cost less than the subtraction.
        let low = if (0..8).contains(&low) { 0 } else { low };
        let (index, filler) =
            (self.within(switch, low, high, weight(cases)), switch.otherwise.unwrap_or(cases[0].to));
        let mut table = vec![BlockId(filler.0.0); high.abs_diff(low) as usize + 1];
        for case in cases {
            table[(case.low - low) as usize..=(case.high - low) as usize].fill(BlockId(case.to.0.0));
        }
        let mut targets: Vec<_> = cases.iter().map(|case| (case.to.0, case.to.1.min(4.0))).collect();
        targets.extend(table.contains(&BlockId(filler.0.0)).then_some(filler));
        targets.sort_by_key(|target| target.0.0);
        targets.dedup_by_key(|target| target.0);
        let key = self.out.tables.add(table);
        self.close(Op::Switch, key, &[index], &targets);
    }
}

fn weight(cases: &[Case]) -> f32 {
    cases.iter().map(|case| case.to.1.min(4.0)).sum()
}

/// For each target, a bit for each of its values from the least case on; unless there are many targets.
fn masks(cases: &[Case]) -> Option<Vec<((Label, f32), Word)>> {
    let mut masks = Vec::<((Label, f32), Word)>::new();
    for case in cases {
        let bits = Word::MAX >> (63 - (case.high - case.low)) << (case.low - cases[0].low);
        match masks.iter_mut().find(|mask| mask.0.0 == case.to.0) {
            Some(mask) => mask.1 |= bits,
            None => masks.push((case.to, bits)),
        }
    }
    (masks.len() <= MOST_MASKS && masks.len() < cases.len() - 1).then_some(masks)
}
