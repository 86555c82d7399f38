//! Replays a plan's steps on the function's control flow, and compares what they leave with the plan.
//!
//! Values are followed by name. A name that the steps do not keep right is *lost*, and nothing that remains
//! may use it. So the replay need not know which PHIs were dead when a step was taken.

mod steps;

use super::claims::Claims;
use super::values::Prover;
use crate::rejection::{Rejection, require};
use crate::{BlockId, Edge, EdgeId, Fate, NodeId, Op, Operand, Place, Reason, SlotId, Table, Word, span};

/// A block during the replay. Merged blocks form a chain, with a head and an exit.
#[derive(Clone, Copy, Debug)]
struct Member {
    place: Place,
    next: BlockId,
    hoisted_to: BlockId,
    /// On an exit.
    head: BlockId,
    /// On a head.
    last: BlockId,
    exit: BlockId,
    ins: u32,
    /// On a head: whether the chain holds an instruction that remains.
    is_busy: bool,
    /// On a head: whether it has PHIs whose names are not lost.
    has_phis: bool,
    /// On an exit: its terminator, what that tests, and its first edge, which is the true or default one.
    op: Op,
    condition: NodeId,
    first_out: EdgeId,
    is_new_switch: bool,
}

/// The memory behind a replay.
#[derive(Debug, Default)]
pub struct Tables {
    members: Table<BlockId, Member>,
    edges: Table<EdgeId, Edge>,
    next_out: Table<EdgeId, EdgeId>,
    /// The names in the rows that steps make, numbered on from the function's operands.
    rows: Vec<NodeId>,
    /// By name: the one that replaces it, itself, or `NONE` if it is lost. The nodes come first, then the
    /// selects, then further names of PHIs.
    names: Table<NodeId, NodeId>,
    /// The PHI of each further name.
    renamed: Vec<NodeId>,
    /// By PHI: its latest name.
    latest: Table<NodeId, NodeId>,
    /// The names of each select's operands.
    selects: Vec<[NodeId; 3]>,
}

struct Replay<'a, 'p> {
    prover: &'a mut Prover<'p>,
    claims: Claims<'p>,
    tables: &'a mut Tables,
    first_renamed: NodeId,
    /// Whether the plan keeps or replaces a value whose name is lost.
    has_lost: bool,
}

pub fn check(prover: &mut Prover, tables: &mut Tables) -> Result<(), Rejection> {
    let claims = prover.claims;
    let (function, plan) = (claims.function, claims.outcome.plan);
    let first_renamed = function.nodes.end() + plan.selects.len() as u32;
    let mut replay = Replay { prover, claims, tables, first_renamed, has_lost: false };
    let has_flow = plan.edits_flow() || !plan.steps.is_empty();
    replay.start_names();
    if has_flow {
        replay.start_graph();
        for step in &plan.steps {
            let is_right = replay.tables.edges.has(step.edge) && replay.take(step);
            require(is_right, Rejection::WrongStep(step.edge))?;
        }
    }
    replay.compare_nodes()?;
    if has_flow {
        replay.compare_blocks()?;
        replay.compare_edges()?;
    }
    replay.compare_selects()?;
    if replay.has_lost { replay.check_operands() } else { Ok(()) }
}

impl Replay<'_, '_> {
    fn start_names(&mut self) {
        let (claims, tables) = (self.claims, &mut *self.tables);
        tables.names.clear();
        tables.names.extend(span(NodeId(0), self.first_renamed.0));
        for edit in &claims.outcome.plan.nodes {
            if matches!(edit.reason, Reason::Simplified | Reason::Repeated) && claims.runs(edit.node) {
                tables.names[edit.node] = edit.via;
            }
        }
        tables.rows.clear();
        tables.renamed.clear();
        tables.latest.clear();
        tables.selects.clear();
    }

