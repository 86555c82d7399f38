//! Makes the nodes of a snapshot: instructions, and the values that they use.

use lv_ir::records::{Node, Range, traits, ty};
use lv_ir::{Function, NONE, op};

use super::instructions::{Meaning, meaning, opcode};
use super::raw::{self, Handle, Listing, Promise, RawBlock, RawInstruction, ValueKind, instruction, promise};
use super::{Handles, Names};

/// The ranges that every function starts with.
const FIRST_RANGES: [Range; 3] =
    [Range { low: 0, high: 0 }, Range { low: 1, high: 1 }, Range { low: 1, high: 3 }];
const ZERO: u32 = 0;
const ONE: u32 = 1;
const NOT_NULL: u32 = 2;

pub struct Builder<'a> {
    pub listing: &'a Listing<'a>,
    pub function: &'a mut Function,
    pub handles: &'a mut Handles,
    /// The union of the instructions' flags.
    pub flags_seen: u32,
    names: &'a mut Names,
    keys: u32,
    null_is_valid: bool,
    /// Looking up a load's metadata misses the cache. Front ends that give each load an alias type put
    /// ranges only on bytes, so after the first such load the others are not asked.
    has_alias_types: bool,
}

fn leaf(op: u32, ty: u32, range: u32) -> Node {
    Node { op, ty, range, block: NONE, ..Node::default() }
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
        function.ranges.extend(FIRST_RANGES);
        function.nodes.reserve(2 * expected);
        function.operands.reserve(listing.operands.len());
        names.leaves.extend([(leaf(op::LITERAL, 1, ZERO), 0), (leaf(op::LITERAL, 1, ONE), 0)]);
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
            names,
            keys: 0,
            null_is_valid,
            has_alias_types: false,
        }
    }

    /// Puts the other values behind the instructions.
    pub fn finish(self) {
        self.function.nodes.extend(self.names.leaves.iter().map(|leaf| leaf.0));
        self.handles.values.extend(self.names.leaves.drain(..).map(|leaf| leaf.1));
    }

    /// What orders the case `value` in its switch: its bits, or its node if it is wide.
    pub fn case_key(&self, value: u32) -> u64 {
        let node = &self.names.leaves[value as usize - self.listing.instructions.len()].0;
        if node.op == op::LITERAL { self.function.ranges[node.range as usize].low } else { value.into() }
    }

    #[inline]
    fn key(&mut self, handle: Handle) -> u32 {
        let number = self.names.keys.get_or_insert(handle, self.keys);
        self.keys += u32::from(number == self.keys);
        number
    }

    #[inline]
    fn type_number(&mut self, kind: u32, handle: Handle) -> u32 {
        if kind < ty::FIRST_OTHER { kind } else { ty::FIRST_OTHER + self.key(handle) }
    }

    fn add_range(&mut self, low: u64, high: u64) -> u32 {
        self.function.ranges.push(Range { low, high });
        self.function.ranges.len() as u32 - 1
    }

    /// The range that `promised` gives a value that is no literal. A range of one value is left out: it
    /// would have the value replaced, which an argument or a call cannot be.
    #[inline]
    fn promised_range(&mut self, promised: Promise, kind: u32) -> u32 {
        let not_null = promise::NON_NULL | if self.null_is_valid { 0 } else { promise::DEREFERENCEABLE };
        if kind == ty::POINTER && promised.flags & not_null != 0 {
            NOT_NULL
        } else if kind <= ty::WIDEST
            && promised.flags & promise::HAS_RANGE != 0
            && promised.low < promised.high
        {
            self.add_range(promised.low, promised.high)
        } else {
            NONE
        }
    }

    /// The node of the operand `handle`.
    #[inline]
    pub fn value(&mut self, handle: Handle) -> u32 {
        self.names.values.find(handle).unwrap_or_else(|slot| self.add_leaf(slot, handle))
    }

    fn memory_traits(&self, op: u32, promised: Promise) -> u32 {
        // A coroutine's caller runs, and may write, while it is suspended.
        let is_exclusive = promised.flags & promise::NO_ALIAS != 0
            && self.listing.flags & raw::function::IS_PRESPLIT_COROUTINE == 0;
        let is_unchanging = promised.flags & promise::READ_ONLY != 0 && (is_exclusive || op == op::GLOBAL);
        (if is_exclusive { traits::IDENTIFIED } else { 0 })
            | if is_unchanging { traits::UNCHANGING } else { 0 }
    }

    fn add_leaf(&mut self, slot: usize, handle: Handle) -> u32 {
        // SAFETY: every handle that gets here is an operand in the listing.
        let raw = unsafe { raw::read_value(handle, self.listing.pointer_bits) };
        let (op, range) = match raw.kind {
            ValueKind::Integer if raw.type_kind == 1 => {
                return self.listing.instructions.len() as u32 + raw.promised.low as u32;
            }
            ValueKind::Integer if raw.type_kind > ty::WIDEST => (op::WIDE_LITERAL, NONE),
            ValueKind::Integer => (op::LITERAL, self.add_range(raw.promised.low, raw.promised.low)),
            ValueKind::Null if raw.type_kind == ty::POINTER => (op::LITERAL, ZERO),
            ValueKind::Undef => (op::UNDEF, NONE),
            ValueKind::Poison => (op::POISON, NONE),
            ValueKind::Argument => (op::ARGUMENT, self.promised_range(raw.promised, raw.type_kind)),
            ValueKind::Variable => (op::GLOBAL, self.promised_range(raw.promised, raw.type_kind)),
            ValueKind::Other if raw.promised.flags & promise::HAS_RANGE != 0 => {
                (op::FOREIGN, self.add_range(raw.promised.low, raw.promised.low))
            }
            ValueKind::Null | ValueKind::Other => {
                (op::FOREIGN, self.promised_range(raw.promised, raw.type_kind))
            }
        };
        let (number, ty) = (
            (self.listing.instructions.len() + self.names.leaves.len()) as u32,
            self.type_number(raw.type_kind, raw.ty),
        );
        let traits = self.memory_traits(op, raw.promised);
        self.names
            .leaves
            .push((Node { traits, detail: raw.promised.alignment, ..leaf(op, ty, range) }, handle));
        self.names.values.insert(slot, handle, number);
        number
    }

    #[inline(always)]
    fn add_node(
        &mut self,
        raw: &RawInstruction,
        block: u32,
        meaning: Meaning,
        range: u32,
        operands: &[Handle],
    ) {
        let first = self.function.operands.len();
        let is_opaque = matches!(meaning.op, op::OTHER | op::INVOKE | op::EXIT | op::ALLOCA | op::LIFETIME)
            && meaning.traits & traits::MERGEABLE == 0;
        for &handle in operands {
            let operand = self.names.values.find(handle).unwrap_or_else(|slot| {
                // Of an opaque instruction's operands only instructions and arguments matter. False stands
                // for every constant, which spares a visit to it.
                let matters = !is_opaque || self.listing.arguments.contains(&handle);
                if matters { self.add_leaf(slot, handle) } else { self.listing.instructions.len() as u32 }
            });
            self.function.operands.push(operand);
        }
        if meaning.traits & traits::MIRRORED != 0 {
            self.function.operands.swap(first, first + 1);
        }
        self.flags_seen |= raw.flags;
        let ty = self.type_number(raw.type_kind, raw.ty);
        let Meaning { op, traits, detail } = meaning;
        if ty != ty::VOID {
            self.names.values.get_or_insert(raw.handle, self.function.nodes.len() as u32);
        }
        self.handles.values.push(raw.handle);
        self.function.nodes.push(Node {
            op,
            traits,
            ty,
            detail,
            first: first as u32,
            count: operands.len() as u32,
            block,
            range,
        });
    }

    /// The meaning and the range of a call or an invoke.
    #[inline]
    fn read_call(&mut self, raw: &RawInstruction) -> (Meaning, u32) {
        assert!(raw.opcode == opcode::CALL || raw.opcode == opcode::INVOKE);
        let callee = self.listing.operands_of(raw).last().copied().unwrap_or_default();
        // SAFETY: it is a call, whose last operand is its callee.
        let kind = unsafe { self.names.calls.kind_of(raw, callee) };
        let mut meaning = Meaning { op: kind.op, traits: kind.traits, detail: 0 };
        // A coroutine may resume on another thread, where a call that reads no memory answers differently.
        if self.listing.flags & raw::function::IS_PRESPLIT_COROUTINE != 0 && kind.op == op::OTHER {
            meaning.traits &= !traits::MERGEABLE;
        }
        if meaning.traits & traits::MERGEABLE != 0 {
            // A calling convention has ten bits, and the low byte keeps calls apart from other opcodes.
            let key = self.key(kind.key);
            meaning.detail = key << 18 | raw.detail << 8 | opcode::CALL;
            if key >= 1 << 14 {
                (meaning.op, meaning.traits) = (op::OTHER, meaning.traits & traits::REMOVABLE);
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
        meaning.detail |= key << 8;
        if key >= 1 << 24 {
            meaning.traits = traits::REMOVABLE;
        }
    }

    /// The meaning, the range and the operands of an instruction that is no terminator.
    #[inline(always)]
    fn read_instruction(&mut self, raw: &RawInstruction) -> (Meaning, u32, &'a [Handle]) {
        let mut operands = self.listing.operands_of(raw);
        if raw.opcode == opcode::CALL {
            let (mut meaning, range) = self.read_call(raw);
            meaning.traits &= !traits::CANNOT_UNWIND;
            if meaning.op != op::OTHER {
                operands = &operands[..operands.len() - 1];
            }
            self.function.assumes += u32::from(meaning.op == op::ASSUME);
            return (meaning, range, operands);
        }
        let mut meaning = meaning(raw, self.null_is_valid);
        let mut range = NONE;
        match meaning.op {
            op::GEP => {
                meaning.detail = self.key(raw.key);
                if meaning.traits & traits::FIXED_OFFSET != 0 {
                    range = self.add_range(raw.detail.into(), raw.detail.into());
                }
            }
            op::LOAD if raw.has(instruction::READS_CONSTANT) => {
                // SAFETY: it is a load.
                let bits = unsafe { raw.load_promise() }.low;
                range = self.add_range(bits, bits);
            }
            op::LOAD
                if raw.has(instruction::HAS_METADATA) && (!self.has_alias_types || raw.type_kind == 8) =>
            {
                // SAFETY: it is a load.
                let promised = unsafe { raw.load_promise() };
                self.has_alias_types |= promised.flags & promise::HAS_ALIAS_TYPE != 0;
                range = self.promised_range(promised, raw.type_kind);
            }
            op::ALLOCA if raw.type_kind == ty::POINTER && !self.null_is_valid => range = NOT_NULL,
            op::PHI => {
                self.function.phis += 1;
                operands = &[];
            }
            op::OTHER if raw.opcode == opcode::SHUFFLE || raw.has(instruction::HAS_INDEX_PATH) => {
                self.add_key(raw, &mut meaning);
            }
            _ => {}
        }
        (meaning, range, operands)
    }

    #[inline(always)]
    pub fn add_instruction(&mut self, raw: &RawInstruction, block: u32) {
        let (meaning, range, operands) = self.read_instruction(raw);
        self.add_node(raw, block, meaning, range, operands);
    }

    #[inline]
    pub fn add_terminator(&mut self, raw: &RawInstruction, block: u32, successors: usize) {
        let mut operands = self.listing.operands_of(raw);
        let mut range = NONE;
        let (op, traits) = match raw.opcode {
            opcode::BRANCH => (if successors == 1 { op::JUMP } else { op::BRANCH }, 0),
            opcode::SWITCH => {
                operands = &operands[..1];
                (op::SWITCH, 0)
            }
            opcode::INVOKE => {
                let call;
                (call, range) = self.read_call(raw);
                let catches_faults = self.listing.flags & raw::function::CATCHES_FAULTS != 0;
                (
                    op::INVOKE,
                    call.traits & (traits::CLOBBERS | if catches_faults { 0 } else { traits::CANNOT_UNWIND }),
                )
            }
            opcode::UNREACHABLE => (op::UNREACHABLE, 0),
            _ => (op::EXIT, traits::CLOBBERS),
        };
        self.add_node(raw, block, Meaning { op, traits, detail: 0 }, range, operands);
    }
}
