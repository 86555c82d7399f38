//! Makes a load through a select or a PHI of addresses a select or a PHI of loads, so that the next round can
//! promote their objects. `std::max` of two locals is the common case.

use lv_ir::{BlockId, Definition, Function, FunctionTraits, Node, NodeId, Op, Table, Traits, span};

use super::survey::{Survey, displacement};
use crate::editor::{Cursor, Editor, instruction};

/// The most instructions that a load moves past, or that are searched for an access of its address.
const FARTHEST: u32 = 32;
/// The most arguments of a PHI.
const MOST_EDGES: u32 = 64;
const NONE: u32 = u32::MAX;

/// A load at a constant offset from a select or a PHI.
#[derive(Clone, Copy)]
struct Load {
    node: NodeId,
    merge: u32,
    offset: u32,
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Speculator {
    /// The selects and PHIs, or `NONE` for those that must stay.
    merges: Table<u32, NodeId>,
    /// The merge that each node is an offset from.
    bases: Table<NodeId, (u32, u32)>,
    /// The merges and their offsets, each with its merge.
    addresses: Vec<(NodeId, u32)>,
    loads: Vec<Load>,
    row: Vec<NodeId>,
}

/// Each address that `merge` may give, and for a PHI the block that it comes from.
fn arms(function: &Function, merge: NodeId) -> impl Iterator<Item = (NodeId, BlockId)> {
    let node = &function.nodes[merge];
    let block = &function.blocks[node.block];
    let edges = if node.op == Op::Phi { function.incoming_of(block) } else { &[] };
    let arguments = edges.iter().map(move |&e| {
        let edge = &function.edges[e];
        (function.operands[edge.row + (merge - block.first)], edge.from)
    });
    function.operands_of(node).iter().skip(1).map(|&v| (v, BlockId::NONE)).chain(arguments)
}

/// `address` plus `offset`, as a base and a number of bytes.
fn strip(function: &Function, address: NodeId, offset: u32) -> (NodeId, u32) {
    let node = &function.nodes[address];
    match displacement(function, node).and_then(|bytes| offset.checked_add_signed(bytes)) {
        Some(offset) => (function.operands[node.first], offset),
        None => (address, offset),
    }
}

/// Whether `load` may read from `arm` just before the instruction `at`, although the program might not.
fn is_harmless(survey: &Survey, definition: &Definition, load: Load, arm: NodeId, at: NodeId) -> bool {
    let Definition { function, cold, header, .. } = definition;
    // A sanitizer would report it, also in an alloca whose life has ended.
    if function.traits.contains(FunctionTraits::KEEP_ACCESSES) {
        return false;
    }
    let (size, alignment) =
        (cold.size_of(function.nodes[load.node].ty, header), cold.origin(load.node).alignment);
    let (place, (base, offset)) = (survey.place(arm), strip(function, arm, load.offset));
    if place.object.is_some() {
        let offset = place.offset.saturating_add(load.offset);
        return definition.is_readable(survey.objects[place.object].node, offset, size, alignment);
    }
    let first = function.blocks[function.nodes[at].block].first;
    let earlier = span(first, at - first).rev().take(FARTHEST as usize).map(|n| (n, &function.nodes[n]));
    // A call that writes may free it.
    let mut accesses = earlier
        .take_while(|(_, node)| node.op != Op::Other || !node.traits.contains(Traits::CLOBBERS))
        .filter(|(_, node)| matches!(node.op, Op::Load | Op::Store));
    let was_accessed = accesses.any(|(n, node)| {
        let address = function.operands[node.first + u32::from(node.op == Op::Store)];
        strip(function, address, 0) == (base, offset)
            && (1..=node.key).contains(&size)
            && cold.origin(n).alignment >= alignment
    });
    was_accessed || definition.is_readable(base, offset, size, alignment)
}

/// Whether `load` runs whenever block `b` is entered, and reads what was there then.
fn follows_at_once(function: &Function, b: BlockId, load: NodeId) -> bool {
    let mut n = function.blocks[b].first + function.blocks[b].phis;
    for _ in 0..FARTHEST {
        let node = &function.nodes[n];
        n = match node.op {
            _ if n == load => return true,
            Op::Jump => {
                let next = &function.blocks[function.edges[function.blocks[node.block].first_edge].to];
                if next.incoming != 1 {
                    return false;
                }
                next.first
            }
            _ if node.op == Op::Lifetime || node.traits.contains(Traits::REMOVABLE) => n + 1,
            _ => return false,
        };
    }
    false
}

fn can_speculate(survey: &Survey, definition: &Definition, merge: NodeId, load: Load) -> bool {
    let function = &definition.function;
    let node = &function.nodes[merge];
    let is_scalar = definition.cold.layout(function.nodes[load.node].ty).is_none_or(|it| it.class.is_bits());
    is_scalar
        && (node.op == Op::Select || follows_at_once(function, node.block, load.node))
        && arms(function, merge).all(|(arm, from)| match from {
            BlockId::NONE => is_harmless(survey, definition, load, arm, load.node),
            _ if function.terminator_of(from).op == Op::Jump => true,
            _ => {
                function.terminator_of(from).op.is_test()
                    && is_harmless(survey, definition, load, arm, function.blocks[from].terminator)
            }
        })
}

impl Speculator {
    /// Finds the merges that are only loaded from, and counts them.
    pub fn plan(&mut self, survey: &Survey, definition: &Definition) -> u32 {
        let function = &definition.function;
        self.merges.clear();
        self.addresses.clear();
        self.loads.clear();
        self.merges.extend(survey.merges.iter().filter(|it| !survey.objects[it.1].escapes).map(|it| it.0));
        if self.merges.is_empty() {
            return 0;
        }
        self.bases.reset(function.nodes.count(), (NONE, 0));
        for k in self.merges.ids() {
            let (merge, block) = (self.merges[k], &function.blocks[function.nodes[self.merges[k]].block]);
            let is_small = function.nodes[merge].op == Op::Select || block.incoming <= MOST_EDGES;
            if self.bases[merge].0 == NONE && is_small {
                self.bases[merge] = (k, 0);
                self.addresses.push((merge, k));
            } else {
                self.merges[k] = NodeId::NONE;
            }
        }
        self.find_loads(function);
        for &load in &self.loads {
            let merge = &mut self.merges[load.merge];
            if merge.is_some() && !can_speculate(survey, definition, *merge, load) {
                *merge = NodeId::NONE;
            }
        }
        self.merges.iter().filter(|merge| merge.is_some()).count() as u32
    }

