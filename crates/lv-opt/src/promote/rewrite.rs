//! Replaces the uses of the objects that go.

mod read;

use lv_ir::{BlockId, Function, NodeId, Op, Type};
use rustc_hash::FxHashMap;

use super::bits::{Chunk, Target};
use super::debug::Variables;
use super::joins::Joins;
use super::memory::Homes;
use super::parts::Parts;
use super::sources::{Slice, Source, Sources};
use super::survey::{Action, Place, Survey, Use};
use super::tidy;
use crate::Editor;

/// What a rewriter keeps from one function to the next.
#[derive(Default)]
pub struct State {
    joins: Joins,
    sources: Sources,
    pub(super) homes: Homes,
    pub(super) variables: Variables,
    /// The load, PHI or other value that was made for a slice.
    pub(super) made: FxHashMap<Slice, NodeId>,
    /// The PHIs that were made, each with the bytes that it stands for.
    pub(super) phis: Vec<(NodeId, Place, u32)>,
    /// The stores that copies have become.
    stores: Vec<NodeId>,
    slices: Vec<Slice>,
    chunks: Vec<Chunk>,
    row: Vec<NodeId>,
}

pub struct Rewriter<'a> {
    pub editor: &'a mut Editor,
    pub function: &'a Function,
    pub target: Target<'a>,
    pub survey: &'a Survey,
    pub parts: &'a Parts,
    pub state: &'a mut State,
}

/// Where the instructions of a read go.
#[derive(Clone, Copy)]
enum Spot {
    Behind(NodeId),
    /// Anywhere on the way to the end of this block.
    End(BlockId),
}

