//! A process may end at any moment of a background start.

use std::process::Command;
use std::time::Duration;

const NAME: &str = "exit_during_a_background_start_is_clean";
const DELAY: &str = "EXIT_TEST_DELAY_MS";

#[test]
fn exit_during_a_background_start_is_clean() {
    if let Ok(delay) = std::env::var(DELAY) {
        lv_vulkan::start_in_background(&lv_vulkan::Config::default());
        std::thread::sleep(Duration::from_millis(delay.parse().unwrap()));
        std::process::exit(7);
    }
    for delay in ["0", "1", "3", "10", "20", "40"] {
        let output =
            Command::new(std::env::current_exe().unwrap()).arg(NAME).env(DELAY, delay).output().unwrap();
        assert_eq!(output.status.code(), Some(7), "after {delay} ms: {output:?}");
    }
}
