//! Writes a checked plan of the pipeline's stages as steps.
//!
//! The order keeps every handle valid until its last use: first what is added or redirected, then the
//! instructions that are replaced or dead, and last the blocks. Each PHI is rebuilt once.

use lv_ir::{
    BlockEdit, BlockId, BlockTraits, Edge, EdgeId, Fate, Node, NodeId, Op, Operand, Outcome, Place, Table,
    Traits,
};
use lv_opt::Draft;

use super::{ScriptBuilder, Step};
use crate::capture::{Handle, Handles};

/// Writes one plan after another, and keeps its memory between them.
#[derive(Default)]
pub struct OutcomeWriter {
    /// By block: whether its predecessors change.
    stale_phis: Table<BlockId, bool>,
    /// Edges that changed their source, after that source.
    adopted: Vec<(BlockId, EdgeId)>,
    incoming: Vec<Edge>,
    outgoing: Vec<EdgeId>,
    members: Vec<BlockId>,
    /// The new terminators, by the heads of their chains.
    terminators: Vec<(BlockId, Handle)>,
}

struct Writing<'a> {
    writer: &'a mut OutcomeWriter,
    outcome: Outcome<'a>,
    handles: &'a mut Handles,
    script: &'a mut ScriptBuilder,
}

impl OutcomeWriter {
    /// Adds the steps to `script`, and the selects and the calls that it makes to `handles`.
    pub fn write(&mut self, outcome: Outcome, handles: &mut Handles, script: &mut ScriptBuilder) {
        self.terminators.clear();
        let mut writing = Writing { writer: self, outcome, handles, script };
        let edits_flow = !(outcome.plan.blocks.is_empty() && outcome.plan.edges.is_empty());
        writing.add_selects();
        writing.set_uses();
        if edits_flow {
            writing.rebuild_phis();
            writing.set_terminators();
        }
        writing.erase_instructions();
        writing.merge_and_erase_blocks();
    }

    /// Adds the new terminators to `handles`, once `draft` has adopted the plan that was written last.
    pub fn name_terminators(&self, draft: &Draft, handles: &mut Handles) {
        let function = draft.function();
        handles.values.resize(function.nodes.len(), 0);
        self.terminators.iter().for_each(|&(b, made)| handles.values[function.blocks[b].terminator] = made);
    }
}

