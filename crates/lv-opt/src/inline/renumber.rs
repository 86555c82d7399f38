//! Gives what a callee owns a number in its caller, when a copy first needs it.

use lv_ir::{
    AliasClass, CallId, Cold, Definition, Detail, DetailId, Frame, FrameId, Handle, Key, Layout, Marks,
    Merge, MergeId, Node, NodeId, Op, Opcode, Origin, OriginId, Scopes, ScopesId, Table, Traits, Type,
};
use rustc_hash::FxHashMap;

use crate::Editor;

/// The most instructions that a copy stands for. Past that it keeps no annotation.
const MOST_MERGES: u32 = 16;

/// Keeps its memory from one caller to the next.
#[derive(Default)]
pub struct Numbers {
    /// The caller's, from their first use on. The solver takes two nodes for two different globals.
    leaves: FxHashMap<Handle, NodeId>,
    types: FxHashMap<Handle, Type>,
    /// By the callee's.
    frames: Table<FrameId, FrameId>,
    scopes: Table<ScopesId, ScopesId>,
    pending_frames: Vec<FrameId>,
    pending_scopes: Vec<ScopesId>,
}

impl Numbers {
    pub fn start_caller(&mut self) {
        self.leaves.clear();
        self.types.clear();
    }
}

/// Renumbers for one inlined call.
pub struct Renumbering<'a> {
    pub editor: &'a mut Editor,
    pub callee: &'a Definition,
    /// The frame of the call.
    pub frame: FrameId,
    numbers: &'a mut Numbers,
    keeps_classes: bool,
}

fn is_named(node: &Node, origin: &Origin) -> bool {
    matches!(node.op, Op::Global | Op::Foreign | Op::WideLiteral) && origin.handle != 0
}

impl<'a> Renumbering<'a> {
    /// Alias classes say nothing about those under another root, so they are kept only with `keeps_classes`.
    pub fn new(
        editor: &'a mut Editor,
        numbers: &'a mut Numbers,
        callee: &'a Definition,
        frame: FrameId,
        keeps_classes: bool,
    ) -> Self {
        numbers.frames.reset(callee.cold.frames.count(), FrameId::NONE);
        numbers.scopes.reset(callee.cold.scopes.count(), ScopesId::NONE);
        Self { editor, callee, frame, numbers, keeps_classes }
    }

    /// The caller's node for the constant `v`.
    pub fn leaf(&mut self, v: NodeId) -> NodeId {
        let (node, origin) = (self.callee.function.nodes[v], self.callee.cold.origin(v));
        if node.op == Op::Literal {
            return self.editor.add_literal(node.ty, self.callee.function.details[node.detail].low);
        }
        if is_named(&node, origin) && self.numbers.leaves.is_empty() {
            let Editor { function, cold, .. } = &*self.editor;
            let own = function.nodes.ids().filter(|&v| is_named(&function.nodes[v], cold.origin(v)));
            self.numbers.leaves.extend(own.map(|v| (cold.origin(v).handle, v)));
        }
        if let Some(&known) =
            is_named(&node, origin).then(|| self.numbers.leaves.get(&origin.handle)).flatten()
        {
            return known;
        }
        let (copy, own) = (self.node(node, origin.opcode), self.constant_origin(origin));
        let copy = self.editor.add_node(copy, own, []);
        if is_named(&node, origin) {
            self.numbers.leaves.insert(origin.handle, copy);
        }
        copy
    }

    pub fn constant_origin(&mut self, origin: &Origin) -> Origin {
        if origin.opcode != Opcode::Struct {
            return *origin;
        }
        Origin {
            immediate: self.editor.cold.constants.add(self.callee.cold.constants[origin.immediate]),
            ..*origin
        }
    }

    /// `node` with the caller's type, key and detail.
    #[inline]
    pub fn node(&mut self, mut node: Node, opcode: Opcode) -> Node {
        if node.ty >= Type::FIRST_OTHER {
            node.ty = self.other_type(node.ty);
        }
        if Key::is_held_by(&node, opcode) {
            match self.editor.node_key(opcode, self.callee.cold.keys[Key::number(node.key)]) {
                Some(key) => node.key = key,
                None => node.traits -= Traits::MERGEABLE,
            }
        }
        if node.detail != DetailId::BLANK {
            let detail = self.callee.function.details[node.detail];
            let class = if self.keeps_classes { detail.class } else { AliasClass::ANY };
            node.detail = self.editor.function.details.add(Detail { class, ..detail });
        }
        node
    }

