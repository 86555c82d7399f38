//! Finds the instructions of a loop that have one value on every trip, and may run before it.

use lv_ir::{
    BlockId, CallTraits, Definition, Marks, NodeId, Op, Opcode, ScopesId, SymbolTraits, Table, Traits,
};
use lv_rules::Work;
use lv_rules::pointers::Pointer;

use super::{LoopForest, LoopId, TightLoops};
use crate::editor::Editor;

/// Each load is compared with each write of its loop, so with more than these only constant memory counts.
const MOST_WRITES: usize = 32;

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Invariants {
    marks: Table<NodeId, bool>,
    pointers: Table<NodeId, Pointer>,
    writes: Vec<NodeId>,
}

impl Invariants {
    /// Finds those in the first `blocks` of each of the `loops`, and counts them.
    pub fn find(&mut self, definition: &Definition, loops: &TightLoops, blocks: usize) -> u32 {
        let (function, forest) = (&definition.function, &loops.forest);
        let work = Work::with_pointers(function, &mut self.pointers);
        self.marks.reset(function.instructions(), false);
        let mut count = 0;
        for &l in &loops.chosen {
            self.writes.clear();
            let is_write = |&n: &NodeId| function.nodes[n].traits.contains(Traits::CLOBBERS);
            self.writes.extend(forest.instructions(function, l).filter(is_write));
            let search = Search { definition, forest, l, work: &work, writes: &self.writes };
            count += search.mark(&mut self.marks, blocks);
        }
        count
    }

    /// Whether the instruction `n` is one of them.
    pub fn has(&self, n: NodeId) -> bool {
        self.marks[n]
    }
}

/// Moves the invariant `n` to the end of block `b`, without what it promised inside its loop.
pub fn lift(editor: &mut Editor, n: NodeId, b: BlockId) {
    if editor.function.nodes[n].op == Op::Load {
        editor.forget_detail(n);
        let origin = editor.origin_mut(n);
        (origin.marks, origin.scopes) = (origin.marks | Marks::UNSCOPED, ScopesId::NONE);
    }
    editor.hoist(n, b);
}

/// One loop.
struct Search<'a> {
    definition: &'a Definition,
    forest: &'a LoopForest,
    l: LoopId,
    work: &'a Work<'a>,
    writes: &'a [NodeId],
}

impl Search<'_> {
    fn mark(&self, marks: &mut Table<NodeId, bool>, blocks: usize) -> u32 {
        let function = &self.definition.function;
        // Until something may leave, the first trip runs each block that no edge so far goes past.
        let (mut may_leave, mut farthest, mut count) = (false, BlockId::ENTRY, 0);
        for &b in self.forest.blocks(self.l).iter().take(blocks) {
            for n in function.blocks[b].instructions() {
                let is_fixed =
                    |&v: &NodeId| !self.forest.contains(self.l, function.nodes[v].block) || marks[v];
                if function.operands_of(&function.nodes[n]).iter().all(is_fixed)
                    && self.may_move(n, !may_leave && farthest <= b)
                {
                    marks[n] = true;
                    count += 1;
                }
                may_leave = may_leave || !self.goes_on(n);
            }
            for edge in function.edges_of(&function.blocks[b]) {
                may_leave |= edge.to <= b || !self.forest.contains(self.l, edge.to);
                farthest = farthest.max(edge.to);
            }
        }
        count
    }

    /// Whether what follows `n` is sure to run.
    fn goes_on(&self, n: NodeId) -> bool {
        let (node, cold) = (&self.definition.function.nodes[n], &self.definition.cold);
        let stopping = CallTraits::UNWINDS | CallTraits::MAY_NOT_RETURN | CallTraits::SPECIAL;
        !matches!(node.op, Op::Other | Op::Invoke | Op::Exit)
            || node.traits.contains(Traits::REMOVABLE)
            || cold.origin(n).opcode == Opcode::ScopeDeclaration
            || cold.call(n).is_some_and(|call| !call.has(stopping | CallTraits::HIDDEN_EFFECT))
    }

    /// `is_sure` tells whether it runs whenever the loop does.
    fn may_move(&self, n: NodeId, is_sure: bool) -> bool {
        let function = &self.definition.function;
        let node = &function.nodes[n];
        let divisor = || function.literal(function.operands_of(node)[1]).filter(|&bits| bits != 0);
        let may_trap = self.definition.header.traits.contains(SymbolTraits::FLOATS_TRAP);
        match node.op {
            Op::Phi | Op::Expect | Op::IsConstant => false,
            Op::Load => {
                self.work.has_free_accesses() && (is_sure || self.is_readable(n)) && self.is_unwritten(n)
            }
            Op::Udiv | Op::Urem => is_sure || divisor().is_some(),
            Op::Sdiv | Op::Srem => is_sure || divisor().is_some_and(|bits| bits != node.ty.greatest()),
            Op::Freeze => true,
            // A call that touches no memory may still have undefined behavior.
            op => {
                node.traits.contains(Traits::MERGEABLE | Traits::REMOVABLE)
                    && !node.traits.contains(Traits::UNIQUE)
                    && (is_sure || op != Op::Other || (node.traits.contains(Traits::PURE) && !may_trap))
            }
        }
    }

    fn is_readable(&self, load: NodeId) -> bool {
        let (read, alignment) = (self.work.target(load), self.definition.cold.origin(load).alignment);
        self.definition.is_readable(read.base, read.offset, read.size, alignment)
    }

    fn is_unwritten(&self, load: NodeId) -> bool {
        let (work, read) = (self.work, self.work.target(load));
        let may_change = |&w: &NodeId| match work.nodes[w].op {
            Op::Store | Op::Fill | Op::Lifetime => work.may_overlap(read, work.target(w)),
            _ => work.may_touch(w, read.object, true),
        };
        work.nodes[read.object].traits.contains(Traits::UNCHANGING)
            || (self.writes.len() <= MOST_WRITES && !self.writes.iter().any(may_change))
    }
}
