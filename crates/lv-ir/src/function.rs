//! One function as arrays.

use crate::{
    Block, BlockId, BlockTraits, Detail, DetailId, Edge, EdgeId, FunctionTraits, Node, NodeId, Op, Shape,
    SlotId, Table, Traits, Type, Word, span,
};

/// The most nodes, and the most edges, in one function. Its operands may be eight times as many.
pub const MAX_NODES: usize = 1 << 26;

/// The snapshot of one function.
///
/// Blocks are in reverse postorder, with those that the entry cannot reach last, and instructions are in
/// block order. So an operand comes before its user, except in rows and in unreachable code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// The instructions, then the literals false and true, then the other values that are used.
    pub nodes: Table<NodeId, Node>,
    /// The nodes' operands, then the edges' rows.
    pub operands: Table<SlotId, NodeId>,
    /// What is declared about nodes. The first is [`Detail::BLANK`].
    pub details: Table<DetailId, Detail>,
    /// The blocks; the first is the entry.
    pub blocks: Table<BlockId, Block>,
    /// The edges, by source.
    pub edges: Table<EdgeId, Edge>,
    /// The edges' indices, by target and then ascending.
    pub incoming: Table<u32, EdgeId>,
    /// How many nodes are [`Op::Assume`].
    pub assumes: u32,
    /// How many nodes are [`Op::Phi`].
    pub phis: u32,
    /// What is special about it.
    pub traits: FunctionTraits,
}

/// Names one state of one function of a run, so that a backend which has it need not be sent it again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision {
    /// The function's index.
    pub function: u32,
    /// Grows whenever the function may have changed.
    pub number: u32,
}

impl Default for Function {
    fn default() -> Self {
        let (nodes, operands, blocks, edges, incoming, traits) = Default::default();
        let details = vec![Detail::BLANK].into();
        Self { nodes, operands, details, blocks, edges, incoming, assumes: 0, phis: 0, traits }
    }
}

impl Function {
    /// Empties the function and keeps its memory.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.operands.clear();
        self.details.truncate(1);
        self.blocks.clear();
        self.edges.clear();
        self.incoming.clear();
        (self.assumes, self.phis, self.traits) = (0, 0, FunctionTraits::empty());
    }

    /// Makes it a copy of `other` in its own memory, which a derived `clone_from` would give up.
    pub fn copy_from(&mut self, other: &Self) {
        self.nodes.clone_from(&other.nodes);
        self.operands.clone_from(&other.operands);
        self.details.clone_from(&other.details);
        self.blocks.clone_from(&other.blocks);
        self.edges.clone_from(&other.edges);
        self.incoming.clone_from(&other.incoming);
        (self.assumes, self.phis, self.traits) = (other.assumes, other.phis, other.traits);
    }

    /// How many instructions it has.
    pub fn instructions(&self) -> u32 {
        self.blocks.last().map_or(0, |last| last.terminator.0 + 1)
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
            selects: 1 + (2 * blocks).min(4 * self.phis),
            rows: 16 * self.phis + 4 * blocks,
            steps: 4 + 3 * blocks + 2 * self.edges.count(),
        }
    }

    /// Whether any integer that is evaluated has more than 32 bits.
    pub fn has_wide_integers(&self) -> bool {
        self.nodes.iter().any(|node| node.ty.width() > 32)
    }

    /// The bits of node `v`, if it is a literal.
    #[inline]
    pub fn literal(&self, v: NodeId) -> Option<Word> {
        let node = &self.nodes[v];
        (node.op == Op::Literal).then(|| self.details[node.detail].low)
    }

    /// The operands of `node`.
    #[inline]
    pub fn operands_of(&self, node: &Node) -> &[NodeId] {
        self.operands.run(node.first, node.count)
    }

    /// The edges that leave `block`.
    #[inline]
    pub fn edges_of(&self, block: &Block) -> &[Edge] {
        self.edges.run(block.first_edge, block.edges)
    }

    /// The arguments of `edge`.
    #[inline]
    pub fn row_of(&self, edge: &Edge) -> &[NodeId] {
        self.operands.run(edge.row, self.blocks[edge.to].phis)
    }

    /// The terminator of block `b`.
    #[inline]
    pub fn terminator_of(&self, b: BlockId) -> &Node {
        &self.nodes[self.blocks[b].terminator]
    }

    /// The indices of the edges that enter `block`.
    #[inline]
    pub fn incoming_of(&self, block: &Block) -> &[EdgeId] {
        self.incoming.run(block.first_incoming, block.incoming)
    }

    /// Derives `incoming`, the blocks' ranges in it, and the loop trait from `edges`.
    pub fn index_edges(&mut self) {
        for block in self.blocks.iter_mut() {
            block.incoming = 0;
        }
        self.traits &= !FunctionTraits::HAS_LOOPS;
        for edge in self.edges.iter() {
            self.blocks[edge.to].incoming += 1;
            if edge.to <= edge.from {
                self.traits |= FunctionTraits::HAS_LOOPS;
            }
        }
        let mut end = 0;
        for block in self.blocks.iter_mut() {
            end += block.incoming;
            block.first_incoming = end;
        }
        self.incoming.reset(self.edges.count(), EdgeId::NONE);
        for e in self.edges.ids().rev() {
            let block = &mut self.blocks[self.edges[e].to];
            block.first_incoming -= 1;
            self.incoming[block.first_incoming] = e;
        }
    }

    /// Forbids erasing any block, or the edge to any landing pad.
    pub fn keep_every_block(&mut self) {
        for block in self.blocks.iter_mut() {
            block.traits |= BlockTraits::ADDRESS_TAKEN;
            self.nodes[block.terminator].traits &= !Traits::CANNOT_UNWIND;
        }
    }

    /// Forbids every change to the instructions from `first` on, and to the blocks that they end.
    pub fn pin_from(&mut self, first: NodeId) {
        if self.traits.contains(FunctionTraits::REFUSES_POISON) {
            self.keep_every_block();
        }
        let instructions = self.instructions() as usize;
        for node in self.nodes.iter_mut().take(instructions).skip(first.0 as usize) {
            node.traits = node.traits & (Traits::CLOBBERS | Traits::MIRRORED) | Traits::PINNED;
            node.detail = DetailId::BLANK;
            node.op = match node.op {
                Op::Phi | Op::Assume => node.op,
                op if op.is_terminator() => Op::Exit,
                _ => Op::Other,
            };
        }
    }
}

