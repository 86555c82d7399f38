//! Dominators, as a tree and as a matrix.

use lv_ir::Dominators;

use super::parts::{self, PART};
use super::{Graph, NO_DOMINATOR, UNREACHABLE};

/// Per node its immediate dominator, [`NO_DOMINATOR`] or [`UNREACHABLE`].
pub fn dominators(threads: usize, graph: Graph) -> Vec<u32> {
    let mut idoms = vec![UNREACHABLE; graph.nodes()];
    graph.for_each_piece(threads, &mut idoms, 1, |piece, idoms| {
        // Node 0 of the tree is a virtual one with an edge to each root, so the others count from 1.
        let predecessors = piece.predecessors();
        let sources = |node: u32| {
            let real = node.checked_sub(1).map(|node| node as usize);
            let virtual_edge = real.filter(|&node| piece.is_root(node)).map(|_| 0);
            real.into_iter()
                .flat_map(|node| predecessors.of(node))
                .map(|source| source as u32 + 1)
                .chain(virtual_edge)
        };
        let mut tree = Dominators::default();
        tree.compute(idoms.len() as u32 + 1, sources);
        for (node, idom) in (1..).zip(idoms).filter(|(node, _)| tree.reaches(*node)) {
            *idom = tree
                .parent(node)
                .checked_sub(1)
                .map_or(NO_DOMINATOR, |parent| piece.nodes.start as u32 + parent);
        }
    });
    idoms
}

/// One row of bits per node, padded to whole words: bit `d` of row `n` says that `d` dominates `n`.
pub fn dominator_matrix(threads: usize, graph: Graph) -> Vec<u32> {
    let idoms = dominators(threads, graph);
    let row_words = idoms.len().div_ceil(32).max(1);
    let rows_per_part = PART.div_ceil(row_words);
    let mut matrix = vec![0; idoms.len() * row_words];
    parts::for_each(
        threads,
        matrix.len(),
        matrix.chunks_mut(rows_per_part * row_words).enumerate(),
        |(part, rows)| {
            let first = part * rows_per_part;
            for row in 0..rows.len() / row_words {
                let (earlier, bits) = rows.split_at_mut(row * row_words);
                let mut node = first + row;
                while idoms.get(node).is_some_and(|&idom| idom != UNREACHABLE) {
                    if (first..first + row).contains(&node) {
                        let finished = &earlier[(node - first) * row_words..][..row_words];
                        bits.iter_mut().zip(finished).for_each(|(word, more)| *word |= more);
                        break;
                    }
                    bits[node / 32] |= 1 << (node % 32);
                    node = idoms[node] as usize;
                }
            }
        },
    );
    matrix
}
