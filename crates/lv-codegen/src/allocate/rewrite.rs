//! Goes through the instructions, and adds the loads, stores and copies that the chosen registers call for.
//!
//! A register is loaded only when its unit is next needed there, or when its block ends.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use lv_ir::BlockId;

use super::{Allocation, Allocator, Extent, Job, Move, Place, Point, Step, UnitId, gap, late};
use crate::program::{Birth, Class, Habits, Operand, Register, Registers, Role, Value, members};

/// What the registers hold in the block at hand.
struct State {
    /// By register: the unit whose value it has, if that is still its owner.
    holders: [UnitId; 32],
    /// Those whose value is in its slot too.
    saved: Registers,
}

impl Allocator {
    /// Webs that need a slot share one where all of one comes before all of the other.
    pub(super) fn share_slots(&mut self, job: Job, out: &mut Allocation) {
        let mut hulls = Vec::<(Point, Point, Value)>::new();
        self.slot_of.reset(job.program.values.count(), u32::MAX);
        out.slots.clear();
        for v in job.program.values.ids().filter(|&v| self.units[self.unit_of[v]].needs_slot) {
            if std::mem::replace(&mut self.slot_of[self.web_of[v]], 0) == u32::MAX {
                hulls.push((Point::MAX, 0, self.web_of[v]));
            }
        }
        if hulls.is_empty() {
            return;
        }
        hulls.iter().zip(0..).for_each(|(hull, k)| self.slot_of[hull.2] = k);
        for v in job.program.values.ids() {
            if let (Some(hull), [first, .., last] | [first @ last]) =
                (hulls.get_mut(self.slot_of[self.web_of[v]] as usize), self.liveness.ranges_of(v))
            {
                // A result is stored in the next gap.
                (hull.0, hull.1) = (hull.0.min(first.start), hull.1.max(last.end + 1));
            }
        }
        hulls.sort_unstable();
        let mut busy = [(); 2].map(|()| BinaryHeap::<Reverse<(Point, u32)>>::new());
        for (start, end, web) in hulls {
            let class = job.program.values[web].0;
            let busy = &mut busy[usize::from(class == Class::Vector)];
            let is_free = busy.peek().is_some_and(|first| first.0.0 <= start) && !job.legal.returns_twice;
            self.slot_of[web] =
                if is_free { busy.pop().map_or(0, |first| first.0.1) } else { out.slots.add(class) };
            busy.push(Reverse((end, self.slot_of[web])));
        }
    }

    pub(super) fn rewrite(&mut self, job: Job, out: &mut Allocation) {
        out.steps.clear();
        out.starts.clear();
        out.places.reset(job.program.operands.count(), Place::Absent);
        out.used = self.used;
        self.mover.start_function();
        for (block, b) in job.program.blocks.iter().zip(job.program.blocks.ids()) {
            out.starts.push(out.steps.end());
            let mut state = State { holders: [UnitId::NONE; 32], saved: 0 };
            for register in members(self.occupancy.taken.at(gap(block.first))) {
                let owner = self.occupancy.owner(register, gap(block.first));
                if !matches!(self.units[owner].extent, Extent::Run | Extent::Single) {
                    state.holders[register as usize] = owner;
                }
            }
            for i in block.first..=block.last {
                self.prepare(job, i, b, &mut state, out);
                out.steps.push(Step::Instruction(i));
                if i != block.last {
                    self.collect(job, i, &mut state, out);
                }
            }
        }
        out.starts.push(out.steps.end());
    }

    #[inline]
    fn unit_at(&self, k: u32, v: Value) -> UnitId {
        if self.piece_of[k].is_some() { self.piece_of[k] } else { self.unit_of[v] }
    }

    /// Where operand `k` is to be had at the least cost.
    #[inline]
    fn source(&self, job: Job, k: u32, v: Value, state: &State) -> Place {
        let unit = self.unit_at(k, v);
        let register = self.units[unit].register.filter(|&it| state.holders[it as usize] == unit);
        register.map_or_else(|| self.home(job, v), Place::Register)
    }

    #[inline]
    fn load(
        &self,
        job: Job,
        unit: UnitId,
        register: Register,
        keeps_flags: bool,
        state: &mut State,
        out: &mut Allocation,
    ) {
        if std::mem::replace(&mut state.holders[register as usize], unit) != unit {
            let v = self.units[unit].value;
            let (to, from, class) = (Place::Register(register), self.home(job, v), job.program.values[v].0);
            out.steps.push(Step::Move(Move { to, from, class, keeps_flags }));
            state.saved |= 1 << register;
        }
    }

    fn store(&self, job: Job, v: Value, register: Register, out: &mut Allocation) {
        let (to, from, class) = (self.home(job, v), Place::Register(register), job.program.values[v].0);
        out.steps.push(Step::Move(Move { to, from, class, keeps_flags: true }));
    }

