//! A function's sizes, and what in its body stands in the way of inlining it.

use lv_ir::{
    Block, BlockTraits, CallTraits, Definition, Function, FunctionTraits, NodeId, Op, Opcode, SymbolTraits,
    Traits,
};

#[derive(Clone, Copy, Default)]
pub struct Measures {
    pub instructions: u64,
    /// Its memory, in instructions, whether or not they become code.
    pub bulk: u64,
    pub frame_bytes: u64,
    pub can_be_inlined: bool,
    /// It has landing pads, or resumes.
    pub handles_exceptions: bool,
    /// It has a call that may unwind, and of which no invoke can be made.
    pub unwinds_oddly: bool,
    /// It has a call that fails the build unless it is folded.
    pub has_unfolded_call: bool,
    /// A call of it is over soon: it has no loop, and calls nothing on its usual paths.
    pub is_brief: bool,
}

/// Whether `block` is laid out of the way: it starts with an exception pad, or ends in `unreachable`.
pub fn is_remote(function: &Function, block: &Block) -> bool {
    block.traits.contains(BlockTraits::PAD) || function.nodes[block.terminator].op == Op::Unreachable
}

impl Measures {
    pub fn of(definition: &Definition) -> Self {
        let Definition { header, parameters, function, .. } = definition;
        let instructions = u64::from(function.instructions());
        // Inlining copies such an argument into the caller's frame.
        let copies = || parameters.iter().filter(|it| it.is_by_value).map(|it| it.bytes);
        let mut measures = Self {
            instructions,
            bulk: instructions + (function.operands.len() + function.edges.len()) as u64 / 8,
            frame_bytes: copies().map(u64::from).sum(),
            can_be_inlined: !header.traits.intersects(SymbolTraits::NO_INLINE | SymbolTraits::COROUTINE)
                && !function.traits.intersects(FunctionTraits::FIXED_FLOW | FunctionTraits::REFUSES_POISON)
                && copies().all(|bytes| bytes != 0 && bytes != u32::MAX),
            is_brief: !function.traits.contains(FunctionTraits::HAS_LOOPS),
            ..Self::default()
        };
        for block in function.blocks.iter() {
            measures.can_be_inlined &= !block.traits.contains(BlockTraits::ADDRESS_TAKEN);
            measures.handles_exceptions |= block.traits.contains(BlockTraits::PAD);
            block.instructions().for_each(|n| measures.add(definition, block, n));
        }
        measures
    }

    #[inline]
    fn add(&mut self, Definition { header, function, cold, .. }: &Definition, block: &Block, n: NodeId) {
        let node = &function.nodes[n];
        match node.op {
            Op::Alloca => {
                let bytes = cold.origin(n).immediate;
                self.can_be_inlined &= node.traits.contains(Traits::IDENTIFIED) && bytes != u32::MAX;
                self.frame_bytes += u64::from(bytes);
            }
            Op::Exit => match cold.origin(n).opcode {
                Opcode::Return => {}
                Opcode::Resume => self.handles_exceptions = true,
                _ => self.can_be_inlined = false,
            },
            Op::Other | Op::Invoke => {
                let Some(call) = cold.call(n) else { return };
                let is_real = cold.origin(n).opcode == Opcode::Call;
                let callee = cold.origin(function.operands[node.first + (node.count - 1)]);
                let is_tied =
                    CallTraits::TIED_TO_ITS_FRAME | CallTraits::NO_DUPLICATE | CallTraits::RETURNS_TWICE;
                self.can_be_inlined &= !call.has(is_tied) && callee.handle != header.handle;
                self.unwinds_oddly |= node.op == Op::Other
                    && call.has(CallTraits::UNWINDS)
                    && (!is_real || call.has(CallTraits::SPECIAL));
                self.has_unfolded_call |= call.has(CallTraits::MUST_FOLD);
                self.is_brief &= !is_real || is_remote(function, block);
            }
            _ => {}
        }
    }
}
