//! Makes a value of the bytes of others, as a load would that followed their stores.

use lv_ir::{
    Function, FunctionTraits, Header, Marks, Node, NodeId, Op, Opcode, Origin, Traits, Type, TypeClass, Word,
};

use super::Constants;
use crate::editor::{Cursor, Editor, instruction};

/// What the bytes of a value depend on.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub header: &'a Header,
    pub constants: &'a dyn Constants,
    is_big_endian: bool,
}

impl<'a> Target<'a> {
    pub fn new(function: &Function, header: &'a Header, constants: &'a dyn Constants) -> Self {
        Self { header, constants, is_big_endian: function.traits.contains(FunctionTraits::BIG_ENDIAN) }
    }

    pub fn integer(self, editor: &mut Editor, bytes: u32) -> Type {
        if bytes <= 8 {
            return Type::integer(8 * bytes);
        }
        editor.add_type(self.constants.integer_type(bytes), bytes, TypeClass::Integer)
    }

    /// How many bits of an integer of `total` bytes lie below `size` bytes at `offset`.
    pub fn shift(self, total: u32, offset: u32, size: u32) -> u32 {
        8 * if self.is_big_endian { total - offset - size } else { offset }
    }
}

/// Some bytes of a scalar or a vector.
#[derive(Clone, Copy)]
pub struct Chunk {
    /// `NONE` if they are undefined.
    pub value: NodeId,
    pub skip: u32,
    pub size: u32,
}

/// The greatest power of two, up to eight, that divides each of the `numbers`.
fn common_size(numbers: impl IntoIterator<Item = u32>) -> u32 {
    1 << numbers.into_iter().fold(8, |all, number| all | number).trailing_zeros()
}

pub struct Assembler<'a> {
    pub cursor: Cursor<'a>,
    pub target: Target<'a>,
}