    /// The graph of the edges that can be taken, and of those that leave blocks which never run but stay.
    fn start_graph(&mut self) {
        let (claims, tables) = (self.claims, &mut *self.tables);
        let (function, outcome) = (claims.function, claims.outcome);
        tables.edges.clone_from(&function.edges);
        tables.next_out.clear();
        tables.next_out.extend(function.edges.ids().map(|e| e + 1));
        tables.members.clear();
        for (b, block) in function.blocks.ids().zip(function.blocks.iter()) {
            let (exit, taken) = (&function.nodes[block.terminator], claims.taken(b));
            let goes = outcome.block(b).place == Place::Unreached && !claims.tree.reaches(b);
            if goes || taken.is_some() {
                block
                    .outgoing()
                    .filter(|&e| goes || e != taken)
                    .for_each(|e| tables.edges[e].to = BlockId::NONE);
            }
            if let Some(last) = block.outgoing().next_back() {
                tables.next_out[if taken.is_some() { taken } else { last }] = EdgeId::NONE;
            }
            let mut body = span(block.first + block.phis, block.terminator - block.first - block.phis);
            tables.members.push(Member {
                place: if goes { Place::Unreached } else { Place::Stays },
                next: BlockId::NONE,
                hoisted_to: BlockId::NONE,
                head: b,
                last: b,
                exit: b,
                ins: 0,
                is_busy: exit.op == Op::Invoke || body.any(|n| outcome.is_untouched(n)),
                has_phis: block.phis != 0,
                op: if taken.is_some() { Op::Jump } else { exit.op },
                condition: if exit.op.is_test() { input(&claims, exit.first) } else { NodeId::NONE },
                first_out: if taken.is_some() { taken } else { block.first_edge },
                is_new_switch: false,
            });
        }
        for edge in tables.edges.iter().filter(|edge| edge.to.is_some()) {
            tables.members[edge.to].ins += 1;
        }
    }

    /// The name that finally stands for `name`, or `NONE` if it is lost.
    #[inline]
    fn resolve(&self, mut name: NodeId) -> NodeId {
        while name.is_some() && self.tables.names[name] != name {
            name = self.tables.names[name];
        }
        name
    }

    /// The node or the select that `name` names.
    #[inline]
    fn value_of(&self, name: NodeId) -> NodeId {
        self.tables.renamed.get((name - self.first_renamed) as usize).copied().unwrap_or(name)
    }

    /// The resolved name in `column` of `row`.
    fn argument(&self, row: SlotId, column: u32) -> NodeId {
        let operands = &self.claims.function.operands;
        if row.is_none() {
            return NodeId::NONE;
        }
        let slot = row + column;
        self.resolve(if operands.has(slot) {
            operands[slot]
        } else {
            self.tables.rows[(slot - operands.end()) as usize]
        })
    }

    #[inline]
    fn constant(&self, name: NodeId) -> Option<Word> {
        self.claims.constant(name)
    }

    /// Whether the plan's value `v` is what the resolved `name` says.
    fn is(&self, name: NodeId, v: NodeId) -> bool {
        let outcome = self.claims.outcome;
        let (node, bits) = match outcome.operand(v) {
            Operand::Constant { bits, .. } => (NodeId::NONE, Some(bits)),
            Operand::Node(n) => (n, None),
            Operand::Select(k) => (outcome.function.nodes.end() + k, None),
        };
        name.is_some()
            && (node == self.value_of(name)
                || self.constant(name).is_some_and(|own| bits.or(self.constant(node)) == Some(own)))
    }

    fn compare_nodes(&mut self) -> Result<(), Rejection> {
        let claims = self.claims;
        for edit in claims
            .outcome
            .plan
            .nodes
            .iter()
            .filter(|edit| !matches!(edit.reason, Reason::Unused | Reason::Evaluated))
        {
            let name = self.resolve(edit.node);
            if name.is_none() {
                self.has_lost |= edit.fate == Fate::Constant || claims.outcome.fate(edit.with) != Fate::Dead;
            } else {
                require(
                    self.is(name, edit.node) || !claims.runs(edit.node),
                    Rejection::WrongReplacement(edit.node),
                )?;
            }
        }
        Ok(())
    }

