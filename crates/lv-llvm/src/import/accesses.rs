//! What constants and metadata say about loads, stores and extractions.
//!
//! Each look-up of metadata misses the cache, so only those are made that can tell something.

use lv_ir::{
    AliasClass, Depth, Detail, Function, Handle, Marks, Node, NodeId, Op, Opcode, Traits, Type, Word,
};

use super::builder::Builder;
use super::raw::{self, Circumstances, Promises};

/// The most insertions that an extraction looks past.
const INSERTIONS: usize = 4;

/// What the accesses so far have shown of a function's type tags.
#[derive(Default)]
struct Tags {
    /// Types under different roots say nothing about each other, so a function's first root is its only one.
    root: Handle,
    /// Front ends that give each load a tag put ranges only on bytes.
    are_on_loads: bool,
}

impl Builder<'_> {
    /// Gives the root of the tags that the alias classes stand for.
    pub fn describe_accesses(&mut self) -> Handle {
        let skips_variables = self.listing.depth == Depth::Whole;
        if skips_variables {
            self.find_shown();
        }
        let mut tags = Tags::default();
        for k in 0..self.scratch.accesses.len() {
            let n = self.scratch.accesses[k];
            let node = self.function.nodes[n];
            let source = self.function.operands[node.first + (node.count - 1)];
            let detail = if let Some(bits) = self.constant(n, &node, source) {
                Detail::range(bits, bits)
            } else if node.op == Op::Extract || (skips_variables && self.is_variable(source)) {
                continue;
            } else {
                self.annotated(n, &node, &mut tags)
            };
            self.function.nodes[n].detail = self.detail(detail);
        }
        tags.root
    }

    fn find_shown(&mut self) {
        let (function, is_shown) = (&*self.function, &mut self.scratch.is_shown);
        is_shown.clear();
        is_shown.resize(function.nodes.len(), false);
        let instructions = function.nodes.run(NodeId(0), function.instructions());
        for node in instructions.iter().filter(|node| !matches!(node.op, Op::Load | Op::Lifetime)) {
            let count = if node.op == Op::Store { 1 } else { node.count };
            function.operands.run(node.first, count).iter().for_each(|v| is_shown[v.0 as usize] = true);
        }
        let rows = function.edges.iter().flat_map(|edge| function.row_of(edge));
        rows.for_each(|v| is_shown[v.0 as usize] = true);
    }

    /// Whether `address` is an alloca that is only loaded and stored. Nothing overlaps it, and it is soon promoted.
    #[inline]
    fn is_variable(&self, address: NodeId) -> bool {
        let node = &self.function.nodes[address];
        node.op == Op::Alloca
            && node.traits.contains(Traits::IDENTIFIED)
            && !self.scratch.is_shown[address.0 as usize]
    }

    /// The integer, or the null pointer, that `node` takes from a constant.
    #[inline]
    fn constant(&self, n: NodeId, node: &Node, source: NodeId) -> Option<Word> {
        if node.ty >= Type::FIRST_OTHER || node.op == Op::Store {
            return None;
        }
        if node.op == Op::Extract {
            return self.constant_field(source, node.key);
        }
        let (address, mut bits) = (&self.function.nodes[source], 0);
        // SAFETY: it is a load of the listing's.
        (address.may_be_constant()
            && unsafe { raw::lv_read_initializer(self.cold.origin(n).handle, &mut bits) })
        .then_some(bits)
    }

    fn constant_field(&self, mut whole: NodeId, index: u32) -> Option<Word> {
        let Function { nodes, operands, .. } = &*self.function;
        for _ in 0..INSERTIONS {
            if nodes[whole].op == Op::Insert && nodes[whole].key != index {
                whole = operands[nodes[whole].first];
            }
        }
        let origin = self.cold.origin(whole);
        match origin.opcode {
            Opcode::Zero => Some(0),
            Opcode::Struct => *self.cold.constants[origin.immediate].get(index as usize)?,
            _ => None,
        }
    }

    /// What the metadata of the load or the store `n` declares.
    #[inline]
    fn annotated(&self, n: NodeId, node: &Node, tags: &mut Tags) -> Detail {
        let (origin, mut detail) = (self.cold.origin(n), Detail::BLANK);
        if !origin.marks.contains(Marks::ANNOTATED) {
            return detail;
        }
        if node.op == Op::Load && (!tags.are_on_loads || node.ty == Type::integer(8)) {
            // SAFETY: it is a load of the listing's.
            let promised = unsafe { raw::lv_read_load(origin.handle) };
            tags.are_on_loads |= promised.flags.contains(Promises::HAS_ALIAS_TYPE);
            detail = self.promised_detail(promised, node.ty);
        }
        if self.listing.depth != Depth::Values && !self.listing.has(Circumstances::CHECKED_ACCESSES) {
            // SAFETY: it is an instruction of the listing's.
            let class = unsafe { raw::lv_read_class(self.listing.reader, origin.handle) };
            if tags.root == 0 || tags.root == class.root {
                (tags.root, detail.class) = (class.root, AliasClass(class.path));
            }
        }
        detail
    }
}
