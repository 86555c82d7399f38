//! The module's constant data.

use lv_ir::Handle;

pub struct ModuleConstants {}

impl ModuleConstants {
    /// # Safety
    /// `module` must stay as it is while the result lives.
    pub unsafe fn new(_module: Handle) -> Self {
        Self {}
    }
}

impl lv_opt::Constants for ModuleConstants {}
