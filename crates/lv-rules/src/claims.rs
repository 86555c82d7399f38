//! How edits of the control flow that conflict are told apart, with no order among them.
//!
//! A proposal writes its priority on each head that it needs, in one of two words or in both. It is granted if
//! no greater priority stands in the other word. So edits that only *touch* a head, by moving edges into it or
//! out of it, go together. So do edits that move edges *past* it. An edit that does both *owns* the head.
//! The edits that one round grants can be made at once, or in any order.

use lv_ir::{BlockId, EdgeId, FlowRule, FlowStep, NodeId, SlotId};

use crate::cleanup::List;
use crate::host::atomic;
use crate::records::{Proposal, Receipt};
use crate::state::Work;

/// Of two edits that conflict, the one of the higher rank wins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rank {
    /// A bypass that owns the block that it passes.
    Alone,
    /// A bypass that goes along with others.
    Along,
    Test,
    Merge,
}

const HASH_MASK: u32 = (1 << 24) - 1;

impl Proposal {
    #[inline]
    pub(crate) fn nothing() -> Proposal {
        Proposal {
            rule: FlowRule::Merge,
            priority: 0,
            edge: EdgeId::NONE,
            other: EdgeId::NONE,
            source: BlockId::NONE,
            first: BlockId::NONE,
            second: BlockId::NONE,
            target: BlockId::NONE,
            widened: BlockId::NONE,
            rows: 0,
            selects: 0,
        }
    }

    #[inline]
    fn owns_source(self) -> bool {
        self.rule != FlowRule::Bypass && self.rule != FlowRule::Dissolve
    }

    #[inline]
    fn owns_first(self) -> bool {
        self.priority >> 24 & 3 != Rank::Along as u32
    }

    #[inline]
    fn most_steps(self) -> u32 {
        match self.rule {
            FlowRule::Join => 3,
            FlowRule::Merge => 2,
            _ => 1,
        }
    }

    #[inline]
    fn list(self) -> List {
        match self.rule {
            FlowRule::Bypass => List::Bypasses,
            FlowRule::Decide | FlowRule::Flatten => List::Branches,
            FlowRule::Join | FlowRule::Unify => List::Switches,
            _ => List::Merges,
        }
    }
}

