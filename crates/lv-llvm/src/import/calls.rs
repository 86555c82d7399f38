//! What may be done with a call.

use std::sync::OnceLock;

use lv_ir::{CallTraits, Depth, FunctionTraits, Handle, Node, Op, Opcode, Origin, Traits, Type};

use super::builder::Builder;
use super::raw::{self, Circumstances, RawCall, RawInstruction};
use crate::bridge::Text;

/// The intrinsics that have an operation to themselves.
const INTRINSICS: [(&str, Op); 27] = [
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
    ("llvm.assume", Op::Assume),
];

/// Those that share one.
const KINDS: [(&str, Op, Opcode); 5] = [
    ("llvm.memcpy", Op::Fill, Opcode::Memcpy),
    ("llvm.memmove", Op::Fill, Opcode::Memmove),
    ("llvm.memset", Op::Fill, Opcode::Memset),
    ("llvm.lifetime.start", Op::Lifetime, Opcode::LifetimeStart),
    ("llvm.lifetime.end", Op::Lifetime, Opcode::LifetimeEnd),
];

/// The modelled intrinsics, with their numbers in this LLVM.
fn intrinsics() -> &'static [(u32, Op, Opcode)] {
    static KNOWN: OnceLock<Vec<(u32, Op, Opcode)>> = OnceLock::new();
    KNOWN.get_or_init(|| {
        // SAFETY: the name is valid for its length, and the look-up reads only a static table.
        let number = |name: &str| unsafe { raw::lv_intrinsic_id(Text::of(name)) };
        let all = INTRINSICS.iter().map(|&(name, op)| (name, op, Opcode::Plain)).chain(KINDS);
        all.map(|(name, op, opcode)| (number(name), op, opcode)).collect()
    })
}

/// The intrinsic of a node that has this operation and this opcode.
pub fn intrinsic_of(op: Op, opcode: Opcode) -> Option<u32> {
    intrinsics().iter().find(|entry| (entry.1, entry.2) == (op, opcode)).map(|entry| entry.0)
}

/// What all calls with one callee and one list of attributes have in common.
#[derive(Clone, Copy, Default)]
struct CallKind {
    /// Its opcode is that of the node.
    raw: RawCall,
    op: Op,
    /// Those of a call that may merge, if it gives a value.
    traits: Traits,
}

impl CallKind {
    /// `instruction` must be a call or an invoke of a listing's.
    fn of(instruction: &RawInstruction, depth: Depth) -> Self {
        // SAFETY: only calls have this opcode, and an instruction is only ever borrowed from a listing.
        let raw = unsafe { raw::lv_read_call(instruction.handle, depth) };
        let has_value = instruction.ty != Type::VOID.0 as usize;
        let plain = Self { raw, op: Op::Other, traits: raw.call.traits(has_value) };
        if raw.intrinsic == 0 { plain } else { plain.modelled().unwrap_or(plain) }
    }

    /// The same call as an operation, if there is one for it.
    fn modelled(mut self) -> Option<Self> {
        let &(_, op, opcode) = intrinsics().iter().find(|entry| entry.0 == self.raw.intrinsic)?;
        let call = &mut self.raw.call;
        call.effects.traits -= CallTraits::DESCRIBED;
        // `llvm.is.constant` is convergent only to keep it from being copied.
        if op == Op::IsConstant {
            call.effects.traits -= CallTraits::TIED_TO_ITS_PLACE;
        }
        let computes = !matches!(op, Op::Fill | Op::Lifetime | Op::Assume);
        let mut traits = call.traits(computes);
        traits.set(Traits::COMMUTES, op.commutes());
        // An operation has no key, so any two of its calls must be able to merge.
        let is_pure = traits.contains(Traits::MERGEABLE | Traits::REMOVABLE) && !call.has(CallTraits::RIGID);
        let is_plain = !call.has(CallTraits::SPECIAL | CallTraits::HIDDEN_EFFECT);
        (is_plain && (is_pure || !computes)).then_some(Self {
            raw: RawCall { opcode, ..self.raw },
            op,
            traits,
        })
    }
}

#[derive(Clone, Copy, Default)]
struct Entry {
    /// The callee and the list of attributes.
    site: [Handle; 2],
    /// The run, the calling convention and the depth.
    stamp: (u32, u32, u8),
    kind: CallKind,
}

/// Remembers recent kinds of call, since attribute queries are the slowest part of an import.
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

    #[inline]
    fn kind_of(&mut self, raw: &RawInstruction, callee: Handle, depth: Depth) -> CallKind {
        if !raw.is_common_call {
            return CallKind::of(raw, depth);
        }
        if self.entries.is_empty() {
            self.entries.resize(Self::ENTRIES, Entry::default());
        }
        let (site, stamp) = ([callee, raw.uniqued], (self.run, raw.key, depth as u8));
        let hash = ((callee ^ raw.uniqued.rotate_left(17)) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40;
        let entry = &mut self.entries[hash as usize % Self::ENTRIES];
        if entry.site != site || entry.stamp != stamp {
            *entry = Entry { site, stamp, kind: CallKind::of(raw, depth) };
        }
        entry.kind
    }
}

impl<'a> Builder<'a> {
    /// Completes the `node` and the `origin` of a call or an invoke, and gives its operands.
    #[inline]
    pub fn read_call(&mut self, raw: &RawInstruction, node: &mut Node, origin: &mut Origin) -> &'a [Handle] {
        let operands = self.listing.operands_of(raw);
        let (&callee, arguments) = operands.split_last().expect("a call has a callee");
        let kind = self.scratch.calls.kind_of(raw, callee, self.listing.depth);
        let RawCall { call, promised, opcode, alignments, .. } = kind.raw;
        (node.key, node.detail) = (0, self.detail(self.promised_detail(promised, node.ty)));
        if opcode == Opcode::ScopeDeclaration {
            origin.opcode = opcode;
            node.traits |= kind.traits - Traits::DESCRIBED;
            return &[];
        }
        if kind.op != Op::Other && raw.op != Op::Invoke {
            (node.op, node.traits, origin.opcode) = (kind.op, kind.traits, opcode);
            [origin.alignment, origin.source_alignment] = alignments;
            self.function.assumes += u32::from(kind.op == Op::Assume);
            return arguments;
        }

        origin.opcode = if opcode.is_call() { opcode } else { Opcode::Intrinsic };
        origin.immediate = self.cold.calls.add(call).0;
        node.traits = if raw.op == Op::Invoke {
            call.invoke_traits(self.listing.has(Circumstances::CATCHES_FAULTS))
        } else if self.listing.has(Circumstances::COROUTINE) {
            // It may resume on another thread, where a call that reads no memory answers differently.
            call.traits(false)
        } else {
            kind.traits
        };
        if node.traits.contains(Traits::MERGEABLE) {
            self.set_key(node, origin.opcode, Some(call.key()));
        } else if node.traits.contains(Traits::DESCRIBED) {
            node.key = call.effects.passing;
        }
        if call.has(CallTraits::CONVERGENT) {
            self.function.traits |= FunctionTraits::CONVERGENT;
        }
        if call.has(CallTraits::RETURNS_TWICE) {
            self.function.traits |= FunctionTraits::KEEP_ACCESSES;
        }
        operands
    }
}
