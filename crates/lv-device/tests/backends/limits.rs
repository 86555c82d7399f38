//! The memory budget, and a driver's limit on loops.

use lv_ir::{BlockId, Function, Node, Op, Request, Stages, Traits, Type, generate::Workload};
use lv_vulkan::{Config, DeviceType, Error};

use crate::{assert_equal_plans, every_path, everything, on_vulkan, with_wide_function};

#[test]
fn a_refusal_names_the_budget_that_suffices() {
    let functions = with_wide_function(Workload::Module.generate(4_000, 64, 5));
    for config in every_path() {
        let within = |memory_limit_bytes| Config { memory_limit_bytes, ..config.clone() };
        let Err(Error::OverBudget { needed, limit: 1000 }) =
            on_vulkan(&within(1000), &functions, &everything())
        else {
            panic!("1000 bytes were enough");
        };
        let refusal = on_vulkan(&within(needed - 1), &functions, &everything()).unwrap_err();
        assert_eq!(refusal, Error::OverBudget { needed, limit: needed - 1 });

        let (_, whole) = assert_equal_plans(&config, &functions, &everything());
        for limit in [needed, needed + needed / 2] {
            let (_, split) = assert_equal_plans(&within(limit), &functions, &everything());
            assert!(split.peak_bytes <= limit && split.dispatches > whole.dispatches, "{split:?}");
        }
    }
}

#[test]
fn batches_keep_to_the_largest_allocation() {
    let functions = with_wide_function(Workload::Module.generate(40_000, 64, 5));
    let small = Config { simulation: "allocation@4194304".parse().unwrap(), ..Config::default() };
    let [whole, split] =
        [Config::default(), small].map(|it| assert_equal_plans(&it, &functions, &everything()).1);
    assert!(split.submissions > whole.submissions, "{split:?}");
}

/// A block of PHIs that differ only on the last of 250 edges.
fn nearly_equal_phis(count: u32) -> Vec<Function> {
    let mut function = Workload::Join.generate(250, 64, 1).remove(0);
    let join = BlockId(function.blocks.count() - 1);
    let (first, extra) = (function.blocks[join].first, count - 1);
    let phi = function.nodes[first];
    let phi = Node { ty: Type::WIDEST, traits: Traits::MERGEABLE | Traits::REMOVABLE, ..phi };
    function.nodes.splice(first.0 as usize..=first.0 as usize, (0..count).map(|_| phi));
    let cases = function.edges.iter_mut().map(|edge| &mut edge.case).filter(|case| case.is_some());
    function.operands.iter_mut().chain(cases).filter(|n| **n > first).for_each(|n| n.0 += extra);
    function.phis += extra;
    function.blocks[join].phis += extra;
    function.blocks[join].terminator.0 += extra;

    let values = function.nodes.end();
    let argument = Node { op: Op::Argument, traits: Traits::empty(), block: BlockId::NONE, ..phi };
    function.nodes.extend((0..=count).map(|_| argument));
    let edges = function.incoming_of(&function.blocks[join]).to_vec();
    for &e in &edges {
        function.edges[e].row = function.operands.end();
        let is_last = Some(&e) == edges.last();
        function.operands.extend((0..count).map(|k| values + if is_last { 1 + k } else { 0 }));
    }
    assert_eq!(function.validate(), Ok(()));
    vec![function]
}

/// With all hashes equal, each PHI is compared with every earlier one, edge by edge, in a single step.
#[test]
fn loops_that_the_driver_cuts_short_never_give_a_wrong_plan() {
    let (config, request) = (Config::default(), everything().with_hash_bits(0).with_bucket_limit(1024));
    assert_equal_plans(&config, &nearly_equal_phis(200), &request);
    let functions = nearly_equal_phis(300);
    match on_vulkan(&config, &functions, &request) {
        Ok((plans, _)) => {
            assert_eq!(
                lv_device::replay::first_difference(&lv_cpu::solve_all(&functions, &request, 1), &plans),
                None
            )
        }
        Err(error) => {
            let device = lv_vulkan::Device::shared(&config).unwrap().info().device_type;
            assert_eq!((error, device), (Error::LoopLimit, DeviceType::Software));
        }
    }
}

/// The probes are too long for one workgroup to take many steps, and the smaller workgroups have spare lanes.
#[test]
fn a_batch_whose_loops_were_cut_short_is_solved_again() {
    let chain = Workload::Chain.generate(400, 64, 1);
    let functions = [chain.clone(), chain].concat();
    assert_equal_plans(&Config::default(), &functions, &Request::new(Stages::GVN).with_hash_bits(5));
}

#[test]
fn a_worklist_that_stands_still_fails_by_name() {
    let config = Config { simulation: "stall".parse().unwrap(), ..Config::default() };
    let error = on_vulkan(&config, &with_wide_function(Vec::new()), &everything()).unwrap_err();
    assert!(matches!(error, Error::NoProgress("constants" | "liveness")), "{error}");
}
