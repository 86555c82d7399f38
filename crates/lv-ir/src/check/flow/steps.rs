//! Each kind of step: when it keeps the function's behaviour, and what it does to the graph.

use super::Replay;
use crate::{BlockId, Edge, EdgeId, Fate, FlowRule, FlowStep, NodeId, Op, Place, Reason, SlotId, Type, span};

/// Arguments are followed only into blocks with at most so many PHIs, which keeps the replay linear.
const MOST_PHIS: u32 = 64;

impl Replay<'_, '_> {
    /// Takes `step`, whose edge exists, and tells whether it was right.
    pub(super) fn take(&mut self, step: &FlowStep) -> bool {
        let (e, edge) = (step.edge, self.tables.edges[step.edge]);
        if edge.to.is_none() || !self.claims.tree.reaches(edge.from) {
            return false;
        }
        let exit = self.tables.members[edge.from];
        let (is_first, is_only_way) = (e == exit.first_out, self.tables.members[edge.to].ins == 1);
        match (step.rule, exit.op) {
            (FlowRule::Dissolve, _) => is_only_way && self.dissolve(edge),
            (FlowRule::Merge, Op::Jump) => is_only_way && self.absorb(e),
            (FlowRule::Decide, Op::Branch) => self.decide(e, is_first),
            (FlowRule::Flatten, Op::Branch) => is_first && self.flatten(e),
            (FlowRule::Switch, Op::Branch) => self.switch(step, is_first),
            (FlowRule::Join, Op::Switch) => is_first && is_only_way && self.join(e),
            (FlowRule::Unify, Op::Switch) => is_first && self.unify(e),
            (FlowRule::Bypass, op) => op != Op::Exit && self.bypass(e),
            _ => false,
        }
    }

    fn tested_by(&self, exit: BlockId) -> NodeId {
        self.resolve(self.tables.members[exit].condition)
    }

    fn are_same(&self, x: NodeId, y: NodeId) -> bool {
        x.is_some() && (x == y || self.constant(x).is_some_and(|bits| self.constant(y) == Some(bits)))
    }

    /// The other edge of the branch that `e` leaves.
    fn sibling(&self, e: EdgeId) -> EdgeId {
        let first = self.tables.members[self.tables.edges[e].from].first_out;
        if e == first { self.tables.next_out[e] } else { first }
    }

    fn latest(&self, phi: NodeId) -> NodeId {
        self.tables.latest.get(phi.0 as usize).copied().unwrap_or(phi)
    }

    fn remove(&mut self, e: EdgeId) {
        let to = std::mem::replace(&mut self.tables.edges[e].to, BlockId::NONE);
        self.tables.members[to].ins -= 1;
    }

    fn make_jump(&mut self, exit: BlockId, e: EdgeId) {
        let member = &mut self.tables.members[exit];
        (member.op, member.first_out) = (Op::Jump, e);
        (self.tables.edges[e].from, self.tables.next_out[e]) = (exit, EdgeId::NONE);
    }

    /// Gives edge `e` a new row, with `argument` of each column.
    fn set_row(&mut self, e: EdgeId, mut argument: impl FnMut(&mut Self, u32) -> NodeId) {
        let function = self.claims.function;
        let phis = function.blocks[self.tables.edges[e].to].phis;
        let mut row = SlotId::NONE;
        if phis <= MOST_PHIS {
            row = function.operands.end() + self.tables.rows.len() as u32;
            for column in 0..phis {
                let name = argument(self, column);
                self.tables.rows.push(name);
            }
        }
        self.tables.edges[e].row = row;
    }

    /// Appends the chain that only `e` enters to the chain of `head`.
    fn append(&mut self, head: BlockId, e: EdgeId) {
        let tail = self.tables.edges[e].to;
        self.remove(e);
        let members = &mut self.tables.members;
        let (last, appended) = (members[head].last, members[tail]);
        (members[last].next, members[tail].place) = (tail, Place::Joined);
        members[head].last = appended.last;
        members[head].is_busy |= appended.is_busy;
    }

    /// Makes one chain of the two that `e` connects, which ends as the second did.
    fn absorb(&mut self, e: EdgeId) -> bool {
        let Edge { from, to, .. } = self.tables.edges[e];
        let (head, exit) = (self.tables.members[from].head, self.tables.members[to].exit);
        if head == to {
            return false;
        }
        self.append(head, e);
        (self.tables.members[head].exit, self.tables.members[exit].head) = (exit, head);
        true
    }

    fn dissolve(&mut self, edge: Edge) -> bool {
        let block = &self.claims.function.blocks[edge.to];
        for (phi, column) in span(block.first, block.phis).zip(0..) {
            let name = self.latest(phi);
            if self.tables.names[name] == name
                && self.claims.outcome.edit(phi).is_some_and(|edit| edit.reason == Reason::Dissolved)
            {
                self.tables.names[name] = self.argument(edge.row, column);
            }
        }
        self.tables.members[edge.from].head != edge.to
    }

