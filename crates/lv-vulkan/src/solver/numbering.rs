//! The stages of numbering and of leaders.

use lv_rules::state::Tally;

use super::batch::{Batch, Shader, shader};
use super::depths::{Depths, ITEM_WORDS, KERNELS, NumberingStep};
use super::queues::Tuning;
use super::tables::{GRAPH_FOLDED, LEADER_FAN, LEADERS_FOLLOW, LEADERS_KEY, LEADERS_SPREAD, Per, TableId};
use crate::kernels::sort;
use crate::{Kernel, Result, Span, lavapipe};

/// In the order of [`KERNELS`].
pub const SHADERS: [Shader; KERNELS as usize] = [
    shader!("numbering_writes"),
    shader!("numbering_entry"),
    shader!("numbering_phi"),
    shader!("numbering_address"),
    shader!("numbering_load"),
    shader!("numbering_integer"),
    shader!("numbering_other"),
    shader!("numbering_comparison"),
    shader!("numbering_assumption"),
    shader!("numbering_unmerged"),
];

/// The kernel for narrow steps, which only software devices have.
pub fn narrow_kernel(tuning: &Tuning) -> Kernel {
    let kernel = Kernel::named("solver/numbering_narrow.wide.software").through_quads();
    kernel.with(0, tuning.lanes).with(1, tuning.fences.into())
}

/// Keeps a submission far from the seconds after which a display driver resets the device.
const MOST_LEVELS: usize = 4096;

/// What the host needs to know of a batch that is numbered.
pub struct Numbered {
    /// For each function, whether some edge turned out never to be taken.
    pub narrowed: Vec<bool>,
    /// How many instructions share their classes, in blocks that run or not.
    pub members: usize,
}

impl Batch<'_, '_> {
    pub fn number(&mut self) -> Result<Numbered> {
        let mut in_order = vec![false; self.functions.len()];
        loop {
            self.record_numbering(&in_order)?;
            self.job.stage("leaders")?;
            let (total, span) = (self.count_members()?, self.table(TableId::Tally, 0));
            self.fetch(&[total, span])?;
            let records = self.job.words(span)?.chunks(span.len() / self.functions.len());
            let tallies: Vec<Tally> = records
                .map(|words| *bytemuck::from_bytes(&bytemuck::cast_slice(words)[..size_of::<Tally>()]))
                .collect();
            // Where a bucket refused a key, it matters which keys came first.
            if in_order.contains(&true) || tallies.iter().all(|tally| tally.overflowed == 0) {
                let narrowed = tallies.iter().map(|tally| tally.narrowed != 0).collect();
                return Ok(Numbered { narrowed, members: self.job.words(total)?[0] as usize });
            }
            in_order = tallies.iter().map(|tally| tally.overflowed != 0).collect();
            self.propagate_constants()?;
            self.find_blocks(GRAPH_FOLDED, |_| true)?;
        }
    }

    fn record_numbering(&mut self, in_order: &[bool]) -> Result<()> {
        self.job.stage("numbering")?;
        self.side_by_side(|batch| {
            batch.fill(&[TableId::Slots], u32::MAX)?;
            batch.sweep(shader!("numbering_start"), Per::Block, 0)
        })?;
        let (span, room) = (self.table(TableId::Followed, 0), self.table(TableId::Schedule, 0));
        self.fetch(&[span])?;
        let (mut followed, mut depths) =
            (self.job.words(span)?, Depths::new(self.tuning.software, room.len() / ITEM_WORDS));
        for ((number, function), &in_order) in (0..).zip(self.functions).zip(in_order) {
            let own = followed.split_off(..function.blocks.len()).unwrap_or_default();
            depths.add(number, function, self.request, own, in_order);
        }
        let (mut steps, fuses) = (Vec::new(), self.tuning.fuses);
        self.job.write_with(room.slice(0, ITEM_WORDS * depths.len()), |words| {
            steps = depths.sort(words, fuses)
        })?;

        let links = 4 * depths.len() as u32;
        let go_together = |a: &NumberingStep, b: &NumberingStep| {
            a.level == b.level || (fuses && a.is_narrow() && b.is_narrow())
        };
        for (count, steps) in (1..).zip(steps.chunk_by(go_together)) {
            if fuses && steps[0].is_narrow() {
                self.record_narrow_steps(steps, links)?;
            } else {
                self.side_by_side(|batch| steps.iter().try_for_each(|step| batch.record_step(step, links)))?;
            }
            self.count_listed_work()?;
            if count % MOST_LEVELS == 0 {
                self.job.submit()?;
            }
        }
        Ok(())
    }

    fn record_step(&mut self, NumberingStep { kernel, items, .. }: &NumberingStep, links: u32) -> Result<()> {
        let kernel = SHADERS[*kernel].over_list(self.wide, &self.tuning);
        let parameters = self.parameters(&[items.start, items.len() as u32, links]);
        self.job.dispatch(
            kernel,
            &self.heaps,
            &parameters,
            items.len().div_ceil(1 << self.tuning.list_lane_bits()),
        )
    }

    /// Has one workgroup take `steps` in order, in as few dispatches as the driver's limit on loops allows.
    fn record_narrow_steps(&mut self, steps: &[NumberingStep], links: u32) -> Result<()> {
        let (kernel, lanes) = (narrow_kernel(&self.tuning), self.tuning.lanes as usize);
        let starts: Vec<_> = steps.iter().flat_map(|step| step.items.clone().step_by(lanes)).collect();
        starts.chunks(lavapipe::MOST_NARROW_TURNS).try_for_each(|turns| {
            let parameters = self.parameters(&[turns[0], turns.len() as u32, links]);
            self.job.dispatch(kernel, &self.heaps, &parameters, 1)
        })
    }

    /// Gives each member of a shared class its place in the list of members, and gives their number.
    fn count_members(&mut self) -> Result<Span> {
        self.side_by_side(|batch| {
            let spare = batch.table(TableId::MemberOffsets, 1);
            batch.job.fill(spare.slice(spare.len() - 1, 1), 0)?;
            batch.sweep(shader!("members"), Per::Instruction, 0)
        })?;
        self.sum(TableId::MemberOffsets)
    }

    pub fn choose_leaders(&mut self, members: usize) -> Result<()> {
        self.job.stage("leaders")?;
        let [keys, values, distances] = [TableId::SortKeys, TableId::SortValues, TableId::LeaderDistances]
            .map(|table| self.table(table, 0).slice(0, members));
        self.side_by_side(|batch| {
            batch.job.fill(distances, 0)?;
            batch.sweep(shader!("members"), Per::Instruction, 1)
        })?;
        let most_blocks = self.counts.iter().map(|counts| counts.get(Per::Block)).max().unwrap_or(1);
        let [block_bits, class_bits] = [most_blocks, members].map(|count| count.next_power_of_two().ilog2());
        let pass = |batch: &mut Self, pass, reach: usize| {
            batch.for_each(
                batch.kernel(shader!("leaders")).with(0, pass),
                &[members as u32, reach as u32],
                members,
                members,
            )
        };
        sort(self.job, keys, values, block_bits)?;
        pass(self, LEADERS_KEY, 0)?;
        sort(self.job, keys, values, class_bits)?;
        let largest_class = members.min(self.counts[0].get(Per::Instruction));
        let mut reach = 1;
        while reach < largest_class {
            pass(self, LEADERS_SPREAD, reach)?;
            reach *= LEADER_FAN as usize;
        }
        pass(self, LEADERS_FOLLOW, 0)
    }
}
