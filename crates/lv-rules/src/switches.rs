//! Edits that make a switch or end one: an equality chain, and a switch whose edges all have one target.

use lv_ir::{BlockId, BlockTraits, EdgeId, FlowRule, FlowStep, FunctionTraits, NodeId, Op};

use crate::claims::{Rank, step_at};
use crate::cleanup::List;
use crate::records::{Proposal, Receipt};
use crate::state::{Work, limit};

/// A terminator that compares one value with constants.
#[derive(Clone, Copy)]
struct Test {
    /// The value, or `NONE` if the terminator is no such test.
    subject: NodeId,
    /// A branch's constant.
    case: NodeId,
    /// A branch's edge for that constant.
    on_equal: EdgeId,
    /// The edge for all other values.
    otherwise: EdgeId,
}

impl Work<'_> {
    #[inline]
    fn test_of(&self, exit: BlockId) -> Test {
        let chain = self.chains[exit];
        let mut test = Test {
            subject: NodeId::NONE,
            case: NodeId::NONE,
            on_equal: EdgeId::NONE,
            otherwise: chain.first_out,
        };
        let plain = chain.loop_id.is_none() && !self.blocks[exit].traits.contains(BlockTraits::WEIGHTED);
        if !plain || (chain.op != Op::Branch && chain.op != Op::Switch) {
            return test;
        }
        let condition = self.resolve(chain.condition);
        if chain.op == Op::Switch {
            test.subject = condition;
            return test;
        }
        if !self.is_instruction(condition) || !self.is_live(condition) {
            return test;
        }
        let node = self.nodes[condition];
        if node.op != Op::Eq && node.op != Op::Ne {
            return test;
        }
        let x = self.resolve(self.inputs[node.first]);
        let y = self.resolve(self.inputs[node.first + 1]);
        let on_false = self.links[chain.first_out].next_out;
        test.case = if self.is_constant(y) { y } else { x };
        test.on_equal = if node.op == Op::Eq { chain.first_out } else { on_false };
        test.otherwise = if node.op == Op::Eq { on_false } else { chain.first_out };
        if self.is_constant(test.case) && self.nodes[test.case].ty.is_integer() {
            test.subject = if self.is_constant(y) { x } else { y };
        }
        test
    }

    /// The edge of `test` after `e`, or after its default, that a constant selects; or `NONE`.
    #[inline]
    fn next_case(&self, test: Test, e: EdgeId) -> EdgeId {
        if test.on_equal.is_none() {
            return self.links[e].next_out;
        }
        if e == test.otherwise { test.on_equal } else { EdgeId::NONE }
    }

    /// The constant that selects edge `e` of `test`; `NONE` for its default.
    #[inline]
    fn case_of(&self, test: Test, e: EdgeId) -> NodeId {
        if e == test.on_equal { test.case } else { self.links[e].case }
    }

    /// Whether one switch can have the cases of `first` and all edges of `second`: no constant comes twice, and
    /// no PHI gets two values from it.
    fn are_compatible(&self, first: Test, second: Test) -> bool {
        let mut compared = 0;
        let mut moved = self.next_case(first, first.otherwise);
        let mut e = second.otherwise;
        while moved.is_some() {
            let link = self.links[moved];
            let other = self.links[e];
            let columns = self.columns(link.to);
            let shares_target = other.to == link.to && other.row != link.row;
            compared += if shares_target { columns.min(limit::INCOMING) } else { 0 };
            if columns > limit::COLUMNS
                || compared > limit::FAN * limit::FAN
                || (e != second.otherwise
                    && self.identical(self.case_of(first, moved), self.case_of(second, e)))
                || (shares_target && self.differences(link.to, link.row, other.row) != 0)
            {
                return false;
            }
            e = self.next_case(second, e);
            if e.is_none() {
                e = second.otherwise;
                moved = self.next_case(first, moved);
            }
        }
        true
    }

    /// The edit that makes one switch of the test of `exit` and a test of the same value that follows directly.
    #[inline]
    pub(crate) fn propose_join(&self, exit: BlockId) -> Proposal {
        let first = self.test_of(exit);
        if first.subject.is_none() || self.shape.traits.contains(FunctionTraits::KEEP_BRANCHES) {
            return Proposal::nothing();
        }
        let link = self.links[first.otherwise];
        let chain = self.chains[link.to];
        if chain.ins != 1
            || link.back != 0
            || chain.phis != 0
            || chain.weight > 1
            || !self.may_vanish(link.to)
        {
            return Proposal::nothing();
        }
        let second = self.test_of(chain.exit);
        let cases = self.chains[exit].outs - 1;
        if second.subject != first.subject || cases == 0 || cases + self.chains[chain.exit].outs > limit::FAN
        {
            return Proposal::nothing();
        }
        let condition = self.resolve(self.chains[chain.exit].condition);
        let only_compares = second.on_equal.is_some()
            && self.values[condition].uses == 1
            && self.may_erase(condition)
            && self.head_of(self.nodes[condition].block) == link.to;
        if (chain.weight != 0 && !only_compares) || !self.are_compatible(first, second) {
            return Proposal::nothing();
        }
        let priority = self.priority(Rank::Test, exit.0);
        Proposal { first: link.to, ..self.proposal(FlowRule::Join, first.otherwise, priority) }
    }

    /// The edit that makes a jump of the switch of `exit`, if all its edges have one target.
    #[inline]
    pub(crate) fn propose_unify(&self, exit: BlockId) -> Proposal {
        let chain = self.chains[exit];
        let default = self.links[chain.first_out];
        if chain.outs > limit::FAN || self.columns(default.to) > limit::INCOMING / chain.outs {
            return Proposal::nothing();
        }
        let mut e = default.next_out;
        while e.is_some() && self.links[e].to == default.to && self.links[e].back == default.back {
            e = self.links[e].next_out;
        }
        if e.is_some() {
            return Proposal::nothing();
        }
        let priority = self.priority(Rank::Test, exit.0);
        Proposal { target: default.to, ..self.proposal(FlowRule::Unify, chain.first_out, priority) }
    }

    /// Makes a switch of the test of `exit`, if it is a branch.
    fn make_switch(&mut self, exit: BlockId, receipt: Receipt) {
        let test = self.test_of(exit);
        if test.on_equal.is_none() {
            return;
        }
        let step =
            FlowStep { rule: FlowRule::Switch, edge: test.on_equal, subject: test.subject, case: test.case };
        let condition = self.resolve(self.chains[exit].condition);
        self.log(step, receipt);
        self.links[test.otherwise].next_out = test.on_equal;
        self.links[test.on_equal].next_out = EdgeId::NONE;
        self.links[test.on_equal].case = test.case;
        self.chains[exit].op = Op::Switch;
        self.chains[exit].first_out = test.otherwise;
        self.chains[exit].condition = test.subject;
        self.retain(test.subject, 1);
        self.release(condition);
    }

    /// Makes the join or the jump that was proposed for the test at `site`.
    #[inline]
    pub fn edit_switch(&mut self, site: u32) {
        if !self.grant(site, false) {
            return;
        }
        let proposal = self.proposals[site];
        let exit = BlockId(site - self.shape.edges);
        let joins = proposal.rule == FlowRule::Join;
        let second = if joins { self.chains[proposal.first].exit } else { exit };
        let receipt = self.reserve(List::Switches, site, 0, 0);
        for k in 0..if joins { 2 } else { 0 } {
            self.make_switch(if k == 0 { exit } else { second }, receipt);
        }
        self.log(step_at(proposal.rule, proposal.edge), receipt);
        let default = self.chains[second].first_out;
        let mut e = self.links[proposal.edge].next_out;
        while e.is_some() {
            let next = self.links[e].next_out;
            if joins {
                self.links[e].from = second;
                self.links[e].next_out = self.links[default].next_out;
                self.links[default].next_out = e;
                self.chains[second].outs += 1;
            } else {
                self.remove_edge(e);
            }
            e = next;
        }
        self.make_jump(exit, proposal.edge);
        if joins {
            self.absorb(proposal.edge);
        }
    }
}
