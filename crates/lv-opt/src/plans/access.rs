//! Carries out the checked verdicts on loads, stores, fills and copies.
//!
//! Each verdict is about the function as it was. They hold together, but for one that rests on a write that
//! changes too: of two equal stores, each makes the other needless. Such a verdict waits for the next round.

use lv_ir::{Access, Function, FunctionTraits, Marks, NodeId, Op, ScopesId, Table, Type, Word};
use lv_rules::Work;

use crate::editor::Editor;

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
    pub fn run(&mut self, editor: &mut Editor, function: &Function, accesses: &[Access]) {
        let work = Work::reading(function);
        self.changes.reset(function.instructions(), Change::None);
        for &Access { node, witness, skipped } in accesses {
            self.changes[node] = Verdict { editor, function, work: &work, node, witness, skipped }
                .apply(self.changes[witness]);
        }
    }
}

/// A verdict that holds.
struct Verdict<'a> {
    editor: &'a mut Editor,
    function: &'a Function,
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
                self.editor.merge(node, self.editor.value(witness));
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
        self.editor.replace(self.node, with);
        Change::Gone
    }

    /// The value of type `ty` that is read from the store or the fill that is the witness.
    fn supplied(&mut self, ty: Type) -> NodeId {
        let Self { work, node, witness, .. } = *self;
        if work.nodes[witness].op == Op::Fill {
            let splat = Word::MAX / 0xFF * work.operand_term(witness, 1).bits;
            return self.editor.add_literal(ty, splat & ty.greatest());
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
            return self.editor.add_literal(ty, stored.bits >> shift & ty.greatest());
        }
        let mut cursor = self.editor.behind(node);
        let value = if shift == 0 { stored.id } else { cursor.make_with(Op::Lshr, stored.id, shift.into()) };
        let part = cursor.make(Op::Trunc, ty, &[value]);
        let name = self.editor.cold.origin(node).marks & Marks::NAMED;
        self.editor.origin_mut(part).marks |= name;
        part
    }

    /// Makes a store of a copy whose source holds one known value.
    fn store_supplied(&mut self) -> Change {
        let Self { work, node, witness, .. } = *self;
        let size = work.operand_term(node, 2).bits as u32;
        let is_stored = work.nodes[witness].op == Op::Store;
        let value =
            self.supplied(if is_stored { work.operand_term(witness, 0).ty } else { Type::integer(8 * size) });
        let alignment = self.editor.cold.origin(node).alignment;
        self.editor.behind(node).store(value, size, work.operand_term(node, 0).id, alignment);
        self.replace(NodeId::NONE)
    }

    /// Has a load or a copy read what the witness copied from.
    fn read_source(&mut self) -> Change {
        let Self { work, node, witness, skipped, .. } = *self;
        let is_copy = work.is_copy(node);
        if skipped == Access::RESTORES {
            return self.replace(NodeId::NONE);
        }
        let mut cursor = self.editor.before(self.function, node);
        let address = cursor.offset(work.operand_term(witness, 1).id, skipped);
        self.editor.set_operand(work.nodes[node].first + u32::from(is_copy), address);
        self.editor.forget_detail(node);
        let alignment = self.editor.cold.origin(witness).source_alignment.min(skipped.trailing_zeros() as u8);
        let origin = self.editor.origin_mut(node);
        *(if is_copy { &mut origin.source_alignment } else { &mut origin.alignment }) = alignment;
        (origin.marks, origin.scopes) = ((origin.marks - Marks::PART) | Marks::REDIRECTED, ScopesId::NONE);
        Change::Redirected
    }
}
