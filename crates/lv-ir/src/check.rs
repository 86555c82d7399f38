//! The plan checker, which stands between a backend and the first change to a module.
//!
//! It shares no rule with the solver. From the function and the plan alone it works out the function that
//! would result, with a dominator tree of its own, and proves that:
//!
//! - every index is in range, and every terminator has the edges that it needs;
//! - only removable instructions are erased, and only cheap ones are hoisted;
//! - a replacement has the type of what it replaces, and merged instructions have the same operation on the
//!   same operands;
//! - every use that remains names a value that remains, and that dominates it.
//!
//! It takes the solver's word for values: constants, identities, which edges are taken, and that no write
//! lies between two merged loads. `LV_VERIFY` and the fuzzers cover those.

use crate::outcome::{Operand, Outcome, Tables};
use crate::records::{Edge, NONE, NodeEdit, Word, block_traits, fate, place, traits, ty};
use crate::{Dominators, Function, Plan, op};

/// The rule that a plan breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    /// An index names nothing, or a list is out of order.
    #[error("an index is out of range")]
    OutOfRange,
    /// A block is in no chain, or in two.
    #[error("block {0} is not in exactly one chain")]
    BrokenChain(u32),
    /// A block that must stay goes.
    #[error("block {0} must stay")]
    NeededBlock(u32),
    /// A terminator is left with the wrong edges, or an edge with no block at one end.
    #[error("the edges of block {0} do not fit its terminator")]
    WrongEdges(u32),
    /// An instruction with an effect is erased.
    #[error("instruction {0} may not be erased")]
    NotRemovable(u32),
    /// An instruction that may trap or has an effect is hoisted.
    #[error("instruction {0} may not be hoisted")]
    NotCheap(u32),
    /// A replacement has another type, or is itself replaced.
    #[error("the replacement of value {0} does not fit it")]
    Misfit(u32),
    /// Merged instructions differ.
    #[error("instruction {0} is not equal to its leader")]
    NotEqual(u32),
    /// An erased value is still used.
    #[error("value {0} is erased but still used")]
    StillUsed(u32),
    /// A value does not dominate a use.
    #[error("value {0} does not dominate its use")]
    NotDominated(u32),
    /// Two edges from one block give a PHI different values.
    #[error("PHI {0} has two values for one predecessor")]
    TwoArguments(u32),
}

#[inline]
pub(crate) fn require(holds: bool, otherwise: Rejection) -> Result<(), Rejection> {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// Checks plans, and keeps its memory from one to the next.
#[derive(Debug, Default)]
pub struct Checker {
    tables: Tables,
    tree: Dominators,
    /// For each block: how many edges leave it, then the last of them seen at a PHI.
    per_block: Vec<(u32, Edge)>,
}

impl Checker {
    /// Checks `plan`, and gives what it makes of the valid `function`.
    ///
    /// # Errors
    /// The first rule that the plan breaks.
    pub fn check<'a>(&'a mut self, function: &'a Function, plan: &'a Plan) -> Result<Outcome<'a>, Rejection> {
        self.tables.fill(function, plan)?;
        let outcome = Outcome { function, plan, tables: &self.tables };
        self.tree.compute(function.blocks.len() as u32, |b| {
            outcome.incoming(b).map(|edge| outcome.head(edge.from))
        });
        self.per_block.clear();
        self.per_block.resize(function.blocks.len(), (0, Edge { to: NONE, ..Edge::default() }));

        let proof = Proof { outcome, tree: &self.tree };
        proof.check_selects()?;
        plan.nodes.iter().try_for_each(|edit| proof.check_replacement(edit))?;
        plan.nodes
            .iter()
            .filter(|edit| edit.fate == fate::MERGED)
            .try_for_each(|edit| proof.check_merge(edit))?;
        proof.check_flow(&mut self.per_block)?;
        proof.check_uses(&mut self.per_block)?;
        Ok(outcome)
    }
}

struct Proof<'a> {
    outcome: Outcome<'a>,
    tree: &'a Dominators,
}

/// A place in the resulting function: in the instructions of `block`, at `index`. Selects follow the
/// instructions of their block.
#[derive(Clone, Copy)]
struct Point {
    block: u32,
    index: u32,
}

