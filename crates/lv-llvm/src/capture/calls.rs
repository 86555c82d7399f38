//! What may be done with a call.

use std::sync::OnceLock;

use lv_ir::{FunctionTraits, Op, Traits};

use super::instructions::only_if;
use super::raw::{Handle, Promise, RawInstruction, call, instruction, intrinsic_id};

/// The intrinsics that the solver knows.
const INTRINSICS: [(&str, Op); 32] = [
    ("llvm.umin", Op::Umin),
    ("llvm.umax", Op::Umax),
    ("llvm.smin", Op::Smin),
    ("llvm.smax", Op::Smax),
    ("llvm.abs", Op::Abs),
    ("llvm.ctpop", Op::Ctpop),
    ("llvm.ctlz", Op::Ctlz),
    ("llvm.cttz", Op::Cttz),
    ("llvm.bswap", Op::Bswap),
    ("llvm.bitreverse", Op::Bitreverse),
    ("llvm.fshl", Op::Fshl),
    ("llvm.fshr", Op::Fshr),
    ("llvm.uadd.sat", Op::UaddSat),
    ("llvm.usub.sat", Op::UsubSat),
    ("llvm.sadd.sat", Op::SaddSat),
    ("llvm.ssub.sat", Op::SsubSat),
    ("llvm.expect", Op::Expect),
    ("llvm.is.constant", Op::IsConstant),
    ("llvm.uadd.with.overflow", Op::UaddOverflow),
    ("llvm.usub.with.overflow", Op::UsubOverflow),
    ("llvm.umul.with.overflow", Op::UmulOverflow),
    ("llvm.sadd.with.overflow", Op::SaddOverflow),
    ("llvm.ssub.with.overflow", Op::SsubOverflow),
    ("llvm.smul.with.overflow", Op::SmulOverflow),
    ("llvm.ucmp", Op::Ucmp),
    ("llvm.scmp", Op::Scmp),
    ("llvm.memcpy", Op::Fill),
    ("llvm.memmove", Op::Fill),
    ("llvm.memset", Op::Fill),
    ("llvm.assume", Op::Assume),
    ("llvm.lifetime.start", Op::Lifetime),
    ("llvm.lifetime.end", Op::Lifetime),
];

/// The intrinsics' numbers in this LLVM, with their operations.
fn intrinsics() -> &'static [(u32, Op)] {
    static KNOWN: OnceLock<Vec<(u32, Op)>> = OnceLock::new();
    KNOWN.get_or_init(|| INTRINSICS.iter().map(|&(name, op)| (intrinsic_id(name), op)).collect())
}

/// The operation of the intrinsic `id`.
fn intrinsic(id: u32) -> Option<Op> {
    intrinsics().iter().find(|entry| entry.0 == id).map(|entry| entry.1)
}

/// The intrinsic that does `op`.
pub fn intrinsic_of(op: Op) -> Option<u32> {
    intrinsics().iter().find(|entry| entry.1 == op).map(|entry| entry.0)
}

/// What all calls with one callee and one attribute list have in common.
#[derive(Clone, Copy, Default)]
pub struct CallKind {
    pub op: Op,
    pub traits: Traits,
    pub promised: Promise,
    /// What it makes of the function that it is in.
    pub caller_traits: FunctionTraits,
    /// The key that goes with [`Traits::DESCRIBED`].
    pub passing: u32,
    /// What two such calls must share besides their operands: the attributes, if they cannot be
    /// intersected, and else the function type.
    pub key: Handle,
}

/// What a call can be that its callee and its attributes don't say.
const SPECIAL: u32 = instruction::HAS_BUNDLES | instruction::IS_MUST_TAIL | instruction::IS_VOLATILE;

