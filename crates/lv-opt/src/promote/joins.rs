//! Finds the blocks in which different writes of a part meet, on their way to a read.

use std::ops::Range;

use lv_ir::{BlockId, Dominators, Function, Table};

use super::frontiers::Frontiers;
use super::parts::Parts;
use super::survey::{ObjectId, Place, Survey};

const END: u32 = u32::MAX;

/// Where a part is written, and where it is read before its block has written it.
#[derive(Clone, Copy)]
struct Life {
    /// The first block in preorder that writes it.
    first_writer: BlockId,
    last_writer: BlockId,
    /// A list of them all.
    writers: u32,
    /// The least and the greatest preorder number of a reader.
    first_read: u32,
    last_read: u32,
    /// The last reader in the function's order.
    last_reader: BlockId,
}

/// A part that may need a PHI.
#[derive(Clone, Copy)]
pub struct Join {
    pub object: ObjectId,
    pub part: u32,
    /// Another of the same block.
    pub next: u32,
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Joins {
    pub tree: Dominators,
    pub preorder: Vec<BlockId>,
    pub all: Table<u32, Join>,
    pub first: Table<BlockId, u32>,
    first_uses: Table<BlockId, u32>,
    lives: Table<u32, Life>,
    writers: Table<u32, (BlockId, u32)>,
    /// No path from a block leads to one before this.
    earliest: Table<BlockId, BlockId>,
    frontiers: Frontiers,
    /// The last part for which a block was queued.
    queued: Table<BlockId, u32>,
    queue: Vec<BlockId>,
}

impl Joins {
    pub fn run(&mut self, function: &Function, survey: &Survey, parts: &Parts) {
        self.tree.compute_for(function);
        self.preorder.clear();
        self.preorder.resize(self.tree.size(BlockId::ENTRY) as usize, BlockId::ENTRY);
        for b in function.blocks.ids().filter(|&b| self.tree.reaches(b)) {
            self.preorder[self.tree.order(b) as usize] = b;
        }
        self.first_uses.clear();
        let mut uses = 0;
        for block in function.blocks.iter() {
            self.first_uses.push(uses as u32);
            uses += survey.uses[uses..].iter().take_while(|it| it.node <= block.terminator).count();
        }
        self.first_uses.push(uses as u32);
        self.all.clear();
        self.first.reset(function.blocks.count(), END);
        if function.blocks.iter().any(|block| block.incoming > 1) {
            self.find_lives(survey, parts);
            self.find_earliest(function);
            self.frontiers.compute(function, &self.tree, &self.preorder);
            self.queued.reset(function.blocks.count(), END);
            for (object, id) in survey.objects.iter().zip(survey.objects.ids()) {
                (object.first_part..object.first_part + object.parts).for_each(|part| self.place(id, part));
            }
        }
    }

    /// Which of the survey's uses are in block `b`.
    #[inline]
    pub fn uses_of(&self, b: BlockId) -> Range<usize> {
        self.first_uses[b] as usize..self.first_uses[b + 1] as usize
    }

    fn find_lives(&mut self, survey: &Survey, parts: &Parts) {
        let (none, entry) = (BlockId::NONE, BlockId::ENTRY);
        let unused = Life {
            first_writer: none,
            last_writer: none,
            writers: END,
            first_read: END,
            last_read: 0,
            last_reader: entry,
        };
        self.lives.reset(parts.all.count(), unused);
        self.writers.clear();
        for (&b, number) in self.preorder.iter().zip(0..) {
            for it in survey.uses[self.uses_of(b)].iter().filter(|it| it.size != 0) {
                let within = |place: Place| match survey.promotes(place) {
                    true => parts.within(&survey.objects[place.object], place.offset, it.size),
                    false => 0..0,
                };
                for part in within(if it.has_gaps { it.to } else { it.from }) {
                    let life = &mut self.lives[part];
                    if life.last_writer != b && !parts.all[part].is_in_memory {
                        (life.first_read, life.last_read) = (life.first_read.min(number), number);
                        life.last_reader = life.last_reader.max(b);
                    }
                }
                for part in within(it.to) {
                    let life = &mut self.lives[part];
                    if life.last_writer.is_none() {
                        life.first_writer = b;
                    }
                    if std::mem::replace(&mut life.last_writer, b) != b {
                        life.writers = self.writers.add((b, life.writers));
                    }
                }
            }
        }
    }

    fn find_earliest(&mut self, function: &Function) {
        self.earliest.reset(function.blocks.count(), BlockId::NONE);
        let mut earliest = BlockId::NONE;
        for b in function.blocks.ids().rev().filter(|&b| self.tree.reaches(b)) {
            let edges = function.edges_of(&function.blocks[b]);
            earliest = edges.iter().fold(earliest.min(b), |earliest, edge| earliest.min(edge.to));
            self.earliest[b] = earliest;
        }
        for b in function.blocks.ids().filter(|&b| self.tree.reaches(b)) {
            self.earliest[b] = self.earliest[self.earliest[b]];
        }
    }

    /// The iterated frontier of the writers, less the blocks from which no read can see the part.
    fn place(&mut self, object: ObjectId, part: u32) {
        let (life, tree) = (self.lives[part], &self.tree);
        if life.first_read == END || life.writers == END {
            return;
        }
        let start = tree.order(life.first_writer);
        let dominates_reads =
            start < life.first_read && life.last_read - start < tree.size(life.first_writer);
        let scope = if dominates_reads { life.first_writer } else { BlockId::ENTRY };
        let matters = |b| b != scope && tree.dominates(scope, b) && self.earliest[b] <= life.last_reader;
        let mut next = life.writers;
        while let Some(&(b, earlier)) = self.writers.get(next as usize) {
            if matters(b) {
                self.queued[b] = part;
                self.queue.push(b);
            }
            next = earlier;
        }
        while let Some(b) = self.queue.pop() {
            self.frontiers.search(tree, b, |join| {
                let is_known = self.all.get(self.first[join] as usize).is_some_and(|it| it.part == part);
                if !is_known && matters(join) {
                    self.first[join] = self.all.add(Join { object, part, next: self.first[join] });
                    if std::mem::replace(&mut self.queued[join], part) != part {
                        self.queue.push(join);
                    }
                }
            });
        }
        self.frontiers.restore();
    }
}
