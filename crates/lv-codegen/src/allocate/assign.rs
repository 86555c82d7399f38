//! Chooses a register for one unit.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::{Allocator, Extent, Job, UnitId};
use crate::program::{Register, Registers, members};
use crate::{Result, refuse};

/// What it costs to use one more preserved register, in instructions for each call. Others may share the cost.
const FIRST_USE: f32 = 1.3;
/// A loop's piece that is longer, in points, does not look for a unit to evict.
const MOST_EVICTING: u32 = 1500;
/// How many links of a unit are searched for a register to share.
const MOST_HINTS: usize = 16;

impl Allocator {
    #[inline]
    pub(super) fn enqueue(&mut self, unit: UnitId) {
        let own = &self.units[unit];
        let length: u32 = own.ranges.iter().map(|range| range.end - range.start).sum();
        let density = if own.extent == Extent::Single {
            f32::INFINITY
        } else {
            own.benefit.max(0.0) / (length + 24) as f32
        };
        self.queue.push((density.to_bits(), Reverse(unit)));
    }

    #[inline]
    pub(super) fn assign(&mut self, job: Job, unit: UnitId) -> Result<()> {
        let own = &self.units[unit];
        let allowed = job.machine.registers(job.program.values[own.value].0);
        let free = allowed & !self.occupancy.taken.within(&own.ranges, allowed);
        let calls = self.occupancy.calls_within(&own.ranges);
        let (preserved, must_have) = (job.machine.preserved, own.extent == Extent::Single);
        // A value is loaded again behind a call, and stored before it or whenever it changes.
        let saving =
            calls.map_or(0.0, |calls| calls + if own.is_mirrored { 0.0 } else { calls.min(own.writes) });
        let offers = [
            (free & !preserved, saving),
            (free & preserved & self.used, 0.0),
            (free & preserved & !self.used, FIRST_USE),
        ];
        let best = offers.into_iter().filter(|offer| offer.0 != 0).min_by(|a, b| a.1.total_cmp(&b.1));
        let register = match best.filter(|offer| offer.1 == 0.0 || offer.1 < own.benefit || must_have) {
            Some((cheapest, cost)) => {
                let as_cheap = if cost == 0.0 { cheapest | offers[1].0 } else { cheapest };
                self.preferred(unit, cheapest, as_cheap)
            }
            None => match self.evict(
                job,
                unit,
                if calls.is_some() { allowed & preserved } else { allowed } & !free,
            ) {
                Some(register) => register,
                None if must_have => {
                    return refuse("an instruction that needs more registers than there are");
                }
                None => {
                    self.give_up(job, unit);
                    return Ok(());
                }
            },
        };
        let own = &mut self.units[unit];
        self.occupancy.take(&own.ranges, register, unit);
        self.used |= 1 << register;
        own.register = Some(register);
        if own.extent == Extent::Whole {
            own.needs_slot = calls.is_some() && preserved >> register & 1 == 0;
            own.is_mirrored = own.needs_slot && calls.is_some_and(|calls| own.writes <= calls);
        }
        Ok(())
    }

    /// One of those `as_cheap` that spares a copy, or else one of the `cheapest` that no other unit would like.
    #[inline]
    fn preferred(&self, unit: UnitId, cheapest: Registers, as_cheap: Registers) -> Register {
        let own = &self.units[unit];
        let suits = |register: &Register| as_cheap >> register & 1 != 0;
        let (mut best, mut wanted) = ((0.0, own.wish.filter(suits)), None);
        if best.1.is_none() && own.extent == Extent::Whole {
            for (_, link, other) in
                self.members(unit).take(MOST_HINTS).flat_map(|v| self.links.of(v).take(MOST_HINTS))
            {
                let other = &self.units[self.unit_of[other]];
                if let Some(register) = other.register.filter(|it| suits(it) && link.frequency > best.0) {
                    best = (link.frequency, Some(register));
                }
                wanted = wanted.or(other.wish.filter(|it| other.register.is_none() && suits(it)));
            }
        }
        best.1.or(wanted).unwrap_or_else(|| {
            let unwished = cheapest & !self.occupancy.wished.within(&own.ranges, cheapest);
            (if unwished != 0 { unwished } else { cheapest }).trailing_zeros() as Register
        })
    }

    /// Frees one of the `candidates` for a piece, if those who have it lose less than that gains.
    fn evict(&mut self, job: Job, unit: UnitId, candidates: Registers) -> Option<Register> {
        let own = &self.units[unit];
        let length = || own.ranges.iter().map(|range| range.end - range.start).sum::<u32>();
        let mut most = match own.extent {
            Extent::Single => f32::INFINITY,
            Extent::Loop(_) if length() <= MOST_EVICTING => own.benefit / 1.5,
            _ => return None,
        };
        let mut best = None;
        'registers: for register in members(candidates) {
            let (mut victims, mut loss) = (SmallVec::<[UnitId; 4]>::new(), 0.0);
            for point in own.ranges.iter().flat_map(|range| range.start..range.end) {
                let is_taken = self.occupancy.taken.at(point) >> register & 1 != 0;
                let Some(owner) = is_taken
                    .then(|| self.occupancy.owner(register, point))
                    .filter(|it| !victims.contains(it))
                else {
                    continue;
                };
                let Some(victim) = self.units.get(owner.0 as usize).filter(|it| it.extent != Extent::Single)
                else {
                    continue 'registers;
                };
                loss += victim.benefit.max(0.0);
                if loss >= most {
                    continue 'registers;
                }
                victims.push(owner);
            }
            (most, best) = (loss, Some((register, victims)));
        }
        let (register, victims) = best?;
        for victim in victims {
            let own = &mut self.units[victim];
            self.occupancy.release(&own.ranges, register);
            (own.register, own.needs_slot, own.is_mirrored) = (None, false, own.extent != Extent::Whole);
            // Two pieces of loops could otherwise evict each other's victims for long.
            if matches!(own.extent, Extent::Loop(_)) {
                self.give_up(job, victim)
            } else {
                self.enqueue(victim)
            }
        }
        Some(register)
    }

    fn give_up(&mut self, job: Job, unit: UnitId) {
        let own = &self.units[unit];
        match own.extent {
            Extent::Whole if self.next_member[own.value].is_some() => self.dissolve(job, unit),
            Extent::Whole => self.spill(job, unit),
            _ => self.split_piece(job, unit),
        }
    }
}
