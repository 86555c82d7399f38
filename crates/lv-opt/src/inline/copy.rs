//! Puts a copy of a callee in the place of a call.
//!
//! The blocks are copied in their order, so each value is there before its uses. What the [`Forecast`] decides is
//! left out, and a block with one way in continues the block that leads to it.

mod frame;
mod records;
mod unwind;

use lv_ir::{
    Block, BlockId, BlockTraits, Definition, Edge, EdgeId, Frame, FrameId, FunctionTraits, Header, Node,
    NodeId, Op, Opcode, Origin, Scopes, SlotId, SymbolTraits, Table, Type, span,
};
use rustc_hash::FxHashMap;

pub use records::Variables;
pub use unwind::landing_of;

use super::forecast::{Forecast, Known};
use super::renumber::{Numbers, Renumbering};
use super::scopes::Scoping;
use crate::editor::{Editor, OF_TERMINATOR, instruction};
use unwind::Unwinding;

/// A call that is to be inlined.
pub struct Order<'a> {
    /// The block that lists the call.
    pub block: BlockId,
    pub call: NodeId,
    pub callee: &'a Definition,
    pub scoping: Option<&'a Scoping>,
    pub variables: Variables,
}

/// Keeps its memory from one caller to the next.
#[derive(Default)]
pub struct Copier {
    /// That of the call, which must be made before it is inlined.
    pub forecast: Forecast,
    /// What stands for each of the callee's nodes, or `NONE`.
    pub values: Table<NodeId, NodeId>,
    /// The blocks that have taken over some of the caller's instructions.
    pub continuations: Vec<BlockId>,
    numbers: Numbers,
    /// The block in which each of the callee's starts.
    starts: Table<BlockId, BlockId>,
    /// For each of the callee's instructions, the node that its debug records stand before.
    places: Table<NodeId, NodeId>,
    ghosts: Table<u32, u32>,
    arguments: Vec<NodeId>,
    row: Vec<NodeId>,
    /// The open blocks that return, with their values and their locations.
    returns: Vec<(BlockId, NodeId, Origin)>,
    /// The allocas whose lives end with the call.
    slots: Vec<NodeId>,
    /// By node of the callee, from the first question on: it has lifetime markers.
    is_marked: Table<NodeId, bool>,
    /// The last of the allocas that were put first in the caller.
    last_slot: NodeId,
    /// For each pad that was split, the block that follows its landing pad.
    handlers: FxHashMap<BlockId, BlockId>,
}

/// The making of one copy.
struct Copy<'a> {
    to: Renumbering<'a>,
    memory: &'a mut Copier,
    header: &'a Header,
    scoping: Option<&'a Scoping>,
    unwinding: Unwinding,
    /// That of a new instruction with the call's location.
    location: Origin,
    /// The open block that is being filled.
    block: BlockId,
    /// The first of the callee's debug records that has no place yet.
    next_record: usize,
}

impl Copier {
    /// Must come before the first call of each caller is inlined.
    pub fn start_caller(&mut self, editor: &mut Editor, function: &lv_ir::Function) {
        self.numbers.start_caller();
        self.handlers.clear();
        self.gather_slots(editor, function);
    }

    /// Inlines a call in the function that has this `header`, and gives its frame.
    pub fn inline(&mut self, editor: &mut Editor, header: &mut Header, order: Order) -> FrameId {
        let Order { block, call, callee, scoping, variables } = order;
        let (node, location) = (editor.function.nodes[call], editor.like(call));
        let frame = Frame { call: location.handle, callee: callee.header.handle, parent: location.frame };
        let frame = editor.cold.frames.add(frame);
        inherit(editor, header, callee);
        self.arguments.clear();
        self.arguments.extend((0..node.count - 1).map(|k| editor.operand(call, k)));
        self.values.reset(callee.function.nodes.count(), NodeId::NONE);
        self.starts.reset(callee.function.blocks.count(), BlockId::NONE);
        self.starts[BlockId::ENTRY] = block;
        let unwinding = self.leave_invoke(editor, block, call, callee);
        let tail = editor.cut(block, call);

        let mut numbers = std::mem::take(&mut self.numbers);
        let keeps_classes = header.alias_root == callee.header.alias_root;
        let to = Renumbering::new(editor, &mut numbers, callee, frame, keeps_classes);
        let next_record = 0;
        let mut copy = Copy { to, memory: self, header, scoping, unwinding, location, block, next_record };
        copy.start_records(variables);
        copy.enter_frame();
        callee.function.blocks.ids().for_each(|b| copy.copy_block(b));
        let result = copy.join_returns(node.ty);
        copy.leave_frame();
        copy.copy_records(variables);
        let last = copy.block;

        self.numbers = numbers;
        editor.replace(call, result);
        editor.paste(last, tail);
        self.continuations.extend((last != block).then_some(last));
        frame
    }
}

