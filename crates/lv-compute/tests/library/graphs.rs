use lv_compute::{BitMatrix, Compute, Graph};
use proptest::prelude::*;

use crate::shapes::{Shape, any_shape, chain, hard_shapes};
use crate::{VULKAN, agree, cases, compute, noise, oracle};

fn tree(compute: &mut Compute, graph: &Graph) -> lv_compute::Result<(Vec<bool>, Vec<Option<u32>>)> {
    let tree = compute.dominators(graph)?;
    Ok((0..graph.nodes() as u32)
        .map(|node| (tree.is_reachable(node), tree.immediate_dominator(node)))
        .unzip())
}

fn check_dominance(shape: &Shape) {
    let (graph, nodes) = (shape.graph(), shape.nodes as usize);
    let (reached, sets) = (oracle::reachable(shape, None), oracle::dominator_sets(shape));
    agree("reachability", &reached, |compute| compute.reachability(&graph));
    agree("the tree", &(reached, oracle::immediate_dominators(&sets)), |compute| tree(compute, &graph));
    let mut matrix = BitMatrix::new(nodes, nodes).unwrap();
    for (node, set) in sets.iter().enumerate() {
        set.iter().for_each(|&dominator| matrix.set(node, dominator as usize));
    }
    agree("the matrix", &matrix, |compute| compute.dominator_matrix(&graph));
}

fn sparse_bits(rows: u32, columns: usize, seed: u64) -> BitMatrix {
    let words = noise(seed).zip(noise(seed + 1)).zip(noise(seed + 2)).map(|((a, b), c)| a & b & c);
    BitMatrix::from_words(rows as usize, columns, words.take(rows as usize * columns.div_ceil(32)).collect())
        .unwrap()
}

fn check_liveness(shape: &Shape, uses: &BitMatrix, defs: &BitMatrix) {
    let empty = BitMatrix::new(uses.rows(), uses.columns()).unwrap();
    let mut expected = (empty.clone(), empty);
    for variable in 0..uses.columns() {
        let live = oracle::liveness(shape, |node| uses.get(node, variable), |node| defs.get(node, variable));
        for (node, (on_entry, on_exit)) in live.into_iter().enumerate() {
            on_entry.then(|| expected.0.set(node, variable));
            on_exit.then(|| expected.1.set(node, variable));
        }
    }
    let graph = shape.graph();
    agree("liveness", &expected, |compute| {
        compute.liveness(&graph, uses, defs).map(|live| (live.live_in, live.live_out))
    });
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn dominance_of_any_graph(shape in any_shape()) {
        check_dominance(&shape);
    }

    #[test]
    fn liveness_of_any_graph(shape in any_shape(), columns in 0..100usize, seed in 0..1000u64) {
        check_liveness(&shape, &sparse_bits(shape.nodes, columns, seed), &sparse_bits(shape.nodes, columns, seed + 3));
    }
}

#[test]
fn sizes_around_each_border() {
    let tangles = [1, 2, 31, 32, 33, 127, 128, 129, 255, 256, 257, 1025]
        .map(|nodes| Shape::tangle(nodes, nodes.into()));
    let crowds =
        [0, 31, 32, 33, 129].map(|count| Shape::side_by_side((0..count).map(|seed| Shape::tangle(5, seed))));
    for shape in tangles.iter().chain(&crowds) {
        check_dominance(shape);
        check_liveness(shape, &sparse_bits(shape.nodes, 33, 1), &sparse_bits(shape.nodes, 33, 4));
    }
}

#[test]
fn hard_shapes_take_few_dispatches() {
    for (name, ordered, idom) in hard_shapes() {
        let identity = (0..ordered.nodes).collect();
        let shuffled = ["chain", "loop nest"].contains(&name).then(|| ordered.shuffled());
        for (shape, new) in shuffled.into_iter().chain([(ordered, identity)]) {
            let mut idoms = vec![None; new.len()];
            (1..shape.nodes)
                .for_each(|node| idoms[new[node as usize] as usize] = Some(new[idom(node) as usize]));
            let graph = shape.graph();
            agree(name, &(vec![true; new.len()], idoms), |compute| {
                let tree = tree(compute, &graph);
                let dispatches = compute.statistics().vulkan.dispatches;
                assert!(dispatches < 700, "{name} took {dispatches} dispatches");
                tree
            });
        }
    }
}

#[test]
fn a_deep_chain_is_reached_up_to_its_gap() {
    let graph = Shape::new(140_000, chain(140_000).filter(|edge| edge[1] != 70_000)).graph();
    let reached = (0..140_000).map(|node| node < 70_000).collect();
    agree("reachability", &reached, |compute| compute.reachability(&graph));
}

