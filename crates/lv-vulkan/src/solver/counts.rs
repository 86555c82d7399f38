//! The sizes that the tables grow with.

use std::ops::Add;

use lv_ir::Function;

use super::tables::{COUNTS, Per, SHARE_ITEMS, TABLES, TILE_ITEMS};

const RECORD_WORDS: [usize; TABLES.len()] = include!(concat!(env!("OUT_DIR"), "/record_words.rs"));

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
    pub fn most_tiles(&self, per: Per) -> usize {
        self.get(per) / TILE_ITEMS as usize + self.get(Per::Function)
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] + other.0[index]))
    }
}
