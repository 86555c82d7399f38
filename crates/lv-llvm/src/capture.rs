//! The snapshot: one LLVM function as an [`lv_ir::Function`], with the handles that lead back.
//!
//! Capturing only reads, so many threads may each capture a function of one module.

mod calls;
mod instructions;
mod map;
mod nodes;
mod order;
mod raw;

use std::collections::HashMap;

use lv_ir::{
    Block, BlockId, BlockTraits, Edge, EdgeId, Function, FunctionTraits, MAX_NODES, Node, NodeId, SlotId,
    Stages, Table,
};

pub use calls::intrinsic_of;
use instructions::opcode;
use nodes::Builder;
pub use raw::{Definition, Handle};
use raw::{Listing, RawBlock};

/// The LLVM objects behind a snapshot's indices.
#[derive(Clone, Default)]
pub struct Handles {
    /// A literal may have none, and then has 0.
    pub values: Table<NodeId, Handle>,
    pub blocks: Table<BlockId, Handle>,
    /// Which successor of its terminator each edge is.
    pub successors: Table<EdgeId, u32>,
}

/// A function is past our size limit.
#[derive(Debug)]
pub struct TooLarge;

/// Captures one function after another, and keeps its memory between them.
#[derive(Default)]
pub struct Capturer {
    reader: raw::Reader,
    order: order::BlockOrder,
    names: Names,
    /// By block: the row of its edges into the block whose PHIs are being read.
    rows: Vec<SlotId>,
    cases: Vec<(u64, Edge, u32)>,
}

/// What turns addresses into numbers.
#[derive(Default)]
struct Names {
    values: map::HandleMap,
    /// Types, masks and attribute lists, numbered in the order in which the function mentions them.
    keys: map::HandleMap,
    index_paths: HashMap<Vec<u32>, u32>,
    calls: calls::CallCache,
    /// The nodes that are no instructions, until all of those are there.
    leaves: Vec<(Node, Handle)>,
}

impl Capturer {
    /// Must come before the first capture, and again after any change to the module.
    pub fn start_run(&mut self) {
        self.names.calls.forget();
        self.reader.forget();
    }

    pub fn capture(
        &mut self,
        definition: Definition,
        stages: Stages,
        function: &mut Function,
        handles: &mut Handles,
    ) -> Result<(), TooLarge> {
        let listing = self.reader.read(definition, !Stages::PIPELINE.contains(stages));
        if listing.instructions.len() + listing.operands.len() + listing.successors.len() > MAX_NODES {
            return Err(TooLarge);
        }
        self.order.compute(&listing);
        let blocks = || self.order.order.iter().map(|&position| &listing.blocks[position as usize]);
        let mut builder =
            Builder::new(&listing, blocks().skip(self.order.reached), &mut self.names, function, handles);
        for (raw, b) in blocks().zip((0..).map(BlockId)) {
            add_block(&mut builder, raw, b, &self.order.index_of, &mut self.cases);
        }
        builder.function.index_edges();
        if builder.function.phis != 0 {
            self.rows.clear();
            self.rows.resize(listing.blocks.len(), SlotId::NONE);
            for (raw, b) in blocks().zip((0..).map(BlockId)) {
                add_rows(&mut builder, raw, b, &self.order.index_of, &mut self.rows);
            }
        }
        let flags = builder.flags_seen;
        builder.finish();
        function
            .blocks
            .iter_mut()
            .skip(self.order.reached)
            .for_each(|block| block.traits |= BlockTraits::UNREACHED);
        restrict(function, &listing, flags);
        Ok(())
    }
}

fn block_traits_of(raw: &RawBlock) -> BlockTraits {
    let bit = |flag, bit| if raw.flags & flag == 0 { BlockTraits::empty() } else { bit };
    let [light, heavy] = [raw.weights[0].min(raw.weights[1]), raw.weights[0].max(raw.weights[1])];
    let predictable = u64::from(heavy) > 99 * u64::from(light);
    bit(raw::block::ADDRESS_TAKEN, BlockTraits::ADDRESS_TAKEN)
        | bit(raw::block::IS_PAD, BlockTraits::PAD)
        | bit(raw::block::HAS_LOOP_ID, BlockTraits::LOOP_ID)
        | bit(raw::block::HAS_OTHER_METADATA, BlockTraits::WEIGHTED)
        | if predictable { BlockTraits::PREDICTABLE } else { BlockTraits::empty() }
}

