//! What exists only for lavapipe, Mesa's software device. `shaders/README.md` lists its habits.
//!
//! The folder `flatten` belongs here too, but is part of the build script.

mod limits;
mod texels;

pub use limits::{LIKELY_STEPS, MOST_NARROW_TURNS, MOST_TRIPS, MOST_TRIPS_ALONE, miscompiles_fences};
pub use texels::{Texels, Views, buffer_size, views_fit};

/// Whether lavapipe hands each dispatch to worker threads and waits for them, which makes a short one dear.
pub fn has_workers() -> bool {
    std::env::var_os("LP_NUM_THREADS").is_none_or(|count| count != "0")
}
