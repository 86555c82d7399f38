//! Holds every primitive, on every path through both backends, to a naive oracle.

mod arrays;
mod graphs;
mod integers;
mod oracle;
mod policy;
mod shapes;

use std::sync::Once;

use lv_compute::{Compute, Settings};
use proptest::test_runner::{Config, RngSeed};

type Variables<'a> = &'a [(&'a str, &'a str)];

const VULKAN: (&str, &str) = ("LV_BACKEND", "vulkan");
const VALIDATED: (&str, &str) = ("LV_VALIDATION", "1");

const PATHS: [Variables; 5] = [
    &[("LV_THREADS", "1")],
    &[("LV_THREADS", "4")],
    &[VULKAN, VALIDATED],
    &[VULKAN, VALIDATED, ("LV_FAST_PATHS", "0")],
    &[VULKAN, VALIDATED, ("LV_TEST_DEVICE", "discrete")],
];

fn compute(variables: Variables) -> Compute {
    let settings = |variables: Variables| Settings::from_pairs(variables.iter().copied()).unwrap();
    // The validation layer does not expect one device to be opened while another is in use.
    static OPEN: Once = Once::new();
    OPEN.call_once(|| {
        for variables in PATHS.into_iter().filter(|variables| variables.contains(&VALIDATED)) {
            lv_vulkan::Device::shared(&lv_vulkan::Config::from(&settings(variables))).unwrap();
        }
    });
    Compute::new(settings(variables))
}

/// Checks that `call` gives `expected` on each path, and that it ran where it was told to.
#[track_caller]
fn agree<T: PartialEq>(what: &str, expected: &T, call: impl Fn(&mut Compute) -> lv_compute::Result<T>) {
    for variables in PATHS {
        let mut compute = compute(variables);
        let result = call(&mut compute).unwrap_or_else(|error| panic!("{what} with {variables:?}: {error}"));
        assert!(result == *expected, "{what} is wrong with {variables:?}");
        let on_vulkan = variables.contains(&VULKAN);
        let statistics = compute.statistics();
        assert_eq!((statistics.vulkan_calls, statistics.cpu_calls), (on_vulkan.into(), (!on_vulkan).into()));
    }
}

fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A fixed stream of well-mixed words, for inputs too large to shrink.
fn noise(seed: u64) -> impl Iterator<Item = u32> {
    (seed << 32..).map(|counter| {
        let mixed = counter.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((mixed ^ mixed >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
    })
}
