//! Control flow edits, in rounds.
//!
//! A schedule calls `triage` on every edge, and then works off the lists in [`List`]'s order, in each of
//! [`Work::rounds`] rounds. The items of a list may go in any order, and so may those of one phase:
//!
//! | Phase | Lists | Reads | Changes |
//! |---|---|---|---|
//! | Propose | `Edges`, `Tests` | All | Only claims |
//! | Edit | `Bypasses`, `Branches`, `Switches`, `Merges` | What it has claimed | That, and counts |
//! | Dissolve | `Dissolves` | Likewise | What names resolve to, which every edit reads |
//! | Review | `Made`, `Doomed` | The graph | Weights, and the next round's lists |
//!
//! A *site* is an edge, or `Shape::edges` plus the exit of a test.

use lv_ir::{BlockId, EdgeId, FunctionTraits, NodeId, Op, Place, Stages};

use crate::host::atomic;
use crate::state::{Marks, Work, limit};

/// The rounds of a function with nearly `limit::SITES` blocks.
pub const MOST_ROUNDS: u32 = 38;

/// The lists of a round, with the rule for their items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    /// Sites for `examine_edge`.
    Edges,
    /// Sites for `examine_test`.
    Tests,
    /// Sites for `bypass`.
    Bypasses,
    /// Sites for `edit_branch`.
    Branches,
    /// Sites for `edit_switch`.
    Switches,
    /// Sites for `merge`.
    Merges,
    /// Sites for `dissolve`.
    Dissolves,
    /// Sites for `review`.
    Made,
    /// Values for `erase`.
    Doomed,
}

/// How many kinds of [`List`] there are.
pub const LISTS: u32 = List::Doomed as u32 + 1;

