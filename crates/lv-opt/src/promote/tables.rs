//! Reads a constant table where it lies, and not from a copy on the stack.

use lv_ir::{Definition, FunctionTraits, Node, NodeId, Op, Opcode, Table, Traits, Type};

use super::survey::{Action, ObjectId, Survey};
use crate::Editor;

/// Finds the allocas that only ever hold a copy of one constant global. Keeps its memory between functions.
#[derive(Default)]
pub struct Tables {
    /// By object: that global, or `NONE`.
    originals: Table<ObjectId, NodeId>,
    /// By node: the object with an original that it points into, or `NONE`.
    objects: Table<NodeId, ObjectId>,
    /// The copies into those objects, and their lifetime markers.
    needless: Vec<(NodeId, ObjectId)>,
}

impl Tables {
    /// Looks among the objects that promotion leaves, and counts those that it finds.
    pub fn find(&mut self, survey: &Survey, definition: &Definition) -> u32 {
        self.originals.reset(survey.objects.count(), NodeId::NONE);
        self.needless.clear();
        for copy in survey.uses.iter().filter(|it| it.action == Action::Copy && it.to.object.is_some()) {
            if survey.objects[copy.to.object].stays {
                self.originals[copy.to.object] = original(definition, copy.node);
            }
        }
        if self.count() != 0 {
            self.rule_out(survey, definition);
        }
        self.count()
    }

    pub fn apply(&self, editor: &mut Editor, survey: &Survey) {
        for &(n, _) in self.needless.iter().filter(|it| self.originals[it.1].is_some()) {
            editor.replace(n, NodeId::NONE);
        }
        for (object, &global) in survey.objects.iter().zip(self.originals.iter()).filter(|it| it.1.is_some())
        {
            editor.replace(object.node, global);
        }
    }

    fn count(&self) -> u32 {
        self.originals.iter().filter(|global| global.is_some()).count() as u32
    }

    /// Forgets the original of each object that something else may write, or whose address may be seen.
    fn rule_out(&mut self, survey: &Survey, definition: &Definition) {
        let function = &definition.function;
        self.objects.reset(function.nodes.count(), ObjectId::NONE);
        for object in survey.objects.ids().filter(|&object| self.originals[object].is_some()) {
            self.objects[survey.objects[object].node] = object;
        }
        for (n, node) in function.nodes.ids().zip(function.nodes.iter()) {
            for (k, &v) in (0..).zip(function.operands_of(node)) {
                let object = self.objects[v];
                match node.op {
                    _ if object.is_none() => {}
                    Op::Offset | Op::Index | Op::Gep if k == 0 => self.objects[n] = object,
                    Op::Lifetime => self.needless.push((n, object)),
                    Op::Fill if k == 0 && original(definition, n) == self.originals[object] => {
                        self.needless.push((n, object));
                    }
                    _ if only_reads(definition, n, node, k) => {}
                    _ => self.originals[object] = NodeId::NONE,
                }
            }
        }
        for &v in function.edges.iter().flat_map(|edge| function.row_of(edge)) {
            if self.objects[v].is_some() {
                self.originals[self.objects[v]] = NodeId::NONE;
            }
        }
    }
}

/// The constant global that `copy` fills a whole alloca from, if it is aligned as well. Else `NONE`.
fn original(Definition { function, cold, .. }: &Definition, copy: NodeId) -> NodeId {
    let &[to, from, length, ..] = function.operands_of(&function.nodes[copy]) else { return NodeId::NONE };
    let (source, slot) = (&function.nodes[from], cold.origin(to));
    let suits = cold.origin(copy).opcode != Opcode::Memset
        && (source.op, source.ty, function.nodes[to].op) == (Op::Global, Type::POINTER, Op::Alloca)
        && source.traits.contains(Traits::UNCHANGING)
        && function.nodes[to].ty == Type::POINTER
        && function.literal(length) == Some(slot.immediate.into())
        && function.details[source.detail].alignment >= slot.alignment.into()
        && !function.traits.contains(FunctionTraits::KEEP_ACCESSES);
    if suits { from } else { NodeId::NONE }
}

/// Whether `n` only reads through its operand `k`, and keeps nothing of it.
fn only_reads(definition: &Definition, n: NodeId, node: &Node, k: u32) -> bool {
    match (node.op, definition.cold.call(n)) {
        (Op::Load, _) => true,
        (Op::Fill, _) => k == 1,
        (_, Some(call)) => {
            k + 1 < node.count.min(32) && (call.effects.uncaptured & call.effects.unwritten) >> k & 1 != 0
        }
        _ => false,
    }
}
