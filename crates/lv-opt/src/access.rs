//! Carries out the checked verdicts on loads, stores, fills and copies.
//!
//! Each verdict is about the function as it was. They hold together, but for one that rests on a write that
//! changes too: of two equal stores, each makes the other needless. Such a verdict waits for the next round.

use lv_ir::{Access, Function, FunctionTraits, Node, NodeId, Op, Table, Traits, Type, Word};
use lv_rules::Work;

use crate::draft::{Draft, Edit, instruction};

/// What has become of an access.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    None,
    /// An earlier load stands for it.
    Merged,
    /// It is erased, or a value stands for it.
    Gone,
    /// It reads another address.
    Redirected,
}

/// Keeps its memory from one plan to the next.
#[derive(Default)]
pub struct Forwarder {
    changes: Table<NodeId, Change>,
}

impl Forwarder {
    pub fn run(&mut self, draft: &mut Draft, function: &Function, accesses: &[Access]) {
        let work = Work::reading(function);
        self.changes.reset(function.instructions(), Change::None);
        for &Access { node, witness, skipped } in accesses {
            self.changes[node] =
                Verdict { draft, work: &work, node, witness, skipped }.apply(self.changes[witness]);
        }
        for &Access { node, .. } in accesses.iter().rev() {
            if !draft.stays(node) {
                draft.log(Edit::Erase { node });
            }
        }
    }
}

/// A verdict that holds.
struct Verdict<'a> {
    draft: &'a mut Draft,
    work: &'a Work<'a>,
    node: NodeId,
    witness: NodeId,
    /// As in [`Access`].
    skipped: u32,
}

impl Verdict<'_> {
    /// `earlier` is what has become of the witness.
    fn apply(mut self, earlier: Change) -> Change {
        let Self { work, node, witness, .. } = self;
        if witness == node {
            return self.replace(NodeId::NONE);
        }
        match (work.nodes[node].op, work.nodes[witness].op, earlier) {
            (Op::Load, Op::Load, Change::None | Change::Merged) => {
                self.draft.merge(node, self.draft.value(witness));
                self.draft.log(Edit::Merge { node });
                Change::Merged
            }
            (Op::Load, Op::Load, Change::Gone) => self.replace(witness),
            (_, _, Change::Merged | Change::Gone | Change::Redirected) => Change::None,
            _ if work.is_copy(witness) => self.read_source(),
            (Op::Load, ..) => {
                let value = self.supplied(work.nodes[node].ty);
                self.replace(value)
            }
            _ if work.is_copy(node) => self.store_supplied(),
            _ => self.replace(NodeId::NONE),
        }
    }

    fn replace(&mut self, with: NodeId) -> Change {
        self.draft.replace(self.node, with);
        if with.is_some() {
            self.draft.log(Edit::Replace { node: self.node });
        }
        Change::Gone
    }

    fn instruction(&self, op: Op, ty: Type) -> Node {
        instruction(op, ty, self.work.nodes[self.node].block)
    }

    /// Adds an instruction behind `earlier`.
    fn make(&mut self, earlier: NodeId, node: Node, operands: &[NodeId]) -> NodeId {
        let made = self.draft.add_node(node, operands.iter().copied());
        self.draft.insert_after(earlier, made);
        self.draft.log(Edit::Create { node: made, origin: self.node });
        made
    }

    /// The value of type `ty` that is read from the store or the fill that is the witness.
    fn supplied(&mut self, ty: Type) -> NodeId {
        let Self { work, node, witness, .. } = *self;
        if work.nodes[witness].op == Op::Fill {
            let splat = Word::MAX / 0xFF * work.operand_term(witness, 1).bits;
            return self.draft.add_literal(ty, splat & ty.greatest());
        }
        let stored = work.operand_term(witness, 0);
        if stored.ty == ty {
            return stored.id;
        }
        let mut shift = 8 * self.skipped;
        if work.shape.traits.contains(FunctionTraits::BIG_ENDIAN) {
            shift = stored.ty.width() - ty.width() - shift;
        }
        if stored.op == Op::Literal {
            return self.draft.add_literal(ty, stored.bits >> shift & ty.greatest());
        }
        let (mut last, mut value) = (node, stored.id);
        if shift != 0 {
            let amount = self.draft.add_literal(stored.ty, shift.into());
            value = self.make(last, self.instruction(Op::Lshr, stored.ty), &[value, amount]);
            last = value;
        }
        self.make(last, self.instruction(Op::Trunc, ty), &[value])
    }

    /// Makes a store of a copy whose source holds one known value.
    fn store_supplied(&mut self) -> Change {
        let Self { work, node, witness, .. } = *self;
        let size = work.operand_term(node, 2).bits as u32;
        let is_stored = work.nodes[witness].op == Op::Store;
        let value =
            self.supplied(if is_stored { work.operand_term(witness, 0).ty } else { Type::integer(8 * size) });
        let store = Node { traits: Traits::CLOBBERS, key: size, ..self.instruction(Op::Store, Type::VOID) };
        self.make(node, store, &[value, work.operand_term(node, 0).id]);
        self.replace(NodeId::NONE)
    }

    /// Has a load or a copy read what the witness copied from.
    fn read_source(&mut self) -> Change {
        let Self { work, node, witness, skipped, .. } = *self;
        let is_copy = work.is_copy(node);
        if skipped == Access::RESTORES {
            return self.replace(NodeId::NONE);
        }
        let mut address = work.operand_term(witness, 1).id;
        if skipped != 0 {
            let mut offset = Node { key: skipped, ..self.instruction(Op::Offset, Type::POINTER) };
            offset.traits |= Traits::FLAGGED | Traits::INBOUNDS | Traits::NSW | Traits::NUW;
            let is_first = work.blocks[offset.block].first == node;
            address = self.make(if is_first { NodeId::NONE } else { NodeId(node.0 - 1) }, offset, &[address]);
        }
        self.draft.set_operand(work.nodes[node].first + u32::from(is_copy), address);
        self.draft.forget_detail(node);
        self.draft.log(Edit::Redirect { node, address, copy: witness, skipped });
        Change::Redirected
    }
}
