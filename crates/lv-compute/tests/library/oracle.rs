//! The definitions, written to be obvious and not to be fast.

use std::collections::BTreeSet;

use crate::shapes::Shape;

pub fn reachable(shape: &Shape, without: Option<u32>) -> Vec<bool> {
    let mut reached: Vec<bool> =
        (0..shape.nodes).map(|node| shape.roots.contains(&node) && Some(node) != without).collect();
    loop {
        let before = reached.clone();
        for &[source, target] in &shape.edges {
            reached[target as usize] |= reached[source as usize] && Some(target) != without;
        }
        if reached == before {
            return reached;
        }
    }
}

/// Per node, the nodes without which it cannot be reached.
pub fn dominator_sets(shape: &Shape) -> Vec<BTreeSet<u32>> {
    let reached = reachable(shape, None);
    let mut sets = vec![BTreeSet::new(); reached.len()];
    for removed in 0..shape.nodes {
        let still = reachable(shape, Some(removed));
        for node in (0..reached.len()).filter(|&node| reached[node] && !still[node]) {
            sets[node].insert(removed);
        }
    }
    sets
}

/// Of a node's other dominators, the one that has the most itself.
pub fn immediate_dominators(sets: &[BTreeSet<u32>]) -> Vec<Option<u32>> {
    let nearest = |(node, set): (u32, &BTreeSet<u32>)| {
        set.iter().copied().filter(|&other| other != node).max_by_key(|&other| sets[other as usize].len())
    };
    (0..).zip(sets).map(nearest).collect()
}

/// Per node, whether one variable is live on entry and on exit.
pub fn liveness(
    shape: &Shape,
    uses: impl Fn(usize) -> bool,
    defines: impl Fn(usize) -> bool,
) -> Vec<(bool, bool)> {
    let mut live: Vec<_> = (0..shape.nodes as usize).map(|node| (uses(node), false)).collect();
    loop {
        let before = live.clone();
        for &[source, target] in shape.edges.iter().rev() {
            if live[target as usize].0 {
                live[source as usize] = (uses(source as usize) || !defines(source as usize), true);
            }
        }
        if live == before {
            return live;
        }
    }
}

pub fn murmur3(bytes: &[u8]) -> u32 {
    let times = |a: u32, b: u64| (u64::from(a) * b % (1 << 32)) as u32;
    let mut hash = bytes.as_chunks().0.iter().fold(0u32, |hash, &block| {
        let scrambled = times(times(u32::from_le_bytes(block), 3_432_918_353).rotate_left(15), 461_845_907);
        times((hash ^ scrambled).rotate_left(13), 5).wrapping_add(3_864_292_196)
    }) ^ bytes.len() as u32;
    for (shift, factor) in [(16, 2_246_822_507), (13, 3_266_489_909), (16, 1)] {
        hash = times(hash ^ hash >> shift, factor);
    }
    hash
}
