//! The structural rules of a [`Function`], checked on those that come from a file.

use crate::{
    BlockId, Detail, EdgeId, Function, FunctionTraits, Id, MAX_NODES, Node, NodeId, Op, Traits, Type,
};

/// A rule of the snapshot format that a function breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{rule}")]
pub struct Malformed {
    rule: &'static str,
    /// The node that breaks it, or `NONE`.
    pub(crate) node: NodeId,
}

impl Malformed {
    pub(crate) fn new(rule: &'static str) -> Self {
        Self { rule, node: NodeId::NONE }
    }

    fn at(node: NodeId) -> impl Fn(Self) -> Self {
        move |malformed| Self { node, ..malformed }
    }
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), Malformed> {
    if holds { Ok(()) } else { Err(Malformed::new(otherwise)) }
}

fn within(first: impl Id, count: u32, len: usize) -> bool {
    first.number() as usize + count as usize <= len
}

/// The fewest operands that the rules read from an operation.
fn least_operands(op: Op) -> u32 {
    match op {
        Op::Select | Op::Fshl | Op::Fshr | Op::Fill => 3,
        Op::Insert | Op::Store | Op::Index => 2,
        Op::Abs
        | Op::Ctpop
        | Op::Ctlz
        | Op::Cttz
        | Op::Bswap
        | Op::Bitreverse
        | Op::Expect
        | Op::IsConstant => 1,
        _ if op.is_operator() || op.is_intrinsic() => 2,
        Op::Freeze | Op::PtrToInt | Op::IntToPtr | Op::Bitcast | Op::Extract => 1,
        Op::Load | Op::Lifetime | Op::Assume | Op::Branch | Op::Switch => 1,
        _ => u32::from(op.is_cast() || op.is_gep()),
    }
}

impl Function {
    /// Checks that every index is in range and that the arrays agree, so that a backend may read them.
    ///
    /// # Errors
    /// The first rule that is broken.
    pub fn validate(&self) -> Result<(), Malformed> {
        let sizes = [self.nodes.len(), self.edges.len(), self.operands.len() / 8];
        require(sizes.iter().all(|&size| size <= MAX_NODES), "a function is too large")?;
        require(self.operands.iter().all(|&n| self.nodes.has(n)), "an operand names no node")?;
        self.validate_blocks()?;
        self.validate_edges()?;
        require(self.details.first() == Some(&Detail::BLANK), "the blank detail is missing")?;
        self.nodes.ids().try_for_each(|n| self.validate_node(n).map_err(Malformed::at(n)))?;
        let count = |op| self.nodes.iter().filter(|node| node.op == op).count() as u32;
        require((count(Op::Assume), count(Op::Phi)) == (self.assumes, self.phis), "a count is wrong")?;
        let truths = self.nodes.get(self.instructions() as usize..).and_then(|rest| rest.get(..2));
        let is = |node: &Node, bit| {
            node.op == Op::Literal && node.ty == Type::BOOL && self.details[node.detail].low == bit
        };
        require(truths.is_some_and(|pair| is(&pair[0], 0) && is(&pair[1], 1)), "false and true are missing")
    }

    fn validate_blocks(&self) -> Result<(), Malformed> {
        require(!self.blocks.is_empty(), "a function has no block")?;
        let (mut next_node, mut next_edge) = (NodeId(0), EdgeId(0));
        for (b, block) in self.blocks.ids().zip(self.blocks.iter()) {
            let in_order = block.first == next_node && block.first_edge == next_edge;
            let sized = self.nodes.has(block.terminator)
                && within(block.first, block.phis, block.terminator.0 as usize)
                && within(block.first_edge, block.edges, self.edges.len());
            require(in_order && sized, "a block is out of order or out of range")?;
            for n in block.instructions() {
                let node = &self.nodes[n];
                let placed = node.block == b
                    && (node.op == Op::Phi) == (n < block.first + block.phis)
                    && node.op.is_terminator() == (n == block.terminator);
                require(placed, "an instruction is out of place").map_err(Malformed::at(n))?;
            }
            let edges = match self.nodes[block.terminator].op {
                Op::Jump => block.edges == 1,
                Op::Branch | Op::Invoke => block.edges == 2,
                Op::Switch => block.edges >= 1,
                Op::Unreachable => block.edges == 0,
                _ => true,
            };
            let owned = self.edges_of(block).iter().all(|edge| edge.from == b);
            require(edges && owned, "a terminator has the wrong edges")
                .map_err(Malformed::at(block.terminator))?;
            (next_node, next_edge) = (block.terminator + 1, next_edge + block.edges);
        }
        require(next_edge == self.edges.end(), "an edge has no source")
    }

    fn validate_edges(&self) -> Result<(), Malformed> {
        for (e, edge) in self.edges.ids().zip(self.edges.iter()) {
            let target = self.blocks.get(edge.to.0 as usize).filter(|_| edge.to != BlockId::ENTRY);
            let has_row = target.is_some_and(|block| within(edge.row, block.phis, self.operands.len()));
            require(has_row, "an edge has no target or no row")?;
            let source = &self.blocks[edge.from];
            let is_case = self.nodes[source.terminator].op == Op::Switch && e != source.first_edge;
            require(!is_case || self.nodes.has(edge.case), "a case has no value")?;
        }
        let mut indexed = Self { blocks: self.blocks.clone(), edges: self.edges.clone(), ..Self::default() };
        indexed.index_edges();
        let agrees = indexed.blocks == self.blocks
            && indexed.incoming == self.incoming
            && indexed.traits == self.traits & FunctionTraits::HAS_LOOPS;
        require(agrees, "the incoming edges disagree with the outgoing ones")
    }

    fn validate_node(&self, n: NodeId) -> Result<(), Malformed> {
        let node = &self.nodes[n];
        let is_instruction = n.0 < self.instructions();
        let known = !matches!(node.op, Op::Ugt | Op::Uge | Op::Sgt | Op::Sge);
        let placed = is_instruction != node.op.is_leaf() && is_instruction == node.block.is_some();
        require(known && placed, "a node has an unknown operation")?;
        let least = least_operands(node.op).max(if node.traits.contains(Traits::COMMUTES) {
            2
        } else {
            u32::from(node.traits.contains(Traits::DESCRIBED))
        });
        let has_operands = within(node.first, node.count, self.operands.len()) && node.count >= least;
        require(has_operands, "a node lacks operands")?;
        require(self.details.has(node.detail), "a node lacks its detail")?;
        let Detail { low, high, .. } = self.details[node.detail];
        let fits = low <= high.min(node.ty.greatest()) && (node.op != Op::Literal || low == high);
        require(fits, "a range does not fit its type")
    }
}
