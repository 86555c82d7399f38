//! The two backends give equal plans, and the replay tool says so.

mod borders;
mod choice;
mod command;
mod limits;
mod random;

use lv_ir::{Function, Plan, Request, Stages};
use lv_settings::Simulation;
use lv_vulkan::{Config, Statistics};

fn everything() -> Request {
    Request::new(Stages::PIPELINE)
}

/// The device as it is, then its baseline paths, then a GPU's paths, under the validation layer.
fn every_path() -> [Config; 3] {
    let discrete = Simulation { lanes: Some(64), ..Simulation::default() };
    [
        Config::default(),
        Config { fast_paths: false, ..Config::default() },
        Config { simulation: discrete, validation: true, ..Config::default() },
    ]
}

/// One function with a 64-bit integer. Beside it, others run the wide shaders, which are compiled anyway.
fn with_wide_function(mut functions: Vec<Function>) -> Vec<Function> {
    functions.extend(lv_ir::generate::Workload::Chain.generate(2, 64, 0));
    functions
}

fn on_vulkan(
    config: &Config,
    functions: &[Function],
    request: &Request,
) -> lv_vulkan::Result<(Vec<Plan>, Statistics)> {
    lv_vulkan::run(config, |job| lv_vulkan::solve(job, functions, request))
}

#[track_caller]
fn assert_equal_plans(config: &Config, functions: &[Function], request: &Request) -> (Vec<Plan>, Statistics) {
    let (plans, statistics) = on_vulkan(config, functions, request).unwrap();
    let difference = lv_device::replay::first_difference(&lv_cpu::solve_all(functions, request, 1), &plans);
    assert_eq!(difference, None, "{request:?} with {config:?}");
    (plans, statistics)
}
