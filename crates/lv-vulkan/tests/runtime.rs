//! The runtime on a real driver, under the validation layer.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Barrier, Mutex, MutexGuard, PoisonError};

use lv_settings::DeviceKind;
use lv_vulkan::kernels::{self, Component, NONE};
use lv_vulkan::{Config, Device, DeviceType, Error, Job, Kernel, Result, embedded_shaders, footprint};

const IOTA: Kernel = Kernel::named("library/iota");

fn config(simulation: &str) -> Config {
    Config {
        validation: true,
        cache_folder: None,
        simulation: simulation.parse().unwrap(),
        ..Config::default()
    }
}

/// The validation layer does not expect one device to come or go while another is in use.
fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn empty_folder(name: &str) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn iota(job: &mut Job, count: usize) -> Result<Vec<u32>> {
    let numbers = job.buffer(count)?;
    job.for_each(IOTA, &[numbers], &[count as u32], count)?;
    job.read(numbers).map(<[u32]>::to_vec)
}

#[test]
fn every_shader_is_valid_spirv() {
    let folder = empty_folder("valid-shaders");
    assert!(embedded_shaders().len() > 10);
    for (name, spirv) in embedded_shaders() {
        fs::write(folder.join("shader.spv"), spirv).unwrap();
        let mut validator = Command::new("spirv-val");
        let output =
            validator.args(["--target-env", "vulkan1.1"]).arg(folder.join("shader.spv")).output().unwrap();
        assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn upload_dispatch_and_download_share_a_submission() {
    let _alone = alone();
    for simulation in ["", "discrete"] {
        let (words, statistics) = lv_vulkan::run(&config(simulation), |job| {
            let (data, grid) = (job.upload(&[9; 200])?, job.upload(&[1, 1, 1])?);
            job.dispatch_indirect(IOTA, &[data.slice(64, 136)], &[136], grid)?;
            job.write(data.slice(0, 2), &[5, 6])?;
            job.copy(data.slice(66, 2), data.slice(2, 2))?;
            job.fill(data.slice(199, 1), 7)?;
            job.read(data).map(<[u32]>::to_vec)
        })
        .unwrap();
        assert_eq!(words, [&[5, 6, 2, 3][..], &[9; 60], &Vec::from_iter(0..128), &[9; 7], &[7]].concat());
        assert_eq!((statistics.submissions, statistics.dispatches), (1, 1));
        assert_eq!((statistics.bytes_up, statistics.bytes_down), (820, 800));
    }
}

#[test]
fn more_workgroups_than_one_axis_holds() {
    let _alone = alone();
    let count = 65_535 * 128 + 1;
    let (numbers, _) = lv_vulkan::run(&config(""), |job| iota(job, count)).unwrap();
    assert!(numbers.into_iter().eq(0..count as u32));
}

#[test]
fn timestamps_are_per_stage_and_optional() {
    let _alone = alone();
    let stages = |timestamps| {
        let staged = |job: &mut Job| {
            job.stage("first")?;
            let numbers = job.filled(9, 0)?;
            job.stage("second")?;
            job.for_each(IOTA, &[numbers], &[9], 9)?;
            job.fetch(&[])
        };
        let (_, statistics) = lv_vulkan::run(&Config { timestamps, ..config("") }, staged).unwrap();
        statistics.stage_ms.iter().map(|stage| stage.0).collect::<Vec<_>>()
    };
    assert_eq!((stages(true), stages(false)), (vec!["first", "second"], vec![]));
}

#[test]
fn the_settings_choose_the_device() {
    let _alone = alone();
    let devices = lv_vulkan::list_devices().unwrap();
    let open = |device, name: Option<String>| {
        Device::open(&Config { device, device_name: name, ..Config::default() })
            .map(|device| device.info().clone())
    };
    assert_eq!(open(DeviceKind::Any, None).unwrap(), devices[0]);
    for device in &devices {
        let (right, wrong) = match device.device_type {
            DeviceType::Software => (DeviceKind::Cpu, DeviceKind::Gpu),
            _ => (DeviceKind::Gpu, DeviceKind::Cpu),
        };
        let part = device.name[1..].to_uppercase();
        assert_eq!(open(right, Some(part.clone())).unwrap().name, device.name);
        assert!(open(wrong, Some(part)).unwrap_err().to_string().contains(&device.name));
    }
}

#[test]
fn the_budget_is_exact_and_idle_buffers_make_way() {
    let _alone = alone();
    let config = Config { memory_limit_bytes: 1 << 20, ..config("") };
    let device = Device::open(&config).unwrap();
    for words in (1..200).map(|step| step * 1300).chain([1 << 18]) {
        device.run(&config, |job| job.buffer(words)).unwrap();
        assert!((footprint(words)..=1 << 20).contains(&device.allocated_bytes()));
    }
    let error = device.run(&config, |job| job.buffer(1 << 18).and_then(|_| job.buffer(1))).unwrap_err();
    assert_eq!(error, Error::OverBudget { needed: (1 << 20) + 256, limit: 1 << 20 });
    let error = device.run(&config, |job| job.buffer(usize::MAX)).unwrap_err();
    assert!(matches!(error, Error::BufferTooLarge { .. }));

    let after_release = |job: &mut Job| {
        let large = job.filled(1 << 18, 1)?;
        job.release(large);
        iota(job, 1000)
    };
    assert_eq!(device.run(&config, after_release).unwrap().0[999], 999);
}

#[test]
fn memory_stays_flat_as_sizes_vary() {
    let _alone = alone();
    let config = Config { validation: false, ..config("") };
    let device = Device::open(&config).unwrap();
    for step in 0..1000 {
        device.run(&config, |job| iota(job, 1 + step * 7919 % 10_000)).unwrap();
    }
    assert!(device.allocated_bytes() <= 2 * footprint(10_000));
}

#[test]
fn threads_that_overfill_the_budget_take_turns() {
    let _alone = alone();
    let config = Config { memory_limit_bytes: 1 << 20, ..config("") };
    let (device, all_hold_memory) = (Device::open(&config).unwrap(), Barrier::new(8));
    let work = || {
        let mut attempts = 0;
        let job = |job: &mut Job| {
            attempts += 1;
            job.buffer(1 << 15)?;
            if attempts == 1 {
                all_hold_memory.wait();
            }
            iota(job, 100_000)
        };
        assert!(device.run(&config, job).unwrap().0.into_iter().eq(0..100_000));
        attempts
    };
    let attempts: usize = std::thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(work)).map(|thread| thread.join().unwrap()).iter().sum()
    });
    assert!((9..=16).contains(&attempts));
}