    fn find_loads(&mut self, function: &Function) {
        for n in span(NodeId(0), function.instructions()) {
            let node = &function.nodes[n];
            for &v in function.operands_of(node) {
                let (merge, offset) = self.bases[v];
                if merge == NONE {
                    continue;
                }
                if node.op == Op::Load {
                    self.loads.push(Load { node: n, merge, offset });
                } else if let Some(offset) =
                    displacement(function, node).and_then(|it| offset.checked_add_signed(it))
                    && offset <= i32::MAX as u32
                {
                    self.bases[n] = (merge, offset);
                    self.addresses.push((n, merge));
                } else {
                    self.merges[merge] = NodeId::NONE;
                }
            }
        }
        for &v in function.edges.iter().flat_map(|edge| function.row_of(edge)) {
            if let Some(merge) = self.merges.get_mut(self.bases[v].0 as usize) {
                *merge = NodeId::NONE;
            }
        }
    }

    /// [`Editor::widen_rows`] must follow.
    pub fn apply(&mut self, editor: &mut Editor, function: &Function) {
        for &load in self.loads.iter().filter(|load| self.merges[load.merge].is_some()) {
            let (merge, node) = (self.merges[load.merge], &function.nodes[load.node]);
            let (alignment, origin) = (editor.cold.origin(load.node).alignment, editor.like(load.node));
            let read = |cursor: &mut Cursor, arm| {
                let offset = Node {
                    key: load.offset,
                    ..instruction(Op::Offset, function.nodes[merge].ty, cursor.block)
                };
                let address = if load.offset == 0 { arm } else { cursor.add(offset, origin, &[arm]) };
                cursor.load(node.ty, node.key, address, alignment)
            };
            self.row.clear();
            let value = if function.nodes[merge].op == Op::Select {
                self.row.push(function.operands[function.nodes[merge].first]);
                let mut cursor = editor.behind(load.node);
                self.row.extend(arms(function, merge).map(|(arm, _)| read(&mut cursor, arm)));
                cursor.make(Op::Select, node.ty, &self.row)
            } else {
                let mut last = (BlockId::NONE, NodeId::NONE);
                for (arm, from) in arms(function, merge) {
                    if from != last.0 {
                        last = (from, read(&mut editor.at_end(from, origin), arm));
                    }
                    self.row.push(last.1);
                }
                editor.add_phi(function.nodes[merge].block, node.ty, &self.row)
            };
            editor.replace(load.node, value);
        }
        for &(address, _) in self.addresses.iter().filter(|it| self.merges[it.1].is_some()) {
            editor.replace(address, NodeId::NONE);
        }
    }
}