impl Node {
    /// A value that is no instruction.
    #[inline]
    pub fn leaf(op: Op, ty: Type) -> Self {
        Self { op, ty, block: BlockId::NONE, ..Self::default() }
    }

    /// Whether it is an address at which the host may find constant data.
    #[inline]
    pub fn may_be_constant(&self) -> bool {
        self.op == Op::Foreign || (self.op == Op::Global && self.traits.contains(Traits::UNCHANGING))
    }

    /// A node of no block that has no operands yet, with the traits that `op` usually has.
    #[inline]
    pub fn plain(op: Op, ty: Type) -> Self {
        let traits = match op {
            Op::Phi | Op::Load => Traits::MERGEABLE | Traits::REMOVABLE,
            Op::Store | Op::Fill | Op::Lifetime => Traits::CLOBBERS,
            Op::Alloca => Traits::REMOVABLE | Traits::UNIQUE | Traits::IDENTIFIED,
            Op::Assume | Op::Other => Traits::empty(),
            _ if op.is_terminator() || op.is_leaf() => Traits::empty(),
            _ if ty < Type::FIRST_OTHER || op == Op::Insert => Traits::of(op),
            _ => Traits::of(op) - Traits::CHEAP,
        };
        Self { op, traits, ty, block: BlockId::NONE, detail: DetailId::BLANK, ..Self::default() }
    }
}

impl Block {
    /// The indices of the edges that leave it.
    #[inline]
    pub fn outgoing(&self) -> impl DoubleEndedIterator<Item = EdgeId> + Clone + use<> {
        span(self.first_edge, self.edges)
    }

    /// Its instructions before the terminator, PHIs included.
    #[inline]
    pub fn body(&self) -> impl DoubleEndedIterator<Item = NodeId> + Clone + use<> {
        span(self.first, self.terminator - self.first)
    }

    /// All its instructions.
    #[inline]
    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = NodeId> + Clone + use<> {
        span(self.first, self.terminator - self.first + 1)
    }
}
