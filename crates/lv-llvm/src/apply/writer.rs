//! Writes a checked plan as a script.
//!
//! The order keeps every handle valid until its last use: first what is added or redirected, then the
//! instructions that are replaced or dead, and last the blocks. Each PHI is rebuilt once.

use lv_ir::{
    BlockEdit, BlockId, BlockTraits, Detail, Edge, EdgeId, Fate, NodeId, Op, Operand, Outcome, Place, Table,
    Traits,
};

use super::{Script, Source, Step};
use crate::capture::{Handle, Handles};

/// Writes one script after another, and keeps its memory between them.
#[derive(Default)]
pub struct Writer {
    steps: Vec<Step>,
    made: u32,
    /// By select: the `Make` step that gave it.
    selects: Vec<Option<u32>>,
    /// By block: whether its predecessors change.
    stale_phis: Table<BlockId, bool>,
    /// Edges that changed their source, after that source.
    adopted: Vec<(BlockId, EdgeId)>,
    edges: Vec<Edge>,
}

struct Draft<'a> {
    writer: &'a mut Writer,
    outcome: Outcome<'a>,
    handles: &'a Handles,
}

impl Writer {
    pub fn write(&mut self, outcome: Outcome, handles: &Handles) -> Script {
        self.steps.clear();
        self.made = 0;
        let mut draft = Draft { writer: self, outcome, handles };
        let edits_flow = !(outcome.plan.blocks.is_empty() && outcome.plan.edges.is_empty());
        draft.add_selects();
        draft.set_uses();
        if edits_flow {
            draft.rebuild_phis();
            draft.set_terminators();
        }
        draft.erase_instructions();
        draft.merge_and_erase_blocks();
        Script(self.steps.as_slice().into())
    }
}

