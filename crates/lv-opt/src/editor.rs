//! The one editor. Every pass changes a function through it.

mod adopt;
mod compact;
mod cursor;
mod flow;
mod records;

use std::iter;

pub(crate) use cursor::Cursor;
pub(crate) use flow::OF_TERMINATOR;

use lv_ir::{
    BlockId, Cold, Definition, Detail, DetailId, Function, Key, Marks, Merge, MergeId, Node, NodeId, Op,
    Opcode, Origin, OriginId, SlotId, Table, Traits, Type, Word,
};
use rustc_hash::FxHashMap;

/// A block's instructions before its terminator, as a list. The PHIs come first, in the order of the rows.
#[derive(Clone, Copy)]
pub(crate) struct Body {
    first: NodeId,
    last: NodeId,
}

impl Body {
    const EMPTY: Self = Self { first: NodeId::NONE, last: NodeId::NONE };
}

/// A copy of a function that grows at the ends of its arrays, until [`Editor::close`] puts it in order.
///
/// The function as it was stays readable meanwhile, and its indices stay valid here. An erased instruction keeps
/// its place in its list, which tells the debug records before it where to go.
#[derive(Default)]
pub struct Editor {
    /// The blocks' ranges of nodes and of incoming edges are out of date, and so is a moved node's block. A block
    /// that goes has no terminator.
    pub(crate) function: Function,
    pub(crate) cold: Cold,
    /// What stands for each node: itself, another node, or `NONE` once it is erased.
    successors: Table<NodeId, NodeId>,
    /// The nodes that were given another to stand for them.
    replaced: Vec<NodeId>,
    next: Table<NodeId, NodeId>,
    bodies: Table<BlockId, Body>,
    /// The literal false, which true follows.
    truths: NodeId,
    has_new_flow: bool,
    drops_unreached: bool,
    new_phis: Vec<(BlockId, NodeId)>,
    /// The blocks whose edges may still name an earlier source.
    pasted: Vec<BlockId>,
    /// The inverse of the cold part's keys, from its first use on.
    key_numbers: FxHashMap<Key, u32>,
    compactor: compact::Compactor,
}

impl Editor {
    /// Starts on a copy of `function`, and takes its `cold` part until [`Self::close`].
    pub fn open(&mut self, function: &Function, cold: &mut Cold) {
        std::mem::swap(&mut self.cold, cold);
        self.function.copy_from(function);
        self.successors.clear();
        self.successors.extend(function.nodes.ids());
        self.replaced.clear();
        self.next.clear();
        self.next.extend(function.nodes.ids().map(|n| n + 1));
        self.bodies.clear();
        for block in function.blocks.iter() {
            self.bodies.push(block.body().next_back().map_or(Body::EMPTY, |last| {
                self.next[last] = NodeId::NONE;
                Body { first: block.first, last }
            }));
        }
        self.truths = NodeId(function.instructions());
        (self.has_new_flow, self.drops_unreached) = (false, false);
        self.new_phis.clear();
        self.pasted.clear();
        self.key_numbers.clear();
    }

    /// Makes `definition`, whose function was opened, the edited one.
    pub fn close(&mut self, definition: &mut Definition) {
        if !definition.is_edited() {
            std::mem::swap(&mut definition.imported, &mut definition.function);
        }
        self.settle_pasted_edges();
        self.shorten_successions();
        let mut compactor = std::mem::take(&mut self.compactor);
        compactor.run(self, &mut definition.function);
        self.compactor = compactor;
        std::mem::swap(&mut self.cold, &mut definition.cold);
    }

    /// Gives the `cold` part back, since nothing was changed.
    pub(crate) fn abandon(&mut self, cold: &mut Cold) {
        std::mem::swap(&mut self.cold, cold);
    }

    /// Has each replaced node name the last of its successors, so that no long line is walked twice.
    fn shorten_successions(&mut self) {
        for &n in &self.replaced {
            let mut last = n;
            while self.successors[last] != last && self.successors[last].is_some() {
                last = self.successors[last];
            }
            let mut at = n;
            while at != last {
                at = std::mem::replace(&mut self.successors[at], last);
            }
        }
    }

