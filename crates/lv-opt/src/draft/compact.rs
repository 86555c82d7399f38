//! Puts a draft back in the order that a backend needs.

use lv_ir::{
    Block, BlockId, BlockTraits, Edge, EdgeId, Function, Node, NodeId, Op, SlotId, Table, Word, span,
};

use super::Draft;

/// Where each part of a compacted function was in its draft.
#[derive(Default)]
pub struct Origins {
    /// By node.
    pub nodes: Table<NodeId, NodeId>,
    /// By block.
    pub blocks: Table<BlockId, BlockId>,
    /// By edge.
    pub edges: Table<EdgeId, EdgeId>,
}

#[derive(Default)]
pub struct Compactor {
    origins: Origins,
    /// The new indices, by the draft's.
    nodes: Table<NodeId, NodeId>,
    blocks: Table<BlockId, BlockId>,
    /// The draft's edges by source.
    outgoing: Table<EdgeId, EdgeId>,
    reached: u32,
    /// A block, and how many of its edges are still to try.
    stack: Vec<(BlockId, u32)>,
    columns: Vec<u32>,
    cases: Vec<(Word, Edge, EdgeId)>,
    /// Whether something uses a value that is gone.
    dangles: bool,
}

impl Draft {
    /// Makes `function` the draft, dense and in order, and tells where its parts came from.
    ///
    /// Fails if code that never runs still names an erased value. LLVM has poison there, of which the
    /// arrays know nothing.
    pub fn compact(&mut self, function: &mut Function) -> bool {
        let mut compactor = std::mem::take(&mut self.compactor);
        compactor.dangles = false;
        compactor.sort_edges(self);
        compactor.order_blocks(self);
        function.clear();
        compactor.number_instructions(self, function);
        compactor.write_instructions(self, function);
        compactor.write_edges(self, function);
        compactor.write_rows(self, function);
        let leaves = &compactor.origins.nodes.as_slice()[function.nodes.len()..];
        function
            .nodes
            .extend(leaves.iter().map(|&leaf| Node { first: SlotId(0), ..self.function.nodes[leaf] }));
        std::mem::swap(&mut function.details, &mut self.function.details);
        self.compactor = compactor;
        !self.compactor.dangles
    }

    /// Where the parts of the function came from that [`Self::compact`] made last.
    pub fn origins(&self) -> &Origins {
        &self.compactor.origins
    }
}

impl Compactor {
    /// Brings the blocks' ranges of edges up to date, as ranges of `outgoing`.
    fn sort_edges(&mut self, draft: &mut Draft) {
        let Function { blocks, edges, .. } = &mut draft.function;
        if !draft.has_new_flow {
            self.outgoing.clear();
            return self.outgoing.extend(edges.ids());
        }
        blocks.iter_mut().for_each(|block| block.edges = 0);
        let present = || edges.ids().filter(|&e| edges[e].to.is_some());
        present().for_each(|e| blocks[edges[e].from].edges += 1);
        let mut end = EdgeId(0);
        for block in blocks.iter_mut() {
            block.first_edge = end;
            end = end + std::mem::take(&mut block.edges);
        }
        self.outgoing.reset(end.0, EdgeId::NONE);
        for e in present() {
            let block = &mut blocks[edges[e].from];
            self.outgoing[block.first_edge + block.edges] = e;
            block.edges += 1;
        }
    }

    /// Reverse postorder, then the blocks that stay although nothing reaches them.
    fn order_blocks(&mut self, draft: &Draft) {
        let Function { blocks, edges, .. } = &draft.function;
        let order = &mut self.origins.blocks;
        order.clear();
        self.blocks.reset(blocks.count(), BlockId::NONE);
        if draft.has_new_flow {
            self.stack.push((BlockId::ENTRY, blocks[BlockId::ENTRY].edges));
            self.blocks[BlockId::ENTRY] = BlockId::ENTRY;
            while let Some((b, left)) = self.stack.last_mut() {
                if *left == 0 {
                    order.push(*b);
                    self.stack.pop();
                    continue;
                }
                *left -= 1;
                let to = edges[self.outgoing[blocks[*b].first_edge + *left]].to;
                if std::mem::replace(&mut self.blocks[to], to).is_none() {
                    self.stack.push((to, blocks[to].edges));
                }
            }
            order.reverse();
            self.reached = order.count();
            order
                .extend(blocks.ids().filter(|&b| self.blocks[b].is_none() && blocks[b].terminator.is_some()));
        } else {
            order.extend(blocks.ids());
            self.reached =
                blocks.partition_point(|block| !block.traits.contains(BlockTraits::UNREACHED)) as u32;
        }
        order.ids().for_each(|b| self.blocks[order[b]] = b);
    }

