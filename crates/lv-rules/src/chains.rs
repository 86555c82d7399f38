//! The graph that cleanup edits: chains of blocks, lists of edges, and counted uses.

use lv_ir::op;
use lv_ir::records::{NONE, block_traits, place, traits};

use crate::host::atomic;
use crate::state::{Chain, Link, Work, limit, mark, presence};

/// The weight of an instruction that must not be speculated; a cheap one weighs 1.
pub const HEAVY: u32 = 16;
/// Says that a search gave up.
pub const TOO_MANY: u32 = u32::MAX - 1;

impl Work<'_> {
    /// Starts block `b` as a chain of its own.
    #[inline]
    pub fn start_chain(&mut self, b: u32) {
        let block = self.blocks[b];
        let only = self.only_edge(b);
        let tested = self.tested_by(b);
        let first_out = if block.edges == 0 { NONE } else { block.first_edge };
        let operation = self.nodes[block.terminator].op;
        self.chains[b] = Chain {
            place: if self.flow[b].presence == presence::ABSENT { place::UNREACHED } else { place::STAYS },
            head: b,
            next: NONE,
            hoisted_to: NONE,
            last: b,
            exit: b,
            weight: if operation == op::INVOKE { HEAVY } else { 0 },
            phis: 0,
            first_in: if block.incoming == 0 { NONE } else { self.incoming[block.first_incoming] },
            ins: 0,
            back_ins: 0,
            op: if only == NONE { operation } else { op::JUMP },
            condition: if tested == NONE { NONE } else { self.inputs[self.nodes[block.terminator].first] },
            first_out: if only == NONE { first_out } else { only },
            outs: if only == NONE { block.edges } else { 1 },
            loop_id: if block.traits & block_traits::LOOP_ID == 0 { NONE } else { b },
        };
    }

    /// Links the edge at `position` in the list of incoming edges. All chains are started by now.
    #[inline]
    pub fn start_link(&mut self, position: u32) {
        let e = self.incoming[position];
        let edge = self.edges[e];
        let source = self.blocks[edge.from];
        let target = self.blocks[edge.to];
        let present = self.is_present(e);
        let back = u32::from(edge.from >= edge.to || self.flow[edge.from].presence == presence::KEPT);
        let is_last_out = e + 1 == source.first_edge + source.edges || self.only_edge(edge.from) != NONE;
        let is_last_in = position + 1 == target.first_incoming + target.incoming;
        self.links[e] = Link {
            from: edge.from,
            to: if present { edge.to } else { NONE },
            row: edge.row,
            case: edge.case,
            next_out: if is_last_out { NONE } else { e + 1 },
            next_in: if is_last_in { NONE } else { self.incoming[position + 1] },
            previous_in: if position == target.first_incoming { NONE } else { self.incoming[position - 1] },
            back,
            queued: 1,
            next_queued: NONE,
        };
        if present {
            atomic::add(&mut self.chains[edge.to].ins, 1);
            atomic::add(&mut self.chains[edge.to].back_ins, back);
        }
    }

    #[inline]
    pub(crate) fn weight_of(&self, n: u32) -> u32 {
        if self.nodes[n].traits & traits::CHEAP != 0 { 1 } else { HEAVY }
    }

    /// Counts instruction `n` in its chain, if it is live. All chains are started by now.
    #[inline]
    pub fn weigh(&mut self, n: u32) {
        let node = self.nodes[n];
        self.values[n].link = 0;
        if !self.is_live(n) || node.op >= op::JUMP {
            return;
        }
        if node.op == op::PHI {
            atomic::add(&mut self.chains[node.block].phis, 1);
        } else {
            let weight = self.weight_of(n);
            atomic::add(&mut self.chains[node.block].weight, weight);
        }
    }

    /// The head of the chain that holds block `b`, or `NONE` if it is too far.
    pub(crate) fn head_of(&mut self, b: u32) -> u32 {
        let mut at = b;
        for _step in 0..limit::CHAIN {
            let above = self.chains[at].head;
            if above == at {
                return at;
            }
            self.chains[at].head = self.chains[above].head;
            at = self.chains[at].head;
        }
        NONE
    }

    /// Whether the terminator of block `b` may change.
    #[inline]
    pub(crate) fn may_redirect(&self, b: u32) -> bool {
        self.flow[b].presence == presence::REACHED && self.chains[b].op != op::EXIT
    }

    /// Whether the head `b`, which some edge enters, may stop being a block.
    #[inline]
    pub(crate) fn may_vanish(&self, b: u32) -> bool {
        let block = self.blocks[b];
        block.traits & (block_traits::ADDRESS_TAKEN | block_traits::PAD) == 0
            && self.nodes[block.terminator].traits & traits::PINNED == 0
    }

    /// How many columns of the rows into the head `b` an edit must visit; more than the limit forbids it.
    #[inline]
    pub(crate) fn columns(&self, b: u32) -> u32 {
        let block = self.blocks[b];
        if self.chains[b].phis == 0 {
            return 0;
        }
        if self.nodes[block.terminator].traits & traits::PINNED != 0 { TOO_MANY } else { block.phis }
    }

    /// Has edge `e` examined again.
    #[inline]
    pub(crate) fn queue(&mut self, e: u32) {
        if e != NONE && self.links[e].queued == 0 {
            self.links[e].queued = 1;
            self.links[e].next_queued = self.tally[0].queued;
            self.tally[0].queued = e;
        }
    }

    /// Has the edges into the head `b` examined again.
    pub(crate) fn queue_incoming(&mut self, b: u32) {
        let mut e = self.chains[b].first_in;
        let mut steps = 0;
        while e != NONE && steps < limit::FAN {
            self.queue(e);
            e = self.links[e].next_in;
            steps += 1;
        }
    }

    /// Takes edge `e` out of its target's list, and leaves it removed.
    pub(crate) fn detach(&mut self, e: u32) {
        let link = self.links[e];
        if link.previous_in == NONE {
            self.chains[link.to].first_in = link.next_in;
        } else {
            self.links[link.previous_in].next_in = link.next_in;
        }
        if link.next_in != NONE {
            self.links[link.next_in].previous_in = link.previous_in;
        }
        self.chains[link.to].ins -= 1;
        self.chains[link.to].back_ins -= link.back;
        self.links[e].to = NONE;
        if self.chains[link.to].ins == 1 {
            self.queue_incoming(link.to);
        }
    }

    /// Makes the detached edge `e` enter the head `to`.
    pub(crate) fn attach(&mut self, e: u32, to: u32, row: u32, back: u32) {
        let next = self.chains[to].first_in;
        if next != NONE {
            self.links[next].previous_in = e;
        }
        self.links[e].to = to;
        self.links[e].row = row;
        self.links[e].back = back;
        self.links[e].next_in = next;
        self.links[e].previous_in = NONE;
        self.chains[to].first_in = e;
        self.chains[to].ins += 1;
        self.chains[to].back_ins += back;
    }

    /// Appends the chain of the head `tail` to that of `head`, whose exit stays.
    pub(crate) fn append(&mut self, head: u32, tail: u32) {
        let last = self.chains[head].last;
        self.chains[last].next = tail;
        self.chains[head].last = self.chains[tail].last;
        self.chains[head].weight += self.chains[tail].weight;
        self.chains[tail].place = place::JOINED;
        self.chains[tail].head = head;
    }

    /// The value of column `column` in `row`.
    #[inline]
    pub(crate) fn argument_in(&self, row: u32, column: u32) -> u32 {
        self.resolve(self.inputs[row + column])
    }

    /// Whether the resolved values `x` and `y`, which have one type, are the same.
    #[inline]
    pub(crate) fn identical(&self, x: u32, y: u32) -> bool {
        x == y || (self.is_constant(x) && self.is_constant(y) && self.values[x].low == self.values[y].low)
    }

    /// How many live PHIs of the head `b` differ between two rows.
    pub(crate) fn differences(&self, b: u32, row: u32, other: u32) -> u32 {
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

    /// Whether the exit `from` may get one more edge into the head `to`, with `row`: LLVM lets a PHI have
    /// only one value for each predecessor.
    pub(crate) fn admits(&self, from: u32, to: u32, row: u32) -> bool {
        if self.chains[to].phis == 0 {
            return true;
        }
        let by_source = self.chains[from].outs <= self.chains[to].ins;
        let mut e = if by_source { self.chains[from].first_out } else { self.chains[to].first_in };
        for _step in 0..limit::FAN {
            if e == NONE {
                return true;
            }
            let link = self.links[e];
            if link.from == from && link.to == to {
                return self.differences(to, link.row, row) == 0;
            }
            e = if by_source { link.next_out } else { link.next_in };
        }
        false
    }

    /// Takes `count` words for a new row, or gives `NONE`. They are not spent until `Tally::rows` grows.
    #[inline]
    pub(crate) fn spare_row(&self, count: u32) -> u32 {
        let spent = self.tally[0].rows;
        if spent + count <= self.shape.rows { self.shape.operands + spent } else { NONE }
    }

    /// Drops one use of the resolved value `v`. An edit adds its new uses first, since the last use
    /// dooms the value.
    #[inline]
    pub(crate) fn release(&mut self, v: u32) {
        self.values[v].uses -= 1;
        if self.values[v].uses == 0 && self.is_live(v) && self.may_die(v) {
            self.values[v].marks &= !mark::LIVE;
            self.values[v].link = self.tally[0].dying;
            self.tally[0].dying = v;
        }
    }

    #[inline]
    fn may_die(&self, v: u32) -> bool {
        if v >= self.shape.nodes {
            return true;
        }
        let node = self.nodes[v];
        let inputs = if node.op == op::PHI {
            self.chains[node.block].ins + self.blocks[node.block].incoming
        } else {
            node.count
        };
        self.may_erase(v) && inputs <= limit::INCOMING
    }

    /// Drops the uses in `row` of the live PHIs of the head `b`.
    pub(crate) fn release_row(&mut self, b: u32, row: u32) {
        for column in 0..self.columns(b) {
            if self.is_live(self.blocks[b].first + column) {
                self.release(self.argument_in(row, column));
            }
        }
    }
}
