//! Puts moves that are to happen at once into an order.

use super::{Allocation, Job, Move, Place, Step};
use crate::program::{Birth, Class, Register, Registers};

/// Keeps its memory from one use to the next.
#[derive(Default)]
pub struct Mover {
    pending: Vec<Move>,
    /// By place: how many pending moves read it, and which writes it.
    places: Vec<(u32, usize)>,
    ready: Vec<usize>,
    /// The registers that the moves name.
    named: Registers,
    /// The slots that stand in for registers: one in a cycle, and one that is borrowed.
    spares: [Option<u32>; 2],
}

fn index(place: Place) -> Option<usize> {
    match place {
        Place::Register(register) => Some(register.into()),
        Place::Slot(slot) => Some(Registers::BITS as usize + slot as usize),
        _ => None,
    }
}

impl Mover {
    pub fn start_function(&mut self) {
        self.spares = [None; 2];
    }

    #[inline]
    pub fn add(&mut self, to: Place, from: Place, class: Class) {
        for place in [to, from] {
            self.named |= if let Place::Register(register) = place { 1 << register } else { 0 };
        }
        if to != from {
            self.pending.push(Move { to, from, class, keeps_flags: false });
        }
    }

    /// Adds the pending moves to `out`. Any register that is not `busy` may be changed on the way.
    #[inline]
    pub fn finish(&mut self, job: Job, busy: Registers, keeps_flags: bool, out: &mut Allocation) {
        let free = !(busy | std::mem::take(&mut self.named) | job.machine.preserved);
        match self.pending[..] {
            [] => return,
            [only] => self.emit(job, Move { keeps_flags, ..only }, free, out),
            _ => self.order(job, free, keeps_flags, out),
        }
        self.pending.clear();
    }

    fn order(&mut self, job: Job, free: Registers, keeps_flags: bool, out: &mut Allocation) {
        const NONE: usize = usize::MAX;
        self.places.resize(self.places.len().max(Registers::BITS as usize + out.slots.len() + 2), (0, NONE));
        for (k, step) in self.pending.iter_mut().enumerate() {
            step.keeps_flags = keeps_flags;
            index(step.from).into_iter().for_each(|from| self.places[from].0 += 1);
            index(step.to).into_iter().for_each(|to| self.places[to].1 = k);
        }
        let is_unread = |&k: &usize| index(self.pending[k].to).is_some_and(|to| self.places[to].0 == 0);
        self.ready.extend((0..self.pending.len()).rev().filter(is_unread));
        let (mut next, mut usable) = (0, free);
        loop {
            while let Some(k) = self.ready.pop() {
                let step = self.pending[k];
                self.emit(job, step, usable, out);
                self.pending[k].to = Place::Absent;
                index(step.to).into_iter().for_each(|to| self.places[to].1 = NONE);
                self.stop_reading(step.from);
            }
            // Only cycles are left. One move's source is set aside, which frees the move that writes it.
            let Some(k) = (next..self.pending.len()).find(|&k| self.pending[k].to != Place::Absent) else {
                return;
            };
            let step = self.pending[k];
            let register =
                Some(free & job.machine.registers(step.class)).filter(|&it| it != 0).map(u32::trailing_zeros);
            let aside = register.map_or_else(|| self.spare(0, out), |it| Place::Register(it as Register));
            (next, usable) = (k, free & !register.map_or(0, |it| 1 << it));
            self.emit(job, Move { to: aside, ..step }, usable, out);
            self.pending[k].from = aside;
            index(aside).into_iter().for_each(|aside| self.places[aside].0 += 1);
            self.stop_reading(step.from);
        }
    }

    fn stop_reading(&mut self, from: Place) {
        if let Some((readers, writer)) = index(from).map(|from| &mut self.places[from]) {
            *readers -= 1;
            self.ready.extend((*readers == 0 && *writer != usize::MAX).then_some(*writer));
        }
    }

    fn spare(&mut self, which: usize, out: &mut Allocation) -> Place {
        Place::Slot(*self.spares[which].get_or_insert_with(|| out.slots.add(Class::Vector)))
    }

    /// A slot is reached through a register, which is borrowed if none is `free`.
    #[inline]
    fn emit(&mut self, job: Job, step: Move, free: Registers, out: &mut Allocation) {
        let birth = if let Place::Made(v) = step.from { job.program.values[v].1 } else { Birth::Defined };
        let is_direct = matches!(step.to, Place::Register(_))
            || matches!(step.from, Place::Register(_))
            || matches!(birth, Birth::Immediate | Birth::Undefined);
        if is_direct {
            return out.steps.push(Step::Move(step));
        }
        let all = job.machine.registers(step.class);
        let through =
            Place::Register((if free & all != 0 { free & all } else { all }).trailing_zeros() as Register);
        let whole = if step.class == Class::Integer { Class::Integer } else { Class::Vector };
        let kept = (free & all == 0).then(|| self.spare(1, out));
        let moves = [
            kept.map(|kept| Move { to: kept, from: through, class: whole, ..step }),
            Some(Move { to: through, ..step }),
            Some(Move { from: through, ..step }),
            kept.map(|kept| Move { to: through, from: kept, class: whole, ..step }),
        ];
        out.steps.extend(moves.into_iter().flatten().map(Step::Move));
    }
}