    fn decide(&mut self, e: EdgeId, is_true: bool) -> bool {
        let exit = self.tables.edges[e].from;
        self.remove(self.sibling(e));
        self.make_jump(exit, e);
        self.constant(self.tested_by(exit)) == Some(is_true.into())
    }

    /// The jump that leaves the chain which only `e` enters.
    fn past(&self, e: EdgeId) -> Option<EdgeId> {
        let head = &self.tables.members[self.tables.edges[e].to];
        let exit = &self.tables.members[head.exit];
        (head.ins == 1 && exit.op == Op::Jump).then_some(exit.first_out)
    }

    fn flatten(&mut self, on_true: EdgeId) -> bool {
        let (exit, on_false) = (self.tables.edges[on_true].from, self.sibling(on_true));
        let (head, condition) = (self.tables.members[exit].head, self.tested_by(exit));
        let (past_true, past_false) = (self.past(on_true), self.past(on_false));
        let ends = [
            (Some(on_true), Some(on_false)),
            (past_true, Some(on_false)),
            (Some(on_true), past_false),
            (past_true, past_false),
        ];
        let meet = |&(yes, no): &(EdgeId, EdgeId)| self.tables.edges[yes].to == self.tables.edges[no].to;
        let Some((yes, no)) = ends.into_iter().filter_map(|(yes, no)| yes.zip(no)).find(meet) else {
            return false;
        };
        for (start, end) in [(on_true, yes), (on_false, no)] {
            let arm = self.tables.edges[start].to;
            if start != end {
                self.tables.members[arm].hoisted_to = self.tables.members[arm].last;
                self.append(head, start);
            }
        }
        let (Edge { to: join, row: yes_row, .. }, no_row) =
            (self.tables.edges[yes], self.tables.edges[no].row);
        let first = self.claims.function.blocks[join].first;
        self.set_row(yes, |this, column| {
            this.select(
                exit,
                first + column,
                [condition, this.argument(yes_row, column), this.argument(no_row, column)],
            )
        });
        self.remove(no);
        self.make_jump(exit, yes);
        true
    }

    /// The name of what `phi` gets in place of the branch of `exit`.
    fn select(
        &mut self,
        exit: BlockId,
        phi: NodeId,
        operands @ [condition, on_true, on_false]: [NodeId; 3],
    ) -> NodeId {
        let (function, index) = (self.claims.function, self.tables.selects.len());
        let head = self.tables.members[exit].head;
        let head = &mut self.tables.members[head];
        let planned = self.claims.outcome.plan.selects.get(index);
        if let Some(select) = planned.filter(|select| (select.branch, select.phi) == (exit, phi)) {
            let is_in_place = select.after.is_none() || select.after == head.last;
            head.is_busy |= select.after.is_some();
            self.tables.selects.push(if is_in_place { operands } else { [NodeId::NONE; 3] });
            return function.nodes.end() + index as u32;
        }
        let is_condition = function.nodes[phi].ty == Type::BOOL
            && (self.constant(on_true), self.constant(on_false)) == (Some(1), Some(0));
        if self.are_same(on_true, on_false) {
            on_true
        } else if is_condition {
            condition
        } else {
            NodeId::NONE
        }
    }

    /// The name that operand `k` of the comparison `n` has, if the plan may call that `v`.
    fn compared(&mut self, n: NodeId, k: u32, v: NodeId) -> Option<NodeId> {
        let function = self.claims.function;
        let operand = function.operands[function.nodes[n].first + k];
        let name = self.resolve(operand);
        let Some(bits) = self.constant(v) else {
            return (name.is_some() && self.value_of(name) == v).then_some(name);
        };
        let is_typed = function.nodes[v].ty == function.nodes[operand].ty;
        (is_typed && (self.are_same(v, name) || self.prover.is_at(n, operand, bits))).then_some(v)
    }

    fn switch(&mut self, &FlowStep { edge: on_equal, subject, case, .. }: &FlowStep, is_true: bool) -> bool {
        let (exit, otherwise) = (self.tables.edges[on_equal].from, self.sibling(on_equal));
        let n = self.tested_by(exit);
        let op = self.claims.function.nodes.get(n.0 as usize).map(|node| node.op);
        if op != Some(if is_true { Op::Eq } else { Op::Ne }) || self.constant(case).is_none() {
            return false;
        }
        let Some(name) = (0..2)
            .find_map(|k| self.compared(n, k, subject).filter(|_| self.compared(n, 1 - k, case).is_some()))
        else {
            return false;
        };
        let member = &mut self.tables.members[exit];
        (member.op, member.condition, member.first_out, member.is_new_switch) =
            (Op::Switch, name, otherwise, true);
        (self.tables.next_out[otherwise], self.tables.next_out[on_equal]) = (on_equal, EdgeId::NONE);
        self.tables.edges[on_equal].case = case;
        true
    }

