//! Unrolls whole the short loops whose trips are few and known, which also frees small arrays for promotion.
//!
//! Copies of the trips that go round again stand at the start of the header. The loop's own blocks are left as the last
//! trip, so nothing behind them changes.

use lv_ir::{
    BlockId, BlockTraits, Definition, EdgeId, Function, FunctionTraits, Marks, NodeId, Op, OriginId, Shown,
    Table, Word, span,
};

use super::forest::only;
use super::{LoopForest, LoopId, TightLoops, may_copy};
use crate::editor::Editor;
use crate::evaluate::evaluate;

const MOST_TRIPS: u32 = 16;
/// The most instructions that the copies of one loop may have, apart from those that become constants.
const MOST_COPIED: u32 = 160;

/// A loop whose blocks follow each other, with one way in and one way out.
#[derive(Clone, Copy)]
struct Chain {
    l: LoopId,
    entry: EdgeId,
    back: EdgeId,
    exit: EdgeId,
    /// How often the edge back is taken.
    trips: u32,
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Unroller {
    loops: TightLoops,
    chains: Vec<Chain>,
    trip: Trip,
    /// What each value of a loop is in the trip that is being copied.
    copies: Table<NodeId, NodeId>,
    list: Vec<NodeId>,
}

impl Unroller {
    /// Unrolls the innermost loops of `definition`, and counts them.
    pub fn run(&mut self, editor: &mut Editor, definition: &mut Definition) -> u32 {
        let Self { loops, chains, trip, .. } = self;
        let forbidding =
            FunctionTraits::KEEP_BRANCHES | FunctionTraits::CONVERGENT | FunctionTraits::REFUSES_POISON;
        chains.clear();
        let note = |forest: &LoopForest, l| {
            let chain =
                chain(definition, forest, l).and_then(|it| trip.count(&definition.function, forest, it));
            chain.map(|it| chains.push(it)).is_some()
        };
        if definition.function.traits.intersects(forbidding) || !loops.find(definition, note) {
            return 0;
        }
        let Definition { function, cold, .. } = &mut *definition;
        editor.open(function, cold);
        self.copies.clear();
        self.copies.extend(function.nodes.ids());
        let records = editor.cold.records.len();
        for k in 0..self.chains.len() {
            self.unroll(editor, function, self.chains[k], records);
        }
        editor.drop_unreached();
        editor.close(definition);
        self.chains.len() as u32
    }

