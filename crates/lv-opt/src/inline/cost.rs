//! How much code is left of a callee once it is inlined with certain arguments.
//!
//! After the [`Forecast`], one pass back counts what is still needed.

use lv_ir::{Block, Definition, Function, Node, NodeId, Op, Opcode, Table, Traits, span};

use super::forecast::{Forecast, Known, Purpose};
use super::measures::is_remote;

/// A call, apart from its arguments. Sizes are roughly in machine instructions.
pub const CALL_SIZE: i64 = 6;
/// What it is worth that a call through a pointer becomes a direct one, which may be inlined in turn.
const DIRECT_CALL_BONUS: i64 = 20;
/// What it is worth that the length of a copy or a fill becomes known, so that it needs no call.
const KNOWN_LENGTH_BONUS: i64 = 30;

/// Estimates sizes, and keeps its memory between them.
#[derive(Default)]
pub struct Estimator {
    forecast: Forecast,
    /// By parameter: its slot has a use that keeps it in memory.
    escapes: Vec<bool>,
    is_needed: Table<NodeId, bool>,
}

impl Estimator {
    /// The size of `callee` with these `arguments`. Parameters past the last argument are unknown.
    pub fn size(&mut self, callee: &Definition, arguments: &[Known]) -> i64 {
        let function = &callee.function;
        self.forecast.run(callee, arguments, Purpose::Cost);
        self.escapes.clear();
        self.escapes.resize(arguments.len(), false);
        self.is_needed.reset(function.nodes.count(), false);
        let has_slots = arguments.iter().any(|argument| matches!(argument, Known::Slot(_)));
        for b in function.blocks.ids() {
            if self.forecast.passages[b].entries != 0 {
                self.note_phis(function, &function.blocks[b]);
                if has_slots {
                    function.blocks[b].instructions().for_each(|n| self.note_escapes(callee, n));
                }
            }
        }
        let mut size = 0;
        for b in function.blocks.ids().rev() {
            let block = &function.blocks[b];
            if self.forecast.passages[b].entries != 0 {
                let is_test = function.nodes[block.terminator].op.is_test();
                let ways = if is_test { self.forecast.open_edges(function, b).len() as i64 - 1 } else { 0 };
                let own = ways + block.instructions().rev().map(|n| self.count(callee, n)).sum::<i64>();
                // Such code needs few registers.
                size += if is_remote(function, block) { own / 2 } else { own };
            }
        }
        size
    }

    /// The pass back reaches a loop's PHI only after the value that comes around.
    fn note_phis(&mut self, function: &Function, block: &Block) {
        for phi in span(block.first, block.phis).filter(|&phi| self.forecast.values[phi] == Known::Nothing) {
            for &e in function.incoming_of(block) {
                let argument = function.operands[function.edges[e].row + (phi - block.first)];
                self.is_needed[argument] = true;
                if let Known::Slot(parameter) = self.forecast.values[argument] {
                    self.escapes[parameter as usize] = true;
                }
            }
        }
    }

    fn note_escapes(&mut self, Definition { function, cold, .. }: &Definition, n: NodeId) {
        let (node, values) = (&function.nodes[n], &self.forecast.values);
        for (k, &v) in function.operands_of(node).iter().enumerate() {
            if let Known::Slot(parameter) = values[v] {
                let is_access = match node.op {
                    Op::Load | Op::Fill | Op::Lifetime => true,
                    Op::Store => k == 1,
                    Op::Other => cold.origin(n).opcode != Opcode::Call && !node.traits.contains(Traits::PURE),
                    _ => false,
                };
                self.escapes[parameter as usize] |= !is_access && values[n] == Known::Nothing;
            }
        }
    }

    /// The size of `n`, whose users have been counted.
    #[inline]
    fn count(&mut self, Definition { function, cold, .. }: &Definition, n: NodeId) -> i64 {
        let node = &function.nodes[n];
        let is_other = matches!(node.op, Op::Other | Op::Invoke);
        let opcode = if is_other { cold.origin(n).opcode } else { Opcode::Plain };
        let is_marker = matches!(node.op, Op::Lifetime | Op::Assume)
            || matches!(opcode, Opcode::Marker | Opcode::ScopeDeclaration);
        let is_needed = self.is_needed[n] && self.forecast.values[n] == Known::Nothing;
        if is_marker || (node.traits.contains(Traits::REMOVABLE) && !is_needed) {
            return 0;
        }
        function.operands_of(node).iter().for_each(|&v| self.is_needed[v] = true);
        self.size_of(function, node, opcode)
    }

    fn size_of(&self, function: &Function, node: &Node, opcode: Opcode) -> i64 {
        let (operands, values) = (function.operands_of(node), &self.forecast.values);
        let is_promoted =
            |v| matches!(values[v], Known::Slot(parameter) if !self.escapes[parameter as usize]);
        match (node.op, opcode) {
            (_, Opcode::Call) => {
                let callee = operands[operands.len() - 1];
                let becomes_direct =
                    function.nodes[callee].op == Op::Argument && values[callee] == Known::Address;
                CALL_SIZE + operands.len() as i64 - 1 - if becomes_direct { DIRECT_CALL_BONUS } else { 0 }
            }
            (Op::Phi | Op::Alloca | Op::Trunc | Op::Bitcast | Op::Freeze | Op::Extract | Op::Insert, _)
            | (Op::PtrToInt | Op::IntToPtr, _)
            | (_, Opcode::PtrToInt | Opcode::IntToPtr | Opcode::ExtractPath | Opcode::InsertPath) => 0,
            (Op::Zext, _) => (node.ty.is_integer() && function.nodes[operands[0]].ty.width() < 32).into(),
            (Op::Fill, _) if function.literal(operands[2]).is_none() => {
                if values[operands[2]].is_constant() {
                    -KNOWN_LENGTH_BONUS
                } else {
                    CALL_SIZE
                }
            }
            (Op::Load, _) => (!is_promoted(operands[0])).into(),
            (Op::Store, _) => (!is_promoted(operands[1])).into(),
            (op, _) if op.is_gep() => operands[1..].iter().any(|&index| !values[index].is_constant()).into(),
            (op, _) => (!op.is_terminator()).into(),
        }
    }
}
