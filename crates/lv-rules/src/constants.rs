//! Sparse conditional constant propagation: the least fixed point of a monotone lattice.
//!
//! A schedule starts at the entry, evaluates the nodes of each block that a taken edge enters, and
//! evaluates a node again whenever an operand drops or, for a PHI, another edge is taken. Nothing here is
//! sound until nothing changes.

use lv_ir::op;
use lv_ir::records::{NONE, Word, function_traits, stage, traits};

use crate::integer::{fold, is_integer, ones};
use crate::state::{Cell, Work, level, limit, takes};

fn at_level(level: u32) -> Cell {
    Cell { level, round: 0, bits: 0 }
}

fn constant(bits: Word, round: u32) -> Cell {
    Cell { level: level::CONSTANT, round, bits }
}

fn meet(a: Cell, b: Cell) -> Cell {
    if a.level == level::TOP {
        return b;
    }
    if b.level == level::TOP || (a.level == b.level && a.bits == b.bits) {
        a
    } else {
        at_level(level::BOTTOM)
    }
}

/// Whether this operand alone decides the result.
fn absorbs(operation: u32, width: u32, operand: Cell) -> bool {
    let absorbing = if operation == op::OR { ones(width) } else { 0 };
    matches!(operation, op::MUL | op::AND | op::OR)
        && operand.level == level::CONSTANT
        && operand.bits == absorbing
}

impl Work<'_> {
    /// Whether the request has any of the stages in `bits`.
    #[inline]
    pub fn wants(&self, bits: u32) -> bool {
        self.request.stages & bits != 0
    }

    /// Whether the request has any of the stages in `bits`, at the full level.
    #[inline]
    pub fn wants_full(&self, bits: u32) -> bool {
        self.request.full != 0 && self.wants(bits)
    }

    /// Whether this stage runs. Numbering finds the same constants if it may drop edges and meets no loop.
    #[inline]
    pub fn needs_constants(&self) -> bool {
        self.wants(stage::FOLD)
            && (!self.wants_full(stage::CFG) || self.shape.traits & function_traits::HAS_LOOPS != 0)
    }

    /// Whether instruction `n`, which is no terminator, could ever be a constant here.
    #[inline]
    fn may_fold(&self, n: u32) -> bool {
        let node = self.nodes[n];
        if !is_integer(node.ty) || node.traits & traits::PINNED != 0 {
            return false;
        }
        if self.request.full == 0 {
            return node.op >= op::ADD && node.op <= op::SGE && node.traits & traits::FLAGGED == 0;
        }
        (node.op >= op::ADD && node.op <= op::IS_CONSTANT) || node.op == op::SELECT || node.op == op::PHI
    }

    /// Puts node `n` at the top of the lattice, or at once where it belongs.
    #[inline]
    pub fn start_cell(&mut self, n: u32) {
        let node = self.nodes[n];
        let mut cell = at_level(if self.may_fold(n) { level::TOP } else { level::BOTTOM });
        if node.op == op::LITERAL && is_integer(node.ty) {
            cell = constant(self.ranges[node.range].low, 0);
        }
        self.cells[n] = cell;
    }

    /// Whether the source of edge `e` takes it.
    #[inline]
    pub fn is_taken(&self, e: u32) -> bool {
        let taken = self.flow[self.edges[e].from].taken;
        taken == takes::EVERY || taken == e
    }

    fn transfer_phi(&self, n: u32) -> Cell {
        let block = self.blocks[self.nodes[n].block];
        if block.incoming > limit::INCOMING {
            return at_level(level::BOTTOM);
        }
        let mut cell = at_level(level::TOP);
        for k in 0..block.incoming {
            let e = self.incoming[block.first_incoming + k];
            if self.is_taken(e) {
                cell = meet(cell, self.cells[self.operands[self.edges[e].row + n - block.first]]);
            }
        }
        cell
    }

    /// What its operands make of instruction `n`, which is not at the bottom. Writes nothing.
    pub fn transfer(&self, n: u32) -> Cell {
        let node = self.nodes[n];
        if node.op == op::PHI {
            return self.transfer_phi(n);
        }
        let first = self.operands[node.first];
        let a = self.cells[first];
        let b = self.cells[self.operands[node.first + (node.count - 1).min(1)]];
        let c = self.cells[self.operands[node.first + (node.count - 1).min(2)]];
        if node.op == op::SELECT && a.level != level::TOP {
            let chosen = if a.bits != 0 { b } else { c };
            return if a.level == level::CONSTANT { chosen } else { meet(b, c) };
        }
        if a.level == level::TOP || b.level == level::TOP || c.level == level::TOP {
            return at_level(level::TOP);
        }
        if a.level == level::BOTTOM || b.level == level::BOTTOM || c.level == level::BOTTOM {
            let decisive = if a.level == level::CONSTANT { a } else { b };
            let decided = self.request.full != 0 && absorbs(node.op, node.ty, decisive);
            return if decided { decisive } else { at_level(level::BOTTOM) };
        }
        let folded = fold(node.op, self.nodes[first].ty, node.ty, a.bits, b.bits, c.bits);
        let round = if self.request.full != 0 { 0 } else { a.round.max(b.round) + 1 };
        if folded.defined && round <= self.request.fold_rounds {
            constant(folded.bits, round)
        } else {
            at_level(level::BOTTOM)
        }
    }

    /// Lowers node `n` to meet `cell`, and tells whether it dropped.
    #[inline]
    pub fn lower(&mut self, n: u32, cell: Cell) -> bool {
        let old = self.cells[n];
        let new = meet(old, cell);
        self.cells[n] = new;
        new.level != old.level
    }

    /// The edges that the running block `b` takes, given the cells. Writes nothing.
    #[inline]
    pub fn transfer_exit(&self, b: u32) -> u32 {
        let tested = self.tested_by(b);
        if tested == NONE || self.request.full == 0 {
            return takes::EVERY;
        }
        let cell = self.cells[tested];
        match cell.level {
            level::TOP => takes::NOTHING,
            level::CONSTANT => self.edge_for(b, cell.bits),
            _ => takes::EVERY,
        }
    }
}
