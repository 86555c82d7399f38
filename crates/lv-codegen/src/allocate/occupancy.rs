//! Which registers are taken at each point, and by whom.

use lv_ir::Table;

use super::{Job, Point, Range, UnitId, gap, late};
use crate::program::{Habits, Register, Registers};

/// So many points have one word that sums them up.
const STRETCH: usize = 64;
/// What a call weighs behind another of its block, since a value is saved once for both.
const FURTHER_CALL: f64 = 0.25;
/// What any call weighs besides, for the size of the code that saves a value around it.
const ANY_CALL: f64 = 0.04;

/// Sets of registers, by point.
#[derive(Default)]
pub struct Marks {
    points: Vec<Registers>,
    stretches: Vec<Registers>,
}

impl Marks {
    fn reset(&mut self, points: usize) {
        for (words, count) in [(&mut self.points, points), (&mut self.stretches, points / STRETCH + 1)] {
            words.clear();
            words.resize(count, 0);
        }
    }

    #[inline]
    pub fn at(&self, point: Point) -> Registers {
        self.points[point as usize]
    }

    /// Those that are marked anywhere in `ranges`. It may stop once it has found all that are `wanted`.
    #[inline]
    pub fn within(&self, ranges: &[Range], wanted: Registers) -> Registers {
        let any = |words: &[Registers]| words.iter().fold(0, |all, word| all | word);
        let mut found = 0;
        for range in ranges {
            let (start, end) = (range.start as usize, range.end as usize);
            let (first, last) = (start.div_ceil(STRETCH), end / STRETCH);
            found |= if first < last {
                any(&self.points[start..first * STRETCH])
                    | any(&self.stretches[first..last])
                    | any(&self.points[last * STRETCH..end])
            } else {
                any(&self.points[start..end])
            };
            if wanted & !found == 0 {
                break;
            }
        }
        found
    }

    #[inline]
    pub fn add(&mut self, range: Range, set: Registers) {
        let (start, end) = (range.start as usize, range.end as usize);
        self.points[start..end].iter_mut().for_each(|word| *word |= set);
        self.stretches[start / STRETCH..=(end - 1) / STRETCH].iter_mut().for_each(|word| *word |= set);
    }

    fn remove(&mut self, range: Range, set: Registers) {
        let (start, end) = (range.start as usize, range.end as usize);
        self.points[start..end].iter_mut().for_each(|word| *word &= !set);
        for k in start / STRETCH..=(end - 1) / STRETCH {
            self.stretches[k] =
                self.points[k * STRETCH..].iter().take(STRETCH).fold(0, |all, word| all | word);
        }
    }
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Occupancy {
    pub taken: Marks,
    /// Where a unit that has no register yet would like one.
    pub wished: Marks,
    /// By register and point, where it is taken. `NONE` is an instruction that needs it.
    owners: [Vec<UnitId>; 32],
    /// By instruction: how many calls come before it, and how often those run.
    calls: Table<u32, (u32, f64)>,
}

impl Occupancy {
    pub fn start(&mut self, Job { program, flow, .. }: Job) {
        let points = gap(program.instructions.count() + 1) as usize;
        self.taken.reset(points);
        self.wished.reset(points);
        self.calls.clear();
        let mut before = (0, 0.0);
        for (block, &frequency) in program.blocks.iter().zip(flow.frequencies.iter()) {
            let mut weight = f64::from(frequency) + ANY_CALL;
            for i in block.first..=block.last {
                let instruction = &program.instructions[i];
                self.calls.push(before);
                if instruction.habits.contains(Habits::CALLS) {
                    before = (before.0 + 1, before.1 + weight);
                    weight = FURTHER_CALL * (f64::from(frequency) + ANY_CALL);
                } else {
                    for register in crate::program::members(instruction.clobbers) {
                        self.take(&[Range { start: gap(i) + 1, end: late(i) + 1 }], register, UnitId::NONE);
                    }
                }
            }
        }
        self.calls.push(before);
    }

    /// How often a call is made within `ranges`, if any is.
    #[inline]
    pub fn calls_within(&self, ranges: &[Range]) -> Option<f32> {
        let (mut count, mut weight) = (0, 0.0);
        for range in ranges {
            // A range that has the point at which a call writes goes on behind it.
            let (before, through) = (self.calls[range.start / 3], self.calls[range.end / 3]);
            (count, weight) = (count + through.0 - before.0, weight + (through.1 - before.1));
        }
        (count != 0).then_some(weight as f32)
    }

    #[inline]
    pub fn take(&mut self, ranges: &[Range], register: Register, unit: UnitId) {
        let owners = &mut self.owners[register as usize];
        for &range in ranges {
            if owners.len() < range.end as usize {
                owners.resize(self.taken.points.len(), UnitId::NONE);
            }
            owners[range.start as usize..range.end as usize].fill(unit);
            self.taken.add(range, 1 << register);
        }
    }

    pub fn release(&mut self, ranges: &[Range], register: Register) {
        ranges.iter().for_each(|&range| self.taken.remove(range, 1 << register));
    }

    /// Who has `register` at a `point` where it is taken.
    #[inline]
    pub fn owner(&self, register: Register, point: Point) -> UnitId {
        self.owners[register as usize][point as usize]
    }
}