    /// Numbers the instructions, then false and true, and writes the blocks but for their edges.
    fn number_instructions(&mut self, draft: &Draft, function: &mut Function) {
        let origins = &mut self.origins.nodes;
        origins.clear();
        self.nodes.reset(draft.function.nodes.count(), NodeId::NONE);
        for &b in self.origins.blocks.iter() {
            let (old, first) = (&draft.function.blocks[b], origins.end());
            origins.extend(draft.body(b).filter(|&n| draft.stays(n)));
            let is_phi = |n: &&NodeId| old.phis != 0 && draft.function.nodes[**n].op == Op::Phi;
            let phis = origins.as_slice()[first.0 as usize..].iter().take_while(is_phi).count() as u32;
            let terminator = origins.add(old.terminator);
            let mut traits = old.traits;
            traits.set(BlockTraits::UNREACHED, function.blocks.count() >= self.reached);
            function.blocks.push(Block { first, phis, terminator, traits, ..Block::default() });
            function.phis += phis;
        }
        origins.extend(span(draft.truths, 2));
        origins.iter().zip(origins.ids()).for_each(|(&old, new)| self.nodes[old] = new);
    }

    /// The new index of what stands for `v`. A leaf gets one when it is first used.
    #[inline]
    fn renamed(&mut self, draft: &Draft, v: NodeId) -> NodeId {
        match self.nodes[v] {
            NodeId::NONE => self.rename(draft, v),
            known => known,
        }
    }

    #[inline(never)]
    fn rename(&mut self, draft: &Draft, v: NodeId) -> NodeId {
        let value = draft.value(v);
        if value.is_some() && self.nodes[value].is_none() && draft.function.nodes[value].op.is_leaf() {
            self.nodes[value] = self.origins.nodes.add(value);
        }
        if value.is_none() || self.nodes[value].is_none() {
            self.dangles = true;
            return self.nodes[draft.truths];
        }
        self.nodes[v] = self.nodes[value];
        self.nodes[v]
    }

    fn write_instructions(&mut self, draft: &Draft, function: &mut Function) {
        let count = function.instructions() as usize;
        let Function { nodes, operands, assumes, .. } = function;
        nodes.reserve(draft.function.nodes.len());
        operands.reserve(draft.function.operands.len());
        let (old_nodes, old_operands) = (draft.function.nodes.as_slice(), draft.function.operands.as_slice());
        nodes.extend(self.origins.nodes.as_slice()[..count].iter().map(|n| old_nodes[n.0 as usize]));
        let mut block = BlockId::ENTRY;
        for node in nodes.iter_mut() {
            let first = std::mem::replace(&mut node.first, operands.end());
            for &v in &old_operands[first.0 as usize..][..node.count as usize] {
                operands.push(v);
            }
            node.block = block;
            block = block + u32::from(node.op.is_terminator());
            *assumes += u32::from(node.op == Op::Assume);
        }
        operands.iter_mut().for_each(|v| *v = self.renamed(draft, *v));
    }

    /// Writes the edges, whose rows are still the draft's.
    fn write_edges(&mut self, draft: &mut Draft, function: &mut Function) {
        self.origins.edges.clear();
        for b in function.blocks.ids() {
            let old = draft.function.blocks[self.origins.blocks[b]];
            (function.blocks[b].first_edge, function.blocks[b].edges) = (function.edges.end(), old.edges);
            let is_switch = function.terminator_of(b).op == Op::Switch;
            for position in span(old.first_edge, old.edges) {
                let e = self.outgoing[position];
                let Edge { to, row, case, .. } = draft.function.edges[e];
                let to = self.blocks[to];
                let row = if function.blocks[to].phis == 0 { SlotId(0) } else { row };
                let edge = Edge { from: b, to, row, case: NodeId::NONE };
                if is_switch && case.is_some() {
                    let (key, case) = self.case(draft, case);
                    self.cases.push((key, Edge { case, ..edge }, e));
                } else {
                    function.edges.push(edge);
                    self.origins.edges.push(e);
                }
            }
            if is_switch {
                self.cases.sort_unstable_by_key(|case| case.0);
                function.edges.extend(self.cases.iter().map(|case| case.1));
                self.origins.edges.extend(self.cases.drain(..).map(|case| case.2));
            }
        }
        function.traits = draft.function.traits;
        function.index_edges();
    }

    /// What orders a case, and its new index.
    fn case(&mut self, draft: &mut Draft, case: NodeId) -> (Word, NodeId) {
        let mut value = draft.value(case);
        let node = draft.function.nodes[value];
        let bits = draft.function.details[node.detail].low;
        // An expression that equals an integer has become that integer.
        if node.op == Op::Foreign {
            value = draft.add_literal(node.ty, bits);
            self.nodes.resize(draft.function.nodes.len(), NodeId::NONE);
        }
        let case = self.renamed(draft, value);
        (if node.op == Op::WideLiteral { case.0.into() } else { bits }, case)
    }

    fn write_rows(&mut self, draft: &Draft, function: &mut Function) {
        let Function { operands, blocks, edges, incoming, .. } = function;
        for (block, b) in blocks.iter().zip(blocks.ids()).filter(|(block, _)| block.phis != 0) {
            let old = self.origins.blocks[b];
            let phis = draft.body(old).zip(0..draft.function.blocks[old].phis);
            self.columns.clear();
            self.columns.extend(phis.filter(|&(phi, _)| draft.stays(phi)).map(|(_, column)| column));
            for &e in incoming.run(block.first_incoming, block.incoming) {
                let row = std::mem::replace(&mut edges[e].row, operands.end());
                for k in 0..self.columns.len() {
                    operands.push(self.renamed(draft, draft.function.operands[row + self.columns[k]]));
                }
            }
        }
    }
}
