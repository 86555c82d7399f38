//! Backward liveness of bit sets over a control-flow graph.

use std::collections::VecDeque;

use super::Graph;

/// What is live on entry to each node, and on exit. All sets have `row_words` words per node.
pub fn liveness(
    threads: usize,
    graph: Graph,
    uses: &[u32],
    defs: &[u32],
    row_words: usize,
) -> (Vec<u32>, Vec<u32>) {
    let row = |node: usize| node * row_words..(node + 1) * row_words;
    let mut live_out = vec![0; uses.len()];
    graph.for_each_piece(threads, &mut live_out, row_words, |piece, live_out| {
        let predecessors = piece.predecessors();
        let mut queue: VecDeque<usize> = (0..piece.nodes.len()).rev().collect();
        let mut queued = vec![true; piece.nodes.len()];
        let mut live_in = vec![0; row_words];
        while let Some(node) = queue.pop_front() {
            queued[node] = false;
            let global = row(piece.nodes.start + node);
            let sets = uses[global.clone()].iter().zip(&defs[global]).zip(&live_out[row(node)]);
            live_in.iter_mut().zip(sets).for_each(|(live, ((uses, defs), out))| *live = uses | out & !defs);
            for source in predecessors.of(node) {
                let mut gained = 0;
                for (out, live) in live_out[row(source)].iter_mut().zip(&live_in) {
                    gained |= live & !*out;
                    *out |= live;
                }
                if gained != 0 && !std::mem::replace(&mut queued[source], true) {
                    queue.push_back(source);
                }
            }
        }
    });
    (super::parts::tabulate(threads, uses.len(), |word| uses[word] | live_out[word] & !defs[word]), live_out)
}