impl Assembler<'_> {
    fn node(&self, v: NodeId) -> Node {
        self.cursor.editor.function.nodes[v]
    }

    fn size_of(&self, ty: Type) -> u32 {
        self.cursor.editor.cold.size_of(ty, self.target.header)
    }

    fn is(&self, ty: Type, class: TypeClass) -> bool {
        self.cursor.editor.cold.layout(ty).is_some_and(|layout| layout.class == class)
    }

    fn integer(&mut self, bytes: u32) -> Type {
        self.target.integer(self.cursor.editor, bytes)
    }

    /// The bits of `chunk`, if they are known. Undefined ones count as zero.
    fn bits_of(&self, chunk: Chunk) -> Option<Word> {
        let editor = &self.cursor.editor;
        if chunk.value.is_none() || editor.cold.origin(chunk.value).opcode == Opcode::Zero {
            return Some(0);
        }
        let bits = editor.function.literal(chunk.value)?;
        let shift = self.target.shift(self.size_of(self.node(chunk.value).ty), chunk.skip, chunk.size);
        Some(bits >> shift & Type::integer(8 * chunk.size).greatest())
    }

    /// The `ty` whose bytes are those of the `chunks`, one behind the other.
    pub fn assemble(&mut self, chunks: &[Chunk], ty: Type) -> NodeId {
        if chunks.iter().all(|chunk| chunk.value.is_none()) {
            return self.cursor.editor.add_undefined(Op::Undef, ty);
        }
        if let [Chunk { value, skip: 0, size }] = *chunks
            && (self.node(value).ty == ty || self.size_of(self.node(value).ty) == size)
        {
            return self.cast(value, ty);
        }
        if chunks.iter().all(|&chunk| self.bits_of(chunk) == Some(0)) {
            return self.cursor.editor.add_zero(ty);
        }
        let value = match *chunks {
            _ if self.is(ty, TypeClass::Vector) => self.assemble_vector(chunks, ty),
            [chunk] => self.extract(chunk, ty),
            _ => self.assemble_integer(chunks, self.size_of(ty)),
        };
        self.cast(value, ty)
    }

    /// `value` as a `ty` of its size.
    fn cast(&mut self, value: NodeId, ty: Type) -> NodeId {
        let (node, editor) = (self.node(value), &mut *self.cursor.editor);
        if node.ty == ty {
            return value;
        }
        if editor.function.literal(value) == Some(0) || editor.cold.origin(value).opcode == Opcode::Zero {
            return editor.add_zero(ty);
        }
        // A pointer that only passed through an integer on our account keeps its provenance.
        let is_cast = matches!(node.op, Op::PtrToInt | Op::IntToPtr | Op::Bitcast);
        if is_cast && editor.cold.origin(value).marks.contains(Marks::MADE) {
            let operand = editor.operand(value, 0);
            if editor.function.nodes[operand].ty == ty {
                return operand;
            }
        }
        let address = Type::integer(8 * self.target.header.pointer_bytes);
        if node.ty == Type::POINTER {
            let integer = self.cursor.make(Op::PtrToInt, address, &[value]);
            self.cast(integer, ty)
        } else if ty == Type::POINTER {
            let integer = self.cast(value, address);
            self.cursor.make(Op::IntToPtr, ty, &[integer])
        } else {
            self.cursor.make(Op::Bitcast, ty, &[value])
        }
    }

    fn shifted(&mut self, op: Op, value: NodeId, bits: u32) -> NodeId {
        let ty = self.node(value).ty;
        if bits == 0 {
            return value;
        }
        if ty.is_integer() {
            return self.cursor.make_with(op, value, bits.into());
        }
        // No literal is that wide.
        let narrow = self.cursor.editor.add_literal(Type::integer(32), bits.into());
        let wide = self.cursor.make(Op::Zext, ty, &[narrow]);
        self.cursor.make(op, ty, &[value, wide])
    }

    /// A scalar with the bytes of `chunk`, which is less than its whole value. It will be cast to `ty`.
    fn extract(&mut self, chunk: Chunk, ty: Type) -> NodeId {
        let (whole, piece) = (self.node(chunk.value).ty, self.integer(chunk.size));
        let total = self.size_of(whole);
        if let Some(bits) = self.bits_of(chunk) {
            return self.cursor.editor.add_literal(piece, bits);
        }
        if !self.is(whole, TypeClass::Vector) {
            let integer = self.integer(total);
            let value = self.cast(chunk.value, integer);
            let value = self.shifted(Op::Lshr, value, self.target.shift(total, chunk.skip, chunk.size));
            return self.cursor.make(Op::Trunc, piece, &[value]);
        }
        // As one integer, it would be poison if any lane were.
        let size = common_size([total, chunk.skip, chunk.size]);
        if size != chunk.size {
            let lanes = (0..chunk.size / size).map(|k| Chunk { skip: chunk.skip + k * size, size, ..chunk });
            return self.assemble_integer(&lanes.collect::<Vec<_>>(), chunk.size);
        }
        let lane = if self.is(ty, TypeClass::Float) { ty } else { piece };
        let vector = self.vector(lane, total);
        let operands = [self.cast(chunk.value, vector), self.lane_number(chunk.skip / size)];
        self.on_lane(Opcode::ExtractElement, lane, &operands)
    }

    fn assemble_integer(&mut self, chunks: &[Chunk], total: u32) -> NodeId {
        let ty = self.integer(total);
        let (mut sum, mut known, mut offset) = (NodeId::NONE, 0, 0);
        for &chunk in chunks {
            let shift = self.target.shift(total, offset, chunk.size);
            offset += chunk.size;
            match self.bits_of(chunk) {
                Some(0) => {}
                Some(bits) if ty.is_integer() => known |= bits << shift,
                _ => {
                    let piece = self.integer(chunk.size);
                    let piece = self.assemble(&[chunk], piece);
                    let wide = self.cursor.make(Op::Zext, ty, &[piece]);
                    let placed = self.shifted(Op::Shl, wide, shift);
                    sum = if sum.is_none() { placed } else { self.cursor.make(Op::Or, ty, &[sum, placed]) };
                }
            }
        }
        match (sum, known) {
            (NodeId::NONE, _) => self.cursor.editor.add_literal(ty, known),
            (_, 0) => sum,
            _ => self.cursor.make_with(Op::Or, sum, known),
        }
    }

    /// A vector of the size of `ty`, with lanes that suit the `chunks`.
    fn assemble_vector(&mut self, chunks: &[Chunk], ty: Type) -> NodeId {
        let types = || chunks.iter().filter(|it| it.value.is_some()).map(|it| self.node(it.value).ty);
        let (total, mut size) = (self.size_of(ty), common_size(chunks.iter().map(|chunk| chunk.size)));
        if let Some(layout) = self.cursor.editor.cold.layout(ty)
            && types().any(|ty| self.is(ty, TypeClass::Vector))
        {
            size = common_size([size, self.target.constants.lane_bytes(layout.handle)]);
        }
        let float = types().find(|&ty| self.is(ty, TypeClass::Float) && self.size_of(ty) == size);
        let lane = float.unwrap_or(Type::integer(8 * size));
        let vector = self.vector(lane, total);
        let placed = || chunks.iter().scan(0, |end, &it| Some((std::mem::replace(end, *end + it.size), it)));
        let base = placed().find(|&(offset, Chunk { value, skip, .. })| {
            let ty = if value.is_some() { self.node(value).ty } else { Type::VOID };
            skip == offset && self.is(ty, TypeClass::Vector) && self.size_of(ty) == total
        });
        let base = base.map_or(NodeId::NONE, |(_, chunk)| chunk.value);
        let mut result = self.assemble(&[Chunk { value: base, skip: 0, size: total }], vector);
        for (offset, chunk) in
            placed().filter(|(at, it)| it.value.is_some() && (it.value, it.skip) != (base, *at))
        {
            for skip in (0..chunk.size).step_by(size as usize) {
                let value = self.assemble(&[Chunk { skip: chunk.skip + skip, size, ..chunk }], lane);
                let operands = [result, value, self.lane_number((offset + skip) / size)];
                result = self.on_lane(Opcode::InsertElement, vector, &operands);
            }
        }
        result
    }

    /// The type of `total` bytes whose lanes are `lane`s.
    fn vector(&mut self, lane: Type, total: u32) -> Type {
        let (size, constants) = (self.size_of(lane), self.target.constants);
        let lane =
            self.cursor.editor.cold.layout(lane).map_or_else(|| constants.integer_type(size), |it| it.handle);
        self.cursor.editor.add_type(constants.vector_type(lane, total / size), total, TypeClass::Vector)
    }

    fn lane_number(&mut self, number: u32) -> NodeId {
        self.cursor.editor.add_literal(Type::integer(64), number.into())
    }

    fn on_lane(&mut self, opcode: Opcode, ty: Type, operands: &[NodeId]) -> NodeId {
        let traits = Traits::PURE | Traits::MERGEABLE | Traits::REMOVABLE;
        let node = Node { traits, key: opcode as u32, ..instruction(Op::Other, ty, self.cursor.block) };
        self.cursor.add(node, Origin { opcode, ..self.cursor.origin }, operands)
    }
}
