//! Which functions repay a slower generator, in a build that wants the fastest code.

use lv_ir::Op;

use crate::flow::Flow;
use crate::legal::Special;
use crate::{Legal, Result, refuse};

/// So many operations on floats, vectors or wide integers, for each call, make a function worth the other generator.
const LEAST_ON_LANES: f32 = 16.0;
/// So do so many of any kind.
const LEAST_OPERATIONS: f32 = 300.0;
/// The same two for each trip of a loop without calls.
const LEAST_ON_LANES_IN_LOOP: f32 = 2.0;
const LEAST_OPERATIONS_IN_LOOP: f32 = 40.0;
/// The other generator finds which of so many selects in a trip are faster as branches.
const LEAST_SELECTS_IN_LOOP: f32 = 2.0;
/// Such loops count if they are thought to take this share of their function's time.
const LEAST_SHARE: f32 = 0.1;
/// Loops of so few operations count too, if they are nearly all that their function does.
const LEAST_TIGHT: f32 = 10.0;
const LEAST_TIGHT_SHARE: f32 = 0.6;
/// How many operations a callee is thought to do.
const CALL: f32 = 30.0;

/// What the blocks of one loop do, apart from those of the loops in it.
#[derive(Clone, Copy, Default)]
struct Work {
    /// The operations of one trip, as often as each is thought to run.
    operations: f32,
    /// The calls among those.
    calls: f32,
    /// Those on floating-point numbers, vectors and wide integers.
    on_lanes: f32,
    /// The choices without a branch.
    selects: f32,
}

impl Work {
    fn time(&self) -> f32 {
        self.operations + CALL * self.calls
    }
}

/// Refuses a function that spends its time in loops which compute, or has long arithmetic outside any.
pub fn require_no_hot_code(legal: &Legal, flow: &Flow) -> Result<()> {
    let mut works = vec![Work::default(); flow.loops.len() + 1];
    for (block, b) in legal.blocks.iter().zip(legal.blocks.ids()) {
        let own = flow.loops.get(flow.loop_of[b].0 as usize);
        let share = flow.frequencies[b] / own.map_or(1.0, |it| flow.frequencies[it.header]);
        let work = &mut works[flow.loop_of[b].0.wrapping_add(1) as usize];
        for n in lv_ir::span(block.first, block.terminator - block.first) {
            let (op, special) = (legal.node(n).op, legal.special(n));
            if op.is_leaf()
                || matches!(op, Op::Phi | Op::Extract | Op::Trunc)
                || matches!(special, Some(Special::Lifetime(..)))
            {
                continue;
            }
            work.operations += share;
            work.selects += if op == Op::Select { share } else { 0.0 };
            match special {
                Some(Special::Call(_)) => work.calls += share,
                Some(Special::Lanes(..) | Special::Native(_) | Special::Wide(_)) => work.on_lanes += share,
                _ => {}
            }
        }
    }
    let (outside, loops) = works.split_first().expect("it has one more than there are loops");
    if (outside.on_lanes / LEAST_ON_LANES).max(outside.operations / LEAST_OPERATIONS) >= 1.0 + outside.calls {
        return refuse("long arithmetic, in a tier that wants the fastest code");
    }
    let computes = |it: &Work| {
        it.on_lanes >= LEAST_ON_LANES_IN_LOOP + LEAST_ON_LANES * it.calls / 2.0
            || (it.calls < 0.5
                && (it.operations >= LEAST_OPERATIONS_IN_LOOP || it.selects >= LEAST_SELECTS_IN_LOOP))
    };
    let trips = flow.loops.iter().map(|it| flow.frequencies[it.header]);
    let (mut computing, mut tight, mut all) = (0.0, 0.0, outside.time());
    for (work, trips) in loops.iter().zip(trips) {
        all += trips * work.time();
        computing += if computes(work) { trips * work.time() } else { 0.0 };
        tight += if work.calls < 0.5 && work.operations >= LEAST_TIGHT { trips * work.time() } else { 0.0 };
    }
    if computing > LEAST_SHARE * all || tight > LEAST_TIGHT_SHARE * all {
        return refuse("a loop that computes, in a tier that wants the fastest code");
    }
    Ok(())
}
