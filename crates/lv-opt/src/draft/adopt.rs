//! Makes a draft of what a checked plan of the pipeline's stages leaves.

use lv_ir::{BlockEdit, BlockId, BlockTraits, Fate, NodeEdit, NodeId, Op, Outcome, Place, Traits, Type};

use super::{Draft, instruction};

impl Draft {
    /// Becomes the function of `outcome`. The plan's nodes, selects, blocks and edges keep their indices.
    pub fn adopt(&mut self, outcome: Outcome) {
        let Outcome { function, plan, .. } = outcome;
        self.start(function);
        self.add_row(plan.rows.iter().copied());
        for select in &plan.selects {
            let ty = function.nodes[select.phi].ty;
            let mut node = instruction(Op::Select, ty, select.after);
            node.traits.set(Traits::CHEAP, ty < Type::FIRST_OTHER);
            let id = self.add_node(node, [select.condition, select.on_true, select.on_false]);
            if select.after.is_some() { self.append(id) } else { self.replace(id, NodeId::NONE) }
        }
        plan.nodes.iter().for_each(|edit| self.adopt_node(edit));
        plan.uses.iter().for_each(|edit| self.set_operand(edit.slot, edit.with));
        if plan.blocks.is_empty() && plan.edges.is_empty() {
            return;
        }
        self.has_new_flow = true;
        self.function.edges.clone_from(outcome.edges());
        self.function.edges.iter_mut().for_each(|edge| edge.from = outcome.head(edge.from));
        for edit in &plan.blocks {
            if edit.place == Place::Stays {
                self.adopt_chain(outcome, edit);
            } else {
                self.function.blocks[edit.block].terminator = NodeId::NONE;
            }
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

    fn adopt_chain(&mut self, outcome: Outcome, head: &BlockEdit) {
        let (function, b) = (outcome.function, head.block);
        let mut member = b;
        while member.is_some() {
            if member != b {
                self.join(b, member);
            }
            let terminator = function.blocks[member].terminator;
            if function.nodes[terminator].op == Op::Invoke && outcome.block(member).op != Op::Invoke {
                self.append_as_call(terminator, b);
            }
            member = outcome.block(member).next;
        }

        let (exit, old) = (outcome.block(head.exit), &function.blocks[head.exit]);
        let mut terminator = old.terminator;
        let mut traits = old.traits & (BlockTraits::WEIGHTED | BlockTraits::PREDICTABLE);
        if outcome.has_new_terminator(head.exit) {
            let condition = Some(exit.condition).filter(|condition| condition.is_some());
            terminator = self.add_node(instruction(exit.op, Type::VOID, b), condition);
            traits = BlockTraits::empty();
        }
        traits.set(BlockTraits::LOOP_ID, exit.loop_id.is_some());
        let block = &mut self.function.blocks[b];
        block.terminator = terminator;
        block.traits = traits | block.traits & (BlockTraits::ADDRESS_TAKEN | BlockTraits::PAD);
    }

    fn join(&mut self, head: BlockId, member: BlockId) {
        let (tail, body) = (self.bodies[member], &mut self.bodies[head]);
        if tail.first.is_some() {
            *(if body.last.is_some() { &mut self.next[body.last] } else { &mut body.first }) = tail.first;
            body.last = tail.last;
        }
    }
}
