//! Where each value is mentioned, and the points at which it is alive.

use lv_ir::{BlockId, Table};

use super::{Job, Point, Range, gap, late};
use crate::program::{Role, Value};
use crate::{Result, refuse};

/// How many blocks all values together may be alive in, for each instruction. Time grows with that.
const BUDGET: usize = 256;

/// An operand that names a value.
#[derive(Clone, Copy)]
pub struct Mention {
    pub operand: u32,
    /// For a parameter, the first of its block.
    pub instruction: u32,
    pub block: BlockId,
    pub role: Role,
}

impl Mention {
    /// The points at which it needs its value in place.
    #[inline]
    pub fn range(&self) -> Range {
        let start = gap(self.instruction);
        let (start, end) = match self.role {
            Role::Use | Role::Anywhere => (start, start + 2),
            Role::Result => (start + 2, start + 3),
            Role::EarlyResult => (start + 1, start + 3),
            // It is moved home in the next gap.
            Role::FixedResult(_) => (start + 3, start + 4),
            _ => (start, start + 1),
        };
        Range { start, end }
    }
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Liveness {
    /// By value, and once more at the end: where it starts in `mentions` and in `ranges`.
    starts: Table<Value, (u32, u32)>,
    /// A value's are in the order of the instructions, so its definition comes first.
    pub mentions: Table<u32, Mention>,
    ranges: Table<u32, Range>,
    /// By block: the last value that was alive in it, and up to where.
    ends: Table<BlockId, (Value, Point)>,
    blocks: Vec<BlockId>,
}

impl Liveness {
    #[inline]
    pub fn mentions_of(&self, v: Value) -> std::ops::Range<u32> {
        self.starts[v].0..self.starts[v + 1].0
    }

    #[inline]
    pub fn ranges_of(&self, v: Value) -> &[Range] {
        self.ranges.run(self.starts[v].1, self.starts[v + 1].1 - self.starts[v].1)
    }

    pub fn is_alive(&self, v: Value, point: Point) -> bool {
        let ranges = self.ranges_of(v);
        ranges
            .get(ranges.partition_point(|range| range.end <= point))
            .is_some_and(|range| range.start <= point)
    }

    pub fn find(&mut self, job: Job) -> Result<()> {
        let program = job.program;
        self.list_mentions(job);
        self.ranges.clear();
        self.ends.reset(program.blocks.count(), (Value::NONE, 0));
        let mut budget = BUDGET * program.instructions.len() + (1 << 20);
        for v in program.values.ids() {
            if program.is_defined(v) && !self.mentions_of(v).is_empty() {
                self.add_ranges(job, v);
                let Some(left) = budget.checked_sub(self.blocks.len()) else {
                    return refuse("too many values that are alive in too many blocks");
                };
                budget = left;
            }
            self.starts[v + 1].1 = self.ranges.end();
        }
        Ok(())
    }

    fn list_mentions(&mut self, Job { program, .. }: Job) {
        self.starts.reset(program.values.count() + 1, (0, 0));
        program.operands.iter().for_each(|operand| self.starts[operand.value].0 += 1);
        let mut end = 0;
        for start in self.starts.iter_mut() {
            end += start.0;
            start.0 = end;
        }
        self.mentions
            .reset(end, Mention { operand: 0, instruction: 0, block: BlockId::NONE, role: Role::Keep });
        for (block, b) in program.blocks.iter().zip(program.blocks.ids()).rev() {
            let mut add = |instruction, operands: std::ops::Range<u32>| {
                for operand in operands {
                    let (value, role) = (program.operands[operand].value, program.operands[operand].role);
                    self.starts[value].0 -= 1;
                    self.mentions[self.starts[value].0] = Mention { operand, instruction, block: b, role };
                }
            };
            for i in (block.first..=block.last).rev() {
                add(
                    i,
                    program.instructions[i].first
                        ..program.instructions[i].first + program.instructions[i].count,
                );
            }
            add(block.first, block.first_parameter..block.first_parameter + block.parameters);
        }
    }

    /// Walks back from each use to the definition.
    #[inline]
    fn add_ranges(&mut self, Job { program, flow, .. }: Job, v: Value) {
        let own = self.mentions_of(v);
        let mentions = self.mentions.run(own.start, own.len() as u32);
        let (first, last) = (&mentions[0], &mentions[mentions.len() - 1]);
        debug_assert!(first.role.defines(), "{v} is used before it is defined");
        let born = first.range();
        self.blocks.clear();
        if first.block == last.block {
            let is_unused = mentions.len() == 1 && matches!(first.role, Role::FixedResult(_));
            let end = mentions
                .iter()
                .rev()
                .take_while(|it| it.instruction == last.instruction)
                .map(|it| it.range().end)
                .max();
            self.ranges.extend(end.filter(|_| !is_unused).map(|end| Range { start: born.start, end }));
            return;
        }
        let mut reach = |blocks: &mut Vec<BlockId>, b: BlockId, end: Point| {
            let known = &mut self.ends[b];
            if known.0 != v {
                *known = (v, 0);
                blocks.push(b);
            }
            known.1 = known.1.max(end);
        };
        mentions.iter().for_each(|mention| reach(&mut self.blocks, mention.block, mention.range().end));
        // The first is the one that defines it.
        let mut done = 1;
        while let Some(&b) = self.blocks.get(done) {
            done += 1;
            flow.predecessors(b)
                .iter()
                .for_each(|&from| reach(&mut self.blocks, from, late(program.blocks[from].last) + 1));
        }
        self.blocks.sort_unstable();
        let before = self.ranges.len();
        for &b in &self.blocks {
            let (start, end) =
                (if b == first.block { born.start } else { gap(program.blocks[b].first) }, self.ends[b].1);
            match self.ranges.as_mut_slice()[before..].last_mut() {
                Some(last) if last.end == start => last.end = end,
                _ => self.ranges.push(Range { start, end }),
            }
        }
    }
}
