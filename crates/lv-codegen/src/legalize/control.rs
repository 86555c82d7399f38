//! Blocks and the edges between them. An edge that has arguments gets a block of its own, unless it is a jump.

use lv_ir::{
    BlockId, BlockTraits, EdgeId, Function, NodeId, Op, Opcode, Table, Traits, Type, index_type, span,
};
use smallvec::SmallVec;

use super::{Legalizer, Parts};
use crate::host::Requests;
use crate::legal::{Block, HALF, Special, Target, WORD};
use crate::{Result, refuse};

/// The weight of an edge that a hint or a profile calls unlikely, where an ordinary one has 1.
const UNLIKELY: f32 = 0.0005;
/// The weight of the edge on which two values are equal.
const EQUAL: f32 = 0.6;

/// A block that need not have its place yet. The first are those of the definition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(pub u32);
index_type!(Label, "label");

impl Label {
    pub fn of(b: BlockId) -> Self {
        Self(b.0)
    }
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Labels {
    places: Table<Label, BlockId>,
    /// By block of the definition: some edge leads there.
    is_wanted: Table<BlockId, bool>,
    /// By such a block: the label of the block that leads there from the terminator at hand, or from a computed goto.
    detours: Table<BlockId, Label>,
    /// The edges of the terminator at hand whose blocks are still to be placed.
    edges: Vec<(Label, EdgeId)>,
    /// By landing pad: the same for the edges that unwind to it.
    landings: Table<BlockId, SmallVec<[(Label, EdgeId); 1]>>,
    arrivals: Arrivals,
    has_computed_goto: bool,
}

/// The jumps that enter each block, as lists.
#[derive(Default)]
pub struct Arrivals {
    first: Table<BlockId, BlockId>,
    /// By block: its jump, and the next block with the same target.
    next: Table<BlockId, (NodeId, BlockId)>,
}

impl Arrivals {
    pub fn of(&self, b: BlockId) -> impl Iterator<Item = NodeId> {
        let link = |b: BlockId| self.next.get(b.0 as usize);
        std::iter::successors(link(self.first[b]), move |it| link(it.1)).map(|it| it.0)
    }
}

impl Labels {
    pub fn forget(&mut self, blocks: u32) {
        self.places.reset(blocks, BlockId::NONE);
        self.is_wanted.reset(blocks, false);
        self.detours.reset(blocks, Label::NONE);
        self.edges.clear();
        self.landings.clear();
        self.has_computed_goto = false;
    }

    pub fn is_wanted(&self, b: BlockId) -> bool {
        self.is_wanted[b]
    }

    pub fn arrivals(
        &mut self,
        blocks: &[Block],
        targets: &Table<u32, Target>,
        graph: &Function,
    ) -> &Arrivals {
        let Arrivals { first, next } = &mut self.arrivals;
        first.reset(blocks.len() as u32, BlockId::NONE);
        next.clear();
        for block in blocks {
            let (b, jumps) = (next.end(), graph.nodes[block.terminator].op == Op::Jump);
            let earlier =
                if jumps { std::mem::replace(&mut first[targets[block.first_target].to], b) } else { b };
            next.push((block.terminator, earlier));
        }
        &self.arrivals
    }
}

impl Legalizer<'_> {
    pub fn label(&mut self) -> Label {
        self.scratch.labels.places.add(BlockId::NONE)
    }

    /// Starts a block with parameters of these `types`, and gives the first.
    pub fn place(&mut self, label: Label, types: &[Type]) -> NodeId {
        let (first, parameters) = (self.out.graph.nodes.end(), types.len() as u32);
        self.scratch.labels.places[label] =
            self.out.blocks.add(Block { first, parameters, ..Block::default() });
        types.iter().for_each(|&ty| _ = self.make(Op::Phi, ty, &[]));
        (self.is_open, self.division) = (true, NodeId::NONE);
        first
    }

    pub fn block(&mut self) -> &mut Block {
        self.out.blocks.last_mut().expect("a block was placed")
    }

    /// Ends the block at hand.
    pub fn close(&mut self, op: Op, key: u32, operands: &[NodeId], targets: &[(Label, f32)]) {
        let (terminator, first_target) =
            (self.push(op, Type::VOID, key, Traits::empty(), operands), self.out.targets.end());
        self.out
            .targets
            .extend(targets.iter().map(|&(label, weight)| Target { to: BlockId(label.0), weight }));
        *self.block() = Block { terminator, first_target, targets: targets.len() as u32, ..*self.block() };
        self.is_open = false;
    }

