//! Puts an edited function back in the order that a backend needs.

use lv_ir::{
    Block, BlockId, BlockOrigin, BlockTraits, Edge, EdgeId, EdgeOrigin, Function, Node, NodeId, Op, OriginId,
    SlotId, Table, Word, span,
};

use super::Editor;
use super::records::RecordMover;

/// Where each part of the compacted function was in the editor.
#[derive(Default)]
struct Sources {
    nodes: Table<NodeId, NodeId>,
    blocks: Table<BlockId, BlockId>,
    edges: Table<EdgeId, EdgeId>,
}

#[derive(Default)]
pub struct Compactor {
    sources: Sources,
    /// The new indices, by the editor's.
    nodes: Table<NodeId, NodeId>,
    blocks: Table<BlockId, BlockId>,
    /// The editor's edges by source.
    outgoing: Table<EdgeId, EdgeId>,
    reached: u32,
    /// A block, and how many of its edges are still to try.
    stack: Vec<(BlockId, u32)>,
    columns: Vec<u32>,
    cases: Vec<(Word, Edge, EdgeId)>,
    records: RecordMover,
    node_origins: Table<NodeId, OriginId>,
    block_origins: Table<BlockId, BlockOrigin>,
    edge_origins: Table<EdgeId, EdgeOrigin>,
}

/// Makes `column` follow the compaction that took each part from its place in `sources`.
fn permute<K: lv_ir::Id, T: Copy>(column: &mut Table<K, T>, sources: &[K], spare: &mut Table<K, T>) {
    spare.clear();
    spare.extend(sources.iter().map(|&source| column[source]));
    std::mem::swap(column, spare);
}

impl Compactor {
    /// Makes `function` that of `editor`, dense and in order, and the editor's cold part follow it.
    pub fn run(&mut self, editor: &mut Editor, function: &mut Function) {
        self.sort_edges(editor);
        self.order_blocks(editor);
        function.clear();
        self.number_instructions(editor, function);
        if editor.cold.records.is_empty() {
            editor.cold.ghosts.clear();
        } else {
            self.records.run(editor, &self.sources.blocks, &self.nodes);
        }
        self.write_instructions(editor, function);
        self.write_edges(editor, function);
        self.write_rows(editor, function);
        let leaves = &self.sources.nodes.as_slice()[function.nodes.len()..];
        function
            .nodes
            .extend(leaves.iter().map(|&leaf| Node { first: SlotId(0), ..editor.function.nodes[leaf] }));
        std::mem::swap(&mut function.details, &mut editor.function.details);
        permute(&mut editor.cold.nodes, &self.sources.nodes, &mut self.node_origins);
        permute(&mut editor.cold.blocks, &self.sources.blocks, &mut self.block_origins);
        permute(&mut editor.cold.edges, &self.sources.edges, &mut self.edge_origins);
    }

