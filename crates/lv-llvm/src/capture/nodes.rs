//! Makes the nodes of a snapshot: instructions, and the values that they use.

use lv_ir::{AliasClass, BlockId, Detail, DetailId, Function, Node, NodeId, Op, SlotId, Traits, Type};

use super::instructions::{Meaning, meaning, only_if, opcode};
use super::raw::{self, Handle, Listing, Promise, RawBlock, RawInstruction, ValueKind, instruction, promise};
use super::{Handles, Names};

/// The details that every function has after the blank one.
const FIRST_DETAILS: [Detail; 3] = [Detail::range(0, 0), Detail::range(1, 1), Detail::range(1, 3)];
const ZERO: DetailId = DetailId(1);
const ONE: DetailId = DetailId(2);
const NOT_NULL: DetailId = DetailId(3);

pub struct Builder<'a> {
    pub listing: &'a Listing<'a>,
    pub function: &'a mut Function,
    pub handles: &'a mut Handles,
    /// The union of the instructions' flags.
    pub flags_seen: u32,
    traits_seen: Traits,
    names: &'a mut Names,
    keys: u32,
    null_is_valid: bool,
    /// Looking up a load's metadata misses the cache. Front ends that give each load an alias type put
    /// ranges only on bytes, so after the first such load the others are not asked.
    has_alias_types: bool,
}

fn leaf(op: Op, ty: Type, detail: DetailId) -> Node {
    Node { op, ty, detail, block: BlockId::NONE, ..Node::default() }
}

impl<'a> Builder<'a> {
    /// Numbers the instructions of the `unreached` blocks, which come last. Only there can an operand name
    /// an instruction that comes later.
    pub fn new(
        listing: &'a Listing<'a>,
        unreached: impl Iterator<Item = &'a RawBlock> + Clone,
        names: &'a mut Names,
        function: &'a mut Function,
        handles: &'a mut Handles,
    ) -> Self {
        // Most functions have fewer constants than instructions without a value.
        let expected = listing.instructions.len() + 16;
        names.values.reset(expected);
        names.keys.reset(0);
        names.index_paths.clear();
        names.leaves.clear();
        handles.values.clear();
        handles.blocks.clear();
        handles.successors.clear();
        function.clear();
        function.details.extend(FIRST_DETAILS);
        function.nodes.reserve(2 * expected);
        function.operands.reserve(listing.operands.len());
        names
            .leaves
            .extend([(leaf(Op::Literal, Type::BOOL, ZERO), 0), (leaf(Op::Literal, Type::BOOL, ONE), 0)]);
        let unreached = || unreached.clone().flat_map(|block| listing.instructions_of(block));
        for (raw, n) in unreached().zip((listing.instructions.len() - unreached().count()) as u32..) {
            names.values.get_or_insert(raw.handle, n);
        }
        let null_is_valid = listing.flags & raw::function::NULL_IS_VALID != 0;
        Self {
            listing,
            function,
            handles,
            flags_seen: 0,
            traits_seen: Traits::empty(),
            names,
            keys: 0,
            null_is_valid,
            has_alias_types: false,
        }
    }

    /// Puts the other values behind the instructions.
    pub fn finish(self) {
        // In flang's code, another thread may write what a `noalias` argument only reads.
        if self.traits_seen.contains(Traits::SYNCHRONIZES) {
            let arguments = self.names.leaves.iter_mut().filter(|leaf| leaf.0.op == Op::Argument);
            arguments.for_each(|leaf| leaf.0.traits -= Traits::UNCHANGING);
        }
        self.function.nodes.extend(self.names.leaves.iter().map(|leaf| leaf.0));
        self.handles.values.extend(self.names.leaves.drain(..).map(|leaf| leaf.1));
    }

    /// What orders the case `value` in its switch: its bits, or its node if it is wide.
    pub fn case_key(&self, value: NodeId) -> u64 {
        let node = &self.names.leaves[value.0 as usize - self.listing.instructions.len()].0;
        if node.op == Op::Literal { self.function.details[node.detail].low } else { value.0.into() }
    }

