//! The checker accepts what the solver finds, and rejects each kind of damage to it.

use lv_cpu::solve_all;
use lv_ir::generate::Workload;
use lv_ir::records::{NodeEdit, fate, place, traits};
use lv_ir::{Checker, Function, NONE, Plan, Rejection, Request, Stages, op};

const STAGES: [Stages; 6] = [Stages::FOLD, Stages::CSE, Stages::GVN, Stages::CFG, Stages::DCE, Stages::ALL];

#[test]
fn every_plan_passes_its_check_whatever_is_pinned() {
    let mut checker = Checker::default();
    for (workload, name) in Workload::ALL {
        let mut functions = workload.generate(3000, 64, 1);
        for mut function in functions.clone() {
            function.pin_from(function.instructions() / 2);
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
    functions.iter_mut().for_each(|function| function.pin_from(0));
    assert!(solve_all(&functions, &Request::new(Stages::ALL), 1).iter().all(Plan::is_empty));
}

/// The checker's verdicts on each plan that `damage` could change.
fn verdicts(damage: impl Fn(&Function, &mut Plan) -> Option<()>) -> Vec<Option<Rejection>> {
    let functions = Workload::Module.generate(400_000, 64, 3);
    let plans = solve_all(&functions, &Request::new(Stages::ALL), 1);
    let verdict = |(function, mut plan): (&Function, Plan)| {
        damage(function, &mut plan)?;
        plan.nodes.sort_by_key(|edit| edit.node);
        Some(Checker::default().check(function, &plan).err())
    };
    functions.iter().zip(plans).filter_map(verdict).collect()
}

/// The first instruction with one of `operations` that the plan keeps, in a block that runs.
fn kept(function: &Function, plan: &Plan, operations: &[u32]) -> Option<u32> {
    (0..function.blocks[0].terminator).find(|&n| {
        operations.contains(&function.nodes[n as usize].op) && plan.nodes.iter().all(|edit| edit.node != n)
    })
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
    plan.nodes.last_mut().map(|edit| edit.node = function.instructions())
});

rejects!(an_erased_store, Rejection::NotRemovable(_), |function, plan| {
    kept(function, plan, &[op::STORE])
        .map(|node| plan.nodes.push(NodeEdit { node, fate: fate::DEAD, with: 0 }))
});

rejects!(an_erased_value_that_is_used, Rejection::StillUsed(_), |function, plan| {
    let store = &function.nodes[kept(function, plan, &[op::STORE])? as usize];
    let node = function.operands_of(store)[0];
    let is_free = function.nodes[node as usize].traits & traits::REMOVABLE != 0
        && plan.nodes.iter().all(|edit| edit.node != node)
        && plan.uses.iter().all(|edit| edit.slot != store.first);
    is_free.then(|| plan.nodes.push(NodeEdit { node, fate: fate::DEAD, with: 0 }))
});

rejects!(a_constant_too_wide_for_its_type, Rejection::Misfit(_), |function, plan| {
    let is_narrow =
        |edit: &&mut NodeEdit| edit.fate == fate::CONSTANT && function.nodes[edit.node as usize].ty < 64;
    plan.nodes.iter_mut().find(is_narrow).map(|edit| edit.with = u64::MAX)
});

rejects!(a_merge_of_different_operations, Rejection::NotEqual(_), |function, plan| {
    let op_of = |n: u64| function.nodes.get(n as usize).map(|node| node.op);
    let differs =
        |edit: &&mut NodeEdit| edit.fate == fate::SAME && op_of(edit.with) != op_of(edit.node.into());
    plan.nodes.iter_mut().find(differs).map(|edit| edit.fate = fate::MERGED)
});

rejects!(a_leader_that_comes_later, Rejection::NotDominated(_), |function, plan| {
    let store = kept(function, plan, &[op::STORE])?;
    let first = function.nodes[store as usize].first;
    let node = function.operands[first as usize];
    let is_untouched = |n| plan.nodes.iter().all(|edit| edit.node != n && edit.with != u64::from(n));
    let mergeable = |n: u32| function.nodes[n as usize].traits & traits::MERGEABLE != 0 && is_untouched(n);
    let alike = |&n: &u32| mergeable(n) && function.nodes[n as usize].ty == function.nodes[node as usize].ty;
    let later = (store..function.blocks[0].terminator).find(alike)?;
    let is_free = mergeable(node) && plan.uses.iter().all(|edit| edit.slot != first);
    is_free.then(|| plan.nodes.push(NodeEdit { node, fate: fate::SAME, with: later.into() }))
});

rejects!(a_block_in_no_chain, Rejection::BrokenChain(_), |_, plan| {
    plan.blocks.iter_mut().find(|edit| edit.next != NONE).map(|edit| edit.next = NONE)
});

rejects!(an_edge_into_an_erased_block, Rejection::WrongEdges(_) | Rejection::NotEqual(_), |_, plan| {
    let gone = plan.blocks.iter().find(|edit| edit.place == place::UNREACHED)?.block;
    plan.edges.iter_mut().find(|edit| edit.becomes.to != NONE).map(|edit| edit.becomes.to = gone)
});
