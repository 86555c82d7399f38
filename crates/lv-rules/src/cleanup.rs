//! Control flow edits, to a fixed point: a worklist of edges, examined from the last to the first and again
//! whenever an edit touches them.
//!
//! Edits conflict, so one function's go in one order on every backend: `start_cleanup`, then `step` until
//! it gives false.

use lv_ir::{BlockId, EdgeId, FlowRule, FunctionTraits, NodeId, Op, SlotId, Stages};

use crate::branches::BUDGET;
use crate::chains::TOO_MANY;
use crate::state::{Marks, Work, limit};

/// The most steps that examining one edge takes.
const MOST_STEPS: u32 = 4;

impl Work<'_> {
    /// Whether the worklist runs. Chains and links are started whenever the request has the stage.
    #[inline]
    pub fn needs_cleanup(&self) -> bool {
        self.wants_full(Stages::CFG) && !self.shape.traits.contains(FunctionTraits::FIXED_FLOW)
    }

    /// Starts the worklist, once every instruction is weighed.
    #[inline]
    pub fn start_cleanup(&mut self) {
        self.tally[0].sweep = self.shape.edges;
        self.tally[0].queued = EdgeId::NONE;
        self.tally[0].dying = NodeId::NONE;
    }

    /// Releases the inputs of `v`, which has lost its last use, and takes it out of its chain.
    fn erase_dead(&mut self, v: NodeId) {
        let is_select = self.is_created(v);
        let select = self.selects[v.0.saturating_sub(self.shape.nodes)];
        let node = self.nodes[if is_select { NodeId(0) } else { v }];
        let is_phi = !is_select && node.op == Op::Phi;
        let head = self.head_of(if is_select { select.after } else { node.block });
        let mut e = if is_phi { self.chains[head].first_in } else { EdgeId::NONE };
        let count = if is_select { 3 } else { node.count };
        let mut k = 0;
        while k < count || e.is_some() {
            let mut input = NodeId::NONE;
            if is_phi {
                let link = self.links[e];
                if link.to.is_some() {
                    input = self.inputs[link.row + (v - self.blocks[head].first)];
                }
                e = link.next_in;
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
            k += 1;
        }
        if head.is_none() {
            return;
        }
        if is_phi {
            self.chains[head].phis -= 1;
        } else {
            let weight = if is_select { 1 } else { self.weight_of(v) };
            self.chains[head].weight -= weight;
        }
        self.queue_neighbours(head);
    }

    /// Replaces the PHIs of the head `b` by their arguments on its only incoming edge, which has `row`.
    fn dissolve_phis(&mut self, b: BlockId, row: SlotId) {
        let first = self.blocks[b].first;
        for column in 0..self.columns(b) {
            let phi = first + column;
            if !self.is_live(phi) {
                continue;
            }
            let v = self.argument_in(row, column);
            let depth = self.depths[phi] + 1;
            if depth > limit::CHAIN {
                continue;
            }
            if self.is_instruction(v) && self.is_live(v) {
                self.depths[v] = self.depths[v].max(depth);
            }
            self.values[phi].same = v;
            self.values[phi].marks = (self.values[phi].marks - Marks::LIVE) | Marks::DISSOLVED;
            self.values[v].uses += self.values[phi].uses;
            self.chains[b].phis -= 1;
            self.release(v);
        }
    }

    /// Joins the head `b` to the chain whose jump `e` is the only way into it.
    fn merge(&mut self, e: EdgeId, b: BlockId) {
        let head = self.chains[self.links[e].from].head;
        let exit = self.chains[b].exit;
        self.links[e].to = BlockId::NONE;
        self.append(head, b);
        self.chains[head].exit = exit;
        self.chains[exit].head = head;
    }

    /// Makes the first edit that edge `e` allows, and tells whether there was one.
    fn examine(&mut self, e: EdgeId) -> bool {
        let link = self.links[e];
        if link.to.is_none()
            || !self.may_redirect(link.from)
            || self.tally[0].steps + MOST_STEPS > self.shape.steps
        {
            return false;
        }
        let operation = self.chains[link.from].op;
        if self.chains[link.to].ins == 1 && link.back == 0 {
            let columns = self.columns(link.to);
            if columns != 0 && columns <= limit::COLUMNS {
                let phis = self.chains[link.to].phis;
                self.dissolve_phis(link.to, link.row);
                if self.chains[link.to].phis != phis {
                    self.log_rule(FlowRule::Dissolve, e);
                }
                self.queue(self.chains[self.chains[link.to].exit].first_out);
            }
            if self.tally[0].dying.is_some() {
                return true;
            }
            if operation == Op::Jump && self.chains[link.to].phis == 0 && self.may_vanish(link.to) {
                self.log_rule(FlowRule::Merge, e);
                self.merge(e, link.to);
                return true;
            }
        }
        if self.columns(link.to) == TOO_MANY {
            return false;
        }
        if operation == Op::Branch && self.simplify_branch(link.from) {
            return true;
        }
        if operation == Op::Switch && e == self.chains[link.from].first_out && self.simplify_switch(link.from)
        {
            return true;
        }
        self.bypass(e)
    }

    /// Does one bounded piece of the work, and tells whether there may be more.
    #[inline]
    pub fn step(&mut self) -> bool {
        let tally = self.tally[0];
        if tally.dying.is_some() {
            self.tally[0].dying = self.values[tally.dying].next_dying;
            self.erase_dead(tally.dying);
            return true;
        }
        let mut e = tally.queued;
        if e.is_some() {
            self.tally[0].queued = self.links[e].next_queued;
        } else if tally.sweep != 0 {
            e = EdgeId(tally.sweep - 1);
            self.tally[0].sweep = e.0;
        } else {
            return false;
        }
        self.links[e].queued = 0;
        if self.examine(e) {
            // The source's chain has changed, and with it what its neighbours allow.
            let head = self.chains[self.links[e].from].head;
            self.queue_neighbours(head);
            self.queue(self.chains[self.chains[head].exit].first_out);
            self.queue(e);
        }
        true
    }

    /// Has the edges into the head `b` examined again, if it is small enough for an edit to absorb it.
    #[inline]
    fn queue_neighbours(&mut self, b: BlockId) {
        if self.chains[b].weight <= BUDGET {
            self.queue_incoming(b);
        }
    }
}
