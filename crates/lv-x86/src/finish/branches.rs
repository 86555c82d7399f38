//! How each block gets to the next, now that they have their order.

use lv_codegen::host::Requests;
use lv_codegen::legal::Special;
use lv_ir::{BlockId, Op};

use super::Finisher;
use crate::code::{Operand, Referent};
use crate::opcodes::{JUMP, JUMP_IF, VARIABLE};
use crate::select::Condition;

/// A computed goto with so few steps is copied to each jump that leads there, so that each is predicted apart.
const MOST_COPIED_STEPS: usize = 6;
/// A loop that runs so often for each call is aligned.
const LEAST_ALIGNED: f32 = 2.0;
/// The logarithms of a line of the instruction cache, and of a loop's alignment if it is longer than that.
const LINE: u8 = 6;
const LONG_LOOP: u8 = 4;
/// A guess at an instruction's bytes, which only the encoder knows.
const INSTRUCTION_BYTES: f32 = 4.3;

impl Finisher<'_> {
    pub fn write_exit(&mut self, b: BlockId) {
        let (legal, own) = (self.scene.job.legal, self.places[b]);
        let (terminator, targets) = (legal.blocks[b].terminator, legal.targets_of(b));
        for place in targets.iter().map(|target| self.places[target.to]) {
            if std::mem::replace(&mut self.listed[place], own) != own {
                self.code.successors.push(place);
            }
        }
        self.source = legal.sources[terminator];
        match (legal.node(terminator).op, targets) {
            (Op::Jump, [to, ..]) => self.go_to(own, self.places[to.to]),
            (Op::Branch, [yes, no]) => {
                let (taken, condition) = (
                    self.scene.job.flow.taken.run(legal.blocks[b].first_target, 2),
                    self.selection.conditions[b],
                );
                let (yes, no) = (self.places[yes.to], self.places[no.to]);
                // Without a neighbour to fall into, the likelier edge is spared the second jump.
                let is_turned = yes == own + 1 || (no != own + 1 && taken[1] > taken[0]);
                if is_turned {
                    self.branch(own, condition.opposite(), no, yes)
                } else {
                    self.branch(own, condition, yes, no)
                }
            }
            _ => {}
        }
    }

    /// A copy of a computed goto keeps the original as its only successor, which keeps their edges linear.
    fn go_to(&mut self, own: u32, place: u32) {
        let (legal, to) = (self.scene.job.legal, self.layout.order[place as usize]);
        let is_goto = || legal.special(legal.blocks[to].terminator) == Some(Special::ComputedGoto);
        match place == own + 1 {
            true => {}
            false if is_goto() && self.scene.allocation.steps_of(to).len() <= MOST_COPIED_STEPS => {
                self.write_steps(to, false)
            }
            false => self.write(JUMP, &[Operand::plain(Referent::Block, place.into())]),
        }
    }

    fn branch(&mut self, own: u32, condition: Condition, yes: u32, no: u32) {
        let parts = match condition {
            _ if yes == no => [None, None],
            Condition::ORDERED_EQUAL => [Some((Condition::PARITY, no)), Some((Condition::EQUAL, yes))],
            _ if condition == Condition::ORDERED_EQUAL.opposite() => {
                [Some((Condition::EQUAL.opposite(), yes)), Some((Condition::PARITY, yes))]
            }
            _ => [Some((condition, yes)), None],
        };
        for (condition, to) in parts.into_iter().flatten() {
            self.write(
                JUMP_IF,
                &[Operand::plain(Referent::Block, to.into()), Operand::number(condition.0.into())],
            );
        }
        if no != own + 1 {
            self.write(JUMP, &[Operand::plain(Referent::Block, no.into())]);
        }
    }

    /// Aligns the first block of each innermost loop. A short one can take twice as long if it spans two lines, so
    /// it moves to the next line if it would.
    pub fn align_loops(&mut self) {
        let (flow, requests) = (self.scene.job.flow, self.scene.job.legal.requests);
        if flow.loops.is_empty() || requests.contains(Requests::FOR_SIZE) {
            return;
        }
        // By loop: its first block, and how many instructions it has.
        let (mut loops, mut rest) = (vec![(usize::MAX, 0); flow.loops.len()], &self.code.instructions[..]);
        for (place, (block, &b)) in self.code.blocks.iter().zip(&self.layout.order).enumerate() {
            let own = rest.split_off(..block.instructions as usize).unwrap_or_default();
            if let Some((first, count)) = loops.get_mut(flow.loop_of[b].0 as usize) {
                (*first, *count) =
                    (place.min(*first), *count + own.iter().filter(|it| it.opcode != VARIABLE).count());
            }
        }
        for (own, (first, count)) in flow.loops.iter().zip(loops) {
            let is_hot = own.height == 0 && flow.frequencies[own.header] >= LEAST_ALIGNED;
            if let Some(block) = self.code.blocks.get_mut(first).filter(|_| is_hot) {
                let bytes = (count as f32 * INSTRUCTION_BYTES) as u8;
                (block.alignment, block.most_padding) = if bytes <= 5 << (LINE - 2) {
                    (LINE, bytes.clamp(1, (1 << LINE) - 1))
                } else {
                    (LONG_LOOP, 0)
                };
            }
        }
    }
}