    /// What stands for `v` in the end, or `NONE` if it is erased.
    #[inline]
    pub(crate) fn value(&self, v: NodeId) -> NodeId {
        let mut at = v;
        while at.is_some() && self.successors[at] != at {
            at = self.successors[at];
        }
        at
    }

    /// What stands for operand `k` of `n`.
    #[inline]
    pub(crate) fn operand(&self, n: NodeId, k: u32) -> NodeId {
        self.value(self.function.operands[self.function.nodes[n].first + k])
    }

    #[inline]
    pub(crate) fn stays(&self, n: NodeId) -> bool {
        self.successors[n] == n
    }

    /// The list of block `b`, with what is erased or replaced.
    pub(crate) fn body(&self, b: BlockId) -> impl Iterator<Item = NodeId> {
        let listed = |n: NodeId| n.is_some().then_some(n);
        iter::successors(listed(self.bodies[b].first), move |&n| listed(self.next[n]))
    }

    /// What follows `n` in the list of block `b`, or is its first if `n` is `NONE`.
    pub(crate) fn following(&self, b: BlockId, n: NodeId) -> NodeId {
        if n.is_some() { self.next[n] } else { self.bodies[b].first }
    }

    /// The origin of a new instruction with the location of `n`.
    #[inline]
    pub(crate) fn like(&self, n: NodeId) -> Origin {
        self.cold.origin(n).made()
    }

    /// The origin of the instruction `n`, to change.
    #[inline]
    pub(crate) fn origin_mut(&mut self, n: NodeId) -> &mut Origin {
        &mut self.cold.origins[self.cold.nodes[n]]
    }

    /// Adds a node that is in no block's list yet.
    #[inline]
    pub(crate) fn add_node(
        &mut self,
        node: Node,
        origin: Origin,
        operands: impl IntoIterator<Item = NodeId>,
    ) -> NodeId {
        let (first, origin) = (self.add_row(operands), self.cold.origins.add(origin));
        self.push(Node { first, count: self.function.operands.end() - first, ..node }, origin)
    }

    #[inline]
    fn push(&mut self, node: Node, origin: OriginId) -> NodeId {
        let id = self.function.nodes.add(node);
        self.cold.nodes.push(origin);
        self.successors.push(id);
        self.next.push(NodeId::NONE);
        id
    }

    #[inline]
    pub(crate) fn add_row(&mut self, values: impl IntoIterator<Item = NodeId>) -> SlotId {
        let first = self.function.operands.end();
        self.function.operands.extend(values);
        first
    }

    pub(crate) fn add_literal(&mut self, ty: Type, bits: Word) -> NodeId {
        if ty == Type::BOOL {
            return self.truths + bits as u32;
        }
        let detail = self.function.details.add(Detail::range(bits, bits));
        self.push(Node { detail, ..Node::leaf(Op::Literal, ty) }, OriginId::NONE)
    }

    /// Adds `undef` or `poison`, as `op` says.
    pub(crate) fn add_undefined(&mut self, op: Op, ty: Type) -> NodeId {
        self.push(Node::leaf(op, ty), OriginId::NONE)
    }

    /// Adds the value of `ty` whose bits are all zero.
    pub(crate) fn add_zero(&mut self, ty: Type) -> NodeId {
        if ty < Type::FIRST_OTHER {
            return self.add_literal(ty, 0);
        }
        self.add_node(Node::leaf(Op::Foreign, ty), Origin { opcode: Opcode::Zero, ..Origin::BLANK }, [])
    }

    /// Adds a node that stands for a value until [`Self::replace`] tells which. It goes into no list.
    pub(crate) fn add_stand_in(&mut self, ty: Type) -> NodeId {
        self.push(instruction(Op::Freeze, ty, BlockId::NONE), OriginId::NONE)
    }

    /// Puts `node` behind `earlier`, or first in its block if that is `NONE`.
    #[inline]
    pub(crate) fn insert_after(&mut self, earlier: NodeId, node: NodeId) {
        let body = &mut self.bodies[self.function.nodes[node].block];
        let link = if earlier.is_some() { &mut self.next[earlier] } else { &mut body.first };
        self.next[node] = std::mem::replace(link, node);
        if body.last == earlier {
            body.last = node;
        }
    }