/// # Safety
/// `raw` must be a call or an invoke.
unsafe fn examine(raw: &RawInstruction, in_full: bool) -> CallKind {
    // SAFETY: the caller's promise.
    let (facts, function_type) = unsafe { raw.call() };
    let has = |flags| facts.flags & flags != 0;
    let is_plain = !raw.has(SPECIAL | instruction::IS_TOKEN) && !has(call::HAS_HIDDEN_EFFECT);
    let known = (facts.intrinsic != 0 && is_plain).then(|| intrinsic(facts.intrinsic)).flatten();
    // `llvm.is.constant` is convergent only to keep it from being copied.
    let is_tied = has(call::IS_TIED_TO_ITS_PLACE) && known.is_none_or(|known| known != Op::IsConstant);
    let is_pure = is_plain
        && raw.type_kind != 0
        && !has(call::TOUCHES_MEMORY)
        && !is_tied
        && !(raw.has(instruction::IS_INDIRECT) && has(call::HAS_RIGID_ATTRIBUTE));
    let is_harmless = is_plain && !has(call::WRITES_MEMORY) && has(call::WILL_RETURN) && has(call::NO_UNWIND);
    let known = known.filter(|&operation| operation.may_act() || (is_pure && is_harmless));
    let clobbers =
        has(call::WRITES_VISIBLE_MEMORY | call::HAS_HIDDEN_EFFECT) || raw.has(instruction::IS_VOLATILE);
    let is_described =
        in_full && is_plain && known.is_none() && !is_pure && !raw.has(instruction::IS_INDIRECT);
    // SAFETY: the caller's promise.
    let reach = is_described.then(|| unsafe { raw.reach() });
    CallKind {
        op: known.unwrap_or(Op::Other),
        traits: only_if(is_pure, Traits::MERGEABLE)
            | only_if(is_harmless, Traits::REMOVABLE)
            | only_if(known.is_some_and(Op::commutes), Traits::COMMUTES)
            | only_if(clobbers, Traits::CLOBBERS)
            | only_if(clobbers && has(call::IS_OPENMP | call::IS_CONVERGENT), Traits::SYNCHRONIZES)
            | only_if(
                has(call::IS_CONVERGENT | call::CANNOT_DUPLICATE | call::HAS_HIDDEN_EFFECT),
                Traits::UNIQUE,
            )
            | only_if(has(call::NO_UNWIND), Traits::CANNOT_UNWIND)
            | only_if(is_described, Traits::DESCRIBED)
            | only_if(reach.as_ref().is_some_and(|reach| reach.is_confined), Traits::CONFINED),
        promised: facts.promised,
        caller_traits: only_if(has(call::IS_CONVERGENT) && known.is_none(), FunctionTraits::CONVERGENT)
            | only_if(has(call::RETURNS_TWICE), FunctionTraits::KEEP_ACCESSES),
        passing: reach.map_or(0, |reach| reach.passing),
        key: if has(call::HAS_RIGID_ATTRIBUTE) { raw.key } else { function_type },
    }
}

#[derive(Clone, Copy, Default)]
struct Entry {
    /// The callee and the attribute list.
    site: [Handle; 2],
    run: u32,
    kind: CallKind,
}

/// Remembers recent kinds of call, since attribute queries are the slowest part of a snapshot.
#[derive(Default)]
pub struct CallCache {
    entries: Vec<Entry>,
    run: u32,
}

impl CallCache {
    const ENTRIES: usize = 512;

    /// Forgets all: attributes change between passes, and addresses are reused.
    pub fn forget(&mut self) {
        self.run = self.run.checked_add(1).unwrap_or_else(|| {
            self.entries.clear();
            1
        });
    }

    /// # Safety
    /// `raw` must be a call or an invoke, of `callee`.
    #[inline]
    pub unsafe fn kind_of(&mut self, raw: &RawInstruction, callee: Handle, in_full: bool) -> CallKind {
        if raw.has(SPECIAL | instruction::IS_INDIRECT) {
            // SAFETY: the caller's promise.
            return unsafe { examine(raw, in_full) };
        }
        if self.entries.is_empty() {
            self.entries.resize(Self::ENTRIES, Entry::default());
        }
        let site = [callee, raw.key];
        let hash = ((callee ^ raw.key.rotate_left(17)) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40;
        let entry = &mut self.entries[hash as usize % Self::ENTRIES];
        if entry.site != site || entry.run != self.run {
            // SAFETY: the caller's promise.
            *entry = Entry { site, run: self.run, kind: unsafe { examine(raw, in_full) } };
        }
        entry.kind
    }
}
