//! What may be done with a call.

use std::sync::OnceLock;

use lv_ir::{Op, Traits};

use super::instructions::only_if;
use super::raw::{Handle, Promise, RawInstruction, call, instruction, intrinsic_id};

/// The intrinsics that the solver knows, and whether their first two operands commute.
const INTRINSICS: [(&str, Op, bool); 30] = [
    ("llvm.umin", Op::Umin, true),
    ("llvm.umax", Op::Umax, true),
    ("llvm.smin", Op::Smin, true),
    ("llvm.smax", Op::Smax, true),
    ("llvm.abs", Op::Abs, false),
    ("llvm.ctpop", Op::Ctpop, false),
    ("llvm.ctlz", Op::Ctlz, false),
    ("llvm.cttz", Op::Cttz, false),
    ("llvm.bswap", Op::Bswap, false),
    ("llvm.bitreverse", Op::Bitreverse, false),
    ("llvm.fshl", Op::Fshl, false),
    ("llvm.fshr", Op::Fshr, false),
    ("llvm.uadd.sat", Op::UaddSat, true),
    ("llvm.usub.sat", Op::UsubSat, false),
    ("llvm.sadd.sat", Op::SaddSat, true),
    ("llvm.ssub.sat", Op::SsubSat, false),
    ("llvm.expect", Op::Expect, false),
    ("llvm.is.constant", Op::IsConstant, false),
    ("llvm.uadd.with.overflow", Op::UaddOverflow, true),
    ("llvm.usub.with.overflow", Op::UsubOverflow, false),
    ("llvm.umul.with.overflow", Op::UmulOverflow, true),
    ("llvm.sadd.with.overflow", Op::SaddOverflow, true),
    ("llvm.ssub.with.overflow", Op::SsubOverflow, false),
    ("llvm.smul.with.overflow", Op::SmulOverflow, true),
    ("llvm.memcpy", Op::Fill, false),
    ("llvm.memmove", Op::Fill, false),
    ("llvm.memset", Op::Fill, false),
    ("llvm.assume", Op::Assume, false),
    ("llvm.lifetime.start", Op::Lifetime, false),
    ("llvm.lifetime.end", Op::Lifetime, false),
];

/// The operation of the intrinsic `id`, and whether it commutes.
fn intrinsic(id: u32) -> Option<(Op, bool)> {
    static KNOWN: OnceLock<Vec<(u32, Op, bool)>> = OnceLock::new();
    let known = KNOWN.get_or_init(|| {
        INTRINSICS
            .iter()
            .map(|&(name, operation, commutes)| (intrinsic_id(name), operation, commutes))
            .collect()
    });
    known.iter().find(|entry| entry.0 == id).map(|entry| (entry.1, entry.2))
}

/// What all calls with one callee and one attribute list have in common.
#[derive(Clone, Copy, Default)]
pub struct CallKind {
    pub op: Op,
    pub traits: Traits,
    pub promised: Promise,
    /// What two such calls must share besides their operands: the attributes, if they cannot be
    /// intersected, and else the function type.
    pub key: Handle,
}

/// # Safety
/// `raw` must be a call or an invoke.
unsafe fn examine(raw: &RawInstruction) -> CallKind {
    // SAFETY: the caller's promise.
    let (facts, function_type) = unsafe { raw.call() };
    let has = |flags| facts.flags & flags != 0;
    let is_plain = !raw.has(instruction::HAS_BUNDLES | instruction::IS_MUST_TAIL | instruction::IS_TOKEN)
        && !has(call::HAS_HIDDEN_EFFECT);
    let known = (facts.intrinsic != 0 && is_plain).then(|| intrinsic(facts.intrinsic)).flatten();
    // `llvm.is.constant` is convergent only to keep it from being copied.
    let is_tied = has(call::IS_TIED_TO_ITS_PLACE) && known.is_none_or(|known| known.0 != Op::IsConstant);
    let is_pure = is_plain
        && raw.type_kind != 0
        && !has(call::TOUCHES_MEMORY)
        && !is_tied
        && !(raw.has(instruction::IS_INDIRECT) && has(call::HAS_RIGID_ATTRIBUTE));
    let is_harmless = is_plain && !has(call::WRITES_MEMORY) && has(call::WILL_RETURN) && has(call::NO_UNWIND);
    let known = known.filter(|&(operation, _)| operation >= Op::Lifetime || (is_pure && is_harmless));

    CallKind {
        op: known.map_or(Op::Other, |known| known.0),
        traits: only_if(is_pure, Traits::MERGEABLE)
            | only_if(is_harmless, Traits::REMOVABLE)
            | only_if(known.is_some_and(|known| known.1), Traits::COMMUTES)
            | only_if(has(call::WRITES_VISIBLE_MEMORY | call::HAS_HIDDEN_EFFECT), Traits::CLOBBERS)
            | only_if(has(call::NO_UNWIND), Traits::CANNOT_UNWIND),
        promised: facts.promised,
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
    pub unsafe fn kind_of(&mut self, raw: &RawInstruction, callee: Handle) -> CallKind {
        if raw.has(instruction::HAS_BUNDLES | instruction::IS_MUST_TAIL | instruction::IS_INDIRECT) {
            // SAFETY: the caller's promise.
            return unsafe { examine(raw) };
        }
        if self.entries.is_empty() {
            self.entries.resize(Self::ENTRIES, Entry::default());
        }
        let site = [callee, raw.key];
        let hash = ((callee ^ raw.key.rotate_left(17)) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40;
        let entry = &mut self.entries[hash as usize % Self::ENTRIES];
        if entry.site != site || entry.run != self.run {
            // SAFETY: the caller's promise.
            *entry = Entry { site, run: self.run, kind: unsafe { examine(raw) } };
        }
        entry.kind
    }
}
