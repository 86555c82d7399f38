//! Puts the steps, rows and selects of a plan into the order in which the CPU makes them.
//!
//! The edits of a round take theirs at the same time. Each step's receipt says where it belongs, so only the
//! numbers change here.

use lv_ir::{Edge, Function, NodeId, Plan};
use lv_rules::records::Receipt;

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
    // An empty row of the snapshot may start where the new ones do.
    let has_row = |edge: &&mut Edge| function.blocks.get(edge.to.0 as usize).is_some_and(|to| to.phis != 0);
    for Edge { row, .. } in plan.edges.iter_mut().map(|edit| &mut edit.becomes).filter(has_row) {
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

#[cfg(test)]
mod tests {
    use lv_ir::generate::Workload;
    use lv_ir::{BlockId, EdgeEdit, EdgeId, FlowRule, FlowStep};

    use super::*;

    #[test]
    fn new_rows_are_renumbered_and_an_empty_one_before_them_is_not() {
        let function = Workload::Join.generate(3, 8, 1).remove(0);
        let (join, end) = (BlockId(function.blocks.count() - 1), function.operands.end());
        let edit =
            |to| EdgeEdit { edge: EdgeId(0), becomes: Edge { to, row: end, ..function.edges[EdgeId(0)] } };
        let step =
            FlowStep { rule: FlowRule::Bypass, edge: EdgeId(0), subject: NodeId::NONE, case: NodeId::NONE };
        let mut plan = Plan {
            edges: [join, BlockId(1), BlockId::NONE].map(edit).into(),
            rows: vec![NodeId(0), NodeId(1)],
            steps: vec![step; 2],
            ..Plan::default()
        };
        let receipt = |order, row| Receipt { order, row, select: NodeId::NONE, earlier_arrival: 0 };
        put_in_order(&function, &mut plan, &[receipt(2, end), receipt(1, end + 1)]).unwrap();
        assert_eq!(plan.rows, [NodeId(1), NodeId(0)]);
        assert_eq!(plan.edges.iter().map(|edit| edit.becomes.row).collect::<Vec<_>>(), [end + 1, end, end]);
    }
}
