//! Graphs to test on.

use lv_compute::Graph;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::noise;

#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub nodes: u32,
    pub edges: Vec<[u32; 2]>,
    pub roots: Vec<u32>,
    pub sizes: Vec<u32>,
}

impl Shape {
    pub fn new(nodes: u32, edges: impl IntoIterator<Item = [u32; 2]>) -> Self {
        Self { nodes, edges: edges.into_iter().collect(), roots: vec![0], sizes: vec![nodes] }
    }

    pub fn graph(&self) -> Graph {
        Graph::new(self.nodes as usize, &self.edges, &self.roots)
            .unwrap()
            .with_components(&self.sizes)
            .unwrap()
    }

    pub fn side_by_side(shapes: impl IntoIterator<Item = Self>) -> Self {
        shapes.into_iter().fold(Self::default(), |mut all, shape| {
            let base = all.nodes;
            all.edges.extend(shape.edges.iter().map(|edge| edge.map(|node| base + node)));
            all.roots.extend(shape.roots.iter().map(|root| base + root));
            all.sizes.extend(shape.sizes);
            all.nodes += shape.nodes;
            all
        })
    }

    /// The same graph with its nodes in a random order, and each old node's new number.
    pub fn shuffled(&self) -> (Self, Vec<u32>) {
        let mut keyed: Vec<_> = noise(7).zip(0..self.nodes).collect();
        keyed.sort_unstable();
        let new: Vec<u32> = keyed.iter().map(|pair| pair.1).collect();
        let edges = self.edges.iter().map(|edge| edge.map(|node| new[node as usize])).collect();
        let roots = self.roots.iter().map(|&root| new[root as usize]).collect();
        (Self { nodes: self.nodes, edges, roots, sizes: vec![self.nodes] }, new)
    }

    /// Mostly short forward edges, with some backward: deep, irreducible and partly unreachable.
    pub fn tangle(nodes: u32, seed: u64) -> Self {
        let edge = |(index, random): (u32, u32)| {
            let (source, distance) = (index / 2, 1 + (random >> 8) % 4);
            let target =
                if random % 8 == 0 { source.saturating_sub(distance * 3) } else { source + distance };
            [source, target.min(nodes - 1)]
        };
        let mut shape = Self::new(nodes, (0..2 * nodes).zip(noise(seed)).map(edge));
        shape.roots.extend((0..nodes).step_by(997));
        shape
    }
}

/// A few components of any density, with any number of roots.
pub fn any_shape() -> impl Strategy<Value = Shape> {
    let component = (1..40u32).prop_flat_map(|nodes| {
        let edges = vec([0..nodes, 0..nodes], 0..nodes as usize * 3);
        (edges, vec(0..nodes, 0..3))
            .prop_map(move |(edges, roots)| Shape { roots, ..Shape::new(nodes, edges) })
    });
    vec(component, 0..6).prop_map(Shape::side_by_side)
}

pub fn chain(nodes: u32) -> impl Iterator<Item = [u32; 2]> {
    (1..nodes).map(|node| [node - 1, node])
}

type ImmediateDominator = fn(u32) -> u32;

/// Shapes that stall naive solvers, each with the immediate dominator of every node but the root, 0.
pub fn hard_shapes() -> Vec<(&'static str, Shape, ImmediateDominator)> {
    const DEEP: u32 = 100_000;
    const WIDE: u32 = 20_000;
    let diamonds = (0..WIDE)
        .flat_map(|index| [[0, 1], [0, 2], [1, 3], [2, 3]].map(|edge| edge.map(|end| 3 * index + end)));
    let back = |nodes| (2..nodes).map(|node| [node, node - 1]);
    let combs = (WIDE..2 * WIDE).flat_map(|tooth| [[WIDE - 1, tooth], [0, tooth]]);
    vec![
        ("chain", Shape::new(DEEP, chain(DEEP)), |node| node - 1),
        ("diamonds", Shape::new(3 * WIDE + 1, diamonds), |node| (node - 1) / 3 * 3),
        ("join", Shape::new(WIDE, chain(WIDE).chain((0..WIDE).map(|node| [node, WIDE - 1]))), |node| {
            if node == WIDE - 1 { 0 } else { node - 1 }
        }),
        (
            "loop nest",
            Shape::new(WIDE, chain(WIDE).chain((1..WIDE / 2).map(|node| [WIDE - node, node]))),
            |node| node - 1,
        ),
        ("ladder", Shape::new(WIDE, chain(WIDE).chain(back(WIDE)).chain([[0, WIDE - 1]])), |_| 0),
        (
            "comb",
            Shape::new(2 * WIDE, chain(WIDE).chain(combs)),
            |node| if node < WIDE { node - 1 } else { 0 },
        ),
    ]
}
