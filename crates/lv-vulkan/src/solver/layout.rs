//! How large a batch's tables are, and where they lie.

use std::ops::{Add, Range};

use lv_ir::{Function, Shape};

use super::lists::CONTROL_END;
use super::queues::Tuning;
use super::tables::{
    CONTROL_QUEUES, COUNTS, Heap, PLACE_WORDS, Per, Phase, SHARE_ITEMS, TABLES, TILE_ITEMS, TableId,
};
use crate::kernels::graph_footprint;
use crate::{Span, footprint};

const RECORD_WORDS: [usize; TABLES.len()] = include!(concat!(env!("OUT_DIR"), "/record_words.rs"));
pub const ENTRY_WORDS: usize =
    (TABLES.len() + PLACE_WORDS.len() + size_of::<Shape>() / 4).next_multiple_of(4);

/// What a sweep can visit.
pub const SWEPT: [Per; 5] = [Per::Instruction, Per::Node, Per::Block, Per::Edge, Per::Share];

/// The sizes of one function, or the sums over several.
#[derive(Clone, Copy, Default)]
pub struct Counts([usize; COUNTS]);

impl Counts {
    pub fn of(function: &Function) -> Self {
        let shape = function.shape();
        let arguments = function.blocks.iter().map(|block| block.phis as usize * block.incoming as usize);
        let mut counts = [0; COUNTS];
        for (per, count) in [
            (Per::Function, 1),
            (Per::Instruction, shape.instructions),
            (Per::Node, shape.nodes),
            (Per::Operand, shape.operands),
            (Per::Detail, function.details.count()),
            (Per::Block, shape.blocks),
            (Per::Edge, shape.edges),
            (Per::Slot, shape.slots),
            (Per::Fact, shape.facts),
            (Per::Select, shape.selects),
            (Per::RowWord, shape.rows),
            (Per::Step, shape.steps),
            (Per::Share, (shape.edges + shape.instructions) / SHARE_ITEMS + 1),
        ] {
            counts[per as usize] = count as usize;
        }
        counts[Per::PhiArgument as usize] = arguments.sum();
        Self(counts)
    }

    pub fn get(&self, per: Per) -> usize {
        self.0[per as usize]
    }

    /// The words that these functions take of the table at `index`.
    pub fn words(&self, index: usize) -> usize {
        RECORD_WORDS[index]
            * TABLES[index].records.iter().map(|&(factor, per)| factor * self.get(per)).sum::<usize>()
    }

    /// The most tiles that a sweep takes: each function's last may be partial.
    fn most_tiles(&self, per: Per) -> usize {
        self.get(per) / TILE_ITEMS as usize + self.get(Per::Function)
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] + other.0[index]))
    }
}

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
        let input = tiles + SWEPT.iter().map(|&per| 2 * counts.most_tiles(per)).sum::<usize>();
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
