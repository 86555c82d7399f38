//! The control flow of a legal function: predecessors, loops, and how often each block is thought to run.

use lv_ir::{BlockId, Op, Table, index_type};

use crate::Legal;

/// How many trips a loop is thought to make.
const TRIPS: f32 = 12.0;
/// Loops that lie deeper count no more.
const MOST_DEPTH: u32 = 8;
/// The weight of an edge towards an exception, a cold call or the program's end.
const SELDOM: f32 = 0.0005;

/// A [`Loop`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct LoopId(pub u32);
index_type!(LoopId, "loop");

/// A cycle of blocks. An inner one has the lower number.
#[derive(Clone, Copy)]
pub struct Loop {
    /// Its first block.
    pub header: BlockId,
    /// The loop that it lies in, or `NONE`.
    pub parent: LoopId,
    /// 1 for an outermost one.
    pub depth: u32,
    /// 0 for an innermost one.
    pub height: u32,
    /// It is entered only at its header, and only by jumps.
    pub is_natural: bool,
    /// The weights of the edges that leave it.
    exits: f32,
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Flow {
    starts: Table<BlockId, u32>,
    predecessors: Table<u32, BlockId>,
    /// All loops.
    pub loops: Table<LoopId, Loop>,
    /// By block: the innermost loop that it is in, or `NONE`.
    pub loop_of: Table<BlockId, LoopId>,
    /// By block: how often it runs for each call.
    pub frequencies: Table<BlockId, f32>,
    /// By target: how often its edge is taken.
    pub taken: Table<u32, f32>,
    is_cold: Table<BlockId, bool>,
    /// By loop: the outermost one that is known to hold it.
    outermost: Table<LoopId, LoopId>,
    pending: Vec<BlockId>,
}

impl Flow {
    /// Analyzes `legal`.
    pub fn find(&mut self, legal: &Legal) {
        self.find_predecessors(legal);
        self.find_loops(legal);
        self.weigh(legal);
        self.find_frequencies(legal);
    }

    /// The blocks with an edge to `b`, in order.
    #[inline]
    pub fn predecessors(&self, b: BlockId) -> &[BlockId] {
        self.predecessors.run(self.starts[b], self.starts[b + 1] - self.starts[b])
    }

    /// The loops that hold `inner`, from itself outwards.
    pub fn around(&self, inner: LoopId) -> impl Iterator<Item = LoopId> + Clone {
        std::iter::successors(inner.is_some().then_some(inner), |&it| {
            Some(self.loops[it].parent).filter(|it| it.is_some())
        })
    }

    /// Whether block `b` lies in `outer`.
    pub fn is_inside(&self, b: BlockId, outer: LoopId) -> bool {
        self.around(self.loop_of[b]).find(|&it| it >= outer) == Some(outer)
    }

    /// How many loops hold block `b`.
    pub fn depth(&self, b: BlockId) -> u32 {
        self.loops.get(self.loop_of[b].0 as usize).map_or(0, |it| it.depth)
    }

    fn find_predecessors(&mut self, legal: &Legal) {
        self.starts.reset(legal.blocks.count() + 1, 0);
        legal.targets.iter().for_each(|target| self.starts[target.to] += 1);
        let mut end = 0;
        for start in self.starts.iter_mut() {
            end += *start;
            *start = end;
        }
        self.predecessors.reset(end, BlockId::NONE);
        for b in legal.blocks.ids().rev() {
            for target in legal.targets_of(b) {
                self.starts[target.to] -= 1;
                self.predecessors[self.starts[target.to]] = b;
            }
        }
    }

    fn find_loops(&mut self, legal: &Legal) {
        self.loops.clear();
        self.outermost.clear();
        self.loop_of.reset(legal.blocks.count(), LoopId::NONE);
        let mut pending = std::mem::take(&mut self.pending);
        for header in legal.blocks.ids().rev() {
            let (entries, latches) = self
                .predecessors(header)
                .split_at(self.predecessors(header).partition_point(|&it| it < header));
            if latches.is_empty() {
                continue;
            }
            let jumps = |&b: &BlockId| legal.node(legal.blocks[b].terminator).op == Op::Jump;
            let is_natural = legal.blocks[header].pad == 0 && entries.iter().all(jumps);
            pending.extend(latches);
            let own = self.loops.add(Loop {
                header,
                parent: LoopId::NONE,
                depth: 1,
                height: 0,
                is_natural,
                exits: 0.0,
            });
            self.outermost.push(own);
            self.loop_of[header] = own;
            while let Some(b) = pending.pop() {
                pending.extend(self.absorb(b, own).map_or(&[][..], |first| self.predecessors(first)));
            }
        }
        self.pending = pending;
        for own in self.loops.ids().rev() {
            self.loops[own].depth +=
                self.loops.get(self.loops[own].parent.0 as usize).map_or(0, |it| it.depth);
        }
    }

