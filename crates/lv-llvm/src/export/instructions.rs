//! Lists the instructions that are new, that move, or that have other operands or promises.

use lv_ir::{BlockId, Definition, Key, Marks, Node, NodeId, Op, Opcode, Origin, Traits};

use super::changes::{Amendment, Making, Placement, Ref, Wire};
use super::values::Values;
use crate::import::intrinsic_of;

/// The marks that change an instruction.
const AMENDING: Marks = Marks::MERGED
    .union(Marks::STRIPPED)
    .union(Marks::UNSCOPED)
    .union(Marks::HOISTED)
    .union(Marks::REDIRECTED)
    .union(Marks::CLEANUP);

/// An instruction stays where it is if it follows the last one that did, in the same block.
pub fn reconcile(values: &mut Values, b: BlockId) {
    let Definition { function, imported, cold, .. } = values.definition;
    let home = cold.blocks[b].imported;
    let (mut after, mut next_to_stay, mut next_to_move) = (values.names.blocks[b], NodeId(0), NodeId::NONE);
    for n in function.blocks[b].instructions() {
        let m = values.names.imported[n];
        if m.is_none() {
            add(values, n, std::mem::take(&mut after));
            next_to_move = NodeId::NONE;
            continue;
        }
        compare(values, n, m);
        if imported.nodes[m].block == home && m >= next_to_stay {
            (after, next_to_stay, next_to_move) = (values.names.nodes[n], m + 1, NodeId::NONE);
            continue;
        }
        match values.lists.placements.last_mut() {
            Some(run) if m == next_to_move => run.count += 1,
            _ => {
                let run = placement(&function.nodes[n], cold.origin(n), std::mem::take(&mut after));
                values.lists.placements.push(Placement { count: 1, ..run });
            }
        }
        next_to_move = m + 1;
    }
}

fn placement(node: &Node, origin: &Origin, after: Ref) -> Placement {
    let Node { op, traits, key, .. } = *node;
    Placement {
        origin: *origin,
        after,
        ty: 0,
        key: key.into(),
        first: 0,
        count: 0,
        intrinsic: 0,
        op,
        traits,
        making: Making::Move,
    }
}

/// Which operand of its instruction operand `k` of `node` is.
#[inline]
fn index_of(node: &Node, origin: &Origin, k: usize) -> usize {
    if node.op == Op::Index && k == 1 && !origin.marks.contains(Marks::MADE) {
        origin.immediate as usize
    } else {
        k ^ usize::from(node.traits.contains(Traits::MIRRORED) && k < 2)
    }
}

/// Lists how `n` differs from the imported `m`, which it is.
#[inline]
fn compare(values: &mut Values, n: NodeId, m: NodeId) {
    let Definition { function, imported, cold, .. } = values.definition;
    let (node, old, origin) = (&function.nodes[n], &imported.nodes[m], cold.origin(n));
    debug_assert!(node.ty == old.ty && (node.key == old.key || !node.op.is_gep()), "{n} is not {m}");
    let before = imported.operands_of(old);
    for (k, &v) in function.operands_of(node).iter().enumerate() {
        if !before.get(k).is_some_and(|&old| values.is_same(v, old)) {
            wire(values, n, index_of(node, origin, k), v);
        }
    }
    let alignment = |function: &lv_ir::Function, node: &Node| function.details[node.detail].alignment;
    if origin.marks.intersects(AMENDING)
        || (node.traits ^ old.traits).intersects(Traits::FLAGS)
        || (node.op == Op::Alloca && alignment(function, node) > alignment(imported, old))
    {
        values.lists.amendments.push(Amendment { origin: *origin, traits: node.traits });
    }
}

fn wire(values: &mut Values, n: NodeId, index: usize, v: NodeId) {
    let wire = Wire { user: values.names.nodes[n], value: values.name(v), index: index as u32 };
    if wire.value != 0 {
        values.lists.wires.push(wire);
    }
}

/// Lists the new instruction `n`.
fn add(values: &mut Values, n: NodeId, after: Ref) {
    let Definition { function, cold, .. } = values.definition;
    let (node, origin, first) = (&function.nodes[n], cold.origin(n), values.lists.operands.len());
    for (k, &v) in function.operands_of(node).iter().enumerate() {
        let index = index_of(node, origin, k);
        // Code that never runs may use what is yet to be made.
        let name = if v >= n && v.0 < function.instructions() {
            wire(values, n, index, v);
            values.constant(Op::Poison, function.nodes[v].ty, 0)
        } else {
            values.name(v)
        };
        let operands = &mut values.lists.operands;
        operands.resize(operands.len().max(first + index + 1), 0);
        operands[first + index] = name;
    }
    let (first, count) = (first as u32, (values.lists.operands.len() - first) as u32);
    let mut new = Placement { first, count, making: Making::Clone, ..placement(node, origin, after) };
    if origin.marks.contains(Marks::MADE) {
        assert!(can_be_made(node, origin), "a new {:?} {:?} cannot be exported", node.op, origin.opcode);
        (new.making, new.ty) = (Making::Create, values.type_name(node.ty));
        new.intrinsic = intrinsic_of(node.op, origin.opcode).unwrap_or(0);
        if matches!(origin.opcode, Opcode::ExtractPath | Opcode::InsertPath) {
            Key { bits: new.key, count: new.origin.immediate } = cold.keys[Key::number(node.key)];
        }
    }
    values.lists.placements.push(new);
}

/// Whether the shim can create `node` from what it is told.
fn can_be_made(node: &Node, origin: &Origin) -> bool {
    use Opcode::*;
    match node.op {
        Op::Other => matches!(
            origin.opcode,
            ExtractPath
                | InsertPath
                | ExtractElement
                | InsertElement
                | ScopeDeclaration
                | PtrToInt
                | IntToPtr
        ),
        Op::Fill => matches!(origin.opcode, Memcpy | Memmove | Memset),
        Op::Lifetime => matches!(origin.opcode, LifetimeStart | LifetimeEnd),
        Op::Exit => matches!(origin.opcode, Return | Resume),
        op => !matches!(op, Op::Gep | Op::Invoke),
    }
}
