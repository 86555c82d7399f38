//! Puts the steps, rows and selects of a plan into the order in which the CPU makes them.
//!
//! The edits of a round take theirs at the same time. Each step's receipt says where it belongs, so only the
//! numbers change here.

use lv_ir::{Function, NodeId, Plan};
use lv_rules::claims::Receipt;

/// The new index of each of `count` items, which lie in runs that go in the order of their `starts`.
fn renumber(count: usize, starts: impl Iterator<Item = u32> + Clone) -> Option<Vec<u32>> {
    let mut is_start = vec![false; count];
    for start in starts.clone() {
        *is_start.get_mut(start as usize)? = true;
    }
    let (mut numbers, mut next) = (vec![u32::MAX; count], 0);
    for start in starts.map(|start| start as usize) {
        for old in (start..count).take_while(|&old| old == start || !is_start[old]) {
            numbers[old] = next;
            next += 1;
        }
    }
    (next as usize == count).then_some(numbers)
}

fn permute<T: Copy>(items: &mut [T], numbers: &[u32]) {
    let before = items.to_vec();
    for (item, &number) in before.into_iter().zip(numbers) {
        if let Some(place) = items.get_mut(number as usize) {
            *place = item;
        }
    }
}

/// `None` if the receipts do not fit the plan.
pub fn put_in_order(function: &Function, plan: &mut Plan, receipts: &[Receipt]) -> Option<()> {
    if receipts.len() != plan.steps.len() {
        return None;
    }
    if receipts.is_sorted_by_key(|receipt| receipt.order) && plan.rows.is_empty() {
        return Some(());
    }
    let mut steps: Vec<_> = receipts.iter().zip(plan.steps.iter().copied()).collect();
    // The steps of one edit keep their order.
    steps.sort_by_key(|step| step.0.order);
    plan.steps = steps.iter().map(|step| step.1).collect();

    let (first_row, first_select) = (function.operands.end(), function.nodes.end());
    let rows = steps.iter().map(|step| step.0.row).filter(|row| row.is_some());
    let rows = renumber(plan.rows.len(), rows.map(|row| row - first_row))?;
    permute(&mut plan.rows, &rows);
    for row in plan.edges.iter_mut().map(|edit| &mut edit.becomes.row) {
        *row = rows.get((*row - first_row) as usize).map_or(*row, |&number| first_row + number);
    }

    let selects = steps.iter().map(|step| step.0.select).filter(|select| select.is_some());
    let selects = renumber(plan.selects.len(), selects.map(|select| select - first_select))?;
    permute(&mut plan.selects, &selects);
    let rename = |v: &mut NodeId| {
        *v = selects.get((*v - first_select) as usize).map_or(*v, |&number| first_select + number)
    };
    plan.nodes.iter_mut().flat_map(|edit| [&mut edit.with, &mut edit.via]).for_each(rename);
    plan.blocks.iter_mut().map(|edit| &mut edit.condition).for_each(rename);
    plan.rows.iter_mut().for_each(rename);
    plan.selects
        .iter_mut()
        .flat_map(|select| [&mut select.condition, &mut select.on_true, &mut select.on_false])
        .for_each(rename);
    plan.steps.iter_mut().map(|step| &mut step.subject).for_each(rename);
    Some(())
}
