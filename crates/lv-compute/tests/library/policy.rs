//! Which backend answers, and what happens when it cannot.

use crate::{VULKAN, Variables, compute};

const AUTO: (&str, &str) = ("LV_BACKEND", "auto");
const ENABLED: (&str, &str) = ("LV_AUTO_ENABLE", "1");
const FROM_TEN: (&str, &str) = ("LV_MIN_ITEMS", "10");

fn runs_on_vulkan(variables: Variables, items: u32) -> bool {
    let mut compute = compute(variables);
    assert_eq!(compute.exclusive_scan(&vec![1; items as usize]).unwrap(), Vec::from_iter(0..items));
    assert_eq!(compute.statistics().warning, None);
    compute.statistics().vulkan.dispatches > 0
}

#[test]
fn auto_needs_leave_and_enough_work() {
    assert!(!runs_on_vulkan(&[AUTO, FROM_TEN], 10));
    assert!(!runs_on_vulkan(&[AUTO, ENABLED, FROM_TEN], 9));
    assert!(runs_on_vulkan(&[AUTO, ENABLED, FROM_TEN], 10));
    assert!(!runs_on_vulkan(&[ENABLED, FROM_TEN], 10));
}

#[test]
fn vulkan_fails_where_auto_warns() {
    for (trouble, cause) in [
        (("LV_DEVICE_NAME", "no such device"), "LV_DEVICE_NAME=no such device"),
        (("LV_MEMORY_LIMIT_BYTES", "1"), "LV_MEMORY_LIMIT_BYTES is 1"),
        (("LV_SHADER_DIR", "/no/such/folder"), "/no/such/folder/library/scan"),
        (("LV_TEST_DEVICE", "lost@12"), "was lost"),
    ] {
        let error = compute(&[VULKAN, trouble]).exclusive_scan(&[1; 10]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");

        let mut auto = compute(&[AUTO, ENABLED, FROM_TEN, trouble]);
        assert_eq!(auto.exclusive_scan(&[1; 10]).unwrap(), Vec::from_iter(0..10));
        assert_eq!((auto.statistics().cpu_calls, auto.statistics().vulkan_calls), (1, 0));
        assert!(auto.statistics().warning.as_ref().unwrap().contains(cause));
    }
}

#[test]
fn an_empty_batch_opens_no_device() {
    let mut compute = compute(&[VULKAN, ("LV_DEVICE_NAME", "no such device")]);
    assert!(compute.sort_keys(&[]).unwrap().is_empty());
    assert!(compute.exclusive_scan(&[]).unwrap().is_empty());
}

#[test]
fn verification_catches_a_wrong_shader() {
    // A valid shader in the wrong place: the scan becomes a numbering of its first lanes.
    let folder = format!("{}/wrong-shaders", env!("CARGO_TARGET_TMPDIR"));
    let iota = lv_vulkan::embedded_shaders().iter().find(|shader| shader.0 == "library/iota").unwrap().1;
    std::fs::create_dir_all(format!("{folder}/library")).unwrap();
    std::fs::write(format!("{folder}/library/scan.spv"), iota).unwrap();
    let scan = |verify| {
        compute(&[VULKAN, ("LV_SHADER_DIR", &folder), ("LV_FAST_PATHS", "0"), ("LV_VERIFY", verify)])
            .exclusive_scan(&[5, 5])
    };
    assert_eq!(scan("0").unwrap(), [1, 2]);
    assert!(scan("1").unwrap_err().to_string().contains("exclusive_scan differs"));
}
