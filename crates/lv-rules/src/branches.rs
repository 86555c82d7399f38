//! Edits that make a jump of a branch: a known condition, and a cheap diamond.

use lv_ir::{BlockId, BlockTraits, EdgeId, FlowRule, FunctionTraits, NodeId, Op, Select, Type};

use crate::claims::{Rank, step_at};
use crate::cleanup::List;
use crate::records::{Proposal, Receipt};
use crate::state::{Marks, Memory, Value, Work, limit};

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

impl Work<'_> {
    /// The side of a branch that starts with edge `e`, through a block if that could run unconditionally.
    #[inline]
    fn arm_from(&self, e: EdgeId) -> Arm {
        let b = self.links[e].to;
        let chain = self.chains[b];
        let exit = self.chains[chain.exit];
        if chain.ins == 1
            && self.links[e].back == 0
            && chain.weight < limit::SPECULATED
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

    /// Whether `phi` gets the branch's condition itself from these two values.
    #[inline]
    fn spells_condition(&self, phi: NodeId, on_true: NodeId, on_false: NodeId) -> bool {
        self.nodes[phi].ty == Type::BOOL && self.values[on_true].low == 1 && self.values[on_false].high == 0
    }

    /// The edit that runs both sides of the branch of `exit`. Its two edges are those into the join.
    #[inline]
    fn propose_flatten(&self, exit: BlockId, on_true: EdgeId, on_false: EdgeId) -> Proposal {
        let mut yes = self.arm_from(on_true);
        let mut no = self.arm_from(on_false);
        if yes.join == self.links[on_false].to {
            no = Arm { block: BlockId::NONE, edge: on_false, join: yes.join, weight: 0 };
        } else if no.join == self.links[on_true].to {
            yes = Arm { block: BlockId::NONE, edge: on_true, join: no.join, weight: 0 };
        }
        let join = yes.join;
        if join != no.join {
            return Proposal::nothing();
        }
        let columns = self.columns(join);
        if columns > limit::COLUMNS || self.links[yes.edge].back != 0 || self.links[no.edge].back != 0 {
            return Proposal::nothing();
        }
        let mut differences = 0;
        let mut selects = 0;
        for column in 0..columns {
            let phi = self.blocks[join].first + column;
            if self.is_live(phi) {
                let a = self.argument_in(self.links[yes.edge].row, column);
                let b = self.argument_in(self.links[no.edge].row, column);
                let differs = !self.identical(a, b);
                differences += u32::from(differs);
                selects += u32::from(differs && !self.spells_condition(phi, a, b));
            }
        }
        let cost = yes.weight + no.weight + differences;
        let keeps_branch = self.blocks[exit].traits.contains(BlockTraits::PREDICTABLE)
            || self.shape.traits.contains(FunctionTraits::KEEP_BRANCHES);
        // With other ways in, the join's PHIs stay, and selects pay only for the jumps that go.
        let jumps = u32::from(yes.block.is_some()) + u32::from(no.block.is_some());
        let grows = self.chains[join].ins > 2 && differences > jumps;
        let pays = cost <= limit::SPECULATED && !grows && (cost == 0 || !keeps_branch);
        Proposal {
            edge: if pays { yes.edge } else { EdgeId::NONE },
            other: no.edge,
            first: yes.block,
            second: no.block,
            target: join,
            rows: if differences != 0 { columns } else { 0 },
            selects,
            ..self.proposal(FlowRule::Flatten, on_true, self.priority(Rank::Test, exit.0))
        }
    }

    /// The edit that makes a jump of the branch of `exit`. It keeps `Proposal::edge` and removes the other.
    #[inline]
    pub(crate) fn propose_jump(&self, exit: BlockId) -> Proposal {
        let on_true = self.chains[exit].first_out;
        let on_false = self.links[on_true].next_out;
        let condition = self.resolve(self.chains[exit].condition);
        if !self.is_constant(condition) {
            return self.propose_flatten(exit, on_true, on_false);
        }
        let kept = if self.values[condition].low != 0 { on_true } else { on_false };
        let other = if kept == on_true { on_false } else { on_true };
        let link = self.links[other];
        // Every block is reached by forward edges, and must still be: no closure runs after this.
        let target = self.chains[link.to];
        let reached_anyway = target.ins - target.back_ins > 1 - link.back && self.tally[0].irreducible == 0;
        if !reached_anyway || self.columns(link.to) > limit::COLUMNS {
            return Proposal::nothing();
        }
        let priority = self.priority(Rank::Test, exit.0);
        Proposal { other, first: link.to, ..self.proposal(FlowRule::Decide, kept, priority) }
    }

    #[inline]
    fn create_select(&mut self, id: NodeId, select: Select) {
        self.selects[id.0 - self.shape.nodes] = select;
        self.values[id] = Value {
            low: 0,
            high: self.nodes[select.phi].ty.greatest(),
            same: id,
            class: id,
            hash: 0,
            memory: Memory::NONE,
            object: id,
            depth: 0,
            marks: Marks::LIVE,
            uses: 0,
        };
        self.retain(select.condition, 1);
        self.retain(select.on_true, 1);
        self.retain(select.on_false, 1);
    }

    /// Fills the row of `receipt` with what the branch of `exit` would have picked.
    #[inline]
    fn pick_arguments(&mut self, exit: BlockId, proposal: Proposal, receipt: Receipt) {
        let condition = self.resolve(self.chains[exit].condition);
        let after = self.chains[proposal.source].last;
        let mut next = receipt.select;
        for column in 0..proposal.rows {
            let phi = self.blocks[proposal.target].first + column;
            let mut argument = NodeId::NONE;
            if self.is_live(phi) {
                let on_true = self.argument_in(self.links[proposal.edge].row, column);
                let on_false = self.argument_in(self.links[proposal.other].row, column);
                if self.identical(on_true, on_false) {
                    argument = on_true;
                } else if self.spells_condition(phi, on_true, on_false) {
                    argument = condition;
                } else {
                    self.create_select(
                        next,
                        Select { condition, on_true, on_false, after, branch: exit, phi },
                    );
                    argument = next;
                    next = next + 1;
                }
                self.retain(argument, 1);
                self.release(on_true);
            }
            self.inputs[receipt.row + column] = argument;
        }
        self.chains[proposal.source].weight += proposal.selects;
        self.links[proposal.edge].row = receipt.row;
    }

    /// Moves `arm`, if there is one, to the end of the chain of `head`. Only edge `e` enters it.
    #[inline]
    fn hoist(&mut self, head: BlockId, e: EdgeId, arm: BlockId) {
        if arm.is_some() {
            self.chains[arm].hoisted_to = self.chains[arm].last;
            self.append(head, arm);
            self.links[e].to = BlockId::NONE;
        }
    }

    /// Makes the jump that was proposed for the branch at `site`.
    #[inline]
    pub fn edit_branch(&mut self, site: u32) {
        if !self.grant(site, false) {
            return;
        }
        let proposal = self.proposals[site];
        let exit = BlockId(site - self.shape.edges);
        let on_true = self.chains[exit].first_out;
        let flattens = proposal.rule == FlowRule::Flatten;
        let receipt = self.reserve(List::Branches, site, proposal.rows, proposal.selects);
        self.log(step_at(proposal.rule, if flattens { on_true } else { proposal.edge }), receipt);
        if flattens {
            self.hoist(proposal.source, on_true, proposal.first);
            self.hoist(proposal.source, self.links[on_true].next_out, proposal.second);
            self.links[proposal.edge].from = exit;
        }
        if proposal.rows != 0 {
            self.pick_arguments(exit, proposal, receipt);
        }
        self.remove_edge(proposal.other);
        self.make_jump(exit, proposal.edge);
    }
}
