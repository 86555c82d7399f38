//! A function's blocks, in an order in which each construct is one run and only a loop's last edge leads back.

use std::collections::HashMap;

use super::spirv::{Id, Instruction, op};

pub struct Block<'a> {
    pub phis: Vec<Instruction<'a>>,
    pub body: Vec<Instruction<'a>>,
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
    match block.last().map(|last| (last.opcode(), &last.0[1..])) {
        Some((op::BRANCH, &[to]) | (op::SWITCH, &[_, to])) => Ok(vec![to]),
        Some((op::BRANCH_CONDITIONAL, &[_, yes, no])) => Ok(vec![yes, no]),
        Some((op::RETURN | op::UNREACHABLE, _)) => Ok(Vec::new()),
        _ => Err("only `if` and loops can be flattened, not `switch`".into()),
    }
}

/// The merge block, and a loop's continue block, that a header names.
fn construct<'a>(block: &[Instruction<'a>]) -> &'a [Id] {
    match block.iter().nth_back(1).map(|&merge| (merge.opcode(), merge.0)) {
        Some((op::SELECTION_MERGE, words)) => &words[1..2],
        Some((op::LOOP_MERGE, words)) => &words[1..3],
        _ => &[],
    }
}

impl<'a> Graph<'a> {
    pub fn new(body: &[Instruction<'a>]) -> Result<Self, String> {
        let runs = body.chunk_by(|_, next| next.opcode() != op::LABEL);
        let by_label: HashMap<_, _> = runs.map(|run| (run[0].0[1], run)).collect();

        // Reverse postorder, in which a construct's merge and continue blocks are visited first.
        let (mut order, mut positions, mut stack) = (Vec::new(), HashMap::new(), vec![(body[0].0[1], false)]);
        while let Some((label, finished)) = stack.pop() {
            if finished {
                order.push(label);
            } else if positions.insert(label, 0).is_none() {
                let next = [construct(by_label[&label]), &targets(by_label[&label])?].concat();
                stack.push((label, true));
                stack.extend(next.into_iter().rev().map(|label| (label, false)));
            }
        }
        order.reverse();
        positions.extend(order.iter().copied().zip(0..));

        let mut blocks = Vec::new();
        for label in order {
            let run = by_label[&label];
            let (last, merges) = (run[run.len() - 1], construct(run));
            let inner = &run[1..run.len() - 1 - merges.len().min(1)];
            let (phis, body) = inner.iter().partition(|instruction| instruction.opcode() == op::PHI);
            blocks.push(Block {
                phis,
                body,
                sources: Vec::new(),
                dominator: 0,
                follows_dominator: false,
                loop_end: (merges.len() == 2).then(|| positions[&merges[0]]),
                latch: None,
                successors: targets(run)?.iter().map(|target| positions[target]).collect(),
                condition: (last.opcode() == op::BRANCH_CONDITIONAL).then(|| last.0[1]),
            });
        }
        let mut graph = Self { blocks, positions };
        (0..graph.blocks.len()).for_each(|b| graph.link(b));
        Ok(graph)
    }

    /// Completes block `b`, whose forward edges are all known, and enters it with its successors.
    fn link(&mut self, b: usize) {
        let common = |mut x: usize, mut y: usize| {
            while x != y {
                (x, y) = (x.min(y), self.blocks[x.max(y)].dominator);
            }
            x
        };
        if let Some(dominator) = self.blocks[b].sources.iter().copied().reduce(common) {
            // What follows a loop hangs on its header, so that it also runs if a driver cuts the loop short.
            let dominator =
                self.blocks.iter().position(|block| block.loop_end == Some(b)).unwrap_or(dominator);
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
    pub fn arguments(&self, phi: Instruction<'a>) -> impl Iterator<Item = (Id, usize)> {
        phi.0[3..].chunks(2).filter_map(|pair| Some((pair[0], *self.positions.get(&pair[1])?)))
    }
}
