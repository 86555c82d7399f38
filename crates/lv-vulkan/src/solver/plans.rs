//! Packs the plans on the device, and unpacks them on the host.

use bytemuck::CheckedBitPattern;
use lv_ir::{Function, Plan, Stages};

use super::batch::{Batch, shader};
use super::lists::Room;
use super::order::put_in_order;
use super::tables::{PLAN_LISTS, Per, TableId};
use crate::{Error, Result};

impl Batch<'_, '_> {
    pub fn read_plans(&mut self) -> Result<Vec<Plan>> {
        self.job.stage("plans")?;
        self.side_by_side(|batch| {
            batch.fill(&[TableId::PlanOffsets], 0)?;
            batch.start_lists(TableId::Edited, &[Room::Items(batch.layout.counts.get(Per::Instruction))], 0)
        })?;
        self.side_by_side(|batch| {
            batch.sweep(shader!("plan_sizes"), Per::Instruction, 0)?;
            batch.pack_flow(false)
        })?;
        let total = self.sum(TableId::PlanOffsets)?;
        self.side_by_side(|batch| batch.pack_flow(true))?;
        self.visit(&[(0, shader!("plan_nodes"))])?;
        let (words, room) = (self.read_word(total)?, self.table(TableId::Plans, 0));
        let damaged = || Error::Internal("the plans came back damaged".into());
        if words > room.len() {
            let [needed, limit] =
                [self.layout.range(TableId::Plans).start + words + 1, self.tuning.most_heap_words];
            let too_large = Error::BufferTooLarge { needed: 4 * needed as u64, limit: 4 * limit as u64 };
            return Err(if needed > limit { too_large } else { damaged() });
        }
        let mut words = self.job.read(room.slice(0, words))?;
        self.functions.iter().map(|function| unpack(function, &mut words).ok_or_else(damaged)).collect()
    }

    fn pack_flow(&mut self, is_writing: bool) -> Result<()> {
        self.sweep(shader!("plan_steps"), Per::Share, is_writing.into())?;
        if self.wants(Stages::CFG) {
            self.sweep(shader!("plan_blocks"), Per::Block, is_writing.into())?;
            self.sweep(shader!("plan_edges"), Per::Edge, is_writing.into())?;
        }
        Ok(())
    }
}

fn unpack(function: &Function, words: &mut &[u32]) -> Option<Plan> {
    let sizes = words.split_off(..PLAN_LISTS as usize)?;
    let mut plan = Plan {
        nodes: list(words, sizes[0])?,
        uses: list(words, sizes[1])?,
        blocks: list(words, sizes[2])?,
        edges: list(words, sizes[3])?,
        rows: list(words, sizes[4])?,
        selects: list(words, sizes[5])?,
        bounds: list(words, sizes[6])?,
        steps: list(words, sizes[7])?,
        ..Plan::default()
    };
    put_in_order(function, &mut plan, &list(words, sizes[8])?).map(|()| plan)
}

fn list<T: CheckedBitPattern>(words: &mut &[u32], size: u32) -> Option<Vec<T>> {
    let records = bytemuck::cast_slice(words.split_off(..size as usize)?).chunks_exact(size_of::<T>());
    let mut list = Vec::with_capacity(records.len());
    for record in records.clone() {
        list.push(bytemuck::checked::try_pod_read_unaligned(record).ok()?);
    }
    records.remainder().is_empty().then_some(list)
}

#[cfg(test)]
mod tests {
    use lv_ir::Request;
    use lv_ir::generate::Workload;

    use super::super::counts::Counts;
    use super::super::layout::Layout;
    use super::super::queues::Tuning;
    use super::super::solve_in_batches;
    use super::*;
    use crate::Config;

    #[test]
    fn a_plan_needs_room_for_its_size_and_not_for_its_bound() {
        let (function, request) =
            (&Workload::Diamonds.generate(3000, 32, 1)[0], Request::new(Stages::PIPELINE));
        let solve = |share: fn(usize) -> usize| {
            let solved = crate::run(&Config::default(), |job| {
                let mut tuning = Tuning::new(job, &request);
                let room = Layout::new(Counts::of(function), &tuning).range(TableId::Plans);
                tuning.most_heap_words = room.start + share(room.len());
                solve_in_batches(job, &[function], &request, tuning)
            });
            solved.map(|(plans, _)| plans)
        };
        assert!(solve(|bound| bound / 2).unwrap() == solve(|bound| bound + 1).unwrap());
        assert!(matches!(solve(|_| 8), Err(Error::BufferTooLarge { .. })));
    }
}
