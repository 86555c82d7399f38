//! Carries out a checked plan of the pipeline's stages.

use lv_ir::{
    BlockEdit, BlockId, BlockTraits, EdgeId, Fate, Marks, NodeEdit, NodeId, Op, Origin, OriginId, Outcome,
    Place, RecordKind, Shown, Type, span,
};

use super::{Editor, instruction};

impl Editor {
    /// Makes the open function that of `outcome`.
    pub fn adopt(&mut self, outcome: Outcome) {
        let Outcome { function, plan, .. } = outcome;
        self.add_row(plan.rows.iter().copied());
        // The plan has numbered its selects already, so they come before any other new node.
        for select in &plan.selects {
            let node = instruction(Op::Select, function.nodes[select.phi].ty, select.after);
            let origin = self.like(function.blocks[select.branch].terminator);
            let is_weighted = function.blocks[select.branch].traits.contains(BlockTraits::WEIGHTED);
            let marks = if is_weighted { Marks::MADE | Marks::WEIGHTED } else { Marks::MADE };
            let operands = [select.condition, select.on_true, select.on_false];
            let id = self.add_node(node, Origin { marks, ..origin }, operands);
            if select.after.is_some() { self.append(id) } else { self.replace(id, NodeId::NONE) }
        }
        plan.nodes.iter().for_each(|edit| self.adopt_node(edit));
        plan.uses.iter().for_each(|edit| self.set_operand(edit.slot, edit.with));
        if plan.edits_flow() {
            self.adopt_flow(outcome);
        }
    }

    fn adopt_node(&mut self, edit: &NodeEdit) {
        let node = self.function.nodes[edit.node];
        let with = match edit.fate {
            Fate::Constant => self.add_literal(node.ty, edit.bits),
            Fate::Dead => NodeId::NONE,
            _ => edit.with,
        };
        if edit.fate == Fate::Merged { self.merge(edit.node, with) } else { self.replace(edit.node, with) }
    }

    fn adopt_flow(&mut self, outcome: Outcome) {
        let Outcome { function, plan, .. } = outcome;
        self.has_new_flow = true;
        for edit in plan.edges.iter().filter(|edit| edit.becomes.to != function.edges[edit.edge].to) {
            self.cold.edges[edit.edge].imported = EdgeId::NONE;
        }
        self.function.edges.clone_from(outcome.edges());
        self.function.edges.iter_mut().for_each(|edge| edge.from = outcome.head(edge.from));
        // A chain may take the loop metadata of a block that another chain changes.
        let loop_id = |edit: &BlockEdit| match outcome.block(edit.exit).loop_id {
            BlockId::NONE => OriginId::NONE,
            holder => self.cold.blocks[holder].loop_id,
        };
        let heads = || plan.blocks.iter().filter(|edit| edit.place == Place::Stays);
        let loop_ids: Vec<_> = heads().map(loop_id).collect();
        for (head, loop_id) in heads().zip(loop_ids) {
            self.adopt_chain(outcome, head);
            self.cold.blocks[head.block].loop_id = loop_id;
        }
        for edit in plan.blocks.iter().filter(|edit| edit.place != Place::Stays) {
            self.function.blocks[edit.block].terminator = NodeId::NONE;
            if outcome.is_hoisted(edit.block) {
                function.blocks[edit.block].body().for_each(|n| self.origin_mut(n).marks |= Marks::HOISTED);
            }
        }
        // What a variable was given on one path is no longer true of the path that runs.
        for record in &self.cold.records {
            let is_assignment = matches!(record.kind, RecordKind::Value | RecordKind::Assign);
            if is_assignment && outcome.is_hoisted(function.nodes[record.before].block) {
                span(record.first, record.count).for_each(|k| self.cold.shown[k] = Shown::Absent);
            }
        }
    }

    fn adopt_chain(&mut self, outcome: Outcome, head: &BlockEdit) {
        let (function, b) = (outcome.function, head.block);
        let has_new_terminator = outcome.has_new_terminator(head.exit);
        let mut member = b;
        while member.is_some() {
            if member != b {
                self.join(b, self.bodies[member]);
            }
            let terminator = function.blocks[member].terminator;
            if function.nodes[terminator].op == Op::Invoke && outcome.block(member).op != Op::Invoke {
                self.append_as_call(terminator, b);
            } else if member != head.exit || has_new_terminator {
                self.function.nodes[terminator].block = b;
                self.append(terminator);
                self.replace(terminator, NodeId::NONE);
            }
            member = outcome.block(member).next;
        }

        let (exit, old) = (outcome.block(head.exit), &function.blocks[head.exit]);
        let mut terminator = old.terminator;
        let mut traits = old.traits & (BlockTraits::WEIGHTED | BlockTraits::PREDICTABLE);
        if has_new_terminator {
            let condition = Some(exit.condition).filter(|condition| condition.is_some());
            terminator = self.add_node(instruction(exit.op, Type::VOID, b), self.like(terminator), condition);
            traits = BlockTraits::empty();
        }
        traits.set(BlockTraits::LOOP_ID, exit.loop_id.is_some());
        let block = &mut self.function.blocks[b];
        block.terminator = terminator;
        block.traits = traits | block.traits & (BlockTraits::ADDRESS_TAKEN | BlockTraits::PAD);
    }
}
