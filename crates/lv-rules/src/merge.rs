//! Edits at the only edge into a block: its PHIs dissolve, and after a jump the two blocks become one.

use lv_ir::{BlockId, EdgeId, FlowRule, NodeId, Op};

use crate::claims::{Rank, step_at};
use crate::cleanup::List;
use crate::host::atomic;
use crate::records::Proposal;
use crate::state::{Marks, Work, limit};

impl Work<'_> {
    /// How many columns of the rows into the head `b` may dissolve.
    #[inline]
    fn soluble_columns(&self, b: BlockId) -> u32 {
        let columns = self.columns(b);
        if columns <= limit::COLUMNS { columns } else { 0 }
    }

    #[inline]
    fn may_dissolve(&self, phi: NodeId) -> bool {
        self.is_live(phi) && self.values[phi].depth < limit::CHAIN
    }

    /// The block of `v` if it is a PHI, which must not dissolve while another dissolves into it. Else `NONE`.
    #[inline]
    fn block_of_phi(&self, v: NodeId) -> BlockId {
        if self.is_instruction(v) && self.nodes[v].op == Op::Phi {
            self.nodes[v].block
        } else {
            BlockId::NONE
        }
    }

    /// The edit that edge `e` allows as the only way into its target. Claims the arguments' blocks at once.
    #[inline]
    pub(crate) fn propose_merge(&mut self, e: EdgeId) -> Proposal {
        let link = self.links[e];
        if self.chains[link.to].ins != 1 || link.back != 0 {
            return Proposal::nothing();
        }
        let priority = self.priority(Rank::Merge, e.0);
        let mut dissolving = 0;
        for column in 0..self.soluble_columns(link.to) {
            if self.may_dissolve(self.blocks[link.to].first + column) {
                self.touch(self.block_of_phi(self.argument_in(link.row, column)), priority);
                dissolving += 1;
            }
        }
        let merges = self.chains[link.from].op == Op::Jump
            && self.chains[link.to].phis == dissolving
            && self.may_vanish(link.to);
        if !merges && dissolving == 0 {
            return Proposal::nothing();
        }
        let rule = if merges { FlowRule::Merge } else { FlowRule::Dissolve };
        Proposal { first: link.to, ..self.proposal(rule, e, priority) }
    }

    /// Merges the blocks of the edge at `site`, or leaves it to `dissolve` if PHIs are in the way.
    #[inline]
    pub fn merge(&mut self, site: u32) {
        let proposal = self.proposals[site];
        let b = proposal.first;
        let mut has_lost = false;
        // Without the block, the edge may be on its way elsewhere.
        for column in 0..if self.has_first(proposal) { self.soluble_columns(b) } else { 0 } {
            if self.may_dissolve(self.blocks[b].first + column) {
                let argument = self.argument_in(self.links[proposal.edge].row, column);
                has_lost = has_lost || !self.may_touch_head(self.block_of_phi(argument), proposal.priority);
            }
        }
        if !self.grant(site, has_lost) {
            return;
        }
        if self.chains[b].phis != 0 {
            atomic::push(&mut self.lists[List::Dissolves as u32], site);
        } else {
            let receipt = self.reserve(List::Merges, site, 0, 0);
            self.log(step_at(FlowRule::Merge, proposal.edge), receipt);
            self.absorb(proposal.edge);
        }
    }

    /// Replaces the PHIs that the edge at `site` enters by its arguments, and then merges if that was proposed.
    #[inline]
    pub fn dissolve(&mut self, site: u32) {
        let proposal = self.proposals[site];
        let b = proposal.first;
        for column in 0..self.soluble_columns(b) {
            let phi = self.blocks[b].first + column;
            if self.may_dissolve(phi) {
                let v = self.argument_in(self.links[proposal.edge].row, column);
                let depth = self.values[phi].depth + 1;
                atomic::max(&mut self.values[v].depth, depth);
                self.values[phi].same = v;
                self.values[phi].marks = (self.values[phi].marks - Marks::LIVE) | Marks::DISSOLVED;
                self.chains[b].phis -= 1;
                self.retain(v, self.values[phi].uses);
                self.release(v);
            }
        }
        let receipt = self.reserve(List::Dissolves, site, 0, 0);
        self.log(step_at(FlowRule::Dissolve, proposal.edge), receipt);
        if proposal.rule == FlowRule::Merge {
            self.log(step_at(FlowRule::Merge, proposal.edge), receipt);
            self.absorb(proposal.edge);
        }
    }
}