impl Proof<'_> {
    /// The type of the node or select `v`.
    fn type_of(&self, v: u32) -> Result<u32, Rejection> {
        let Outcome { function, plan, .. } = self.outcome;
        let node = match (v as usize).checked_sub(function.nodes.len()) {
            None => Some(v),
            Some(select) => plan.selects.get(select).map(|select| select.phi),
        };
        node.and_then(|n| function.nodes.get(n as usize)).map(|node| node.ty).ok_or(Rejection::OutOfRange)
    }

    fn constant(&self, v: u32) -> Option<Word> {
        let function = self.outcome.function;
        match self.outcome.operand(v) {
            Operand::Constant { bits, .. } => Some(bits),
            Operand::Node(n) => {
                let node = &function.nodes[n as usize];
                let range = function.ranges.get(node.range as usize).filter(|_| node.block == NONE)?;
                (range.low == range.high).then_some(range.low)
            }
            Operand::Select(_) => None,
        }
    }

    fn identical(&self, x: u32, y: u32) -> bool {
        x == y
            || self.outcome.operand(x) == self.outcome.operand(y)
            || (self.type_of(x) == self.type_of(y)
                && self.constant(x).is_some_and(|bits| self.constant(y) == Some(bits)))
    }

    fn check_selects(&self) -> Result<(), Rejection> {
        let Outcome { function, plan, .. } = self.outcome;
        let blocks = function.blocks.len() as u32;
        for (select, id) in plan.selects.iter().zip(function.nodes.len() as u32..) {
            require(
                select.branch < blocks && (select.after < blocks || select.after == NONE),
                Rejection::OutOfRange,
            )?;
            let own = self.type_of(id)?;
            let types = [
                self.type_of(select.condition)?,
                self.type_of(select.on_true)?,
                self.type_of(select.on_false)?,
            ];
            require(types == [1, own, own], Rejection::Misfit(id))?;
        }
        Ok(())
    }

    fn check_replacement(&self, edit: &NodeEdit) -> Result<(), Rejection> {
        let node = &self.outcome.function.nodes[edit.node as usize];
        let is_hint = matches!(node.op, op::ASSUME | op::LIFETIME) && node.traits & traits::PINNED == 0;
        let needed = if edit.fate == fate::DEAD { traits::REMOVABLE } else { traits::MERGEABLE };
        require(
            node.traits & needed != 0 || (is_hint && edit.fate == fate::DEAD),
            Rejection::NotRemovable(edit.node),
        )?;
        let fits = match edit.fate {
            fate::DEAD => true,
            fate::CONSTANT if node.ty == ty::POINTER => edit.with == 0,
            fate::CONSTANT => (1..=ty::WIDEST).contains(&node.ty) && edit.with >> (node.ty - 1) <= 1,
            fate::SAME | fate::MERGED => {
                let with = u32::try_from(edit.with).map_err(|_| Rejection::OutOfRange)?;
                self.type_of(with)? == node.ty && self.outcome.fate(with) <= fate::DEAD
            }
            _ => false,
        };
        require(fits, Rejection::Misfit(edit.node))
    }

    fn check_merge(&self, edit: &NodeEdit) -> Result<(), Rejection> {
        let function = self.outcome.function;
        let (node, unequal) = (&function.nodes[edit.node as usize], Rejection::NotEqual(edit.node));
        let leader = function.nodes.get(edit.with as usize).ok_or(unequal)?;
        let alike = (node.op, node.detail, node.count) == (leader.op, leader.detail, leader.count);
        require(alike && leader.traits & traits::MERGEABLE != 0, unequal)?;
        if node.op == op::PHI {
            require(node.block == leader.block, unequal)?;
            return require(self.have_equal_arguments(edit.node, edit.with as u32), unequal);
        }
        let (ours, theirs) = (function.operands_of(node), function.operands_of(leader));
        let pairwise =
            |ours: &[u32], theirs: &[u32]| ours.iter().zip(theirs).all(|(&x, &y)| self.identical(x, y));
        let crossed = || pairwise(&[ours[1], ours[0]], theirs) && pairwise(&ours[2..], &theirs[2..]);
        require(pairwise(ours, theirs) || (node.traits & traits::COMMUTES != 0 && crossed()), unequal)
    }

    /// Whether two PHIs of one block agree on each of its edges that still runs as it did.
    fn have_equal_arguments(&self, phi: u32, other: u32) -> bool {
        let function = self.outcome.function;
        let block = &function.blocks[function.nodes[phi as usize].block as usize];
        function.incoming_of(block).iter().all(|&e| {
            let edge = &function.edges[e as usize];
            let argument = |n| self.outcome.argument(edge, n - block.first);
            self.outcome.edges()[e as usize] != *edge
                || !self.tree.reaches(self.outcome.head(edge.from))
                || self.identical(argument(phi), argument(other))
        })
    }

    fn check_flow(&self, per_block: &mut [(u32, Edge)]) -> Result<(), Rejection> {
        let outcome = self.outcome;
        let function = outcome.function;
        for edge in outcome.edges().iter().filter(|edge| edge.to != NONE) {
            let source = outcome.block(outcome.head(edge.from));
            let has_ends = source.place == place::STAYS
                && source.exit == edge.from
                && outcome.block(edge.to).place == place::STAYS
                && edge.to != 0;
            require(has_ends, Rejection::WrongEdges(edge.from))?;
            per_block[edge.from as usize].0 += 1;
        }
        for edit in &outcome.plan.edges {
            let (old, new) = (&function.edges[edit.edge as usize], &edit.becomes);
            let is_pad = |b: u32| function.blocks[b as usize].traits & block_traits::PAD != 0;
            let movable = new.to == NONE || new.to == old.to || !(is_pad(old.to) || is_pad(new.to));
            require(movable, Rejection::WrongEdges(old.from))?;
        }
        for (block, b) in function.blocks.iter().zip(0..) {
            let edit = outcome.block(b);
            if edit.place != place::STAYS {
                let is_pad = block.traits & block_traits::PAD != 0;
                let stays = block.traits & block_traits::ADDRESS_TAKEN != 0
                    || (is_pad && edit.place != place::UNREACHED);
                require(!stays, Rejection::NeededBlock(b))?;
                continue;
            }
            require(
                self.exit_fits(edit.exit, per_block[edit.exit as usize].0),
                Rejection::WrongEdges(edit.exit),
            )?;
        }
        Ok(())
    }

    /// Whether the terminator that `exit` is left with can have that many `edges`.
    fn exit_fits(&self, exit: u32, edges: u32) -> bool {
        let (block, edit) = (&self.outcome.function.blocks[exit as usize], self.outcome.block(exit));
        let old = &self.outcome.function.nodes[block.terminator as usize];
        let tests = matches!(old.op, op::BRANCH | op::SWITCH);
        match edit.op {
            op::SWITCH if edit.condition != NONE => tests && edges >= 1,
            unchanged if unchanged == old.op => edges == block.edges,
            op::JUMP => edges == 1 && (tests || old.traits & traits::CANNOT_UNWIND != 0),
            _ => false,
        }
    }

    /// Checks that what stands for `v` is there at `point`.
    #[inline]
    fn check_use(&self, v: u32, point: Point) -> Result<(), Rejection> {
        let outcome = self.outcome;
        let (index, block) = match outcome.operand(v) {
            Operand::Constant { .. } => return Ok(()),
            Operand::Node(n) => match outcome.function.nodes[n as usize].block {
                NONE => return Ok(()),
                block => (n, block),
            },
            Operand::Select(k) => (
                outcome.function.nodes.len() as u32 + k,
                outcome.plan.selects.get(k as usize).ok_or(Rejection::OutOfRange)?.after,
            ),
        };
        require(block != NONE && outcome.fate(index) == fate::KEEP, Rejection::StillUsed(index))?;
        let (definition, user) = (outcome.seat(block), outcome.seat(point.block));
        let dominates = if definition.head == user.head {
            (definition.rank, index) < (user.rank, point.index) || point.index == NONE
        } else {
            self.tree.dominates(definition.head, user.head)
        };
        require(dominates || !self.tree.reaches(user.head), Rejection::NotDominated(index))
    }

    fn check_typed_use(&self, v: u32, expected: u32, point: Point) -> Result<(), Rejection> {
        require(self.type_of(v)? == expected, Rejection::Misfit(v))?;
        self.check_use(v, point)
    }

    fn check_phis(&self, b: u32, per_block: &mut [(u32, Edge)]) -> Result<(), Rejection> {
        let outcome = self.outcome;
        let block = &outcome.function.blocks[b as usize];
        let kept = || (block.first..block.first + block.phis).filter(|&phi| outcome.is_untouched(phi));
        if outcome.block(b).place != place::STAYS {
            return kept().next().map_or(Ok(()), |phi| Err(Rejection::StillUsed(phi)));
        }
        for edge in outcome.incoming(b) {
            let twin = std::mem::replace(&mut per_block[edge.from as usize].1, *edge);
            for phi in kept() {
                let argument = outcome.argument(edge, phi - block.first);
                let end = Point { block: edge.from, index: NONE };
                self.check_typed_use(argument, outcome.function.nodes[phi as usize].ty, end)?;
                let agrees =
                    twin.to != b || self.identical(argument, outcome.argument(&twin, phi - block.first));
                require(agrees, Rejection::TwoArguments(phi))?;
            }
        }
        Ok(())
    }

    /// Checks the cases of the switches that the plan makes.
    fn check_cases(&self) -> Result<(), Rejection> {
        let outcome = self.outcome;
        let mut cases = Vec::new();
        for edge in outcome.edges().iter().filter(|edge| edge.to != NONE) {
            let exit = outcome.block(edge.from);
            if exit.op == op::SWITCH && exit.condition != NONE {
                let fits = edge.case == NONE || self.type_of(edge.case)? == self.type_of(exit.condition)?;
                require(fits, Rejection::WrongEdges(edge.from))?;
                // A case that is no constant counts as a second default.
                cases.push((edge.from, (edge.case != NONE).then(|| self.constant(edge.case)).flatten()));
            }
        }
        cases.sort_unstable();
        cases.chunk_by(|a, b| a.0 == b.0).try_for_each(|switch| {
            let distinct = switch[0].1.is_none() && switch.windows(2).all(|pair| pair[0] != pair[1]);
            require(distinct, Rejection::WrongEdges(switch[0].0))
        })
    }

    fn check_uses(&self, per_block: &mut [(u32, Edge)]) -> Result<(), Rejection> {
        let outcome = self.outcome;
        let Outcome { function, plan, .. } = outcome;
        for edit in &plan.uses {
            let old = function.operands[edit.slot as usize];
            let fits = self.type_of(edit.with)? == self.type_of(old)? && self.constant(edit.with).is_some();
            require(fits, Rejection::Misfit(old))?;
        }
        let is_replaced = |slot| plan.uses.binary_search_by_key(&slot, |edit| edit.slot).is_ok();
        let instructions = function.instructions();
        let mut makes_switch = false;
        for (block, b) in function.blocks.iter().zip(0..) {
            let (edit, head) = (outcome.block(b), outcome.block(outcome.head(b)));
            if head.place == place::UNREACHED {
                continue;
            }
            if block.phis != 0 {
                self.check_phis(b, per_block)?;
            }
            let is_hoisted = outcome.is_hoisted(b);
            let old = function.nodes[block.terminator as usize].op;
            let ends_chain = head.place == place::STAYS && head.exit == b;
            let terminator_stays =
                old == op::INVOKE || (ends_chain && edit.op == old && edit.condition == NONE);
            for n in block.first + block.phis..block.terminator + u32::from(terminator_stays) {
                if !outcome.is_untouched(n) {
                    continue;
                }
                let node = &function.nodes[n as usize];
                require(head.place == place::STAYS, Rejection::NotRemovable(n))?;
                require(!is_hoisted || node.traits & traits::CHEAP != 0, Rejection::NotCheap(n))?;
                for (&v, slot) in function.operands_of(node).iter().zip(node.first..) {
                    let is_leaf = v >= instructions;
                    if !(is_leaf || ((block.first..n).contains(&v) && outcome.is_untouched(v))) {
                        self.check_use(v, Point { block: b, index: n })
                            .or_else(|rejection| require(is_replaced(slot), rejection))?;
                    }
                }
            }
            if ends_chain && edit.condition != NONE {
                makes_switch = true;
                self.check_use(edit.condition, Point { block: b, index: NONE })?;
            }
        }
        for (select, index) in plan.selects.iter().zip(function.nodes.len() as u32..) {
            for v in [select.condition, select.on_true, select.on_false] {
                if select.after != NONE {
                    self.check_use(v, Point { block: select.after, index })?;
                }
            }
        }
        if makes_switch { self.check_cases() } else { Ok(()) }
    }
}
