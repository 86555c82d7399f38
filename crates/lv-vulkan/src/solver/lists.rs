//! Running the shaders of `list.glsl` over lists that kernels fill.
//!
//! A list's header is the grid of an indirect dispatch, so the host never learns its length. Each round has
//! headers of its own, which spares the steps that would clear them.

use super::batch::{Batch, Shader};
use super::rounds::{HEADERS, Round};
use super::tables::{GRID_WORDS, ROUND_LISTS, TableId};
use crate::{Error, Result};

/// How many items a list can hold.
#[derive(Clone, Copy)]
pub enum Room {
    Items(usize),
    /// So many twice over, for a list that is filled for the next round while it is read.
    Alternating(usize),
}

impl Batch<'_, '_> {
    /// Lays out empty lists in `table`, for round 0 and `rounds` more, and starts round 0.
    pub fn start_lists(&mut self, table: TableId, rooms: &[Room], rounds: u32) -> Result<()> {
        let (range, mut headers) = (self.layout.range(table), Vec::new());
        for round in 0..rounds as usize + 2 {
            let mut end = range.start;
            for list in 0..ROUND_LISTS as usize {
                let (start, words) = match rooms.get(list) {
                    Some(Room::Items(items)) => (end, 2 * items),
                    Some(Room::Alternating(items)) => (end + round % 2 * 2 * items, 4 * items),
                    None => (end, 0),
                };
                headers.extend([0, 1, 1, 0, start as u32]);
                end += words;
            }
            if end > range.end || rooms.len() > ROUND_LISTS as usize {
                return Err(Error::Internal("the lists outgrow their table".into()));
            }
        }
        self.round = Round::default();
        self.job.write(self.control_words(HEADERS, headers.len() as u32), &headers)
    }

    pub fn next_round(&mut self) {
        self.round = Round { number: self.round.number + 1, begun: 0 };
    }

    /// Sends what is added to these lists from now on to the next round.
    pub fn close_lists(&mut self, lists: impl IntoIterator<Item = u32>) {
        lists.into_iter().for_each(|list| self.round.begun |= 1 << list);
    }

    /// Runs each shader over its list of this round, side by side.
    pub fn visit(&mut self, lists: &[(u32, Shader)]) -> Result<()> {
        self.close_lists(lists.iter().map(|list| list.0));
        self.side_by_side(|batch| {
            lists.iter().try_for_each(|&(list, shader)| {
                let (kernel, header) =
                    (shader.over_list(batch.wide, &batch.tuning), batch.round.header(list));
                let (parameters, grid) =
                    (batch.parameters(&[header]), batch.control_words(header, GRID_WORDS));
                batch.job.dispatch_indirect(kernel, &batch.heaps, &parameters, grid)
            })
        })?;
        self.count_listed_work()
    }
}