    fn compare_blocks(&self) -> Result<(), Rejection> {
        let (function, outcome) = (self.claims.function, self.claims.outcome);
        for (b, ours) in function.blocks.ids().zip(self.tables.members.iter()) {
            let theirs = outcome.block(b);
            let mut agrees =
                (ours.place, ours.next, ours.hoisted_to) == (theirs.place, theirs.next, theirs.hoisted_to);
            if ours.place == Place::Stays {
                let (exit, edit) = (&self.tables.members[ours.exit], outcome.block(ours.exit));
                agrees &= ours.exit == theirs.exit && exit.op == edit.op;
                if exit.op.is_test() {
                    let old = input(&self.claims, function.terminator_of(ours.exit).first);
                    let tested = if exit.is_new_switch { edit.condition } else { old };
                    agrees &= exit.is_new_switch == edit.condition.is_some()
                        && ((exit.condition == old && !exit.is_new_switch && !self.has_lost)
                            || self.is(self.resolve(exit.condition), tested)
                            || !self.claims.tree.reaches(b));
                }
            }
            require(agrees, Rejection::WrongBlock(b))?;
        }
        Ok(())
    }

    fn compare_edges(&self) -> Result<(), Rejection> {
        let (function, outcome) = (self.claims.function, self.claims.outcome);
        for ((e, ours), theirs) in
            function.edges.ids().zip(self.tables.edges.iter()).zip(outcome.edges().iter())
        {
            let agrees = ours.to == theirs.to
                && (ours.to.is_none() || (ours.from, ours.case) == (theirs.from, theirs.case));
            require(agrees, Rejection::WrongTarget(e))?;
            let is_as_it_was = ours.row == theirs.row && function.operands.has(ours.row) && !self.has_lost;
            if ours.to.is_none() || is_as_it_was || !self.claims.tree.reaches(ours.from) {
                continue;
            }
            let target = &function.blocks[ours.to];
            for column in (0..target.phis).filter(|&column| outcome.is_untouched(target.first + column)) {
                require(
                    self.is(self.argument(ours.row, column), outcome.argument(theirs, column)),
                    Rejection::WrongArgument(e),
                )?;
            }
        }
        Ok(())
    }

    fn compare_selects(&self) -> Result<(), Rejection> {
        let (function, plan) = (self.claims.function, self.claims.outcome.plan);
        for (k, select) in plan.selects.iter().enumerate().filter(|(_, select)| select.after.is_some()) {
            let theirs = [select.condition, select.on_true, select.on_false];
            let agrees = |ours: &[NodeId; 3]| (0..3).all(|k| self.is(self.resolve(ours[k]), theirs[k]));
            require(
                self.tables.selects.get(k).is_some_and(agrees),
                Rejection::WrongSelect(function.nodes.end() + k as u32),
            )?;
        }
        Ok(())
    }

    /// Checks that no instruction that remains uses a name that is lost. Tests have been compared already.
    fn check_operands(&self) -> Result<(), Rejection> {
        let (claims, outcome) = (self.claims, self.claims.outcome);
        for (n, node) in span(NodeId(0), claims.function.instructions()).zip(claims.function.nodes.iter()) {
            for (&v, slot) in claims.function.operands_of(node).iter().zip(span(node.first, node.count)) {
                if self.tables.names[v] != v && self.resolve(v).is_none() {
                    let is_used = outcome.is_untouched(n)
                        && claims.runs(n)
                        && !node.op.is_test()
                        && input(&claims, slot) == v;
                    require(!is_used, Rejection::Bypassed(v))?;
                }
            }
        }
        Ok(())
    }
}

/// The operand in `slot`, or the constant that the plan puts there.
#[inline]
fn input(claims: &Claims, slot: SlotId) -> NodeId {
    let uses = &claims.outcome.plan.uses;
    uses.binary_search_by_key(&slot, |edit| edit.slot)
        .map_or(claims.function.operands[slot], |index| uses[index].with)
}
