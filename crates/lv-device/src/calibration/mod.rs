//! Measuring from what size each device beats the CPU, so that `auto` need not guess.

mod crossover;
mod file;
mod measure;
#[cfg(test)]
mod tests;

pub use crossover::{Calibrated, Calibration, Crossover};
pub use measure::{DEFAULT_MOST_INSTRUCTIONS, Measurement, calibrate};
