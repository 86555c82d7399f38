//! What lasts for one call of the callee: its allocas, its copies of arguments and its `noalias` scopes.

use lv_ir::{
    BlockId, Detail, Function, FunctionTraits, Node, NodeId, Op, Opcode, Origin, Parameter, Scopes, ScopesId,
    Traits, Type,
};

use super::{Copier, Copy};
use crate::editor::{Editor, instruction};

impl Copier {
    /// An alloca lasts as long as its function only in the entry, which inlining may cut at any call.
    pub(super) fn gather_slots(&mut self, editor: &mut Editor, function: &Function) {
        self.last_slot = NodeId::NONE;
        let is_slot = |n: &NodeId| function.nodes[*n].op == Op::Alloca;
        let mut entry = function.blocks[BlockId::ENTRY].body();
        for n in entry.by_ref().skip_while(is_slot).filter(is_slot) {
            if function.nodes[n].traits.contains(Traits::IDENTIFIED) {
                let moved = editor.take(n, BlockId::ENTRY);
                self.list_slot(editor, moved);
            }
        }
    }

    fn list_slot(&mut self, editor: &mut Editor, slot: NodeId) {
        editor.function.nodes[slot].block = BlockId::ENTRY;
        editor.insert_after(std::mem::replace(&mut self.last_slot, slot), slot);
    }
}

impl Copy<'_> {
    pub(super) fn enter_frame(&mut self) {
        let callee = self.to.callee;
        for (k, parameter) in callee.parameters.iter().enumerate().filter(|(_, it)| it.is_by_value) {
            self.memory.arguments[k] = self.copy_argument(self.memory.arguments[k], parameter);
        }
        // A pass that copies a declaration gives the copy scopes of its own.
        let scopes = self.scoping.map_or(0, |it| it.scopes);
        for inside in (0..u32::BITS - scopes.leading_zeros()).map(|k| 1 << k).filter(|bit| scopes & bit != 0)
        {
            let scope = Scopes { frame: self.to.frame, inside, apart: 0, inner: ScopesId::NONE };
            let scopes = self.to.editor.cold.scopes.add(scope);
            let origin = Origin { opcode: Opcode::ScopeDeclaration, scopes, ..self.location };
            let node = Node { traits: Traits::CONFINED, ..instruction(Op::Other, Type::VOID, self.block) };
            self.to.editor.at_end(self.block, origin).add(node, origin, &[]);
        }
    }

    fn copy_argument(&mut self, source: NodeId, &Parameter { bytes, alignment, .. }: &Parameter) -> NodeId {
        let editor = &mut *self.to.editor;
        let may_be_null = editor.function.traits.contains(FunctionTraits::NULL_IS_VALID);
        let range = Detail::range((!may_be_null).into(), Type::POINTER.greatest());
        let detail = editor.function.details.add(Detail { alignment: alignment.into(), ..range });
        let node = Node { detail, ..instruction(Op::Alloca, Type::POINTER, BlockId::ENTRY) };
        let slot = editor.add_node(node, Origin { immediate: bytes, alignment, ..Origin::BLANK }, []);
        self.memory.list_slot(editor, slot);
        self.start_life(slot);
        let mut cursor = self.to.editor.at_end(self.block, self.location);
        cursor.fill(Opcode::Memcpy, (slot, alignment), (source, 0), bytes, self.header.pointer_bytes);
        slot
    }

    /// Copies the alloca `n` to the caller's entry.
    pub(super) fn copy_slot(&mut self, n: NodeId) -> NodeId {
        let slot = self.copy_node(n);
        self.memory.list_slot(self.to.editor, slot);
        if self.to.callee.cold.origin(n).immediate != 0 && !self.has_own_markers(n) {
            self.start_life(slot);
        }
        slot
    }

    fn has_own_markers(&mut self, slot: NodeId) -> bool {
        let (function, is_marked) = (&self.to.callee.function, &mut self.memory.is_marked);
        if is_marked.is_empty() {
            is_marked.reset(function.nodes.count(), false);
            for marker in function.nodes.iter().filter(|node| node.op == Op::Lifetime) {
                is_marked[function.operands[marker.first + (marker.count - 1)]] = true;
            }
        }
        is_marked[slot]
    }

    /// So that the slot can share its place, and holds nothing from an earlier trip of a loop.
    fn start_life(&mut self, slot: NodeId) {
        self.mark(Opcode::LifetimeStart, slot);
        self.memory.slots.push(slot);
    }

    pub(super) fn leave_frame(&mut self) {
        self.memory.is_marked.clear();
        while let Some(slot) = self.memory.slots.pop() {
            self.mark(Opcode::LifetimeEnd, slot);
        }
    }

    fn mark(&mut self, opcode: Opcode, slot: NodeId) {
        let (node, origin) =
            (instruction(Op::Lifetime, Type::VOID, self.block), Origin { opcode, ..self.location });
        self.to.editor.at_end(self.block, origin).add(node, origin, &[slot]);
    }
}
