//! Writes a batch's input heap: the directory, the tiles and the functions' arrays.

use bytemuck::cast_slice;
use lv_ir::Function;

use super::counts::Counts;
use super::layout::{ENTRY_WORDS, Layout};
use super::queues::{Tuning, ring_items};
use super::tables::{
    CONTROL_GRIDS, CONTROL_PLANS_ROOM, CONTROL_QUEUES, GRID_WORDS, PLACE_WORDS, Per, QUEUE_RING,
    QUEUE_RING_ITEMS, QUEUE_WORDS, TABLES, TILE_ITEMS, TableId,
};

/// The queues of a batch, and the control words that they start with.
pub struct Queues {
    of_function: Vec<usize>,
    pub control: Vec<u32>,
}

fn queue_word(queue: usize) -> usize {
    CONTROL_QUEUES as usize + queue * QUEUE_WORDS as usize
}

impl Queues {
    pub fn new(counts: &[Counts], layout: &Layout, tuning: &Tuning) -> Self {
        let of_function = tuning.assign(counts);
        let mut items = vec![0; 1 + of_function.iter().max().unwrap_or(&0)];
        items[0] = tuning.most_dealt(&layout.counts);
        of_function.iter().zip(counts).for_each(|(&queue, counts)| items[queue] += ring_items(counts));
        let mut control = vec![0; queue_word(items.len())];
        control[CONTROL_GRIDS as usize..][..2 * GRID_WORDS as usize].fill(1);
        control[CONTROL_PLANS_ROOM as usize] = layout.range(TableId::Plans).len() as u32;
        let mut ring = layout.starts[TableId::Rings as usize];
        for (queue, items) in items.into_iter().map(usize::next_power_of_two).enumerate() {
            control[queue_word(queue) + QUEUE_RING as usize] = ring as u32;
            control[queue_word(queue) + QUEUE_RING_ITEMS as usize] = items as u32;
            ring += 2 * items;
        }
        Self { of_function, control }
    }

    pub fn count(&self) -> usize {
        (self.control.len() - queue_word(0)) / QUEUE_WORDS as usize
    }
}

/// Writes the directory and the arrays.
pub fn write_functions(
    heap: &mut [u32],
    functions: &[&Function],
    counts: &[Counts],
    layout: &Layout,
    queues: &Queues,
) {
    let mut before = Counts::default();
    for (number, (function, &counts)) in functions.iter().zip(counts).enumerate() {
        let bases: [_; TABLES.len()] =
            std::array::from_fn(|index| layout.starts[index] + before.words(index));
        let queue = queue_word(queues.of_function[number]);
        let place: [_; PLACE_WORDS.len()] = [
            before.get(Per::Block) as u32,
            before.get(Per::Edge) as u32,
            queue as u32,
            queues.control[queue + QUEUE_RING as usize],
            queues.control[queue + QUEUE_RING_ITEMS as usize],
        ];
        let mut put = |at: usize, words: &[u32]| heap[at..at + words.len()].copy_from_slice(words);
        let entry = number * ENTRY_WORDS;
        put(entry, &bases.map(|base| base as u32));
        put(entry + bases.len(), &place);
        put(entry + bases.len() + place.len(), cast_slice(&[function.shape()]));
        put(bases[TableId::Nodes as usize], cast_slice(&function.nodes));
        put(bases[TableId::Operands as usize], cast_slice(&function.operands));
        put(bases[TableId::Details as usize], cast_slice(&function.details));
        put(bases[TableId::Blocks as usize], cast_slice(&function.blocks));
        put(bases[TableId::Edges as usize], cast_slice(&function.edges));
        put(bases[TableId::Incoming as usize], cast_slice(&function.incoming));
        before = before + counts;
    }
}

/// Writes the tiles of each kind of sweep, and gives each list's first word and length.
pub fn write_tiles(heap: &mut [u32], counts: &[Counts], layout: &Layout, swept: &[Per]) -> Vec<[u32; 2]> {
    let mut end = layout.tiles;
    let write = |&per| {
        let start = end;
        for (number, counts) in (0..).zip(counts) {
            let items = counts.get(per) as u32;
            for first in (0..items).step_by(TILE_ITEMS as usize) {
                let last = (items - first).min(TILE_ITEMS) - 1;
                heap[end..end + 2].copy_from_slice(&[number * TILE_ITEMS + last, first]);
                end += 2;
            }
        }
        [start as u32, (end - start) as u32 / 2]
    };
    swept.iter().map(write).collect()
}
