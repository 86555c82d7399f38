//! The executable.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use lv_ir::file::Snapshot;
use lv_ir::generate::Workload;

use crate::{everything, with_wide_function};

const PROGRAM: &str = env!("CARGO_BIN_EXE_lv-replay");

/// Whether it succeeded, and all that it printed.
fn replay(folder: &Path, arguments: &[&str], settings: &[(&str, &str)]) -> (bool, String) {
    let output = Command::new(PROGRAM)
        .current_dir(folder)
        .args(arguments)
        .envs(settings.iter().copied())
        .output()
        .unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn empty_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

#[test]
fn replays_a_folder_and_a_workload() {
    let folder = empty_folder("replay-folder");
    let functions = with_wide_function(Workload::Module.generate(500, 64, 1));
    Snapshot { request: everything(), functions }.save(&folder.join("a.lvsnap")).unwrap();
    fs::write(folder.join("notes.txt"), "not a snapshot").unwrap();
    let (succeeded, report) = replay(&folder, &[".", "--generate", "chain:100", "--repeat", "2"], &[]);
    assert!(
        succeeded && report.contains("a.lvsnap: ") && report.contains("chain:100: 1 functions"),
        "{report}"
    );
    assert!(report.matches("plans   equal").count() == 2 && report.contains(", numbering "), "{report}");
}

#[test]
fn a_table_sums_up_each_folder() {
    let folder = empty_folder("replay-table");
    let snapshot = Snapshot { request: everything(), functions: Workload::Module.generate(500, 64, 1) };
    for name in ["one/a.lvsnap", "two/a.lvsnap", "two/b.lvsnap"] {
        fs::create_dir_all(folder.join(&name[..3])).unwrap();
        snapshot.save(&folder.join(name)).unwrap();
    }
    let (succeeded, report) = replay(&folder, &["--table", "one", "two", "--repeat", "1"], &[]);
    let trips_and_submissions = |name| -> Vec<u32> {
        let row = report.lines().find_map(|line| line.strip_prefix(name)).unwrap();
        row.split(" | ").take(2).map(|cell| cell.parse().unwrap()).collect()
    };
    assert!(succeeded, "{report}");
    let [one, two] = ["| one | ", "| two | "].map(trips_and_submissions);
    assert!(one[0] == 1 && two == [2, 2 * one[1]], "{report}");
}

#[test]
fn snapshots_of_each_release_replay() {
    for (release, snapshots) in [("487adee", 9), ("6b8bf72", 6)] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures").join(release);
        let (succeeded, report) = replay(&folder, &[".", "--repeat", "1"], &[]);
        assert!(succeeded && report.matches("plans   equal").count() == snapshots, "{report}");
        assert!(!report.contains(" 0 rewrites"), "{report}");
    }
}

#[test]
fn functions_and_plans_are_printed_without_a_device() {
    let arguments = ["--print", "--generate", "chain:2"];
    let (succeeded, report) = replay(Path::new("."), &arguments, &[("LV_DEVICE_NAME", "no such device")]);
    let lines =
        ["chain:2, function 0:", "block0:", "  v1: i64 = ", "  v2: exit ", "nodes:", "  v1 constant "];
    assert!(
        succeeded && lines.iter().all(|start| report.lines().any(|line| line.starts_with(start))),
        "{report}"
    );
}

#[test]
fn bad_input_is_named() {
    let folder = empty_folder("replay-errors");
    fs::create_dir(folder.join("empty")).unwrap();
    let whole = Snapshot { request: everything(), functions: Workload::Chain.generate(9, 64, 1) }.encode();
    fs::write(folder.join("cut.lvsnap"), &whole[..whole.len() - 9]).unwrap();
    for (arguments, settings, cause) in [
        (&["missing"][..], &[][..], "cannot read missing"),
        (&["empty"], &[], "empty holds no snapshot"),
        (&["cut.lvsnap"], &[], "cut.lvsnap: it is truncated"),
        (&["--generate", "spiral"], &[], "`spiral` is none of module"),
        (&["--generate", "chain:-1"], &[], "the size must be"),
        (&[], &[("LV_DEVICE_NAME", "no such device")], "LV_DEVICE_NAME=no such device"),
        (&[], &[("LV_FAST_PATHS", "maybe")], "LV_FAST_PATHS"),
    ] {
        let (succeeded, report) = replay(&folder, arguments, settings);
        assert!(!succeeded && report.contains(cause), "{arguments:?}: {report}");
    }
}

#[test]
fn a_difference_is_located() {
    let plans = lv_cpu::solve_all(&Workload::Chain.generate(3, 64, 1), &everything(), 1);
    let mut shorter = plans.clone();
    shorter[0].nodes.pop();
    let difference = lv_device::replay::first_difference(&plans, &shorter).unwrap();
    assert!(
        difference.starts_with("function 0, nodes[2]: the CPU has `v2 constant ")
            && difference.ends_with("nothing")
    );
}

#[test]
fn it_is_small_and_links_neither_llvm_nor_vulkan() {
    let libraries = String::from_utf8(Command::new("ldd").arg(PROGRAM).output().unwrap().stdout).unwrap();
    assert!(
        libraries.contains("libc") && !libraries.contains("LLVM") && !libraries.contains("vulkan"),
        "{libraries}"
    );
    assert!(cfg!(debug_assertions) || fs::metadata(PROGRAM).unwrap().len() < 16 << 20);
}
