//! Calibrating, and what `auto` makes of the stored file. One test, since it sets the environment.

use std::fs;
use std::path::Path;

use lv_device::calibration::{Calibration, Crossover, calibrate};
use lv_device::solve::chooses_vulkan;
use lv_settings::Settings;

#[test]
fn auto_follows_the_stored_calibration() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("calibration");
    _ = fs::remove_dir_all(folder.join("llvm-vulkan"));
    // SAFETY: this is the program's only test, and it has started no thread.
    unsafe { std::env::set_var("XDG_CACHE_HOME", &folder) };
    let auto = Settings::from_pairs([("LV_BACKEND", "auto"), ("LV_AUTO_ENABLE", "1")]).unwrap();
    assert_eq!([65_535, 65_536].map(|size| chooses_vulkan(&auto, || size)), [Ok(false), Ok(true)]);

    let path = Calibration::path().unwrap();
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, "llvm-vulkan calibration 1\nsoft").unwrap();
    let message = chooses_vulkan(&auto, || 1).unwrap_err().to_string();
    assert!(message.contains(path.to_str().unwrap()) && message.contains("damaged"), "{message}");
    let mut explicit = auto.clone();
    explicit.min_items = Some(1);
    assert_eq!(chooses_vulkan(&explicit, || 1), Ok(true));

    let mut sizes = Vec::new();
    let calibration = calibrate(&auto, 1024, |measurement| sizes.push(measurement.instructions)).unwrap();
    assert!(!sizes.is_empty() && sizes.iter().all(|size| (1000..2000).contains(size)), "{sizes:?}");
    assert_eq!(Calibration::load(), Ok(Some(calibration.clone())));
    let ever = calibration.devices[0].crossover != Crossover::Never;
    assert_eq!(chooses_vulkan(&auto, || u64::MAX), Ok(ever));
}