#[test]
fn a_failure_at_any_call_is_an_error() {
    let _alone = alone();
    for kind in ["memory", "lost"] {
        let fails = |call: &u32| {
            let config = Config { timestamps: true, ..config(&format!("discrete,{kind}@{call}")) };
            let Ok(device) = Device::open(&config) else { return true };
            let work = |job: &mut Job| job.upload(&[1]).and_then(|_| iota(job, 3));
            let Err(error) = device.run(&config, work) else { return false };
            let again = device.run(&config, work).map(|outcome| outcome.0);
            if kind == "lost" {
                assert_eq!((error, again), (Error::DeviceLost, Err(Error::DeviceLost)));
            } else {
                assert!(error.to_string().contains("VK_ERROR_OUT_OF_DEVICE_MEMORY"), "{error}");
                assert_eq!(again, Ok(vec![0, 1, 2]));
            }
            true
        };
        assert!((1..).take_while(fails).count() > 30);
    }
}

#[test]
fn a_lost_device_is_closed_and_opened_again() {
    let _alone = alone();
    // One job makes fewer calls than this, so each device is lost in a later one.
    let config = config("lost@100");
    let first = Arc::downgrade(&Device::shared(&config).unwrap());
    for _ in 0..50 {
        assert_eq!(lv_vulkan::run(&config, |job| iota(job, 3)).unwrap().0, [0, 1, 2]);
    }
    assert!(first.upgrade().is_none());
    let endless = |job: &mut Job| (0..).try_for_each(|_| iota(job, 3).map(drop));
    assert_eq!(lv_vulkan::run(&config, endless).unwrap_err(), Error::DeviceLost);
    assert_eq!(lv_vulkan::run(&config, |job| iota(job, 1)).unwrap().0, [0]);
}

