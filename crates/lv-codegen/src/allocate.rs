//! The register allocator.
//!
//! Values that a jump or a tied operand links, and that are never alive at once, form a *web*. Each web is a *unit*
//! that asks for one register, the densest in uses first. One that crosses calls may still get a register that they
//! clobber, and is then saved around them. A unit that gets none falls apart: a web into smaller ones, and a value
//! into *pieces* that are loaded from its slot for one loop, for one run of a block, or for one instruction.

mod assign;
mod liveness;
mod moves;
mod occupancy;
mod rewrite;
mod split;
mod webs;

use std::collections::BinaryHeap;

use lv_ir::{BlockId, Table, index_type};
use smallvec::SmallVec;

use crate::flow::{Flow, LoopId};
use crate::program::{Class, Machine, Program, Register, Registers, Value};
use crate::{Legal, Result};
use liveness::Liveness;
use occupancy::Occupancy;

/// Each instruction has three: the gap before it, where it reads, and where it writes.
type Point = u32;

#[inline]
fn gap(i: u32) -> Point {
    3 * i
}

#[inline]
fn late(i: u32) -> Point {
    3 * i + 2
}

/// From one point to before another.
#[derive(Clone, Copy, Debug)]
struct Range {
    start: Point,
    end: Point,
}

type Ranges = SmallVec<[Range; 2]>;

/// Where a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// In a register.
    Register(Register),
    /// In one of [`Allocation::slots`].
    Slot(u32),
    /// Nowhere, since it is this value and can be made.
    Made(Value),
    /// Nowhere, since nothing needs it.
    Absent,
}

/// A copy of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the others' names say it")]
pub struct Move {
    pub to: Place,
    pub from: Place,
    pub class: Class,
    /// A later instruction reads the flags as they are.
    pub keeps_flags: bool,
}

/// What the machine does next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// An instruction of the program.
    Instruction(u32),
    /// A move of the allocator's, which is not between two slots.
    Move(Move),
}

/// The allocator's answer.
#[derive(Default)]
pub struct Allocation {
    /// Those of all blocks.
    pub steps: Table<u32, Step>,
    /// By block, and once more at the end: its first step.
    pub starts: Table<BlockId, u32>,
    /// By operand: where its instruction finds it or leaves it.
    pub places: Table<u32, Place>,
    /// What each slot holds.
    pub slots: Table<u32, Class>,
    /// The registers that hold any value.
    pub used: Registers,
}

impl Allocation {
    /// The steps of block `b`.
    pub fn steps_of(&self, b: BlockId) -> &[Step] {
        self.steps.run(self.starts[b], self.starts[b + 1] - self.starts[b])
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct UnitId(u32);
index_type!(UnitId, "unit");

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    /// Whole values: `value`, and those that follow it among the members.
    Whole,
    /// A value in its slot, for the length of a loop.
    Loop(LoopId),
    /// The same from one mention to a later one of the block.
    Run,
    /// The same for one instruction that needs it in a register.
    Single,
}

/// What asks for one register.
struct Unit {
    ranges: Ranges,
    extent: Extent,
    /// Its first member, or the value that it is a piece of.
    value: Value,
    /// For a piece: its mentions, as a range of [`Allocator::listed`].
    mentions: (u32, u32),
    /// How many instructions a register saves it.
    benefit: f32,
    /// How often its slot would be written if that were to follow each change.
    writes: f32,
    /// The register that an instruction would like it in.
    wish: Option<Register>,
    register: Option<Register>,
    /// Its slot has its value throughout.
    is_mirrored: bool,
    /// It has a slot.
    needs_slot: bool,
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Allocator {
    liveness: Liveness,
    occupancy: Occupancy,
    units: Table<UnitId, Unit>,
    /// By value: the unit that holds all of it.
    unit_of: Table<Value, UnitId>,
    /// By operand: the piece that stands in for that, or `NONE`.
    piece_of: Table<u32, UnitId>,
    /// By value: the next member of its unit, or `NONE`.
    next_member: Table<Value, Value>,
    /// By value: the first member of its whole web, whose slot it shares.
    web_of: Table<Value, Value>,
    /// By such a member.
    slot_of: Table<Value, u32>,
    links: webs::Links,
    /// The mentions of the pieces.
    listed: Table<u32, u32>,
    /// By loop: the points of its blocks, if it is low enough to be given pieces.
    loop_ranges: Table<LoopId, Ranges>,
    /// By the bits of their densities.
    queue: BinaryHeap<(u32, std::cmp::Reverse<UnitId>)>,
    /// The preserved registers that are paid for.
    used: Registers,
    mover: moves::Mover,
}

/// The function at hand.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// Its blocks' edges are the program's.
    pub legal: &'a Legal,
    /// Of those.
    pub flow: &'a Flow,
    /// Its instructions.
    pub program: &'a Program,
    /// The registers that it may use.
    pub machine: Machine,
}

impl Allocator {
    /// Overwrites `allocation`.
    pub fn run(&mut self, job: Job, allocation: &mut Allocation) -> Result<()> {
        self.liveness.find(job)?;
        self.occupancy.start(job);
        self.piece_of.reset(job.program.operands.count(), UnitId::NONE);
        self.listed.clear();
        self.queue.clear();
        self.used =
            job.program.instructions.iter().fold(0, |all, it| all | it.clobbers) & job.machine.preserved;
        self.find_loop_ranges(job);
        self.form_webs(job);
        while let Some((_, std::cmp::Reverse(unit))) = self.queue.pop() {
            self.assign(job, unit)?;
        }
        self.share_slots(job, allocation);
        self.rewrite(job, allocation);
        Ok(())
    }

    /// The places that have `v` as block `b` starts.
    pub fn places_at(&self, job: Job, v: Value, b: BlockId) -> impl Iterator<Item = Place> + use<> {
        let (point, block) = (gap(job.program.blocks[b].first), &job.legal.blocks[b]);
        let unit = self.units.get(self.unit_of[v].0 as usize).filter(|_| self.liveness.is_alive(v, point));
        let is_lost = |register: Register| block.pad != 0 && job.machine.preserved >> register & 1 == 0;
        let register = unit.and_then(|unit| unit.register).filter(|&it| !is_lost(it));
        let is_in_slot = unit.is_some_and(|unit| unit.needs_slot && (unit.is_mirrored || register.is_none()));
        [is_in_slot.then(|| Place::Slot(self.slot_of[self.web_of[v]])), register.map(Place::Register)]
            .into_iter()
            .flatten()
    }

    fn members(&self, unit: UnitId) -> impl Iterator<Item = Value> {
        std::iter::successors(Some(self.units[unit].value), |&v| {
            Some(self.next_member[v]).filter(|it| it.is_some())
        })
    }

    /// Where `v` is if it is in no register.
    fn home(&self, job: Job, v: Value) -> Place {
        if job.program.is_defined(v) { Place::Slot(self.slot_of[self.web_of[v]]) } else { Place::Made(v) }
    }
}
