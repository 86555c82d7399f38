//! Dominators, by Lengauer and Tarjan's algorithm with path compression. Nothing recurses.

use super::graph::Piece;
use super::parts::{self, PART};
use super::{Graph, NO_DOMINATOR, UNREACHABLE};

/// Per node its immediate dominator, [`NO_DOMINATOR`] or [`UNREACHABLE`].
pub fn dominators(threads: usize, graph: Graph) -> Vec<u32> {
    let mut idoms = vec![UNREACHABLE; graph.nodes()];
    graph.for_each_piece(threads, &mut idoms, 1, |piece, idoms| {
        let mut search = Search::new(&piece);
        search.find_dominators(&piece);
        for vertex in &search.vertices[1..] {
            let dominator = piece.nodes.start as u32 + search.vertices[vertex.idom as usize].node;
            idoms[vertex.node as usize] = if vertex.idom == 0 { NO_DOMINATOR } else { dominator };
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

/// A reachable node. All links are depth-first numbers, and 0 is a virtual node above the roots.
#[derive(Clone, Copy, Default)]
struct Vertex {
    node: u32,
    semi: u32,
    idom: u32,
    /// A link in the forest of finished vertices, and the vertex of least `semi` below it.
    ancestor: u32,
    best: u32,
    /// The list of vertices whose semidominator this is, ended by 0.
    bucket: u32,
    next_in_bucket: u32,
}

struct Search {
    /// Per node; 0 if it is unreachable.
    numbers: Vec<u32>,
    vertices: Vec<Vertex>,
    path: Vec<usize>,
}

impl Search {
    fn new(piece: &Piece) -> Self {
        let mut numbers = vec![0; piece.nodes.len()];
        let mut vertices = vec![Vertex::default()];
        let mut stack: Vec<(usize, u32)> = piece.roots().map(|root| (root, 0)).collect();
        while let Some((node, parent)) = stack.pop() {
            if numbers[node] == 0 {
                let number = vertices.len() as u32;
                numbers[node] = number;
                vertices.push(Vertex {
                    node: node as u32,
                    semi: parent,
                    ancestor: parent,
                    best: number,
                    ..Vertex::default()
                });
                stack.extend(
                    piece.successors(node).filter(|&next| numbers[next] == 0).map(|next| (next, number)),
                );
            }
        }
        piece.roots().for_each(|root| vertices[numbers[root] as usize].semi = 0);
        Self { numbers, vertices, path: Vec::new() }
    }

    fn find_dominators(&mut self, piece: &Piece) {
        let predecessors = piece.predecessors();
        for number in (1..self.vertices.len()).rev() {
            self.empty_bucket(number);
            let mut semi = self.vertices[number].semi;
            for source in predecessors.of(self.vertices[number].node as usize) {
                match self.numbers[source] as usize {
                    0 => {}
                    source if source <= number => semi = semi.min(source as u32),
                    source => semi = semi.min(self.best_on_path(source, number).1),
                }
            }
            self.vertices[number].semi = semi;
            self.vertices[number].next_in_bucket =
                std::mem::replace(&mut self.vertices[semi as usize].bucket, number as u32);
        }
        self.empty_bucket(0);
        for number in 1..self.vertices.len() {
            let Vertex { idom, semi, .. } = self.vertices[number];
            if idom != semi {
                self.vertices[number].idom = self.vertices[idom as usize].idom;
            }
        }
    }

    /// Gives each vertex in the bucket its dominator, or a vertex that has the same one.
    fn empty_bucket(&mut self, number: usize) {
        let mut member = self.vertices[number].bucket as usize;
        while member != 0 {
            let (best, semi) = self.best_on_path(member, number);
            self.vertices[member].idom = if semi < number as u32 { best } else { number as u32 };
            member = self.vertices[member].next_in_bucket as usize;
        }
    }

    /// Of the ancestors of `start` above `finished`, the one of least semidominator, and that value.
    fn best_on_path(&mut self, start: usize, finished: usize) -> (u32, u32) {
        let mut top = start;
        while self.vertices[top].ancestor as usize > finished {
            self.path.push(top);
            top = self.vertices[top].ancestor as usize;
        }
        let Vertex { ancestor, mut best, .. } = self.vertices[top];
        while let Some(below) = self.path.pop() {
            let own = self.vertices[below].best;
            if self.vertices[own as usize].semi < self.vertices[best as usize].semi {
                best = own;
            }
            self.vertices[below] = Vertex { ancestor, best, ..self.vertices[below] };
        }
        (best, self.vertices[best as usize].semi)
    }
}
