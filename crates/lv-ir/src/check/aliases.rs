//! Which bytes an access touches, and what else can reach them.

use crate::{
    AliasClass, BlockId, BlockTraits, Function, FunctionTraits, Node, NodeId, Op, Passing, Table, Traits,
    Type,
};

/// A pointer without its GEPs.
#[derive(Clone, Copy, Debug)]
struct Address {
    /// What is left without all of them.
    object: NodeId,
    /// What is left without the last ones that add constants, and their sum.
    base: NodeId,
    offset: i64,
}

/// For an object: the first instructions after which other pointers than its own GEPs may reach it, or `NONE`.
#[derive(Clone, Copy, Debug)]
struct Exposure {
    to_reads: NodeId,
    to_writes: NodeId,
    /// Whether any instruction may read it through those GEPs.
    is_read: bool,
}

#[derive(Debug, Default)]
pub struct Tables {
    /// One for each GEP that can run.
    addresses: Table<NodeId, Address>,
    exposures: Table<NodeId, Exposure>,
}

/// A run of bytes.
#[derive(Clone, Copy)]
pub struct Bytes {
    pub object: NodeId,
    pub base: NodeId,
    pub offset: i64,
    /// How many, or 0 if that is unknown.
    pub size: u32,
    pub class: AliasClass,
}

impl Bytes {
    /// How far into these bytes `other` starts, if that is known.
    pub fn distance_to(self, other: Self) -> Option<i64> {
        (self.base == other.base).then_some(other.offset - self.offset)
    }

    pub fn start_with(self, other: Self) -> bool {
        self.distance_to(other) == Some(0)
    }

    /// How many of these come before `part`, if it is sure to lie within them.
    pub fn before(self, part: Self) -> Option<u32> {
        let spare = self.size.checked_sub(part.size).filter(|_| part.size != 0)?;
        u32::try_from(self.distance_to(part)?).ok().filter(|&skipped| skipped <= spare)
    }

    pub fn part(self, skipped: u32, size: u32) -> Self {
        Self { offset: self.offset + i64::from(skipped), size, ..self }
    }
}

/// The pointers of one function.
pub struct Aliases<'a> {
    function: &'a Function,
    tables: &'a mut Tables,
}

impl<'a> Aliases<'a> {
    pub fn new(function: &'a Function, tables: &'a mut Tables) -> Self {
        tables
            .addresses
            .reset(function.instructions(), Address { object: NodeId(0), base: NodeId(0), offset: 0 });
        let hidden = Exposure { to_reads: NodeId::NONE, to_writes: NodeId::NONE, is_read: false };
        tables.exposures.reset(function.nodes.count(), hidden);
        let mut aliases = Self { function, tables };
        for block in function.blocks.iter().filter(|block| !block.traits.contains(BlockTraits::UNREACHED)) {
            let nodes = function.nodes.run(block.first, block.terminator - block.first + 1);
            nodes.iter().zip(block.instructions()).for_each(|(node, n)| aliases.note(n, node));
            if function.phis != 0 {
                for &argument in function.edges_of(block).iter().flat_map(|edge| function.row_of(edge)) {
                    aliases.expose(argument, block.terminator, Passing::empty());
                }
            }
        }
        aliases
    }

    #[inline]
    fn address(&self, v: NodeId) -> Address {
        let is_derived = self.function.nodes[v].op.is_gep();
        if is_derived { self.tables.addresses[v] } else { Address { object: v, base: v, offset: 0 } }
    }

    #[inline]
    fn note(&mut self, n: NodeId, node: &Node) {
        let operand = |k: u32| self.function.operands[node.first + k];
        let only_read = Passing::UNSHOWN | Passing::UNESCAPED;
        match node.op {
            Op::Load => self.expose(operand(0), n, only_read),
            Op::Store => self.expose(operand(0), n, Passing::empty()),
            Op::Fill => self.expose(operand(1), n, only_read),
            Op::Offset if node.ty == Type::POINTER => {
                let from = self.address(operand(0));
                self.tables.addresses[n] =
                    Address { offset: from.offset + i64::from(node.key as i32), ..from };
            }
            Op::Offset | Op::Index | Op::Gep => {
                self.tables.addresses[n] =
                    Address { object: self.address(operand(0)).object, base: n, offset: 0 };
            }
            // What a comparison or `llvm.is.constant` learns of an address gives no right to touch memory.
            op if op == Op::Lifetime || op.is_arithmetic() => {}
            _ => {
                for (&v, k) in self.function.operands_of(node).iter().zip(0..) {
                    self.expose(v, n, promised(node, k));
                }
            }
        }
    }

    /// Notes that instruction `n` may do anything with `v` but what it has `promised`.
    #[inline]
    fn expose(&mut self, v: NodeId, n: NodeId, promised: Passing) {
        let object = self.address(v).object;
        let exposure = &mut self.tables.exposures[object];
        exposure.is_read |= !promised.contains(Passing::UNREAD);
        if !promised.contains(Passing::UNSHOWN) {
            exposure.to_reads = exposure.to_reads.min(n);
        }
        if !promised.contains(Passing::UNESCAPED) {
            exposure.to_writes = exposure.to_writes.min(n);
        }
    }