#[test]
fn the_largest_buffer_fits_the_largest_allocation() {
    let _alone = alone();
    for limit in [1 << 23, 9_000_000] {
        let config = config(&format!("allocation@{limit}"));
        let device = Device::open(&config).unwrap();
        let words = device.info().max_buffer_bytes as usize / 4;
        assert!((limit * 7 / 8..limit).contains(&footprint(words)));
        device.run(&config, |job| job.buffer(words)).unwrap();
        let refusal = device.run(&config, |job| job.buffer(words + 1)).unwrap_err();
        assert!(matches!(refusal, Error::BufferTooLarge { .. }), "{refusal}");
    }
}

#[test]
fn a_scan_needs_no_full_subgroups() {
    let _alone = alone();
    const COUNT: u32 = 101 * 16;
    let scan = |job: &mut Job| {
        let (values, sums) = (job.upload(&Vec::from_iter(0..COUNT))?, job.buffer(1)?);
        job.dispatch(Kernel::named("library/scan.subgroup.ragged").with(0, 1), &[values, sums], &[COUNT], 1)?;
        job.read(values).map(<[u32]>::to_vec)
    };
    let (sums, _) = lv_vulkan::run(&config(""), scan).unwrap();
    assert!(sums.into_iter().eq((0..COUNT).map(|count| (0..count).sum::<u32>())));
}

#[test]
fn validation_errors_fail_the_job() {
    let _alone = alone();
    // The shader reads a parameter that is never pushed.
    let device = Device::open(&config("")).unwrap();
    let outcome = device.run(&config(""), |job| {
        let numbers = job.buffer(1)?;
        job.for_each(IOTA, &[numbers], &[], 1)?;
        job.fetch(&[numbers])
    });
    assert!(matches!(outcome, Err(Error::Validation(_))), "{outcome:?}");
}

#[test]
fn graph_footprint_bounds_both_solvers() {
    let _alone = alone();
    // A chain entered from both ends stalls the general solver, so that the local one runs after it.
    const NODES: u32 = 1025;
    let targets = (0..NODES).flat_map(|node| [(node + 1) % NODES, (node + NODES - 1) % NODES]);
    let arrays = [
        (0..=NODES).map(|node| 2 * node).collect(),
        targets.collect(),
        (0..NODES).map(|node| (node == 0).into()).collect::<Vec<u32>>(),
    ];
    let given: u64 = arrays.iter().map(|words| footprint(words.len())).sum();
    let memory_limit_bytes = given + kernels::graph_footprint(NODES as usize, 2 * NODES as usize, 1);
    for simulation in ["", "discrete"] {
        let (idoms, _) = lv_vulkan::run(&Config { memory_limit_bytes, ..config(simulation) }, |job| {
            let (first_edge, targets, roots) =
                (job.upload(&arrays[0])?, job.upload(&arrays[1])?, job.upload(&arrays[2])?);
            let components = &[Component { nodes: 0..NODES, edges: 0..2 * NODES }];
            let tree = kernels::dominators(job, &kernels::Graph { first_edge, targets, roots, components })?;
            Ok(job.read(tree)?.iter().step_by(3).copied().collect::<Vec<_>>())
        })
        .unwrap();
        assert_eq!(idoms, [&[NONE][..], &[0; NODES as usize - 1]].concat());
    }
}

#[test]
fn damaged_shader_files_are_refused_by_name() {
    let _alone = alone();
    let folder = empty_folder("damaged-shaders");
    fs::create_dir(folder.join("library")).unwrap();
    let config = Config { shader_dir: Some(folder.clone()), ..config("") };
    let (device, file) = (Device::open(&config).unwrap(), folder.join("library/iota.spv"));
    let refused =
        || matches!(device.run(&config, |job| iota(job, 2)), Err(Error::Shader { path, .. }) if path == file);
    assert!(refused());

    let good = embedded_shaders().iter().find(|shader| shader.0 == "library/iota").unwrap().1;
    let mut no_ids = good.to_vec();
    no_ids[12..16].fill(0);
    for bytes in (0..good.len())
        .step_by(13)
        .map(|length| &good[..length])
        .chain([&no_ids[..], b"#version 450\nvoid main() {}\n"])
    {
        fs::write(&file, bytes).unwrap();
        assert!(refused(), "{} bytes were accepted", bytes.len());
    }
    fs::write(&file, good).unwrap();
    assert_eq!(device.run(&config, |job| iota(job, 2)).unwrap().0, [0, 1]);
}

