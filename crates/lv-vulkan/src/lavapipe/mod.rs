//! What exists only for lavapipe, Mesa's software device. `docs/vulkan.md` lists its habits.
//!
//! The folder `flatten` belongs here too, but is part of the build script.

mod texels;

pub use texels::{Texels, Views, buffer_size, views_fit};
