//! Works out the function that a plan leaves, with a dominator tree of its own, and proves it well formed.

use crate::rejection::{Rejection, require};
use crate::{
    BlockId, BlockTraits, Dominators, Edge, Fate, Node, NodeEdit, NodeId, Op, Operand, Outcome, Place, Table,
    Traits, Type, Word, span,
};

/// The memory behind a check.
#[derive(Debug, Default)]
pub struct Tables {
    tree: Dominators,
    /// For each block: how many edges leave it, then the last of them seen at a PHI.
    per_block: Table<BlockId, (u32, Edge)>,
}

pub fn check(outcome: Outcome, Tables { tree, per_block }: &mut Tables) -> Result<(), Rejection> {
    let blocks = outcome.function.blocks.count();
    tree.compute(blocks, |b| outcome.incoming(b).map(|edge| outcome.head(edge.from)));
    per_block.reset(blocks, (0, Edge { to: BlockId::NONE, ..Edge::default() }));
    let proof = Proof { outcome, tree };
    proof.check_selects()?;
    outcome.plan.nodes.iter().try_for_each(|edit| proof.check_replacement(edit))?;
    proof.check_flow(per_block)?;
    proof.check_uses(per_block)
}

struct Proof<'a> {
    outcome: Outcome<'a>,
    tree: &'a Dominators,
}

/// A place in the resulting function: in the instructions of `block`, at `index`. Selects follow the
/// instructions of their block.
#[derive(Clone, Copy)]
struct Point {
    block: BlockId,
    index: NodeId,
}

