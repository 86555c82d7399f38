//! Gives the mentions of a value that lies in its slot, or that can be made, to pieces that ask for registers.

use smallvec::{SmallVec, smallvec};

use super::liveness::Mention;
use super::webs::worth;
use super::{Allocator, Extent, Job, Range, Ranges, Unit, UnitId, gap, late};
use crate::flow::LoopId;
use crate::program::{Birth, Role, Value};

/// A loop with more levels inside it gets no pieces.
const MOST_HEIGHT: u32 = 6;

type Mentions = SmallVec<[u32; 8]>;

impl Allocator {
    /// A loop's pieces are loaded by the jumps that enter it, once their arguments have moved.
    pub(super) fn find_loop_ranges(&mut self, Job { program, flow, .. }: Job) {
        self.loop_ranges.reset(flow.loops.count(), Ranges::new());
        let is_low = |it: &LoopId| flow.loops[*it].height <= MOST_HEIGHT;
        for (own, ranges) in flow
            .loops
            .iter()
            .zip(self.loop_ranges.iter_mut())
            .filter(|it| it.0.is_natural && it.0.height <= MOST_HEIGHT)
        {
            let entries = flow.predecessors(own.header).iter().filter(|&&b| b < own.header);
            ranges.extend(
                entries
                    .map(|&b| program.blocks[b].last)
                    .map(|i| Range { start: gap(i) + 1, end: late(i) + 1 }),
            );
        }
        for (block, &inner) in program.blocks.iter().zip(flow.loop_of.iter()) {
            let range = Range { start: gap(block.first), end: late(block.last) + 1 };
            for own in flow.around(inner).take_while(is_low) {
                match self.loop_ranges[own].last_mut() {
                    Some(last) if last.end == range.start => last.end = range.end,
                    Some(_) => self.loop_ranges[own].push(range),
                    None => {}
                }
            }
        }
    }

    /// Leaves all of `unit` in its slot.
    pub(super) fn spill(&mut self, job: Job, unit: UnitId) {
        let own = &mut self.units[unit];
        (own.needs_slot, own.is_mirrored) = (true, true);
        for v in self.members(unit).collect::<SmallVec<[_; 8]>>() {
            self.split(job, v);
        }
    }

    #[inline]
    pub(super) fn split(&mut self, job: Job, v: Value) {
        let is_defined = job.program.is_defined(v);
        let gains = |&k: &u32| match self.liveness.mentions[k].role {
            Role::Keep | Role::Parameter | Role::Argument => false,
            Role::Fixed(_) | Role::Tied(_) => is_defined,
            _ => true,
        };
        let mentions: Mentions = self.liveness.mentions_of(v).filter(gains).collect();
        if job.flow.loops.is_empty() || job.program.values[v].1 == Birth::Undefined {
            self.split_by_runs(job, v, &mentions);
        } else {
            self.split_by_loops(job, v, &mentions, LoopId::NONE);
        }
    }

    pub(super) fn split_piece(&mut self, job: Job, piece: UnitId) {
        let Unit { value, extent, mentions: (first, count), .. } = self.units[piece];
        let mentions = Mentions::from_slice(self.listed.run(first, count));
        mentions.iter().for_each(|&k| self.piece_of[self.liveness.mentions[k].operand] = UnitId::NONE);
        match extent {
            Extent::Loop(outer) => self.split_by_loops(job, value, &mentions, outer),
            _ => self.split_by_instructions(job, value, &mentions),
        }
    }