fn add_block(
    builder: &mut Builder,
    raw: &RawBlock,
    b: BlockId,
    index_of: &[u32],
    cases: &mut Vec<(u64, Edge, u32)>,
) {
    let listing = builder.listing;
    let Some((last, body)) = listing.instructions_of(raw).split_last() else { return };
    let first = NodeId(builder.function.instructions());
    let phis_before = builder.function.phis;
    for instruction in body {
        builder.add_instruction(instruction, b);
    }
    let (terminator, successors) = (first + body.len() as u32, listing.successors_of(raw));
    builder.add_terminator(last, b, successors.len());
    builder.handles.blocks.push(raw.handle);
    builder.function.blocks.push(Block {
        first,
        phis: builder.function.phis - phis_before,
        terminator,
        first_edge: builder.function.edges.end(),
        edges: successors.len() as u32,
        traits: block_traits_of(raw),
        ..Block::default()
    });

    let edge_to = |number: u32| Edge {
        from: b,
        to: BlockId(index_of[number as usize]),
        row: SlotId(0),
        case: NodeId::NONE,
    };
    let plain = if last.opcode == opcode::SWITCH { &successors[..1] } else { successors };
    builder.function.edges.extend(plain.iter().map(|&number| edge_to(number)));
    builder.handles.successors.extend(0..plain.len() as u32);
    if last.opcode == opcode::SWITCH {
        for ((&value, &number), successor) in
            listing.operands_of(last).iter().zip(successors).zip(0..).skip(1)
        {
            let case = builder.value(value);
            cases.push((builder.case_key(case), Edge { case, ..edge_to(number) }, successor));
        }
        cases.sort_unstable_by_key(|case| case.0);
        for (_, edge, successor) in cases.drain(..) {
            builder.function.edges.push(edge);
            builder.handles.successors.push(successor);
        }
    }
}

/// Turns the PHIs of block `b` into one row for each predecessor, in the order of the first PHI's entries.
fn add_rows(builder: &mut Builder, raw: &RawBlock, b: BlockId, index_of: &[u32], rows: &mut [SlotId]) {
    let (listing, block) = (builder.listing, builder.function.blocks[b]);
    if block.phis == 0 {
        return;
    }
    let start = builder.function.operands.end();
    for (phi, column) in listing.instructions_of(raw).iter().zip(0..block.phis) {
        for entry in listing.operands_of(phi).chunks_exact(2) {
            let (value, row) = (builder.value(entry[0]), &mut rows[index_of[entry[1]] as usize]);
            let operands = &mut builder.function.operands;
            if row.is_none() || *row < start {
                *row = operands.end();
                operands.extend(std::iter::repeat_n(value, block.phis as usize));
            }
            operands[*row + column] = value;
        }
    }
    let Function { edges, incoming, .. } = builder.function;
    for &e in incoming.run(block.first_incoming, block.incoming) {
        edges[e].row = rows[edges[e].from.0 as usize];
    }
}

/// Withholds the edits that something in the function makes unsafe. `flags` are its instructions'.
fn restrict(function: &mut Function, listing: &Listing, flags: u32) {
    // Tokens tie blocks together, as funclets, convergence regions and coroutines do.
    let has_tokens = flags & raw::instruction::IS_TOKEN != 0;
    if has_tokens || listing.flags & raw::function::IS_PRESPLIT_COROUTINE != 0 {
        function.traits |= FunctionTraits::FIXED_FLOW;
    }
    if listing.flags & raw::function::IS_INSTRUMENTED != 0 || flags & raw::instruction::IS_UNSELECTABLE != 0 {
        function.traits |= FunctionTraits::KEEP_BRANCHES;
    }
    if listing.flags & (raw::function::HAS_CHECKED_ACCESSES | raw::function::CATCHES_FAULTS) != 0 {
        function.traits |= FunctionTraits::KEEP_ACCESSES;
    }
    if listing.flags & raw::function::IS_BIG_ENDIAN != 0 {
        function.traits |= FunctionTraits::BIG_ENDIAN;
    }
    if listing.flags & raw::function::NULL_IS_VALID != 0 {
        function.traits |= FunctionTraits::NULL_IS_VALID;
    }
    if flags & (raw::instruction::IS_TOKEN | raw::instruction::IS_UNSELECTABLE) != 0 {
        function.traits |= FunctionTraits::REFUSES_POISON;
        if function.blocks.iter().any(|block| block.traits.contains(BlockTraits::ADDRESS_TAKEN)) {
            function.keep_every_block();
        }
    }
}
