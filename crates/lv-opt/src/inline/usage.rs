//! What a function does to memory, and through which of its parameters.

use lv_ir::{
    BlockTraits, Call, CallTraits, Definition, Function, FunctionTraits, Marks, Node, NodeId, Op, Opcode,
    Passing, Table, Traits, Type, TypeClass, span,
};

/// The objects that a pointer may be based on: a bit for each of the first 32 parameters, and the two below.
pub type Bases = u64;
/// The function's own allocas, and constants: no caller can tell what happens to them.
pub const PRIVATE: Bases = 1 << 32;
pub const ELSEWHERE: Bases = 1 << 33;

/// Bounds the work on pointers that go around nested loops.
const MOST_PASSES: usize = 8;

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Usage {
    pub bases: Table<NodeId, Bases>,
    pub read: Bases,
    pub written: Bases,
    /// Something of a pointer to these may be kept, or seen.
    pub captured: Bases,
    /// What it does to hidden memory, and how it may fail to come back.
    pub traits: CallTraits,
}

impl Usage {
    /// Fails if that takes too long.
    pub fn find(&mut self, definition: &Definition) -> bool {
        let function = &definition.function;
        if !self.find_bases(definition) {
            return false;
        }
        (self.read, self.written, self.captured, self.traits) = Default::default();
        self.traits.set(CallTraits::MAY_NOT_RETURN, function.traits.contains(FunctionTraits::HAS_LOOPS));
        for block in function.blocks.iter().take_while(|it| !it.traits.contains(BlockTraits::UNREACHED)) {
            block.instructions().for_each(|n| self.add(definition, n));
        }
        true
    }

    fn find_bases(&mut self, Definition { function, cold, .. }: &Definition) -> bool {
        self.bases.reset(function.instructions(), 0);
        let leaves = (function.instructions()..function.nodes.count()).map(NodeId);
        self.bases.extend(leaves.map(|v| match function.nodes[v].op {
            Op::Argument if cold.origin(v).immediate < u32::BITS => 1 << cold.origin(v).immediate,
            Op::Global if function.nodes[v].traits.contains(Traits::UNCHANGING) => PRIVATE,
            _ => ELSEWHERE,
        }));
        for _ in 0..MOST_PASSES {
            let mut has_changed = false;
            for n in span(NodeId(0), function.instructions()) {
                let found = self.derive(function, n);
                has_changed |= std::mem::replace(&mut self.bases[n], found) != found;
            }
            if !has_changed || !function.traits.contains(FunctionTraits::HAS_LOOPS) {
                return true;
            }
        }
        false
    }

    #[inline]
    fn derive(&self, function: &Function, n: NodeId) -> Bases {
        let node = &function.nodes[n];
        let of = |slot| self.bases[function.operands[slot]];
        match node.op {
            Op::Alloca => PRIVATE,
            Op::Offset | Op::Index | Op::Gep => of(node.first),
            Op::Select => of(node.first + 1) | of(node.first + 2),
            Op::Phi => {
                let block = &function.blocks[node.block];
                let rows = function.incoming_of(block).iter().map(|&e| function.edges[e].row);
                rows.fold(0, |all, row| all | of(row + (n - block.first)))
            }
            _ => ELSEWHERE,
        }
    }

