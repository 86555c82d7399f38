//! Functions that are on the device together, and sweeps over them.

use lv_ir::{Function, Request};

use super::counts::Counts;
use super::layout::Layout;
use super::queues::Tuning;
use super::rounds::Round;
use super::tables::{
    CONTROL_ABANDONED, CONTROL_BUSY_STEPS, CONTROL_CHAINS, CONTROL_OVERRUN, CONTROL_QUEUES, Heap, Per,
    SWEEP_LANES, TABLES, TILE_ITEMS, TableId,
};
use super::upload::{Queues, write_functions, write_tiles};
use crate::{Error, Job, Kernel, Result, Span};

const PARAMETERS: usize = 7 + size_of::<Request>() / 4;

/// The variants of one of `shaders/solver`: plain, wide, and wide for software devices.
#[derive(Clone, Copy)]
pub struct Shader(pub [&'static str; 3]);

macro_rules! shader {
    ($name:literal) => {
        $crate::solver::batch::Shader([
            concat!("solver/", $name),
            concat!("solver/", $name, ".wide"),
            concat!("solver/", $name, ".wide.software"),
        ])
    };
}
pub(super) use shader;

impl Shader {
    pub fn kernel(self, wide: bool, tuning: &Tuning) -> Kernel {
        let kernel = Kernel::named(self.0[if tuning.flattened { 2 } else { usize::from(wide) }]);
        (if tuning.flattened { kernel.through_quads() } else { kernel }).with(1, tuning.fences.into())
    }

    /// The kernel of a shader that includes `list.glsl`.
    pub fn over_list(self, wide: bool, tuning: &Tuning) -> Kernel {
        self.kernel(wide, tuning).with(0, 1 << tuning.list_lane_bits())
    }
}

/// The control words, as the host last read them.
#[derive(Clone, Copy, Default)]
pub struct Control([u32; CONTROL_QUEUES as usize]);

impl Control {
    pub fn word(&self, word: u32) -> u32 {
        self.0[word as usize]
    }

    /// The longest chain of barriers inside workgroups.
    fn chain(&self) -> u32 {
        self.word(CONTROL_CHAINS).max(self.word(CONTROL_CHAINS + 1))
    }

    pub fn is_set(&self, word: u32) -> bool {
        self.word(word) != 0
    }
}

pub struct Batch<'a, 'j> {
    pub job: &'a mut Job<'j>,
    pub functions: &'a [&'a Function],
    pub counts: &'a [Counts],
    pub request: Request,
    pub layout: Layout,
    pub tuning: Tuning,
    pub wide: bool,
    pub heaps: [Span; 4],
    tiles: Vec<[u32; 2]>,
    pub queues: Queues,
    pub round: Round,
    /// Counts the dispatches of worklists.
    pub beat: u32,
    pub control: Control,
    /// What each worklist is given before the next stage goes ahead, if the job speculates.
    pub likely_beats: Option<u32>,
}

impl<'a, 'j> Batch<'a, 'j> {
    pub fn upload(
        job: &'a mut Job<'j>,
        functions: &'a [&'a Function],
        counts: &'a [Counts],
        request: Request,
        tuning: Tuning,
    ) -> Result<Self> {
        job.stage("upload")?;
        let layout = Layout::new(counts.iter().fold(Counts::default(), |sum, &counts| sum + counts), &tuning);
        let queues = Queues::new(counts, &layout, &tuning);
        let [input, value, state, scratch] = layout.heap_words;
        let mut tiles = Default::default();
        let input = job.upload_with(input, |heap| {
            write_functions(heap, functions, counts, &layout, &queues);
            tiles = write_tiles(heap, counts, &layout, tuning.swept);
        })?;
        let heaps = [input, job.buffer(value)?, job.buffer(state)?, job.buffer(scratch)?];
        job.write(heaps[Heap::Scratch as usize].slice(0, queues.control.len()), &queues.control)?;
        let wide = functions.iter().any(|function| function.has_wide_integers());
        let (round, beat, control) = Default::default();
        let likely_beats = tuning.likely_beats(counts, queues.count());
        job.speculate(
            likely_beats.map(|_| heaps[Heap::Scratch as usize].slice(CONTROL_ABANDONED as usize, 1)),
        );
        Ok(Self {
            job,
            functions,
            counts,
            request,
            layout,
            tuning,
            wide,
            heaps,
            tiles,
            queues,
            round,
            beat,
            control,
            likely_beats,
        })
    }

    /// A table with `spare` more words, one at most.
    pub fn table(&self, table: TableId, spare: usize) -> Span {
        let range = self.layout.range(table);
        self.heaps[TABLES[table as usize].heap as usize].slice(range.start, range.len() + spare)
    }

    pub fn fill(&mut self, tables: &[TableId], word: u32) -> Result<()> {
        tables.iter().try_for_each(|&table| self.job.fill(self.table(table, 1), word))
    }

    pub fn kernel(&self, shader: Shader) -> Kernel {
        shader.kernel(self.wide, &self.tuning)
    }

    /// The push constants of `heaps.glsl`. The arguments that are not given describe the round.
    pub fn parameters(&self, arguments: &[u32]) -> [u32; PARAMETERS] {
        let mut words = [0; PARAMETERS];
        words[3..7].copy_from_slice(&self.round.arguments(&self.tuning));
        words[..arguments.len()].copy_from_slice(arguments);
        words[7..].copy_from_slice(bytemuck::cast_slice(&[self.request]));
        words
    }

    /// Records commands that need nothing of each other.
    pub fn side_by_side(&mut self, record: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.job.set_side_by_side(true);
        record(self).map(|()| self.job.set_side_by_side(false))
    }

    /// Launches at least `lanes` invocations for so many `items`, in workgroups of a sweep's size.
    pub fn for_each(&mut self, kernel: Kernel, arguments: &[u32], lanes: usize, items: usize) -> Result<()> {
        let groups = lanes.div_ceil(SWEEP_LANES as usize);
        self.job
            .dispatch(kernel, &self.heaps, &self.parameters(arguments), groups)
            .map(|()| self.job.count_work(items))
    }

    /// If the job counts work, asks the device how much the last step had, whose list or queue the host does not
    /// know. The steps that a workgroup took inside it get equal shares.
    pub fn count_listed_work(&mut self) -> Result<()> {
        if !self.job.counts_work() {
            return Ok(());
        }
        let (before, steps) = (self.control, self.job.statistics.widths.len());
        let span = self.control_words(0, CONTROL_QUEUES);
        self.control.0.copy_from_slice(self.job.read(span)?);
        let inner = self.control.chain().saturating_sub(before.chain());
        let width =
            self.control.word(CONTROL_BUSY_STEPS).wrapping_sub(before.word(CONTROL_BUSY_STEPS)) / (1 + inner);
        // The download is no step of the solve.
        self.job.statistics.widths.truncate(steps);
        self.job.count_work(width as usize);
        self.job.statistics.widths.resize(steps + inner as usize, width);
        Ok(())
    }

    /// Runs a shader of `sweep.glsl` once for each instruction, node, block, edge or share.
    pub fn sweep(&mut self, shader: Shader, per: Per, option: u32) -> Result<()> {
        let list = self.tuning.swept.iter().position(|&swept| swept as usize == per as usize);
        let [first, tiles] = self.tiles[list.ok_or_else(|| Error::Internal("no such sweep".into()))?];
        self.for_each(
            self.kernel(shader).with(0, option),
            &[first, tiles],
            tiles as usize * TILE_ITEMS as usize,
            self.layout.counts.get(per),
        )
    }

    pub fn control_words(&self, first: u32, count: u32) -> Span {
        self.heaps[Heap::Scratch as usize].slice(first as usize, count as usize)
    }

    /// Runs what was recorded, and brings back `spans` and the control words.
    pub fn fetch(&mut self, spans: &[Span]) -> Result<Control> {
        let span = self.control_words(0, CONTROL_QUEUES);
        self.job.fetch(&[spans, &[span]].concat())?;
        self.control.0.copy_from_slice(self.job.words(span)?);
        match [CONTROL_OVERRUN, CONTROL_ABANDONED].map(|word| self.control.is_set(word)) {
            [true, _] => Err(Error::LoopLimit),
            [_, true] => Err(Error::Unfinished),
            _ => Ok(self.control),
        }
    }

    /// Sums a table whose spare word is zero, in place, and gives the total.
    pub fn sum(&mut self, table: TableId) -> Result<Span> {
        let span = self.table(table, 1);
        crate::kernels::exclusive_scan(self.job, span).map(|()| span.slice(span.len() - 1, 1))
    }

    /// Runs what was recorded, and gives the one word of `span`.
    pub fn read_word(&mut self, span: Span) -> Result<usize> {
        self.fetch(&[span])?;
        Ok(self.job.words(span)?[0] as usize)
    }
}

impl Drop for Batch<'_, '_> {
    fn drop(&mut self) {
        self.job.statistics.worklist_chain += u64::from(self.control.chain());
        self.job.speculate(None);
        self.job.set_side_by_side(false);
        self.heaps.into_iter().for_each(|heap| self.job.release(heap));
    }
}
