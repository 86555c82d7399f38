//! Blocks, their edges, and the rows that stand for their PHIs' entries.

use lv_ir::{
    Block, BlockId, BlockOrigin, BlockTraits, Edge, EdgeId, EdgeOrigin, Function, NodeId, Op, OriginId,
    SlotId,
};

use super::builder::Builder;
use super::raw::{RawBlock, RawInstruction, RawSuccessor};

/// A branch is predictable if one edge weighs more than so many times the other.
const PREDICTABLE: u64 = 99;
/// An edge is unlikely if a sibling weighs more than so many times as much.
const UNLIKELY: u64 = 1000;

impl Builder<'_> {
    /// Adds the blocks with all that they hold.
    pub fn add_blocks(&mut self) {
        let (listing, Function { operands, blocks, edges, .. }) = (self.listing, &mut *self.function);
        operands.reserve_exact(listing.operands.len());
        blocks.reserve_exact(listing.blocks.len());
        edges.reserve_exact(listing.successors.len());
        self.cold.edges.reserve_exact(listing.successors.len());
        self.cold.blocks.reserve_exact(listing.blocks.len());
        let handles = self.blocks().map(|(raw, _)| raw.handle);
        self.cold.imported_blocks.extend(handles);
        self.number_unreached();
        self.blocks().for_each(|(raw, b)| self.add_block(raw, b));
        self.cold.edges.iter_mut().zip(0..).for_each(|(origin, e)| origin.imported = EdgeId(e));
        self.function.index_edges();
        if self.function.phis != 0 {
            self.scratch.rows.clear();
            self.scratch.rows.resize(listing.blocks.len(), SlotId::NONE);
            self.blocks().for_each(|(raw, b)| self.add_rows(raw, b));
        }
    }

    /// Only in the unreached blocks, which come last, can an operand name an instruction that comes later.
    fn number_unreached(&mut self) {
        let listing = self.listing;
        let unreached =
            self.blocks().skip(self.order.reached).flat_map(|(raw, _)| listing.instructions_of(raw));
        for (raw, n) in unreached.clone().zip((listing.instructions.len() - unreached.count()) as u32..) {
            self.scratch.values.get_or_insert(raw.handle, n);
        }
    }

    fn add_block(&mut self, raw: &RawBlock, b: BlockId) {
        let (instructions, successors) = (self.listing.instructions_of(raw), self.listing.successors_of(raw));
        let (first, phis_before) = (self.function.nodes.end(), self.function.phis);
        instructions.iter().for_each(|instruction| self.add_instruction(instruction, b));
        let terminator = first + (instructions.len() as u32 - 1);
        let mut traits = raw.traits;
        traits.set(BlockTraits::UNREACHED, b.0 as usize >= self.order.reached);
        if let [x, y] = successors {
            let (light, heavy) = (x.weight.min(y.weight), x.weight.max(y.weight));
            traits.set(BlockTraits::PREDICTABLE, u64::from(heavy) > PREDICTABLE * u64::from(light));
        }
        self.function.blocks.push(Block {
            first,
            phis: self.function.phis - phis_before,
            terminator,
            first_edge: self.function.edges.end(),
            edges: successors.len() as u32,
            traits,
            ..Block::default()
        });
        let loop_id =
            if traits.contains(BlockTraits::LOOP_ID) { OriginId(terminator.0) } else { OriginId::NONE };
        self.cold.blocks.push(BlockOrigin { imported: b, loop_id });
        self.add_edges(&instructions[instructions.len() - 1], successors, b);
    }

    #[inline]
    fn add_edges(&mut self, terminator: &RawInstruction, successors: &[RawSuccessor], from: BlockId) {
        let heaviest = successors.iter().map(|successor| successor.weight).max().unwrap_or(0);
        for (successor, k) in successors.iter().zip(0..) {
            let to = BlockId(self.order.index_of[successor.block as usize]);
            let edge = Edge { from, to, row: SlotId(0), case: NodeId::NONE };
            let is_unlikely = UNLIKELY * u64::from(successor.weight) < heaviest.into();
            let origin = EdgeOrigin { is_unlikely, ..EdgeOrigin::new(k) };
            if terminator.op == Op::Switch && k != 0 {
                let case = self.value(self.listing.operands_of(terminator)[k as usize]);
                self.scratch.cases.push((self.case_key(case), Edge { case, ..edge }, origin));
            } else {
                self.function.edges.push(edge);
                self.cold.edges.push(origin);
            }
        }
        if terminator.op == Op::Switch {
            self.scratch.cases.sort_unstable_by_key(|case| case.0);
            self.function.edges.extend(self.scratch.cases.iter().map(|case| case.1));
            self.cold.edges.extend(self.scratch.cases.drain(..).map(|case| case.2));
        }
    }

    /// Turns the PHIs of block `b` into one row for each predecessor, in the order of the first PHI's entries.
    fn add_rows(&mut self, raw: &RawBlock, b: BlockId) {
        let (listing, block) = (self.listing, self.function.blocks[b]);
        if block.phis == 0 {
            return;
        }
        let start = self.function.operands.end();
        for (phi, column) in listing.instructions_of(raw).iter().zip(0..block.phis) {
            for entry in listing.operands_of(phi).chunks_exact(2) {
                let value = self.value(entry[0]);
                let row = &mut self.scratch.rows[self.order.index_of[entry[1]] as usize];
                let operands = &mut self.function.operands;
                if row.is_none() || *row < start {
                    *row = operands.end();
                    operands.extend(std::iter::repeat_n(value, block.phis as usize));
                }
                operands[*row + column] = value;
            }
        }
        let Function { edges, incoming, .. } = self.function;
        for &e in incoming.run(block.first_incoming, block.incoming) {
            edges[e].row = self.scratch.rows[edges[e].from.0 as usize];
        }
    }
}
