//! Moves an edge past a block that holds only PHIs and whose way on is known.

use lv_ir::{BlockId, EdgeId, FlowRule, NodeId, Op, Place, SlotId};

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

    /// Erases the head `b`, whose last incoming edge has just been moved past its jump `out`.
    fn drop_bypassed(&mut self, b: BlockId, out: EdgeId) {
        for column in 0..self.columns(b) {
            self.values[self.blocks[b].first + column].marks &= !Marks::LIVE;
        }
        self.chains[b].place = Place::Bypassed;
        self.release_row(self.links[out].to, self.links[out].row);
        self.detach(out);
    }

    /// Moves edge `e` to where its target leads, if that holds only PHIs. Tells whether it did.
    #[inline]
    pub(crate) fn bypass(&mut self, e: EdgeId) -> bool {
        let link = self.links[e];
        let b = link.to;
        let chain = self.chains[b];
        if chain.weight != 0 || chain.back_ins != 0 || !self.may_vanish(b) || self.columns(b) > limit::COLUMNS
        {
            return false;
        }
        let out = self.way_on(b, link.row);
        if out.is_none() {
            return false;
        }
        let onward = self.links[out];
        let columns = self.columns(onward.to);
        // A loop keeps its one preheader and its one latch.
        let splits_loop = self.chains[onward.to].back_ins != 0 && chain.ins > 1;
        if columns > limit::COLUMNS || splits_loop || (onward.back != 0 && !self.may_become_latch(link.from))
        {
            return false;
        }
        let first = self.blocks[onward.to].first;
        let mut row = onward.row;
        if chain.phis != 0 {
            row = self.spare_row(columns);
            if row.is_none() || !self.confines_phis(b) {
                return false;
            }
            for column in 0..columns {
                let mut argument = NodeId::NONE;
                if self.is_live(first + column) {
                    argument = self.translate(self.argument_in(onward.row, column), b, link.row);
                }
                self.inputs[row + column] = argument;
            }
        }
        if !self.admits(link.from, onward.to, row) {
            return false;
        }

        self.tally[0].rows += if chain.phis != 0 { columns } else { 0 };
        for column in 0..columns {
            if self.is_live(first + column) {
                let argument = self.argument_in(row, column);
                self.values[argument].uses += 1;
            }
        }
        self.log_rule(FlowRule::Bypass, e);
        self.detach(e);
        self.attach(e, onward.to, row, onward.back);
        self.release_row(b, link.row);
        if onward.back != 0 {
            self.chains[link.from].loop_id = self.chains[chain.exit].loop_id;
        }
        if chain.ins == 1 {
            self.drop_bypassed(b, out);
        }
        true
    }
}
