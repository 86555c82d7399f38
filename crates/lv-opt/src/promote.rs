//! Splits allocas and makes values of them.

use lv_ir::Definition;

use crate::Editor;

/// The host's constant data.
pub trait Constants: Sync {}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Promoter {}

impl Promoter {
    /// Promotes what it can in `definition`, and counts the rewrites.
    pub fn run(
        &mut self,
        _editor: &mut Editor,
        _definition: &mut Definition,
        _constants: &dyn Constants,
    ) -> u32 {
        0
    }
}
