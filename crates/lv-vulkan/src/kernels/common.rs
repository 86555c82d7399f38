//! What the kernels' drivers share.

use crate::{Job, Kernel, lavapipe};

/// No node, no edge. Equals `NONE` in `common.glsl`.
pub const NONE: u32 = u32::MAX;

/// A shader of `words.glsl`, in the variant that suits the device.
pub fn tuned(job: &Job, plain: &'static str, texels: &'static str) -> Kernel {
    if job.fast_paths() && job.is_software() && lavapipe::views_fit(job.device()) {
        Kernel::named(texels).through_texels()
    } else {
        Kernel::named(plain)
    }
}
