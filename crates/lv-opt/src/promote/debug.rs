//! Tells a debugger the value of each variable whose alloca goes.
//!
//! Each write gets a record, so none is stale. They are made last and name only values that the code needed, so
//! the code is the same without them.

use lv_ir::{BlockId, Ghost, Node, NodeId, Op, Piece, Record, RecordKind, Shown, Type, TypeClass, Word};

use super::rewrite::Rewriter;
use super::sources::{Slice, Source};
use super::survey::{ObjectId, Place};
use crate::editor::{Editor, instruction};

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Variables {
    /// The records that gave an address in an object that goes, by object.
    all: Vec<(Place, Record)>,
    /// The writes to those objects, each with the node that its records stand before.
    writes: Vec<(NodeId, Place, Slice)>,
}

fn of(variables: &[(Place, Record)], object: ObjectId) -> &[(Place, Record)] {
    let rest = &variables[variables.partition_point(|it| it.0.object < object)..];
    &rest[..rest.iter().take_while(|it| it.0.object == object).count()]
}

/// Which bytes of the `variable` at `start` are the `size` at `place`, if it has them all.
fn piece_of((start, variable): (Place, Record), place: Place, size: u32) -> Option<Piece> {
    let skip = place.offset.checked_sub(start.offset)?;
    let fits = variable.piece.size == 0 || skip.saturating_add(size) <= variable.piece.size;
    fits.then_some(Piece {
        offset: variable.piece.offset + skip,
        size: if size == u32::MAX { 0 } else { size },
    })
}

