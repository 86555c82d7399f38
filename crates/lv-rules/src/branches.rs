//! Edits to a branch or a switch: a known condition, a cheap diamond, an equality chain.

use lv_ir::{BlockId, BlockTraits, EdgeId, FlowRule, FlowStep, FunctionTraits, NodeId, Op, Select, Type};

use crate::state::{Marks, Memory, Value, Work, limit};

/// Most instructions, selects included, that replace a branch and its arms.
pub const BUDGET: u32 = 4;

/// One side of a diamond.
#[derive(Clone, Copy)]
struct Arm {
    /// The head of the code that only this side runs, or `NONE`.
    block: BlockId,
    /// The edge into the join.
    edge: EdgeId,
    join: BlockId,
    weight: u32,
}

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
    /// Makes the branch or switch of `exit` a jump along `kept`. Its other edges are gone already.
    fn make_jump(&mut self, exit: BlockId, kept: EdgeId) {
        self.chains[exit].op = Op::Jump;
        self.chains[exit].first_out = kept;
        self.chains[exit].outs = 1;
        self.links[kept].next_out = EdgeId::NONE;
        self.release(self.resolve(self.chains[exit].condition));
    }

    fn remove_edge(&mut self, e: EdgeId) {
        self.release_row(self.links[e].to, self.links[e].row);
        self.detach(e);
    }

    /// The side of a branch that starts with edge `e`, through a block if that could run unconditionally.
    #[inline]
    fn arm_from(&self, e: EdgeId) -> Arm {
        let b = self.links[e].to;
        let chain = self.chains[b];
        let exit = self.chains[chain.exit];
        if chain.ins == 1
            && chain.weight < BUDGET
            && chain.phis == 0
            && exit.op == Op::Jump
            && self.may_vanish(b)
        {
            return Arm {
                block: b,
                edge: exit.first_out,
                join: self.links[exit.first_out].to,
                weight: chain.weight,
            };
        }
        Arm { block: BlockId::NONE, edge: e, join: b, weight: 0 }
    }

    /// A value that is `on_true` if the branch of `exit` would go that way, and else `on_false`.
    fn select_between(&mut self, exit: BlockId, phi: NodeId, on_true: NodeId, on_false: NodeId) -> NodeId {
        if self.identical(on_true, on_false) {
            return on_true;
        }
        let condition = self.resolve(self.chains[exit].condition);
        if self.nodes[phi].ty == Type::BOOL
            && self.values[on_true].low == 1
            && self.values[on_false].high == 0
        {
            return condition;
        }
        let head = self.chains[exit].head;
        let index = self.tally[0].selects;
        let id = NodeId(self.shape.nodes + index);
        let high = self.nodes[phi].ty.greatest();
        self.tally[0].selects = index + 1;
        self.selects[index] =
            Select { condition, on_true, on_false, after: self.chains[head].last, branch: exit, phi };
        self.values[id] = Value {
            low: 0,
            high,
            same: id,
            class: id,
            hash: 0,
            memory: Memory::NONE,
            object: id,
            next_dying: NodeId::NONE,
            marks: Marks::LIVE,
            uses: 0,
        };
        self.values[condition].uses += 1;
        self.values[on_true].uses += 1;
        self.values[on_false].uses += 1;
        self.chains[head].weight += 1;
        id
    }

    /// Moves the block of `arm`, which edge `e` enters, to the end of the chain of `head`.
    fn hoist(&mut self, head: BlockId, e: EdgeId, arm: Arm) {
        if arm.block.is_some() {
            self.chains[arm.block].hoisted_to = self.chains[arm.block].last;
            self.append(head, arm.block);
            self.links[e].to = BlockId::NONE;
        }
    }

    /// Gives the edge that will be left of a diamond its row of selects. Returns the edge that is to go.
    #[inline]
    fn flatten(&mut self, exit: BlockId, on_true: EdgeId, on_false: EdgeId, yes: Arm, no: Arm) -> EdgeId {
        let join = yes.join;
        let columns = self.columns(join);
        let block = self.blocks[exit];
        let closes_loop = self.links[yes.edge].back != 0 || self.links[no.edge].back != 0;
        if columns > limit::COLUMNS || closes_loop {
            return EdgeId::NONE;
        }
        let yes_row = self.links[yes.edge].row;
        let no_row = self.links[no.edge].row;
        let selects = self.differences(join, yes_row, no_row);
        let cost = yes.weight + no.weight + selects;
        let keeps_branch = block.traits.contains(BlockTraits::PREDICTABLE)
            || self.shape.traits.contains(FunctionTraits::KEEP_BRANCHES);
        let row = if selects == 0 { yes_row } else { self.spare_row(columns) };
        let has_room = row.is_some() && self.tally[0].selects + selects <= self.shape.selects;
        // With other ways in, the join's PHIs stay, and selects pay only for the jumps that go.
        let jumps = u32::from(yes.block.is_some()) + u32::from(no.block.is_some());
        let grows = self.chains[join].ins > 2 && selects > jumps;
        if cost > BUDGET || grows || (cost != 0 && keeps_branch) || !has_room {
            return EdgeId::NONE;
        }

        let head = self.chains[exit].head;
        self.hoist(head, on_true, yes);
        self.hoist(head, on_false, no);
        self.links[yes.edge].from = exit;
        if selects != 0 {
            self.tally[0].rows += columns;
            let first = self.blocks[join].first;
            for column in 0..columns {
                let mut argument = NodeId::NONE;
                if self.is_live(first + column) {
                    let a = self.argument_in(yes_row, column);
                    let b = self.argument_in(no_row, column);
                    argument = self.select_between(exit, first + column, a, b);
                    self.values[argument].uses += 1;
                }
                self.inputs[row + column] = argument;
            }
            self.links[yes.edge].row = row;
            self.release_row(join, yes_row);
        }
        no.edge
    }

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

    /// Whether the terminator of `exit` has no case for the constant `case`, and few enough to tell.
    fn lacks_case(&self, exit: BlockId, test: Test, case: NodeId) -> bool {
        if test.on_equal.is_some() {
            return !self.identical(test.case, case);
        }
        if self.chains[exit].outs >= limit::FAN {
            return false;
        }
        let mut e = self.links[test.otherwise].next_out;
        while e.is_some() && !self.identical(self.links[e].case, case) {
            e = self.links[e].next_out;
        }
        e.is_none()
    }

    #[inline]
    fn log_switch(&mut self, test: Test) {
        self.log(FlowStep {
            rule: FlowRule::Switch,
            edge: test.on_equal,
            subject: test.subject,
            case: test.case,
        });
    }

    /// Makes one switch of the branch of `exit` and a test of the same value that follows it directly.
    #[inline]
    fn join_tests(&mut self, exit: BlockId) -> bool {
        let first = self.test_of(exit);
        if first.subject.is_none() || self.shape.traits.contains(FunctionTraits::KEEP_BRANCHES) {
            return false;
        }
        let b = self.links[first.otherwise].to;
        let chain = self.chains[b];
        if chain.ins != 1 || chain.phis != 0 || chain.weight > 1 || !self.may_vanish(b) {
            return false;
        }
        let second = self.test_of(chain.exit);
        if second.subject != first.subject {
            return false;
        }
        let condition = self.resolve(self.chains[chain.exit].condition);
        let only_compares = second.on_equal.is_some()
            && self.values[condition].uses == 1
            && self.head_of(self.nodes[condition].block) == b;
        let moved = self.links[first.on_equal];
        if (chain.weight != 0 && !only_compares)
            || self.columns(moved.to) > limit::COLUMNS
            || !self.lacks_case(chain.exit, second, first.case)
            || !self.admits(chain.exit, moved.to, moved.row)
        {
            return false;
        }

        let head = self.chains[exit].head;
        self.log_switch(first);
        if second.on_equal.is_some() {
            self.log_switch(second);
            self.links[second.otherwise].next_out = second.on_equal;
            self.links[second.otherwise].case = NodeId::NONE;
            self.links[second.on_equal].next_out = EdgeId::NONE;
            self.links[second.on_equal].case = second.case;
            self.chains[chain.exit].op = Op::Switch;
            self.chains[chain.exit].first_out = second.otherwise;
            self.chains[chain.exit].condition = first.subject;
            self.values[first.subject].uses += 1;
            self.release(condition);
        }
        self.log_rule(FlowRule::Join, first.otherwise);
        self.links[first.on_equal].from = chain.exit;
        self.links[first.on_equal].case = first.case;
        self.links[first.on_equal].next_out = self.links[second.otherwise].next_out;
        self.links[second.otherwise].next_out = first.on_equal;
        self.links[first.otherwise].to = BlockId::NONE;
        self.chains[chain.exit].outs += 1;
        self.append(head, b);
        self.chains[head].exit = chain.exit;
        self.chains[chain.exit].head = head;
        self.release(self.resolve(self.chains[exit].condition));
        true
    }

    /// Makes a jump or a switch of the branch of `exit`, and tells whether it did.
    #[inline]
    pub(crate) fn simplify_branch(&mut self, exit: BlockId) -> bool {
        let on_true = self.chains[exit].first_out;
        let on_false = self.links[on_true].next_out;
        let condition = self.resolve(self.chains[exit].condition);
        let mut kept = EdgeId::NONE;
        let mut dropped = EdgeId::NONE;
        if self.is_constant(condition) {
            kept = if self.values[condition].low != 0 { on_true } else { on_false };
            let other = if kept == on_true { on_false } else { on_true };
            let link = self.links[other];
            // Every block is reached by forward edges, and must still be: no closure runs after this.
            let target = self.chains[link.to];
            let reached_anyway =
                target.ins - target.back_ins > 1 - link.back && self.tally[0].irreducible == 0;
            if reached_anyway && self.columns(link.to) <= limit::COLUMNS {
                dropped = other;
            }
        } else {
            let mut yes = self.arm_from(on_true);
            let mut no = self.arm_from(on_false);
            if yes.join == self.links[on_false].to {
                no = Arm { block: BlockId::NONE, edge: on_false, join: yes.join, weight: 0 };
            } else if no.join == self.links[on_true].to {
                yes = Arm { block: BlockId::NONE, edge: on_true, join: no.join, weight: 0 };
            }
            if yes.join == no.join {
                kept = yes.edge;
                dropped = self.flatten(exit, on_true, on_false, yes, no);
            }
        }
        if dropped.is_none() {
            return self.join_tests(exit);
        }
        let is_decided = self.is_constant(condition);
        self.log_rule(
            if is_decided { FlowRule::Decide } else { FlowRule::Flatten },
            if is_decided { kept } else { on_true },
        );
        self.remove_edge(dropped);
        self.make_jump(exit, kept);
        true
    }

    /// Makes a jump of the switch of `exit` if all its edges have one target, and tells whether it did.
    #[inline]
    pub(crate) fn simplify_switch(&mut self, exit: BlockId) -> bool {
        let default = self.chains[exit].first_out;
        let target = self.links[default].to;
        if self.chains[exit].outs > limit::FAN
            || self.chains[exit].outs * self.columns(target) > limit::INCOMING
        {
            return false;
        }
        let mut e = self.links[default].next_out;
        while e.is_some() && self.links[e].to == target && self.links[e].back == self.links[default].back {
            e = self.links[e].next_out;
        }
        if e.is_some() {
            return false;
        }
        e = self.links[default].next_out;
        while e.is_some() {
            self.remove_edge(e);
            e = self.links[e].next_out;
        }
        self.log_rule(FlowRule::Unify, default);
        self.make_jump(exit, default);
        true
    }
}
