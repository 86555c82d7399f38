//! The schedule for constant propagation.
//!
//! Most values reach the bottom on their first visit and never matter again. So there are no use lists:
//! a node that is left above the bottom watches those of its operands that can still drop.

use lv_ir::{BlockId, NodeId, Op, Table, span};
use lv_rules::Work;
use lv_rules::state::{Level, takes};

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Untouched,
    /// A taken edge enters it.
    Due,
    Visited,
}

#[derive(Default)]
pub struct Propagation {
    progress: Table<BlockId, Progress>,
    /// The block that the sweep has come to. One before it that falls due goes to `late`.
    cursor: BlockId,
    late: Vec<BlockId>,
    stale: Vec<NodeId>,
    /// The instructions that have been constants at some point.
    constants: Vec<NodeId>,
    first_watch: Table<NodeId, u32>,
    /// A watcher, and the next watch on the same node.
    watches: Vec<(NodeId, u32)>,
}

impl Propagation {
    #[inline(never)]
    pub fn run(&mut self, work: &mut Work) {
        let shape = work.shape;
        (0..shape.nodes).map(NodeId).for_each(|n| work.cells[n] = work.first_cell(n));
        self.progress.reset(shape.blocks, Progress::Untouched);
        self.progress[BlockId::ENTRY] = Progress::Due;
        self.first_watch.reset(shape.instructions, u32::MAX);
        self.watches.clear();
        for b in (0..shape.blocks).map(BlockId) {
            self.cursor = b;
            if self.progress[b] == Progress::Due {
                self.visit(work, b);
            }
            loop {
                if let Some(n) = self.stale.pop() {
                    self.update(work, n);
                } else if let Some(b) = self.late.pop() {
                    self.visit(work, b);
                } else {
                    break;
                }
            }
        }
        self.constants.retain(|&n| work.cells[n].level == Level::Constant);
        self.constants.drain(..).for_each(|n| work.adopt_constant(n));
    }

    fn visit(&mut self, work: &mut Work, b: BlockId) {
        self.progress[b] = Progress::Visited;
        let block = work.blocks[b];
        for n in block.body() {
            if work.cells[n].level == Level::Bottom {
                continue;
            }
            self.update_value(work, n);
            if work.cells[n].level == Level::Bottom {
                continue;
            }
            let node = work.nodes[n];
            span(node.first, node.count).for_each(|slot| self.watch(work, work.operands[slot], n));
            if node.op == Op::Phi {
                for position in block.first_incoming..block.first_incoming + block.incoming {
                    let row = work.edges[work.incoming[position]].row;
                    self.watch(work, work.operands[row + (n - block.first)], n);
                }
            }
        }
        self.update_exit(work, b);
        if work.flow[b].taken != takes::EVERY {
            self.watch(work, work.tested_by(b), block.terminator);
        }
    }

    fn watch(&mut self, work: &Work, watched: NodeId, watcher: NodeId) {
        if work.is_instruction(watched) && work.cells[watched].level != Level::Bottom {
            let next = std::mem::replace(&mut self.first_watch[watched], self.watches.len() as u32);
            self.watches.push((watcher, next));
        }
    }

    fn update(&mut self, work: &mut Work, n: NodeId) {
        let node = work.nodes[n];
        if node.op.is_terminator() {
            self.update_exit(work, node.block);
        } else if work.cells[n].level != Level::Bottom {
            self.update_value(work, n);
        }
    }

    #[inline]
    fn update_value(&mut self, work: &mut Work, n: NodeId) {
        if work.lower(n, work.transfer(n)) {
            if work.cells[n].level == Level::Constant {
                self.constants.push(n);
            }
            let mut next = self.first_watch[n];
            while let Some(&(watcher, after)) = self.watches.get(next as usize) {
                self.stale.push(watcher);
                next = after;
            }
        }
    }

    fn update_exit(&mut self, work: &mut Work, b: BlockId) {
        let taken = work.transfer_exit(b);
        let before = std::mem::replace(&mut work.flow[b].taken, taken);
        if taken == before {
            return;
        }
        let block = work.blocks[b];
        let edges = if taken == takes::EVERY { span(block.first_edge, block.edges) } else { span(taken, 1) };
        for e in edges.filter(|&e| e != before) {
            let to = work.edges[e].to;
            match self.progress[to] {
                Progress::Untouched => {
                    self.progress[to] = Progress::Due;
                    if to < self.cursor {
                        self.late.push(to);
                    }
                }
                Progress::Due => {}
                Progress::Visited => {
                    let target = work.blocks[to];
                    self.stale.extend(span(target.first, target.phis));
                }
            }
        }
    }
}
