//! Functions that are on the device together, and the two ways of running a kernel over them.

use lv_ir::{Function, Request};

use super::layout::{Counts, Layout, SWEPT};
use super::queues::{MOST_BEATS, MOST_LOCAL_STEPS, MOST_ROUND_STEPS, Tuning};
use super::tables::{
    CONTROL_ABANDONED, CONTROL_BUSY_STEPS, CONTROL_CHAINS, CONTROL_GRID, CONTROL_OVERRUN, CONTROL_QUEUES,
    CONTROL_STEPS, CONTROL_UNFINISHED, Heap, Per, SWEEP_LANES, TABLES, TableId,
};
use super::upload::{Queues, write_functions, write_tiles};
use crate::{Error, Job, Kernel, Result, Span};

/// A worklist takes a few steps for each node, operand and edge. One that takes this many goes in circles.
const MOST_STEPS_PER_ITEM: usize = 1024;

/// The variants of one of `shaders/solver`: plain, wide, for software devices, and both.
#[derive(Clone, Copy)]
pub struct Shader(pub [&'static str; 4]);

macro_rules! shader {
    ($name:literal) => {
        $crate::solver::batch::Shader([
            concat!("solver/", $name),
            concat!("solver/", $name, ".wide"),
            concat!("solver/", $name, ".software"),
            concat!("solver/", $name, ".wide.software"),
        ])
    };
}
pub(super) use shader;

impl Shader {
    pub fn kernel(self, wide: bool, tuning: &Tuning) -> Kernel {
        let kernel = Kernel::named(self.0[usize::from(wide) + 2 * usize::from(tuning.flattened)]);
        if tuning.flattened { kernel.through_quads() } else { kernel }
    }

    /// The kernel of a shader that includes `worklist.glsl`.
    pub fn worklist(self, wide: bool, tuning: &Tuning) -> Kernel {
        self.kernel(wide, tuning).with(0, tuning.lanes).with(1, tuning.fences.into())
    }
}

/// The control words, as the host last read them.
#[derive(Clone, Copy, Default)]
pub struct Control([u32; CONTROL_QUEUES as usize]);

impl Control {
    pub fn word(&self, word: u32) -> u32 {
        self.0[word as usize]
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
    tuning: Tuning,
    wide: bool,
    heaps: [Span; 4],
    tiles: [[u32; 2]; SWEPT.len()],
    queues: Queues,
    /// Counts the local dispatches.
    beat: u32,
    control: Control,
    /// What each worklist is given before the next stage goes ahead, if the job speculates.
    likely_beats: Option<u32>,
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
            tiles = write_tiles(heap, counts, &layout);
        })?;
        let heaps = [input, job.buffer(value)?, job.buffer(state)?, job.buffer(scratch)?];
        job.write(heaps[Heap::Scratch as usize].slice(0, queues.control.len()), &queues.control)?;
        let wide = functions.iter().any(|function| function.has_wide_integers());
        let (beat, control) = Default::default();
        let likely_beats = tuning.likely_beats(counts, queues.count() - 1).filter(|_| !queues.has_general());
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

    /// The push constants of `heaps.glsl`.
    fn parameters(&self, arguments: &[u32]) -> Vec<u32> {
        let mut words = arguments.to_vec();
        words.resize(7, 0);
        words.extend(bytemuck::cast_slice::<_, u32>(&[self.request]));
        words
    }

    /// Launches at least `items` invocations, in workgroups of a sweep's size.
    pub fn for_each(&mut self, kernel: Kernel, arguments: &[u32], items: usize) -> Result<()> {
        self.job.dispatch(
            kernel,
            &self.heaps,
            &self.parameters(arguments),
            items.div_ceil(SWEEP_LANES as usize),
        )
    }

    /// Runs a shader of `sweep.glsl` once for each instruction, node, block or edge.
    pub fn sweep(&mut self, shader: Shader, per: Per, option: u32) -> Result<()> {
        let list = SWEPT.iter().position(|&swept| swept as usize == per as usize);
        let [first, tiles] = self.tiles[list.ok_or_else(|| Error::Internal("no such sweep".into()))?];
        self.for_each(
            self.kernel(shader),
            &[first, tiles, option],
            tiles as usize * super::tables::TILE_ITEMS as usize,
        )
    }

    /// Has a shader of `worklist.glsl` empty the queues before any later command.
    pub fn drain(&mut self, shader: Shader, option: u32) -> Result<()> {
        let Some(beats) = self.likely_beats else { return self.drain_now(shader, option).map(drop) };
        self.record_beats(shader, option, beats)?;
        self.job.expect_below(self.control_words(CONTROL_UNFINISHED, 1), self.beat)
    }

    /// Runs a shader of `worklist.glsl` until the queues are empty.
    pub fn drain_now(&mut self, shader: Shader, option: u32) -> Result<Control> {
        let items = [Per::Node, Per::Operand, Per::Edge].map(|per| self.layout.counts.get(per));
        let mut steps_left = MOST_STEPS_PER_ITEM * items.iter().sum::<usize>();
        let mut beats = self.likely_beats.unwrap_or(2);
        loop {
            let steps_before = self.control.word(CONTROL_STEPS);
            self.record_beats(shader, option, beats)?;
            let control = self.fetch(&[])?;
            if control.word(CONTROL_UNFINISHED) != self.beat {
                return Ok(control);
            }
            let steps = control.word(CONTROL_STEPS).wrapping_sub(steps_before) as usize;
            if steps == 0 || steps > steps_left {
                return Err(Error::NoProgress(self.job.current_stage()));
            }
            steps_left -= steps;
            beats = MOST_BEATS.min(2 * beats);
        }
    }

    fn record_beats(&mut self, shader: Shader, option: u32, beats: u32) -> Result<()> {
        let Tuning { most_trips, general_backlog, .. } = self.tuning;
        let kernel = shader.worklist(self.wide, &self.tuning);
        let most_dealt = self.tuning.most_dealt(&self.layout.counts) as u32;
        for _ in 0..beats {
            self.beat += 1;
            let limits =
                |round, steps| [round, self.beat, steps, most_trips, general_backlog, most_dealt, option];
            let local = self.parameters(&limits(0, MOST_LOCAL_STEPS));
            let round = self.parameters(&limits(1, MOST_ROUND_STEPS));
            self.job.dispatch(kernel, &self.heaps, &local, self.queues.count())?;
            if self.queues.has_general() {
                self.job.dispatch_indirect(
                    kernel,
                    &self.heaps,
                    &round,
                    self.control_words(CONTROL_GRID, 3),
                )?;
            }
        }
        Ok(())
    }

    fn control_words(&self, first: u32, count: u32) -> Span {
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
        let word = |word| u64::from(self.control.word(word));
        let statistics = &mut self.job.statistics;
        statistics.worklist_chain += (0..3).map(|index| word(CONTROL_CHAINS + index)).max().unwrap_or(0);
        statistics.lanes = self.tuning.lanes;
        statistics.worklist_steps += word(CONTROL_STEPS);
        statistics.busy_lane_steps += word(CONTROL_BUSY_STEPS);
        self.job.speculate(None);
        self.heaps.into_iter().for_each(|heap| self.job.release(heap));
    }
}
