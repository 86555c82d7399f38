//! Dominator trees on the host.

use crate::{BlockId, Function, Id};

const NONE: u32 = u32::MAX;

/// The dominator tree of the nodes that node 0 reaches. It keeps its memory from one graph to the next.
#[derive(Debug, Default)]
pub struct Dominators {
    parent: Vec<u32>,
    order: Vec<u32>,
    size: Vec<u32>,
    next_child: Vec<u32>,
    retreating: Vec<(u32, u32)>,
}

impl Dominators {
    /// Computes the tree of a graph with `count` nodes, in `O(edges × log(nodes))` time.
    ///
    /// It is fastest on a reducible graph in reverse postorder, with predecessors listed from the last.
    pub fn compute<K: Id, I: Iterator<Item = K>>(&mut self, count: u32, predecessors: impl Fn(K) -> I) {
        let predecessors = |node| predecessors(K::new(node)).map(K::number);
        if !self.compute_in_order(count, predecessors) {
            let (parent, visited) = lengauer_tarjan(count as usize, predecessors);
            self.parent = parent;
            self.number(visited.iter().copied());
        }
    }

    /// Computes the tree of the blocks of `function`.
    pub fn compute_for(&mut self, function: &Function) {
        self.compute(function.blocks.count(), |b: BlockId| {
            function.incoming_of(&function.blocks[b]).iter().rev().map(|&e| function.edges[e].from)
        });
    }

    /// Whether node 0 reaches `node`.
    #[inline]
    pub fn reaches(&self, node: impl Id) -> bool {
        self.size[node.number() as usize] != 0
    }

    /// The immediate dominator of `node`; `NONE` for node 0 and for those that it doesn't reach.
    #[inline]
    pub fn parent<K: Id>(&self, node: K) -> K {
        K::new(self.parent[node.number() as usize])
    }

    /// The number of the reached `node` in a preorder walk of the tree.
    #[inline]
    pub fn order(&self, node: impl Id) -> u32 {
        self.order[node.number() as usize]
    }

    /// How many nodes `node` dominates, itself included.
    #[inline]
    pub fn size(&self, node: impl Id) -> u32 {
        self.size[node.number() as usize]
    }

    /// Whether `above` dominates the reached node `below`.
    #[inline]
    pub fn dominates<K: Id>(&self, above: K, below: K) -> bool {
        self.order(below).wrapping_sub(self.order(above)) < self.size(above)
    }

    /// One pass over the forward edges, which is exact if each other edge leads to a dominator of its
    /// source. Gives up if one doesn't, or if the walks up the tree stop being linear.
    fn compute_in_order<I: Iterator<Item = u32>>(
        &mut self,
        count: u32,
        predecessors: impl Fn(u32) -> I,
    ) -> bool {
        self.parent.clear();
        self.parent.resize(count as usize, NONE);
        self.retreating.clear();
        let mut allowance = 1024_usize;
        for node in 1..count {
            let mut common = NONE;
            for mut from in predecessors(node) {
                allowance += 16;
                if from >= node {
                    self.retreating.push((from, node));
                } else if from != 0 && self.parent(from) == NONE {
                    // Not reached.
                } else if common == NONE {
                    common = from;
                } else {
                    while from != common {
                        (from, common) = (self.parent(from.max(common)), from.min(common));
                        allowance -= 1;
                        if allowance == 0 {
                            return false;
                        }
                    }
                }
            }
            self.parent[node as usize] = common;
        }
        self.number(0..count);
        self.retreating.iter().all(|&(from, to)| !self.reaches(from) || self.dominates(to, from))
    }

    /// Derives sizes and preorder numbers from the parents, given an order that has parents first.
    fn number(&mut self, nodes: impl DoubleEndedIterator<Item = u32> + Clone) {
        for table in [&mut self.size, &mut self.order, &mut self.next_child] {
            table.clear();
            table.resize(self.parent.len(), 0);
        }
        for node in nodes.clone().rev().map(|node| node as usize) {
            let parent = self.parent[node];
            self.size[node] += u32::from(parent != NONE || node == 0);
            if parent != NONE {
                self.size[parent as usize] += self.size[node];
            }
        }
        for node in nodes.map(|node| node as usize) {
            if let Some(next) = self.next_child.get_mut(self.parent[node] as usize) {
                self.order[node] = *next;
                *next += self.size[node];
            }
            self.next_child[node] = self.order[node] + 1;
        }
    }
}