    fn other_type(&mut self, ty: Type) -> Type {
        let Cold { types, fields, .. } = &self.editor.cold;
        if self.numbers.types.is_empty() {
            self.numbers.types.extend(types.iter().map(|layout| layout.handle).zip((0..).map(Type::other)));
        }
        let mut next = fields.end();
        let own = self.add_type(ty);
        // The new fields still have the callee's types, and each of those may bring more fields.
        while self.editor.cold.fields.has(next) {
            self.editor.cold.fields[next].ty = self.add_type(self.editor.cold.fields[next].ty);
            next += 1;
        }
        own
    }

    fn add_type(&mut self, ty: Type) -> Type {
        let (Some(layout), cold) = (self.callee.cold.layout(ty), &mut self.editor.cold) else { return ty };
        *self.numbers.types.entry(layout.handle).or_insert_with(|| {
            let first_field = cold.fields.end();
            cold.fields.extend_from_slice(self.callee.cold.fields_of(ty).unwrap_or_default());
            Type::other(cold.types.add(Layout { first_field, ..*layout }))
        })
    }

    /// The origin of the copy of an instruction.
    #[inline]
    pub fn origin(&mut self, origin: &Origin) -> Origin {
        let mut copy = Origin { frame: self.frame(origin.frame), ..origin.copied() };
        if origin.opcode.is_call() {
            copy.immediate = self.editor.cold.calls.add(self.callee.cold.calls[CallId(origin.immediate)]).0;
        }
        if origin.scopes.is_some() {
            copy.scopes = self.scopes(origin.scopes);
        }
        if origin.merges.is_some() {
            copy.merges = self.merges(origin.merges, &mut { MOST_MERGES }).unwrap_or(MergeId::NONE);
            copy.marks.set(Marks::STRIPPED, copy.merges.is_none() || origin.marks.contains(Marks::STRIPPED));
        }
        copy
    }

    /// The origin of a new instruction with the location of the callee's `n`.
    pub fn like(&mut self, n: NodeId) -> Origin {
        self.origin(&self.callee.cold.origin(n).made())
    }

    pub fn loop_id(&mut self, holder: OriginId) -> OriginId {
        if holder.is_none() {
            return holder;
        }
        let origin = self.origin(&self.callee.cold.origins[holder]);
        self.editor.cold.origins.add(origin)
    }

    #[inline]
    pub fn frame(&mut self, frame: FrameId) -> FrameId {
        let (frames, Numbers { frames: known, pending_frames: pending, .. }) =
            (&self.callee.cold.frames, &mut *self.numbers);
        let mut at = frame;
        while at.is_some() && known[at].is_none() {
            pending.push(at);
            at = frames[at].parent;
        }
        let mut parent = if at.is_some() { known[at] } else { self.frame };
        while let Some(at) = pending.pop() {
            parent = self.editor.cold.frames.add(Frame { parent, ..frames[at] });
            known[at] = parent;
        }
        parent
    }

    fn scopes(&mut self, scopes: ScopesId) -> ScopesId {
        let (all, mut at) = (&self.callee.cold.scopes, scopes);
        while at.is_some() && self.numbers.scopes[at].is_none() {
            self.numbers.pending_scopes.push(at);
            at = all[at].inner;
        }
        let mut inner = if at.is_some() { self.numbers.scopes[at] } else { at };
        while let Some(at) = self.numbers.pending_scopes.pop() {
            let frame = self.frame(all[at].frame);
            inner = self.editor.cold.scopes.add(Scopes { frame, inner, ..all[at] });
            self.numbers.scopes[at] = inner;
        }
        inner
    }

    /// Fails if the tree has more than `room` members.
    fn merges(&mut self, tree: MergeId, room: &mut u32) -> Option<MergeId> {
        if tree.is_none() {
            return Some(tree);
        }
        *room = room.checked_sub(1)?;
        let Merge { instruction, absorbed, earlier } = self.callee.cold.merges[tree];
        let (absorbed, earlier) = (self.merges(absorbed, room)?, self.merges(earlier, room)?);
        Some(self.editor.cold.merges.add(Merge { instruction, absorbed, earlier }))
    }
}
