//! Carries checked plans out on the IR.
//!
//! Worker threads write each function's plans as one script: a list of steps that name LLVM's objects
//! directly. Running scripts is all that is left for the one thread that may change the module, and it
//! cannot fail.

mod blueprint;
mod outcome;
mod revision;
mod script;

use crate::capture::Handle;
use blueprint::Blueprint;
pub use outcome::OutcomeWriter;
pub use revision::{follow_compaction, write_revision, write_rows};
pub use script::ScriptBuilder;

/// One change. The steps from `SetOperand` to `CopyLoopId` are about the instruction in focus.
///
/// The `Make` and `Append` steps and `InvokeToCall` have a result, which later steps name by [`made`].
#[derive(Clone, Copy)]
#[rustfmt::skip]
enum Step {
    /// An integer, or the null pointer if `width` is 0.
    MakeConstant { width: u32, bits: u64 },
    MakePoison { like: Handle },
    /// The operands of the next `MakeInstruction`, which end at the first 0.
    Operands([Handle; 3]),
    MakeInstruction { blueprint: Blueprint, before: Handle, origin: Handle },
    MakeCopy { original: Handle, before: Handle },
    MakePhi { like: Handle, block: Handle },
    MakeBlock { after: Handle },
    PrepareHoist { block: Handle },
    /// Like `Replace`, this leaves the instruction in place.
    Merge { follower: Handle, leader: Handle },
    Replace { instruction: Handle, with: Handle, passes_name: bool },
    SwapOperand { instruction: Handle, old: Handle, new: Handle },
    Redirect { reader: Handle, address: Handle, copy: Handle, skipped: u32 },
    HideFromDebugger { instruction: Handle },
    Focus(Handle),
    SetOperand { index: u32, with: Handle },
    SetIncoming { index: u32, value: Handle, from: Handle },
    TruncatePhi { count: u32 },
    SetSuccessor { index: u32, to: Handle },
    SetCase { successor: u32, value: Handle },
    /// Ends `block` anew, in place of the terminator in focus, and moves the focus there.
    AppendJump { block: Handle, to: Handle },
    /// Likewise.
    AppendSwitch { block: Handle, condition: Handle, default: Handle },
    /// Likewise, in the block of that terminator.
    AppendBranch { condition: Handle, on_true: Handle, on_false: Handle },
    AddCase { value: Handle, to: Handle },
    CopyLoopId { from: Handle },
    Erase { instruction: Handle },
    MoveInstructions { to: Handle, from: Handle },
    EraseTerminator { terminator: Handle },
    InvokeToCall { invoke: Handle },
    ReleaseBlock { block: Handle },
    EraseBlock { block: Handle },
}

/// The handle of a script's result with this index. It is odd, as no object's address is.
fn made(index: usize) -> Handle {
    index << 1 | 1
}

impl Step {
    /// What the step reads first; 0 if that is at hand.
    fn subject(&self) -> Handle {
        match *self {
            Step::Merge { follower: subject, .. }
            | Step::Replace { instruction: subject, .. }
            | Step::Erase { instruction: subject }
            | Step::Focus(subject)
            | Step::MakeInstruction { before: subject, .. }
            | Step::SetSuccessor { to: subject, .. }
            | Step::MoveInstructions { from: subject, .. }
            | Step::EraseTerminator { terminator: subject }
            | Step::PrepareHoist { block: subject }
            | Step::ReleaseBlock { block: subject }
                if subject & 1 == 0 =>
            {
                subject
            }
            _ => 0,
        }
    }
}

unsafe extern "C" {
    safe fn lv_prefetch(object: Handle);
    fn lv_make_constant(function: Handle, width: u32, bits: u64) -> Handle;
    fn lv_make_poison(like: Handle) -> Handle;
    fn lv_make_instruction(
        blueprint: &Blueprint,
        operands: &[Handle; 3],
        before: Handle,
        origin: Handle,
    ) -> Handle;
    fn lv_make_copy(original: Handle, before: Handle) -> Handle;
    fn lv_make_phi(like: Handle, block: Handle) -> Handle;
    fn lv_make_block(after: Handle) -> Handle;
    fn lv_prepare_hoist(block: Handle);
    fn lv_intersect(leader: Handle, follower: Handle);
    fn lv_replace(instruction: Handle, with: Handle);
    fn lv_take_name(instruction: Handle, from: Handle);
    fn lv_swap_operand(instruction: Handle, old: Handle, new: Handle);
    fn lv_redirect(reader: Handle, address: Handle, copy: Handle, skipped: u32);
    fn lv_hide_from_debugger(instruction: Handle);
    fn lv_set_operand(instruction: Handle, index: u32, value: Handle);
    fn lv_set_incoming(phi: Handle, index: u32, value: Handle, from: Handle);
    fn lv_truncate_phi(phi: Handle, count: u32);
    fn lv_set_successor(terminator: Handle, index: u32, to: Handle);
    fn lv_append_jump(block: Handle, to: Handle, old: Handle) -> Handle;
    fn lv_append_switch(block: Handle, condition: Handle, default: Handle, old: Handle) -> Handle;
    fn lv_append_branch(condition: Handle, on_true: Handle, on_false: Handle, old: Handle) -> Handle;
    fn lv_set_case(switch: Handle, successor: u32, value: Handle);
    fn lv_add_case(switch: Handle, value: Handle, to: Handle);
    fn lv_copy_loop_id(to: Handle, from: Handle);
    fn lv_erase_dead(instruction: Handle);
    fn lv_move_instructions(to: Handle, from: Handle);
    fn lv_erase_terminator(terminator: Handle);
    fn lv_invoke_to_call(invoke: Handle) -> Handle;
    fn lv_release_block(block: Handle);
    fn lv_erase_block(block: Handle);
}

