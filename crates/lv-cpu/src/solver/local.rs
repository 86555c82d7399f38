//! The stages in which each instruction or edge is examined alone.

use lv_ir::{EdgeId, Function, NodeId, Plan, Rewrite, SlotId, Table, Thread};
use lv_rules::term::NO_RULE;
use lv_rules::{Work, tiles};

#[inline(never)]
pub fn combine(work: &mut Work, plan: &mut Plan) {
    work.uses.0.fill(0);
    work.first_accesses.0.fill(NodeId::NONE);
    (0..work.shape.operands).map(SlotId).for_each(|slot| work.count_use(slot));
    for node in (0..work.shape.instructions).map(NodeId) {
        work.note_access(node);
        let rule = match work.rule_for(node) {
            NO_RULE => work.form_for(node),
            rule => rule,
        };
        if rule != NO_RULE {
            plan.rewrites.push(Rewrite { node, rule });
        }
    }
}

#[inline(never)]
pub fn select(function: &Function, uses: &mut Table<NodeId, u32>, plan: &mut Plan) {
    uses.reset(function.nodes.count(), 0);
    function.operands.iter().for_each(|&v| uses[v] += 1);
    let choose = |node| Rewrite { node, rule: tiles::pattern_for(function, uses, node) };
    let choices = (0..function.instructions()).map(NodeId).map(choose);
    plan.rewrites.extend(choices.filter(|choice| choice.rule != NO_RULE));
}

#[inline(never)]
pub fn thread(work: &Work, plan: &mut Plan) {
    let threads = (0..work.shape.edges).map(EdgeId).map(|edge| Thread { edge, onward: work.thread(edge) });
    plan.threads.extend(threads.filter(|thread| thread.onward.is_some()));
}

#[inline(never)]
pub fn find_needless(work: &Work, plan: &mut Plan) {
    for node in (0..work.shape.instructions).map(NodeId) {
        let access = work.witness_for(node);
        if access.witness.is_some() {
            plan.accesses.push(access);
        }
    }
}
