//! The kernels that are worth compiling ahead of their use.

use lv_ir::{Request, Stages};

use super::queues::Tuning;
use super::{local, numbering, stages};
use crate::Kernel;

/// The heaps, which every kernel of the solver binds.
pub const BUFFERS: usize = 4;

/// The largest kernels that `request` needs.
pub fn large_kernels(request: &Request, wide: bool, tuning: &Tuning) -> Vec<Kernel> {
    let (wants, full) = (|stages| request.stages.intersects(stages), request.full != 0);
    let (mut kernels, mut shaders) = (Vec::new(), Vec::new());
    if wants(Stages::SELECT) {
        shaders.extend(local::SELECTORS.map(|list| list.1));
    }
    if wants(Stages::COMBINE) {
        shaders.extend(local::MATCHERS.map(|list| list.1));
    }
    if wants(Stages::CSE | Stages::GVN) || (full && wants(Stages::FOLD)) {
        kernels.extend(tuning.fuses.then(|| numbering::narrow_kernel(tuning)));
        shaders.extend(numbering::SHADERS);
    }
    if full && wants(Stages::CFG) {
        shaders.extend(stages::CLEANUP.into_iter().flatten().map(|list| list.1));
    }
    kernels.extend(shaders.into_iter().map(|shader| shader.over_list(wide, tuning)));
    kernels
}
