//! The structural rules of a [`Function`], checked on those that come from a file.

use crate::function::{Function, MAX_NODES};
use crate::op;
use crate::records::{NONE, Node, function_traits, traits, ty};

/// A rule of the snapshot format that a function breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(&'static str);

fn require(holds: bool, otherwise: &'static str) -> Result<(), Malformed> {
    if holds { Ok(()) } else { Err(Malformed(otherwise)) }
}

fn within(first: u32, count: u32, len: usize) -> bool {
    first as usize + count as usize <= len
}

/// The fewest operands that the rules read from an operation.
fn least_operands(op: u32) -> u32 {
    match op {
        op::SELECT | op::FSHL | op::FSHR => 3,
        op::ADD..=op::SGE | op::UMIN..=op::SMAX | op::UADD_SAT..=op::SSUB_SAT => 2,
        op::UADD_OVERFLOW..=op::SMUL_OVERFLOW | op::INSERT | op::STORE => 2,
        op::TRUNC..=op::IS_CONSTANT | op::FREEZE..=op::EXTRACT => 1,
        op::LOAD | op::LIFETIME | op::FILL | op::ASSUME | op::BRANCH | op::SWITCH => 1,
        _ => 0,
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
        require(self.operands.iter().all(|&n| (n as usize) < self.nodes.len()), "an operand names no node")?;
        self.validate_blocks()?;
        self.validate_edges()?;
        self.nodes.iter().enumerate().try_for_each(|(index, node)| self.validate_node(index as u32, node))?;
        let count = |op| self.nodes.iter().filter(|node| node.op == op).count() as u32;
        require((count(op::ASSUME), count(op::PHI)) == (self.assumes, self.phis), "a count is wrong")?;
        let truths = self.nodes.get(self.instructions() as usize..).and_then(|rest| rest.get(..2));
        let is = |node: &Node, bit| {
            node.op == op::LITERAL && node.ty == 1 && self.ranges[node.range as usize].low == bit
        };
        require(truths.is_some_and(|pair| is(&pair[0], 0) && is(&pair[1], 1)), "false and true are missing")
    }

    fn validate_blocks(&self) -> Result<(), Malformed> {
        require(!self.blocks.is_empty(), "a function has no block")?;
        let (mut next_node, mut next_edge) = (0, 0);
        for (index, block) in self.blocks.iter().enumerate() {
            let in_order = block.first == next_node && block.first_edge == next_edge;
            let sized = (block.terminator as usize) < self.nodes.len()
                && within(block.first, block.phis, block.terminator as usize)
                && within(block.first_edge, block.edges, self.edges.len());
            require(in_order && sized, "a block is out of order or out of range")?;
            for n in block.first..=block.terminator {
                let node = &self.nodes[n as usize];
                let placed = node.block as usize == index
                    && (node.op == op::PHI) == (n < block.first + block.phis)
                    && (op::JUMP..=op::EXIT).contains(&node.op) == (n == block.terminator);
                require(placed, "an instruction is out of place")?;
            }
            let edges = match self.nodes[block.terminator as usize].op {
                op::JUMP => block.edges == 1,
                op::BRANCH | op::INVOKE => block.edges == 2,
                op::SWITCH => block.edges >= 1,
                op::UNREACHABLE => block.edges == 0,
                _ => true,
            };
            let owned = self.edges[block.outgoing()].iter().all(|edge| edge.from as usize == index);
            require(edges && owned, "a terminator has the wrong edges")?;
            (next_node, next_edge) = (block.terminator + 1, next_edge + block.edges);
        }
        require(next_edge as usize == self.edges.len(), "an edge has no source")
    }

    fn validate_edges(&self) -> Result<(), Malformed> {
        for (index, edge) in self.edges.iter().enumerate() {
            let target = self.blocks.get(edge.to as usize).filter(|_| edge.to != 0);
            let has_row = target.is_some_and(|block| within(edge.row, block.phis, self.operands.len()));
            require(has_row, "an edge has no target or no row")?;
            let source = &self.blocks[edge.from as usize];
            let is_case =
                self.nodes[source.terminator as usize].op == op::SWITCH && index as u32 != source.first_edge;
            require(!is_case || (edge.case as usize) < self.nodes.len(), "a case has no value")?;
        }
        let mut indexed = Self { blocks: self.blocks.clone(), edges: self.edges.clone(), ..Self::default() };
        indexed.index_edges();
        let agrees = indexed.blocks == self.blocks
            && indexed.incoming == self.incoming
            && indexed.traits == self.traits & function_traits::HAS_LOOPS;
        require(agrees, "the incoming edges disagree with the outgoing ones")
    }

    fn validate_node(&self, index: u32, node: &Node) -> Result<(), Malformed> {
        let is_instruction = index < self.instructions();
        let known = node.op <= op::EXIT && !(op::UGT..=op::SGE).contains(&node.op);
        let placed = is_instruction == (node.op > op::FOREIGN) && is_instruction == (node.block != NONE);
        require(known && placed, "a node has an unknown operation")?;
        let least = least_operands(node.op).max(if node.traits & traits::COMMUTES == 0 { 0 } else { 2 });
        let has_operands = within(node.first, node.count, self.operands.len()) && node.count >= least;
        require(has_operands, "a node lacks operands")?;
        let range = self.ranges.get(node.range as usize);
        let needs_range = node.op == op::LITERAL || node.traits & traits::FIXED_OFFSET != 0;
        require(range.is_some() || (node.range == NONE && !needs_range), "a node lacks its range")?;
        let limit = if (1..=ty::WIDEST).contains(&node.ty) { u64::MAX >> (64 - node.ty) } else { 3 };
        let fits = range.is_none_or(|range| range.low <= range.high && range.high <= limit);
        require(fits || node.traits & traits::FIXED_OFFSET != 0, "a range does not fit its type")
    }
}
