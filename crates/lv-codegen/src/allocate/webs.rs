//! Joins the values that a copy links, and parts them again where they find no register together.

use lv_ir::Table;
use smallvec::SmallVec;

use super::{Allocator, Extent, Job, Range, Ranges, Unit, UnitId};
use crate::program::{Habits, Role, Value};

/// What a mention weighs besides its runs, for the size of the code that would load its value.
const ANY_MENTION: f32 = 0.04;

/// A longer range does not reserve the register that it would like, since that takes time for each point.
const MOST_WISHED: u32 = 1000;

/// A copy from one value to another, which goes if the two have one place.
#[derive(Clone, Copy)]
pub struct Link {
    pub from: Value,
    pub to: Value,
    pub frequency: f32,
    /// How many loops it is in.
    depth: u32,
    /// The two may be joined. Otherwise it is only a hint.
    binds: bool,
    /// The two were joined by it, and found no register together.
    is_undone: bool,
    /// The next link of `from`, and of `to`.
    next: [u32; 2],
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Links {
    all: Table<u32, Link>,
    first: Table<Value, u32>,
    chosen: Vec<u32>,
    /// By value: how many members its unit has, if it is the first.
    sizes: Table<Value, u32>,
}

impl Links {
    /// The links of `v`, each with the other value.
    #[inline]
    pub fn of(&self, v: Value) -> impl Iterator<Item = (u32, &Link, Value)> {
        let mut at = self.first[v];
        std::iter::from_fn(move || {
            let (number, link) = (at, self.all.get(at as usize)?);
            at = link.next[usize::from(link.from != v)];
            Some((number, link, if link.from == v { link.to } else { link.from }))
        })
    }

    fn find(&mut self, Job { legal, program, flow, .. }: Job) {
        self.all.clear();
        self.first.reset(program.values.count(), u32::MAX);
        for (block, b) in program.blocks.iter().zip(program.blocks.ids()) {
            let (frequency, depth) = (flow.frequencies[b], flow.depth(b));
            let mut add = |from: Value, to: Value, binds: bool| {
                if from != to && program.is_defined(from) {
                    // After `longjmp`, each value must be found as it was left.
                    let binds =
                        binds && !legal.returns_twice && program.values[from].0 == program.values[to].0;
                    let next = [from, to].map(|v| std::mem::replace(&mut self.first[v], self.all.end()));
                    self.all.push(Link { from, to, frequency, depth, binds, is_undone: false, next });
                }
            };
            for instruction in program.instructions.run(block.first, block.last - block.first + 1) {
                let operands = program.operands.run(instruction.first, instruction.count);
                for (k, operand) in operands.iter().enumerate() {
                    match operand.role {
                        Role::Tied(result) => add(operand.value, operands[result as usize].value, true),
                        Role::Argument => {
                            add(operand.value, program.parameters(legal.targets_of(b)[0].to)[k].value, true)
                        }
                        _ if k == 1 && instruction.habits.contains(Habits::COPIES) => {
                            add(operand.value, operands[0].value, false)
                        }
                        _ => {}
                    }
                }
            }
        }
    }
}

impl Allocator {
    pub(super) fn form_webs(&mut self, job: Job) {
        let values = job.program.values.count();
        self.links.find(job);
        self.units.clear();
        self.unit_of.reset(values, UnitId::NONE);
        self.next_member.reset(values, Value::NONE);
        self.links.sizes.reset(values, 1);
        job.program.values.ids().for_each(|v| self.isolate(v));
        let links = &mut self.links;
        links.chosen.clear();
        links.chosen.extend(links.all.ids().filter(|&k| links.all[k].binds));
        self.join_chosen();
        self.web_of.clear();
        self.web_of.extend(self.unit_of.iter().map(|&unit| self.units[unit].value));
        for v in job.program.values.ids() {
            let unit = self.unit_of[v];
            if !job.program.is_defined(v) {
                self.split(job, v);
            } else if self.units[unit].value == v && !self.units[unit].ranges.is_empty() {
                self.appraise(job, unit);
                self.enqueue(unit);
            }
        }
    }

    /// Gives `v` a unit to itself.
    #[inline]
    fn isolate(&mut self, v: Value) {
        let ranges = Ranges::from_slice(self.liveness.ranges_of(v));
        (self.unit_of[v], self.next_member[v], self.links.sizes[v]) =
            (self.units.add(Unit::new(v, Extent::Whole, ranges)), Value::NONE, 1);
    }

    /// Joins along the chosen links, the most frequent first.
    fn join_chosen(&mut self) {
        let Links { chosen, all, .. } = &mut self.links;
        chosen.sort_unstable_by_key(|&k| (std::cmp::Reverse(all[k].frequency.to_bits()), k));
        for k in 0..self.links.chosen.len() {
            let link = self.links.all[self.links.chosen[k]];
            let mut both = [link.from, link.to].map(|v| self.unit_of[v]);
            both.sort_by_key(|&unit| self.links.sizes[self.units[unit].value]);
            let [small, large] = both;
            if small != large && !overlap(&self.units[small].ranges, &self.units[large].ranges) {
                self.join(small, large);
            }
        }
    }