    pub fn exit(&mut self, special: Special, operands: &[NodeId], targets: &[(Label, f32)]) {
        let key = self.out.specials.add(special);
        self.close(Op::Exit, key, operands, targets);
    }

    pub fn jump(&mut self, to: Label, arguments: &[NodeId]) {
        self.close(Op::Jump, 0, arguments, &[(to, 1.0)]);
    }

    pub fn branch(&mut self, condition: NodeId, yes: (Label, f32), no: (Label, f32)) {
        self.close(Op::Branch, 0, &[condition], &[yes, no]);
    }

    /// Leaves for `to` if `condition` holds, and else goes on in a new block.
    pub fn leave_if(&mut self, condition: NodeId, to: (Label, f32), staying: f32) {
        let next = self.label();
        self.branch(condition, to, (next, staying));
        self.place(next, &[]);
    }

    /// One of two values, by a branch.
    pub fn diamond(&mut self, condition: NodeId, yes: NodeId, no: NodeId) -> NodeId {
        let [on_yes, on_no, join] = [(); 3].map(|()| self.label());
        self.branch(condition, (on_yes, 1.0), (on_no, 1.0));
        for (label, value) in [(on_yes, yes), (on_no, no)] {
            self.place(label, &[]);
            self.jump(join, &[value]);
        }
        self.place(join, &[self.out.type_of(yes)])
    }

    /// Runs `body` on `first`, and again on what it gives until it says that it is done. Gives its last result.
    pub fn repeat(
        &mut self,
        first: NodeId,
        body: impl FnOnce(&mut Self, NodeId) -> (NodeId, NodeId),
    ) -> NodeId {
        let [head, done] = [(); 2].map(|()| self.label());
        self.jump(head, &[first]);
        let value = self.place(head, &[self.out.type_of(first)]);
        let (next, is_done) = body(self, value);
        self.leave_if(is_done, (done, 100.0), 1.0);
        self.jump(head, &[next]);
        self.place(done, &[]);
        next
    }

    /// Places the definition's block `b`, which is not the entry. A landing pad gets the exception as parameters.
    pub fn start_block(&mut self, b: BlockId) -> Result<()> {
        let (block, handle) = (&self.definition.function.blocks[b], self.definition.cold.imported_blocks[b]);
        let is_pad = block.traits.contains(BlockTraits::PAD);
        let values = || span(block.first, block.phis + u32::from(is_pad));
        if is_pad {
            self.source = self.definition.cold.origin(block.first + block.phis).handle;
            for (label, e) in std::mem::take(&mut self.scratch.labels.landings[b]) {
                self.land(label, e)?;
            }
        }
        let mut types = SmallVec::<[Type; 8]>::new();
        for n in values() {
            types.extend(self.pieces(self.node(n).ty)?.iter().map(|piece| piece.kind.container()));
        }
        let mut next = self.place(Label::of(b), &types);
        for n in values() {
            let parts: Parts = span(next, self.part_count(self.node(n).ty)?).collect();
            self.define(n, &parts);
            next = next + parts.len() as u32;
        }
        if block.traits.contains(BlockTraits::ADDRESS_TAKEN) && !self.is_entered_by_goto(b) {
            self.block().label = handle;
        }
        Ok(())
    }

    fn is_entered_by_goto(&self, b: BlockId) -> bool {
        let function = &self.definition.function;
        function.incoming_of(&function.blocks[b]).iter().any(|&e| {
            let from = function.edges[e].from;
            function.terminator_of(from).op == Op::Exit
                && !function.blocks[from].traits.contains(BlockTraits::UNREACHED)
        })
    }

    fn arguments(&mut self, e: EdgeId) -> Result<SmallVec<[NodeId; 8]>> {
        let (function, mut arguments) = (&self.definition.function, SmallVec::new());
        self.scratch.labels.is_wanted[function.edges[e].to] = true;
        for &v in function.row_of(&function.edges[e]) {
            arguments.extend(self.parts(v)?);
        }
        Ok(arguments)
    }

    fn follow(&mut self, e: EdgeId) -> Result<()> {
        let arguments = self.arguments(e)?;
        self.jump(Label::of(self.definition.function.edges[e].to), &arguments);
        Ok(())
    }

