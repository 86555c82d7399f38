//! The values and edges of a callee that a call's arguments decide.
//!
//! It is one pass forward, which assumes nothing of a loop. Both the cost of a call and its copy rest on it.

use lv_ir::{
    Block, BlockId, Cold, Definition, EdgeId, Function, FunctionTraits, Node, NodeId, Op, Opcode, Table,
    Traits, Type, Word,
};

use crate::evaluate::evaluate;

#[derive(Clone, Copy, PartialEq)]
pub enum Known {
    Nothing,
    /// An integer, or the null pointer.
    Integer(Word),
    /// A constant that points into a function or a variable.
    Address,
    Constant,
    /// A fixed place in the caller's slot that this parameter points into.
    Slot(u32),
}

impl Known {
    /// What is known of `v` by itself.
    pub fn of(function: &Function, cold: &Cold, v: NodeId, purpose: Purpose) -> Self {
        let node = &function.nodes[v];
        match node.op {
            Op::Literal => Self::Integer(function.details[node.detail].low),
            Op::Global | Op::Foreign => {
                let is_symbol = node.op == Op::Global || cold.origin(v).opcode == Opcode::Function;
                if is_symbol && purpose.admits(function, node) { Self::Address } else { Self::Constant }
            }
            Op::WideLiteral | Op::Undef | Op::Poison => Self::Constant,
            _ => Self::Nothing,
        }
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Self::Integer(_) | Self::Address | Self::Constant)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// It may guess, since nothing is rewritten on its word.
    Cost,
    /// Each integer and each closed edge is certain.
    Copy,
}

impl Purpose {
    /// Whether the address of `object` may count as not null.
    pub fn admits(self, function: &Function, object: &Node) -> bool {
        self == Self::Cost
            || (object.ty == Type::POINTER
                && function.details[object.detail].low != 0
                && !function.traits.contains(FunctionTraits::NULL_IS_VALID))
    }
}

/// How control passes through a block.
#[derive(Clone, Copy)]
pub struct Passage {
    /// How many open edges enter it. The entry has one.
    pub entries: u32,
    /// The only open edge of its test, or `NONE`.
    pub taken: EdgeId,
}

/// Keeps its memory from one call to the next.
#[derive(Default)]
pub struct Forecast {
    pub values: Table<NodeId, Known>,
    pub passages: Table<BlockId, Passage>,
}

impl Forecast {
    /// Parameters past the last of the `arguments` are unknown.
    pub fn run(&mut self, callee: &Definition, arguments: &[Known], purpose: Purpose) {
        let Definition { function, cold, .. } = callee;
        self.values.reset(function.instructions(), Known::Nothing);
        let leaves = (function.instructions()..function.nodes.count()).map(NodeId);
        self.values.extend(leaves.map(|v| match function.nodes[v].op {
            Op::Argument => {
                arguments.get(cold.origin(v).immediate as usize).copied().unwrap_or(Known::Nothing)
            }
            _ => Known::of(function, cold, v, purpose),
        }));
        if !self.propagate(function, purpose, true) {
            self.propagate(function, purpose, false);
        }
    }

    /// Fails if a closed edge has left a block with no way in but from a later one.
    fn propagate(&mut self, function: &Function, purpose: Purpose, closes_edges: bool) -> bool {
        self.passages.reset(function.blocks.count(), Passage { entries: 0, taken: EdgeId::NONE });
        self.passages[BlockId::ENTRY].entries = 1;
        for (block, b) in function.blocks.iter().zip(function.blocks.ids()) {
            if self.passages[b].entries == 0 {
                continue;
            }
            for n in block.body() {
                self.values[n] = self.evaluate(function, n, purpose);
            }
            if closes_edges {
                self.passages[b].taken = self.taken_edge(function, block);
            }
            for e in self.open_edges(function, b) {
                let to = function.edges[e].to;
                if to < b && self.passages[to].entries == 0 {
                    return false;
                }
                self.passages[to].entries += 1;
            }
        }
        true
    }