impl Draft<'_> {
    #[inline]
    fn push(&mut self, step: Step) {
        self.writer.steps.push(step);
    }

    fn make(&mut self, step: Step) -> u32 {
        self.push(step);
        self.writer.made += 1;
        self.writer.made - 1
    }

    fn value(&self, n: NodeId) -> Handle {
        self.handles.values[n.0 as usize]
    }

    fn block(&self, b: BlockId) -> Handle {
        self.handles.blocks[b.0 as usize]
    }

    fn terminator(&self, b: BlockId) -> Handle {
        self.value(self.outcome.function.blocks[b].terminator)
    }

    fn old_op(&self, b: BlockId) -> Op {
        self.outcome.function.terminator_of(b).op
    }

    /// The integer that the constant expression `n` equals. A plan takes the two for one value, and LLVM
    /// does not: neither as a case, nor as two entries of a PHI for one block.
    fn integer_behind(&self, n: NodeId) -> Option<u64> {
        let function = self.outcome.function;
        let node = Some(&function.nodes[n]).filter(|node| node.op == Op::Foreign)?;
        let Detail { low, high, .. } = function.details[node.detail];
        (low == high).then_some(low)
    }

    /// What stands for `v`. Only valid while no instruction has been erased, or `v` is the one to erase.
    fn source(&mut self, v: NodeId) -> Source {
        Source::Made(match self.outcome.operand(v) {
            Operand::Node(n) if self.value(n) != 0 => match self.integer_behind(n) {
                Some(bits) => self.make(Step::MakeConstant { like: self.value(n), bits }),
                None => return Source::Existing(self.value(n)),
            },
            Operand::Node(truth) => self.make(Step::MakeConstant {
                like: 0,
                bits: (truth.0 - self.outcome.function.instructions()).into(),
            }),
            Operand::Constant { like, bits } => {
                self.make(Step::MakeConstant { like: self.value(like), bits })
            }
            Operand::Select(k) => match self.writer.selects[k as usize] {
                // Only debug info and dead code name a select that was not needed.
                None => self.make(Step::MakePoison { like: self.value(v) }),
                Some(made) => made,
            },
        })
    }

    fn made(&mut self, v: NodeId) -> u32 {
        match self.source(v) {
            Source::Made(index) => index,
            Source::Existing(handle) => self.make(Step::MakeAlias(handle)),
        }
    }

    fn add_selects(&mut self) {
        let outcome = self.outcome;
        for edit in outcome.plan.blocks.iter().filter(|edit| outcome.is_hoisted(edit.block)) {
            self.push(Step::PrepareHoist { block: self.block(edit.block) });
        }
        // A select may use one that was planned after it, through a PHI that has dissolved since.
        let selects = &outcome.plan.selects;
        self.writer.selects.clear();
        self.writer.selects.resize(selects.len(), None);
        let needed = || selects.iter().enumerate().filter(|(_, select)| select.after.is_some());
        for (k, select) in needed() {
            let (before, branch) = (self.terminator(select.after), self.terminator(select.branch));
            self.writer.selects[k] =
                Some(self.make(Step::MakeSelect { like: self.value(select.phi), before, branch }));
        }
        for (k, select) in needed() {
            let made = self.source(outcome.function.nodes.end() + k as u32);
            self.push(Step::Focus(made));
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
        self.push(Step::Focus(Source::Existing(instruction)));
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
            self.writer.edges.clear();
            self.writer.edges.extend(outcome.incoming(b));
            self.writer.edges.sort_unstable_by_key(|edge| (edge.row, edge.from));
            for column in (0..block.phis).filter(|&column| outcome.fate(block.first + column) == Fate::Keep) {
                self.focus(self.value(block.first + column));
                let count = self.writer.edges.len() as u32;
                for index in 0..count {
                    let edge = self.writer.edges[index as usize];
                    let value = self.source(outcome.argument(&edge, column));
                    self.push(Step::SetIncoming { index, value, from: self.block(outcome.head(edge.from)) });
                }
                if count < block.incoming {
                    self.push(Step::TruncatePhi { count });
                }
            }
        }
    }

    /// Whether the plan gives the exit `edit` a new terminator.
    fn is_rebuilt(&self, edit: &BlockEdit) -> bool {
        edit.op != self.old_op(edit.block) || edit.condition.is_some()
    }

    /// Ends the chain of `head` with a new jump or switch in place of the terminator of `exit`.
    fn rebuild_terminator(&mut self, head: BlockId, exit: &BlockEdit) {
        let outcome = self.outcome;
        let mut last = head;
        while outcome.block(last).next.is_some() {
            last = outcome.block(last).next;
        }
        let Writer { edges, adopted, .. } = &mut *self.writer;
        let adopted = &adopted[adopted.partition_point(|&(from, _)| from < exit.block)..];
        let adopted = adopted.iter().take_while(|&&(from, _)| from == exit.block).map(|&(_, e)| e);
        let all = adopted.chain(outcome.function.blocks[exit.block].outgoing()).map(|e| outcome.edges()[e]);
        edges.clear();
        edges.extend(all.filter(|edge| edge.to.is_some() && edge.from == exit.block));

        let block = self.block(last);
        if exit.op == Op::Jump {
            return self.push(Step::AppendJump { block, to: self.block(self.writer.edges[0].to) });
        }
        let default = self.writer.edges.iter().position(|edge| edge.case.is_none()).unwrap_or_default();
        let (default, condition) = (self.writer.edges.remove(default), self.made(exit.condition));
        self.push(Step::AppendSwitch { block, condition, default: self.block(default.to) });
        for index in 0..self.writer.edges.len() {
            let edge = self.writer.edges[index];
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
            } else if old.to != new.to && !self.is_rebuilt(outcome.block(new.from)) {
                self.focus(self.terminator(new.from));
                let index = self.handles.successors[edit.edge.0 as usize];
                self.push(Step::SetSuccessor { index, to: self.block(new.to) });
            }
        }
        self.writer.adopted.sort_unstable();
        for head in plan.blocks.iter().filter(|edit| edit.place == Place::Stays) {
            let exit = outcome.block(head.exit);
            let had_loop_id = function.blocks[head.exit].traits.contains(BlockTraits::LOOP_ID);
            let is_rebuilt = self.is_rebuilt(exit);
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
                _ => Step::Replace { instruction, with: self.source(edit.node) },
            };
            self.push(step);
        }
        // Users first, so that debug info can be salvaged through a whole dead expression.
        for edit in edits.iter().rev().filter(|edit| edit.fate == Fate::Dead) {
            self.push(Step::EraseDead { instruction: self.value(edit.node) });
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
            let keeps_exit = !self.is_rebuilt(outcome.block(head.exit));
            for member in members().filter(|member| !(keeps_exit && member.block == head.exit)) {
                let terminator = self.terminator(member.block);
                let is_invoke = self.old_op(member.block) == Op::Invoke;
                self.push(if is_invoke {
                    Step::InvokeToCall { invoke: terminator }
                } else {
                    Step::EraseTerminator { terminator }
                });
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
