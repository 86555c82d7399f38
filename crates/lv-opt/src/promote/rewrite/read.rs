//! Makes the values that a read asks for: loads of what was copied in, PHIs, and the bytes of fills.

use lv_ir::{BlockId, NodeId, Op, Origin, Type, Word};

use super::{Rewriter, Spot};
use crate::promote::bits::{Assembler, Chunk};
use crate::promote::parts::is_integer;
use crate::promote::sources::{Slice, Source};
use crate::promote::survey::Place;
use crate::promote::tidy;

impl Rewriter<'_> {
    /// Lists where the `size` bytes at `place` come from, in the fewest slices.
    pub(super) fn gather(&mut self, place: Place, size: u32) {
        let known = self.state.slices.len();
        for k in self.parts.within(&self.survey.objects[place.object], place.offset, size) {
            let part = &self.parts.all[k];
            let (start, end) =
                (part.offset.max(place.offset), (part.offset + part.size).min(place.offset + size));
            let slice = self.state.sources.get(k, part.size).narrowed(start - part.offset, end - start);
            match self.state.slices[known..].last_mut() {
                Some(last) if last.continues_with(slice) => last.size += slice.size,
                _ => self.state.slices.push(slice),
            }
        }
    }

    /// The `ty` that the `size` bytes at `place` hold. What it makes behind an instruction follows `last`.
    #[inline]
    pub(super) fn read(
        &mut self,
        place: Place,
        size: u32,
        ty: Type,
        spot: Spot,
        last: &mut NodeId,
    ) -> NodeId {
        let k = self.parts.at(&self.survey.objects[place.object], place.offset);
        if (self.parts.all[k].offset, self.parts.all[k].size) == (place.offset, size) {
            let value = match self.state.sources.get(k, size) {
                Slice { source: Source::Value(value, _), skip: 0, .. } => value,
                slice @ Slice { source: Source::Join(..), .. } => {
                    self.fetch(slice, self.type_for(place, size, ty))
                }
                _ => NodeId::NONE,
            };
            if value.is_some() && self.editor.function.nodes[value].ty == ty {
                return value;
            }
        }
        self.read_chunks(place, size, ty, spot, last)
    }

    fn read_chunks(&mut self, place: Place, size: u32, ty: Type, spot: Spot, last: &mut NodeId) -> NodeId {
        let known = self.state.slices.len();
        self.gather(place, size);
        self.state.chunks.clear();
        let (first, mut at) = (self.state.slices[known], place);
        if first.size == size && self.is_fetched_whole(place, first, ty) {
            self.add_chunk(first, self.type_for(place, size, ty));
        } else {
            for k in known..self.state.slices.len() {
                let slice = self.state.slices[k];
                self.add_chunks(at, slice);
                at = at.plus(slice.size);
            }
        }
        self.state.slices.truncate(known);

        // A cast for a PHI goes behind its store, since the end of the block may run more often.
        let (cursor, is_shared) = match (spot, first.source) {
            (Spot::End(_), Source::Value(_, site)) if first.size == size => match self.state.made.get(&first)
            {
                Some(&value) if self.editor.function.nodes[value].ty == ty => return value,
                _ => (self.editor.behind(site), true),
            },
            (Spot::End(b), _) => (self.editor.at_end(b, Origin::BLANK), false),
            (Spot::Behind(n), _) => (crate::editor::Cursor { last: *last, ..self.editor.behind(n) }, false),
        };
        let mut assembler = Assembler { cursor, target: self.target };
        let value = assembler.assemble(&self.state.chunks, ty);
        *last = assembler.cursor.last;
        if is_shared {
            self.state.made.insert(first, value);
        }
        value
    }

    /// The one type that all loads and PHIs of these bytes get, so that none is made twice. Else `ty`.
    #[inline]
    fn type_for(&self, place: Place, size: u32, ty: Type) -> Type {
        let part = &self.parts.all[self.parts.at(&self.survey.objects[place.object], place.offset)];
        if (part.offset, part.unit_size) == (place.offset, size) { part.unit } else { ty }
    }

    /// Whether one load or PHI should give all of `slice`, which lies at `place` and is read as a `ty`.
    ///
    /// The arguments of an integer's PHI would have to be put together, unless it is also written whole. Even then
    /// a loop is better off with its parts.
    fn is_fetched_whole(&self, place: Place, slice: Slice, ty: Type) -> bool {
        let part = &self.parts.all[self.parts.at(&self.survey.objects[place.object], place.offset)];
        match slice.source {
            Source::Copy(_) => true,
            Source::Join(b, _) => {
                let is_unit = (part.offset, part.unit_size) == (place.offset, slice.size);
                place.offset + slice.size <= part.offset + part.size
                    || !is_integer(&self.editor.cold, self.type_for(place, slice.size, ty))
                    || (is_unit && !self.is_loop_header(b))
            }
            _ => false,
        }
    }

    fn is_loop_header(&self, b: BlockId) -> bool {
        let function = self.function;
        function.incoming_of(&function.blocks[b]).last().is_some_and(|&e| function.edges[e].from >= b)
    }

    /// The size and the type of the first value in which to move `slice`, which lies at `place`.
    pub(super) fn first_piece(&self, place: Place, slice: Slice) -> (u32, Type) {
        if let Source::Value(value, _) = slice.source {
            let ty = self.editor.function.nodes[value].ty;
            if self.editor.cold.size_of(ty, self.target.header) == slice.size {
                return (slice.size, ty);
            }
        }
        let part = &self.parts.all[self.parts.at(&self.survey.objects[place.object], place.offset)];
        let is_join = matches!(slice.source, Source::Join(..));
        if part.offset == place.offset
            && (1..=slice.size).contains(&part.unit_size)
            && (!is_join || self.is_fetched_whole(place, slice.narrowed(0, part.unit_size), part.unit))
        {
            return (part.unit_size, part.unit);
        }
        let mut size = slice.size.min(part.offset + part.size - place.offset);
        if size > 8 || !(is_join || size.is_power_of_two()) {
            size = 1 << size.ilog2().min(place.offset.trailing_zeros()).min(3);
        }
        (size, Type::integer(8 * size))
    }

    fn add_chunks(&mut self, mut place: Place, mut slice: Slice) {
        match slice.source {
            Source::Undefined => {
                self.state.chunks.push(Chunk { value: NodeId::NONE, skip: 0, size: slice.size })
            }
            Source::Value(value, _) => {
                self.state.chunks.push(Chunk { value, skip: slice.skip, size: slice.size })
            }
            _ => {
                while slice.size != 0 {
                    let (mut size, mut ty) = self.first_piece(place, slice);
                    if let Source::Fill(_) = slice.source {
                        size = 1 << slice.size.ilog2().min(3);
                        ty = Type::integer(8 * size);
                    }
                    self.add_chunk(slice.narrowed(0, size), ty);
                    (place, slice) = (place.plus(size), slice.narrowed(size, slice.size - size));
                }
            }
        }
    }

    fn add_chunk(&mut self, slice: Slice, ty: Type) {
        let value = self.fetch(slice, ty);
        let is_undefined = self.editor.function.nodes[value].op == Op::Undef;
        self.state.chunks.push(Chunk {
            value: if is_undefined { NodeId::NONE } else { value },
            skip: 0,
            size: slice.size,
        });
    }

    /// A value with the bytes of `slice`. It is a `ty`, unless it was asked for before or is a constant.
    #[inline]
    fn fetch(&mut self, slice: Slice, ty: Type) -> NodeId {
        if let Some(&known) = self.state.made.get(&slice) {
            return known;
        }
        let value = match slice.source {
            Source::Join(b, object) => {
                let row = &mut self.state.row;
                row.resize(self.function.blocks[b].incoming as usize, NodeId::NONE);
                let phi = self.editor.add_phi(b, ty, row);
                self.state.phis.push((phi, Place { object, offset: slice.skip }, slice.size));
                phi
            }
            Source::Copy(copy) => self.load_copied(copy, slice, ty),
            Source::Fill(fill) => self.repeat_byte(fill, ty),
            Source::Undefined | Source::Value(..) => unreachable!("nothing is made for these"),
        };
        self.state.made.insert(slice, value);
        value
    }

    fn load_copied(&mut self, copy: NodeId, slice: Slice, ty: Type) -> NodeId {
        let from = self.editor.operand(copy, 1);
        tidy::read_constant(self.editor, self.target, from, slice.skip, slice.size).unwrap_or_else(|| {
            let origin = *self.editor.cold.origin(copy);
            let mut cursor = self.editor.behind(copy);
            cursor.origin = origin.part();
            let address = cursor.offset(from, slice.skip);
            cursor.load(
                ty,
                slice.size,
                address,
                origin.source_alignment.min(slice.skip.trailing_zeros() as u8),
            )
        })
    }

    fn repeat_byte(&mut self, fill: NodeId, ty: Type) -> NodeId {
        let (byte, ones) = (self.editor.operand(fill, 1), ty.greatest() / Word::from(u8::MAX));
        if let Some(bits) = self.editor.function.literal(byte) {
            return self.editor.add_literal(ty, bits * ones);
        }
        if ones == 1 {
            return byte;
        }
        let mut cursor = self.editor.behind(fill);
        let wide = cursor.make(Op::Zext, ty, &[byte]);
        cursor.make_with(Op::Mul, wide, ones)
    }
}