    #[inline]
    fn key(&mut self, handle: Handle) -> u32 {
        let number = self.names.keys.get_or_insert(handle, self.keys);
        self.keys += u32::from(number == self.keys);
        number
    }

    #[inline]
    fn type_of(&mut self, kind: u32, handle: Handle) -> Type {
        if kind < Type::FIRST_OTHER.0 { Type(kind) } else { Type::other(self.key(handle)) }
    }

    fn add_range(&mut self, low: u64, high: u64) -> DetailId {
        self.function.details.add(Detail::range(low, high))
    }

    /// `detail`, for a pointer of which so many low bits are zero.
    #[inline]
    fn aligned(&mut self, detail: DetailId, alignment: u32) -> DetailId {
        let details = &mut self.function.details;
        if alignment == 0 { detail } else { details.add(Detail { alignment, ..details[detail] }) }
    }

    /// `detail`, for the load or store `raw` with its alias class.
    #[inline]
    fn classed(&mut self, detail: DetailId, raw: &RawInstruction) -> DetailId {
        let (class, details) = (AliasClass(raw.key as u32), &mut self.function.details);
        if class == AliasClass::ANY { detail } else { details.add(Detail { class, ..details[detail] }) }
    }

    /// The range that `promised` gives a value that is no literal. A range of one value is left out: it
    /// would have the value replaced, which an argument or a call cannot be.
    #[inline]
    fn promised_range(&mut self, promised: Promise, kind: u32) -> DetailId {
        let not_null = promise::NON_NULL | if self.null_is_valid { 0 } else { promise::DEREFERENCEABLE };
        if kind == Type::POINTER.0 && promised.flags & not_null != 0 {
            NOT_NULL
        } else if kind <= Type::WIDEST.0
            && promised.flags & promise::HAS_RANGE != 0
            && promised.low < promised.high
        {
            self.add_range(promised.low, promised.high)
        } else {
            DetailId::BLANK
        }
    }

    /// The node of the operand `handle`.
    #[inline]
    pub fn value(&mut self, handle: Handle) -> NodeId {
        self.names.values.find(handle).map(NodeId).unwrap_or_else(|slot| self.add_leaf(slot, handle))
    }

    fn memory_traits(&self, op: Op, promised: Promise) -> Traits {
        // A coroutine's caller runs, and may write, while it is suspended.
        let is_exclusive = promised.flags & promise::NO_ALIAS != 0
            && self.listing.flags & raw::function::IS_PRESPLIT_COROUTINE == 0;
        let is_unchanging = promised.flags & promise::READ_ONLY != 0 && (is_exclusive || op == Op::Global);
        only_if(is_exclusive, Traits::IDENTIFIED) | only_if(is_unchanging, Traits::UNCHANGING)
    }

    fn add_leaf(&mut self, slot: usize, handle: Handle) -> NodeId {
        // SAFETY: every handle that gets here is an operand in the listing.
        let raw = unsafe { raw::read_value(handle, self.listing.pointer_bits) };
        let (op, range) = match raw.kind {
            ValueKind::Integer if raw.type_kind == 1 => {
                return self.truth(raw.promised.low != 0);
            }
            ValueKind::Integer if raw.type_kind > Type::WIDEST.0 => (Op::WideLiteral, DetailId::BLANK),
            ValueKind::Integer => (Op::Literal, self.add_range(raw.promised.low, raw.promised.low)),
            ValueKind::Null if raw.type_kind == Type::POINTER.0 => (Op::Literal, ZERO),
            ValueKind::Undef => (Op::Undef, DetailId::BLANK),
            ValueKind::Poison => (Op::Poison, DetailId::BLANK),
            ValueKind::Argument => (Op::Argument, self.promised_range(raw.promised, raw.type_kind)),
            ValueKind::Variable => (Op::Global, self.promised_range(raw.promised, raw.type_kind)),
            ValueKind::Other if raw.promised.flags & promise::HAS_RANGE != 0 => {
                (Op::Foreign, self.add_range(raw.promised.low, raw.promised.low))
            }
            ValueKind::Null | ValueKind::Other => {
                (Op::Foreign, self.promised_range(raw.promised, raw.type_kind))
            }
        };
        let (number, ty) = (
            (self.listing.instructions.len() + self.names.leaves.len()) as u32,
            self.type_of(raw.type_kind, raw.ty),
        );
        let traits = self.memory_traits(op, raw.promised);
        let detail = self.aligned(range, raw.promised.alignment);
        self.names.leaves.push((Node { traits, ..leaf(op, ty, detail) }, handle));
        self.names.values.insert(slot, handle, number);
        NodeId(number)
    }

