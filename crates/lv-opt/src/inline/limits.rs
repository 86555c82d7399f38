//! How much each tier lets inlining add. Sizes are roughly in machine instructions.

use lv_ir::SymbolTraits;
use lv_tier::Goal;

use super::heat::Heat;

/// One tier's numbers.
pub struct Limits {
    /// The growth at one call, by what is known of it.
    cold: i64,
    ordinary: i64,
    in_loop: i64,
    hinted: i64,
    hot: i64,
    /// What is added for a callee with neither loops nor calls, of whose cost the call is a large part.
    brief: i64,
    /// The growth at the only call of a function that then goes away, or of which other files have copies.
    only_call: i64,
    only_call_of_copy: i64,
    /// The growth at one of a few calls of a callee with loops, whose arguments may settle how those run.
    pub specialized: i64,
    /// A callee of more instructions is over those limits, whatever its arguments might save.
    pub hopeless: u64,
    /// What all the frames inlined into one caller may add up to, and the same for a recursive caller.
    pub frame_bytes: u64,
    pub recursive_frame_bytes: u64,
    /// How often the module is searched for calls. Cleanup shows new constants and callees.
    pub waves: usize,
    /// Whether attributes are inferred for functions too large to inline.
    pub annotates_all: bool,
    /// Whether `noalias` parameters become scopes, which only the host's passes read.
    pub keeps_noalias: bool,
}

/// Inlined objects with no lifetime markers share no slots, so frames may add up.
const FAST: Limits = Limits {
    cold: 0,
    ordinary: 4,
    in_loop: 25,
    hinted: 100,
    hot: 100,
    brief: 0,
    only_call: 120,
    only_call_of_copy: 120,
    specialized: 0,
    hopeless: 500,
    frame_bytes: 1024,
    recursive_frame_bytes: 256,
    waves: 1,
    annotates_all: false,
    keeps_noalias: false,
};

const RELEASE: Limits = Limits {
    cold: 0,
    ordinary: 25,
    in_loop: 50,
    hinted: 70,
    hot: 600,
    brief: 40,
    only_call: 600,
    only_call_of_copy: 150,
    specialized: 160,
    hopeless: 2000,
    frame_bytes: 64 << 10,
    recursive_frame_bytes: 1024,
    waves: 2,
    annotates_all: true,
    keeps_noalias: true,
};

/// In either tier, for a callee that awaits its caller's features. Its own calls, and the variables
/// by which rustc passes vectors to them, may then become a few instructions.
pub const OTHER_TARGET: Limits =
    Limits { ordinary: 600, in_loop: 600, hinted: 600, frame_bytes: 8 << 10, ..RELEASE };

/// How many calls of one callee are a few.
pub const FEW_CALLS: u32 = 3;

/// The growth at a call on which the build may depend. It is above anything that LLVM allows at `-O1`.
pub const UNFOLDED: i64 = 300;
/// The number of waves for a caller with such a call.
pub const UNFOLDED_WAVES: usize = 4;

// These bound what inlining copies, however little of it counts as code.

/// What one caller may gain, in [`Measures::bulk`](super::measures::Measures::bulk), beyond its own.
pub const BULK: u64 = 30_000;
/// The debug records that one caller may gain.
pub const DEBUG_RECORDS: u64 = 1 << 20;
/// How deep inlined bodies may nest. Each copy repeats the whole chain of its locations and alias scopes.
pub const DEPTH: u32 = 128;

/// The debug records that a callee of so many instructions may bring along.
pub fn debug_records_of_callee(instructions: u64) -> u64 {
    512 + 32 * instructions
}

impl Limits {
    pub fn of(goal: Goal) -> &'static Self {
        match goal {
            Goal::Fast => &FAST,
            Goal::Release => &RELEASE,
        }
    }

    /// How much the code may grow at one call, which may be the only one that is left.
    pub fn growth(
        &self,
        caller: SymbolTraits,
        callee: SymbolTraits,
        heat: Heat,
        is_brief: bool,
        is_only_call: bool,
    ) -> i64 {
        let is_for_size = caller.contains(SymbolTraits::FOR_SIZE);
        let bonus = if is_brief { self.brief } else { 0 };
        let by_call = match heat {
            _ if caller.contains(SymbolTraits::FOR_LEAST_SIZE) => 0,
            Heat::Dying => 0,
            _ if is_for_size => self.cold,
            Heat::Cold => self.cold,
            Heat::Hot => self.hot,
            _ if callee.contains(SymbolTraits::HINTED) => self.hinted + bonus,
            Heat::InLoop => self.in_loop + bonus,
            Heat::Ordinary => self.ordinary + bonus,
        };
        let by_callers = match heat {
            // Cold code would cost its caller registers and stack.
            Heat::Dying | Heat::Cold => 0,
            _ if !is_only_call => 0,
            _ if callee.contains(SymbolTraits::LOCAL) => self.only_call,
            _ if callee.contains(SymbolTraits::COPIED) && !is_for_size => self.only_call_of_copy,
            _ => 0,
        };
        by_call.max(by_callers)
    }
}