impl Work<'_> {
    /// The priority in this round of the edit that `index` names within its rank. The hash is one to one, and
    /// lets a third of any chain of conflicts win.
    #[inline]
    pub(crate) fn priority(&self, rank: Rank, index: u32) -> u32 {
        let stirred = (index + self.round * 0x9E37).wrapping_mul(0x9E_3779) & HASH_MASK;
        self.round << 26 | (rank as u32) << 24 | (stirred ^ stirred >> 12).wrapping_mul(0x85_EBCB) & HASH_MASK
    }

    /// A proposal to apply `rule` at `edge`, which needs only the source so far.
    #[inline]
    pub(crate) fn proposal(&self, rule: FlowRule, edge: EdgeId, priority: u32) -> Proposal {
        Proposal {
            rule,
            priority,
            edge,
            source: self.chains[self.links[edge].from].head,
            ..Proposal::nothing()
        }
    }

    /// Claims the head `b`, if there is one, to touch it.
    #[inline]
    pub(crate) fn touch(&mut self, b: BlockId, priority: u32) {
        if b.is_some() {
            atomic::max(&mut self.claims[b].touched, priority);
        }
    }

    #[inline]
    fn pass(&mut self, b: BlockId, priority: u32) {
        if b.is_some() {
            atomic::max(&mut self.claims[b].passed, priority);
        }
    }

    #[inline]
    pub(crate) fn may_touch_head(&self, b: BlockId, priority: u32) -> bool {
        b.is_none() || self.claims[b].passed <= priority
    }

    #[inline]
    fn may_pass_head(&self, b: BlockId, priority: u32) -> bool {
        b.is_none() || self.claims[b].touched <= priority
    }

    /// Whether `proposal` has won its claim on `Proposal::first`.
    #[inline]
    pub(crate) fn has_first(&self, proposal: Proposal) -> bool {
        self.may_pass_head(proposal.first, proposal.priority)
            && (!proposal.owns_first() || self.may_touch_head(proposal.first, proposal.priority))
    }

    /// Makes the claims of `proposal`, if it is one, and lists its site.
    #[inline]
    pub(crate) fn submit(&mut self, site: u32, proposal: Proposal) {
        if proposal.edge.is_none() {
            return;
        }
        let priority = proposal.priority;
        self.proposals[site] = proposal;
        self.touch(proposal.source, priority);
        self.pass(if proposal.owns_source() { proposal.source } else { BlockId::NONE }, priority);
        self.pass(proposal.first, priority);
        self.touch(if proposal.owns_first() { proposal.first } else { BlockId::NONE }, priority);
        self.pass(proposal.second, priority);
        self.touch(proposal.second, priority);
        self.touch(proposal.target, priority);
        if proposal.widened.is_some() {
            atomic::max(&mut self.claims[proposal.widened].widened, priority);
        }
        atomic::add(&mut self.tally[0].asked_steps, proposal.most_steps());
        if proposal.rows != 0 {
            atomic::add(&mut self.tally[0].asked_rows, proposal.rows);
            atomic::add(&mut self.tally[0].asked_selects, proposal.selects);
        }
        atomic::push(&mut self.lists[proposal.list() as u32], site);
    }

    /// Whether to make the edit that was proposed at `site`. If it loses a claim, or `has_lost` one of its
    /// own, it is examined again in the next round.
    #[inline]
    pub(crate) fn grant(&mut self, site: u32, has_lost: bool) -> bool {
        let proposal = self.proposals[site];
        let priority = proposal.priority;
        let has_won = !has_lost
            && self.may_touch_head(proposal.source, priority)
            && (!proposal.owns_source() || self.may_pass_head(proposal.source, priority))
            && self.has_first(proposal)
            && self.may_pass_head(proposal.second, priority)
            && self.may_touch_head(proposal.second, priority)
            && self.may_touch_head(proposal.target, priority)
            && (proposal.widened.is_none() || self.claims[proposal.widened].widened == priority);
        let is_edge = site < self.shape.edges;
        if !has_won && is_edge {
            self.links[EdgeId(site)].queued = self.round + 1;
        } else if !has_won {
            self.claims[BlockId(site - self.shape.edges)].queued = self.round + 1;
        }
        let again = if is_edge { List::Edges } else { List::Tests };
        atomic::push(&mut self.lists[(if has_won { List::Made } else { again }) as u32], site);
        // Room is granted to all proposals or to none, since which of them came first depends on the schedule.
        let tally = self.tally[0];
        has_won
            && tally.asked_steps <= self.shape.steps
            && (proposal.rows == 0 || tally.asked_rows <= self.shape.rows)
            && (proposal.selects == 0 || tally.asked_selects <= self.shape.selects)
    }

    /// Forgets what this round's proposals asked for. Any number of callers may do so at once.
    #[inline]
    pub(crate) fn close_accounts(&mut self) {
        self.tally[0].asked_steps = self.tally[0].steps;
        self.tally[0].asked_rows = self.tally[0].rows;
        self.tally[0].asked_selects = self.tally[0].selects;
    }

    /// A receipt for a step that the edit at `site` of `list` takes, with room for a row and for selects.
    #[inline]
    pub(crate) fn reserve(&mut self, list: List, site: u32, rows: u32, selects: u32) -> Receipt {
        let mut row = SlotId::NONE;
        let mut select = NodeId::NONE;
        if rows != 0 {
            row = SlotId(self.shape.operands + atomic::add(&mut self.tally[0].rows, rows));
        }
        if selects != 0 {
            select = NodeId(self.shape.nodes + atomic::add(&mut self.tally[0].selects, selects));
        }
        Receipt { order: self.round << 26 | (list as u32) << 23 | site, row, select, earlier_arrival: 0 }
    }

    /// Notes `step` for the checker, and gives its index.
    #[inline]
    pub(crate) fn log(&mut self, step: FlowStep, receipt: Receipt) -> u32 {
        let index = atomic::add(&mut self.tally[0].steps, 1);
        self.steps[index] = step;
        self.receipts[index] = receipt;
        index
    }
}

/// The step that applies `rule` at `edge`.
#[inline]
pub(crate) fn step_at(rule: FlowRule, edge: EdgeId) -> FlowStep {
    FlowStep { rule, edge, subject: NodeId::NONE, case: NodeId::NONE }
}
