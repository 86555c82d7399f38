//! The graph that cleanup edits: chains of blocks, lists of edges, and counted uses.

use lv_ir::{BlockId, BlockTraits, EdgeId, FlowRule, FlowStep, NodeId, Op, Place, SlotId, Traits};

use crate::host::atomic;
use crate::state::{Chain, Link, Marks, Presence, Work, limit};

/// The weight of an instruction that must not be speculated; a cheap one weighs 1.
pub const HEAVY: u32 = 16;
/// Says that a search gave up.
pub const TOO_MANY: u32 = u32::MAX - 1;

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
            first_in: if block.incoming == 0 { EdgeId::NONE } else { self.incoming[block.first_incoming] },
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

    /// Links the edge at `position` in the list of incoming edges. All chains are started by now.
    #[inline]
    pub fn start_link(&mut self, position: u32) {
        let e = self.incoming[position];
        let edge = self.edges[e];
        let source = self.blocks[edge.from];
        let target = self.blocks[edge.to];
        let present = self.is_present(e);
        let back = u32::from(edge.from >= edge.to || self.flow[edge.from].presence == Presence::Kept);
        let is_last_out = e + 1 == source.first_edge + source.edges || self.only_edge(edge.from).is_some();
        let is_last_in = position + 1 == target.first_incoming + target.incoming;
        self.links[e] = Link {
            from: edge.from,
            to: if present { edge.to } else { BlockId::NONE },
            row: edge.row,
            case: edge.case,
            next_out: if is_last_out { EdgeId::NONE } else { e + 1 },
            next_in: if is_last_in { EdgeId::NONE } else { self.incoming[position + 1] },
            previous_in: if position == target.first_incoming {
                EdgeId::NONE
            } else {
                self.incoming[position - 1]
            },
            back,
            queued: 1,
            next_queued: EdgeId::NONE,
        };
        if present {
            atomic::add(&mut self.chains[edge.to].ins, 1);
            atomic::add(&mut self.chains[edge.to].back_ins, back);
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
        self.depths[n] = 0;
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

    /// The head of the chain that holds block `b`, or `NONE` if it is too far.
    pub(crate) fn head_of(&mut self, b: BlockId) -> BlockId {
        let mut at = b;
        for _step in 0..limit::CHAIN {
            let above = self.chains[at].head;
            if above == at {
                return at;
            }
            self.chains[at].head = self.chains[above].head;
            at = self.chains[at].head;
        }
        BlockId::NONE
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

    /// Notes a step for the checker.
    #[inline]
    pub(crate) fn log(&mut self, step: FlowStep) {
        let index = self.tally[0].steps;
        self.steps[index] = step;
        self.tally[0].steps = index + 1;
    }

    /// Notes that `rule` is applied at `edge`.
    #[inline]
    pub(crate) fn log_rule(&mut self, rule: FlowRule, edge: EdgeId) {
        self.log(FlowStep { rule, edge, subject: NodeId::NONE, case: NodeId::NONE });
    }

    /// Has edge `e` examined again.
    #[inline]
    pub(crate) fn queue(&mut self, e: EdgeId) {
        if e.is_some() && self.links[e].queued == 0 {
            self.links[e].queued = 1;
            self.links[e].next_queued = self.tally[0].queued;
            self.tally[0].queued = e;
        }
    }

    /// Has the edges into the head `b` examined again.
    pub(crate) fn queue_incoming(&mut self, b: BlockId) {
        let mut e = self.chains[b].first_in;
        let mut steps = 0;
        while e.is_some() && steps < limit::FAN {
            self.queue(e);
            e = self.links[e].next_in;
            steps += 1;
        }
    }

    /// Takes edge `e` out of its target's list, and leaves it removed.
    pub(crate) fn detach(&mut self, e: EdgeId) {
        let link = self.links[e];
        if link.previous_in.is_none() {
            self.chains[link.to].first_in = link.next_in;
        } else {
            self.links[link.previous_in].next_in = link.next_in;
        }
        if link.next_in.is_some() {
            self.links[link.next_in].previous_in = link.previous_in;
        }
        self.chains[link.to].ins -= 1;
        self.chains[link.to].back_ins -= link.back;
        self.links[e].to = BlockId::NONE;
        if self.chains[link.to].ins == 1 {
            self.queue_incoming(link.to);
        }
    }

    /// Makes the detached edge `e` enter the head `to`.
    pub(crate) fn attach(&mut self, e: EdgeId, to: BlockId, row: SlotId, back: u32) {
        let next = self.chains[to].first_in;
        if next.is_some() {
            self.links[next].previous_in = e;
        }
        self.links[e].to = to;
        self.links[e].row = row;
        self.links[e].back = back;
        self.links[e].next_in = next;
        self.links[e].previous_in = EdgeId::NONE;
        self.chains[to].first_in = e;
        self.chains[to].ins += 1;
        self.chains[to].back_ins += back;
    }

    /// Appends the chain of the head `tail` to that of `head`, whose exit stays.
    pub(crate) fn append(&mut self, head: BlockId, tail: BlockId) {
        let last = self.chains[head].last;
        self.chains[last].next = tail;
        self.chains[head].last = self.chains[tail].last;
        self.chains[head].weight += self.chains[tail].weight;
        self.chains[tail].place = Place::Joined;
        self.chains[tail].head = head;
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

    /// Whether the exit `from` may get one more edge into the head `to`, with `row`: LLVM lets a PHI have
    /// only one value for each predecessor.
    pub(crate) fn admits(&self, from: BlockId, to: BlockId, row: SlotId) -> bool {
        if self.chains[to].phis == 0 {
            return true;
        }
        let by_source = self.chains[from].outs <= self.chains[to].ins;
        let mut e = if by_source { self.chains[from].first_out } else { self.chains[to].first_in };
        for _step in 0..limit::FAN {
            if e.is_none() {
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
    pub(crate) fn spare_row(&self, count: u32) -> SlotId {
        let spent = self.tally[0].rows;
        if spent + count <= self.shape.rows { SlotId(self.shape.operands + spent) } else { SlotId::NONE }
    }

    /// Drops one use of the resolved value `v`. An edit adds its new uses first, since the last use
    /// dooms the value.
    #[inline]
    pub(crate) fn release(&mut self, v: NodeId) {
        self.values[v].uses -= 1;
        if self.values[v].uses == 0 && self.is_live(v) && self.may_die(v) {
            self.values[v].marks &= !Marks::LIVE;
            self.values[v].next_dying = self.tally[0].dying;
            self.tally[0].dying = v;
        }
    }

    #[inline]
    fn may_die(&self, v: NodeId) -> bool {
        if self.is_created(v) {
            return true;
        }
        let node = self.nodes[v];
        let inputs = if node.op == Op::Phi {
            self.chains[node.block].ins + self.blocks[node.block].incoming
        } else {
            node.count
        };
        self.may_erase(v) && inputs <= limit::INCOMING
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