    fn join(&mut self, default: EdgeId) -> bool {
        let Edge { from, to, .. } = self.tables.edges[default];
        let head = self.tables.members[to];
        let exit = self.tables.members[head.exit];
        if head.is_busy
            || exit.op != Op::Switch
            || !self.are_same(self.tested_by(from), self.tested_by(head.exit))
            || !self.absorb(default)
        {
            return false;
        }
        // The check of the result's form refuses a case that is now there twice.
        let (mut e, tables) = (self.tables.next_out[default], &mut *self.tables);
        while e.is_some() {
            let next = std::mem::replace(&mut tables.next_out[exit.first_out], e);
            tables.edges[e].from = head.exit;
            e = std::mem::replace(&mut tables.next_out[e], next);
        }
        tables.members[head.exit].is_new_switch = true;
        true
    }

    fn unify(&mut self, default: EdgeId) -> bool {
        let mut e = self.tables.next_out[default];
        while e.is_some() {
            let (kept, other) = (self.tables.edges[default], self.tables.edges[e]);
            if other.to != kept.to {
                return false;
            }
            if other.row != kept.row {
                self.set_row(default, |this, column| {
                    let name = this.argument(kept.row, column);
                    if this.are_same(name, this.argument(other.row, column)) { name } else { NodeId::NONE }
                });
            }
            self.remove(e);
            e = self.tables.next_out[e];
        }
        self.make_jump(self.tables.edges[default].from, default);
        true
    }

    /// The column of the PHI of block `b` that has the resolved `name`, unless that is a constant.
    fn column_of(&self, name: NodeId, b: BlockId) -> Option<u32> {
        let block = &self.claims.function.blocks[b];
        Some(self.value_of(name) - block.first)
            .filter(|&column| column < block.phis && self.constant(name).is_none())
    }

    fn bypass(&mut self, e: EdgeId) -> bool {
        let Edge { to: b, row, .. } = self.tables.edges[e];
        let head = self.tables.members[b];
        let exit = self.tables.members[head.exit];
        let entering =
            |this: &Self, name| this.column_of(name, b).map_or(name, |column| this.argument(row, column));
        let out = match (exit.op, self.constant(entering(self, self.resolve(exit.condition)))) {
            (Op::Jump, _) | (Op::Branch, Some(1)) => exit.first_out,
            (Op::Branch, Some(0)) => self.tables.next_out[exit.first_out],
            _ => return false,
        };
        let onward = self.tables.edges[out];
        if head.is_busy || onward.to == b {
            return false;
        }
        self.remove(e);
        self.tables.members[onward.to].ins += 1;
        (self.tables.edges[e].to, self.tables.edges[e].row) = (onward.to, onward.row);
        if head.has_phis {
            self.set_row(e, |this, column| entering(this, this.argument(onward.row, column)));
            self.rename_phis(b);
        }
        if head.ins == 1 && exit.op == Op::Jump {
            self.tables.members[b].place = Place::Bypassed;
            self.remove(out);
        }
        true
    }

    /// Some paths now miss the PHIs of the head `b`. So only its own terminator and rows may go on to use
    /// them, and do so by new names.
    fn rename_phis(&mut self, b: BlockId) {
        let (function, exit) = (self.claims.function, self.tables.members[b].exit);
        let block = &function.blocks[b];
        let keeps_names = block.phis <= MOST_PHIS;
        self.tables.members[b].has_phis = keeps_names;
        let first_new = self.tables.names.end();
        if keeps_names {
            if self.tables.latest.is_empty() {
                self.tables.latest.extend(span(NodeId(0), function.instructions()));
            }
            self.tables.names.extend(span(first_new, block.phis));
            self.tables.renamed.extend(span(block.first, block.phis));
            let renamed =
                |this: &Self, name| this.column_of(name, b).map_or(name, |column| first_new + column);
            self.tables.members[exit].condition = renamed(self, self.tested_by(exit));
            let mut e = self.tables.members[exit].first_out;
            while e.is_some() {
                let row = self.tables.edges[e].row;
                self.set_row(e, |this, column| renamed(this, this.argument(row, column)));
                e = self.tables.next_out[e];
            }
        }
        for (phi, new) in span(block.first, block.phis).zip(span(first_new, block.phis)) {
            let old = self.latest(phi);
            if self.tables.names[old] == old && self.constant(old).is_none() {
                self.tables.names[old] = NodeId::NONE;
                self.has_lost |= self.claims.outcome.fate(phi) == Fate::Keep;
                if keeps_names {
                    self.tables.latest[phi] = new;
                }
            }
        }
    }
}
