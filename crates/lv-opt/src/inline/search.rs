//! A depth-first search that finds cycles, among functions or among blocks.

#[derive(Clone, Copy, Default)]
struct Visit {
    /// When it was entered, from 1 on.
    number: u32,
    /// The least number that it leads back to, or `u32::MAX` once its component is complete.
    low: u32,
    is_in_cycle: bool,
}

/// Tarjan's algorithm. It keeps its memory from one graph to the next.
#[derive(Default)]
pub struct Search {
    /// Each vertex that was reached comes after its successors, except along one edge of each cycle.
    pub postorder: Vec<u32>,
    visits: Vec<Visit>,
    /// A vertex, and the index of its next edge.
    path: Vec<(u32, u32)>,
    /// The vertices whose component is not complete.
    open: Vec<u32>,
}

impl Search {
    /// Searches `count` vertices from each of the `roots`. `successor` gives the target of a vertex's k-th edge.
    pub fn run(
        &mut self,
        count: u32,
        roots: impl Iterator<Item = u32>,
        successor: impl Fn(u32, u32) -> Option<u32>,
    ) {
        self.postorder.clear();
        self.visits.clear();
        self.visits.resize(count as usize, Visit::default());
        for root in roots {
            if self.visits[root as usize].number == 0 {
                self.enter(root);
            }
            while let Some((from, k)) = self.path.last_mut() {
                let from = *from;
                match successor(from, *k) {
                    None => self.leave(from),
                    // The edge is looked at again on the way back.
                    Some(to) if self.visits[to as usize].number == 0 => self.enter(to),
                    Some(to) => {
                        *k += 1;
                        let (low, visit) = (self.visits[to as usize].low, &mut self.visits[from as usize]);
                        visit.low = visit.low.min(low);
                        visit.is_in_cycle |= low != u32::MAX;
                    }
                }
            }
        }
    }

    /// Whether some path leads from `vertex` back to it.
    pub fn is_in_cycle(&self, vertex: u32) -> bool {
        self.visits[vertex as usize].is_in_cycle
    }

    fn enter(&mut self, vertex: u32) {
        let number = (self.postorder.len() + self.path.len()) as u32 + 1;
        self.visits[vertex as usize] = Visit { number, low: number, is_in_cycle: false };
        self.path.push((vertex, 0));
        self.open.push(vertex);
    }

    fn leave(&mut self, vertex: u32) {
        self.path.pop();
        self.postorder.push(vertex);
        let Visit { number, low, .. } = self.visits[vertex as usize];
        if low != number {
            return;
        }
        while let Some(member) = self.open.pop() {
            self.visits[member as usize].low = u32::MAX;
            if member == vertex {
                break;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn successors_come_first_and_cycles_are_found() {
        let edges: [&[u32]; 6] = [&[1], &[5, 2], &[], &[3, 1], &[0, 3], &[0]];
        let mut search = super::Search::default();
        search.run(6, [4].into_iter(), |from, k| edges[from as usize].get(k as usize).copied());
        assert_eq!(search.postorder, [5, 2, 1, 0, 3, 4]);
        assert_eq!([0, 1, 2, 3, 4, 5].map(|v| search.is_in_cycle(v)), [true, true, false, true, false, true]);
    }
}
