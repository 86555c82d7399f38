//! Carries a checked plan out on the IR.
//!
//! Worker threads write each plan as a script: a list of steps that name LLVM's objects directly. Running
//! scripts is all that is left for the one thread that may change the module, and it cannot fail.

mod writer;

use crate::capture::Handle;
pub use writer::Writer;

/// A value that a step uses.
#[derive(Clone, Copy)]
enum Source {
    Existing(Handle),
    /// The result of the script's `Make` step with this index.
    Made(u32),
}

/// One change. The steps from `SetOperand` to `CopyLoopId` are about the instruction in focus.
#[derive(Clone, Copy)]
enum Step {
    /// A constant with the type of the value `like`, or an `i1` if that is 0.
    MakeConstant {
        like: Handle,
        bits: u64,
    },
    MakePoison {
        like: Handle,
    },
    /// Names an existing value as the result of a `Make` step.
    MakeAlias(Handle),
    /// A select with the type of `like`, whose operands are still to be set.
    MakeSelect {
        like: Handle,
        before: Handle,
        branch: Handle,
    },
    PrepareHoist {
        block: Handle,
    },
    Merge {
        follower: Handle,
        leader: Handle,
    },
    Replace {
        instruction: Handle,
        with: Source,
    },
    Focus(Source),
    SetOperand {
        index: u32,
        with: Source,
    },
    SetIncoming {
        index: u32,
        value: Source,
        from: Handle,
    },
    TruncatePhi {
        count: u32,
    },
    SetSuccessor {
        index: u32,
        to: Handle,
    },
    /// Ends `block` anew, in place of the terminator in focus, and moves the focus there.
    AppendJump {
        block: Handle,
        to: Handle,
    },
    /// Likewise.
    AppendSwitch {
        block: Handle,
        condition: u32,
        default: Handle,
    },
    AddCase {
        value: Source,
        to: Handle,
    },
    CopyLoopId {
        from: Handle,
    },
    EraseDead {
        instruction: Handle,
    },
    MoveInstructions {
        to: Handle,
        from: Handle,
    },
    EraseTerminator {
        terminator: Handle,
    },
    InvokeToCall {
        invoke: Handle,
    },
    ReleaseBlock {
        block: Handle,
    },
    EraseBlock {
        block: Handle,
    },
}

impl Step {
    /// What the step reads first; 0 if that is at hand.
    fn subject(&self) -> Handle {
        match *self {
            Step::Merge { follower: subject, .. }
            | Step::Replace { instruction: subject, .. }
            | Step::EraseDead { instruction: subject }
            | Step::Focus(Source::Existing(subject))
            | Step::MakeConstant { like: subject, .. }
            | Step::MakeSelect { before: subject, .. }
            | Step::SetSuccessor { to: subject, .. }
            | Step::MoveInstructions { from: subject, .. }
            | Step::EraseTerminator { terminator: subject }
            | Step::PrepareHoist { block: subject }
            | Step::ReleaseBlock { block: subject } => subject,
            _ => 0,
        }
    }
}

unsafe extern "C" {
    safe fn lv_prefetch(object: Handle);
    fn lv_make_constant(function: Handle, like: Handle, bits: u64) -> Handle;
    fn lv_make_poison(like: Handle) -> Handle;
    fn lv_make_select(like: Handle, before: Handle, branch: Handle) -> Handle;
    fn lv_prepare_hoist(block: Handle);
    fn lv_intersect(leader: Handle, follower: Handle);
    fn lv_replace(instruction: Handle, with: Handle);
    fn lv_set_operand(instruction: Handle, index: u32, value: Handle);
    fn lv_set_incoming(phi: Handle, index: u32, value: Handle, from: Handle);
    fn lv_truncate_phi(phi: Handle, count: u32);
    fn lv_set_successor(terminator: Handle, index: u32, to: Handle);
    fn lv_append_jump(block: Handle, to: Handle, old: Handle) -> Handle;
    fn lv_append_switch(block: Handle, condition: Handle, default: Handle, old: Handle) -> Handle;
    fn lv_add_case(switch: Handle, value: Handle, to: Handle);
    fn lv_copy_loop_id(to: Handle, from: Handle);
    fn lv_erase_dead(instruction: Handle);
    fn lv_move_instructions(to: Handle, from: Handle);
    fn lv_erase_terminator(terminator: Handle);
    fn lv_invoke_to_call(invoke: Handle);
    fn lv_release_block(block: Handle);
    fn lv_erase_block(block: Handle);
}

/// The steps that carry out one function's plan.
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
        let mut focus = 0;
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
            let value = |source| match source {
                Source::Existing(handle) => handle,
                Source::Made(index) => made[index as usize],
            };
            // SAFETY: the writer orders the steps so that each handle is used only before it is erased.
            unsafe {
                match step {
                    Step::MakeConstant { like, bits } => made.push(lv_make_constant(function, like, bits)),
                    Step::MakePoison { like } => made.push(lv_make_poison(like)),
                    Step::MakeAlias(handle) => made.push(handle),
                    Step::MakeSelect { like, before, branch } => {
                        made.push(lv_make_select(like, before, branch))
                    }
                    Step::PrepareHoist { block } => lv_prepare_hoist(block),
                    Step::Merge { follower, leader } => {
                        lv_intersect(leader, follower);
                        lv_replace(follower, leader);
                    }
                    Step::Replace { instruction, with } => lv_replace(instruction, value(with)),
                    Step::SetOperand { index, with } => lv_set_operand(focus, index, value(with)),
                    Step::Focus(instruction) => focus = value(instruction),
                    Step::SetIncoming { index, value: source, from } => {
                        lv_set_incoming(focus, index, value(source), from)
                    }
                    Step::TruncatePhi { count } => lv_truncate_phi(focus, count),
                    Step::SetSuccessor { index, to } => lv_set_successor(focus, index, to),
                    Step::AppendJump { block, to } => focus = lv_append_jump(block, to, focus),
                    Step::AppendSwitch { block, condition, default } => {
                        focus = lv_append_switch(block, made[condition as usize], default, focus);
                    }
                    Step::AddCase { value: source, to } => lv_add_case(focus, value(source), to),
                    Step::CopyLoopId { from } => lv_copy_loop_id(focus, from),
                    Step::EraseDead { instruction } => lv_erase_dead(instruction),
                    Step::MoveInstructions { to, from } => lv_move_instructions(to, from),
                    Step::EraseTerminator { terminator } => lv_erase_terminator(terminator),
                    Step::InvokeToCall { invoke } => lv_invoke_to_call(invoke),
                    Step::ReleaseBlock { block } => lv_release_block(block),
                    Step::EraseBlock { block } => lv_erase_block(block),
                }
            }
        }
    }
}