    /// The literal false or true.
    #[inline]
    fn truth(&self, value: bool) -> NodeId {
        NodeId(self.listing.instructions.len() as u32 + u32::from(value))
    }

    #[inline(always)]
    fn add_node(
        &mut self,
        raw: &RawInstruction,
        block: BlockId,
        meaning: Meaning,
        detail: DetailId,
        operands: &[Handle],
    ) {
        let first = self.function.operands.len();
        let is_opaque = matches!(meaning.op, Op::Other | Op::Invoke | Op::Exit | Op::Alloca | Op::Lifetime)
            && !meaning.traits.contains(Traits::MERGEABLE);
        for &handle in operands {
            let operand = self.names.values.find(handle).map(NodeId).unwrap_or_else(|slot| {
                // Of an opaque instruction's operands only instructions and arguments matter. False stands
                // for every constant, which spares a visit to it.
                let matters = !is_opaque || self.listing.arguments.contains(&handle);
                if matters { self.add_leaf(slot, handle) } else { self.truth(false) }
            });
            self.function.operands.push(operand);
        }
        if meaning.traits.contains(Traits::MIRRORED) {
            self.function.operands.swap(first, first + 1);
        }
        self.flags_seen |= raw.flags;
        let ty = self.type_of(raw.type_kind, raw.ty);
        let Meaning { op, traits, key } = meaning;
        self.traits_seen |= traits;
        if ty != Type::VOID {
            self.names.values.get_or_insert(raw.handle, self.function.nodes.len() as u32);
        }
        self.handles.values.push(raw.handle);
        self.function.nodes.push(Node {
            op,
            traits,
            ty,
            key,
            first: SlotId(first as u32),
            count: operands.len() as u32,
            block,
            detail,
        });
    }

    /// The meaning and the detail of a call or an invoke.
    #[inline]
    fn read_call(&mut self, raw: &RawInstruction) -> (Meaning, DetailId) {
        assert!(raw.opcode == opcode::CALL || raw.opcode == opcode::INVOKE);
        let callee = self.listing.operands_of(raw).last().copied().unwrap_or_default();
        // SAFETY: it is a call, whose last operand is its callee.
        let kind = unsafe { self.names.calls.kind_of(raw, callee, self.listing.in_full) };
        self.function.traits |= kind.caller_traits;
        let mut meaning = Meaning { op: kind.op, traits: kind.traits, key: kind.passing };
        // A coroutine may resume on another thread, where a call that reads no memory answers differently.
        if self.listing.flags & raw::function::IS_PRESPLIT_COROUTINE != 0 && kind.op == Op::Other {
            meaning.traits &= !Traits::MERGEABLE;
        }
        if meaning.traits.contains(Traits::MERGEABLE) {
            // A calling convention has ten bits, and the low byte keeps calls apart from other opcodes.
            let key = self.key(kind.key);
            meaning.key = key << 18 | raw.detail << 8 | opcode::CALL;
            if key >= 1 << 14 {
                (meaning.op, meaning.traits) =
                    (Op::Other, meaning.traits & (Traits::REMOVABLE | Traits::UNIQUE));
            }
        }
        (meaning, self.promised_range(kind.promised, raw.type_kind))
    }

    /// Tells apart the instructions of one opcode that differ in more than their operands.
    fn add_key(&mut self, raw: &RawInstruction, meaning: &mut Meaning) {
        let key = match raw.index_path() {
            Some(path) => {
                let fresh = self.names.index_paths.len() as u32;
                *self.names.index_paths.entry(path.to_vec()).or_insert(fresh)
            }
            None => self.key(raw.key),
        };
        meaning.key |= key << 8;
        if key >= 1 << 24 {
            meaning.traits = Traits::REMOVABLE;
        }
    }