#[test]
fn the_pipeline_cache_is_stored_and_survives_damage() {
    let _alone = alone();
    let folder = empty_folder("pipeline-cache");
    let config = Config { cache_folder: Some(folder.join("new")), ..config("") };
    let compile =
        || assert_eq!(Device::open(&config).unwrap().run(&config, |job| iota(job, 2)).unwrap().0, [0, 1]);
    compile();
    let files: Vec<_> =
        fs::read_dir(folder.join("new")).unwrap().map(|entry| entry.unwrap().path()).collect();
    let [file] = &files[..] else { panic!("{files:?}") };
    let damaged = [&fs::read(file).unwrap()[..20], b"damage"].concat();
    fs::write(file, &damaged).unwrap();
    compile();
    assert_ne!(fs::read(file).unwrap(), damaged);
    compile();
}

#[test]
fn a_background_start_serves_the_first_job() {
    let _alone = alone();
    let config = config("no-int64");
    lv_vulkan::start_in_background(&config);
    let (int64, _) = lv_vulkan::run(&config, |job| Ok(job.device().int64)).unwrap();
    assert!(!int64);
    assert!(Arc::ptr_eq(&Device::shared(&config).unwrap(), &Device::shared(&config).unwrap()));
}

#[test]
fn pipelines_made_ahead_serve_the_job_or_fail_in_it() {
    let _alone = alone();
    let (config, missing) = (config(""), Kernel::named("library/missing"));
    let device = Device::open(&config).unwrap();
    let outcome = device.run(&config, |job| job.preparing(&[missing, IOTA], 1, |job| iota(job, 2)));
    assert_eq!(outcome.unwrap().0, [0, 1]);
    let outcome =
        device.run(&config, |job| job.buffer(1).and_then(|span| job.for_each(missing, &[span], &[], 1)));
    assert!(outcome.unwrap_err().to_string().contains("library/missing"));
}

/// The library's graphs have no such edges, so only the IR solver and this test use them.
#[test]
fn graph_kernels_ignore_edges_that_are_switched_off() {
    let _alone = alone();
    for fast_paths in [true, false] {
        let (outcome, statistics) = lv_vulkan::run(&Config { fast_paths, ..config("") }, |job| {
            let graph = kernels::Graph {
                first_edge: job.upload(&[0, 2, 3, 4, 5])?,
                targets: job.upload(&[NONE, 2, 3, 3, NONE])?,
                roots: job.upload(&[1, 0, 0, 0])?,
                components: &[Component { nodes: 0..4, edges: 0..5 }],
            };
            let (reached, tree) = (kernels::reachability(job, &graph)?, kernels::dominators(job, &graph)?);
            job.fetch(&[reached, tree])?;
            Ok((job.words(reached)?.to_vec(), job.words(tree)?.iter().step_by(3).copied().collect()))
        })
        .unwrap();
        assert_eq!(outcome, (vec![1, 0, 1, 1], vec![NONE, NONE, 0, 2]));
        assert!(statistics.peak_bytes <= 4 * footprint(5) + kernels::graph_footprint(4, 5, 1));
    }
}

#[test]
fn simulated_lanes_reach_the_job() {
    let _alone = alone();
    let seen = |job: &mut Job| Ok((job.simulation().lanes, job.is_software(), job.is_staged()));
    assert_eq!(lv_vulkan::run(&config("lanes@32"), seen).unwrap().0, (Some(32), false, true));
    assert_eq!(config("Lanes@32, no-int64").simulation.to_string(), "no-int64,lanes@32");
    assert!("lanes@0".parse::<lv_settings::Simulation>().is_err());
    assert!("lanes@129".parse::<lv_settings::Simulation>().is_err());
}
