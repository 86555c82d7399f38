//! The optimizer's solve step under each choice of backend.

use lv_device::Statistics;
use lv_device::solve::solve;
use lv_ir::generate::Workload;
use lv_ir::{Plan, Request, Stages};
use lv_settings::Settings;

const VULKAN: (&str, &str) = ("LV_BACKEND", "vulkan");

fn solved(variables: &[(&str, &str)]) -> (lv_device::Result<Vec<Plan>>, Statistics) {
    let (settings, mut statistics) =
        (Settings::from_pairs(variables.iter().copied()).unwrap(), Statistics::default());
    let functions = Workload::Module.generate(2000, 64, 1);
    (solve(&settings, &functions, &Request::new(Stages::PIPELINE), &mut statistics), statistics)
}

#[test]
fn every_backend_gives_the_same_plans() {
    let (expected, statistics) = solved(&[]);
    assert!(expected.as_ref().unwrap().iter().any(|plan| *plan != Plan::default()));
    assert_eq!((statistics.cpu_calls, statistics.vulkan_calls), (1, 0));

    let (found, statistics) = solved(&[VULKAN, ("LV_VERIFY", "1")]);
    assert_eq!(found, expected);
    assert_eq!((statistics.cpu_calls, statistics.vulkan_calls), (0, 1));
    assert!(statistics.vulkan.dispatches > 0);

    let starved = ("LV_MEMORY_LIMIT_BYTES", "100");
    assert!(solved(&[VULKAN, starved]).0.is_err());
    let (found, statistics) =
        solved(&[("LV_BACKEND", "auto"), ("LV_AUTO_ENABLE", "1"), ("LV_MIN_ITEMS", "1000"), starved]);
    assert_eq!(found, expected);
    assert!(statistics.warning.unwrap().contains("LV_MEMORY_LIMIT_BYTES"));
}