impl Writing<'_> {
    #[inline]
    fn push(&mut self, step: Step) {
        self.script.push(step);
    }

    fn value(&self, n: NodeId) -> Handle {
        self.handles.values[n]
    }

    fn block(&self, b: BlockId) -> Handle {
        self.handles.blocks[b]
    }

    fn terminator(&self, b: BlockId) -> Handle {
        self.value(self.outcome.function.blocks[b].terminator)
    }

    /// What stands for `v`. Only valid while no instruction has been erased.
    fn source(&mut self, v: NodeId) -> Handle {
        let function = self.outcome.function;
        match self.outcome.operand(v) {
            Operand::Node(n) => self.script.value(function, self.handles, n),
            Operand::Constant { like, bits } => self.script.constant(function.nodes[like].ty, bits),
            Operand::Select(k) => match self.value(function.nodes.end() + k) {
                // Only debug info and dead code name a select that was not needed.
                0 => self.script.make(Step::MakePoison { like: self.value(v) }),
                made => made,
            },
        }
    }

    fn add_selects(&mut self) {
        let outcome = self.outcome;
        for edit in outcome.plan.blocks.iter().filter(|edit| outcome.is_hoisted(edit.block)) {
            self.push(Step::PrepareHoist { block: self.block(edit.block) });
        }
        // A select may use one that was planned after it, through a PHI that has dissolved since. So each
        // starts with stand-ins.
        let (first, selects) = (outcome.function.nodes.end(), &outcome.plan.selects);
        self.handles.values.resize(first.0 as usize + selects.len(), 0);
        let needed = || selects.iter().zip(0..).filter(|(select, _)| select.after.is_some());
        for (select, k) in needed() {
            let (before, branch) = (self.terminator(select.after), self.terminator(select.branch));
            let stand_ins = [
                self.source(NodeId(outcome.function.instructions())),
                self.value(select.phi),
                self.value(select.phi),
            ];
            let node = Node { op: Op::Select, ..Node::default() };
            self.handles.values[first + k] = self.script.create(&node, stand_ins, before, branch);
        }
        for (select, k) in needed() {
            self.push(Step::Focus(self.value(first + k)));
            for (v, index) in [select.condition, select.on_true, select.on_false].into_iter().zip(0..) {
                let with = self.source(v);
                self.push(Step::SetOperand { index, with });
            }
        }
    }

    fn set_uses(&mut self) {
        let function = self.outcome.function;
        let instructions = function.nodes.run(NodeId(0), function.instructions());
        for edit in &self.outcome.plan.uses {
            let user = instructions.partition_point(|node| node.first <= edit.slot) - 1;
            let node = &instructions[user];
            let index = (edit.slot - node.first) ^ u32::from(node.traits.contains(Traits::MIRRORED));
            let with = self.source(edit.with);
            self.focus(self.value(NodeId(user as u32)));
            self.push(Step::SetOperand { index, with });
        }
    }

    fn focus(&mut self, instruction: Handle) {
        self.push(Step::Focus(instruction));
    }

    fn rebuild_phis(&mut self) {
        let outcome = self.outcome;
        let function = outcome.function;
        if function.phis == 0 {
            return;
        }
        let stale = &mut self.writer.stale_phis;
        stale.reset(function.blocks.count(), false);
        for (old, new) in function.edges.iter().zip(outcome.edges().iter()) {
            if old != new || outcome.head(old.from) != old.from {
                stale[old.to] = true;
                if new.to.is_some() {
                    stale[new.to] = true;
                }
            }
        }
        for (block, b) in function.blocks.iter().zip(function.blocks.ids()) {
            if block.phis == 0 || !self.writer.stale_phis[b] || outcome.block(b).place != Place::Stays {
                continue;
            }
            // Rows are in the order of the old entries, so those that remain keep theirs.
            self.writer.incoming.clear();
            self.writer.incoming.extend(outcome.incoming(b));
            self.writer.incoming.sort_unstable_by_key(|edge| (edge.row, edge.from));
            for column in (0..block.phis).filter(|&column| outcome.fate(block.first + column) == Fate::Keep) {
                self.focus(self.value(block.first + column));
                let count = self.writer.incoming.len() as u32;
                for index in 0..count {
                    let edge = self.writer.incoming[index as usize];
                    let value = self.source(outcome.argument(&edge, column));
                    self.push(Step::SetIncoming { index, value, from: self.block(outcome.head(edge.from)) });
                }
                if count < block.incoming {
                    self.push(Step::TruncatePhi { count });
                }
            }
        }
    }

    /// Ends the chain of `head` with a new jump or switch in place of the terminator of `exit`.
    fn rebuild_terminator(&mut self, head: BlockId, exit: &BlockEdit) {
        let outcome = self.outcome;
        let mut last = head;
        while outcome.block(last).next.is_some() {
            last = outcome.block(last).next;
        }
        let OutcomeWriter { outgoing, adopted, .. } = &mut *self.writer;
        let adopted = &adopted[adopted.partition_point(|&(from, _)| from < exit.block)..];
        let adopted = adopted.iter().take_while(|&&(from, _)| from == exit.block).map(|&(_, e)| e);
        let edges = outcome.edges();
        let all = adopted.chain(outcome.function.blocks[exit.block].outgoing());
        outgoing.clear();
        outgoing.extend(all.filter(|&e| edges[e].to.is_some() && edges[e].from == exit.block));
        let default = outgoing.iter().position(|&e| edges[e].case.is_none()).unwrap_or_default();
        outgoing[..=default].rotate_right(1);
        outgoing.iter().zip(0..).for_each(|(&e, index)| self.handles.successors[e] = index);

        let (block, first) = (self.block(last), self.block(edges[self.writer.outgoing[0]].to));
        let step = match exit.op {
            Op::Jump => Step::AppendJump { block, to: first },
            _ => Step::AppendSwitch { block, condition: self.source(exit.condition), default: first },
        };
        self.writer.terminators.push((head, self.script.make(step)));
        for index in 1..self.writer.outgoing.len() {
            let edge = edges[self.writer.outgoing[index]];
            let value = self.source(edge.case);
            self.push(Step::AddCase { value, to: self.block(edge.to) });
        }
    }

    fn set_terminators(&mut self) {
        let outcome = self.outcome;
        let (function, plan) = (outcome.function, outcome.plan);
        self.writer.adopted.clear();
        for edit in plan.edges.iter().filter(|edit| edit.becomes.to.is_some()) {
            let (old, new) = (&function.edges[edit.edge], &edit.becomes);
            if old.from != new.from {
                self.writer.adopted.push((new.from, edit.edge));
            } else if old.to != new.to && !outcome.has_new_terminator(new.from) {
                self.focus(self.terminator(new.from));
                let index = self.handles.successors[edit.edge];
                self.push(Step::SetSuccessor { index, to: self.block(new.to) });
            }
        }
        self.writer.adopted.sort_unstable();
        for head in plan.blocks.iter().filter(|edit| edit.place == Place::Stays) {
            let exit = outcome.block(head.exit);
            let had_loop_id = function.blocks[head.exit].traits.contains(BlockTraits::LOOP_ID);
            let is_rebuilt = outcome.has_new_terminator(head.exit);
            let loop_id = if had_loop_id && !is_rebuilt { head.exit } else { BlockId::NONE };
            if is_rebuilt || exit.loop_id != loop_id {
                self.focus(self.terminator(head.exit));
            }
            if is_rebuilt {
                self.rebuild_terminator(head.block, exit);
            }
            if exit.loop_id != loop_id {
                self.push(Step::CopyLoopId {
                    from: if exit.loop_id.is_none() { 0 } else { self.terminator(exit.loop_id) },
                });
            }
        }
    }

    fn erase_instructions(&mut self) {
        let edits = &self.outcome.plan.nodes;
        for edit in edits.iter().filter(|edit| edit.fate != Fate::Dead) {
            let instruction = self.value(edit.node);
            let step = match edit.fate {
                Fate::Merged => Step::Merge { follower: instruction, leader: self.value(edit.with) },
                _ => Step::Replace { instruction, with: self.source(edit.node), passes_name: false },
            };
            self.push(step);
        }
        // From the last: debug info is then salvaged through a whole dead expression, and each record moves
        // only once, to an instruction that stays.
        for edit in edits.iter().rev() {
            self.push(Step::Erase { instruction: self.value(edit.node) });
        }
    }

    fn merge_and_erase_blocks(&mut self) {
        let outcome = self.outcome;
        let edits = &outcome.plan.blocks;
        for head in edits.iter().filter(|edit| edit.place == Place::Stays) {
            let members = || {
                let next = |edit: &&BlockEdit| edit.next.is_some().then(|| outcome.block(edit.next));
                std::iter::successors(Some(head), next)
            };
            for member in members().skip(1) {
                self.push(Step::MoveInstructions {
                    to: self.block(head.block),
                    from: self.block(member.block),
                });
            }
            let keeps_exit = !outcome.has_new_terminator(head.exit);
            self.writer.members.clear();
            self.writer
                .members
                .extend(members().map(|member| member.block).filter(|&b| !(keeps_exit && b == head.exit)));
            // From the last, for the debug records' sake again.
            while let Some(member) = self.writer.members.pop() {
                let n = outcome.function.blocks[member].terminator;
                if outcome.function.nodes[n].op == Op::Invoke {
                    self.handles.values[n] = self.script.make(Step::InvokeToCall { invoke: self.value(n) });
                } else {
                    self.push(Step::EraseTerminator { terminator: self.value(n) });
                }
            }
        }
        for edit in edits.iter().filter(|edit| !outcome.survives(edit.block)) {
            self.push(Step::ReleaseBlock { block: self.block(edit.block) });
        }
        for edit in edits.iter().filter(|edit| edit.place != Place::Stays) {
            self.push(Step::EraseBlock { block: self.block(edit.block) });
        }
    }
}