    /// Makes `b` part of the loop `own`, with any inner loop that it is in. Gives the block from which to go on.
    fn absorb(&mut self, b: BlockId, own: LoopId) -> Option<BlockId> {
        if b < self.loops[own].header {
            self.loops[own].is_natural = false;
            return None;
        }
        let mut inner = self.loop_of[b];
        if inner.is_none() {
            self.loop_of[b] = own;
            return Some(b);
        }
        while self.outermost[inner] != inner {
            self.outermost[inner] = self.outermost[self.outermost[inner]];
            inner = self.outermost[inner];
        }
        if inner == own {
            return None;
        }
        (self.outermost[inner], self.loops[inner].parent) = (own, own);
        // The other ways into an inner loop are not followed, so this one may lack blocks.
        self.loops[own].is_natural &= self.loops[inner].is_natural;
        self.loops[own].height = self.loops[own].height.max(self.loops[inner].height + 1);
        Some(self.loops[inner].header)
    }

    /// The outermost loop that the edge from `from` to `to` leaves, within a few levels; or `NONE`.
    fn left_by(&self, from: BlockId, to: BlockId) -> LoopId {
        if self.loop_of[from] == self.loop_of[to] {
            return LoopId::NONE;
        }
        let holds_target =
            |outer| self.around(self.loop_of[to]).take(2 * MOST_DEPTH as usize).any(|it| it == outer);
        let left =
            self.around(self.loop_of[from]).take(MOST_DEPTH as usize).take_while(|&it| !holds_target(it));
        left.last().unwrap_or(LoopId::NONE)
    }

    /// Gives each edge its share of its block's runs, for now.
    fn weigh(&mut self, legal: &Legal) {
        self.is_cold.reset(legal.blocks.count(), false);
        self.taken.reset(legal.targets.count(), 0.0);
        for b in legal.blocks.ids().rev() {
            let (block, targets) = (&legal.blocks[b], legal.targets_of(b));
            let ends = legal.node(block.terminator).op == Op::Unreachable;
            let leads_to_cold = !targets.is_empty() && targets.iter().all(|target| self.is_cold[target.to]);
            self.is_cold[b] = ends || leads_to_cold || block.is_cold || block.pad != 0;
            let mut total = 0.0;
            for (target, k) in targets.iter().zip(block.first_target..) {
                let leaves = self.left_by(b, target.to).is_some();
                let factor =
                    if self.is_cold[target.to] { SELDOM } else { 1.0 } / if leaves { TRIPS } else { 1.0 };
                self.taken[k] = target.weight * factor;
                total += self.taken[k];
            }
            for (target, k) in targets.iter().zip(block.first_target..) {
                self.taken[k] /= total;
                let left = self.left_by(b, target.to);
                if let Some(left) = self.loops.get_mut(left.0 as usize) {
                    left.exits += self.taken[k];
                }
            }
        }
    }

    /// All that enters a loop leaves it again, and its exits share that by their weights.
    fn find_frequencies(&mut self, legal: &Legal) {
        self.frequencies.reset(legal.blocks.count(), 0.0);
        self.frequencies[BlockId::ENTRY] = 1.0;
        let trips = |it: &Loop| if it.depth <= MOST_DEPTH { TRIPS } else { 1.0 };
        for b in legal.blocks.ids() {
            let own = self.loops.get(self.loop_of[b].0 as usize).filter(|it| it.header == b);
            let frequency = (self.frequencies[b] * own.map_or(1.0, trips)).max(f32::EPSILON);
            self.frequencies[b] = frequency;
            for (target, k) in legal.targets_of(b).iter().zip(legal.blocks[b].first_target..) {
                let (share, left) = (self.taken[k], self.left_by(b, target.to));
                self.taken[k] = frequency * share;
                if let Some(left) = self.loops.get(left.0 as usize).filter(|_| !self.is_cold[target.to]) {
                    self.taken[k] =
                        (self.frequencies[left.header] / trips(left) * share / left.exits).min(frequency);
                }
                if target.to > b {
                    self.frequencies[target.to] += self.taken[k];
                }
            }
        }
    }
}
