//! Launching kernels.

use super::super::commands::{Command, Grid, MAX_BUFFERS, Region};
use super::super::pipelines::MAX_PARAMETERS;
use super::super::shaders::Kernel;
use super::{Job, Span, require};
use crate::Result;
use crate::lavapipe::Texels;

/// Invocations in a workgroup, unless a shader says otherwise. Equals `GROUP_SIZE` in `common.glsl`.
pub const GROUP_SIZE: usize = 128;
const GROUPS_PER_ROW: usize = 65535;

impl Job<'_> {
    /// Launches at least `groups` workgroups, which the shader numbers with `group_index()`.
    ///
    /// `buffers` are bound from 0 on, and `parameters` are the push constants, 32 at most.
    pub fn dispatch(
        &mut self,
        kernel: Kernel,
        buffers: &[Span],
        parameters: &[u32],
        groups: usize,
    ) -> Result<()> {
        if groups == 0 {
            return Ok(());
        }
        let rows = groups.div_ceil(GROUPS_PER_ROW);
        require(rows <= GROUPS_PER_ROW, "too many workgroups")?;
        self.launch(kernel, buffers, parameters, Grid::Direct([groups.div_ceil(rows) as u32, rows as u32]))
    }

    /// Launches at least `items` invocations, which the shader numbers with `item_index()`.
    pub fn for_each(
        &mut self,
        kernel: Kernel,
        buffers: &[Span],
        parameters: &[u32],
        items: usize,
    ) -> Result<()> {
        self.dispatch(kernel, buffers, parameters, items.div_ceil(GROUP_SIZE))
            .map(|()| self.count_work(items))
    }

    /// Launches the workgroups that the three words of `grid` count.
    pub fn dispatch_indirect(
        &mut self,
        kernel: Kernel,
        buffers: &[Span],
        parameters: &[u32],
        grid: Span,
    ) -> Result<()> {
        require(grid.len == 3, "an indirect dispatch takes three words")?;
        self.launch(kernel, buffers, parameters, Grid::Indirect(self.loans.region(grid)?))
    }

    fn launch(&mut self, kernel: Kernel, buffers: &[Span], parameters: &[u32], grid: Grid) -> Result<()> {
        require(parameters.len() <= MAX_PARAMETERS, "too many parameters")?;
        require((1..=MAX_BUFFERS).contains(&buffers.len()), "a kernel binds 1 to 32 buffers")?;
        let viewable =
            |span: &Span| kernel.texels == Texels::None || span.len <= self.device().max_texels as usize;
        require(buffers.iter().all(viewable), "a span has more words than a texel buffer may")?;
        let regions = buffers.iter().map(|&span| self.binding(span)).collect::<Result<Vec<_>>>()?;
        let pipeline = self.device.pipelines.get(kernel, buffers.len())?;
        self.statistics.dispatches += 1;
        self.record(Command::Dispatch { pipeline, buffers: regions, parameters: parameters.into(), grid })
    }

    fn binding(&self, span: Span) -> Result<Region> {
        require(
            span.start.is_multiple_of(Span::ALIGNMENT),
            "a bound span must start at a multiple of 64 words",
        )?;
        // Vulkan has no empty bindings, and no buffer is smaller than this.
        self.loans.region(if span.is_empty() { Span { start: 0, len: 1, ..span } } else { span })
    }
}
