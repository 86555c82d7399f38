//! The control flow graph of a generated function.

use super::{Random, Workload};
use crate::{BlockTraits, Op};

/// A block without its instructions.
#[derive(Clone, Default)]
pub struct Sketch {
    pub terminator: Op,
    pub successors: Vec<usize>,
    pub traits: BlockTraits,
    pub phis: usize,
    pub instructions: usize,
    /// Whether the block keeps to its workload's shape: its condition is unknown, its values form a chain.
    pub strict: bool,
    /// Some block that strictly dominates it; the entry for itself and for unreachable blocks.
    pub dominator: usize,
}

fn block(successors: Vec<usize>, phis: usize, instructions: usize) -> Sketch {
    let terminator = [Op::Exit, Op::Jump, Op::Branch].get(successors.len()).copied().unwrap_or(Op::Switch);
    Sketch { terminator, successors, phis, instructions, strict: true, ..Sketch::default() }
}

/// The blocks, in reverse postorder.
pub fn sketch(workload: Workload, size: usize, random: &mut Random) -> Vec<Sketch> {
    let parts = |instructions_each: usize| (size / instructions_each).max(1);
    let mut blocks = vec![block(vec![1], 0, 1)];
    match workload {
        Workload::Module | Workload::Random => blocks = random_graph(parts(6), 0, random),
        Workload::Irreducible => blocks = random_graph(parts(6), 50, random),
        Workload::Chain => blocks = vec![block(vec![], 0, size)],
        Workload::Ladder => {
            let rungs = parts(3);
            blocks.extend((1..=rungs).map(|b| block(vec![b + 1, rungs + 2], 0, 1)));
            blocks.extend([block(vec![rungs + 2], 0, 1), block(vec![], 1, 1)]);
        }
        Workload::Diamonds => {
            for top in (1..).step_by(3).take(parts(9)) {
                blocks.push(block(vec![top + 1, top + 2], 1, 2));
                blocks.extend([0, 1].map(|_| block(vec![top + 3], 0, random.below(3))));
            }
            blocks.push(block(vec![], 1, 1));
        }
        Workload::Dispatch => {
            let arms = parts(4);
            blocks.push(block((2..arms + 3).collect(), 3, 1));
            blocks.push(block(vec![], 0, 1));
            blocks.extend((0..arms).map(|_| block(vec![1], 0, 3)));
        }
        Workload::Join => {
            blocks.push(block((3..parts(1) + 3).collect(), 0, 1));
            blocks.push(block(vec![], 1, 1));
            blocks.extend((0..parts(1)).map(|_| block(vec![2], 0, 0)));
        }
        Workload::Phis => blocks.extend([block(vec![1, 2], size, 4), block(vec![], 0, 4)]),
        Workload::Nest => {
            let depth = parts(7);
            blocks.extend((1..=depth).map(|b| block(vec![b + 1], 1, 1)));
            blocks.extend((1..=depth).map(|k| block(vec![depth + 1 - k, depth + k + 1], 0, 2)));
            blocks.push(block(vec![], 0, 1));
        }
    }
    in_reverse_postorder(blocks)
}

/// `wild` edges in a hundred lead anywhere; the others stay near, and mostly lead forward.
fn random_graph(count: usize, wild: usize, random: &mut Random) -> Vec<Sketch> {
    let (mut blocks, mut pads) = (Vec::new(), Vec::new());
    for b in 0..count {
        let target = |random: &mut Random| {
            let near =
                if random.chance(8) { b.saturating_sub(random.below(6)) } else { b + 1 + random.below(4) };
            if random.chance(wild) { random.below(count) } else { near }.clamp(1, count - 1)
        };
        let edges = if b + 1 == count { 0 } else { random.pick(&[1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 5]) };
        let successors = (0..edges).map(|_| target(random)).collect();
        let (phis, instructions) =
            (random.pick(&[0, 0, 1, 1, 3]), random.pick(&[0, 0, 0, 1, 1, 2, 5, 9, 16]));
        let mut new = Sketch { strict: false, ..block(successors, phis, instructions) };
        if edges == 2 && random.chance(12) {
            // The second edge goes to a block of its own: a landing pad, or a way out.
            let mut pad = Sketch { strict: false, ..block(vec![], 0, random.below(2)) };
            if random.chance(50) {
                new.terminator = Op::Invoke;
                pad = Sketch { traits: BlockTraits::PAD, strict: false, ..block(vec![target(random)], 0, 1) };
            } else if random.chance(50) {
                pad.terminator = Op::Unreachable;
            }
            new.successors[1] = count + pads.len();
            pads.push(pad);
        }
        for rare in [BlockTraits::LOOP_ID, BlockTraits::WEIGHTED, BlockTraits::PREDICTABLE] {
            new.traits |= if random.chance(3) { rare } else { BlockTraits::empty() };
        }
        new.traits |=
            if b > 0 && random.chance(1) { BlockTraits::ADDRESS_TAKEN } else { BlockTraits::empty() };
        blocks.push(new);
    }
    blocks.extend(pads);
    blocks
}

fn in_reverse_postorder(blocks: Vec<Sketch>) -> Vec<Sketch> {
    let (mut order, mut seen, mut stack) = (Vec::new(), vec![false; blocks.len()], vec![(0, 0)]);
    seen[0] = true;
    while let Some((b, next)) = stack.pop() {
        let Some(&successor) = blocks[b].successors.get(next) else {
            order.push(b);
            continue;
        };
        stack.push((b, next + 1));
        if !std::mem::replace(&mut seen[successor], true) {
            stack.push((successor, 0));
        }
    }
    order.reverse();
    let reached = order.len();
    order.extend((0..blocks.len()).filter(|&b| !seen[b]));
    let mut position = vec![0; blocks.len()];
    order.iter().enumerate().for_each(|(new, &old)| position[old] = new);
    let mut blocks: Vec<_> = order.iter().map(|&old| blocks[old].clone()).collect();
    blocks.iter_mut().flat_map(|block| &mut block.successors).for_each(|to| *to = position[*to]);
    find_dominators(&mut blocks[..reached]);
    blocks[reached..].iter_mut().for_each(|block| block.traits |= BlockTraits::UNREACHED);
    blocks
}

/// Any dominator will do, so a long climb settles for the entry and the search stays linear.
fn find_dominators(blocks: &mut [Sketch]) {
    const LONGEST_CLIMB: usize = 64;
    let mut dominators = vec![usize::MAX; blocks.len()];
    dominators[0] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (from, block) in blocks.iter().enumerate() {
            for &to in &block.successors {
                let mut pair = [from, if dominators[to] == usize::MAX { from } else { dominators[to] }];
                for _ in 0..LONGEST_CLIMB {
                    if pair[0] == pair[1] {
                        break;
                    }
                    let later = usize::from(pair[1] > pair[0]);
                    pair[later] = dominators[pair[later]];
                }
                let common = if pair[0] == pair[1] { pair[0] } else { 0 };
                changed |= std::mem::replace(&mut dominators[to], common) != common;
            }
        }
    }
    blocks.iter_mut().zip(dominators).for_each(|(block, dominator)| block.dominator = dominator);
}