    fn join(&mut self, small: UnitId, large: UnitId) {
        for range in std::mem::take(&mut self.units[small].ranges) {
            let ranges = &mut self.units[large].ranges;
            let at = ranges.partition_point(|it| it.start < range.start);
            match at.checked_sub(1).filter(|&before| ranges[before].end == range.start) {
                Some(before) => ranges[before].end = range.end,
                None => ranges.insert(at, range),
            }
        }
        let (head, first) = (self.units[large].value, self.units[small].value);
        let mut last = first;
        loop {
            self.unit_of[last] = large;
            if self.next_member[last].is_none() {
                break;
            }
            last = self.next_member[last];
        }
        self.next_member[last] = std::mem::replace(&mut self.next_member[head], first);
        self.links.sizes[head] += self.links.sizes[first];
    }

    /// Undoes the links of `unit` that lie in the fewest loops, and lets each part try again.
    pub(super) fn dissolve(&mut self, job: Job, unit: UnitId) {
        /// Parts that lie deeper part all at once, which keeps a deep nest linear.
        const MOST_DEPTH: u32 = 8;
        let members: SmallVec<[Value; 8]> = self.members(unit).collect();
        let mut chosen = std::mem::take(&mut self.links.chosen);
        chosen.clear();
        for &v in &members {
            let inner = self
                .links
                .of(v)
                .filter(|it| it.1.binds && !it.1.is_undone && it.1.from == v && self.unit_of[it.2] == unit);
            chosen.extend(inner.map(|it| it.0));
        }
        let least = chosen.iter().map(|&k| self.links.all[k].depth).min().unwrap_or(0);
        chosen.retain(|&k| {
            let link = &mut self.links.all[k];
            link.is_undone = link.depth == least || least >= MOST_DEPTH;
            !link.is_undone
        });
        self.links.chosen = chosen;
        self.units[unit].ranges = Ranges::new();
        members.iter().for_each(|&v| self.isolate(v));
        self.join_chosen();
        for v in members {
            let part = self.unit_of[v];
            if self.units[part].value == v {
                self.appraise(job, part);
                if self.units[part].benefit > 0.0 { self.enqueue(part) } else { self.spill(job, part) }
            }
        }
    }

    /// Finds what a register is worth to a unit of whole values, and which it would like.
    #[inline]
    fn appraise(&mut self, job: Job, unit: UnitId) {
        let (mut benefit, mut writes, mut wish) = (0.0, 0.0, (0.0, None));
        for v in self.members(unit) {
            for mention in self.liveness.mentions_of(v).map(|k| &self.liveness.mentions[k]) {
                let frequency = job.flow.frequencies[mention.block] + ANY_MENTION;
                benefit += frequency * worth(mention.role);
                writes +=
                    if mention.role.defines() && mention.role != Role::Parameter { frequency } else { 0.0 };
                if let Role::Fixed(register) | Role::FixedResult(register) = mention.role
                    && frequency > wish.0
                {
                    wish = (frequency, Some(register));
                }
            }
            for (_, link, other) in self.links.of(v).filter(|it| it.1.binds && self.unit_of[it.2] != unit) {
                // Two parts of one web need no copy while both are in its slot.
                let shares_slot = self.web_of.get(v.0 as usize).is_some_and(|&web| web == self.web_of[other]);
                benefit += link.frequency * if shares_slot { -0.9 } else { 0.5 };
                writes += if link.to == v { link.frequency } else { 0.0 };
            }
        }
        let own = &mut self.units[unit];
        (own.benefit, own.writes, own.wish) = (benefit, writes, wish.1);
        if let Some(register) = own.wish.filter(|_| self.occupancy.calls_within(&own.ranges).is_none()) {
            own.ranges
                .iter()
                .filter(|it| it.end - it.start < MOST_WISHED)
                .for_each(|&range| self.occupancy.wished.add(range, 1 << register));
        }
    }
}

/// The instructions that a register saves for one mention. A copy is needed from a slot as from another register.
#[inline]
pub fn worth(role: Role) -> f32 {
    match role {
        Role::Use | Role::Result | Role::EarlyResult => 1.0,
        Role::Anywhere | Role::FixedResult(_) | Role::Tied(_) => 0.5,
        Role::Fixed(_) => 0.4,
        Role::Argument | Role::Parameter => 0.1,
        Role::Keep => 0.0,
    }
}

/// Whether any of the few `small` ranges meets one of the `large`.
fn overlap(small: &[Range], large: &[Range]) -> bool {
    small.iter().any(|range| {
        large.get(large.partition_point(|it| it.end <= range.start)).is_some_and(|it| it.start < range.end)
    })
}

impl Unit {
    #[inline]
    pub(super) fn new(value: Value, extent: Extent, ranges: Ranges) -> Self {
        let (wish, register, is_piece) = (None, None, extent != Extent::Whole);
        Self {
            ranges,
            extent,
            value,
            mentions: (0, 0),
            benefit: 0.0,
            writes: 0.0,
            wish,
            register,
            is_mirrored: is_piece,
            needs_slot: false,
        }
    }
}
