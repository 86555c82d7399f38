//! Dominance frontiers in linear memory. Lists of them can be quadratic.
//!
//! The edges lie in the preorder of their sources, so those that leave what a block dominates are a range. An edge's
//! key is below the block's number if the block does not strictly dominate its target, and no earlier edge of the
//! range has that target. A tree of least keys finds those edges.

use lv_ir::{BlockId, Dominators, Function, Table, span};

/// A search that finds more than these hides them from the next, so that nested blocks do not find them again.
const FEW: usize = 8;

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Frontiers {
    /// By preorder number.
    first_edges: Table<u32, u32>,
    targets: Table<u32, BlockId>,
    /// A binary heap, whose second half has the edges' keys.
    least: Table<u32, u32>,
    keys: Table<BlockId, u32>,
    stack: Vec<u32>,
    found: Vec<(u32, u32)>,
}

impl Frontiers {
    pub fn compute(&mut self, function: &Function, tree: &Dominators, preorder: &[BlockId]) {
        self.first_edges.clear();
        self.targets.clear();
        self.least.clear();
        self.keys.reset(function.blocks.count(), 0);
        for (&b, number) in preorder.iter().zip(0..) {
            self.first_edges.push(self.targets.end());
            for edge in function.edges_of(&function.blocks[b]) {
                let parent: BlockId = tree.parent(edge.to);
                if parent != b && self.keys[edge.to] != number {
                    self.targets.push(edge.to);
                    self.least
                        .push(std::mem::replace(&mut self.keys[edge.to], number).max(tree.order(parent)));
                }
            }
        }
        self.first_edges.push(self.targets.end());
        self.least.extend_from_within(..);
        (1..self.targets.count()).rev().for_each(|at| self.update(at));
    }

    fn update(&mut self, at: u32) {
        self.least[at] = self.least[2 * at].min(self.least[2 * at + 1]);
    }

    fn set_key(&mut self, leaf: u32, key: u32) {
        self.least[leaf] = key;
        span(1_u32, leaf.ilog2()).for_each(|height| self.update(leaf >> height));
    }

    /// Calls `visit` with the frontier of block `b`. It may leave out what was found since [`Self::restore`].
    #[inline]
    pub fn search(&mut self, tree: &Dominators, b: BlockId, mut visit: impl FnMut(BlockId)) {
        let (number, leaves, known) = (tree.order(b), self.targets.count(), self.found.len());
        let (mut low, mut high) =
            (leaves + self.first_edges[number], leaves + self.first_edges[number + tree.size(b)]);
        while low < high {
            self.stack.extend((low % 2 == 1 && self.least[low] < number).then_some(low));
            self.stack.extend((high % 2 == 1 && self.least[high - 1] < number).then_some(high - 1));
            (low, high) = (low.div_ceil(2), high / 2);
        }
        while let Some(at) = self.stack.pop() {
            if at >= leaves {
                visit(self.targets[at - leaves]);
                self.found.push((at, self.least[at]));
            } else {
                self.stack
                    .extend([2 * at, 2 * at + 1].into_iter().filter(|&child| self.least[child] < number));
            }
        }
        if self.found.len() - known <= FEW {
            self.found.truncate(known);
        }
        (known..self.found.len()).for_each(|k| self.set_key(self.found[k].0, u32::MAX));
    }

    pub fn restore(&mut self) {
        while let Some((leaf, key)) = self.found.pop() {
            self.set_key(leaf, key);
        }
    }
}
