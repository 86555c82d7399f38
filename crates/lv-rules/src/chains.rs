//! The graph that cleanup edits: chains of blocks, lists of edges, and counted uses.

use lv_ir::{BlockId, BlockTraits, EdgeId, NodeId, Op, Place, SlotId, Traits};

use crate::cleanup::{List, MOST_ROUNDS};
use crate::host::atomic;
use crate::records::{Chain, Link};
use crate::state::{Presence, Work};

/// The weight of an instruction that must not be speculated; a cheap one weighs 1.
const HEAVY: u32 = 16;
/// More columns than any edit takes on.
pub(crate) const TOO_MANY: u32 = u32::MAX - 1;

/// A place in a walk over a head's listed edges.
#[derive(Clone, Copy)]
pub(crate) struct Listed {
    /// The edge, or `NONE` if it no longer enters the head.
    pub edge: EdgeId,
    /// The step that moved the next arrival.
    pub arrival: u32,
}

impl Work<'_> {
    /// Starts block `b` as a chain of its own.
    #[inline]
    pub fn start_chain(&mut self, b: BlockId) {
        let block = self.blocks[b];
        let only = self.only_edge(b);
        let tested = self.tested_by(b);
        let first_out = if block.edges == 0 { EdgeId::NONE } else { block.first_edge };
        let operation = self.nodes[block.terminator].op;
        self.chains[b] = Chain {
            place: if self.flow[b].presence == Presence::Absent { Place::Unreached } else { Place::Stays },
            head: b,
            next: BlockId::NONE,
            hoisted_to: BlockId::NONE,
            last: b,
            exit: b,
            weight: if operation == Op::Invoke { HEAVY } else { 0 },
            phis: 0,
            ins: 0,
            back_ins: 0,
            op: if only.is_none() { operation } else { Op::Jump },
            condition: if tested.is_none() {
                NodeId::NONE
            } else {
                self.inputs[self.nodes[block.terminator].first]
            },
            first_out: if only.is_none() { first_out } else { only },
            outs: if only.is_none() { block.edges } else { 1 },
            loop_id: if block.traits.contains(BlockTraits::LOOP_ID) { b } else { BlockId::NONE },
        };
    }

    /// Links edge `e`. All chains are started by now.
    #[inline]
    pub fn start_link(&mut self, e: EdgeId) {
        let edge = self.edges[e];
        let source = self.blocks[edge.from];
        let present = self.is_present(e);
        let back = u32::from(edge.from >= edge.to || self.flow[edge.from].presence == Presence::Kept);
        let is_last_out = e + 1 == source.first_edge + source.edges || self.only_edge(edge.from).is_some();
        self.links[e] = Link {
            from: edge.from,
            to: if present { edge.to } else { BlockId::NONE },
            row: edge.row,
            case: edge.case,
            next_out: if is_last_out { EdgeId::NONE } else { e + 1 },
            back,
            queued: 0,
        };
        if present {
            atomic::add(&mut self.chains[edge.to].ins, 1);
            if back != 0 {
                atomic::add(&mut self.chains[edge.to].back_ins, 1);
            }
        }
    }

    #[inline]
    pub(crate) fn weight_of(&self, n: NodeId) -> u32 {
        if self.nodes[n].traits.contains(Traits::CHEAP) { 1 } else { HEAVY }
    }

    /// Counts instruction `n` in its chain, if it is live. All chains are started by now.
    #[inline]
    pub fn weigh(&mut self, n: NodeId) {
        let node = self.nodes[n];
        if !self.is_live(n) || node.op.is_terminator() {
            return;
        }
        if node.op == Op::Phi {
            atomic::add(&mut self.chains[node.block].phis, 1);
        } else {
            let weight = self.weight_of(n);
            atomic::add(&mut self.chains[node.block].weight, weight);
        }
    }

    /// The head of the chain that holds block `b`. A round puts it one link further away at most.
    #[inline]
    pub(crate) fn head_of(&self, b: BlockId) -> BlockId {
        let mut at = self.chains[b].head;
        let mut steps = 0;
        while self.chains[at].head != at && steps < MOST_ROUNDS {
            at = self.chains[at].head;
            steps += 1;
        }
        at
    }

    /// Whether the terminator of block `b` may change.
    #[inline]
    pub(crate) fn may_redirect(&self, b: BlockId) -> bool {
        self.flow[b].presence == Presence::Reached && self.chains[b].op != Op::Exit
    }

    /// Whether the head `b`, which some edge enters, may stop being a block.
    #[inline]
    pub(crate) fn may_vanish(&self, b: BlockId) -> bool {
        let block = self.blocks[b];
        !block.traits.intersects(BlockTraits::ADDRESS_TAKEN | BlockTraits::PAD)
            && !self.nodes[block.terminator].traits.contains(Traits::PINNED)
    }

    /// How many columns of the rows into the head `b` an edit must visit; more than the limit forbids it.
    #[inline]
    pub(crate) fn columns(&self, b: BlockId) -> u32 {
        let block = self.blocks[b];
        if self.chains[b].phis == 0 {
            return 0;
        }
        if self.nodes[block.terminator].traits.contains(Traits::PINNED) { TOO_MANY } else { block.phis }
    }

    /// How many listed edges the head `b` has.
    #[inline]
    pub(crate) fn listed_count(&self, b: BlockId) -> u32 {
        self.blocks[b].incoming + self.arrivals[b].count
    }

    /// The place before the first listed edge of the head `b`.
    #[inline]
    pub(crate) fn before_listed(&self, b: BlockId) -> Listed {
        Listed { edge: EdgeId::NONE, arrival: self.arrivals[b].last }
    }

    /// The `k`-th listed edge of the head `b`, which follows `previous`.
    #[inline]
    pub(crate) fn next_listed(&self, b: BlockId, k: u32, previous: Listed) -> Listed {
        let block = self.blocks[b];
        let has_arrived = k >= block.incoming;
        let e = if has_arrived {
            self.steps[previous.arrival].edge
        } else {
            self.incoming[block.first_incoming + k]
        };
        Listed {
            edge: if self.links[e].to == b { e } else { EdgeId::NONE },
            arrival: if has_arrived {
                self.receipts[previous.arrival].earlier_arrival
            } else {
                previous.arrival
            },
        }
    }

    /// Removes edge `e`, and with it the uses in its row.
    #[inline]
    pub(crate) fn remove_edge(&mut self, e: EdgeId) {
        let link = self.links[e];
        self.release_row(link.to, link.row);
        atomic::sub(&mut self.chains[link.to].ins, 1);
        if link.back != 0 {
            atomic::sub(&mut self.chains[link.to].back_ins, 1);
        }
        self.links[e].to = BlockId::NONE;
    }

    /// Makes the branch or switch of `exit` a jump along `kept`. Its other edges are gone already.
    #[inline]
    pub(crate) fn make_jump(&mut self, exit: BlockId, kept: EdgeId) {
        self.chains[exit].op = Op::Jump;
        self.chains[exit].first_out = kept;
        self.chains[exit].outs = 1;
        self.links[kept].next_out = EdgeId::NONE;
        self.release(self.resolve(self.chains[exit].condition));
    }

    /// Appends the chain of the head `tail` to that of `head`, whose exit stays.
    #[inline]
    pub(crate) fn append(&mut self, head: BlockId, tail: BlockId) {
        let last = self.chains[head].last;
        self.chains[last].next = tail;
        self.chains[head].last = self.chains[tail].last;
        self.chains[head].weight += self.chains[tail].weight;
        self.chains[tail].place = Place::Joined;
        self.chains[tail].head = head;
    }

    /// Makes one chain of the two that edge `e`, the only way into the second, connects. It ends as that did.
    #[inline]
    pub(crate) fn absorb(&mut self, e: EdgeId) {
        let link = self.links[e];
        let head = self.chains[link.from].head;
        let exit = self.chains[link.to].exit;
        self.links[e].to = BlockId::NONE;
        self.append(head, link.to);
        self.chains[head].exit = exit;
        self.chains[exit].head = head;
    }

    /// The value of column `column` in `row`.
    #[inline]
    pub(crate) fn argument_in(&self, row: SlotId, column: u32) -> NodeId {
        self.resolve(self.inputs[row + column])
    }

    /// Whether the resolved values `x` and `y`, which have one type, are the same.
    #[inline]
    pub(crate) fn identical(&self, x: NodeId, y: NodeId) -> bool {
        x == y || (self.is_constant(x) && self.is_constant(y) && self.values[x].low == self.values[y].low)
    }

    /// How many live PHIs of the head `b` differ between two rows.
    pub(crate) fn differences(&self, b: BlockId, row: SlotId, other: SlotId) -> u32 {
        let mut count = 0;
        for column in 0..self.columns(b) {
            if self.is_live(self.blocks[b].first + column) {
                count += u32::from(
                    !self.identical(self.argument_in(row, column), self.argument_in(other, column)),
                );
            }
        }
        count
    }

    /// Adds `count` uses of the resolved value `v`.
    #[inline]
    pub(crate) fn retain(&mut self, v: NodeId, count: u32) {
        if self.is_instruction(v) || self.is_created(v) {
            atomic::add(&mut self.values[v].uses, count);
        }
    }

    /// Drops one use of the resolved value `v`, and dooms it if that was the last. An edit adds uses only to
    /// values of which it still holds one, so a count that reaches zero stays there, in any schedule.
    #[inline]
    pub(crate) fn release(&mut self, v: NodeId) {
        if (self.is_instruction(v) || self.is_created(v)) && atomic::sub(&mut self.values[v].uses, 1) == 1 {
            atomic::push(&mut self.lists[List::Doomed as u32], v.0);
        }
    }

    /// Drops the uses in `row` of the live PHIs of the head `b`.
    pub(crate) fn release_row(&mut self, b: BlockId, row: SlotId) {
        for column in 0..self.columns(b) {
            if self.is_live(self.blocks[b].first + column) {
                self.release(self.argument_in(row, column));
            }
        }
    }
}