    /// Where a branch or a switch goes to take edge `e`. Values are loaded for a loop on the edge that enters it.
    pub fn target(&mut self, e: EdgeId) -> (Label, f32) {
        let (function, labels) = (&self.definition.function, &mut self.scratch.labels);
        let (edge, weight) =
            (&function.edges[e], if self.definition.cold.edges[e].is_unlikely { UNLIKELY } else { 1.0 });
        let block = &function.blocks[edge.to];
        let enters_loop = edge.from < edge.to
            && function.incoming_of(block).last().is_some_and(|&it| function.edges[it].from >= edge.to);
        labels.is_wanted[edge.to] = true;
        if block.phis == 0 && !enters_loop {
            return (Label::of(edge.to), weight);
        }
        (self.detour(e), weight)
    }

    fn detour(&mut self, e: EdgeId) -> Label {
        let (to, labels) = (self.definition.function.edges[e].to, &mut self.scratch.labels);
        if labels.detours[to].is_none() {
            labels.detours[to] = labels.places.add(BlockId::NONE);
            labels.edges.push((labels.detours[to], e));
        }
        labels.detours[to]
    }

    /// Places the blocks of the last terminator's edges.
    pub fn place_edges(&mut self) -> Result<()> {
        let function = &self.definition.function;
        for k in 0..self.scratch.labels.edges.len() {
            let (label, e) = self.scratch.labels.edges[k];
            let edge = &function.edges[e];
            self.scratch.labels.detours[edge.to] = Label::NONE;
            self.place(label, &[]);
            if function.terminator_of(edge.from).op == Op::Exit
                && function.blocks[edge.to].traits.contains(BlockTraits::ADDRESS_TAKEN)
            {
                self.block().label = self.definition.cold.imported_blocks[edge.to];
            }
            self.follow(e)?;
        }
        self.scratch.labels.edges.clear();
        Ok(())
    }

    /// The block that edge `e` unwinds to. Those that have no arguments share one.
    fn landing(&mut self, e: EdgeId) -> Result<Label> {
        let (function, labels) = (&self.definition.function, &mut self.scratch.labels);
        let to = function.edges[e].to;
        let pad = function.blocks[to].first + function.blocks[to].phis;
        if self.definition.cold.origin(pad).opcode != Opcode::LandingPad {
            return refuse("exception handling by funclets");
        }
        labels.is_wanted[to] = true;
        labels.landings.resize_with(function.blocks.len(), SmallVec::new);
        let row = |e: EdgeId| function.row_of(&function.edges[e]);
        if let Some(&(label, _)) = labels.landings[to].last().filter(|last| row(last.1) == row(e)) {
            return Ok(label);
        }
        let label = labels.places.add(BlockId::NONE);
        labels.landings[to].push((label, e));
        Ok(label)
    }

    fn land(&mut self, label: Label, e: EdgeId) -> Result<()> {
        let to = self.definition.function.edges[e].to;
        let block = &self.definition.function.blocks[to];
        let types: SmallVec<[_; 2]> = self
            .pieces(self.node(block.first + block.phis).ty)?
            .iter()
            .map(|it| it.kind.container())
            .collect();
        if types[..] != [WORD, HALF] {
            return refuse("a landing pad of an odd type");
        }
        self.place(label, &[]);
        self.block().pad = self.definition.cold.imported_blocks[to];
        let landing = self.act(Special::Landing, Type::VOID, &[]);
        let exception = [WORD, HALF].map(|ty| self.result(landing, ty));
        let mut arguments = self.arguments(e)?;
        arguments.extend(exception);
        self.jump(Label::of(to), &arguments);
        Ok(())
    }

    pub fn terminate(&mut self, n: NodeId) -> Result<()> {
        let node = self.node(n);
        let first = self.definition.function.blocks[node.block].first_edge;
        match (node.op, self.definition.cold.origin(n).opcode) {
            (Op::Jump, _) => self.follow(first),
            (Op::Branch, _) => {
                let (yes, no) = (self.target(first), self.target(first + 1));
                self.branch_on(self.operand(n, 0), node.block, yes, no, 0)
            }
            (Op::Switch, _) => self.switch(n),
            (Op::Invoke, _) => self.invoke(n, first),
            (Op::Unreachable, _) => {
                let follows_call = n.0 != self.definition.function.blocks[node.block].first.0
                    && self
                        .definition
                        .cold
                        .call(NodeId(n.0 - 1))
                        .is_some_and(|it| it.has(lv_ir::CallTraits::NO_RETURN));
                self.stop(follows_call);
                Ok(())
            }
            (_, Opcode::Return) => self.leave(n),
            (_, Opcode::Resume) => {
                let exception = self.value(self.operand(n, 0))?;
                self.call_library(c"_Unwind_Resume", &[exception], &[]);
                self.stop(true);
                Ok(())
            }
            _ => self.computed_goto(n),
        }
    }

