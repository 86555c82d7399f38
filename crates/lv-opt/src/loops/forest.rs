//! The natural loops of a function, in near-linear time.

use std::ops::Index;

use lv_ir::{BlockId, Dominators, EdgeId, Function, NodeId, Table, index_type};

/// A [`Loop`]. Their headers descend, so a loop comes before the one that it lies in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LoopId(pub u32);
index_type!(LoopId, "loop");

/// A header, and the blocks that it dominates and that lead back to it. A cycle with several entries is none.
#[derive(Clone, Copy, Debug)]
pub struct Loop {
    /// Its only entry.
    pub header: BlockId,
    /// The loop that it lies in, or `NONE`.
    pub parent: LoopId,
    /// No loop lies in it.
    pub is_innermost: bool,
    /// Its range of the forest's members.
    first: u32,
    count: u32,
    /// While loops are found: itself, or one around it.
    outer: LoopId,
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct LoopForest {
    tree: Dominators,
    loops: Table<LoopId, Loop>,
    innermost: Table<BlockId, LoopId>,
    /// The blocks of each loop lie together here, and `places` is the inverse.
    members: Table<u32, BlockId>,
    places: Table<BlockId, u32>,
    pending: Vec<BlockId>,
}

impl Index<LoopId> for LoopForest {
    type Output = Loop;

    fn index(&self, l: LoopId) -> &Loop {
        &self.loops[l]
    }
}

impl LoopForest {
    /// Finds the loops of `function`.
    pub fn compute(&mut self, function: &Function) {
        self.tree.compute_for(function);
        self.loops.clear();
        self.innermost.reset(function.blocks.count(), LoopId::NONE);
        for header in function.blocks.ids().rev() {
            let tree = &self.tree;
            let is_latch =
                |&from: &BlockId| from >= header && tree.reaches(from) && tree.dominates(header, from);
            self.pending.extend(predecessors(function, header).filter(is_latch));
            if !self.pending.is_empty() {
                self.gather(function, header);
            }
        }
        self.list_members();
    }

    /// Makes the loop of `header`, by a walk back from its latches that steps over each loop inside it.
    fn gather(&mut self, function: &Function, header: BlockId) {
        let l = self.loops.end();
        self.loops.push(Loop {
            header,
            parent: LoopId::NONE,
            is_innermost: true,
            first: 0,
            count: 1,
            outer: l,
        });
        self.innermost[header] = l;
        while let Some(mut b) = self.pending.pop() {
            if self.innermost[b].is_some() {
                let inner = self.outermost(self.innermost[b]);
                if inner == l {
                    continue;
                }
                (self.loops[inner].parent, self.loops[inner].outer) = (l, l);
                self.loops[l].is_innermost = false;
                self.loops[l].count += self.loops[inner].count;
                b = self.loops[inner].header;
            } else {
                self.innermost[b] = l;
                self.loops[l].count += 1;
            }
            self.pending.extend(predecessors(function, b).filter(|&from| self.tree.reaches(from)));
        }
    }

    /// The outermost loop so far around `l`. It halves the path there.
    fn outermost(&mut self, mut l: LoopId) -> LoopId {
        while self.loops[l].outer != l {
            self.loops[l].outer = self.loops[self.loops[l].outer].outer;
            l = self.loops[l].outer;
        }
        l
    }

    /// Each header takes room for its whole loop from the one around it, and counts its members again.
    fn list_members(&mut self) {
        self.places.reset(self.innermost.count(), u32::MAX);
        self.members.clear();
        for b in self.innermost.ids().filter(|&b| self.innermost[b].is_some()) {
            let l = self.innermost[b];
            let Loop { header, parent, count, .. } = self.loops[l];
            if header == b {
                let mut first = self.members.count();
                if parent.is_some() {
                    first = self.loops[parent].first + self.loops[parent].count;
                    self.loops[parent].count += count;
                } else {
                    self.members.resize((first + count) as usize, BlockId::NONE);
                }
                (self.loops[l].first, self.loops[l].count) = (first, 0);
            }
            self.places[b] = self.loops[l].first + self.loops[l].count;
            self.members[self.places[b]] = b;
            self.loops[l].count += 1;
        }
    }

    /// The dominator tree that it rests on.
    pub fn tree(&self) -> &Dominators {
        &self.tree
    }

    /// Every loop.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LoopId> + use<> {
        self.loops.ids()
    }

    /// The innermost loop that has block `b`, or `NONE`.
    pub fn loop_of(&self, b: BlockId) -> LoopId {
        self.innermost[b]
    }

    /// Whether `b` is a block of `l`, or of a loop in it. It may be `NONE`, as that of a constant is.
    #[inline]
    pub fn contains(&self, l: LoopId, b: BlockId) -> bool {
        let Loop { first, count, .. } = self.loops[l];
        self.places.get(b.0 as usize).is_some_and(|place| place.wrapping_sub(first) < count)
    }

    /// Those blocks, each after its dominators. The blocks of an innermost loop ascend.
    pub fn blocks(&self, l: LoopId) -> &[BlockId] {
        self.members.run(self.loops[l].first, self.loops[l].count)
    }

    /// Their instructions.
    pub fn instructions(&self, function: &Function, l: LoopId) -> impl Iterator<Item = NodeId> {
        self.blocks(l).iter().flat_map(|&b| function.blocks[b].instructions())
    }

    /// The edges into `l` from outside.
    pub fn entries(&self, function: &Function, l: LoopId) -> impl Iterator<Item = EdgeId> {
        self.edges_to_header(function, l, false)
    }

    /// The edges from its latches to its header.
    pub fn back_edges(&self, function: &Function, l: LoopId) -> impl Iterator<Item = EdgeId> {
        self.edges_to_header(function, l, true)
    }

    fn edges_to_header(
        &self,
        function: &Function,
        l: LoopId,
        is_inside: bool,
    ) -> impl Iterator<Item = EdgeId> {
        let incoming = function.incoming_of(&function.blocks[self.loops[l].header]).iter().copied();
        incoming.filter(move |&e| self.contains(l, function.edges[e].from) == is_inside)
    }

    /// Whether an edge from block `b` leaves `l`.
    pub fn exits_from(&self, function: &Function, l: LoopId, b: BlockId) -> bool {
        function.edges_of(&function.blocks[b]).iter().any(|edge| !self.contains(l, edge.to))
    }
}

fn predecessors(function: &Function, b: BlockId) -> impl Iterator<Item = BlockId> {
    function.incoming_of(&function.blocks[b]).iter().map(|&e| function.edges[e].from)
}

/// The one edge of `edges`, unless there are more or none.
pub(super) fn only(mut edges: impl Iterator<Item = EdgeId>) -> Option<EdgeId> {
    edges.next().filter(|_| edges.next().is_none())
}
