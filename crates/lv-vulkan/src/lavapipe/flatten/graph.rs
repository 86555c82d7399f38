//! A function's blocks, in an order in which each construct is one run and only a loop's last edge leads back.

use std::collections::HashMap;

use rspirv::dr::{self, Instruction};
use rspirv::spirv::Op;

use super::module::{Id, Parts};

pub struct Block<'a> {
    pub phis: Vec<&'a Instruction>,
    pub body: Vec<&'a Instruction>,
    /// The sources of its forward edges. A block other than the first with none never runs.
    pub sources: Vec<usize>,
    /// The nearest dominator that is not inside a loop that ends here.
    pub dominator: usize,
    /// Whether it runs whenever that dominator does.
    pub follows_dominator: bool,
    /// For a loop's header: the first block after the loop, and the source of its back edge.
    pub loop_end: Option<usize>,
    pub latch: Option<usize>,
    successors: Vec<usize>,
    condition: Option<Id>,
}

impl Block<'_> {
    /// The condition that decides whether control goes on to `to`, and the value that it must have.
    pub fn test(&self, to: usize) -> Option<(Id, bool)> {
        let condition = self.condition.filter(|_| self.successors[0] != self.successors[1])?;
        Some((condition, self.successors[0] == to))
    }
}

pub struct Graph<'a> {
    pub blocks: Vec<Block<'a>>,
    positions: HashMap<Id, usize>,
}

/// The labels that a block's terminator names.
fn targets(block: &[Instruction]) -> Result<Vec<Id>, String> {
    match block.last().map(|last| (last.opcode(), last.operands.len(), last)) {
        Some((Op::Branch, 1, last)) => Ok(vec![last.input(0)]),
        Some((Op::Switch, 2, last)) => Ok(vec![last.input(1)]),
        Some((Op::BranchConditional, 3, last)) => Ok(vec![last.input(1), last.input(2)]),
        Some((Op::Return | Op::Unreachable, ..)) => Ok(Vec::new()),
        _ => Err("only `if` and loops can be flattened, not `switch`".into()),
    }
}

/// The merge block, and a loop's continue block, that a header names.
fn construct(block: &[Instruction]) -> Vec<Id> {
    match block.iter().nth_back(1).map(|merge| (merge.opcode(), merge)) {
        Some((Op::SelectionMerge, merge)) => vec![merge.input(0)],
        Some((Op::LoopMerge, merge)) => vec![merge.input(0), merge.input(1)],
        _ => Vec::new(),
    }
}

impl<'a> Graph<'a> {
    pub fn new(body: &'a [dr::Block]) -> Result<Self, String> {
        let label = |block: &dr::Block| block.label_id().unwrap_or(0);
        let by_label: HashMap<_, _> = body.iter().map(|block| (label(block), &block.instructions)).collect();

        // Reverse postorder, in which a construct's merge and continue blocks are visited first.
        let (mut order, mut positions, mut stack) =
            (Vec::new(), HashMap::new(), vec![(label(&body[0]), false)]);
        while let Some((label, finished)) = stack.pop() {
            if finished {
                order.push(label);
            } else if positions.insert(label, 0).is_none() {
                let next = [construct(by_label[&label]), targets(by_label[&label])?].concat();
                stack.push((label, true));
                stack.extend(next.into_iter().rev().map(|label| (label, false)));
            }
        }
        order.reverse();
        positions.extend(order.iter().copied().zip(0..));

        let mut blocks = Vec::new();
        for label in order {
            let run = by_label[&label];
            let (last, merges) = (&run[run.len() - 1], construct(run));
            let inner = &run[..run.len() - 1 - merges.len().min(1)];
            let (phis, body) = inner.iter().partition(|instruction| instruction.opcode() == Op::Phi);
            blocks.push(Block {
                phis,
                body,
                sources: Vec::new(),
                dominator: 0,
                follows_dominator: false,
                loop_end: (merges.len() == 2).then(|| positions[&merges[0]]),
                latch: None,
                successors: targets(run)?.iter().map(|target| positions[target]).collect(),
                condition: (last.opcode() == Op::BranchConditional).then(|| last.input(0)),
            });
        }
        let mut graph = Self { blocks, positions };
        let loops = graph.blocks.iter().enumerate().rev();
        let headers: HashMap<_, _> = loops.filter_map(|(b, block)| Some((block.loop_end?, b))).collect();
        (0..graph.blocks.len()).for_each(|b| graph.link(b, headers.get(&b).copied()));
        Ok(graph)
    }

    /// Completes block `b`, whose forward edges are all known, and enters it with its successors.
    /// `ended` is the header of the loop that ends here.
    fn link(&mut self, b: usize, ended: Option<usize>) {
        let common = |mut x: usize, mut y: usize| {
            while x != y {
                (x, y) = (x.min(y), self.blocks[x.max(y)].dominator);
            }
            x
        };
        if let Some(dominator) = self.blocks[b].sources.iter().copied().reduce(common) {
            // What follows a loop hangs on its header, so that it also runs if a driver cuts the loop short.
            let dominator = ended.unwrap_or(dominator);
            let stays = |block: &Block| {
                !block.successors.is_empty() && block.successors.iter().all(|to| (dominator..=b).contains(to))
            };
            let runs_between = |at: &usize| *at == 0 || !self.blocks[*at].sources.is_empty();
            let in_own_loop = self.blocks[dominator].loop_end.is_some_and(|end| b < end);
            let repeats = |block: &Block| in_own_loop && block.successors.contains(&dominator);
            self.blocks[b].follows_dominator = (dominator..b)
                .filter(runs_between)
                .all(|at| stays(&self.blocks[at]) && !repeats(&self.blocks[at]));
            self.blocks[b].dominator = dominator;
        } else if b != 0 {
            return;
        }
        for to in self.blocks[b].successors.clone() {
            if to <= b {
                self.blocks[to].latch = Some(b);
            } else if !self.blocks[to].sources.contains(&b) {
                self.blocks[to].sources.push(b);
            }
        }
    }

    /// Each value of `phi`, with the block that it comes from.
    pub fn arguments(&self, phi: &'a Instruction) -> impl Iterator<Item = (Id, usize)> {
        (0..phi.operands.len())
            .step_by(2)
            .filter_map(|at| Some((phi.input(at), *self.positions.get(&phi.input(at + 1))?)))
    }
}
