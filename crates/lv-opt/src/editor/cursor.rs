//! Makes instructions one behind the other.

use lv_ir::{BlockId, Function, Node, NodeId, Op, Opcode, Origin, Traits, Type, Word};

use super::{Editor, instruction};

/// A place in a block's list, and the origin of what is made there.
pub(crate) struct Cursor<'a> {
    pub editor: &'a mut Editor,
    pub block: BlockId,
    /// What the next instruction follows; `NONE` at the start of the block.
    pub last: NodeId,
    pub origin: Origin,
}

impl Editor {
    /// Behind the instruction `n`, with its location.
    #[inline]
    pub(crate) fn behind(&mut self, n: NodeId) -> Cursor<'_> {
        Cursor { block: self.function.nodes[n].block, last: n, origin: self.like(n), editor: self }
    }

    /// Just behind what came before the instruction `n` in `function`, which is the one that was opened.
    pub(crate) fn before(&mut self, function: &Function, n: NodeId) -> Cursor<'_> {
        let block = function.nodes[n].block;
        let last = if function.blocks[block].first == n { NodeId::NONE } else { NodeId(n.0 - 1) };
        Cursor { block, last, origin: self.like(n), editor: self }
    }

    /// Behind all that block `b` lists.
    pub(crate) fn at_end(&mut self, b: BlockId, origin: Origin) -> Cursor<'_> {
        Cursor { block: b, last: self.bodies[b].last, origin, editor: self }
    }
}

impl Cursor<'_> {
    /// Lists `n` here.
    #[inline]
    pub fn place(&mut self, n: NodeId) -> NodeId {
        self.editor.insert_after(std::mem::replace(&mut self.last, n), n);
        n
    }

    #[inline]
    pub fn add(&mut self, node: Node, origin: Origin, operands: &[NodeId]) -> NodeId {
        let made = self.editor.add_node(Node { block: self.block, ..node }, origin, operands.iter().copied());
        self.place(made)
    }

    /// Makes a plain instruction.
    pub fn make(&mut self, op: Op, ty: Type, operands: &[NodeId]) -> NodeId {
        self.add(instruction(op, ty, self.block), self.origin, operands)
    }

    /// Makes `op` of `value` and a constant of its type.
    pub fn make_with(&mut self, op: Op, value: NodeId, bits: Word) -> NodeId {
        let ty = self.editor.function.nodes[value].ty;
        let constant = self.editor.add_literal(ty, bits);
        self.make(op, ty, &[value, constant])
    }

    /// The address of a byte that is accessed, so many behind `base`.
    pub fn offset(&mut self, base: NodeId, bytes: u32) -> NodeId {
        if bytes == 0 {
            return base;
        }
        let mut node =
            Node { key: bytes, ..instruction(Op::Offset, self.editor.function.nodes[base].ty, self.block) };
        node.traits |= Traits::FLAGGED | Traits::INBOUNDS | Traits::NSW | Traits::NUW;
        self.add(node, self.origin.made(), &[base])
    }

    /// `size` is that of the type, and `alignment` a logarithm.
    pub fn load(&mut self, ty: Type, size: u32, address: NodeId, alignment: u8) -> NodeId {
        let node = Node { key: size, ..instruction(Op::Load, ty, self.block) };
        self.add(node, Origin { alignment, ..self.origin }, &[address])
    }

    pub fn store(&mut self, value: NodeId, size: u32, address: NodeId, alignment: u8) {
        let node = Node { key: size, ..instruction(Op::Store, Type::VOID, self.block) };
        self.add(node, Origin { alignment, ..self.origin }, &[value, address]);
    }

    /// Makes the copy or the fill that `opcode` names, with the alignments of `to` and `from`.
    pub fn fill(
        &mut self,
        opcode: Opcode,
        to: (NodeId, u8),
        from: (NodeId, u8),
        size: u32,
        pointer_bytes: u32,
    ) {
        let length = self.editor.add_literal(Type::integer(8 * pointer_bytes), size.into());
        let is_volatile = self.editor.add_literal(Type::BOOL, 0);
        let origin = Origin { opcode, alignment: to.1, source_alignment: from.1, ..self.origin };
        self.add(instruction(Op::Fill, Type::VOID, self.block), origin, &[to.0, from.0, length, is_volatile]);
    }
}
