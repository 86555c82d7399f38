//! Decides what may be done with each instruction. Whatever is not named here stays as it is.

use lv_ir::{BlockId, Depth, Detail, DetailId, Handle, Key, Node, Op, Opcode, Origin, SlotId, Traits, Type};

use super::builder::{Builder, NOT_NULL};
use super::raw::{self, Circumstances, RawInstruction};

/// The traits that only a pure instruction keeps of those that it states.
const DECORATIONS: Traits = Traits::FLAGS.union(Traits::FLAGGED).union(Traits::ANNOTATED);

/// A floating-point predicate is a set of outcomes, with one bit for greater and one for less.
fn float_comparison(predicate: u32) -> (u32, Traits) {
    const GREATER: u32 = 2;
    const LESS: u32 = 4;
    match predicate & (GREATER | LESS) {
        GREATER => (predicate ^ (GREATER | LESS), Traits::MIRRORED),
        LESS => (predicate, Traits::empty()),
        _ => (predicate, Traits::COMMUTES),
    }
}

impl Builder<'_> {
    #[inline(always)]
    pub fn add_instruction(&mut self, raw: &RawInstruction, block: BlockId) {
        let mut operands = self.listing.operands_of(raw);
        let mut node = Node {
            op: raw.op,
            traits: raw.traits - DECORATIONS,
            ty: self.type_of(raw.ty),
            key: raw.key,
            first: self.function.operands.end(),
            count: 0,
            block,
            detail: DetailId::BLANK,
        };
        let (immediate, marks, alignment) = (raw.immediate, raw.marks, raw.alignment);
        let mut origin = Origin { immediate, marks, alignment, ..Origin::of(raw.handle, raw.opcode) };
        // Only their variables matter to the solver.
        let mut is_opaque = false;
        match raw.op {
            Op::Load | Op::Store => {
                node.traits |=
                    if raw.op == Op::Load { Traits::MERGEABLE | Traits::REMOVABLE } else { Traits::CLOBBERS };
                self.scratch.accesses.push(self.function.nodes.end());
            }
            Op::Other | Op::Invoke if raw.opcode == Opcode::Call => {
                operands = self.read_call(raw, &mut node, &mut origin);
                is_opaque = matches!(node.op, Op::Other | Op::Invoke | Op::Lifetime)
                    && !node.traits.contains(Traits::MERGEABLE);
            }
            Op::Other => {
                self.read_other(raw, &mut node);
                is_opaque = !node.traits.contains(Traits::MERGEABLE);
            }
            Op::Phi => {
                node.traits |= Traits::MERGEABLE | Traits::REMOVABLE;
                self.function.phis += 1;
                operands = &[];
            }
            Op::Alloca => {
                let may_be_null = node.ty != Type::POINTER || self.listing.has(Circumstances::NULL_IS_VALID);
                let range = if may_be_null { Detail::BLANK } else { NOT_NULL };
                node.detail = self.detail(Detail { alignment: alignment.into(), ..range });
                (node.traits, is_opaque) = (node.traits | Traits::REMOVABLE | Traits::UNIQUE, true);
            }
            Op::Exit => (node.traits, is_opaque) = (node.traits | Traits::CLOBBERS, true),
            Op::Switch => operands = &operands[..1],
            Op::Jump | Op::Branch | Op::Unreachable => {}
            Op::Freeze => node.traits |= Traits::of(Op::Freeze),
            _ => self.read_operation(raw, &mut node),
        }
        self.add_operands(operands, is_opaque && self.listing.depth != Depth::Whole);
        if node.traits.contains(Traits::MIRRORED) {
            let SlotId(first) = node.first;
            self.function.operands.swap(first as usize, first as usize + 1);
        }
        self.traits_seen |= node.traits;
        if node.ty != Type::VOID {
            self.scratch.values.get_or_insert(raw.handle, self.function.nodes.count());
        }
        self.function.nodes.push(Node { count: operands.len() as u32, ..node });
        self.cold.origins.push(origin);
    }

    #[inline(always)]
    fn add_operands(&mut self, operands: &[Handle], skips_constants: bool) {
        for &handle in operands {
            let operand = if skips_constants { self.variable(handle) } else { self.value(handle) };
            self.function.operands.push(operand);
        }
    }

    /// A pure instruction that has an operation of its own.
    #[inline(always)]
    fn read_operation(&mut self, raw: &RawInstruction, node: &mut Node) {
        node.traits = raw.traits | Traits::of(raw.op);
        if node.ty >= Type::FIRST_OTHER && raw.op != Op::Insert {
            node.traits -= Traits::CHEAP;
        }
        match raw.op {
            Op::Gep => self.set_key(node, raw.opcode, Some(Key { bits: raw.uniqued as u64, count: 0 })),
            Op::Extract if self.listing.depth != Depth::Values => {
                self.scratch.accesses.push(self.function.nodes.end());
            }
            _ => {}
        }
    }

    /// An instruction that has no operation of its own, and is no call.
    fn read_other(&mut self, raw: &RawInstruction, node: &mut Node) {
        match raw.opcode {
            Opcode::LandingPad => return,
            Opcode::OrderedLoad
            | Opcode::OrderedStore
            | Opcode::Fence
            | Opcode::AtomicRmw
            | Opcode::CompareExchange
            | Opcode::Opaque => return node.traits |= Traits::CLOBBERS,
            _ => {}
        }
        node.traits = raw.traits | Traits::PURE | Traits::MERGEABLE | Traits::REMOVABLE;
        node.key = raw.opcode as u32;
        if matches!(raw.opcode, Opcode::Fadd | Opcode::Fsub | Opcode::Fmul | Opcode::Fneg)
            && !self.listing.circumstances.contains(Circumstances::FLOATS_TRAP)
        {
            node.traits |= Traits::CHEAP;
        }
        match raw.opcode {
            Opcode::Fadd | Opcode::Fmul => node.traits |= Traits::COMMUTES,
            Opcode::Fcmp => {
                let (predicate, traits) = float_comparison(raw.immediate);
                (node.key, node.traits) = (node.key | predicate << 8, node.traits | traits);
            }
            Opcode::Shuffle => {
                self.set_key(node, raw.opcode, Some(Key { bits: raw.uniqued as u64, count: 0 }))
            }
            Opcode::ExtractPath | Opcode::InsertPath => {
                // SAFETY: it is an `extractvalue` or an `insertvalue` of the listing's.
                let indices = unsafe { raw::lv_read_indices(raw.handle).borrow() };
                self.set_key(node, raw.opcode, Key::of_path(indices));
            }
            _ => {}
        }
    }

    /// Tells apart the instructions of one kind that differ in more than their operands. Without a key, `node`
    /// merges with none.
    #[inline]
    pub fn set_key(&mut self, node: &mut Node, opcode: Opcode, key: Option<Key>) {
        match key.and_then(|key| self.node_key(opcode, key)) {
            Some(key) => node.key = key,
            None => node.traits &= Traits::REMOVABLE | Traits::UNIQUE,
        }
    }
}
