//! What inlining leaves that no rule of the table can spell: small copies, fields of nested aggregates, and loads
//! of constant data.

use lv_ir::{Cold, Function, Key, Node, NodeId, Op, Opcode, Traits, Type};

use super::Constant;
use super::bits::{Assembler, Chunk, Target};
use super::survey::{displacement, has_bytes};
use crate::editor::{Cursor, Editor};

/// The most `insertvalue`s that are searched for a field.
const MOST_INSERTS: u32 = 64;
/// The most GEPs between a load and its constant.
const MOST_OFFSETS: u32 = 4;

/// Whether [`run`] may change the instruction `n`.
#[inline]
pub fn may_suit(function: &Function, cold: &Cold, n: NodeId, node: &Node) -> bool {
    let operand = |k| function.operands[node.first + k];
    let is_built = || {
        let whole = &function.nodes[operand(0)];
        matches!(whole.op, Op::Insert | Op::Load | Op::Foreign | Op::Undef | Op::Poison)
            || cold.origin(operand(0)).opcode == Opcode::InsertPath
    };
    match node.op {
        Op::Load => {
            let address = &function.nodes[operand(0)];
            let base = if address.op == Op::Offset {
                &function.nodes[function.operands[address.first]]
            } else {
                address
            };
            base.may_be_constant() && function.details[node.detail].low != function.details[node.detail].high
        }
        Op::Fill => {
            matches!(function.literal(operand(2)), Some(1 | 2 | 4 | 8))
                && cold.origin(n).opcode != Opcode::Memset
        }
        Op::Extract => is_built(),
        Op::Other if node.traits.contains(Traits::PURE) => {
            cold.origin(n).opcode == Opcode::ExtractPath && is_built()
        }
        _ => false,
    }
}

/// Does the `chores` that are left, and counts them. Copies wait while a later round may give them better types.
pub fn run(editor: &mut Editor, target: Target, chores: &[NodeId], expands_copies: bool) -> u32 {
    let mut count = 0;
    for &n in chores {
        let value = match editor.function.nodes[n].op {
            _ if !editor.stays(n) => None,
            Op::Load => fold_load(editor, target, n),
            Op::Fill => expands_copies.then(|| expand_copy(editor, target, n)),
            _ => path_of(editor, n).and_then(|path| {
                find_field(editor, target, editor.operand(n, 0), path, editor.function.nodes[n].ty)
            }),
        };
        if let Some(value) = value {
            editor.replace(n, value);
            count += 1;
        }
    }
    count
}

/// An integer or a pointer with the `size` bytes at `skip` behind `address`, if they never change.
pub fn read_constant(
    editor: &mut Editor,
    target: Target,
    address: NodeId,
    skip: u32,
    size: u32,
) -> Option<NodeId> {
    let (mut base, mut offset) = (address, i32::try_from(skip).ok()?);
    for _ in 0..MOST_OFFSETS {
        let Some(bytes) = displacement(&editor.function, &editor.function.nodes[base]) else { break };
        (base, offset) = (editor.operand(base, 0), offset.checked_add(bytes)?);
    }
    let handle = editor.cold.origin(base).handle;
    if size > 8 || handle == 0 || !editor.function.nodes[base].may_be_constant() {
        return None;
    }
    let constant = target.constants.read(handle, offset, size)?;
    let is_pointer = matches!(constant, Constant::Function(_) | Constant::Other(_));
    Some(editor.add_constant(constant, if is_pointer { Type::POINTER } else { Type::integer(8 * size) }))
}

fn fold_load(editor: &mut Editor, target: Target, n: NodeId) -> Option<NodeId> {
    let ty = Some(editor.function.nodes[n].ty)
        .filter(|&ty| ty < Type::FIRST_OTHER && has_bytes(&editor.cold, ty))?;
    let size = editor.cold.size_of(ty, target.header);
    let value = read_constant(editor, target, editor.operand(n, 0), 0, size)?;
    let value = if editor.function.nodes[value].op == Op::Undef { NodeId::NONE } else { value };
    Some(Assembler { cursor: editor.behind(n), target }.assemble(&[Chunk { value, skip: 0, size }], ty))
}

/// Makes a copy a load and a store, which can be forwarded, hoisted and vectorized.
fn expand_copy(editor: &mut Editor, target: Target, n: NodeId) -> NodeId {
    let ([to, from, length], origin) = ([0, 1, 2].map(|k| editor.operand(n, k)), *editor.cold.origin(n));
    let size = editor.function.details[editor.function.nodes[length].detail].low as u32;
    let constant = read_constant(editor, target, from, 0, size);
    let mut cursor = Cursor { origin: origin.part(), ..editor.behind(n) };
    let value =
        constant.unwrap_or_else(|| cursor.load(Type::integer(8 * size), size, from, origin.source_alignment));
    cursor.store(value, size, to, origin.alignment);
    NodeId::NONE
}

/// The indices of the `extractvalue` or the `insertvalue` `n`.
fn path_of(editor: &Editor, n: NodeId) -> Option<Key> {
    let (node, opcode) = (&editor.function.nodes[n], editor.cold.origin(n).opcode);
    match node.op {
        Op::Extract | Op::Insert => Key::WHOLE.then(node.key),
        _ => Key::is_held_by(node, opcode).then(|| editor.cold.keys[Key::number(node.key)]),
    }
}

/// The value of type `ty` that was put at `path` in the aggregate `whole`.
fn find_field(
    editor: &mut Editor,
    target: Target,
    mut whole: NodeId,
    mut path: Key,
    ty: Type,
) -> Option<NodeId> {
    for _ in 0..MOST_INSERTS {
        let (op, origin) = (editor.function.nodes[whole].op, editor.cold.origin(whole));
        match (op, origin.opcode) {
            _ if path.count == 0 => return Some(whole),
            (Op::Insert, _) | (Op::Other, Opcode::InsertPath) => {
                let written = path_of(editor, whole)?;
                match path.strip(written) {
                    Some(rest) => (whole, path) = (editor.operand(whole, 1), rest),
                    None if written.strip(path).is_some() => return None,
                    None => whole = editor.operand(whole, 0),
                }
            }
            (Op::Undef | Op::Poison, _) => return Some(editor.add_undefined(op, ty)),
            (Op::Foreign, Opcode::Zero) => return Some(editor.add_zero(ty)),
            (Op::Foreign, _) if origin.handle != 0 => {
                let constant = target.constants.field(origin.handle, path)?;
                return Some(editor.add_constant(constant, ty));
            }
            _ => break,
        }
    }
    None
}

/// Field `index` of the aggregate `whole`, which is a `ty`.
pub fn take_field(cursor: &mut Cursor, target: Target, whole: NodeId, index: u32, ty: Type) -> NodeId {
    Key::WHOLE.then(index).and_then(|path| find_field(cursor.editor, target, whole, path, ty)).unwrap_or_else(
        || {
            let field = cursor.make(Op::Extract, ty, &[whole]);
            cursor.editor.function.nodes[field].key = index;
            field
        },
    )
}
