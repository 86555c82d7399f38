//! Edits of blocks, edges and PHIs.

use lv_ir::{
    Block, BlockId, BlockOrigin, BlockTraits, Edge, EdgeId, EdgeOrigin, Function, Node, NodeId, Op, Origin,
    OriginId, SlotId, Traits, Type, span,
};

use super::{Body, Editor, instruction};

/// The traits of a block that belong to its terminator.
pub(crate) const OF_TERMINATOR: BlockTraits =
    BlockTraits::LOOP_ID.union(BlockTraits::WEIGHTED).union(BlockTraits::PREDICTABLE);

/// The end of a block, which [`Editor::cut`] has taken off.
pub(crate) struct Tail {
    body: Body,
    block: Block,
    loop_id: OriginId,
}

impl Editor {
    /// Adds a block without instructions, which goes again unless it gets a terminator.
    pub(crate) fn add_block(&mut self) -> BlockId {
        self.bodies.push(Body::EMPTY);
        self.cold.blocks.push(BlockOrigin::NEW);
        self.function.blocks.add(Block { terminator: NodeId::NONE, ..Block::default() })
    }

    /// Ends the open block `b` with `terminator`. Its edges must be the next that are added from it.
    pub(crate) fn end_block(&mut self, b: BlockId, terminator: NodeId) {
        let block = &mut self.function.blocks[b];
        (block.terminator, block.edges) = (terminator, 0);
    }

    pub(crate) fn add_edge(&mut self, edge: Edge, origin: EdgeOrigin) -> EdgeId {
        self.has_new_flow = true;
        let (e, block) = (self.function.edges.add(edge), &mut self.function.blocks[edge.from]);
        if block.edges == 0 {
            block.first_edge = e;
        }
        block.edges += 1;
        self.cold.edges.add(EdgeOrigin { imported: EdgeId::NONE, ..origin })
    }

    /// Ends the open block `from` with a jump.
    pub(crate) fn add_jump(&mut self, from: BlockId, to: BlockId, row: SlotId, origin: Origin) -> EdgeId {
        let jump = self.add_node(instruction(Op::Jump, Type::VOID, from), origin, []);
        self.end_block(from, jump);
        self.add_edge(Edge { from, to, row, case: NodeId::NONE }, EdgeOrigin::new(0))
    }

    /// Takes from block `b` all that follows the instruction `n`, which leaves it open.
    pub(crate) fn cut(&mut self, b: BlockId, n: NodeId) -> Tail {
        let block = self.function.blocks[b];
        let mut body = Body::EMPTY;
        if n != block.terminator && self.next[n].is_some() {
            body.first = std::mem::replace(&mut self.next[n], NodeId::NONE);
            body.last = std::mem::replace(&mut self.bodies[b].last, n);
        }
        self.function.blocks[b].traits -= OF_TERMINATOR;
        self.end_block(b, NodeId::NONE);
        Tail { body, block, loop_id: std::mem::replace(&mut self.cold.blocks[b].loop_id, OriginId::NONE) }
    }

    /// Ends the open block `b` with `tail`.
    pub(crate) fn paste(&mut self, b: BlockId, tail: Tail) {
        self.join(b, tail.body);
        let (Block { terminator, first_edge, edges, traits, .. }, block) =
            (tail.block, &mut self.function.blocks[b]);
        *block =
            Block { terminator, first_edge, edges, traits: block.traits | traits & OF_TERMINATOR, ..*block };
        self.cold.blocks[b].loop_id = tail.loop_id;
        if edges != 0 && self.function.edges[first_edge].from != b {
            // The others wait, since a long switch may move once for each call before it.
            self.function.edges[first_edge].from = b;
            self.pasted.push(b);
            self.has_new_flow = true;
        }
    }

    /// Tells the edges of the pasted tails where they have ended up.
    pub(super) fn settle_pasted_edges(&mut self) {
        let Function { blocks, edges, .. } = &mut self.function;
        for b in self.pasted.drain(..) {
            blocks[b].outgoing().for_each(|e| edges[e].from = b);
        }
    }

    /// Moves all that follows the landing pad of block `pad` into a new block, which has the pad's PHIs and then
    /// one for the exception.
    pub(crate) fn split_pad(&mut self, pad: BlockId, landing: NodeId) -> BlockId {
        let (rest, phis) = (self.add_block(), self.function.blocks[pad].phis);
        let tail = self.cut(pad, landing);
        // The old nodes become the new PHIs, so that their uses need no change.
        let heads: Vec<_> = self.body(pad).collect();
        self.bodies[rest] = std::mem::replace(&mut self.bodies[pad], Body::EMPTY);
        let mut row = Vec::new();
        for n in heads {
            let node = self.function.nodes[n];
            row.push(self.push(Node { block: pad, ..node }, self.cold.nodes[n]));
            self.append(row[row.len() - 1]);
            self.function.nodes[n] = instruction(Op::Phi, node.ty, rest);
            self.cold.nodes[n] = self.cold.origins.add(Origin::BLANK);
        }
        self.function.blocks[rest].phis = phis + 1;
        self.paste(rest, tail);
        let (origin, row) = (self.like(row[phis as usize]), self.add_row(row));
        self.add_jump(pad, rest, row, origin);
        rest
    }

