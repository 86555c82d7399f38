//! The schedule for control flow edits: each round's lists, one after another.

use bytemuck::Zeroable;
use lv_ir::{BlockId, EdgeId, NodeId};
use lv_rules::Work;
use lv_rules::cleanup::List;

#[inline(never)]
pub fn run(work: &mut Work, items: &mut Vec<u32>) {
    let shape = work.shape;
    (0..shape.blocks).map(BlockId).for_each(|b| work.start_chain(b));
    (0..shape.edges).map(EdgeId).for_each(|e| work.start_link(e));
    if !work.needs_cleanup() {
        return;
    }
    (0..shape.instructions).map(NodeId).for_each(|n| work.weigh(n));
    work.claims.0.fill(Zeroable::zeroed());
    work.arrivals.0.fill(Zeroable::zeroed());
    work.lists.0.iter_mut().for_each(Vec::clear);
    (0..shape.edges).map(EdgeId).for_each(|e| work.triage(e));
    let is_idle = |work: &Work| {
        [List::Edges, List::Tests, List::Doomed].iter().all(|&list| work.lists[list as u32].is_empty())
    };
    while work.round < work.rounds() && !is_idle(work) {
        work.round += 1;
        drain(work, items, List::Edges, Work::examine_edge);
        drain(work, items, List::Tests, Work::examine_test);
        drain(work, items, List::Bypasses, Work::bypass);
        drain(work, items, List::Branches, Work::edit_branch);
        drain(work, items, List::Switches, Work::edit_switch);
        drain(work, items, List::Merges, Work::merge);
        drain(work, items, List::Dissolves, Work::dissolve);
        drain(work, items, List::Made, Work::review);
        drain(work, items, List::Doomed, |work, v| work.erase(NodeId(v)));
    }
}

/// Calls `rule` on what is in `list` now. What that adds to it waits for the next round.
#[inline(always)]
fn drain<'a>(work: &mut Work<'a>, items: &mut Vec<u32>, list: List, rule: impl Fn(&mut Work<'a>, u32)) {
    if work.lists[list as u32].is_empty() {
        return;
    }
    std::mem::swap(items, &mut work.lists[list as u32]);
    // Edits take their steps, rows and selects in the plan's order.
    if !matches!(list, List::Edges | List::Tests | List::Made | List::Doomed) {
        items.sort_unstable();
    }
    items.iter().for_each(|&item| rule(work, item));
    items.clear();
}
