//! How often each call is thought to run.

use lv_ir::{BlockId, BlockTraits, CallTraits, Definition, FunctionTraits, Marks, NodeId, Op, Table};

use super::Oracle;
use super::search::Search;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Heat {
    /// It never returns.
    Dying,
    /// Only after an error, or rarely by a hint or a profile.
    Cold,
    /// Nothing is known.
    Ordinary,
    /// It is in a loop.
    InLoop,
    /// Often, by a profile.
    Hot,
}

/// The heat of one function's blocks.
#[derive(Default)]
pub struct Heats {
    blocks: Table<BlockId, Heat>,
    pending: Vec<BlockId>,
    search: Search,
}

impl Heats {
    /// A block is cold unless it runs without an exception and without an edge of negligible weight.
    pub fn find(&mut self, Definition { function, cold, .. }: &Definition) {
        let has_loops = function.traits.contains(FunctionTraits::HAS_LOOPS);
        if has_loops {
            self.search.run(function.blocks.count(), [0].into_iter(), |b, k| {
                function.edges_of(&function.blocks[BlockId(b)]).get(k as usize).map(|edge| edge.to.0)
            });
        }
        self.blocks.reset(function.blocks.count(), Heat::Cold);
        self.pending.push(BlockId::ENTRY);
        while let Some(b) = self.pending.pop() {
            let block = &function.blocks[b];
            if self.blocks[b] == Heat::Cold && !block.traits.contains(BlockTraits::PAD) {
                let is_in_loop = has_loops && self.search.is_in_cycle(b.0);
                self.blocks[b] = if is_in_loop { Heat::InLoop } else { Heat::Ordinary };
                let likely = block.outgoing().filter(|&e| !cold.edges[e].is_unlikely);
                self.pending.extend(likely.map(|e| function.edges[e].to));
            }
        }
    }

    /// The heat of the call `n`, in the function that was given last.
    pub fn of(&self, definition: &Definition, n: NodeId, oracle: &dyn Oracle) -> Heat {
        let Definition { function, cold, .. } = definition;
        let (node, call) = (&function.nodes[n], cold.call(n).expect("it is a call"));
        let is_last = |b| function.terminator_of(b).op == Op::Unreachable;
        let normal = || function.edges[function.blocks[node.block].first_edge].to;
        if call.has(CallTraits::NO_RETURN)
            && is_last(if node.op == Op::Invoke { normal() } else { node.block })
        {
            return Heat::Dying;
        }
        match is_hot(definition, n, oracle) {
            Some(true) => Heat::Hot,
            None if !call.has(CallTraits::COLD) && !is_last(node.block) => self.blocks[node.block],
            _ => Heat::Cold,
        }
    }
}

/// A profile counts a call for all its copies together, so a copy is no hotter than the call that it came in by.
fn is_hot(Definition { cold, .. }: &Definition, n: NodeId, oracle: &dyn Oracle) -> Option<bool> {
    let origin = Some(cold.origin(n)).filter(|origin| !origin.marks.contains(Marks::MADE))?;
    let own = oracle.is_hot(origin.handle);
    if origin.frame.is_none() || own == Some(false) {
        return own;
    }
    oracle.is_hot(cold.frames[origin.frame].call).and_then(|is_hot| if is_hot { own } else { Some(false) })
}