impl Proof<'_> {
    /// The type of the node or select `v`.
    fn type_of(&self, v: NodeId) -> Result<Type, Rejection> {
        let Outcome { function, plan, .. } = self.outcome;
        let node = match (v.0 as usize).checked_sub(function.nodes.len()) {
            None => Some(v),
            Some(select) => plan.selects.get(select).map(|select| select.phi),
        };
        node.and_then(|n| function.nodes.get(n.0 as usize)).map(|node| node.ty).ok_or(Rejection::OutOfRange)
    }

    fn constant(&self, v: NodeId) -> Option<Word> {
        let function = self.outcome.function;
        match self.outcome.operand(v) {
            Operand::Constant { bits, .. } => Some(bits),
            Operand::Node(n) => {
                let node = &function.nodes[n];
                let range = &function.details[node.detail];
                (node.block.is_none() && range.low == range.high).then_some(range.low)
            }
            Operand::Select(_) => None,
        }
    }

    fn identical(&self, x: NodeId, y: NodeId) -> bool {
        x == y
            || self.outcome.operand(x) == self.outcome.operand(y)
            || (self.type_of(x) == self.type_of(y)
                && self.constant(x).is_some_and(|bits| self.constant(y) == Some(bits)))
    }

    fn check_selects(&self) -> Result<(), Rejection> {
        let Outcome { function, plan, .. } = self.outcome;
        let blocks = function.blocks.end();
        for (select, id) in plan.selects.iter().zip(span(function.nodes.end(), plan.selects.len() as u32)) {
            require(
                select.branch < blocks && (select.after < blocks || select.after.is_none()),
                Rejection::OutOfRange,
            )?;
            let own = self.type_of(id)?;
            let types = [
                self.type_of(select.condition)?,
                self.type_of(select.on_true)?,
                self.type_of(select.on_false)?,
            ];
            require(types == [Type::BOOL, own, own], Rejection::Misfit(id))?;
        }
        Ok(())
    }

    fn check_replacement(&self, edit: &NodeEdit) -> Result<(), Rejection> {
        let node = &self.outcome.function.nodes[edit.node];
        let is_hint = matches!(node.op, Op::Assume | Op::Lifetime) && !node.traits.contains(Traits::PINNED);
        let needed = if edit.fate == Fate::Dead { Traits::REMOVABLE } else { Traits::MERGEABLE };
        require(
            node.traits.contains(needed) || (is_hint && edit.fate == Fate::Dead),
            Rejection::NotRemovable(edit.node),
        )?;
        let fits = match edit.fate {
            Fate::Dead => true,
            Fate::Constant if node.ty == Type::POINTER => edit.bits == 0,
            Fate::Constant => node.ty.is_integer() && edit.bits <= node.ty.greatest(),
            Fate::Same | Fate::Merged => {
                self.type_of(edit.with)? == node.ty
                    && matches!(self.outcome.fate(edit.with), Fate::Keep | Fate::Dead)
            }
            Fate::Keep => false,
        };
        require(fits, Rejection::Misfit(edit.node))?;
        if edit.fate == Fate::Merged { self.check_merge(edit) } else { Ok(()) }
    }

    fn check_merge(&self, edit: &NodeEdit) -> Result<(), Rejection> {
        let nodes = &self.outcome.function.nodes;
        let kind = |node: &Node| (node.op, node.key, node.count);
        let is_alike = |leader: &Node| {
            kind(leader) == kind(&nodes[edit.node]) && leader.traits.contains(Traits::MERGEABLE)
        };
        require(nodes.get(edit.with.0 as usize).is_some_and(is_alike), Rejection::NotEqual(edit.node))
    }

    fn check_flow(&self, per_block: &mut Table<BlockId, (u32, Edge)>) -> Result<(), Rejection> {
        let outcome = self.outcome;
        let function = outcome.function;
        for edge in outcome.edges().iter().filter(|edge| edge.to.is_some()) {
            let source = outcome.block(outcome.head(edge.from));
            let has_ends = source.place == Place::Stays
                && source.exit == edge.from
                && outcome.block(edge.to).place == Place::Stays
                && edge.to != BlockId::ENTRY;
            require(has_ends, Rejection::WrongEdges(edge.from))?;
            per_block[edge.from].0 += 1;
        }
        for edit in &outcome.plan.edges {
            let (old, new) = (&function.edges[edit.edge], &edit.becomes);
            let is_pad = |b: BlockId| function.blocks[b].traits.contains(BlockTraits::PAD);
            let movable = new.to.is_none() || new.to == old.to || !(is_pad(old.to) || is_pad(new.to));
            require(movable, Rejection::WrongEdges(old.from))?;
        }
        for (block, b) in function.blocks.iter().zip(function.blocks.ids()) {
            let edit = outcome.block(b);
            if edit.place != Place::Stays {
                let is_pad = block.traits.contains(BlockTraits::PAD);
                let stays = block.traits.contains(BlockTraits::ADDRESS_TAKEN)
                    || (is_pad && edit.place != Place::Unreached);
                require(!stays, Rejection::NeededBlock(b))?;
                continue;
            }
            require(self.exit_fits(edit.exit, per_block[edit.exit].0), Rejection::WrongEdges(edit.exit))?;
        }
        Ok(())
    }

    /// Whether the terminator that `exit` is left with can have that many `edges`.
    fn exit_fits(&self, exit: BlockId, edges: u32) -> bool {
        let (block, edit) = (&self.outcome.function.blocks[exit], self.outcome.block(exit));
        let old = &self.outcome.function.nodes[block.terminator];
        let tests = old.op.is_test();
        match edit.op {
            Op::Switch if edit.condition.is_some() => tests && edges >= 1,
            unchanged if unchanged == old.op => edges == block.edges,
            Op::Jump => edges == 1 && (tests || old.traits.contains(Traits::CANNOT_UNWIND)),
            _ => false,
        }
    }

    /// Checks that what stands for `v` is there at `point`.
    #[inline]
    fn check_use(&self, v: NodeId, point: Point) -> Result<(), Rejection> {
        let outcome = self.outcome;
        let (index, block) = match outcome.operand(v) {
            Operand::Constant { .. } => return Ok(()),
            Operand::Node(n) => match outcome.function.nodes[n].block {
                BlockId::NONE => return Ok(()),
                block => (n, block),
            },
            Operand::Select(k) => (
                outcome.function.nodes.end() + k,
                outcome.plan.selects.get(k as usize).ok_or(Rejection::OutOfRange)?.after,
            ),
        };
        require(block.is_some() && outcome.fate(index) == Fate::Keep, Rejection::StillUsed(index))?;
        let (definition, user) = (outcome.seat(block), outcome.seat(point.block));
        let dominates = if definition.head == user.head {
            (definition.rank, index) < (user.rank, point.index) || point.index.is_none()
        } else {
            self.tree.dominates(definition.head, user.head)
        };
        require(dominates || !self.tree.reaches(user.head), Rejection::NotDominated(index))
    }

    fn check_typed_use(&self, v: NodeId, expected: Type, point: Point) -> Result<(), Rejection> {
        require(self.type_of(v)? == expected, Rejection::Misfit(v))?;
        self.check_use(v, point)
    }

    fn check_phis(&self, b: BlockId, per_block: &mut Table<BlockId, (u32, Edge)>) -> Result<(), Rejection> {
        let outcome = self.outcome;
        let block = &outcome.function.blocks[b];
        let kept = || span(block.first, block.phis).filter(|&phi| outcome.is_untouched(phi));
        if outcome.block(b).place != Place::Stays {
            return kept().next().map_or(Ok(()), |phi| Err(Rejection::StillUsed(phi)));
        }
        for edge in outcome.incoming(b) {
            let twin = std::mem::replace(&mut per_block[edge.from].1, *edge);
            for phi in kept() {
                let argument = outcome.argument(edge, phi - block.first);
                let end = Point { block: edge.from, index: NodeId::NONE };
                self.check_typed_use(argument, outcome.function.nodes[phi].ty, end)?;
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
        for edge in outcome.edges().iter().filter(|edge| edge.to.is_some()) {
            let exit = outcome.block(edge.from);
            if exit.op == Op::Switch && exit.condition.is_some() {
                let fits = edge.case.is_none() || self.type_of(edge.case)? == self.type_of(exit.condition)?;
                require(fits, Rejection::WrongEdges(edge.from))?;
                // A case that is no constant counts as a second default.
                cases.push((edge.from, edge.case.is_some().then(|| self.constant(edge.case)).flatten()));
            }
        }
        cases.sort_unstable();
        cases.chunk_by(|a, b| a.0 == b.0).try_for_each(|switch| {
            let distinct = switch[0].1.is_none() && switch.windows(2).all(|pair| pair[0] != pair[1]);
            require(distinct, Rejection::WrongEdges(switch[0].0))
        })
    }

    fn check_uses(&self, per_block: &mut Table<BlockId, (u32, Edge)>) -> Result<(), Rejection> {
        let outcome = self.outcome;
        let Outcome { function, plan, .. } = outcome;
        for edit in &plan.uses {
            let old = function.operands[edit.slot];
            let fits = self.type_of(edit.with)? == self.type_of(old)? && self.constant(edit.with).is_some();
            require(fits, Rejection::Misfit(old))?;
        }
        let is_replaced = |slot| plan.uses.binary_search_by_key(&slot, |edit| edit.slot).is_ok();
        let instructions = NodeId(function.instructions());
        let mut makes_switch = false;
        for (block, b) in function.blocks.iter().zip(function.blocks.ids()) {
            let (edit, head) = (outcome.block(b), outcome.block(outcome.head(b)));
            if head.place == Place::Unreached {
                continue;
            }
            if block.phis != 0 {
                self.check_phis(b, per_block)?;
            }
            let is_hoisted = outcome.is_hoisted(b);
            let old = function.nodes[block.terminator].op;
            let ends_chain = head.place == Place::Stays && head.exit == b;
            let terminator_stays =
                old == Op::Invoke || (ends_chain && edit.op == old && edit.condition.is_none());
            for n in span(
                block.first + block.phis,
                block.terminator - block.first - block.phis + u32::from(terminator_stays),
            ) {
                if !outcome.is_untouched(n) {
                    continue;
                }
                let node = &function.nodes[n];
                require(head.place == Place::Stays, Rejection::NotRemovable(n))?;
                require(!is_hoisted || node.traits.contains(Traits::CHEAP), Rejection::NotCheap(n))?;
                for (&v, slot) in function.operands_of(node).iter().zip(span(node.first, node.count)) {
                    let is_leaf = v >= instructions;
                    if !(is_leaf || ((block.first..n).contains(&v) && outcome.is_untouched(v))) {
                        self.check_use(v, Point { block: b, index: n })
                            .or_else(|rejection| require(is_replaced(slot), rejection))?;
                    }
                }
            }
            if ends_chain && edit.condition.is_some() {
                makes_switch = true;
                self.check_use(edit.condition, Point { block: b, index: NodeId::NONE })?;
            }
        }
        for (select, index) in plan.selects.iter().zip(span(function.nodes.end(), plan.selects.len() as u32))
        {
            for v in [select.condition, select.on_true, select.on_false] {
                if select.after.is_some() {
                    self.check_use(v, Point { block: select.after, index })?;
                }
            }
        }
        if makes_switch { self.check_cases() } else { Ok(()) }
    }
}