    /// Puts `node` before the terminator of its block.
    #[inline]
    pub(crate) fn append(&mut self, node: NodeId) {
        self.insert_after(self.bodies[self.function.nodes[node].block].last, node);
    }

    /// Takes the instruction `n` out of its place, and gives the node by which to list it in block `b`.
    pub(crate) fn take(&mut self, n: NodeId, b: BlockId) -> NodeId {
        let moved = self.push(Node { block: b, ..self.function.nodes[n] }, self.cold.nodes[n]);
        self.replace(n, moved);
        moved
    }

    /// Moves the instruction `n` before the terminator of block `b`, on paths that may not have run it.
    pub(crate) fn hoist(&mut self, n: NodeId, b: BlockId) {
        self.origin_mut(n).marks |= Marks::HOISTED;
        let moved = self.take(n, b);
        self.append(moved);
    }

    /// Adds a copy of the instruction `n` with other `operands`, to be listed in `block`.
    pub(crate) fn add_copy(
        &mut self,
        n: NodeId,
        block: BlockId,
        operands: impl IntoIterator<Item = NodeId>,
    ) -> NodeId {
        self.add_node(Node { block, ..self.function.nodes[n] }, self.cold.origin(n).copied(), operands)
    }

    /// Makes the instruction `n` a copy of itself, which takes its place.
    pub(crate) fn make_copy(&mut self, n: NodeId) {
        self.cold.nodes[n] = self.cold.origins.add(*self.cold.origin(n));
    }

    /// The node key of an instruction that has `key`.
    pub(crate) fn node_key(&mut self, opcode: Opcode, key: Key) -> Option<u32> {
        let keys = &mut self.cold.keys;
        if self.key_numbers.is_empty() {
            self.key_numbers.extend(keys.iter().copied().zip(0..));
        }
        Key::node_key(opcode, *self.key_numbers.entry(key).or_insert_with(|| keys.add(key)))
    }

    /// Makes `with` stand for `n`, which `NONE` erases.
    #[inline]
    pub(crate) fn replace(&mut self, n: NodeId, with: NodeId) {
        self.successors[n] = with;
        self.replaced.extend(with.is_some().then_some(n));
    }

    /// Makes `leader` stand for the equal `n`, and leaves it only what both promised.
    pub(crate) fn merge(&mut self, n: NodeId, leader: NodeId) {
        self.replace(n, leader);
        let Function { nodes, details, .. } = &mut self.function;
        let (node, before) = (nodes[n], nodes[leader].traits);
        nodes[leader].traits &= node.traits | !Traits::FLAGS;
        let has_fewer_flags = nodes[leader].traits != before;
        if details[nodes[leader].detail] != details[node.detail] {
            self.forget_detail(leader);
        }

        let (follower, mut kept) = (*self.cold.origin(n), *self.cold.origin(leader));
        let is_annotated = kept.marks.contains(Marks::ANNOTATED);
        kept.marks.set(Marks::MERGED, has_fewer_flags || is_annotated || kept.marks.contains(Marks::MERGED));
        if is_annotated && follower.marks.intersects(Marks::MADE | Marks::STRIPPED) {
            (kept.marks, kept.merges) = (kept.marks | Marks::STRIPPED, MergeId::NONE);
        } else if is_annotated {
            let merge =
                Merge { instruction: follower.handle, absorbed: follower.merges, earlier: kept.merges };
            kept.merges = self.cold.merges.add(merge);
        }
        if kept.frame != follower.frame || follower.marks.contains(Marks::UNSCOPED) {
            kept.marks |= Marks::UNSCOPED;
        }
        *self.origin_mut(leader) = kept;
    }

    pub(crate) fn forget_detail(&mut self, n: NodeId) {
        self.function.nodes[n].detail = DetailId::BLANK;
    }

    pub(crate) fn set_operand(&mut self, slot: SlotId, value: NodeId) {
        self.function.operands[slot] = value;
    }
}

/// A plain instruction or a terminator, without its operands.
#[inline]
pub(crate) fn instruction(op: Op, ty: Type, block: BlockId) -> Node {
    Node { block, ..Node::plain(op, ty) }
}