    /// The bytes that a load reads, or that a store, a fill or a lifetime marker writes.
    #[inline]
    pub fn target(&self, node: &Node) -> Bytes {
        self.bytes(node, if node.op == Op::Fill { 0 } else { node.count - 1 })
    }

    /// The bytes that a copy reads.
    pub fn source(&self, copy: &Node) -> Bytes {
        self.bytes(copy, 1)
    }

    #[inline]
    fn bytes(&self, node: &Node, k: u32) -> Bytes {
        let function = self.function;
        let Address { object, base, offset } = self.address(function.operands[node.first + k]);
        let (size, class) = match node.op {
            Op::Load | Op::Store => (node.key, function.details[node.detail].class),
            Op::Fill => {
                let length = function.literal(function.operands[node.first + 2]);
                (length.and_then(|length| i32::try_from(length).ok()).unwrap_or(0) as u32, AliasClass::ANY)
            }
            _ => (0, AliasClass::ANY),
        };
        Bytes { object, base, offset, size, class }
    }

    /// Whether anything in the function may read the identified `object`, or lets something else do so.
    pub fn is_read(&self, object: NodeId) -> bool {
        let exposure = self.tables.exposures[object];
        exposure.is_read || exposure.to_reads.is_some()
    }

    /// Whether `object` is identified, and still unexposed whenever `v` is computed or runs.
    fn is_hidden_from(&self, object: NodeId, exposure: NodeId, v: NodeId) -> bool {
        let block = self.function.nodes[v].block;
        let may_repeat = block != BlockId::ENTRY && self.function.traits.contains(FunctionTraits::HAS_LOOPS);
        self.function.nodes[object].traits.contains(Traits::IDENTIFIED)
            && (block.is_none() || exposure.is_none() || (v < exposure && !may_repeat))
    }

    /// Whether a write through the object `written` leaves alone what is read through the object `read`.
    fn are_separate(&self, read: NodeId, written: NodeId) -> bool {
        let ([a, b], exposures) = ([read, written].map(|v| &self.function.nodes[v]), &self.tables.exposures);
        let are_distinct = match (a.op, b.op) {
            (Op::Global, Op::Global) => true,
            (Op::Alloca, other) | (other, Op::Alloca) => {
                matches!(other, Op::Alloca | Op::Global | Op::Argument)
            }
            (Op::Argument | Op::Global, Op::Argument | Op::Global) => {
                (a.traits | b.traits).contains(Traits::IDENTIFIED)
            }
            _ => false,
        };
        read != written
            && (are_distinct
                || self.is_hidden_from(read, exposures[read].to_writes, written)
                || self.is_hidden_from(written, exposures[written].to_reads, read))
    }

    /// Whether writing `written` leaves `read` as it is.
    #[inline]
    pub fn are_apart(&self, read: Bytes, written: Bytes) -> bool {
        match read.distance_to(written) {
            // Pointers may have 32 bits, so each run must end before the other starts on that circle.
            Some(distance) => {
                let (ahead, behind) = (distance as u32, (distance as u32).wrapping_neg());
                read.size != 0 && written.size != 0 && ahead >= read.size && behind >= written.size
            }
            None => {
                (read.class.excludes(written.class) && read.object != written.object)
                    || self.are_separate(read.object, written.object)
            }
        }
    }

    /// Whether the opaque instruction `n` cannot write `object`.
    pub fn cannot_write(&self, n: NodeId, object: NodeId) -> bool {
        let exposure = self.tables.exposures[object].to_writes;
        self.cannot_reach(n, object, exposure, Passing::UNWRITTEN, |other| self.are_separate(object, other))
    }

    /// Whether the opaque instruction `n` cannot read `object`.
    pub fn cannot_read(&self, n: NodeId, object: NodeId) -> bool {
        let exposure = self.tables.exposures[object].to_reads;
        self.cannot_reach(n, object, exposure, Passing::UNREAD, |other| self.are_separate(other, object))
    }

    fn cannot_reach(
        &self,
        n: NodeId,
        object: NodeId,
        exposure: NodeId,
        promise: Passing,
        is_separate: impl Fn(NodeId) -> bool,
    ) -> bool {
        let node = &self.function.nodes[n];
        // Other threads may have a `noalias` argument too.
        let is_shared =
            node.traits.contains(Traits::SYNCHRONIZES) && self.function.nodes[object].op == Op::Argument;
        let arguments = node.count - u32::from(node.traits.contains(Traits::DESCRIBED));
        let mut arguments = self.function.operands.run(node.first, arguments).iter().zip(0..);
        !is_shared
            && (node.traits.contains(Traits::CONFINED) || self.is_hidden_from(object, exposure, n))
            && arguments
                .all(|(&v, k)| promised(node, k).contains(promise) || is_separate(self.address(v).object))
    }
}

/// What instruction `node` promises about its operand `k`.
#[inline]
fn promised(node: &Node, k: u32) -> Passing {
    if node.traits.contains(Traits::DESCRIBED) { Passing::of(node.key, k) } else { Passing::empty() }
}
