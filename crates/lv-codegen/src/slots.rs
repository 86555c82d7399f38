//! Lets variables whose lifetimes never meet share a slot of the stack.

use lv_ir::{BlockId, NodeId, Op, Table};

use crate::Legal;
use crate::host::Requests;
use crate::legal::{Slot, Special};

/// How many slots a variable tries before it takes a new one.
const MOST_TRIED: usize = 64;
/// How many blocks all lifetimes together may span, for each node. Later variables keep their slots.
const BUDGET: usize = 16;

/// From one node to before another.
type Span = (NodeId, NodeId);

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Sharing {
    /// By variable: the slot that it lies in.
    pub slot_of: Table<u32, u32>,
    /// A variable, a marker, and whether that starts its life; in this order.
    markers: Vec<(u32, NodeId, bool)>,
    /// By block: the last variable that was found alive at its start.
    visits: Table<BlockId, u32>,
    pending: Vec<(BlockId, NodeId)>,
}

impl Sharing {
    /// Overwrites `slots` with those that the variables of `legal` need.
    pub fn run(&mut self, legal: &Legal, slots: &mut Vec<Slot>) {
        slots.clear();
        self.slot_of.reset(legal.slots.count(), u32::MAX);
        self.markers.clear();
        if legal.slots.len() > 1 && !legal.returns_twice && !legal.requests.contains(Requests::UNOPTIMIZED) {
            self.share(legal, slots);
        }
        for (slot, variable) in self.slot_of.iter_mut().zip(legal.slots.iter()).filter(|it| *it.0 == u32::MAX)
        {
            *slot = slots.len() as u32;
            slots.push(*variable);
        }
    }

    fn share(&mut self, legal: &Legal, slots: &mut Vec<Slot>) {
        for (n, node) in
            legal.graph.nodes.ids().zip(legal.graph.nodes.iter()).filter(|it| it.1.op == Op::Other)
        {
            if let Special::Lifetime(variable, starts) = legal.specials[node.key] {
                self.markers.push((variable, n, starts));
            }
        }
        let mut markers = std::mem::take(&mut self.markers);
        markers.sort_unstable();
        self.visits.reset(legal.blocks.count(), u32::MAX);
        let (mut budget, mut lives) = (BUDGET * legal.graph.nodes.len(), Vec::new());
        // Without a start it is alive from the entry on.
        for own in markers.chunk_by(|a, b| a.0 == b.0).filter(|own| own.iter().any(|marker| marker.2)) {
            if budget != 0 {
                lives.push((own[0].0, self.life(legal, own, &mut budget)));
            }
        }
        self.markers = markers;
        lives.sort_by_key(|life| std::cmp::Reverse(legal.slots[life.0].size));
        let mut taken = Vec::<Vec<Span>>::new();
        for (number, life) in lives {
            let variable = legal.slots[number];
            let mut tried = (0..taken.len()).rev().take(MOST_TRIED).rev();
            let is_free = |&k: &usize| {
                let meets = |span: &Span| {
                    taken[k]
                        .get(taken[k].partition_point(|it| it.1 <= span.0))
                        .is_some_and(|it| it.0 < span.1)
                };
                slots[k].protection == variable.protection && !life.iter().any(meets)
            };
            let k = tried.find(is_free).unwrap_or_else(|| {
                slots.push(variable);
                taken.push(Vec::new());
                taken.len() - 1
            });
            for span in life {
                let at = taken[k].partition_point(|it| it.0 < span.0);
                taken[k].insert(at, span);
            }
            slots[k].alignment = slots[k].alignment.max(variable.alignment);
            self.slot_of[number] = k as u32;
        }
    }

    /// Where the variable of these `markers` may be alive: forward from each start, up to the next marker.
    fn life(&mut self, legal: &Legal, markers: &[(u32, NodeId, bool)], budget: &mut usize) -> Vec<Span> {
        let (variable, mut spans) = (markers[0].0, Vec::new());
        self.pending.extend(markers.iter().filter(|it| it.2).map(|it| (legal.node(it.1).block, it.1 + 1)));
        while let Some((b, start)) = self.pending.pop() {
            *budget = budget.saturating_sub(1);
            let (next, end) =
                (markers.get(markers.partition_point(|it| it.1 < start)), legal.blocks[b].terminator + 1);
            match next.filter(|next| next.1 < end) {
                Some(next) => spans.push((start, next.1 + 1)),
                None => {
                    spans.push((start, end));
                    for target in legal.targets_of(b) {
                        if std::mem::replace(&mut self.visits[target.to], variable) != variable {
                            self.pending.push((target.to, legal.blocks[target.to].first));
                        }
                    }
                }
            }
        }
        spans.sort_unstable();
        spans.dedup_by(|next, last| {
            let continues = next.0 <= last.1;
            last.1 = if continues { last.1.max(next.1) } else { last.1 };
            continues
        });
        spans
    }
}
