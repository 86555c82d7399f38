//! Random functions under random requests.

use lv_ir::generate::Workload;
use lv_ir::{Request, Stages};
use lv_settings::Simulation;
use lv_vulkan::{Config, Error};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};

use crate::{assert_equal_plans, every_path, everything, on_vulkan, with_wide_function};

fn requests() -> impl Strategy<Value = Request> {
    let alone = [Stages::FOLD, Stages::CSE, Stages::GVN, Stages::CFG, Stages::DCE];
    let some = prop::collection::vec(select(alone.to_vec()), 1..4)
        .prop_map(|stages| stages.iter().fold(stages[0], |all, &stage| all | stage));
    let limits = (select(vec![64, 64, 2, 0]), select(vec![64, 64, 3, 1, 0]), select(vec![32, 32, 5, 0]));
    (prop_oneof![Just(Stages::PIPELINE), some], prop::bool::weighted(0.3), limits).prop_map(
        |(stages, conservative, (rounds, bucket, bits))| {
            let request = Request::new(stages).conservative(conservative);
            request.with_fold_rounds(rounds).with_bucket_limit(bucket).with_hash_bits(bits)
        },
    )
}

/// `PROPTEST_CASES` lengthens the run.
fn check(config: &Config, widest: u32, cases: u32) {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    let settings = ProptestConfig {
        cases,
        max_shrink_iters: 16,
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let mut runner = TestRunner::new_with_rng(settings, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let workloads = Workload::ALL.map(|known| known.0).to_vec();
    let parts = prop::collection::vec((select(workloads), 0..300usize, any::<u64>()), 0..4);
    let outcome = runner.run(&(parts, any::<u64>(), requests()), |(parts, seed, request)| {
        let parts =
            parts.into_iter().chain([(Workload::Module, 1000, seed), (Workload::Irreducible, 300, seed)]);
        let functions =
            parts.flat_map(|(workload, size, seed)| workload.generate(size, widest, seed)).collect();
        let functions = if widest > 32 { with_wide_function(functions) } else { functions };
        assert_equal_plans(config, &functions, &request);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn on_the_fast_paths() {
    check(&every_path()[0], 64, 150);
}

#[test]
fn on_the_baseline_paths() {
    check(&every_path()[1], 64, 30);
}

#[test]
fn on_the_paths_of_a_gpu_under_validation() {
    check(&every_path()[2], 64, 10);
}

#[test]
fn commands_without_a_barrier_between_them_run_in_any_order() {
    for (simulation, cases) in [("reorder", 30), ("reorder,lanes@64", 10)] {
        let config = Config { simulation: simulation.parse().unwrap(), ..Config::default() };
        check(&config, 64, cases);
        let functions = Workload::Module.generate(5000, 64, 1);
        for stages in [Stages::PIPELINE, Stages::COMBINE, Stages::THREAD, Stages::DSE] {
            assert_equal_plans(&config, &functions, &Request::new(stages));
        }
    }
}

/// The control of the test above. Combining has no loop that a missing barrier could make endless.
#[test]
fn reordering_exposes_a_missing_barrier() {
    let config = Config { simulation: "reorder,drop-barriers".parse().unwrap(), ..Config::default() };
    let (functions, request) = (Workload::Module.generate(5000, 64, 1), Request::new(Stages::COMBINE));
    assert!(
        on_vulkan(&config, &functions, &request).unwrap().0 != lv_cpu::solve_all(&functions, &request, 1)
    );
}

#[test]
fn narrow_integers_need_no_int64_and_wide_ones_are_refused_by_name() {
    let config =
        Config { simulation: Simulation { no_int64: true, ..Simulation::default() }, ..Config::default() };
    check(&config, 32, 60);
    let refusal = on_vulkan(&config, &with_wide_function(Vec::new()), &everything()).unwrap_err();
    assert!(
        matches!(&refusal, Error::Unsupported { feature, .. } if feature.contains("shaderInt64")),
        "{refusal}"
    );
}

#[test]
fn the_median_step_is_narrow_in_a_chain_and_wide_in_many() {
    let config = Config { counts_work: true, simulation: "lanes@64".parse().unwrap(), ..Config::default() };
    let chain = Workload::Chain.generate(1000, 64, 1).remove(0);
    let median =
        |copies| assert_equal_plans(&config, &vec![chain.clone(); copies], &everything()).1.median_width();
    assert_eq!([1, 20].map(median), [Some(1), Some(20)]);
}

#[test]
fn a_module_exercises_every_list_of_a_plan() {
    let (plans, _) =
        assert_equal_plans(&Config::default(), &Workload::Module.generate(30_000, 64, 7), &everything());
    let lists = plans.iter().map(|plan| {
        [
            plan.nodes.len(),
            plan.uses.len(),
            plan.blocks.len(),
            plan.edges.len(),
            plan.rows.len(),
            plan.selects.len(),
            plan.bounds.len(),
            plan.steps.len(),
        ]
    });
    let totals = lists.fold([0; 8], |sum, sizes| std::array::from_fn(|list| sum[list] + sizes[list]));
    assert!(!totals.contains(&0), "{totals:?}");
}