    /// The function had so many debug `records`, which are in order.
    fn unroll(&mut self, editor: &mut Editor, function: &Function, chain: Chain, records: usize) {
        let Self { loops: TightLoops { forest, .. }, trip, copies, list, .. } = self;
        let (header, block) = (forest[chain.l].header, &function.blocks[forest[chain.l].header]);
        let phis = span(block.first, block.phis);
        let mut last = phis.clone().next_back().unwrap_or(NodeId::NONE);
        for number in 0..=chain.trips {
            let row = function.row_of(&function.edges[if number == 0 { chain.entry } else { chain.back }]);
            list.extend(row.iter().map(|&v| copies[v]));
            phis.clone().zip(list.drain(..)).for_each(|(phi, value)| copies[phi] = value);
            if number == chain.trips {
                break;
            }
            trip.run(function, forest, chain, row);
            for n in forest.instructions(function, chain.l).filter(|&n| function.nodes[n].op != Op::Phi) {
                last = copy_records(editor, records, n, (header, last), copies);
                let node = &function.nodes[n];
                if let Some(bits) = trip.values[n] {
                    copies[n] = editor.add_literal(node.ty, bits);
                } else if !node.op.is_terminator() {
                    copies[n] =
                        editor.add_copy(n, header, function.operands_of(node).iter().map(|&v| copies[v]));
                    editor.insert_after(std::mem::replace(&mut last, copies[n]), copies[n]);
                }
            }
        }
        phis.for_each(|phi| editor.replace(phi, copies[phi]));
        // The next loop may use this one's values, which are those of the last trip.
        forest.instructions(function, chain.l).for_each(|n| copies[n] = n);
        trip.forget(function, forest, chain);

        let tester = function.edges[chain.exit].from;
        function.blocks[tester].outgoing().filter(|&e| e != chain.exit).for_each(|e| editor.remove_edge(e));
        editor.set_terminator(tester, Op::Jump, NodeId::NONE);
        editor.set_loop_id(tester, OriginId::NONE);
    }
}

/// Repeats the records that stand before `n`, behind `last` in `block`. Gives the new last.
fn copy_records(
    editor: &mut Editor,
    records: usize,
    n: NodeId,
    (block, last): (BlockId, NodeId),
    copies: &Table<NodeId, NodeId>,
) -> NodeId {
    let [start, end] =
        [n, n + 1].map(|it| editor.cold.records[..records].partition_point(|record| record.before < it));
    if start == end {
        return last;
    }
    let anchor = editor.add_anchor(block);
    editor.insert_after(last, anchor);
    editor.repeat_records(start..end, anchor, |_, shown| match shown {
        Shown::Node(v) => Shown::Node(copies[v]),
        // It is made of the values of the last trip.
        Shown::Ghost(_) => Shown::Absent,
        _ => shown,
    });
    anchor
}

/// Loop `l`, if it has that form and may be copied.
fn chain(definition: &Definition, forest: &LoopForest, l: LoopId) -> Option<Chain> {
    let Definition { function, cold, .. } = definition;
    let (entry, back) = (only(forest.entries(function, l))?, only(forest.back_edges(function, l))?);
    let blocks = || forest.blocks(l).iter().map(|&b| &function.blocks[b]);
    let exit =
        only(blocks().flat_map(|it| it.outgoing()).filter(|&e| !forest.contains(l, function.edges[e].to)))?;
    let is_ruled = |id: OriginId| id.is_some() && cold.origins[id].marks.contains(Marks::RULES_UNROLLING);
    let is_link = |&b: &BlockId| {
        let (block, end) =
            (&function.blocks[b], if b == function.edges[exit].from { Op::Branch } else { Op::Jump });
        function.nodes[block.terminator].op == end
            && !block.traits.contains(BlockTraits::ADDRESS_TAKEN)
            && !is_ruled(cold.blocks[b].loop_id)
            && (b == forest[l].header || (block.incoming, block.phis) == (1, 0))
    };
    (forest.blocks(l).iter().all(is_link)
        && forest.instructions(function, l).all(|n| may_copy(definition, n)))
    .then_some(Chain { l, entry, back, exit, trips: 0 })
}

/// The integers that are known in one trip of a loop. Between loops, none is.
#[derive(Default)]
struct Trip {
    values: Table<NodeId, Option<Word>>,
    arguments: Vec<Option<Word>>,
}

impl Trip {
    fn of(&self, function: &Function, v: NodeId) -> Option<Word> {
        function.literal(v).or_else(|| *self.values.get(v.0 as usize)?)
    }

    /// Goes through the trip that starts with the arguments in `row`, and counts the instructions that stay.
    fn run(&mut self, function: &Function, forest: &LoopForest, chain: Chain, row: &[NodeId]) -> u32 {
        let mut arguments = std::mem::take(&mut self.arguments);
        arguments.extend(row.iter().map(|&v| self.of(function, v)));
        let count = self.values.len().max(function.instructions() as usize);
        self.values.resize(count, None);
        let (mut instructions, mut left) = (forest.instructions(function, chain.l), 0);
        arguments.drain(..).zip(instructions.by_ref()).for_each(|(value, phi)| self.values[phi] = value);
        for n in instructions.filter(|&n| !function.nodes[n].op.is_terminator()) {
            self.values[n] = evaluate(function, &function.nodes[n], |v| self.of(function, v));
            left += u32::from(self.values[n].is_none());
        }
        self.arguments = arguments;
        left
    }

    fn forget(&mut self, function: &Function, forest: &LoopForest, chain: Chain) {
        let count = self.values.count();
        forest.instructions(function, chain.l).filter(|n| n.0 < count).for_each(|n| self.values[n] = None);
    }

    /// `chain` with its trips, unless those are unknown or too many.
    fn count(&mut self, function: &Function, forest: &LoopForest, chain: Chain) -> Option<Chain> {
        let tester = &function.blocks[function.edges[chain.exit].from];
        let (test, leaves_if) =
            (function.operands[function.nodes[tester.terminator].first], chain.exit == tester.first_edge);
        let (mut trips, mut copied) = (0, 0);
        let ends = loop {
            let row = function.row_of(&function.edges[if trips == 0 { chain.entry } else { chain.back }]);
            copied += self.run(function, forest, chain, row);
            match self.of(function, test) {
                Some(bit) if (bit != 0) == leaves_if => break true,
                Some(_) if trips < MOST_TRIPS && copied <= MOST_COPIED => trips += 1,
                _ => break false,
            }
        };
        self.forget(function, forest, chain);
        ends.then_some(Chain { trips, ..chain })
    }
}
