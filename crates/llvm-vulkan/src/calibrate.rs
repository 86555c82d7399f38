//! `calibrate`.

use anyhow::Result;
use lv_device::calibration::{Calibration, calibrate};
use lv_settings::{ServiceUse, Settings};

use crate::output::print;

/// Prints each measurement as it arrives, then what was stored.
pub fn run(most_instructions: usize) -> Result<()> {
    let mut settings = Settings::from_env()?;
    settings.service.get_or_insert(ServiceUse::Auto);
    eprintln!(
        "Timing both backends on modules of up to {most_instructions} instructions; keep the machine idle."
    );
    // A reader that leaves is no reason to lose the calibration; the last line reports it.
    let calibration = calibrate(&settings, most_instructions, |row| drop(print(format!("{row}\n"))))?;
    print(format!(
        "{calibration}\nStored in {}. It applies with LV_BACKEND=auto LV_AUTO_ENABLE=1.\n",
        Calibration::path().unwrap_or_default().display()
    ))
}
