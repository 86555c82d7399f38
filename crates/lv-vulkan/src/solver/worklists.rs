//! Running the shaders of `worklist.glsl`.

use super::batch::{Batch, Shader};
use super::queues::{MOST_BEATS, MOST_STEPS, WIDE_BACKLOG};
use super::tables::{CONTROL_GRIDS, CONTROL_STEPS, CONTROL_UNFINISHED, GRID_WORDS, Per};
use crate::{Error, Result};

/// A worklist takes a few steps for each node, operand and edge. One that takes this many goes in circles.
const MOST_STEPS_PER_ITEM: usize = 1024;

impl Batch<'_, '_> {
    /// Has `shader` empty the queues before any later command. In real code the backlog takes about `quartering`
    /// steps to shrink to a quarter.
    pub fn drain(&mut self, shader: Shader, quartering: u32) -> Result<()> {
        let Some(beats) = self.likely_beats else { return self.drain_now(shader) };
        if self.tuning.shares_queue {
            let width = self.layout.counts.get(Per::Instruction) as u32 / WIDE_BACKLOG;
            let rounds = quartering * width.checked_ilog(4).unwrap_or(0);
            self.record_beats(shader, rounds, WIDE_BACKLOG)?;
            // The last of those may have dealt one more round.
            self.record_beats(shader, rounds.min(1), u32::MAX)?;
        }
        self.record_beats(shader, beats, u32::MAX)?;
        self.job.expect_below(self.control_words(CONTROL_UNFINISHED, 1), self.beat)
    }

    /// Runs `shader` until the queues are empty.
    fn drain_now(&mut self, shader: Shader) -> Result<()> {
        let items = [Per::Node, Per::Operand, Per::Edge].map(|per| self.layout.counts.get(per));
        let mut steps_left = MOST_STEPS_PER_ITEM * items.iter().sum::<usize>();
        let most_backlog = if self.tuning.shares_queue { WIDE_BACKLOG } else { u32::MAX };
        let mut beats = 2;
        loop {
            let steps_before = self.control.word(CONTROL_STEPS);
            self.record_beats(shader, beats, most_backlog)?;
            let control = self.fetch(&[])?;
            if control.word(CONTROL_UNFINISHED) != self.beat {
                return Ok(());
            }
            let steps = control.word(CONTROL_STEPS).wrapping_sub(steps_before) as usize;
            if steps == 0 || steps > steps_left {
                return Err(Error::NoProgress(self.job.current_stage()));
            }
            steps_left -= steps;
            beats = MOST_BEATS.min(2 * beats);
        }
    }

    fn record_beats(&mut self, shader: Shader, beats: u32, most_backlog: u32) -> Result<()> {
        let kernel = self.kernel(shader).with(0, self.tuning.lanes);
        let (is_shared, most_trips) = (self.tuning.shares_queue, self.tuning.most_trips);
        let most_dealt = self.tuning.most_dealt(&self.layout.counts) as u32;
        for _ in 0..beats {
            self.beat += 1;
            let parameters = self.parameters(&[
                is_shared.into(),
                self.beat,
                MOST_STEPS,
                most_trips,
                most_backlog,
                most_dealt,
            ]);
            if is_shared {
                let grid = self.control_words(CONTROL_GRIDS + GRID_WORDS * (self.beat % 2), GRID_WORDS);
                self.job.dispatch_indirect(kernel, &self.heaps, &parameters, grid)?;
            } else {
                self.job.dispatch(kernel, &self.heaps, &parameters, self.queues.count())?;
            }
            self.count_listed_work()?;
        }
        Ok(())
    }
}