    /// Brings the operands of instruction `i` where it wants them.
    #[inline]
    fn prepare(&mut self, job: Job, i: u32, b: BlockId, state: &mut State, out: &mut Allocation) {
        let (program, instruction) = (job.program, &job.program.instructions[i]);
        let (keeps_flags, across) =
            (instruction.habits.contains(Habits::READS_FLAGS), self.occupancy.taken.at(late(i)));
        if instruction.habits & (Habits::CALLS | Habits::LANDS) == Habits::CALLS {
            for register in members(across & instruction.clobbers & !state.saved) {
                let owner = self.occupancy.owner(register, late(i));
                if !self.units[owner].is_mirrored && state.holders[register as usize] == owner {
                    self.store(job, self.units[owner].value, register, out);
                }
            }
        }
        let mut has_copies = false;
        for (k, Operand { value, role }) in program.operands_of(i) {
            let unit = self.unit_at(k, value);
            out.places[k] = match (role, self.units[unit].register) {
                (Role::Use | Role::Anywhere, Some(register)) => {
                    self.load(job, unit, register, keeps_flags, state, out);
                    Place::Register(register)
                }
                (Role::Anywhere, None) => self.home(job, value),
                (Role::Result | Role::EarlyResult, Some(register)) | (Role::FixedResult(register), _) => {
                    Place::Register(register)
                }
                _ => {
                    has_copies = true;
                    Place::Absent
                }
            };
        }
        if has_copies {
            self.copy_operands(job, i, b, state, out);
            let busy = (gap(i)..=late(i)).fold(0, |all, point| all | self.occupancy.taken.at(point));
            self.mover.finish(job, busy, keeps_flags, out);
        }
        if i == program.blocks[b].last {
            self.mirror_undefined(job, i, b, out);
            for register in members(across & !instruction.clobbers) {
                self.load(job, self.occupancy.owner(register, late(i)), register, keeps_flags, state, out);
            }
        }
    }

    #[inline]
    fn copy_operands(&mut self, job: Job, i: u32, b: BlockId, state: &State, out: &mut Allocation) {
        let (program, first) = (job.program, job.program.instructions[i].first);
        for (k, Operand { value, role }) in program.operands_of(i) {
            let to = match role {
                Role::Fixed(register) => Place::Register(register),
                Role::Tied(result) => out.places[first + u32::from(result)],
                Role::Argument => {
                    let parameter =
                        program.parameters(job.legal.targets_of(b)[0].to)[(k - first) as usize].value;
                    let (unit, class) = (&self.units[self.unit_of[parameter]], program.values[parameter].0);
                    let is_in_slot = program.is_defined(value)
                        && self.web_of[value] == self.web_of[parameter]
                        && self.units[self.unit_of[value]].is_mirrored;
                    let (register, from) = (unit.register, self.source(job, k, value, state));
                    if unit.is_mirrored && !is_in_slot {
                        self.mover.add(self.home(job, parameter), from, class);
                    }
                    out.places[k] = register.map_or_else(|| self.home(job, parameter), Place::Register);
                    register.into_iter().for_each(|it| self.mover.add(Place::Register(it), from, class));
                    continue;
                }
                _ => continue,
            };
            out.places[k] = to;
            self.mover.add(to, self.source(job, k, value, state), program.values[value].0);
        }
    }

    /// Any bits will do for an undefined argument, but its parameter's register and slot must have the same.
    #[inline]
    fn mirror_undefined(&self, job: Job, i: u32, b: BlockId, out: &mut Allocation) {
        for (k, (_, Operand { value, role })) in job.program.operands_of(i).enumerate() {
            if role == Role::Argument && job.program.values[value].1 == Birth::Undefined {
                let parameter = job.program.parameters(job.legal.targets_of(b)[0].to)[k].value;
                let unit = &self.units[self.unit_of[parameter]];
                unit.register
                    .filter(|_| unit.is_mirrored)
                    .inspect(|&register| self.store(job, parameter, register, out));
            }
        }
    }

    /// Takes the results of instruction `i` home.
    #[inline]
    fn collect(&mut self, job: Job, i: u32, state: &mut State, out: &mut Allocation) {
        let instruction = &job.program.instructions[i];
        if instruction.habits.contains(Habits::CALLS) {
            let lost = self.occupancy.taken.at(late(i)) & instruction.clobbers;
            members(lost).for_each(|register| state.holders[register as usize] = UnitId::NONE);
        }
        let mut has_copies = false;
        for (k, Operand { value, role }) in job.program.operands_of(i).filter(|it| it.1.role.defines()) {
            let (unit, Place::Register(found)) = (self.unit_at(k, value), out.places[k]) else { continue };
            let is_used = self.liveness.mentions_of(value).len() > 1;
            if is_used && self.units[self.unit_of[value]].is_mirrored {
                self.store(job, value, found, out);
            }
            if let Some(register) = self.units[unit].register {
                (state.holders[register as usize], state.saved) = (unit, state.saved & !(1 << register));
                if is_used && matches!(role, Role::FixedResult(_)) {
                    self.mover.add(
                        Place::Register(register),
                        Place::Register(found),
                        job.program.values[value].0,
                    );
                    has_copies = true;
                }
            }
        }
        if has_copies {
            self.mover.finish(job, self.occupancy.taken.at(gap(i + 1)), true, out);
        }
    }
}
