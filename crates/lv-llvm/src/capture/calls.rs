//! What may be done with a call.

use std::sync::OnceLock;

use lv_ir::op;
use lv_ir::records::traits;

use super::raw::{Handle, Promise, RawInstruction, call, instruction, intrinsic_id};

/// The intrinsics that the solver knows, and whether their first two operands commute.
const INTRINSICS: [(&str, u32, bool); 30] = [
    ("llvm.umin", op::UMIN, true),
    ("llvm.umax", op::UMAX, true),
    ("llvm.smin", op::SMIN, true),
    ("llvm.smax", op::SMAX, true),
    ("llvm.abs", op::ABS, false),
    ("llvm.ctpop", op::CTPOP, false),
    ("llvm.ctlz", op::CTLZ, false),
    ("llvm.cttz", op::CTTZ, false),
    ("llvm.bswap", op::BSWAP, false),
    ("llvm.bitreverse", op::BITREVERSE, false),
    ("llvm.fshl", op::FSHL, false),
    ("llvm.fshr", op::FSHR, false),
    ("llvm.uadd.sat", op::UADD_SAT, true),
    ("llvm.usub.sat", op::USUB_SAT, false),
    ("llvm.sadd.sat", op::SADD_SAT, true),
    ("llvm.ssub.sat", op::SSUB_SAT, false),
    ("llvm.expect", op::EXPECT, false),
    ("llvm.is.constant", op::IS_CONSTANT, false),
    ("llvm.uadd.with.overflow", op::UADD_OVERFLOW, true),
    ("llvm.usub.with.overflow", op::USUB_OVERFLOW, false),
    ("llvm.umul.with.overflow", op::UMUL_OVERFLOW, true),
    ("llvm.sadd.with.overflow", op::SADD_OVERFLOW, true),
    ("llvm.ssub.with.overflow", op::SSUB_OVERFLOW, false),
    ("llvm.smul.with.overflow", op::SMUL_OVERFLOW, true),
    ("llvm.memcpy", op::FILL, false),
    ("llvm.memmove", op::FILL, false),
    ("llvm.memset", op::FILL, false),
    ("llvm.assume", op::ASSUME, false),
    ("llvm.lifetime.start", op::LIFETIME, false),
    ("llvm.lifetime.end", op::LIFETIME, false),
];

/// The operation of the intrinsic `id`, and whether it commutes.
fn intrinsic(id: u32) -> Option<(u32, bool)> {
    static KNOWN: OnceLock<Vec<(u32, u32, bool)>> = OnceLock::new();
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
    pub op: u32,
    pub traits: u32,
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
    let is_tied = has(call::IS_TIED_TO_ITS_PLACE) && known.is_none_or(|known| known.0 != op::IS_CONSTANT);
    let is_pure = is_plain
        && raw.type_kind != 0
        && !has(call::TOUCHES_MEMORY)
        && !is_tied
        && !(raw.has(instruction::IS_INDIRECT) && has(call::HAS_RIGID_ATTRIBUTE));
    let is_harmless = is_plain && !has(call::WRITES_MEMORY) && has(call::WILL_RETURN) && has(call::NO_UNWIND);
    let known = known.filter(|&(operation, _)| operation >= op::LIFETIME || (is_pure && is_harmless));
    let bit = |holds: bool, bit: u32| if holds { bit } else { 0 };
    CallKind {
        op: known.map_or(op::OTHER, |known| known.0),
        traits: bit(is_pure, traits::MERGEABLE)
            | bit(is_harmless, traits::REMOVABLE)
            | bit(known.is_some_and(|known| known.1), traits::COMMUTES)
            | bit(has(call::WRITES_VISIBLE_MEMORY | call::HAS_HIDDEN_EFFECT), traits::CLOBBERS)
            | bit(has(call::NO_UNWIND), traits::CANNOT_UNWIND),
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