    #[inline]
    fn add(&mut self, definition: &Definition, n: NodeId) {
        let Definition { function, cold, .. } = definition;
        let node = &function.nodes[n];
        let operands = function.operands_of(node);
        let captured = match node.op {
            Op::Load => return self.read |= self.bases[operands[0]],
            Op::Lifetime => return self.written |= self.bases[operands[operands.len() - 1]],
            Op::Offset | Op::Index | Op::Gep => &operands[1..],
            Op::Select => &operands[..1],
            Op::Store => {
                self.written |= self.bases[operands[1]];
                &operands[..1]
            }
            Op::Fill => {
                let is_copy = cold.origin(n).opcode != Opcode::Memset;
                self.written |= self.bases[operands[0]];
                self.read |= if is_copy { self.bases[operands[1]] } else { 0 };
                &operands[1 + usize::from(is_copy)..]
            }
            Op::Assume => {
                self.traits |= CallTraits::WRITES_HIDDEN;
                operands
            }
            Op::Other | Op::Invoke | Op::Exit if !node.traits.contains(Traits::PURE) => {
                if let Some(call) = cold.call(n) {
                    return self.add_call(definition, node, call);
                }
                self.add_effects(match cold.origin(n).opcode {
                    Opcode::Return | Opcode::LandingPad => CallTraits::empty(),
                    Opcode::Resume => CallTraits::UNWINDS,
                    Opcode::ScopeDeclaration => CallTraits::READS_HIDDEN | CallTraits::WRITES_HIDDEN,
                    Opcode::Opaque | Opcode::Plain => CallTraits::EFFECTS,
                    // A volatile access may trap.
                    _ => CallTraits::ACCESSES | CallTraits::MAY_NOT_RETURN,
                });
                operands
            }
            _ => operands,
        };
        self.captured |= captured.iter().fold(0, |all, &v| all | self.bases[v]);
    }

    /// Adds what `effects` say, apart from what is done through arguments.
    fn add_effects(&mut self, effects: CallTraits) {
        self.read |= if effects.contains(CallTraits::READS_OTHER) { ELSEWHERE } else { 0 };
        self.written |= if effects.contains(CallTraits::WRITES_OTHER) { ELSEWHERE } else { 0 };
        self.traits |= effects & (CallTraits::READS_HIDDEN | CallTraits::WRITES_HIDDEN);
        self.traits |= effects & (CallTraits::UNWINDS | CallTraits::MAY_NOT_RETURN);
    }

    fn add_call(&mut self, definition: &Definition, node: &Node, call: &Call) {
        let Definition { function, cold, .. } = definition;
        let mut effects = call.effects;
        // Like a volatile load, a volatile copy shows its addresses to the outside.
        if call.has(CallTraits::SPECIAL | CallTraits::HIDDEN_EFFECT) {
            effects = lv_ir::Effects { traits: effects.traits | CallTraits::ACCESSES, ..Default::default() };
        }
        if node.op == Op::Invoke && catches_all(definition, node) {
            effects.traits -= CallTraits::UNWINDS;
        }
        self.add_effects(effects.traits);
        for (&v, k) in function.operands_of(node).iter().zip(0..) {
            let (bases, ty, is_callee) = (self.bases[v], function.nodes[v].ty, k + 1 == node.count);
            let has = |bits: u32| bits.checked_shr(k).unwrap_or(0) & 1 != 0;
            let may_point =
                ty == Type::POINTER || cold.layout(ty).is_some_and(|it| it.class == TypeClass::Opaque);
            if is_callee || !may_point {
                self.captured |= bases;
                continue;
            }
            let is_copied = call.by_value >> k.min(31) & 1 != 0;
            let is_read = effects.traits.contains(CallTraits::READS_ARGUMENTS)
                && !Passing::of(effects.passing, k).contains(Passing::UNREAD);
            let is_written = effects.traits.contains(CallTraits::WRITES_ARGUMENTS) && !has(effects.unwritten);
            let is_only_copied = is_copied && k < 31;
            self.read |= if is_read || is_copied { bases } else { 0 };
            self.written |= if is_written && !is_only_copied { bases } else { 0 };
            self.captured |= if has(effects.uncaptured) || is_only_copied { 0 } else { bases };
        }
    }
}

/// Whether the search for a handler ends at the landing pad of `invoke`, whatever is thrown.
fn catches_all(Definition { function, cold, .. }: &Definition, invoke: &Node) -> bool {
    let pad = &function.blocks[function.edges[function.blocks[invoke.block].first_edge + 1].to];
    let (landing, origin) = (&function.nodes[pad.first + pad.phis], cold.origin(pad.first + pad.phis));
    origin.opcode == Opcode::LandingPad
        && !origin.marks.contains(Marks::CLEANUP)
        && function.operands_of(landing).iter().any(|&clause| function.literal(clause) == Some(0))
}
