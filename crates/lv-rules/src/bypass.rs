//! Moves an edge past a block that holds only PHIs and whose way on is known.

use lv_ir::{BlockId, EdgeId, FlowRule, NodeId, Op, Place, SlotId};

use crate::chains::TOO_MANY;
use crate::claims::{Rank, step_at};
use crate::cleanup::List;
use crate::host::atomic;
use crate::records::Proposal;
use crate::state::{Marks, Work, limit};

impl Work<'_> {
    /// Whether the resolved value `v` is a live PHI of the head `b`.
    #[inline]
    fn is_phi_of(&self, v: NodeId, b: BlockId) -> bool {
        v - self.blocks[b].first < self.blocks[b].phis && self.is_live(v)
    }

    /// What `v` is when the head `b` is entered with `row`.
    #[inline]
    fn translate(&self, v: NodeId, b: BlockId, row: SlotId) -> NodeId {
        if self.is_phi_of(v, b) { self.argument_in(row, v - self.blocks[b].first) } else { v }
    }

    /// The edge by which the head `b` is left at once when it is entered with `row`, or `NONE`.
    #[inline]
    fn way_on(&self, b: BlockId, row: SlotId) -> EdgeId {
        let exit = self.chains[self.chains[b].exit];
        if exit.op == Op::Jump {
            return exit.first_out;
        }
        // The block must outlast this edge, so that its other successor is still reached.
        if exit.op != Op::Branch || self.chains[b].ins < 2 {
            return EdgeId::NONE;
        }
        let condition = self.translate(self.resolve(exit.condition), b, row);
        if !self.is_constant(condition) {
            return EdgeId::NONE;
        }
        if self.values[condition].low != 0 { exit.first_out } else { self.links[exit.first_out].next_out }
    }

    /// Whether only its own terminator and outgoing rows use the PHIs of the head `b`.
    fn confines_phis(&self, b: BlockId) -> bool {
        let block = self.blocks[b];
        let exit = self.chains[self.chains[b].exit];
        let mut uses = 0;
        for column in 0..block.phis {
            if self.is_live(block.first + column) {
                uses += self.values[block.first + column].uses;
            }
        }
        if exit.op == Op::Branch {
            uses -= u32::from(self.is_phi_of(self.resolve(exit.condition), b));
        }
        let mut e = exit.first_out;
        while e.is_some() {
            let link = self.links[e];
            let columns = self.columns(link.to);
            if columns > limit::COLUMNS {
                return false;
            }
            for column in 0..columns {
                if self.is_live(self.blocks[link.to].first + column) {
                    uses -= u32::from(self.is_phi_of(self.argument_in(link.row, column), b));
                }
            }
            e = link.next_out;
        }
        uses == 0
    }

    /// Whether the exit `from` may become the latch of a loop. It must not be another loop's latch too:
    /// the two would share their metadata.
    #[inline]
    fn may_become_latch(&self, from: BlockId) -> bool {
        let exit = self.chains[from];
        if exit.op != Op::Branch {
            return exit.op == Op::Jump;
        }
        let first = self.links[exit.first_out];
        exit.loop_id.is_none() && first.back == 0 && self.links[first.next_out].back == 0
    }

    /// An edge from the exit `from` into the head `to`, looked for among the edges of `to`; `NONE` if there is
    /// none, or `TOO_MANY`. No edit makes a switch this large, so its edges were its own from the start.
    fn edge_from_large_switch(&self, from: BlockId, to: BlockId) -> EdgeId {
        let block = self.blocks[to];
        let mut low = block.first_incoming;
        let mut high = low + block.incoming;
        while low < high {
            let middle = low + (high - low) / 2;
            let e = self.incoming[middle];
            if self.edges[e].from == from {
                return if self.links[e].to == to { e } else { EdgeId(TOO_MANY) };
            }
            if self.edges[e].from < from {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        // Arrivals are listed in no fixed order, so a search of only some would depend on the schedule.
        if self.arrivals[to].count > limit::INCOMING {
            return EdgeId(TOO_MANY);
        }
        let mut listed = self.before_listed(to);
        for k in block.incoming..self.listed_count(to) {
            listed = self.next_listed(to, k, listed);
            if listed.edge.is_some() && self.links[listed.edge].from == from {
                return listed.edge;
            }
        }
        EdgeId::NONE
    }

    /// An edge from the exit `from` into the head `to`; `NONE` if there is none, or `TOO_MANY`.
    #[inline]
    fn edge_between(&self, from: BlockId, to: BlockId) -> EdgeId {
        if self.chains[from].outs > limit::FAN {
            return self.edge_from_large_switch(from, to);
        }
        let mut e = self.chains[from].first_out;
        while e.is_some() && self.links[e].to != to {
            e = self.links[e].next_out;
        }
        e
    }

    /// Whether the head `b` has an anchor other than edge `e`: the first of its own edges that still enters it.
    /// The anchor goes past a branch only alone, so the block keeps an edge however many others go.
    #[inline]
    fn is_anchored(&self, b: BlockId, e: EdgeId) -> bool {
        let block = self.blocks[b];
        let mut anchor = EdgeId::NONE;
        let mut k = 0;
        while anchor.is_none() && k < block.incoming.min(limit::FAN) {
            let own = self.incoming[block.first_incoming + k];
            anchor = if self.links[own].to == b { own } else { EdgeId::NONE };
            k += 1;
        }
        anchor.is_some() && anchor != e
    }

    /// What `column` gets when the edge `e` goes on along `out`.
    #[inline]
    fn argument_past(&self, e: EdgeId, out: EdgeId, column: u32) -> NodeId {
        let link = self.links[e];
        self.translate(self.argument_in(self.links[out].row, column), link.to, link.row)
    }

    /// The edit that moves edge `e` to where its target leads, if that holds only PHIs.
    #[inline]
    pub(crate) fn propose_bypass(&self, e: EdgeId) -> Proposal {
        let link = self.links[e];
        let b = link.to;
        let chain = self.chains[b];
        let is_empty = chain.weight == 0
            && chain.back_ins == 0
            && self.may_vanish(b)
            && self.columns(b) <= limit::COLUMNS;
        let out = if is_empty { self.way_on(b, link.row) } else { EdgeId::NONE };
        if out.is_none() {
            return Proposal::nothing();
        }
        let onward = self.links[out];
        let columns = self.columns(onward.to);
        // A loop keeps its one preheader and its one latch.
        let splits_loop = self.chains[onward.to].back_ins != 0 && chain.ins > 1;
        // Asking for more room than is left would cost the whole round its new rows.
        let lacks_room =
            chain.phis != 0 && chain.ins * columns.min(limit::COLUMNS) > self.shape.rows - self.tally[0].rows;
        if columns > limit::COLUMNS
            || splits_loop
            || lacks_room
            || (onward.back != 0 && !self.may_become_latch(link.from))
            || (chain.phis != 0 && !self.confines_phis(b))
        {
            return Proposal::nothing();
        }
        // LLVM lets a PHI have only one value for each predecessor.
        let sibling = if columns != 0 { self.edge_between(link.from, onward.to) } else { EdgeId::NONE };
        let mut agrees = sibling != EdgeId(TOO_MANY);
        let first = self.blocks[onward.to].first;
        for column in 0..if agrees && sibling.is_some() { columns } else { 0 } {
            if self.is_live(first + column) {
                let argument = self.argument_past(e, out, column);
                agrees =
                    agrees && self.identical(argument, self.argument_in(self.links[sibling].row, column));
            }
        }
        // All edges that go on along `out` have one priority, so they go together.
        let goes_along = self.chains[chain.exit].op == Op::Jump || self.is_anchored(b, e);
        let priority = self.priority(
            if goes_along { Rank::Along } else { Rank::Alone },
            if goes_along { out.0 } else { e.0 },
        );
        let widens = onward.back != 0 || (columns != 0 && sibling.is_none());
        Proposal {
            edge: if agrees { e } else { EdgeId::NONE },
            other: out,
            first: b,
            target: onward.to,
            widened: if widens { link.from } else { BlockId::NONE },
            rows: if chain.phis != 0 { columns } else { 0 },
            ..self.proposal(FlowRule::Bypass, e, priority)
        }
    }

    /// Moves the edge at `site` along `Proposal::other`.
    #[inline]
    pub fn bypass(&mut self, site: u32) {
        if !self.grant(site, false) {
            return;
        }
        let proposal = self.proposals[site];
        let e = proposal.edge;
        let b = proposal.first;
        let link = self.links[e];
        let onward = self.links[proposal.other];
        let receipt = self.reserve(List::Bypasses, site, proposal.rows, 0);
        let row = if proposal.rows != 0 { receipt.row } else { onward.row };
        let first = self.blocks[onward.to].first;
        for column in 0..self.columns(onward.to) {
            let mut argument = NodeId::NONE;
            if self.is_live(first + column) {
                argument = self.argument_past(e, proposal.other, column);
                self.retain(argument, 1);
            }
            if proposal.rows != 0 {
                self.inputs[row + column] = argument;
            }
        }
        let step = self.log(step_at(FlowRule::Bypass, e), receipt);
        self.receipts[step].earlier_arrival = atomic::swap(&mut self.arrivals[onward.to].last, step);
        atomic::add(&mut self.arrivals[onward.to].count, 1);
        atomic::add(&mut self.chains[onward.to].ins, 1);
        self.links[e].to = onward.to;
        self.links[e].row = row;
        if onward.back != 0 {
            self.links[e].back = 1;
            atomic::add(&mut self.chains[onward.to].back_ins, 1);
            self.chains[link.from].loop_id = self.chains[self.chains[b].exit].loop_id;
        }
        self.release_row(b, link.row);
        // The last edge to leave erases the block, which the others have then finished reading.
        atomic::fence();
        let is_last = atomic::sub(&mut self.chains[b].ins, 1) == 1;
        atomic::fence();
        if is_last {
            for column in 0..self.columns(b) {
                self.values[self.blocks[b].first + column].marks &= !Marks::LIVE;
            }
            self.chains[b].place = Place::Bypassed;
            self.remove_edge(proposal.other);
        }
    }
}
