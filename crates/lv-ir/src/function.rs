//! One function as arrays.

use std::ops;

use crate::op;
use crate::records::{Block, Edge, NONE, Node, Range, Shape, block_traits, function_traits, traits, ty};

/// The most nodes, and the most edges, in one function. Its operands may be eight times as many.
pub const MAX_NODES: usize = 1 << 26;

/// The snapshot of one function.
///
/// Blocks are in reverse postorder, with those that the entry cannot reach last, and instructions are in
/// block order. So an operand comes before its user, except in rows and in unreachable code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Function {
    /// The instructions, then the literals false and true, then the other values that are used.
    pub nodes: Vec<Node>,
    /// The nodes' operands, then the edges' rows.
    pub operands: Vec<u32>,
    /// Literal values and declared ranges.
    pub ranges: Vec<Range>,
    /// The blocks; the first is the entry.
    pub blocks: Vec<Block>,
    /// The edges, by source.
    pub edges: Vec<Edge>,
    /// The edges' indices, by target and then ascending.
    pub incoming: Vec<u32>,
    /// How many nodes are [`op::ASSUME`].
    pub assumes: u32,
    /// How many nodes are [`op::PHI`].
    pub phis: u32,
    /// Bits from [`function_traits`].
    pub traits: u32,
}

impl Function {
    /// Empties the function and keeps its memory.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.operands.clear();
        self.ranges.clear();
        self.blocks.clear();
        self.edges.clear();
        self.incoming.clear();
        (self.assumes, self.phis, self.traits) = (0, 0, 0);
    }

    /// How many instructions it has.
    pub fn instructions(&self) -> u32 {
        self.blocks.last().map_or(0, |last| last.terminator + 1)
    }

    /// Its sizes, and those of the tables that solving it takes.
    pub fn shape(&self) -> Shape {
        let (instructions, blocks) = (self.instructions(), self.blocks.len() as u32);
        Shape {
            instructions,
            nodes: self.nodes.len() as u32,
            operands: self.operands.len() as u32,
            blocks,
            edges: self.edges.len() as u32,
            traits: self.traits,
            slots: (instructions + instructions / 2).next_power_of_two(),
            facts: 4 * (blocks + self.assumes),
            selects: 1 + blocks.min(4 * self.phis),
            rows: 16 * self.phis + 2 * blocks,
        }
    }

    /// Whether any integer that is evaluated has more than 32 bits.
    pub fn has_wide_integers(&self) -> bool {
        self.nodes.iter().any(|node| (33..=ty::WIDEST).contains(&node.ty))
    }

    /// The operands of `node`.
    pub fn operands_of(&self, node: &Node) -> &[u32] {
        &self.operands[node.first as usize..][..node.count as usize]
    }

    /// The indices of the edges that enter `block`.
    pub fn incoming_of(&self, block: &Block) -> &[u32] {
        &self.incoming[block.first_incoming as usize..][..block.incoming as usize]
    }

    /// Derives `incoming`, the blocks' ranges in it, and the loop trait from `edges`.
    pub fn index_edges(&mut self) {
        for block in &mut self.blocks {
            block.incoming = 0;
        }
        self.traits &= !function_traits::HAS_LOOPS;
        for edge in &self.edges {
            self.blocks[edge.to as usize].incoming += 1;
            if edge.to <= edge.from {
                self.traits |= function_traits::HAS_LOOPS;
            }
        }
        let mut end = 0;
        for block in &mut self.blocks {
            end += block.incoming;
            block.first_incoming = end;
        }
        self.incoming.clear();
        self.incoming.resize(self.edges.len(), 0);
        for (index, edge) in self.edges.iter().enumerate().rev() {
            let block = &mut self.blocks[edge.to as usize];
            block.first_incoming -= 1;
            self.incoming[block.first_incoming as usize] = index as u32;
        }
    }

    /// Forbids erasing any block, or the edge to any landing pad.
    pub fn keep_every_block(&mut self) {
        for block in &mut self.blocks {
            block.traits |= block_traits::ADDRESS_TAKEN;
            self.nodes[block.terminator as usize].traits &= !traits::CANNOT_UNWIND;
        }
    }

    /// Forbids every change to the instructions from `first` on, and to the blocks that they end.
    pub fn pin_from(&mut self, first: u32) {
        if self.traits & function_traits::REFUSES_POISON != 0 {
            self.keep_every_block();
        }
        let instructions = self.instructions() as usize;
        for node in &mut self.nodes[first as usize..instructions] {
            node.traits = node.traits & (traits::CLOBBERS | traits::MIRRORED) | traits::PINNED;
            node.range = NONE;
            node.op = match node.op {
                op::PHI | op::ASSUME => node.op,
                op::JUMP..=op::EXIT => op::EXIT,
                _ => op::OTHER,
            };
        }
    }
}

impl Block {
    /// The indices of the edges that leave it.
    pub fn outgoing(&self) -> ops::Range<usize> {
        self.first_edge as usize..(self.first_edge + self.edges) as usize
    }
}
