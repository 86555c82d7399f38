//! Debug records. They come after all nodes and add none, so the hot arrays are the same without them.

use lv_ir::{FrameId, Handle, NodeId, Op, OriginId, Record, Shown, Type};

use super::builder::Builder;

impl Builder<'_> {
    pub fn add_records(&mut self) {
        let listing = self.listing;
        if listing.records.is_empty() {
            return;
        }
        self.cold.records.reserve_exact(listing.records.len());
        self.cold.shown.reserve_exact(listing.records.iter().map(|raw| raw.operands as usize).sum());
        for (block, b) in self.blocks() {
            for raw in listing.records_of(block) {
                self.cold.records.push(Record {
                    handle: raw.handle,
                    before: self.function.blocks[b].first + raw.before,
                    frame: FrameId::NONE,
                    first: self.cold.shown.end(),
                    count: raw.operands,
                    piece: raw.piece,
                    kind: raw.kind,
                    is_imported: true,
                });
                for &value in listing.values_of(raw) {
                    let shown = if value == 0 { Shown::Absent } else { self.show(value) };
                    self.cold.shown.push(shown);
                }
            }
        }
        self.cold.imported_records.extend(self.cold.records.iter().map(|record| record.handle));
    }

    #[inline]
    fn show(&mut self, handle: Handle) -> Shown {
        match self.scratch.values.find(handle) {
            Ok(number) if (number as usize) < self.listing.instructions.len() => Shown::Node(NodeId(number)),
            Ok(number) => match self.function.nodes.get(number as usize) {
                Some(node) if node.op == Op::Literal => {
                    Shown::Literal(node.ty, self.function.details[node.detail].low)
                }
                Some(node) if matches!(node.op, Op::Undef | Op::Poison) => Shown::Absent,
                _ => Shown::Leaf(OriginId(number)),
            },
            Err(slot) => self.show_unused(slot, handle),
        }
    }

    /// A parameter or a constant that no instruction uses.
    fn show_unused(&mut self, slot: usize, handle: Handle) -> Shown {
        let raw = self.read_value(handle);
        match raw.op {
            Op::Literal => Shown::Literal(Type(raw.ty as u32), raw.promised.low),
            Op::Undef | Op::Poison => Shown::Absent,
            _ => {
                let origin = self.leaf_origin(handle, &raw);
                let origin = self.cold.origins.add(origin);
                self.scratch.values.insert(slot, handle, origin.0);
                Shown::Leaf(origin)
            }
        }
    }
}