impl Work<'_> {
    /// Whether the rounds run. Chains and links are started whenever the request has the stage.
    #[inline]
    pub fn needs_cleanup(&self) -> bool {
        self.wants_full(Stages::CFG)
            && !self.shape.traits.contains(FunctionTraits::FIXED_FLOW)
            && self.shape.edges + self.shape.blocks < limit::SITES
    }

    /// How many rounds the function gets. A chain of conflicting edits shrinks by a share in each. Of edits that all
    /// need one block, each round makes only one, and the rest may be left.
    #[inline]
    pub fn rounds(&self) -> u32 {
        4 + 3 * (u32::BITS - self.shape.blocks.leading_zeros()) / 2
    }

    /// Has edge `e`, which is not removed, examined in the next round, unless a glance shows that no edit applies.
    ///
    /// `erase` may lower the weight that this reads, but then it queues the edge itself, or the edge is one of
    /// too many and the weight does not count.
    #[inline]
    fn queue_edge(&mut self, e: EdgeId) {
        let link = self.links[e];
        let target = self.chains[link.to];
        let onward = self.chains[target.exit].op;
        let may_merge =
            target.ins == 1 && (self.chains[link.from].op == Op::Jump || self.blocks[link.to].phis != 0);
        let may_bypass = (onward == Op::Jump || (onward == Op::Branch && target.ins > 1))
            && (target.weight == 0 || self.listed_count(link.to) > limit::INCOMING);
        if (may_merge || may_bypass) && atomic::swap(&mut self.links[e].queued, self.round + 1) <= self.round
        {
            atomic::push(&mut self.lists[List::Edges as u32], e.0);
        }
    }

    /// Has the terminator of `exit` examined in the next round, if it is a test.
    #[inline]
    fn queue_test(&mut self, exit: BlockId) {
        if self.chains[exit].op.is_test()
            && atomic::swap(&mut self.claims[exit].queued, self.round + 1) <= self.round
        {
            atomic::push(&mut self.lists[List::Tests as u32], self.shape.edges + exit.0);
        }
    }

    /// Queues edge `e` and its source for the first round, unless a glance shows that no edit applies.
    #[inline]
    pub fn triage(&mut self, e: EdgeId) {
        let link = self.links[e];
        if link.to.is_none() {
            return;
        }
        let source = self.chains[link.from];
        let target = self.chains[link.to];
        self.queue_edge(e);
        let is_alike = link.next_out.is_some() && self.links[link.next_out].to == link.to;
        if is_alike || source.outs == 1 || (target.ins == 1 && target.weight < limit::SPECULATED) {
            self.queue_test(link.from);
        }
    }

    /// Proposes the first edit that the edge at `site` allows.
    #[inline]
    pub fn examine_edge(&mut self, site: u32) {
        let e = EdgeId(site);
        let link = self.links[e];
        if self.round > self.rounds() || link.to.is_none() || !self.may_redirect(link.from) {
            return;
        }
        let mut proposal = self.propose_merge(e);
        if proposal.edge.is_none() {
            proposal = self.propose_bypass(e);
        }
        self.submit(site, proposal);
    }

    /// Proposes the first edit that the test at `site` allows.
    #[inline]
    pub fn examine_test(&mut self, site: u32) {
        let exit = BlockId(site - self.shape.edges);
        let operation = self.chains[exit].op;
        if self.round > self.rounds() || !operation.is_test() || !self.may_redirect(exit) {
            return;
        }
        let mut proposal =
            if operation == Op::Branch { self.propose_jump(exit) } else { self.propose_unify(exit) };
        if proposal.edge.is_none() {
            proposal = self.propose_join(exit);
        }
        self.submit(site, proposal);
    }

    /// Has the edges into the head `b`, and their tests, examined in the next round. Of too many, it takes
    /// some of those that were there at the start, since only their order is fixed.
    fn queue_incoming(&mut self, b: BlockId) {
        let count = self.listed_count(b);
        let mut listed = self.before_listed(b);
        for k in
            0..if count <= limit::INCOMING { count } else { self.blocks[b].incoming.min(limit::INCOMING) }
        {
            listed = self.next_listed(b, k, listed);
            if listed.edge.is_some() {
                self.queue_edge(listed.edge);
                self.queue_test(self.links[listed.edge].from);
            }
        }
    }

    /// Queues what the edit at `site` may have made possible.
    ///
    /// It reads a weight that `erase` may lower meanwhile. If that decides, `erase` queues the same edges.
    #[inline]
    pub fn review(&mut self, site: u32) {
        let proposal = self.proposals[site];
        self.close_accounts();
        let first_stays = proposal.first.is_some() && self.chains[proposal.first].place == Place::Stays;
        // Dissolved PHIs may decide the terminator after them.
        let looks_on = first_stays && proposal.target.is_none();
        let exit = self.chains[if looks_on { proposal.first } else { proposal.source }].exit;
        let moved =
            if self.links[proposal.edge].to.is_some() { proposal.edge } else { self.chains[exit].first_out };
        if moved.is_some() {
            self.queue_edge(moved);
        }
        if looks_on && self.chains[exit].op == Op::Jump {
            self.queue_edge(self.chains[exit].first_out);
        }
        self.queue_test(exit);
        // Up to three heads, and one call site, since a device inlines each.
        let mut next = if self.chains[proposal.source].weight <= limit::SPECULATED {
            proposal.source
        } else {
            BlockId::NONE
        };
        let mut first =
            if first_stays && self.chains[proposal.first].ins <= 2 { proposal.first } else { BlockId::NONE };
        let is_narrow = proposal.target.is_some() && self.chains[proposal.target].ins <= 2;
        let mut target = if is_narrow { proposal.target } else { BlockId::NONE };
        let mut least = next.min(first).min(target);
        while least.is_some() {
            self.queue_incoming(least);
            next = if next == least { BlockId::NONE } else { next };
            first = if first == least { BlockId::NONE } else { first };
            target = if target == least { BlockId::NONE } else { target };
            least = next.min(first).min(target);
        }
    }

    /// Takes `v`, which has lost its last use, out of its chain, and releases its inputs.
    pub fn erase(&mut self, v: NodeId) {
        let is_select = self.is_created(v);
        let select = self.selects[v.0.saturating_sub(self.shape.nodes)];
        let node = self.nodes[if is_select { NodeId(0) } else { v }];
        let is_phi = !is_select && node.op == Op::Phi;
        let count = if is_select {
            3
        } else if is_phi {
            self.listed_count(node.block)
        } else {
            node.count
        };
        let may_die = is_select || self.may_erase(v);
        if self.round > self.rounds() || !self.is_live(v) || !may_die || count > limit::INCOMING {
            return;
        }
        self.values[v].marks &= !Marks::LIVE;
        let head = self.head_of(if is_select { select.after } else { node.block });
        let mut listed = self.before_listed(head);
        for k in 0..count {
            let mut input = NodeId::NONE;
            if is_phi {
                listed = self.next_listed(head, k, listed);
                if listed.edge.is_some() {
                    input = self.inputs[self.links[listed.edge].row + (v - self.blocks[head].first)];
                }
            } else if is_select {
                input = match k {
                    0 => select.condition,
                    1 => select.on_true,
                    _ => select.on_false,
                };
            } else {
                input = self.inputs[node.first + k];
            }
            if input.is_some() {
                self.release(self.resolve(input));
            }
        }
        if is_phi {
            atomic::sub(&mut self.chains[head].phis, 1);
        }
        let lost = if is_select { 1 } else { self.weight_of(v) * u32::from(!is_phi) };
        // Whichever of a chain's dead goes last sees its final weight.
        if atomic::sub(&mut self.chains[head].weight, lost) - lost <= limit::SPECULATED {
            self.queue_incoming(head);
        }
    }
}