impl Rewriter<'_> {
    /// The place that the address of `record` names.
    fn address_of(&self, record: &Record) -> Place {
        let cold = &self.editor.cold;
        let (mut shown, mut offset) = (cold.shown_by(record).last().copied(), 0_u32);
        while let Some(Shown::Ghost(ghost)) = shown {
            let Ghost { node, operands } = cold.ghosts[ghost];
            (shown, offset) = ((node.op == Op::Offset).then_some(operands[0]), offset.wrapping_add(node.key));
        }
        match (record.kind, shown) {
            (RecordKind::Value | RecordKind::Other, _) => Place::ELSEWHERE,
            (_, Some(Shown::Node(n))) => self.survey.place(n).plus(offset),
            _ => Place::ELSEWHERE,
        }
    }

    /// Takes out the records that give the address of an object that goes.
    pub(super) fn find_variables(&mut self) {
        let (mut records, mut all) =
            (std::mem::take(&mut self.editor.cold.records), std::mem::take(&mut self.state.variables.all));
        all.clear();
        records.retain(|record| {
            let place = self.address_of(record);
            let is_variable = self.survey.promotes(place) && record.kind != RecordKind::Assign;
            all.extend(is_variable.then_some((place, *record)));
            !is_variable
        });
        all.sort_by_key(|it| it.0.object);
        // The records of the writes say what these do.
        records.retain_mut(|record| {
            let place =
                if record.kind == RecordKind::Assign { self.address_of(record) } else { Place::ELSEWHERE };
            if self.survey.promotes(place) {
                *record = Record {
                    kind: RecordKind::Value,
                    count: record.count - 1,
                    is_imported: false,
                    ..*record
                };
            }
            !self.survey.promotes(place) || of(&all, place.object).is_empty()
        });
        self.editor.cold.records = records;
        for &variable in &all {
            for home in self.state.homes.of(variable.0.object) {
                if let Some(piece) = piece_of(variable, home.place, home.size) {
                    let declare = Record { kind: RecordKind::Declare, piece, ..variable.1 };
                    self.editor.add_record(declare, variable.1.before, [Shown::Node(home.alloca)]);
                }
            }
        }
        self.state.variables.all = all;
    }

    /// Notes that `slice` is at `place` from behind the instruction `n` on.
    #[inline]
    pub(super) fn note_write(&mut self, n: NodeId, place: Place, slice: Slice) {
        if !of(&self.state.variables.all, place.object).is_empty() {
            // What a read makes later goes directly behind `n`, and so before this.
            let anchor = self.editor.add_anchor(self.editor.function.nodes[n].block);
            self.editor.insert_after(n, anchor);
            self.state.variables.writes.push((anchor, place, slice));
        }
    }

    pub(super) fn describe_variables(&mut self) {
        if self.state.variables.all.is_empty() {
            return;
        }
        for k in 0..self.state.phis.len() {
            let (phi, place, size) = self.state.phis[k];
            self.describe(phi, place, size, Shown::Node(phi));
        }
        for k in 0..self.state.variables.writes.len() {
            let (before, place, slice) = self.state.variables.writes[k];
            // A later record of one part would end that of the whole, so it is better to have one for each.
            let whole = self.show(slice);
            let parts = self.parts.within(&self.survey.objects[place.object], place.offset, slice.size);
            let parts = self.parts.all.run(parts.start, parts.len() as u32);
            let is_integer = |v: NodeId| self.editor.function.nodes[v].ty.is_integer();
            if parts.len() == 1 || matches!(whole, Shown::Node(v) if !is_integer(v)) {
                self.describe(before, place, slice.size, whole);
                continue;
            }
            for part in parts {
                let shown = self.show(slice.narrowed(part.offset - place.offset, part.size));
                self.describe(before, Place { offset: part.offset, ..place }, part.size, shown);
            }
        }
        self.state.variables.writes.clear();
    }

    fn describe(&mut self, before: NodeId, place: Place, size: u32, shown: Shown) {
        for &variable in of(&self.state.variables.all, place.object) {
            let (start, record) = variable;
            let end = if record.piece.size == 0 {
                u32::MAX
            } else {
                start.offset.saturating_add(record.piece.size)
            };
            let (low, high) = (place.offset.max(start.offset), (place.offset + size).min(end));
            // A write that is only partly within the variable still ends what was known of those bytes.
            if low < high
                && let Some(mut piece) = piece_of(variable, Place { offset: low, ..place }, high - low)
            {
                let is_whole = place == start && self.fills(record, place, size, shown);
                let is_told = high - low == size && (is_whole || record.kind != RecordKind::DeclareIndirect);
                let shown = if is_told { shown } else { Shown::Absent };
                piece.size = if is_whole { record.piece.size } else { piece.size };
                self.editor.add_record(Record { kind: RecordKind::Value, piece, ..record }, before, [shown]);
            }
        }
    }

    /// Whether `size` bytes at the start of a variable are all of it, although its own size says otherwise.
    fn fills(&self, variable: Record, place: Place, size: u32, shown: Shown) -> bool {
        let Editor { function, cold, .. } = &*self.editor;
        let is_float = |v| cold.layout(function.nodes[v].ty).is_some_and(|it| it.class == TypeClass::Float);
        match (variable.piece.size, shown) {
            (0, _) => place.offset.saturating_add(size) >= self.survey.objects[place.object].size,
            // A `long double` has padding.
            (own, Shown::Node(v)) => is_float(v) && own <= size.next_power_of_two(),
            _ => false,
        }
    }

    fn show(&mut self, slice: Slice) -> Shown {
        let piece = Type::integer(8 * slice.size.min(8));
        match slice.source {
            Source::Value(value, _) => self.show_bytes(value, slice),
            Source::Fill(fill) if slice.size <= 8 => {
                match self.editor.function.literal(self.editor.operand(fill, 1)) {
                    Some(byte) => Shown::Literal(piece, piece.greatest() / Word::from(u8::MAX) * byte),
                    None => self.state.made.get(&slice).map_or(Shown::Absent, |&value| Shown::Node(value)),
                }
            }
            _ => self.state.made.get(&slice).map_or(Shown::Absent, |&value| Shown::Node(value)),
        }
    }

    fn show_bytes(&mut self, value: NodeId, slice: Slice) -> Shown {
        let ty = self.editor.function.nodes[value].ty;
        let total = self.editor.cold.size_of(ty, self.target.header);
        if total <= slice.size {
            return Shown::Node(value);
        }
        if !ty.is_integer() {
            return Shown::Absent;
        }
        let (piece, shift) =
            (Type::integer(8 * slice.size), self.target.shift(total, slice.skip, slice.size));
        if let Some(bits) = self.editor.function.literal(value) {
            return Shown::Literal(piece, bits >> shift & piece.greatest());
        }
        let mut ghost = |op, ty, count, operands| {
            Shown::Ghost(
                self.editor.add_ghost(Node { count, ..instruction(op, ty, BlockId::NONE) }, operands),
            )
        };
        let mut shown = Shown::Node(value);
        if shift != 0 {
            shown = ghost(Op::Lshr, ty, 2, [shown, Shown::Literal(ty, shift.into())]);
        }
        ghost(Op::Trunc, piece, 1, [shown, Shown::Absent])
    }
}
