//! The state of one import, and the numbers that it gives to types, keys and details.

use lv_ir::{
    BlockId, Cold, Detail, DetailId, Edge, EdgeOrigin, Function, Handle, Key, Node, NodeId, Opcode, Origin,
    SlotId, Traits, Type,
};
use rustc_hash::FxHashMap;

use super::calls::CallCache;
use super::listing::Listing;
use super::map::HandleMap;
use super::order::BlockOrder;
use super::raw::{Circumstances, Promise, Promises, RawBlock};

const RECENT_DETAILS: usize = 32;

/// A pointer that is not null.
pub const NOT_NULL: Detail = Detail::range(1, 3);

/// The memory that is kept from one import to the next.
#[derive(Default)]
pub struct Scratch {
    /// The origin of each value, whose number is its node's if it has one.
    pub values: HandleMap,
    pub types: FxHashMap<Handle, Type>,
    pub keys: FxHashMap<Key, u32>,
    pub calls: CallCache,
    /// The nodes that are no instructions, until all of those are there.
    pub leaves: Vec<(Node, Origin)>,
    /// The loads, stores and extractions, whose details wait until all nodes are there.
    pub accesses: Vec<NodeId>,
    /// By node: whether it is used as anything but the address of an access.
    pub is_shown: Vec<bool>,
    /// By block: the row of its edges into the block whose PHIs are being read.
    pub rows: Vec<SlotId>,
    pub cases: Vec<(u64, Edge, EdgeOrigin)>,
}

pub struct Builder<'a> {
    pub listing: &'a Listing<'a>,
    pub order: &'a BlockOrder,
    pub scratch: &'a mut Scratch,
    pub function: &'a mut Function,
    pub cold: &'a mut Cold,
    /// The union of the instructions' traits.
    pub traits_seen: Traits,
    /// The node that stands for every constant that is not read, once there is one.
    pub unread: NodeId,
    recent_details: [DetailId; RECENT_DETAILS],
}

impl<'a> Builder<'a> {
    /// Empties `function` and `cold`.
    pub fn new(
        listing: &'a Listing<'a>,
        order: &'a BlockOrder,
        scratch: &'a mut Scratch,
        function: &'a mut Function,
        cold: &'a mut Cold,
    ) -> Self {
        let instructions = listing.instructions.len();
        // Most functions have fewer constants than instructions without a value.
        scratch.values.reset(instructions + 16);
        scratch.types.clear();
        scratch.keys.clear();
        scratch.leaves.clear();
        scratch.accesses.clear();
        function.clear();
        cold.clear();
        // A run may hold every function of its module, so none gets much more room than it needs.
        let nodes = instructions + instructions / 4 + 8;
        function.nodes.reserve_exact(nodes);
        cold.origins.reserve_exact(nodes);
        let (traits_seen, unread) = (Traits::empty(), NodeId::NONE);
        let recent_details = [DetailId::BLANK; RECENT_DETAILS];
        let mut builder =
            Self { listing, order, scratch, function, cold, traits_seen, unread, recent_details };
        builder.add_truths();
        builder
    }

    /// The blocks in their new order.
    pub fn blocks(&self) -> impl Iterator<Item = (&'a RawBlock, BlockId)> + Clone + use<'a> {
        let (listing, order) = (self.listing, self.order);
        order.order.iter().map(|&position| &listing.blocks[position as usize]).zip((0..).map(BlockId))
    }

    /// The node key of an instruction that has `key`, unless the function has too many.
    #[inline]
    pub fn node_key(&mut self, opcode: Opcode, key: Key) -> Option<u32> {
        Key::node_key(opcode, *self.scratch.keys.entry(key).or_insert_with(|| self.cold.keys.add(key)))
    }

    /// Most accesses and pointers share a few details.
    #[inline]
    pub fn detail(&mut self, detail: Detail) -> DetailId {
        if detail == Detail::BLANK {
            return DetailId::BLANK;
        }
        let hash = (detail.class.0 ^ detail.alignment ^ (detail.high as u32) << 8).wrapping_mul(0x9E37_79B9);
        let recent = &mut self.recent_details[(hash >> (32 - RECENT_DETAILS.ilog2())) as usize];
        if self.function.details[*recent] != detail {
            *recent = self.function.details.add(detail);
        }
        *recent
    }

    /// What `promised` says of a value that is no literal. A range of one value is left out: it would have the
    /// value replaced, which an argument or a call cannot be.
    #[inline]
    pub fn promised_detail(&self, promised: Promise, ty: Type) -> Detail {
        let Promise { low, high, flags, alignment } = promised;
        let is_not_null = flags.contains(Promises::NON_NULL)
            || (flags.contains(Promises::DEREFERENCEABLE) && !self.listing.has(Circumstances::NULL_IS_VALID));
        let range = if ty == Type::POINTER && is_not_null {
            NOT_NULL
        } else if ty.is_integer() && flags.contains(Promises::HAS_RANGE) && low < high {
            Detail::range(low, high)
        } else {
            Detail::BLANK
        };
        Detail { alignment, ..range }
    }
}
