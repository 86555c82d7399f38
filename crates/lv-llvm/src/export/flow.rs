//! Lists the successors, the loop metadata and the PHIs that differ.

use lv_ir::{BlockId, Definition, Edge, EdgeId, FrameId, Marks, NodeId, Op, OriginId, SlotId};

use super::changes::{Latch, PhiEntries, Successor};
use super::values::Values;

/// The edge that `e` was when it was imported, if it still enters that very block.
#[inline]
fn imported_edge(definition: &Definition, e: EdgeId) -> Option<&Edge> {
    let Definition { function, imported, cold, .. } = definition;
    let old = imported.edges.get(cold.edges[e].imported.0 as usize)?;
    (cold.blocks[function.edges[e].to].imported == old.to).then_some(old)
}

/// Reconciles the terminator of block `b`, apart from its operands.
pub fn reconcile(values: &mut Values, b: BlockId) {
    let definition @ Definition { function, imported, cold, .. } = values.definition;
    let (block, n) = (&function.blocks[b], function.blocks[b].terminator);
    let (terminator, m) = (values.names.nodes[n], values.names.imported[n]);
    let home = m.is_some().then(|| imported.nodes[m].block);
    debug_assert!(home.is_none_or(|home| imported.blocks[home].edges == block.edges), "{n} is not {m}");
    let (is_made, is_switch) =
        (cold.origin(n).marks.contains(Marks::MADE), function.nodes[n].op == Op::Switch);
    for (e, position) in block.outgoing().zip(0..) {
        let Edge { to, case, .. } = function.edges[e];
        let index = if is_made { position } else { cold.edges[e].successor };
        let has_case = is_switch && index != 0;
        let is_same = |old: &Edge| Some(old.from) == home && (!has_case || values.is_same(case, old.case));
        if !imported_edge(definition, e).is_some_and(is_same) {
            let constant = if has_case { values.name(case) } else { 0 };
            values.lists.successors.push(Successor {
                terminator,
                to: values.names.blocks[to],
                constant,
                index,
            });
        }
    }

    // A new terminator has none to begin with.
    let has_own = home.is_some_and(|home| imported.blocks[home].traits.contains(lv_ir::BlockTraits::LOOP_ID));
    let loop_id = cold.blocks[b].loop_id;
    if loop_id != if has_own { OriginId(m.0) } else { OriginId::NONE } {
        let holder = cold.origins.get(loop_id.0 as usize);
        let (holder, frame) = holder.map_or((0, FrameId::NONE), |origin| (origin.handle, origin.frame));
        values.lists.latches.push(Latch { terminator, holder, frame });
    }
}

/// One entry of each PHI of a block.
#[derive(Clone, Copy)]
struct Entry {
    from: BlockId,
    row: SlotId,
    /// `NONE` if it is new.
    imported_row: SlotId,
}

/// Keeps its memory from one block to the next.
#[derive(Default)]
pub struct Phis {
    entries: Vec<Entry>,
}

impl Phis {
    /// Lists the PHIs of block `b` that have other entries.
    pub fn reconcile(&mut self, values: &mut Values, b: BlockId) {
        let Definition { function, imported, cold, .. } = values.definition;
        let (block, home) = (&function.blocks[b], cold.blocks[b].imported);
        if block.phis == 0 {
            return;
        }
        let has_same_blocks = self.find_entries(values.definition, b);
        for column in 0..block.phis {
            let (n, entries) = (block.first + column, &self.entries);
            let m = values.names.imported[n];
            let is_same = |m: NodeId, entry: &Entry| {
                let old = imported.operands[entry.imported_row + (m - imported.blocks[home].first)];
                values.is_same(function.operands[entry.row + column], old)
            };
            let stays = has_same_blocks && m.is_some() && imported.nodes[m].block == home;
            if stays && entries.iter().all(|entry| is_same(m, entry)) {
                continue;
            }
            let first = values.lists.operands.len() as u32;
            values.lists.phis.push(PhiEntries { phi: values.names.nodes[n], first, count: block.incoming });
            for entry in entries {
                let value = values.name(function.operands[entry.row + column]);
                values.lists.operands.extend([value, values.names.blocks[entry.from]]);
            }
        }
    }

    /// Orders the entries as they were, with the new ones last. Tells whether they name the blocks that they did.
    fn find_entries(&mut self, definition: &Definition, b: BlockId) -> bool {
        let Definition { function, imported, cold, .. } = definition;
        let (block, home) = (&function.blocks[b], cold.blocks[b].imported);
        let mut has_same_blocks = home.is_some() && imported.blocks[home].incoming == block.incoming;
        self.entries.clear();
        for &e in function.incoming_of(block) {
            let (Edge { from, row, .. }, old) = (function.edges[e], imported_edge(definition, e));
            has_same_blocks &= old.is_some_and(|old| old.from == cold.blocks[from].imported);
            // LLVM tells an integer from an expression that equals it, and wants one value for each block.
            let row = self.entries.last().filter(|last| last.from == from).map_or(row, |last| last.row);
            self.entries.push(Entry { from, row, imported_row: old.map_or(SlotId::NONE, |old| old.row) });
        }
        self.entries.sort_unstable_by_key(|entry| (entry.imported_row, entry.from));
        has_same_blocks
    }
}
