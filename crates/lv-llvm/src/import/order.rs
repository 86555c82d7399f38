//! Puts blocks in reverse postorder.

use super::listing::Listing;

const NONE: u32 = u32::MAX;

#[derive(Default)]
pub struct BlockOrder {
    /// Positions in the listing: the reachable blocks in reverse postorder, then the others.
    pub order: Vec<u32>,
    /// How many are reachable.
    pub reached: usize,
    /// By LLVM's block number: the index in `order`.
    pub index_of: Vec<u32>,
    /// By LLVM's block number: the position in the listing, until the walk has found the block.
    unvisited: Vec<u32>,
    /// A block's position, and how many of its successors are still to try.
    stack: Vec<(u32, u32)>,
}

impl BlockOrder {
    pub fn compute(&mut self, listing: &Listing) {
        self.unvisited.resize(listing.block_numbers, NONE);
        self.index_of.resize(listing.block_numbers, NONE);
        for (block, position) in listing.blocks.iter().zip(0..) {
            self.unvisited[block.number as usize] = position;
        }
        self.order.clear();
        self.discover(listing, listing.blocks[0].number);
        // The last successor goes first, which leaves the first one first in the result.
        while let Some((position, remaining)) = self.stack.last_mut() {
            if *remaining == 0 {
                self.order.push(*position);
                self.stack.pop();
            } else {
                *remaining -= 1;
                let successors = listing.successors_of(&listing.blocks[*position as usize]);
                let next = successors[*remaining as usize].block;
                self.discover(listing, next);
            }
        }
        self.order.reverse();
        self.reached = self.order.len();
        if self.order.len() < listing.blocks.len() {
            let positions = listing.blocks.iter().map(|block| self.unvisited[block.number as usize]);
            self.order.extend(positions.filter(|&position| position != NONE));
        }
        for (&position, index) in self.order.iter().zip(0..) {
            self.index_of[listing.blocks[position as usize].number as usize] = index;
        }
    }

    #[inline]
    fn discover(&mut self, listing: &Listing, number: u32) {
        let position = std::mem::replace(&mut self.unvisited[number as usize], NONE);
        if let Some(block) = listing.blocks.get(position as usize) {
            self.stack.push((position, listing.successors_of(block).len() as u32));
        }
    }
}
