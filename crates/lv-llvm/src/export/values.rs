//! Pairs the edited nodes and blocks with the imported ones, and names each for the shim.

use lv_ir::{BlockId, Definition, Handle, Marks, NodeId, Op, Opcode, OriginId, Table, Type, Word};

use super::changes::{Lists, NEW_BLOCK, NEW_CONSTANT, NEW_INSTRUCTION, NewConstant, Ref, TypeRef, new};

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Names {
    /// The imported node that each node still is, or `NONE`.
    pub imported: Table<NodeId, NodeId>,
    /// A leaf has 0 until it is first needed.
    pub nodes: Table<NodeId, Ref>,
    pub blocks: Table<BlockId, Ref>,
    /// By imported instruction, and before that by imported block.
    stays: Table<u32, bool>,
}

/// A definition whose parts all have names.
pub struct Values<'a> {
    pub definition: &'a Definition,
    pub names: &'a mut Names,
    pub lists: &'a mut Lists,
}

impl<'a> Values<'a> {
    /// Lists the new blocks, each of which comes with the one that it follows, and all that is erased.
    pub fn pair(
        definition: &'a Definition,
        new_blocks: &[(BlockId, BlockId)],
        names: &'a mut Names,
        lists: &'a mut Lists,
    ) -> Self {
        let mut values = Self { definition, names, lists };
        values.pair_blocks(new_blocks);
        values.pair_nodes();
        values
    }

    fn pair_blocks(&mut self, new_blocks: &[(BlockId, BlockId)]) {
        let (cold, Names { blocks, stays, .. }) = (&self.definition.cold, &mut *self.names);
        stays.reset(cold.imported_blocks.count(), false);
        blocks.reset(cold.blocks.count(), 0);
        for (name, block) in blocks.iter_mut().zip(cold.blocks.iter()).filter(|it| it.1.imported.is_some()) {
            assert!(!std::mem::replace(&mut stays[block.imported.0], true), "two blocks are one");
            *name = cold.imported_blocks[block.imported];
        }
        for (index, &(b, after)) in new_blocks.iter().enumerate() {
            blocks[b] = new(NEW_BLOCK, index);
            self.lists.blocks.push(if after.is_some() { blocks[after] } else { 0 });
        }
        add_erased(&mut self.lists.erased_blocks, cold.imported_blocks.iter().copied().zip(stays.iter()));
    }

    fn pair_nodes(&mut self) {
        let Definition { function, imported: old, cold, .. } = self.definition;
        let Names { imported, nodes, stays, .. } = &mut *self.names;
        let (instructions, mut made) = (function.instructions() as usize, 0);
        stays.reset(old.instructions(), false);
        imported.clear();
        imported.extend(
            cold.nodes.iter().map(|it| if it.0 < old.nodes.count() { NodeId(it.0) } else { NodeId::NONE }),
        );
        nodes.reset(function.nodes.count(), 0);
        for ((node, m), name) in
            function.nodes.iter().zip(imported.iter_mut()).zip(nodes.iter_mut()).take(instructions)
        {
            let is_itself = stays.has(m.0)
                && !stays[m.0]
                && old.nodes[*m].op == node.op
                && !cold.origins[OriginId(m.0)].marks.contains(Marks::MADE);
            if is_itself {
                (stays[m.0], *name) = (true, cold.origins[OriginId(m.0)].handle);
            } else {
                (*m, *name) = (NodeId::NONE, new(NEW_INSTRUCTION, made));
                made += 1;
            }
        }
        let handles = cold.origins.iter().map(|origin| origin.handle);
        add_erased(&mut self.lists.erased_instructions, handles.zip(stays.iter()).rev());
    }

    /// Whether `v` is the value that `old` was in the imported function.
    #[inline]
    pub fn is_same(&self, v: NodeId, old: NodeId) -> bool {
        let Definition { function, imported, .. } = self.definition;
        self.names.imported[v] == old
            || (function.literal(v).is_some_and(|bits| imported.literal(old) == Some(bits))
                && function.nodes[v].ty == imported.nodes[old].ty)
    }

    /// The name of node `v`, or 0 if it stands for an operand that was not read.
    #[inline]
    pub fn name(&mut self, v: NodeId) -> Ref {
        if self.names.nodes[v] == 0 {
            self.names.nodes[v] = self.name_leaf(v);
        }
        self.names.nodes[v]
    }

    fn name_leaf(&mut self, v: NodeId) -> Ref {
        let Definition { function, cold, .. } = self.definition;
        let (node, origin) = (&function.nodes[v], cold.origin(v));
        match (node.op, origin.opcode) {
            (_, Opcode::Unread) => 0,
            _ if origin.handle != 0 && !origin.marks.contains(Marks::MADE) => origin.handle,
            (Op::Literal, _) => self.constant(Op::Literal, node.ty, function.details[node.detail].low),
            (_, Opcode::Zero) => self.constant(Op::Literal, node.ty, 0),
            (Op::Undef | Op::Poison, _) => self.constant(node.op, node.ty, 0),
            (op, _) => panic!("a new {op:?} cannot be exported"),
        }
    }

    pub fn constant(&mut self, op: Op, ty: Type, bits: Word) -> Ref {
        self.lists.constants.push(NewConstant { ty: self.type_name(ty), bits, op });
        new(NEW_CONSTANT, self.lists.constants.len() - 1)
    }

    pub fn type_name(&self, ty: Type) -> TypeRef {
        if ty < Type::FIRST_OTHER {
            return ty.0 as TypeRef;
        }
        let handle = self.definition.cold.layout(ty).map_or(0, |layout| layout.handle);
        assert!(handle != 0, "a new type cannot be exported");
        handle
    }
}

/// Lists each handle that does not stay. No branch could predict which those are.
fn add_erased<'a>(erased: &mut Vec<Handle>, all: impl ExactSizeIterator<Item = (Handle, &'a bool)>) {
    let mut count = erased.len();
    erased.resize(count + all.len(), 0);
    for (handle, stays) in all {
        erased[count] = handle;
        count += usize::from(!stays);
    }
    erased.truncate(count);
}