    /// Has the terminator of block `b` carry the loop metadata of another, or none.
    pub(crate) fn set_loop_id(&mut self, b: BlockId, loop_id: OriginId) {
        self.cold.blocks[b].loop_id = loop_id;
        self.function.blocks[b].traits.set(BlockTraits::LOOP_ID, loop_id.is_some());
    }

    pub(super) fn join(&mut self, b: BlockId, tail: Body) {
        let body = &mut self.bodies[b];
        if tail.first.is_some() {
            *(if body.last.is_some() { &mut self.next[body.last] } else { &mut body.first }) = tail.first;
            body.last = tail.last;
        }
    }

    /// Has the blocks go that the entry no longer reaches, if none of them must stay.
    pub(crate) fn drop_unreached(&mut self) {
        (self.has_new_flow, self.drops_unreached) = (true, true);
    }

    /// Adds a PHI with one argument for each edge that entered `block` at the start. [`Self::widen_rows`] must
    /// follow.
    pub(crate) fn add_phi(&mut self, block: BlockId, ty: Type, arguments: &[NodeId]) -> NodeId {
        let phi = self.add_node(instruction(Op::Phi, ty, block), Origin::BLANK, arguments.iter().copied());
        self.new_phis.push((block, phi));
        phi
    }

    /// Makes the new PHIs the first of their blocks, and moves their arguments into the rows.
    pub(crate) fn widen_rows(&mut self) {
        let mut new_phis = std::mem::take(&mut self.new_phis);
        new_phis.sort_unstable();
        for phis in new_phis.chunk_by(|a, b| a.0 == b.0) {
            let (b, block) = (phis[0].0, self.function.blocks[phis[0].0]);
            for k in 0..block.incoming {
                let Function { nodes, operands, edges, incoming, .. } = &mut self.function;
                let (e, row) = (incoming[block.first_incoming + k], operands.end());
                let slots =
                    phis.iter().map(|phi| nodes[phi.1].first + k).chain(span(edges[e].row, block.phis));
                slots.for_each(|slot| _ = operands.add(operands[slot]));
                edges[e].row = row;
            }
            for &(_, phi) in phis.iter().rev() {
                self.function.nodes[phi].count = 0;
                self.insert_after(NodeId::NONE, phi);
            }
            self.function.blocks[b].phis += phis.len() as u32;
        }
        new_phis.clear();
        self.new_phis = new_phis;
    }

    /// Makes a call of the invoke `n`, as the last instruction before the terminator of block `b`.
    pub(super) fn append_as_call(&mut self, n: NodeId, b: BlockId) {
        let call = &mut self.function.nodes[n];
        (call.op, call.block) = (Op::Other, b);
        call.traits &= !Traits::CANNOT_UNWIND;
        // An instruction cannot change its kind, so from here on it is a copy.
        self.make_copy(n);
        self.append(n);
    }

    /// Ends block `b` with a call and a jump in place of its invoke.
    pub(crate) fn make_call(&mut self, b: BlockId) {
        let block = self.function.blocks[b];
        let jump = self.add_node(instruction(Op::Jump, Type::VOID, b), self.like(block.terminator), []);
        self.append_as_call(block.terminator, b);
        self.function.blocks[b].terminator = jump;
        self.function.blocks[b].traits -= BlockTraits::WEIGHTED | BlockTraits::PREDICTABLE;
        self.remove_edge(block.first_edge + 1);
    }

    /// Makes the switch of block `b` test what its operand extends.
    pub(crate) fn narrow_switch(&mut self, b: BlockId) {
        let Function { nodes, operands, blocks, .. } = &mut self.function;
        let (block, slot) = (blocks[b], nodes[blocks[b].terminator].first);
        operands[slot] = operands[nodes[operands[slot]].first];
        let ty = nodes[operands[slot]].ty;
        for e in block.outgoing().skip(1) {
            let case = self.function.nodes[self.function.edges[e].case];
            self.function.edges[e].case = self.add_literal(ty, self.function.details[case.detail].low);
        }
    }

    /// Makes the terminator of block `b` a new `op` that tests `condition`, unless that is `NONE`.
    pub(crate) fn set_terminator(&mut self, b: BlockId, op: Op, condition: NodeId) {
        let first = self.add_row(condition.is_some().then_some(condition));
        let block = &mut self.function.blocks[b];
        block.traits -= BlockTraits::WEIGHTED | BlockTraits::PREDICTABLE;
        let n = block.terminator;
        self.function.nodes[n] =
            Node { first, count: condition.is_some().into(), ..instruction(op, Type::VOID, b) };
        self.cold.nodes[n] = self.cold.origins.add(self.like(n));
    }

    pub(crate) fn remove_edge(&mut self, e: EdgeId) {
        self.function.edges[e].to = BlockId::NONE;
        self.has_new_flow = true;
    }

    /// Makes edge `e` enter `to` with the arguments in `row`.
    pub(crate) fn set_edge(&mut self, e: EdgeId, to: BlockId, row: SlotId) {
        let edge = &mut self.function.edges[e];
        if edge.to != to {
            (self.has_new_flow, self.cold.edges[e].imported) = (true, EdgeId::NONE);
        }
        (edge.to, edge.row) = (to, row);
    }
}