    /// Gives each mention to the outermost loop inside `outer` that `v` is alive throughout.
    fn split_by_loops(&mut self, job: Job, v: Value, mentions: &[u32], outer: LoopId) {
        let (flow, all) = (job.flow, &self.liveness.mentions);
        let born = job.program.is_defined(v).then(|| all[self.liveness.mentions_of(v).start].block);
        let loop_for = |k: u32| {
            let around = flow
                .around(flow.loop_of[all[k].block])
                .take_while(|&it| it != outer && flow.loops[it].height <= MOST_HEIGHT);
            let apart = around.take_while(|&it| born.is_none_or(|b| b < flow.loops[it].header));
            apart.filter(|&it| !self.loop_ranges[it].is_empty()).last().unwrap_or(LoopId::NONE)
        };
        let mut grouped: SmallVec<[(LoopId, u32); 8]> = mentions.iter().map(|&k| (loop_for(k), k)).collect();
        grouped.sort_unstable();
        for group in grouped.chunk_by(|a, b| a.0 == b.0) {
            let (own, mentions) = (group[0].0, group.iter().map(|it| it.1).collect::<Mentions>());
            if own.is_none() {
                self.split_by_runs(job, v, &mentions);
                continue;
            }
            let header = flow.loops[own].header;
            let entries: f32 =
                flow.predecessors(header).iter().filter(|&&b| b < header).map(|&b| flow.frequencies[b]).sum();
            let benefit = self.benefit(job, &mentions) - entries;
            // A loop that only holds others need not keep a register from them.
            let is_used_here = mentions.iter().any(|&k| flow.loop_of[self.liveness.mentions[k].block] == own);
            if benefit > 0.0 && (is_used_here || flow.loops[own].height == 0) {
                self.add_piece(v, Extent::Loop(own), self.loop_ranges[own].clone(), &mentions, benefit);
            } else {
                self.split_by_loops(job, v, &mentions, own);
            }
        }
    }

    fn benefit(&self, job: Job, mentions: &[u32]) -> f32 {
        let of = |it: &Mention| job.flow.frequencies[it.block] * worth(it.role);
        mentions.iter().map(|&k| of(&self.liveness.mentions[k])).sum()
    }

    /// Gives a piece to the mentions in one block between which nothing is called.
    #[inline]
    fn split_by_runs(&mut self, job: Job, v: Value, mut mentions: &[u32]) {
        while !mentions.is_empty() {
            let all = &self.liveness.mentions;
            let continues = |pair: &[u32]| {
                let (a, b) = (&all[pair[0]], &all[pair[1]]);
                let between = Range { start: a.range().start, end: b.range().start };
                a.block == b.block && self.occupancy.calls_within(&[between]).is_none()
            };
            let run;
            (run, mentions) =
                mentions.split_at(1 + mentions.windows(2).take_while(|pair| continues(pair)).count());
            let needs_register = |&k: &u32| matches!(all[k].role, Role::Use | Role::Anywhere);
            // What is only copied elsewhere comes as cheaply from the slot.
            let first = if all[run[0]].role.defines() {
                0
            } else {
                run.iter().position(needs_register).unwrap_or(run.len())
            };
            let run = &run[first..];
            if run.len() > 1 && all[run[0]].instruction != all[run[run.len() - 1]].instruction {
                self.add_piece(v, Extent::Run, self.hull(run), run, self.benefit(job, &run[1..]));
            } else {
                self.split_by_instructions(job, v, run);
            }
        }
    }

    #[inline]
    fn split_by_instructions(&mut self, job: Job, v: Value, mentions: &[u32]) {
        let is_in_memory = matches!(job.program.values[v].1, Birth::Defined | Birth::Stored);
        let mut rest = mentions;
        while let Some(&first) = rest.first() {
            let (all, own);
            all = &self.liveness.mentions;
            (own, rest) = rest
                .split_at(rest.iter().take_while(|&&k| all[k].instruction == all[first].instruction).count());
            let needs_register = |&k: &u32| match all[k].role {
                Role::Anywhere => !is_in_memory,
                role => matches!(role, Role::Use | Role::Result | Role::EarlyResult),
            };
            if own.iter().any(needs_register) {
                self.add_piece(v, Extent::Single, self.hull(own), own, 0.0);
            }
        }
    }

    fn hull(&self, mentions: &[u32]) -> Ranges {
        let ranges = mentions.iter().map(|&k| self.liveness.mentions[k].range());
        smallvec![
            ranges
                .reduce(|a, b| Range { start: a.start.min(b.start), end: a.end.max(b.end) })
                .expect("it has a mention")
        ]
    }

    #[inline]
    fn add_piece(&mut self, v: Value, extent: Extent, ranges: Ranges, mentions: &[u32], benefit: f32) {
        let (piece, mut wish) = (self.units.end(), None);
        for mention in mentions.iter().map(|&k| &self.liveness.mentions[k]) {
            self.piece_of[mention.operand] = piece;
            if let Role::Fixed(register) | Role::FixedResult(register) = mention.role {
                wish = wish.or(Some(register));
            }
        }
        let listed = (self.listed.end(), mentions.len() as u32);
        self.listed.extend_from_slice(mentions);
        self.units.push(Unit { mentions: listed, benefit, wish, ..Unit::new(v, extent, ranges) });
        self.enqueue(piece);
    }
}