    /// Ends a block that nothing runs to the end of.
    pub fn stop(&mut self, follows_call: bool) {
        let traps = if follows_call { Requests::TRAPS_BEHIND_CALLS } else { Requests::TRAPS_UNREACHABLE };
        if self.out.requests.contains(traps) {
            self.act(Special::Trap(None), Type::VOID, &[]);
        }
        self.close(Op::Unreachable, 0, &[], &[]);
    }

    /// Tests the parts of a conjunction or a disjunction one by one, since each has its own flags.
    fn branch_on(
        &mut self,
        condition: NodeId,
        b: BlockId,
        yes: (Label, f32),
        no: (Label, f32),
        depth: u32,
    ) -> Result<()> {
        const MOST_DEPTH: u32 = 4;
        let (function, node) = (&self.definition.function, self.node(condition));
        let is_alone = node.block == b && self.scratch.uses[condition] == 1 && depth < MOST_DEPTH;
        let parts = match (node.op, self.operands(condition)) {
            _ if !is_alone => None,
            (Op::And | Op::Or, &[first, second]) => Some((first, second, node.op == Op::And)),
            (Op::Select, &[first, second, other]) if function.literal(other) == Some(0) => {
                Some((first, second, true))
            }
            (Op::Select, &[first, other, second]) if function.literal(other) == Some(1) => {
                Some((first, second, false))
            }
            _ => None,
        };
        if let Some((first, second, needs_both)) = parts {
            let next = (self.label(), if needs_both { yes.1 + no.1 / 2.0 } else { no.1 + yes.1 / 2.0 });
            let halved = |(label, weight): (Label, f32)| (label, weight / 2.0);
            let (on_true, on_false) = if needs_both { (next, halved(no)) } else { (halved(yes), next) };
            self.branch_on(first, b, on_true, on_false, depth + 1)?;
            self.place(next.0, &[]);
            let (yes, no) = if needs_both { (yes, halved(no)) } else { (halved(yes), no) };
            return self.branch_on(second, b, yes, no, depth + 1);
        }
        let (value, scaled) =
            (self.value(condition)?, |(label, weight): (Label, f32)| (label, weight * EQUAL));
        match node.op {
            Op::Eq => self.branch(value, scaled(yes), no),
            Op::Ne => self.branch(value, yes, scaled(no)),
            _ => self.branch(value, yes, no),
        }
        Ok(())
    }

    fn invoke(&mut self, n: NodeId, normal: EdgeId) -> Result<()> {
        if self.definition.cold.origin(n).opcode != Opcode::Call {
            return refuse("an invoke of an intrinsic or of assembly");
        }
        let (parts, landing) = (self.call(n)?, self.landing(normal + 1)?);
        self.define(n, &parts);
        let (function, arguments) = (&self.definition.function, self.arguments(normal)?);
        self.close(
            Op::Jump,
            0,
            &arguments,
            &[(Label::of(function.edges[normal].to), 1.0), (landing, UNLIKELY)],
        );
        // A pad that has its place already cannot have this block put before it.
        let pad = function.edges[normal + 1].to;
        if pad <= self.node(n).block {
            self.scratch.labels.landings[pad].clear();
            self.land(landing, normal + 1)?;
        }
        Ok(())
    }

    /// Each label gets a block of its own, which has the address and gives the arguments.
    fn computed_goto(&mut self, n: NodeId) -> Result<()> {
        if !self.host.peculiar(self.source).is_computed_goto {
            return refuse("a terminator that we lack");
        }
        if std::mem::replace(&mut self.scratch.labels.has_computed_goto, true) {
            return refuse("several computed gotos");
        }
        let block = &self.definition.function.blocks[self.node(n).block];
        block.outgoing().for_each(|e| _ = self.detour(e));
        let targets: Vec<_> = self.scratch.labels.edges.iter().map(|edge| (edge.0, 1.0)).collect();
        let address = self.value(self.operand(n, 0))?;
        self.exit(Special::ComputedGoto, &[address], &targets);
        Ok(())
    }

    /// Replaces the labels with the blocks' places.
    pub fn finish_blocks(&mut self) {
        let (out, places) = (&mut *self.out, &self.scratch.labels.places);
        let named = out.targets.iter_mut().map(|it| &mut it.to).chain(out.tables.iter_mut().flatten());
        named.for_each(|to| *to = places[Label(to.0)]);
    }
}
