//! The checker accepts what the solver finds, and rejects each kind of damage to it.

use lv_cpu::solve_all;
use lv_ir::generate::Workload;
use lv_ir::{
    BlockId, Checker, Fate, Function, NodeEdit, NodeId, Op, Place, Plan, Reason, Rejection, Request, Stages,
    Traits, Type, span,
};

const STAGES: [Stages; 6] =
    [Stages::FOLD, Stages::CSE, Stages::GVN, Stages::CFG, Stages::DCE, Stages::PIPELINE];

#[test]
fn every_plan_passes_its_check_whatever_is_pinned() {
    let mut checker = Checker::default();
    for (workload, name) in Workload::ALL {
        let mut functions = workload.generate(3000, 64, 1);
        for mut function in functions.clone() {
            function.pin_from(NodeId(function.instructions() / 2));
            functions.push(function);
        }
        for request in STAGES.map(Request::new).into_iter().flat_map(|full| [full, full.conservative(true)]) {
            let plans = solve_all(&functions, &request, 1);
            assert_eq!(plans, solve_all(&functions, &request, 2), "{name}");
            for (function, plan) in functions.iter().zip(&plans) {
                assert_eq!(checker.check(function, plan).err(), None, "{name} {request:?}");
            }
        }
    }
}

#[test]
fn nothing_changes_in_a_function_that_is_pinned_throughout() {
    let mut functions = Workload::Module.generate(5000, 64, 2);
    functions.iter_mut().for_each(|function| function.pin_from(NodeId(0)));
    assert!(solve_all(&functions, &Request::new(Stages::PIPELINE), 1).iter().all(Plan::is_empty));
}

/// The checker's verdicts on each plan that `damage` could change.
fn verdicts(damage: impl Fn(&Function, &mut Plan) -> Option<()>) -> Vec<Option<Rejection>> {
    let functions = Workload::Module.generate(400_000, 64, 3);
    let plans = solve_all(&functions, &Request::new(Stages::PIPELINE), 1);
    let verdict = |(function, mut plan): (&Function, Plan)| {
        damage(function, &mut plan)?;
        plan.nodes.sort_by_key(|edit| edit.node);
        Some(Checker::default().check(function, &plan).err())
    };
    functions.iter().zip(plans).filter_map(verdict).collect()
}

/// The first instruction with one of `operations` that the plan keeps, in a block that runs.
fn kept(function: &Function, plan: &Plan, operations: &[Op]) -> Option<NodeId> {
    function.blocks[BlockId::ENTRY]
        .body()
        .find(|&n| operations.contains(&function.nodes[n].op) && plan.nodes.iter().all(|edit| edit.node != n))
}

fn edit_of(node: NodeId, fate: Fate, with: NodeId) -> NodeEdit {
    NodeEdit { node, fate, with, reason: Reason::Unused, via: with, witness: NodeId::NONE, bits: 0 }
}

macro_rules! rejects {
    ($name:ident, $rejection:pat, $damage:expr) => {
        #[test]
        fn $name() {
            let verdicts = verdicts($damage);
            assert!(!verdicts.is_empty());
            assert!(verdicts.iter().all(|verdict| matches!(verdict, Some($rejection))), "{verdicts:?}");
        }
    };
}

rejects!(an_index_out_of_range, Rejection::OutOfRange, |function, plan| {
    plan.nodes.last_mut().map(|edit| edit.node = NodeId(function.instructions()))
});

rejects!(an_erased_store, Rejection::NotRemovable(_), |function, plan| {
    kept(function, plan, &[Op::Store]).map(|node| plan.nodes.push(edit_of(node, Fate::Dead, NodeId::NONE)))
});

rejects!(an_erased_value_that_is_used, Rejection::StillUsed(_), |function, plan| {
    let store = &function.nodes[kept(function, plan, &[Op::Store])?];
    let node = function.operands_of(store)[0];
    let is_free = function.nodes[node].traits.contains(Traits::REMOVABLE)
        && plan.nodes.iter().all(|edit| edit.node != node)
        && plan.uses.iter().all(|edit| edit.slot != store.first);
    is_free.then(|| plan.nodes.push(edit_of(node, Fate::Dead, NodeId::NONE)))
});

rejects!(a_constant_too_wide_for_its_type, Rejection::Misfit(_), |function, plan| {
    let is_narrow =
        |edit: &&mut NodeEdit| edit.fate == Fate::Constant && function.nodes[edit.node].ty < Type::WIDEST;
    plan.nodes.iter_mut().find(is_narrow).map(|edit| edit.bits = u64::MAX)
});

rejects!(a_merge_of_different_operations, Rejection::NotEqual(_), |function, plan| {
    let op_of = |n: NodeId| function.nodes.get(n.0 as usize).map(|node| node.op);
    let differs = |edit: &&mut NodeEdit| edit.fate == Fate::Same && op_of(edit.with) != op_of(edit.node);
    plan.nodes.iter_mut().find(differs).map(|edit| edit.fate = Fate::Merged)
});

rejects!(a_leader_that_comes_later, Rejection::NotDominated(_), |function, plan| {
    let store = kept(function, plan, &[Op::Store])?;
    let first = function.nodes[store].first;
    let node = function.operands[first];
    let is_untouched = |n| plan.nodes.iter().all(|edit| edit.node != n && edit.with != n);
    let mergeable = |n: NodeId| function.nodes[n].traits.contains(Traits::MERGEABLE) && is_untouched(n);
    let alike = |&n: &NodeId| mergeable(n) && function.nodes[n].ty == function.nodes[node].ty;
    let later = span(store, function.blocks[BlockId::ENTRY].terminator - store).find(alike)?;
    let is_free = mergeable(node) && plan.uses.iter().all(|edit| edit.slot != first);
    is_free.then(|| plan.nodes.push(edit_of(node, Fate::Same, later)))
});

rejects!(a_block_in_no_chain, Rejection::BrokenChain(_), |_, plan| {
    plan.blocks.iter_mut().find(|edit| edit.next.is_some()).map(|edit| edit.next = BlockId::NONE)
});

rejects!(an_edge_into_an_erased_block, Rejection::WrongEdges(_) | Rejection::NotEqual(_), |_, plan| {
    let gone = plan.blocks.iter().find(|edit| edit.place == Place::Unreached)?.block;
    plan.edges.iter_mut().find(|edit| edit.becomes.to.is_some()).map(|edit| edit.becomes.to = gone)
});
