//! The checker accepts what the solver finds.

use lv_cpu::solve_all;
use lv_ir::generate::Workload;
use lv_ir::{Checker, NodeId, Plan, Request, Stages};

const STAGES: [Stages; 6] =
    [Stages::FOLD, Stages::CSE, Stages::GVN, Stages::CFG, Stages::DCE, Stages::PIPELINE];

/// `SEEDS` lengthens the run.
#[test]
fn every_plan_passes_its_check_whatever_is_pinned() {
    let (mut checker, seeds) =
        (Checker::default(), std::env::var("SEEDS").map_or(3, |seeds| seeds.parse::<u64>().unwrap()));
    for (workload, name) in Workload::ALL {
        let mut functions: Vec<_> = (0..seeds)
            .flat_map(|seed| workload.generate(3000, [64, 3, 8][seed as usize % 3], seed))
            .collect();
        for mut function in functions.clone() {
            function.pin_from(NodeId(function.instructions() / 2));
            functions.push(function);
        }
        for request in STAGES.map(Request::new).into_iter().flat_map(|full| [full, full.conservative(true)]) {
            let plans = solve_all(&functions, &request, 1);
            assert_eq!(plans, solve_all(&functions, &request, 2), "{name}");
            for (function, plan) in functions.iter().zip(&plans) {
                if let Err(rejection) = checker.check(function, plan) {
                    panic!("{name} {request:?}: {}\n{function}{plan}", rejection.explain(function));
                }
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
