//! Sizes at which the schedules change their ways.

use lv_ir::generate::Workload;
use lv_vulkan::Config;

use crate::{assert_equal_plans, every_path, everything, with_wide_function};

#[test]
fn nothing_to_solve_takes_no_dispatch() {
    let (plans, statistics) = assert_equal_plans(&Config::default(), &[], &everything());
    assert_eq!((plans.len(), statistics.dispatches), (0, 0));
}

/// The borders of a tile, of the workgroups, of a narrow step, and of the backlog from which rounds are dealt.
#[test]
fn around_tiles_workgroups_and_rounds() {
    for config in every_path() {
        for size in [1, 8, 64, 128, 256].into_iter().flat_map(|border| border - 1..=border + 1) {
            let one_each =
                [Workload::Chain, Workload::Join, Workload::Phis].map(|shape| shape.generate(size, 64, 1));
            let many = (0..size as u64).flat_map(|seed| Workload::Random.generate(12, 64, seed));
            let functions = one_each.into_iter().flatten().chain(many).collect();
            assert_equal_plans(&config, &with_wide_function(functions), &everything());
        }
    }
}

/// The list of its edits also takes more than one row of workgroups.
#[test]
fn a_chain_deeper_than_a_drivers_loop_limit_takes_no_dispatch_per_link() {
    let functions = Workload::Chain.generate(270_000, 64, 1);
    let (plans, statistics) = assert_equal_plans(&Config::default(), &functions, &everything());
    assert_eq!(plans[0].nodes.len(), 270_000);
    assert!(statistics.dispatches < 5_000, "{statistics:?}");
}

#[test]
fn a_dominator_tree_deeper_than_a_drivers_loop_limit() {
    let functions = Workload::Ladder.generate(3 * 66_000, 64, 1);
    assert!(functions[0].blocks.len() > 65_535);
    assert_equal_plans(&Config::default(), &functions, &everything().conservative(true));
}

#[test]
fn huge_functions_beside_small_ones() {
    for shape in [
        Workload::Irreducible,
        Workload::Diamonds,
        Workload::Dispatch,
        Workload::Join,
        Workload::Phis,
        Workload::Nest,
    ] {
        let functions = [shape.generate(40_000, 64, 2), Workload::Module.generate(2_000, 64, 2)].concat();
        assert_equal_plans(&Config::default(), &functions, &everything());
    }
}

#[test]
fn wide_frontiers_on_the_other_paths() {
    let functions =
        [Workload::Dispatch.generate(20_000, 64, 3), Workload::Module.generate(5_000, 64, 3)].concat();
    for config in &every_path()[1..] {
        assert_equal_plans(config, &functions, &everything());
    }
}
