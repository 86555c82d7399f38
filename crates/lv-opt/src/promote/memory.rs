//! The parts that stay in memory. Each run of them gets an alloca of its own.

use lv_ir::{BlockId, Detail, Node, NodeId, Op, Origin, Table, Type};

use super::rewrite::Rewriter;
use super::survey::{Action, ObjectId, Place, Use};
use crate::editor::instruction;

#[derive(Clone, Copy)]
pub struct Home {
    pub place: Place,
    pub size: u32,
    pub alloca: NodeId,
}

/// In the order of their places.
#[derive(Default)]
pub struct Homes(Table<u32, Home>);

impl Homes {
    #[inline]
    pub fn of(&self, object: ObjectId) -> &[Home] {
        let rest = &self.0.as_slice()[self.0.partition_point(|home| home.place.object < object)..];
        &rest[..rest.partition_point(|home| home.place.object == object)]
    }
}

impl Rewriter<'_> {
    pub(super) fn make_homes(&mut self) {
        self.state.homes.0.clear();
        let objects = &self.survey.objects;
        for (object, id) in objects.iter().zip(objects.ids()).filter(|(it, _)| !it.stays && it.parts > 1) {
            let runs = self
                .parts
                .all
                .run(object.first_part, object.parts)
                .chunk_by(|a, b| a.is_in_memory == b.is_in_memory);
            let mut last = object.node;
            for run in runs.filter(|run| run[0].is_in_memory) {
                let (offset, size) = (run[0].offset, run.iter().map(|part| part.size).sum());
                let alignment =
                    self.editor.cold.origin(object.node).alignment.min(offset.trailing_zeros() as u8);
                let details = &mut self.editor.function.details;
                let declared = details[self.function.nodes[object.node].detail];
                let detail = details.add(Detail { alignment: alignment.into(), ..declared });
                let node = Node { detail, ..instruction(Op::Alloca, Type::POINTER, BlockId::ENTRY) };
                let mut cursor = self.editor.behind(last);
                let origin = Origin { immediate: size, alignment, ..cursor.origin };
                let count = cursor.editor.add_literal(Type::integer(32), 1);
                last = cursor.add(node, origin, &[count]);
                self.state.homes.0.push(Home { place: Place { object: id, offset }, size, alloca: last });
            }
        }
    }

    /// Repeats a lifetime marker for each new alloca of its object.
    pub(super) fn move_marker(&mut self, it: &Use) {
        let operands = self.function.operands_of(&self.function.nodes[it.node]);
        for home in self
            .state
            .homes
            .of(it.to.object)
            .iter()
            .filter(|_| !self.survey.objects[it.to.object].has_odd_marker)
        {
            let size =
                (operands.len() == 2).then(|| self.editor.add_literal(Type::integer(64), home.size.into()));
            let node = self.function.nodes[it.node];
            let origin =
                Origin { opcode: self.editor.cold.origin(it.node).opcode, ..self.editor.like(it.node) };
            let marker = self.editor.add_node(node, origin, size.into_iter().chain([home.alloca]));
            self.editor.behind(it.node).place(marker);
        }
    }

    /// Makes a copy or a fill of `size` bytes of `it`, after the first `skip`.
    pub(super) fn copy_in_memory(&mut self, it: &Use, last: &mut NodeId, skip: u32, size: u32) {
        let origin = *self.editor.cold.origin(it.node);
        let mut cursor = self.editor.behind(it.node);
        cursor.last = *last;
        let mut side = |k: u32, place: Place, alignment: u8| {
            let (mut base, mut offset, mut alignment) = (cursor.editor.operand(it.node, k), skip, alignment);
            if self.survey.promotes(place) {
                let homes = self.state.homes.of(place.object);
                let home = homes[homes.partition_point(|home| home.place <= place.plus(skip)) - 1];
                (base, offset) = (home.alloca, place.offset + skip - home.place.offset);
                alignment = cursor.editor.cold.origin(base).alignment;
            } else if k == 1 && it.action == Action::Fill {
                return (base, 0);
            }
            (cursor.offset(base, offset), alignment.min(offset.trailing_zeros() as u8))
        };
        let (to, from) = (side(0, it.to, origin.alignment), side(1, it.from, origin.source_alignment));
        cursor.origin = origin.part();
        cursor.fill(origin.opcode, to, from, size, self.target.header.pointer_bytes);
        *last = cursor.last;
    }
}
