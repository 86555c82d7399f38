//! How large a batch's tables are, and where they lie.

use std::ops::Range;

use lv_ir::Shape;

use super::counts::Counts;
use super::queues::Tuning;
use super::rounds::CONTROL_END;
use super::tables::{CONTROL_QUEUES, Heap, PLACE_WORDS, Per, Phase, TABLES, TableId};
use crate::kernels::graph_footprint;
use crate::{Span, footprint};

pub const ENTRY_WORDS: usize =
    (TABLES.len() + PLACE_WORDS.len() + size_of::<Shape>() / 4).next_multiple_of(4);

/// What a sweep can visit.
pub const SWEPT: [Per; 5] = [Per::Instruction, Per::Node, Per::Block, Per::Edge, Per::Share];

/// Where everything lies, in words.
pub struct Layout {
    pub counts: Counts,
    pub heap_words: [usize; 4],
    /// The first word of each table in its heap.
    pub starts: [usize; TABLES.len()],
    /// The first word of the lists of tiles, which follow the directory.
    pub tiles: usize,
    plans_end: usize,
}

impl Layout {
    pub fn new(counts: Counts, tuning: &Tuning) -> Self {
        let functions = counts.get(Per::Function);
        let tiles = functions * ENTRY_WORDS;
        let input = tiles + tuning.swept.iter().map(|&per| 2 * counts.most_tiles(per)).sum::<usize>();
        let mut heap_words = [input, 0, 0, CONTROL_END];
        let mut starts = [0; TABLES.len()];
        let mut place = |index: usize, end: &mut usize| {
            starts[index] = end.next_multiple_of(Span::ALIGNMENT);
            // A scan leaves its total in one more word. A round's items stay in their ring while it runs.
            let spare = if index == TableId::Rings as usize { 4 * tuning.most_dealt(&counts) } else { 1 };
            *end = starts[index] + counts.words(index) + spare;
        };
        let tables = || TABLES.iter().enumerate();
        for (index, table) in tables().filter(|(_, table)| table.phase == Phase::Always) {
            place(index, &mut heap_words[table.heap as usize]);
        }
        let mut phase_ends = [heap_words; Phase::Plans as usize + 1];
        let is_needed = |phase| phase != Phase::Always && (phase != Phase::Local || tuning.is_local);
        for (index, table) in tables().filter(|(_, table)| is_needed(table.phase)) {
            let end = &mut phase_ends[table.phase as usize][table.heap as usize];
            place(index, end);
            // No real plan comes near its bound, so a function is not refused for that.
            if index == TableId::Plans as usize && functions == 1 {
                *end = tuning.most_heap_words.max(*end - counts.words(index)).min(*end);
            }
            heap_words[table.heap as usize] = heap_words[table.heap as usize].max(*end);
        }
        let plans_end = phase_ends[Phase::Plans as usize][Heap::Scratch as usize] - 1;
        Self {
            counts,
            heap_words: heap_words.map(|words| words.next_multiple_of(4)),
            starts,
            tiles,
            plans_end,
        }
    }

    /// The words of a table in its heap.
    pub fn range(&self, table: TableId) -> Range<usize> {
        let start = self.starts[table as usize];
        match table {
            TableId::Plans => start..self.plans_end,
            _ => start..start + self.counts.words(table as usize),
        }
    }

    /// The most bytes of buffers that solving the batch takes.
    pub fn footprint(&self, staged: bool) -> u64 {
        let count = |per| self.counts.get(per);
        let graph = graph_footprint(count(Per::Block), count(Per::Edge), count(Per::Function));
        // Sorting takes three buffers like its keys, and a scan less than one.
        let sorting = 4 * footprint(count(Per::Instruction));
        let staging = self.heap_words[Heap::Input as usize].max(self.range(TableId::Plans).len());
        let staging = if staged { footprint(staging) } else { 0 };
        let schedule = footprint(self.range(TableId::Schedule).len());
        let reports = [TableId::Followed, TableId::Tally].map(|table| footprint(self.range(table).len()));
        let reports: u64 = if staged { reports.iter().sum() } else { 0 };
        let flags = 4 * footprint(CONTROL_QUEUES as usize);
        self.heap_words.into_iter().map(footprint).sum::<u64>()
            + graph.max(sorting).max(staging).max(schedule)
            + reports
            + flags
    }

    pub fn largest_buffer_bytes(&self) -> u64 {
        self.heap_words.into_iter().max().unwrap_or(0) as u64 * 4
    }
}
