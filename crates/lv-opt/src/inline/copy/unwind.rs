//! Sends what unwinds out of a copied body to where the call would have unwound.

use lv_ir::{
    BlockId, CallId, CallTraits, Definition, Edge, EdgeOrigin, Marks, NodeId, Op, Opcode, SlotId,
    SymbolTraits, Traits, span,
};

use super::{Copier, Copy};
use crate::Editor;
use crate::inline::effects::describe;

#[derive(Clone, Copy)]
pub enum Unwinding {
    /// The call promises not to unwind.
    Never,
    /// Out of the caller too.
    Onward,
    /// To this pad, with these arguments.
    To(BlockId, SlotId),
}

/// The first instruction of block `pad` after its PHIs.
pub fn landing_of(editor: &Editor, pad: BlockId) -> NodeId {
    let block = &editor.function.blocks[pad];
    editor.body(pad).nth(block.phis as usize).unwrap_or(block.terminator)
}

impl Copier {
    /// Makes a call of `n`, if that is the invoke which ends block `b`.
    pub(super) fn leave_invoke(
        &mut self,
        editor: &mut Editor,
        b: BlockId,
        n: NodeId,
        callee: &Definition,
    ) -> Unwinding {
        let unwinds = editor.cold.call(n).is_some_and(|call| call.has(CallTraits::UNWINDS));
        if editor.function.nodes[n].op != Op::Invoke {
            return if unwinds { Unwinding::Onward } else { Unwinding::Never };
        }
        let Edge { to: pad, row, .. } = editor.function.edges[editor.function.blocks[b].first_edge + 1];
        editor.make_call(b);
        editor.drop_unreached();
        if !unwinds {
            return Unwinding::Never;
        }
        let mut ends = callee.function.blocks.iter().map(|block| callee.cold.origin(block.terminator).opcode);
        if ends.any(|opcode| opcode == Opcode::Resume) && !self.handlers.contains_key(&pad) {
            let handler = editor.split_pad(pad, landing_of(editor, pad));
            self.handlers.insert(pad, handler);
            self.continuations.push(handler);
        }
        Unwinding::To(pad, row)
    }
}

impl Copy<'_> {
    /// Copies an instruction that no operation models. It may end the current block.
    pub(super) fn copy_other(&mut self, n: NodeId) -> NodeId {
        let copy = self.copy_node(n);
        let (editor, origin) = (&mut *self.to.editor, self.to.callee.cold.origin(n));
        if origin.opcode.is_call() {
            let has_immediates =
                origin.opcode == Opcode::Assembly && gains_constants(editor, copy, self.to.callee, n);
            let call = &mut editor.cold.calls[CallId(editor.cold.origins[editor.cold.nodes[copy]].immediate)];
            if has_immediates {
                call.effects.traits -= CallTraits::MUST_FOLD;
            }
            match self.unwinding {
                Unwinding::To(pad, row) if call.has(CallTraits::UNWINDS) => {
                    return self.invoke(copy, pad, row);
                }
                Unwinding::Never => call.effects.traits -= CallTraits::UNWINDS,
                _ => {}
            }
            let node = &mut editor.function.nodes[copy];
            if self.header.traits.contains(SymbolTraits::COROUTINE) && node.traits.contains(Traits::MERGEABLE)
            {
                describe(node, call, self.header, || None);
            }
        } else if let (Opcode::LandingPad, Unwinding::To(pad, _)) = (origin.opcode, self.unwinding) {
            add_clauses(editor, copy, landing_of(editor, pad));
        }
        editor.append(copy);
        copy
    }

    /// Makes an invoke of the call `n`, and goes on in a new block.
    fn invoke(&mut self, n: NodeId, pad: BlockId, row: SlotId) -> NodeId {
        let (editor, from, case) = (&mut *self.to.editor, self.block, NodeId::NONE);
        let node = &mut editor.function.nodes[n];
        node.op = Op::Invoke;
        describe(node, editor.cold.call(n).expect("it is a call"), self.header, || None);
        self.block = editor.add_block();
        editor.end_block(from, n);
        editor.add_edge(Edge { from, to: self.block, row, case }, EdgeOrigin::new(0));
        editor.add_edge(Edge { from, to: pad, row, case }, EdgeOrigin::new(1));
        n
    }

    /// Ends the current block with a jump in place of the `resume` that is `n`, if the caller has a handler.
    pub(super) fn resume_in_caller(&mut self, n: NodeId, exception: NodeId) -> Option<NodeId> {
        let Unwinding::To(pad, row) = self.unwinding else { return None };
        let (origin, function) = (self.to.like(n), &self.to.editor.function);
        self.memory.row.clear();
        self.memory.row.extend(span(row, function.blocks[pad].phis).map(|slot| function.operands[slot]));
        let row = self.to.editor.add_row(self.memory.row.iter().copied().chain([exception]));
        self.to.editor.add_jump(self.block, self.memory.handlers[&pad], row, origin);
        Some(self.to.editor.function.blocks[self.block].terminator)
    }
}

/// Whether an operand of the callee's `n` has become a constant in its `copy`, and none awaits an argument.
fn gains_constants(editor: &Editor, copy: NodeId, callee: &Definition, n: NodeId) -> bool {
    let (old, new) = (&callee.function, &editor.function);
    let pairs = old.operands_of(&old.nodes[n]).iter().zip(new.operands_of(&new.nodes[copy]));
    let mut ops = pairs.map(|(&before, &after)| (old.nodes[before].op, new.nodes[after].op));
    let is_constant = |op: Op| op.is_leaf() && op != Op::Argument;
    ops.clone().any(|(before, after)| is_constant(after) && !is_constant(before))
        && ops.all(|(_, after)| after != Op::Argument)
}

/// Has the `inner` landing pad, which is the last node with operands, catch what the `outer` one does too.
fn add_clauses(editor: &mut Editor, inner: NodeId, outer: NodeId) {
    let outer_node = editor.function.nodes[outer];
    for k in 0..outer_node.count {
        let (clause, function) = (editor.operand(outer, k), &mut editor.function);
        let is_same =
            |&own: &NodeId| own == clause || function.literal(own).and(function.literal(clause)).is_some();
        if !function.operands_of(&function.nodes[inner]).iter().any(is_same) {
            function.operands.push(clause);
            function.nodes[inner].count += 1;
            function.nodes[inner].traits -= Traits::UNWINDS_ON;
        }
    }
    if outer_node.count == 0 || editor.cold.origin(outer).marks.contains(Marks::CLEANUP) {
        editor.origin_mut(inner).marks |= Marks::CLEANUP;
    }
}