/// What the caller takes over from a callee.
fn inherit(editor: &mut Editor, header: &mut Header, callee: &Definition) {
    let restrictions =
        FunctionTraits::KEEP_BRANCHES | FunctionTraits::KEEP_ACCESSES | FunctionTraits::CONVERGENT;
    editor.function.traits |= callee.function.traits & restrictions;
    header.traits -= SymbolTraits::MUST_PROGRESS - callee.header.traits;
    if header.alias_root == 0 {
        header.alias_root = callee.header.alias_root;
    }
    let unwinds = |block: &Block| {
        block.traits.contains(BlockTraits::PAD)
            || callee.cold.origin(block.terminator).opcode == Opcode::Resume
    };
    if header.personality == 0 && callee.function.blocks.iter().any(unwinds) {
        header.personality = callee.header.personality;
    }
}

impl Copy<'_> {
    /// What stands for the callee's `v`.
    #[inline]
    fn value(&mut self, v: NodeId) -> NodeId {
        if self.memory.values[v].is_none() {
            let callee = self.to.callee;
            debug_assert!(callee.function.nodes[v].op.is_leaf(), "a value is copied before its uses");
            self.memory.values[v] = match callee.function.nodes[v].op {
                Op::Argument => self.memory.arguments[callee.cold.origin(v).immediate as usize],
                _ => self.to.leaf(v),
            };
        }
        self.memory.values[v]
    }

    fn copy_block(&mut self, b: BlockId) {
        let function = &self.to.callee.function;
        let block = &function.blocks[b];
        if self.memory.forecast.passages[b].entries == 0 {
            return;
        }
        self.block = self.memory.starts[b];
        for n in block.body() {
            let listed = self.copy_instruction(n);
            self.place_records(n, listed);
        }
        let listed = self.copy_terminator(b);
        self.place_records(block.terminator, listed);
    }

    /// Gives the copy of `n`, or `NONE` if none is made in its place.
    #[inline]
    fn copy_instruction(&mut self, n: NodeId) -> NodeId {
        let function = &self.to.callee.function;
        let (node, known) = (&function.nodes[n], &self.memory.forecast.values);
        let operands = function.operands_of(node);
        self.memory.values[n] = match (node.op, known[n]) {
            (_, Known::Integer(bits)) => self.to.editor.add_literal(node.ty, bits),
            // The only edge has given it its value.
            (Op::Phi, _) if self.memory.values[n].is_some() => return NodeId::NONE,
            (Op::Select, _) if matches!(known[operands[0]], Known::Integer(_)) => {
                let chosen = operands[if known[operands[0]] == Known::Integer(0) { 2 } else { 1 }];
                self.value(chosen)
            }
            (Op::Alloca, _) => self.copy_slot(n),
            (Op::Other, _) => return self.copy_other(n),
            _ => {
                let copy = self.copy_node(n);
                self.to.editor.append(copy);
                return copy;
            }
        };
        NodeId::NONE
    }

    /// Makes a copy of `n` for the current block, which does not list it yet.
    #[inline]
    fn copy_node(&mut self, n: NodeId) -> NodeId {
        let Definition { function, cold, .. } = self.to.callee;
        let (node, origin) = (&function.nodes[n], cold.origin(n));
        function.operands_of(node).iter().for_each(|&v| _ = self.value(v));
        let (copy, mut origin) = (self.to.node(*node, origin.opcode), self.to.origin(origin));
        if let Some(relation) = self.scoping.map(|it| it.accesses[n]).filter(|it| it.inside | it.apart != 0) {
            let (frame, inside, apart, inner) =
                (self.to.frame, relation.inside, relation.apart, origin.scopes);
            origin.scopes = self.to.editor.cold.scopes.add(Scopes { frame, inside, apart, inner });
        }
        let operands = function.operands_of(node).iter().map(|&v| self.memory.values[v]);
        let copy = self.to.editor.add_node(Node { block: self.block, ..copy }, origin, operands);
        self.memory.values[n] = copy;
        copy
    }

    /// Gives the terminator of the current block, or `NONE` if that stays open.
    fn copy_terminator(&mut self, b: BlockId) -> NodeId {
        let Definition { function, cold, .. } = self.to.callee;
        let (block, n) = (&function.blocks[b], function.blocks[b].terminator);
        let (node, taken) = (&function.nodes[n], self.memory.forecast.passages[b].taken);
        if node.op == Op::Exit {
            let value = function.operands_of(node).first().map_or(NodeId::NONE, |&v| self.value(v));
            if cold.origin(n).opcode == Opcode::Return {
                self.memory.returns.push((self.block, value, self.to.like(n)));
                return NodeId::NONE;
            }
            if let Some(jump) = self.resume_in_caller(n, value) {
                return jump;
            }
        }
        let only = if node.op == Op::Jump { block.first_edge } else { taken };
        if only.is_some() && self.memory.forecast.passages[function.edges[only].to].entries == 1 {
            self.memory.starts[function.edges[only].to] = self.block;
            self.pass_arguments(only);
            return NodeId::NONE;
        }
        let mut traits = block.traits & OF_TERMINATOR;
        if taken.is_some() {
            let ((to, row), origin) = (self.follow(taken), self.to.like(n));
            self.to.editor.add_jump(self.block, to, row, origin);
            traits &= BlockTraits::LOOP_ID;
        } else {
            let copy = self.copy_node(n);
            self.to.editor.end_block(self.block, copy);
            block.outgoing().for_each(|e| self.copy_edge(e));
        }
        self.to.editor.cold.blocks[self.block].loop_id = self.to.loop_id(cold.blocks[b].loop_id);
        let own = &mut self.to.editor.function.blocks[self.block];
        own.traits |= traits;
        own.terminator
    }

    fn copy_edge(&mut self, e: EdgeId) {
        let Definition { function, cold, .. } = self.to.callee;
        let ((to, row), case) = (self.follow(e), function.edges[e].case);
        let case = if case.is_some() { self.value(case) } else { case };
        self.to.editor.add_edge(Edge { from: self.block, to, row, case }, cold.edges[e]);
    }

    /// The target and the row of the copy of the open edge `e`.
    fn follow(&mut self, e: EdgeId) -> (BlockId, SlotId) {
        let function = &self.to.callee.function;
        let b = function.edges[e].to;
        self.pass_arguments(e);
        if self.memory.starts[b].is_none() {
            self.memory.starts[b] = self.to.editor.add_block();
            let own = &mut self.to.editor.function.blocks[self.memory.starts[b]];
            (own.phis, own.traits) =
                (self.memory.row.len() as u32, function.blocks[b].traits & BlockTraits::PAD);
        }
        (self.memory.starts[b], self.to.editor.add_row(self.memory.row.iter().copied()))
    }

    /// Makes the row for the open edge `e`. If it is the only one into its block, that needs no PHIs.
    fn pass_arguments(&mut self, e: EdgeId) {
        let function = &self.to.callee.function;
        let edge = &function.edges[e];
        let (target, is_only) =
            (&function.blocks[edge.to], self.memory.forecast.passages[edge.to].entries == 1);
        self.memory.row.clear();
        for (phi, &argument) in span(target.first, target.phis).zip(function.row_of(edge)) {
            if is_only {
                self.memory.values[phi] = self.value(argument);
            } else if !matches!(self.memory.forecast.values[phi], Known::Integer(_)) {
                let value = self.value(argument);
                self.memory.row.push(value);
            }
        }
    }

    /// Leaves the block open in which the caller goes on, and gives the call's result, which has the type `ty`.
    fn join_returns(&mut self, ty: Type) -> NodeId {
        let (editor, has_result) = (&mut *self.to.editor, ty != Type::VOID);
        if let [(block, result, _)] = self.memory.returns[..] {
            self.memory.returns.clear();
            self.block = block;
            return result;
        }
        self.block = editor.add_block();
        if self.memory.returns.is_empty() {
            editor.drop_unreached();
            return if has_result { editor.add_undefined(Op::Poison, ty) } else { NodeId::NONE };
        }
        for (block, value, origin) in self.memory.returns.drain(..) {
            let row = editor.add_row(has_result.then_some(value));
            editor.add_jump(block, self.block, row, origin);
        }
        if !has_result {
            return NodeId::NONE;
        }
        editor.function.blocks[self.block].phis = 1;
        editor.at_end(self.block, self.location).add(instruction(Op::Phi, ty, self.block), self.location, &[])
    }
}
