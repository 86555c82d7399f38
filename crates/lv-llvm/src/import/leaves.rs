//! The values that are no instructions.

use lv_ir::{Detail, Handle, Node, NodeId, Op, Opcode, Origin, OriginId, Traits, Type, Word};

use super::builder::Builder;
use super::raw::{self, Circumstances, Promises, RawValue};

impl Builder<'_> {
    /// The first leaves are false and true.
    pub fn add_truths(&mut self) {
        for bits in [0, 1] {
            let detail = self.function.details.add(Detail::range(bits, bits));
            self.push_leaf(Node { detail, ..Node::leaf(Op::Literal, Type::BOOL) }, Origin::BLANK);
        }
    }

    fn push_leaf(&mut self, node: Node, origin: Origin) -> NodeId {
        self.scratch.leaves.push((node, origin));
        NodeId((self.listing.instructions.len() + self.scratch.leaves.len() - 1) as u32)
    }

    /// The node of the operand `handle`.
    #[inline]
    pub fn value(&mut self, handle: Handle) -> NodeId {
        self.scratch.values.find(handle).map(NodeId).unwrap_or_else(|slot| self.add_leaf(slot, handle))
    }

    /// The same, but one node stands for the constants that have none yet, which spares a visit to them.
    #[inline]
    pub fn variable(&mut self, handle: Handle) -> NodeId {
        match self.scratch.values.find(handle) {
            Ok(number) => NodeId(number),
            Err(slot) if self.listing.arguments.contains(&handle) => self.add_leaf(slot, handle),
            Err(_) => {
                if self.unread.is_none() {
                    let origin = Origin { opcode: Opcode::Unread, ..Origin::BLANK };
                    self.unread = self.push_leaf(Node::leaf(Op::Foreign, Type::BOOL), origin);
                }
                self.unread
            }
        }
    }

    /// `handle` must be an operand of the listing's, and no instruction.
    pub fn read_value(&self, handle: Handle) -> RawValue {
        // SAFETY: the listing names it.
        unsafe { raw::lv_read_value(self.listing.reader, handle) }
    }

    fn add_leaf(&mut self, slot: usize, handle: Handle) -> NodeId {
        let raw = self.read_value(handle);
        let (ty, bits) = (self.type_of(raw.ty), raw.promised.low);
        let v = if raw.op == Op::Literal && ty == Type::BOOL {
            NodeId(self.listing.instructions.len() as u32 + bits as u32)
        } else {
            let is_known = raw.op == Op::Literal
                || (raw.op == Op::Foreign && raw.promised.flags.contains(Promises::HAS_RANGE));
            let detail = if is_known {
                self.function.details.add(Detail::range(bits, bits))
            } else {
                self.detail(self.promised_detail(raw.promised, ty))
            };
            let node = Node { traits: self.memory_traits(&raw), detail, ..Node::leaf(raw.op, ty) };
            let origin = self.leaf_origin(handle, &raw);
            self.push_leaf(node, origin)
        };
        self.scratch.values.insert(slot, handle, v.0);
        v
    }

    #[inline]
    pub fn leaf_origin(&mut self, handle: Handle, raw: &RawValue) -> Origin {
        let immediate = if raw.opcode == Opcode::Struct {
            self.cold.constants.add(first_fields(handle))
        } else {
            raw.immediate
        };
        Origin { immediate, ..Origin::of(handle, raw.opcode) }
    }

    fn memory_traits(&self, raw: &RawValue) -> Traits {
        let promised = raw.promised.flags;
        // A coroutine's caller runs, and may write, while it is suspended.
        let is_exclusive =
            promised.contains(Promises::NO_ALIAS) && !self.listing.has(Circumstances::COROUTINE);
        let is_unchanging = promised.contains(Promises::READ_ONLY) && (is_exclusive || raw.op == Op::Global);
        let mut traits = Traits::empty();
        traits.set(Traits::IDENTIFIED, is_exclusive);
        traits.set(Traits::UNCHANGING, is_unchanging);
        traits
    }

    /// What orders the case `value` in its switch: its bits, or its node if it is wide.
    pub fn case_key(&self, value: NodeId) -> u64 {
        let node = &self.scratch.leaves[value.0 as usize - self.listing.instructions.len()].0;
        if node.op == Op::Literal { self.function.details[node.detail].low } else { value.0.into() }
    }

    /// Puts the leaves behind the instructions.
    pub fn place_leaves(&mut self) {
        let leaves = &mut self.scratch.leaves;
        // In flang's code, another thread may write what a `noalias` argument only reads.
        if self.traits_seen.contains(Traits::SYNCHRONIZES) {
            let arguments = leaves.iter_mut().filter(|leaf| leaf.0.op == Op::Argument);
            arguments.for_each(|leaf| leaf.0.traits -= Traits::UNCHANGING);
        }
        self.function.nodes.reserve_exact(leaves.len());
        self.function.nodes.extend(leaves.iter().map(|leaf| leaf.0));
        self.cold.origins.reserve_exact(leaves.len());
        self.cold.origins.extend(leaves.iter().map(|leaf| leaf.1));
        self.cold.nodes.extend((0..self.function.nodes.count()).map(OriginId));
    }
}

fn first_fields(constant: Handle) -> [Option<Word>; 4] {
    [0, 1, 2, 3].map(|index| {
        let mut bits = 0;
        // SAFETY: it is a constant struct that the listing names.
        unsafe { raw::lv_read_field(constant, index, &mut bits) }.then_some(bits)
    })
}