    /// Brings the blocks' ranges of edges up to date, as ranges of `outgoing`.
    fn sort_edges(&mut self, editor: &mut Editor) {
        let Function { blocks, edges, .. } = &mut editor.function;
        if !editor.has_new_flow {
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
    fn order_blocks(&mut self, editor: &Editor) {
        let Function { blocks, edges, .. } = &editor.function;
        let order = &mut self.sources.blocks;
        order.clear();
        self.blocks.reset(blocks.count(), BlockId::NONE);
        if editor.has_new_flow {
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
            let unreached =
                blocks.ids().filter(|&b| self.blocks[b].is_none() && blocks[b].terminator.is_some());
            let must_stay = |b| blocks[b].traits.contains(BlockTraits::ADDRESS_TAKEN);
            if !editor.drops_unreached || unreached.clone().any(must_stay) {
                order.extend(unreached);
            }
        } else {
            order.extend(blocks.ids());
            self.reached =
                blocks.partition_point(|block| !block.traits.contains(BlockTraits::UNREACHED)) as u32;
        }
        order.ids().for_each(|b| self.blocks[order[b]] = b);
    }

    /// Numbers the instructions, then false and true, and writes the blocks but for their edges.
    fn number_instructions(&mut self, editor: &Editor, function: &mut Function) {
        let sources = &mut self.sources.nodes;
        sources.clear();
        self.nodes.reset(editor.function.nodes.count(), NodeId::NONE);
        for &b in self.sources.blocks.iter() {
            let (old, first) = (&editor.function.blocks[b], sources.end());
            let mut phis = 0;
            for n in editor.body(b) {
                // Without a branch, which could not be predicted.
                let (stays, count) = (editor.stays(n), sources.len());
                sources.push(n);
                sources.truncate(count + usize::from(stays));
                phis += u32::from(stays & (editor.function.nodes[n].op == Op::Phi));
            }
            let terminator = sources.add(old.terminator);
            let mut traits = old.traits;
            traits.set(BlockTraits::UNREACHED, function.blocks.count() >= self.reached);
            function.blocks.push(Block { first, phis, terminator, traits, ..Block::default() });
            function.phis += phis;
        }
        sources.extend(span(editor.truths, 2));
        sources.iter().zip(sources.ids()).for_each(|(&old, new)| self.nodes[old] = new);
    }

    /// The new index of what stands for `v`. A leaf gets one when it is first used.
    #[inline]
    fn renamed(&mut self, editor: &mut Editor, v: NodeId) -> NodeId {
        match self.nodes[v] {
            NodeId::NONE => self.rename(editor, v),
            known => known,
        }
    }

    #[inline(never)]
    fn rename(&mut self, editor: &mut Editor, v: NodeId) -> NodeId {
        let mut value = editor.value(v);
        // Code that never runs may still name what is gone.
        if value.is_none() || (self.nodes[value].is_none() && !editor.function.nodes[value].op.is_leaf()) {
            value = editor.add_undefined(Op::Poison, editor.function.nodes[v].ty);
            self.nodes.resize(editor.function.nodes.len(), NodeId::NONE);
        }
        if self.nodes[value].is_none() {
            self.nodes[value] = self.sources.nodes.add(value);
        }
        self.nodes[v] = self.nodes[value];
        self.nodes[v]
    }

    fn write_instructions(&mut self, editor: &mut Editor, function: &mut Function) {
        let count = function.instructions() as usize;
        let Function { nodes, operands, assumes, .. } = function;
        /// Most instructions have no more operands. To copy as many each time spares a loop of uncertain length.
        const USUAL: usize = 4;
        nodes.reserve(editor.function.nodes.len());
        operands.reserve(editor.function.operands.len() + USUAL);
        let (old_nodes, old_operands) =
            (editor.function.nodes.as_slice(), editor.function.operands.as_slice());
        let mut block = BlockId::ENTRY;
        nodes.extend(self.sources.nodes.as_slice()[..count].iter().map(|n| {
            let (old, first) = (&old_nodes[n.0 as usize], operands.end());
            let (own, count) = (&old_operands[old.first.0 as usize..], old.count as usize);
            match own.first_chunk::<USUAL>() {
                Some(usual) if count <= USUAL => operands.extend_from_slice(usual),
                _ => operands.extend_from_slice(&own[..count]),
            }
            operands.truncate(first.0 as usize + count);
            *assumes += u32::from(old.op == Op::Assume);
            let next = block + u32::from(old.op.is_terminator());
            Node { first, block: std::mem::replace(&mut block, next), ..*old }
        }));
        operands.iter_mut().for_each(|v| *v = self.renamed(editor, *v));
    }

    /// Writes the edges, whose rows are still the editor's.
    fn write_edges(&mut self, editor: &mut Editor, function: &mut Function) {
        self.sources.edges.clear();
        for b in function.blocks.ids() {
            let old = editor.function.blocks[self.sources.blocks[b]];
            (function.blocks[b].first_edge, function.blocks[b].edges) = (function.edges.end(), old.edges);
            let is_switch = function.terminator_of(b).op == Op::Switch;
            for position in span(old.first_edge, old.edges) {
                let e = self.outgoing[position];
                let Edge { to, row, case, .. } = editor.function.edges[e];
                let to = self.blocks[to];
                let row = if function.blocks[to].phis == 0 { SlotId(0) } else { row };
                let edge = Edge { from: b, to, row, case: NodeId::NONE };
                if is_switch && case.is_some() {
                    let (key, case) = self.case(editor, case);
                    self.cases.push((key, Edge { case, ..edge }, e));
                } else {
                    function.edges.push(edge);
                    self.sources.edges.push(e);
                }
            }
            if is_switch {
                self.cases.sort_unstable_by_key(|case| case.0);
                function.edges.extend(self.cases.iter().map(|case| case.1));
                self.sources.edges.extend(self.cases.drain(..).map(|case| case.2));
            }
        }
        function.traits = editor.function.traits;
        function.index_edges();
    }

    /// What orders a case, and its new index.
    fn case(&mut self, editor: &mut Editor, case: NodeId) -> (Word, NodeId) {
        let mut value = editor.value(case);
        let node = editor.function.nodes[value];
        let bits = editor.function.details[node.detail].low;
        // An expression that equals an integer has become that integer.
        if node.op == Op::Foreign {
            value = editor.add_literal(node.ty, bits);
            self.nodes.resize(editor.function.nodes.len(), NodeId::NONE);
        }
        let case = self.renamed(editor, value);
        (if node.op == Op::WideLiteral { case.0.into() } else { bits }, case)
    }

    fn write_rows(&mut self, editor: &mut Editor, function: &mut Function) {
        let Function { operands, blocks, edges, incoming, .. } = function;
        for (block, b) in blocks.iter().zip(blocks.ids()).filter(|(block, _)| block.phis != 0) {
            let old = self.sources.blocks[b];
            let phis = editor.body(old).zip(0..editor.function.blocks[old].phis);
            self.columns.clear();
            self.columns.extend(phis.filter(|&(phi, _)| editor.stays(phi)).map(|(_, column)| column));
            for &e in incoming.run(block.first_incoming, block.incoming) {
                let row = std::mem::replace(&mut edges[e].row, operands.end());
                for k in 0..self.columns.len() {
                    let argument = editor.function.operands[row + self.columns[k]];
                    operands.push(self.renamed(editor, argument));
                }
            }
        }
    }
}