    /// The edges by which the reached block `b` may be left.
    pub fn open_edges(
        &self,
        function: &Function,
        b: BlockId,
    ) -> impl ExactSizeIterator<Item = EdgeId> + use<> {
        let (block, taken) = (&function.blocks[b], self.passages[b].taken);
        if taken.is_some() { lv_ir::span(taken, 1) } else { lv_ir::span(block.first_edge, block.edges) }
    }

    fn taken_edge(&self, function: &Function, block: &Block) -> EdgeId {
        let test = &function.nodes[block.terminator];
        match test.op.is_test().then(|| self.values[function.operands[test.first]]) {
            Some(Known::Integer(bits)) if test.op == Op::Branch => block.first_edge + u32::from(bits == 0),
            Some(Known::Integer(bits)) => {
                let value_of = |case: NodeId| function.details[function.nodes[case].detail].low;
                let case = function.edges_of(block)[1..].binary_search_by_key(&bits, |it| value_of(it.case));
                block.first_edge + case.map_or(0, |k| k as u32 + 1)
            }
            _ => EdgeId::NONE,
        }
    }

    #[inline]
    fn evaluate(&self, function: &Function, n: NodeId, purpose: Purpose) -> Known {
        let node = &function.nodes[n];
        if node.op == Op::Phi {
            return self.merge(function, n);
        }
        if !(node.traits.contains(Traits::PURE) || node.op.is_arithmetic() || node.op == Op::Freeze) {
            return Known::Nothing;
        }
        let operands = function.operands_of(node);
        let known = |k: usize| operands.get(k).map_or(Known::Nothing, |&v| self.values[v]);
        let are_constant = |from: usize| operands[from..].iter().all(|&v| self.values[v].is_constant());
        let is_guess = purpose == Purpose::Cost;
        match (node.op, known(0), known(1)) {
            (Op::IsConstant, a, _) if is_guess => Known::Integer(a.is_constant().into()),
            (Op::Select, Known::Integer(condition), _) => known(if condition == 0 { 2 } else { 1 }),
            (Op::Freeze, a @ Known::Integer(_), _) => a,
            (Op::And | Op::Mul, Known::Integer(0), _) | (Op::And | Op::Mul, _, Known::Integer(0)) => {
                Known::Integer(0)
            }
            (Op::Or, Known::Integer(1), _) | (Op::Or, _, Known::Integer(1)) if node.ty == Type::BOOL => {
                Known::Integer(1)
            }
            (_, Known::Nothing, _) => Known::Nothing,
            (Op::Eq | Op::Ne, Known::Slot(_) | Known::Address, Known::Integer(0))
            | (Op::Eq | Op::Ne, Known::Integer(0), Known::Slot(_) | Known::Address)
                if node.ty == Type::BOOL =>
            {
                Known::Integer((node.op == Op::Ne).into())
            }
            (op, base @ (Known::Slot(_) | Known::Address), _)
                if op.is_gep() && are_constant(1) && (is_guess || node.traits.contains(Traits::INBOUNDS)) =>
            {
                base
            }
            _ if are_constant(0) => self.fold(function, node).map_or(Known::Constant, Known::Integer),
            _ => Known::Nothing,
        }
    }

    fn fold(&self, function: &Function, node: &Node) -> Option<Word> {
        evaluate(
            function,
            node,
            |v| if let Known::Integer(bits) = self.values[v] { Some(bits) } else { None },
        )
    }

    /// The one value that the open edges give to `phi`.
    fn merge(&self, function: &Function, phi: NodeId) -> Known {
        let b = function.nodes[phi].block;
        let block = &function.blocks[b];
        let mut values = function.incoming_of(block).iter().filter_map(|&e| {
            let edge = &function.edges[e];
            let Passage { entries, taken } = self.passages[edge.from];
            let is_open = entries != 0 && (taken.is_none() || taken == e);
            let argument = || self.values[function.operands[edge.row + (phi - block.first)]];
            if edge.from >= b { Some(Known::Nothing) } else { is_open.then(argument) }
        });
        match values.next() {
            Some(first @ (Known::Integer(_) | Known::Slot(_))) if values.all(|value| value == first) => first,
            _ => Known::Nothing,
        }
    }
}
