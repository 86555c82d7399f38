//! Which nodes a root can reach.

use super::Graph;

/// Per node, whether a root reaches it.
pub fn reachability(threads: usize, graph: Graph) -> Vec<bool> {
    let mut reached = graph.roots.to_vec();
    graph.for_each_piece(threads, &mut reached, 1, |piece, reached| {
        let mut stack: Vec<usize> = (0..reached.len()).filter(|&node| reached[node]).collect();
        while let Some(node) = stack.pop() {
            stack.extend(piece.successors(node).filter(|&next| !std::mem::replace(&mut reached[next], true)));
        }
    });
    reached
}
