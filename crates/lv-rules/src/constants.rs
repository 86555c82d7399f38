//! Sparse conditional constant propagation: the least fixed point of a monotone lattice.
//!
//! A schedule starts at the entry, evaluates the nodes of each block that a taken edge enters, and
//! evaluates a node again whenever an operand drops or, for a PHI, another edge is taken. Nothing here is
//! sound until nothing changes.

use lv_ir::{BlockId, EdgeId, FunctionTraits, NodeId, Op, Stages, Traits, Word};

use crate::integer::{fold, ones};
use crate::state::{Cell, Level, Work, limit, takes};

fn at_level(level: Level) -> Cell {
    Cell { level, round: 0, bits: 0 }
}

fn constant(bits: Word, round: u32) -> Cell {
    Cell { level: Level::Constant, round, bits }
}

fn meet(a: Cell, b: Cell) -> Cell {
    if a.level == Level::Top {
        return b;
    }
    if b.level == Level::Top || (a.level == b.level && a.bits == b.bits) {
        a
    } else {
        at_level(Level::Bottom)
    }
}

/// Whether this operand alone decides the result.
fn absorbs(operation: Op, width: u32, operand: Cell) -> bool {
    let absorbing = if operation == Op::Or { ones(width) } else { 0 };
    matches!(operation, Op::Mul | Op::And | Op::Or)
        && operand.level == Level::Constant
        && operand.bits == absorbing
}

impl Work<'_> {
    /// Whether the request has any of `stages`.
    #[inline]
    pub fn wants(&self, stages: Stages) -> bool {
        self.request.stages.intersects(stages)
    }

    /// Whether the request has any of `stages`, at the full level.
    #[inline]
    pub fn wants_full(&self, stages: Stages) -> bool {
        self.request.full != 0 && self.wants(stages)
    }

    /// Whether this stage runs. Numbering finds the same constants if it may drop edges, meets no loop and
    /// waits at each join.
    #[inline]
    pub fn needs_constants(&self) -> bool {
        self.wants(Stages::FOLD)
            && (!self.wants_full(Stages::CFG)
                || self.is_large()
                || self.shape.traits.contains(FunctionTraits::HAS_LOOPS))
    }

    /// Whether instruction `n`, which is no terminator, could ever be a constant here.
    #[inline]
    fn may_fold(&self, n: NodeId) -> bool {
        let node = self.nodes[n];
        if !node.ty.is_integer() || node.traits.contains(Traits::PINNED) {
            return false;
        }
        if self.request.full == 0 {
            return node.op.is_operator() && !node.traits.contains(Traits::FLAGGED);
        }
        node.op.is_arithmetic() || node.op == Op::Select || node.op == Op::Phi
    }

    /// Where node `n` starts: at the top of the lattice, or at once where it belongs.
    #[inline]
    pub fn first_cell(&self, n: NodeId) -> Cell {
        let node = self.nodes[n];
        if self.is_integer_literal(n) {
            return constant(self.details[node.detail].low, 0);
        }
        at_level(if self.may_fold(n) { Level::Top } else { Level::Bottom })
    }

    #[inline]
    fn is_integer_literal(&self, v: NodeId) -> bool {
        self.nodes[v].op == Op::Literal && self.nodes[v].ty.is_integer()
    }

    /// Whether node `n` ends at the bottom wherever it is evaluated, by a look at a few operands above it.
    /// A schedule may start it there.
    pub fn surely_varies(&self, n: NodeId) -> bool {
        let mut v = n;
        let mut steps = 0;
        while self.may_fold(v) && steps < limit::CONDITION {
            let node = self.nodes[v];
            if node.op == Op::Phi || node.op == Op::Select {
                return false;
            }
            let x = self.operands[node.first];
            let y = self.operands[node.first + (node.count - 1).min(1)];
            let takes_y = self.is_integer_literal(x) || !(self.is_integer_literal(y) || self.may_fold(y));
            let other = if takes_y { x } else { y };
            let bits = self.details[self.nodes[other].detail].low;
            let may_absorb = matches!(node.op, Op::Mul | Op::And | Op::Or)
                && (self.may_fold(other)
                    || (self.is_integer_literal(other)
                        && absorbs(node.op, node.ty.width(), constant(bits, 0))));
            if may_absorb {
                return false;
            }
            v = if takes_y { y } else { x };
            steps += 1;
        }
        !self.may_fold(v) && !self.is_integer_literal(v)
    }

    /// Whether the source of edge `e` takes it.
    #[inline]
    pub fn is_taken(&self, e: EdgeId) -> bool {
        let taken = self.flow[self.edges[e].from].taken;
        taken == takes::EVERY || taken == e
    }

    fn transfer_phi(&self, n: NodeId) -> Cell {
        let block = self.blocks[self.nodes[n].block];
        if block.incoming > limit::INCOMING {
            return at_level(Level::Bottom);
        }
        let mut cell = at_level(Level::Top);
        for k in 0..block.incoming {
            let e = self.incoming[block.first_incoming + k];
            if self.is_taken(e) {
                cell = meet(cell, self.cells[self.operands[self.edges[e].row + (n - block.first)]]);
            }
        }
        cell
    }

    /// What its operands make of instruction `n`, which is not at the bottom. Writes nothing.
    pub fn transfer(&self, n: NodeId) -> Cell {
        let node = self.nodes[n];
        if node.op == Op::Phi {
            return self.transfer_phi(n);
        }
        let first = self.operands[node.first];
        let a = self.cells[first];
        let b = self.cells[self.operands[node.first + (node.count - 1).min(1)]];
        let c = self.cells[self.operands[node.first + (node.count - 1).min(2)]];
        if node.op == Op::Select && a.level != Level::Top {
            let chosen = if a.bits != 0 { b } else { c };
            return if a.level == Level::Constant { chosen } else { meet(b, c) };
        }
        if a.level == Level::Top || b.level == Level::Top || c.level == Level::Top {
            return at_level(Level::Top);
        }
        if a.level == Level::Bottom || b.level == Level::Bottom || c.level == Level::Bottom {
            let decisive = if a.level == Level::Constant { a } else { b };
            let decided = self.request.full != 0 && absorbs(node.op, node.ty.width(), decisive);
            return if decided { decisive } else { at_level(Level::Bottom) };
        }
        let folded = fold(node.op, self.nodes[first].ty.width(), node.ty.width(), a.bits, b.bits, c.bits);
        let round = if self.request.full != 0 { 0 } else { a.round.max(b.round) + 1 };
        if folded.defined && round <= self.request.fold_rounds {
            constant(folded.bits, round)
        } else {
            at_level(Level::Bottom)
        }
    }

    /// Lowers node `n` to meet `cell`, and tells whether it dropped.
    #[inline]
    pub fn lower(&mut self, n: NodeId, cell: Cell) -> bool {
        let old = self.cells[n];
        let new = meet(old, cell);
        self.cells[n] = new;
        new.level != old.level
    }

    /// The edges that the running block `b` takes, given the cells. Writes nothing.
    #[inline]
    pub fn transfer_exit(&self, b: BlockId) -> EdgeId {
        let tested = self.tested_by(b);
        if tested.is_none() || self.request.full == 0 {
            return takes::EVERY;
        }
        let cell = self.cells[tested];
        match cell.level {
            Level::Top => takes::NOTHING,
            Level::Constant => self.edge_for(b, cell.bits),
            _ => takes::EVERY,
        }
    }
}