/// The reached nodes in depth-first preorder, and for each the position of the one that found it.
fn depth_first<I: Iterator<Item = u32>>(
    count: usize,
    predecessors: impl Fn(u32) -> I,
) -> (Vec<u32>, Vec<usize>) {
    let mut first_out = vec![NONE; count];
    let mut edges = Vec::new();
    for to in 0..count as u32 {
        for from in predecessors(to) {
            edges.push((to, std::mem::replace(&mut first_out[from as usize], edges.len() as u32)));
        }
    }
    let mut seen = vec![false; count];
    seen[0] = true;
    let (mut visited, mut finder, mut stack) = (vec![0], vec![0], vec![(0, first_out[0])]);
    while let Some((position, edge)) = stack.pop() {
        let Some(&(to, next)) = edges.get(edge as usize) else { continue };
        stack.push((position, next));
        if !std::mem::replace(&mut seen[to as usize], true) {
            stack.push((visited.len(), first_out[to as usize]));
            visited.push(to);
            finder.push(position);
        }
    }
    (visited, finder)
}

/// The forest of Lengauer and Tarjan's algorithm, over preorder positions. Those from `linked` on have
/// been joined to their `ancestor`.
struct Forest {
    ancestor: Vec<usize>,
    best: Vec<usize>,
    semi: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    /// The position with the least semidominator on the linked path above `start`.
    fn least_above(&mut self, start: usize, linked: usize) -> usize {
        let mut at = start;
        while at >= linked && self.ancestor[at] >= linked {
            self.path.push(at);
            at = self.ancestor[at];
        }
        while let Some(below) = self.path.pop() {
            let above = self.ancestor[below];
            if self.semi[self.best[above]] < self.semi[self.best[below]] {
                self.best[below] = self.best[above];
            }
            self.ancestor[below] = self.ancestor[above];
        }
        self.best[start]
    }
}

/// Each node's immediate dominator, and the reached nodes in an order that has dominators first.
fn lengauer_tarjan<I: Iterator<Item = u32>>(
    count: usize,
    predecessors: impl Fn(u32) -> I,
) -> (Vec<u32>, Vec<u32>) {
    let (visited, finder) = depth_first(count, &predecessors);
    let reached = visited.len();
    let mut position = vec![usize::MAX; count];
    for (index, &node) in visited.iter().enumerate() {
        position[node as usize] = index;
    }
    let identity: Vec<usize> = (0..reached).collect();
    let mut forest =
        Forest { ancestor: finder.clone(), best: identity.clone(), semi: identity, path: Vec::new() };
    // Lists by semidominator. Position 0 is in none, so it ends them.
    let (mut first_waiting, mut next_waiting) = (vec![0; reached], vec![0; reached]);
    let mut dominator = vec![0; reached];
    for at in (1..reached).rev() {
        for from in
            predecessors(visited[at]).map(|from| position[from as usize]).filter(|&from| from < reached)
        {
            let least = forest.least_above(from, at + 1);
            forest.semi[at] = forest.semi[at].min(forest.semi[least]);
        }
        next_waiting[at] = std::mem::replace(&mut first_waiting[forest.semi[at]], at);
        let mut waiting = std::mem::take(&mut first_waiting[finder[at]]);
        while waiting != 0 {
            let least = forest.least_above(waiting, at);
            dominator[waiting] = if forest.semi[least] < forest.semi[waiting] { least } else { finder[at] };
            waiting = next_waiting[waiting];
        }
    }
    let mut parent = vec![NONE; count];
    for at in 1..reached {
        if dominator[at] != forest.semi[at] {
            dominator[at] = dominator[dominator[at]];
        }
        parent[visited[at] as usize] = visited[dominator[at]];
    }
    (parent, visited)
}
