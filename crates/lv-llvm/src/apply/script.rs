//! A script while it is written, round after round.

use lv_ir::{Detail, Function, Node, NodeId, Op, Traits, Type};

use super::{Blueprint, Script, Step, made};
use crate::capture::{Handle, Handles};

#[derive(Default)]
pub struct ScriptBuilder {
    steps: Vec<Step>,
    results: usize,
}

impl ScriptBuilder {
    /// Gives the script, and starts the next in the same memory.
    pub fn finish(&mut self) -> Script {
        self.results = 0;
        Script(self.steps.drain(..).collect())
    }

    #[inline]
    pub(super) fn push(&mut self, step: Step) {
        self.steps.push(step);
    }

    /// Adds a step that has a result, and names that.
    pub(super) fn make(&mut self, step: Step) -> Handle {
        self.push(step);
        self.results += 1;
        made(self.results - 1)
    }

    pub(super) fn constant(&mut self, ty: Type, bits: u64) -> Handle {
        self.make(Step::MakeConstant { width: if ty.is_integer() { ty.width() } else { 0 }, bits })
    }

    /// The object of node `v`, which is made if it is a literal that has none.
    ///
    /// So is the integer that a constant expression equals. A plan takes the two for one value, and LLVM
    /// does not: neither as a case, nor as two entries of a PHI for one block.
    #[inline]
    pub(super) fn value(&mut self, function: &Function, handles: &Handles, v: NodeId) -> Handle {
        let (handle, node) = (handles.values[v], &function.nodes[v]);
        if handle != 0 && node.op != Op::Foreign {
            return handle;
        }
        let Detail { low, high, .. } = function.details[node.detail];
        if low == high { self.constant(node.ty, low) } else { handle }
    }

    /// Makes `node` of `operands`, with the location of `origin`.
    pub(super) fn create(
        &mut self,
        node: &Node,
        mut operands: [Handle; 3],
        before: Handle,
        origin: Handle,
    ) -> Handle {
        if node.op == Op::Offset {
            operands[1] = self.constant(Type::integer(32), node.key.into());
        } else if node.traits.contains(Traits::MIRRORED) {
            operands.swap(0, 1);
        }
        self.push(Step::Operands(operands));
        self.make(Step::MakeInstruction { blueprint: Blueprint::of(node), before, origin })
    }
}