#[test]
fn dead_arms_do_not_stall_the_general_solver() {
    let diamonds =
        (0..2000).flat_map(|index| [[0, 2], [1, 3], [2, 3]].map(|edge| edge.map(|end| 3 * index + end)));
    let mut compute = compute(&[VULKAN, ("LV_FAST_PATHS", "0")]);
    let reached = compute.reachability(&Shape::new(6001, diamonds).graph()).unwrap();
    assert!(reached.into_iter().eq((0..6001).map(|node| node % 3 != 1)));
    assert!(compute.statistics().vulkan.dispatches < 30);
}

#[test]
fn liveness_crosses_a_deep_loop_nest() {
    let shape = Shape::new(70_000, chain(70_000).chain([[69_999, 10], [40_000, 5]]));
    let (mut uses, mut defs) = (BitMatrix::new(70_000, 3).unwrap(), BitMatrix::new(70_000, 3).unwrap());
    [(69_999, 0), (20, 1), (7, 2)].into_iter().for_each(|(node, variable)| uses.set(node, variable));
    [(15, 1), (2, 2)].into_iter().for_each(|(node, variable)| defs.set(node, variable));
    check_liveness(&shape, &uses, &defs);
}

/// Too large for the oracle, so the reference is the CPU's, whose algorithms are not the device's.
#[test]
fn large_and_small_components_together() {
    let sizes = (0..2500).map(|index| if index % 1200 == 7 { 15_000 } else { 1 + index % 50 });
    let shape = Shape::side_by_side(sizes.zip(0..).map(|(nodes, seed)| Shape::tangle(nodes, seed)));
    let (graph, mut reference) = (shape.graph(), compute(&[("LV_THREADS", "1")]));
    let (uses, defs) = (sparse_bits(shape.nodes, 8, 1), sparse_bits(shape.nodes, 8, 4));
    agree("reachability", &reference.reachability(&graph).unwrap(), |compute| compute.reachability(&graph));
    agree("the tree", &reference.dominators(&graph).unwrap(), |compute| compute.dominators(&graph));
    let live = reference.liveness(&graph, &uses, &defs).unwrap();
    agree("liveness", &live, |compute| compute.liveness(&graph, &uses, &defs));
}

#[test]
fn a_small_budget_makes_batches() {
    let shape = Shape::side_by_side((0..60).map(|seed| Shape::tangle(25, seed)));
    let (graph, bits) = (shape.graph(), |seed| sparse_bits(shape.nodes, 40, seed));
    for (budget, device) in [("30000", ""), ("30000", "discrete")] {
        let mut compute = compute(&[
            VULKAN,
            ("LV_VERIFY", "1"),
            ("LV_MEMORY_LIMIT_BYTES", budget),
            ("LV_TEST_DEVICE", device),
        ]);
        compute.reachability(&graph).unwrap();
        compute.dominators(&graph).unwrap();
        compute.liveness(&graph, &bits(1), &bits(4)).unwrap();
        assert!(
            compute.statistics().vulkan.submissions >= 12 && compute.statistics().vulkan.peak_bytes <= 30_000
        );
    }
    let mut compute = compute(&[VULKAN, ("LV_VERIFY", "1"), ("LV_MEMORY_LIMIT_BYTES", "200000")]);
    assert!(compute.dominator_matrix(&graph).unwrap().words().len() * 4 > 200_000);
}

#[test]
fn malformed_input_is_named() {
    let message = |graph: lv_compute::Result<Graph>| graph.unwrap_err().to_string();
    assert!(message(Graph::new(2, &[[0, 2]], &[0])).contains("0 -> 2 is outside"));
    assert!(message(Graph::new(2, &[], &[2])).contains("root 2"));
    assert!(message(Graph::new(usize::MAX, &[], &[])).contains("limit"));
    let graph = Graph::new(3, &[[0, 1], [2, 1]], &[0]).unwrap();
    assert!(message(graph.clone().with_components(&[2, 1])).contains("2 -> 1 leaves its component"));
    assert!(message(graph.clone().with_components(&[2, u32::MAX, 2])).contains("the graph has 3"));
    let (short, right) = (BitMatrix::new(2, 1).unwrap(), BitMatrix::new(3, 1).unwrap());
    assert!(
        compute(&[]).liveness(&graph, &right, &short).unwrap_err().to_string().contains("each of 3 nodes")
    );
    let wide = Graph::new(200_000, &[], &[]).unwrap();
    assert!(compute(&[]).dominator_matrix(&wide).unwrap_err().to_string().contains("limit"));
}
