//! The schedule for constant propagation.
//!
//! Most values reach the bottom on their first visit and never matter again. So there are no use lists:
//! a node that is left above the bottom watches those of its operands that can still drop.

use lv_ir::{NONE, op};
use lv_rules::Work;
use lv_rules::state::{level, takes};

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Untouched,
    /// A taken edge enters it.
    Due,
    Visited,
}

#[derive(Default)]
pub struct Propagation {
    progress: Vec<Progress>,
    /// The block that the sweep has come to. One before it that falls due goes to `late`.
    cursor: u32,
    late: Vec<u32>,
    stale: Vec<u32>,
    first_watch: Vec<u32>,
    /// A watcher, and the next watch on the same node.
    watches: Vec<(u32, u32)>,
}

impl Propagation {
    #[inline(never)]
    pub fn run(&mut self, work: &mut Work) {
        let shape = work.shape;
        (0..shape.nodes).for_each(|n| work.start_cell(n));
        self.progress.clear();
        self.progress.resize(shape.blocks as usize, Progress::Untouched);
        self.progress[0] = Progress::Due;
        self.first_watch.clear();
        self.first_watch.resize(shape.instructions as usize, NONE);
        self.watches.clear();
        for b in 0..shape.blocks {
            self.cursor = b;
            if self.progress[b as usize] == Progress::Due {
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
    }

    fn visit(&mut self, work: &mut Work, b: u32) {
        self.progress[b as usize] = Progress::Visited;
        let block = work.blocks[b];
        for n in block.first..block.terminator {
            if work.cells[n].level == level::BOTTOM {
                continue;
            }
            self.update_value(work, n);
            if work.cells[n].level == level::BOTTOM {
                continue;
            }
            let node = work.nodes[n];
            (node.first..node.first + node.count).for_each(|slot| self.watch(work, work.operands[slot], n));
            if node.op == op::PHI {
                for position in block.first_incoming..block.first_incoming + block.incoming {
                    let row = work.edges[work.incoming[position]].row;
                    self.watch(work, work.operands[row + n - block.first], n);
                }
            }
        }
        self.update_exit(work, b);
        if work.flow[b].taken != takes::EVERY {
            self.watch(work, work.tested_by(b), block.terminator);
        }
    }

    fn watch(&mut self, work: &Work, watched: u32, watcher: u32) {
        if watched < work.shape.instructions && work.cells[watched].level != level::BOTTOM {
            let next = std::mem::replace(&mut self.first_watch[watched as usize], self.watches.len() as u32);
            self.watches.push((watcher, next));
        }
    }

    fn update(&mut self, work: &mut Work, n: u32) {
        let node = work.nodes[n];
        if node.op >= op::JUMP {
            self.update_exit(work, node.block);
        } else if work.cells[n].level != level::BOTTOM {
            self.update_value(work, n);
        }
    }

    #[inline]
    fn update_value(&mut self, work: &mut Work, n: u32) {
        if work.lower(n, work.transfer(n)) {
            let mut next = self.first_watch[n as usize];
            while let Some(&(watcher, after)) = self.watches.get(next as usize) {
                self.stale.push(watcher);
                next = after;
            }
        }
    }

    fn update_exit(&mut self, work: &mut Work, b: u32) {
        let taken = work.transfer_exit(b);
        let before = std::mem::replace(&mut work.flow[b].taken, taken);
        if taken == before {
            return;
        }
        let block = work.blocks[b];
        let edges = if taken == takes::EVERY {
            block.first_edge..block.first_edge + block.edges
        } else {
            taken..taken + 1
        };
        for e in edges.filter(|&e| e != before) {
            let to = work.edges[e].to;
            match self.progress[to as usize] {
                Progress::Untouched => {
                    self.progress[to as usize] = Progress::Due;
                    if to < self.cursor {
                        self.late.push(to);
                    }
                }
                Progress::Due => {}
                Progress::Visited => {
                    let target = work.blocks[to];
                    self.stale.extend(target.first..target.first + target.phis);
                }
            }
        }
    }
}