/// The steps that carry out one function's plans.
pub struct Script(Box<[Step]>);

impl Script {
    /// The IR has left the cache since its capture, and the script says what will be needed.
    const PREFETCH_DISTANCE: usize = 8;

    /// Changes `function`. `made` is scratch memory.
    ///
    /// # Safety
    /// The script must have been written for `function`, which has not changed since its capture, and no
    /// other thread may be using its context.
    pub unsafe fn run(self, function: Handle, made: &mut Vec<Handle>) {
        made.clear();
        let (mut focus, mut operands) = (0, [0; 3]);
        let mut ahead = self.0.iter().map(Step::subject);
        ahead
            .by_ref()
            .take(Self::PREFETCH_DISTANCE)
            .filter(|&subject| subject != 0)
            .for_each(|subject| lv_prefetch(subject));
        for &step in &self.0 {
            if let Some(subject @ 1..) = ahead.next() {
                lv_prefetch(subject);
            }
            let at = |handle: Handle| if handle & 1 == 0 { handle } else { made[handle >> 1] };
            // SAFETY: the writers order the steps so that each handle is used only before it is erased.
            unsafe {
                match step {
                    Step::MakeConstant { width, bits } => made.push(lv_make_constant(function, width, bits)),
                    Step::MakePoison { like } => made.push(lv_make_poison(at(like))),
                    Step::Operands(handles) => operands = handles.map(at),
                    Step::MakeInstruction { blueprint, before, origin } => {
                        made.push(lv_make_instruction(&blueprint, &operands, at(before), at(origin)));
                    }
                    Step::MakeCopy { original, before } => made.push(lv_make_copy(at(original), at(before))),
                    Step::MakePhi { like, block } => made.push(lv_make_phi(at(like), at(block))),
                    Step::MakeBlock { after } => made.push(lv_make_block(at(after))),
                    Step::PrepareHoist { block } => lv_prepare_hoist(at(block)),
                    Step::Merge { follower, leader } => {
                        lv_intersect(at(leader), at(follower));
                        lv_replace(at(follower), at(leader));
                    }
                    Step::Replace { instruction, with, passes_name } => {
                        lv_replace(at(instruction), at(with));
                        if passes_name {
                            lv_take_name(at(with), at(instruction));
                        }
                    }
                    Step::SwapOperand { instruction, old, new } => {
                        lv_swap_operand(at(instruction), at(old), at(new));
                    }
                    Step::Redirect { reader, address, copy, skipped } => {
                        lv_redirect(at(reader), at(address), at(copy), skipped);
                    }
                    Step::HideFromDebugger { instruction } => lv_hide_from_debugger(at(instruction)),
                    Step::Focus(instruction) => focus = at(instruction),
                    Step::SetOperand { index, with } => lv_set_operand(focus, index, at(with)),
                    Step::SetIncoming { index, value, from } => {
                        lv_set_incoming(focus, index, at(value), at(from))
                    }
                    Step::TruncatePhi { count } => lv_truncate_phi(focus, count),
                    Step::SetSuccessor { index, to } => lv_set_successor(focus, index, at(to)),
                    Step::AppendJump { block, to } => {
                        focus = lv_append_jump(at(block), at(to), focus);
                        made.push(focus);
                    }
                    Step::AppendSwitch { block, condition, default } => {
                        focus = lv_append_switch(at(block), at(condition), at(default), focus);
                        made.push(focus);
                    }
                    Step::AppendBranch { condition, on_true, on_false } => {
                        focus = lv_append_branch(at(condition), at(on_true), at(on_false), focus);
                        made.push(focus);
                    }
                    Step::SetCase { successor, value } => lv_set_case(focus, successor, at(value)),
                    Step::AddCase { value, to } => lv_add_case(focus, at(value), at(to)),
                    Step::CopyLoopId { from } => lv_copy_loop_id(focus, at(from)),
                    Step::Erase { instruction } => lv_erase_dead(at(instruction)),
                    Step::MoveInstructions { to, from } => lv_move_instructions(at(to), at(from)),
                    Step::EraseTerminator { terminator } => lv_erase_terminator(at(terminator)),
                    Step::InvokeToCall { invoke } => made.push(lv_invoke_to_call(at(invoke))),
                    Step::ReleaseBlock { block } => lv_release_block(at(block)),
                    Step::EraseBlock { block } => lv_erase_block(at(block)),
                }
            }
        }
    }
}