    /// The meaning, the detail and the operands of an instruction that is no terminator.
    #[inline(always)]
    fn read_instruction(&mut self, raw: &RawInstruction) -> (Meaning, DetailId, &'a [Handle]) {
        let mut operands = self.listing.operands_of(raw);
        if raw.opcode == opcode::CALL {
            let (mut meaning, detail) = self.read_call(raw);
            meaning.traits &= !Traits::CANNOT_UNWIND;
            meaning.traits |= only_if(raw.has(instruction::DECLARES_NOTHING), Traits::REMOVABLE);
            if meaning.op != Op::Other {
                operands = &operands[..operands.len() - 1];
            }
            self.function.assumes += u32::from(meaning.op == Op::Assume);
            return (meaning, detail, operands);
        }
        let mut meaning = meaning(raw);
        let mut detail = DetailId::BLANK;
        match meaning.op {
            Op::Gep => meaning.key = self.key(raw.key),
            Op::Load | Op::Extract if raw.has(instruction::READS_CONSTANT) => {
                detail = raw.constant().map_or(detail, |bits| self.add_range(bits, bits));
            }
            Op::Load
                if raw.has(instruction::HAS_METADATA) && (!self.has_alias_types || raw.type_kind == 8) =>
            {
                // SAFETY: it is a load.
                let promised = unsafe { raw.load_promise() };
                self.has_alias_types |= promised.flags & promise::HAS_ALIAS_TYPE != 0;
                detail = self.promised_range(promised, raw.type_kind);
                detail = self.classed(detail, raw);
            }
            Op::Load | Op::Store => detail = self.classed(detail, raw),
            Op::Alloca => {
                let is_not_null = raw.type_kind == Type::POINTER.0 && !self.null_is_valid;
                detail = self.aligned(if is_not_null { NOT_NULL } else { DetailId::BLANK }, raw.detail);
            }
            Op::Phi => {
                self.function.phis += 1;
                operands = &[];
            }
            Op::Other if raw.opcode == opcode::SHUFFLE || raw.has(instruction::HAS_INDEX_PATH) => {
                self.add_key(raw, &mut meaning);
            }
            _ => {}
        }
        (meaning, detail, operands)
    }

    #[inline(always)]
    pub fn add_instruction(&mut self, raw: &RawInstruction, block: BlockId) {
        let (meaning, detail, operands) = self.read_instruction(raw);
        self.add_node(raw, block, meaning, detail, operands);
    }

    #[inline]
    pub fn add_terminator(&mut self, raw: &RawInstruction, block: BlockId, successors: usize) {
        let mut operands = self.listing.operands_of(raw);
        let (mut detail, mut key) = (DetailId::BLANK, 0);
        let (op, traits) = match raw.opcode {
            opcode::BRANCH => (if successors == 1 { Op::Jump } else { Op::Branch }, Traits::empty()),
            opcode::SWITCH => {
                operands = &operands[..1];
                (Op::Switch, Traits::empty())
            }
            opcode::INVOKE => {
                let call;
                (call, detail) = self.read_call(raw);
                key = only_if(call.traits.contains(Traits::DESCRIBED), call.key);
                let catches_faults = self.listing.flags & raw::function::CATCHES_FAULTS != 0;
                (
                    Op::Invoke,
                    call.traits
                        & (Traits::CLOBBERS
                            | Traits::SYNCHRONIZES
                            | Traits::UNIQUE
                            | Traits::DESCRIBED
                            | only_if(!catches_faults, Traits::CANNOT_UNWIND)),
                )
            }
            opcode::UNREACHABLE => (Op::Unreachable, Traits::empty()),
            opcode::RESUME => (Op::Exit, Traits::CLOBBERS | Traits::UNWINDS_ON),
            _ => (Op::Exit, Traits::CLOBBERS),
        };
        self.add_node(raw, block, Meaning { op, traits, key }, detail, operands);
    }
}
