//! Proves each claim about a value: replacements, substituted operands, taken edges and bounds.

use super::claims::Claims;
use super::conditions::{Guards, Known};
use super::memory::Writes;
use super::operations::{Goal, Task};
use crate::rejection::{Rejection, require};
use crate::{BlockId, EdgeId, Fate, NodeEdit, NodeId, Op, Reason, Traits, UseEdit, Word};

pub struct Prover<'a> {
    pub claims: Claims<'a>,
    pub guards: &'a mut Guards,
    pub writes: &'a mut Writes,
}

impl Prover<'_> {
    pub fn check_edits(&mut self) -> Result<(), Rejection> {
        let (claims, plan) = (self.claims, self.claims.outcome.plan);
        // Proofs follow each other's reasons, so all of those must lead somewhere first.
        plan.nodes.iter().try_for_each(|edit| self.check_reason(edit))?;
        plan.nodes.iter().filter(|edit| claims.runs(edit.node)).try_for_each(|edit| self.check_node(edit))?;
        plan.uses.iter().try_for_each(|edit| self.check_use(edit))?;
        let mut chosen =
            plan.blocks.iter().filter(|edit| edit.taken.is_some() && claims.tree.reaches(edit.block));
        chosen.try_for_each(|edit| {
            require(self.takes_only(edit.block, edit.taken), Rejection::WrongChoice(edit.block))
        })
    }

    /// Proves the bounds that other proofs have used, and those that this uses in turn.
    pub fn check_bounds(&mut self) -> Result<(), Rejection> {
        while let Some((n, values)) = self.claims.next_unproved() {
            let task = Task::new(&self.claims, n, Goal::Within(values));
            require(task.holds(self.guards), Rejection::WrongBound(n))?;
        }
        Ok(())
    }

    fn check_reason(&self, edit: &NodeEdit) -> Result<(), Rejection> {
        let (nodes, n) = (&self.claims.function.nodes, edit.node);
        let fits = match (edit.reason, edit.fate) {
            (Reason::Unused, Fate::Dead) | (Reason::Evaluated, Fate::Constant) => true,
            (Reason::Dissolved, Fate::Same | Fate::Constant) => nodes[n].op == Op::Phi,
            (Reason::Simplified, Fate::Same | Fate::Constant)
            | (Reason::Repeated, Fate::Merged | Fate::Same | Fate::Constant) => {
                // Only a merge makes the leader give up the flags that the repetition lacks.
                let keeps_flags = edit.reason == Reason::Repeated && edit.fate != Fate::Merged;
                (!keeps_flags || nodes[n].op == Op::Phi)
                    && nodes.has(edit.via)
                    && nodes[edit.via].ty == nodes[n].ty
                    && (edit.fate != Fate::Merged || edit.via == edit.with)
                    && (self.claims.precedes(edit.via, n) || !self.claims.runs(n))
            }
            _ => false,
        };
        require(fits, Rejection::WrongReason(n))
    }

    fn check_node(&mut self, edit: &NodeEdit) -> Result<(), Rejection> {
        let (claims, n) = (&self.claims, edit.node);
        let node = &claims.function.nodes[n];
        let (goal, otherwise) = match edit.reason {
            Reason::Unused if node.op == Op::Lifetime => {
                // The object's other markers would mean something else without this one.
                let object = claims.function.operands[node.first + (node.count - 1)];
                return require(claims.outcome.fate(object) == Fate::Dead, Rejection::NotRemovable(n));
            }
            Reason::Unused | Reason::Dissolved => return Ok(()),
            Reason::Repeated => {
                require(self.repeats(n, edit.via), Rejection::NotEqual(n))?;
                return require(
                    node.op != Op::Load || self.writes.leave_alone(claims, n, edit.via),
                    Rejection::Clobbered(n),
                );
            }
            Reason::Evaluated => (Goal::Constant(edit.bits), Rejection::WrongConstant(n)),
            Reason::Simplified => (Goal::Same(edit.via), Rejection::NotSame(n)),
        };
        let task = Task::new(claims, n, goal);
        if task.holds(self.guards) {
            return Ok(());
        }
        let store = claims.function.nodes.get(edit.witness.0 as usize).filter(|store| store.op == Op::Store);
        let is_forwarded =
            store.filter(|_| node.op == Op::Load && claims.precedes(edit.witness, n)).is_some_and(|store| {
                claims.agree(claims.operand(store, 1), claims.operand(node, 0))
                    && task.is(claims.operand(store, 0))
            });
        require(is_forwarded, otherwise)?;
        require(self.writes.leave_alone(claims, n, edit.witness), Rejection::Clobbered(n))
    }

    /// Whether instruction `n` computes what `leader` did, but for flags and for the state of memory.
    fn repeats(&self, n: NodeId, leader: NodeId) -> bool {
        let claims = &self.claims;
        let (ours, theirs) = (&claims.function.nodes[n], &claims.function.nodes[leader]);
        if ours.op == Op::Phi {
            return claims.ways_into(ours.block).all(|e| {
                let argument = claims.argument(e, n);
                if theirs.block == ours.block {
                    claims.agree(argument, claims.argument(e, leader))
                } else {
                    claims.leader(argument) == leader || claims.function.nodes[argument].op == Op::Poison
                }
            });
        }
        let agree = |k, other| claims.agree(claims.operand(ours, k), claims.operand(theirs, other));
        let is_crossed = ours.traits.contains(Traits::COMMUTES) && agree(0, 1) && agree(1, 0);
        (if is_crossed { 2 } else { 0 }..ours.count).all(|k| agree(k, k))
    }

    /// Whether `v` is `bits` at instruction `n`, unless it is poison.
    pub fn is_at(&mut self, n: NodeId, v: NodeId, bits: Word) -> bool {
        self.guards.prove(&self.claims, n, [self.claims.simplified(v); 2], |known| known.of_x.is(bits))
    }

    fn check_use(&mut self, edit: &UseEdit) -> Result<(), Rejection> {
        let function = self.claims.function;
        let instructions = function.nodes.run(NodeId(0), function.instructions());
        let user =
            NodeId(instructions.partition_point(|node| node.first <= edit.slot).saturating_sub(1) as u32);
        let (node, old) = (&function.nodes[user], function.operands[edit.slot]);
        require(edit.slot - node.first < node.count, Rejection::OutOfRange)?;
        // A pointer is more than its address. And what is constant in only some places is not called so.
        let may_change = function.nodes[old].ty.is_integer() && node.op != Op::IsConstant;
        let holds = self
            .claims
            .constant(edit.with)
            .is_some_and(|bits| !self.claims.runs(user) || self.is_at(user, old, bits));
        require(may_change && holds, Rejection::WrongOperand(user))
    }

    /// Whether block `b` takes no edge but `taken`.
    fn takes_only(&mut self, b: BlockId, taken: EdgeId) -> bool {
        let (claims, function) = (self.claims, self.claims.function);
        let (block, exit) = (&function.blocks[b], function.terminator_of(b));
        let is_first = taken == block.first_edge;
        if !exit.op.is_test() {
            return is_first && exit.op == Op::Invoke && exit.traits.contains(Traits::CANNOT_UNWIND);
        }
        let tested = claims.operand(exit, 0);
        let cases = || function.edges_of(block)[1..].iter().map(|edge| edge.case);
        if function.nodes[tested].op == Op::WideLiteral {
            return if is_first {
                cases().all(|case| case != tested)
            } else {
                function.edges[taken].case == tested
            };
        }
        let goal = |&Known { of_x: values, .. }: &Known| match exit.op {
            Op::Branch => values.is(is_first.into()),
            _ if is_first => cases().all(|case| claims.constant(case).is_some_and(|bits| !values.has(bits))),
            _ => claims.constant(function.edges[taken].case).is_some_and(|bits| values.is(bits)),
        };
        self.guards.prove(&claims, block.terminator, [tested; 2], goal)
    }
}
