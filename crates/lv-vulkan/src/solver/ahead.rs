//! The kernels that are worth compiling ahead of their use.

use lv_ir::{Request, Stages};

use super::batch::shader;
use super::queues::Tuning;
use crate::Kernel;

/// The heaps, which every kernel of the solver binds.
pub const BUFFERS: usize = 4;

/// The largest kernels that `request` needs, in the order of their use.
pub fn large_kernels(request: &Request, wide: bool, tuning: &Tuning) -> Vec<Kernel> {
    let (wants, full) = (|stages| request.stages.intersects(stages), request.full != 0);
    let needed = [
        (wants(Stages::CSE | Stages::GVN) || (full && wants(Stages::FOLD)), shader!("numbering")),
        (full && wants(Stages::CFG), shader!("cleanup")),
    ];
    let kernel =
        |(needed, shader): (bool, super::batch::Shader)| needed.then(|| shader.worklist(wide, tuning));
    needed.into_iter().filter_map(kernel).collect()
}