impl Rewriter<'_> {
    pub fn run(mut self) {
        let (survey, state) = (self.survey, &mut *self.state);
        state.joins.run(self.function, survey, self.parts);
        state.sources.start_walk(self.parts.all.count());
        // Clearing takes as long as the largest function took room.
        if state.made.capacity() > 8 * state.made.len() + 256 {
            state.made = FxHashMap::default();
        }
        state.made.clear();
        state.phis.clear();
        self.make_homes();
        self.find_variables();
        for k in 0..self.state.joins.preorder.len() {
            self.rewrite_block(self.state.joins.preorder[k]);
        }
        self.state.sources.end_walk();
        self.complete_phis();
        self.drop_needless_phis();
        for store in self.state.stores.drain(..) {
            if self.editor.function.nodes[self.editor.operand(store, 0)].op == Op::Undef {
                self.editor.replace(store, NodeId::NONE);
            }
        }
        self.describe_variables();
        for object in survey.objects.iter().filter(|object| !object.stays) {
            self.editor.replace(object.node, NodeId::NONE);
        }
    }

    fn rewrite_block(&mut self, b: BlockId) {
        let State { joins, sources, .. } = &mut *self.state;
        sources.enter(&joins.tree, b);
        let mut next = joins.first[b];
        while let Some(join) = joins.all.get(next as usize) {
            let part = &self.parts.all[join.part];
            sources.set(
                join.part,
                Slice { source: Source::Join(b, join.object), skip: part.offset, size: part.size },
            );
            next = join.next;
        }
        let survey = self.survey;
        for it in &survey.uses[joins.uses_of(b)] {
            if survey.promotes(it.to) || survey.promotes(it.from) {
                let value = self.rewrite(it);
                self.editor.replace(it.node, value);
            }
        }
    }

    /// Gives what stands for the instruction, or `NONE`.
    #[inline]
    fn rewrite(&mut self, it: &Use) -> NodeId {
        let (n, node) = (it.node, &self.function.nodes[it.node]);
        match it.action {
            Action::Load => return self.load(n, &mut { n }, it.from, it.size, node.ty),
            Action::Test => return self.editor.add_literal(Type::BOOL, (node.op == Op::Ne).into()),
            Action::Store => self.store(n, &mut { n }, it.to, it.size, self.editor.operand(n, 0)),
            Action::Fill | Action::Copy => self.copy(it),
            Action::Start => {
                self.move_marker(it);
                self.set(it.to, Slice::of(Source::Undefined, it.size));
            }
            Action::End => self.move_marker(it),
            Action::Needless => {}
        }
        NodeId::NONE
    }

    /// The `ty` at `place`, for the load `n`. Its instructions follow `last`, which moves on.
    fn load(&mut self, n: NodeId, last: &mut NodeId, place: Place, size: u32, ty: Type) -> NodeId {
        let Some(count) = self.editor.cold.fields_of(ty).map(<[_]>::len) else {
            return self.read(place, size, ty, Spot::Behind(n), last);
        };
        let mut whole = self.editor.add_undefined(Op::Undef, ty);
        for index in 0..count {
            let (at, size, field) = self.field(place, ty, index);
            let value = self.load(n, last, at, size, field);
            if self.editor.function.nodes[value].op != Op::Undef {
                let mut cursor = self.editor.behind(n);
                cursor.last = *last;
                whole = cursor.make(Op::Insert, ty, &[whole, value]);
                (self.editor.function.nodes[whole].key, *last) = (index as u32, whole);
            }
        }
        whole
    }

    /// The place, the size and the type of a field of the aggregate `ty` at `place`.
    fn field(&self, place: Place, ty: Type, index: usize) -> (Place, u32, Type) {
        let cold = &self.editor.cold;
        let field = cold.fields_of(ty).unwrap_or_default()[index];
        (place.plus(field.offset), cold.size_of(field.ty, self.target.header), field.ty)
    }

    /// Puts `value` at `place`, for the store `n`.
    fn store(&mut self, n: NodeId, last: &mut NodeId, place: Place, size: u32, value: NodeId) {
        let node = &self.editor.function.nodes[value];
        let (ty, is_undefined) = (node.ty, matches!(node.op, Op::Undef | Op::Poison));
        let fields = self.editor.cold.fields_of(ty).map(<[_]>::len);
        if size != 0 && fields.is_none() {
            let source = if is_undefined { Source::Undefined } else { Source::Value(value, *last) };
            self.set(place, Slice::of(source, size));
            self.note_write(*last, place, Slice::of(source, size));
        }
        // Padding keeps its bytes, as it does in LLVM's code.
        for index in 0..fields.unwrap_or(0) {
            let (at, size, field) = self.field(place, ty, index);
            let mut cursor = self.editor.behind(n);
            cursor.last = *last;
            let value = tidy::take_field(&mut cursor, self.target, value, index as u32, field);
            *last = cursor.last;
            self.store(n, last, at, size, value);
        }
    }

    #[inline]
    fn set(&mut self, place: Place, slice: Slice) {
        for k in self.parts.within(&self.survey.objects[place.object], place.offset, slice.size) {
            let part = &self.parts.all[k];
            self.state.sources.set(k, slice.narrowed(part.offset - place.offset, part.size));
        }
    }

    /// Carries out a copy or a fill, for each run of parts that have one fate.
    fn copy(&mut self, it: &Use) {
        let (writes, reads) = (self.survey.promotes(it.to), self.survey.promotes(it.from));
        let (place, parts, mut last) = (if writes { it.to } else { it.from }, self.parts, it.node);
        let within = parts.within(&self.survey.objects[place.object], place.offset, it.size);
        for run in
            parts.all.run(within.start, within.len() as u32).chunk_by(|a, b| a.is_in_memory == b.is_in_memory)
        {
            let (skip, size) = (run[0].offset - place.offset, run.iter().map(|part| part.size).sum());
            if run[0].is_in_memory {
                self.copy_in_memory(it, &mut last, skip, size);
            } else if !writes {
                self.copy_out(it, &mut last, skip, size);
            } else {
                self.state.slices.clear();
                if reads {
                    self.gather(it.from.plus(skip), size);
                } else {
                    let source = if it.action == Action::Fill { Source::Fill } else { Source::Copy }(it.node);
                    self.state.slices.push(Slice::of(source, it.size).narrowed(skip, size));
                }
                let mut to = it.to.plus(skip);
                for k in 0..self.state.slices.len() {
                    let slice = self.state.slices[k];
                    self.set(to, slice);
                    self.note_write(it.node, to, slice);
                    to = to.plus(slice.size);
                }
            }
        }
    }

    /// Makes stores of `size` bytes of a copy to other memory, after its first `skip`.
    fn copy_out(&mut self, it: &Use, last: &mut NodeId, mut skip: u32, size: u32) {
        self.state.slices.clear();
        self.gather(it.from.plus(skip), size);
        // Each read lists its own slices behind these.
        for k in 0..self.state.slices.len() {
            let mut rest = self.state.slices[k];
            while rest.size != 0 && rest.source != Source::Undefined {
                let (size, ty) = self.first_piece(it.from.plus(skip), rest);
                let value = self.read(it.from.plus(skip), size, ty, Spot::Behind(it.node), last);
                let mut cursor = self.editor.behind(it.node);
                (cursor.last, cursor.origin) = (*last, cursor.editor.cold.origin(it.node).part());
                let alignment = cursor.editor.cold.origin(it.node).alignment.min(skip.trailing_zeros() as u8);
                let address = cursor.offset(cursor.editor.operand(it.node, 0), skip);
                cursor.store(value, size, address, alignment);
                *last = cursor.last;
                self.state.stores.push(*last);
                (rest, skip) = (rest.narrowed(size, rest.size - size), skip + size);
            }
            skip += rest.size;
        }
    }

    /// Finds the arguments of the PHIs, which may ask for more PHIs.
    fn complete_phis(&mut self) {
        let (function, mut done) = (self.function, 0);
        while let Some(&(phi, place, size)) = self.state.phis.get(done) {
            done += 1;
            let node = self.editor.function.nodes[phi];
            let (mut from, mut value) = (BlockId::NONE, NodeId::NONE);
            for (&e, k) in function.incoming_of(&function.blocks[node.block]).iter().zip(0..) {
                if std::mem::replace(&mut from, function.edges[e].from) != from {
                    value = if self.state.joins.tree.reaches(from) {
                        self.state.sources.enter(&self.state.joins.tree, from);
                        self.read(place, size, node.ty, Spot::End(from), &mut { NodeId::NONE })
                    } else {
                        self.editor.add_undefined(Op::Poison, node.ty)
                    };
                }
                self.editor.set_operand(node.first + k, value);
            }
        }
    }

    /// Replaces each PHI that has one value. Those that were made later come earlier in the code, but for loops.
    fn drop_needless_phis(&mut self) {
        for &(phi, ..) in self.state.phis.iter().rev().chain(&self.state.phis) {
            if let Some(value) = self.editor.stays(phi).then(|| only_value(self.editor, phi)).flatten() {
                self.editor.replace(phi, value);
            }
        }
    }
}

fn only_value(editor: &mut Editor, phi: NodeId) -> Option<NodeId> {
    let (mut only, mut undefined) = (NodeId::NONE, NodeId::NONE);
    for k in 0..editor.function.nodes[phi].count {
        let (value, function) = (editor.operand(phi, k), &editor.function);
        editor.set_operand(function.nodes[phi].first + k, value);
        let function = &editor.function;
        match function.nodes[value].op {
            Op::Poison => {}
            Op::Undef => undefined = value,
            _ if value == phi || value == only => {}
            _ if only.is_none() => only = value,
            Op::Literal if function.literal(value) == function.literal(only) => {}
            _ => return None,
        }
    }
    if only.is_none() {
        return undefined.is_some().then_some(undefined);
    }
    // What stands for `undef` must be there on every path, and must not be poison.
    let node = &editor.function.nodes[only];
    let is_defined = node.op == Op::Literal || (node.op == Op::Alloca && node.block == BlockId::ENTRY);
    (undefined.is_none() || is_defined).then_some(only)
}
