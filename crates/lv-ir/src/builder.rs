//! Makes a function from its instructions in their order.

use std::collections::HashMap;

use crate::{
    Block, BlockId, BlockTraits, Detail, DetailId, Edge, Function, Node, NodeId, Op, SlotId, Traits, Type,
    Word,
};

/// The parser, the generators and tests build through it.
///
/// An instruction has its final index at once. The other values get theirs from [`Self::finish`], in their order.
#[derive(Clone, Debug)]
pub struct Builder {
    pub(crate) function: Function,
    leaves: Vec<Node>,
    shared: HashMap<(Op, Type, Word), NodeId>,
}

impl Default for Builder {
    fn default() -> Self {
        let mut builder = Self { function: Function::default(), leaves: Vec::new(), shared: HashMap::new() };
        builder.literal(Type::BOOL, 0);
        builder.literal(Type::BOOL, 1);
        builder
    }
}

impl Builder {
    /// The literal false, which is the first value that is no instruction.
    pub const FALSE: NodeId = NodeId(1 << 31);

    /// The node `v`.
    pub fn node(&self, v: NodeId) -> &Node {
        if v < Self::FALSE { &self.function.nodes[v] } else { &self.leaves[(v - Self::FALSE) as usize] }
    }

    /// Starts a block. The first instruction starts the entry, if nothing else has.
    pub fn start_block(&mut self, traits: BlockTraits) -> BlockId {
        let Function { nodes, edges, blocks, .. } = &mut self.function;
        let (first, first_edge) = (nodes.end(), edges.end());
        blocks.add(Block { first, first_edge, terminator: NodeId::NONE, traits, ..Block::default() })
    }

    fn last_block(&mut self) -> BlockId {
        match self.function.blocks.ids().next_back() {
            Some(last) => last,
            None => self.start_block(BlockTraits::empty()),
        }
    }

    /// Adds a value that is no instruction, or else an instruction to the last block.
    pub fn add(&mut self, node: Node, detail: Detail, operands: &[NodeId]) -> NodeId {
        let detail =
            if detail == Detail::BLANK { DetailId::BLANK } else { self.function.details.add(detail) };
        if node.op.is_leaf() {
            self.leaves.push(Node { detail, block: BlockId::NONE, ..node });
            return Self::FALSE + (self.leaves.len() as u32 - 1);
        }
        let (block, function) = (self.last_block(), &mut self.function);
        let (first, count) = (function.operands.end(), operands.len() as u32);
        function.operands.extend(operands);
        function.phis += u32::from(node.op == Op::Phi);
        function.blocks[block].phis += u32::from(node.op == Op::Phi);
        function.assumes += u32::from(node.op == Op::Assume);
        if node.op.is_terminator() {
            function.blocks[block].terminator = function.nodes.end();
        }
        function.nodes.add(Node { first, count, block, detail, ..node })
    }

    /// Adds a plain instruction with these `flags`.
    pub fn make(&mut self, op: Op, flags: Traits, ty: Type, operands: &[NodeId]) -> NodeId {
        let node = Node::plain(op, ty);
        self.add(Node { traits: node.traits | flags, ..node }, Detail::BLANK, operands)
    }

    /// Adds an edge from the last block.
    pub fn add_edge(&mut self, to: BlockId, case: NodeId, row: &[NodeId]) {
        let (from, function) = (self.last_block(), &mut self.function);
        function.edges.push(Edge { from, to, row: function.operands.end(), case });
        function.operands.extend(row);
        function.blocks[from].edges += 1;
    }

    /// The one value of this operation and type that has this `number`.
    pub(crate) fn shared(&mut self, op: Op, ty: Type, number: Word) -> NodeId {
        if let Some(&known) = self.shared.get(&(op, ty, number)) {
            return known;
        }
        let detail = match op {
            Op::Literal => Detail::range(number, number),
            Op::Global => Detail::range(1, 3),
            _ => Detail::BLANK,
        };
        let leaf = self.add(Node::plain(op, ty), detail, &[]);
        self.shared.insert((op, ty, number), leaf);
        leaf
    }

    /// The literal with these `bits`.
    pub fn literal(&mut self, ty: Type, bits: Word) -> NodeId {
        self.shared(Op::Literal, ty, bits)
    }

    /// Adds an argument with this range, or gives the literal if that has one value.
    pub fn input(&mut self, ty: Type, low: Word, high: Word) -> NodeId {
        if low == high {
            return self.literal(ty, low);
        }
        self.add(Node::plain(Op::Argument, ty), Detail::range(low, high), &[])
    }

    /// The function, whose last block must have its terminator.
    pub fn finish(self) -> Function {
        let Self { mut function, leaves, .. } = self;
        let instructions = function.nodes.end();
        function.nodes.extend(leaves);
        // The rows follow all operands.
        let mut operands = Vec::with_capacity(function.operands.len());
        let mut move_run = |first: &mut SlotId, count| {
            let old = std::mem::replace(first, SlotId(operands.len() as u32));
            operands.extend(function.operands.run(old, count));
        };
        function
            .nodes
            .iter_mut()
            .take(instructions.0 as usize)
            .for_each(|it| move_run(&mut it.first, it.count));
        function.edges.iter_mut().for_each(|edge| move_run(&mut edge.row, function.blocks[edge.to].phis));
        function.operands = operands.into();
        let values = function.operands.iter_mut().chain(function.edges.iter_mut().map(|edge| &mut edge.case));
        values
            .filter(|v| (Self::FALSE..NodeId::NONE).contains(v))
            .for_each(|v| *v = instructions + (*v - Self::FALSE));
        function.index_edges();
        function
    }
}
