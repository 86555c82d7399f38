//! Whether a witness gives the bytes of its access on every path, and whether a write is read on none.

use super::aliases::{self, Aliases, Bytes};
use crate::rejection::{Rejection, require};
use crate::{
    Access, AliasClass, BlockId, BlockTraits, Function, FunctionTraits, Node, NodeId, Op, Table, Traits, Type,
};

#[derive(Debug, Default)]
pub struct Tables {
    aliases: aliases::Tables,
    search: Search,
}

/// A depth-first search through blocks.
#[derive(Debug, Default)]
struct Search {
    /// For each block, the number of the last search that found it.
    found: Table<BlockId, u32>,
    number: u32,
    pending: Vec<BlockId>,
}

impl Search {
    fn start(&mut self) {
        self.number += 1;
        self.pending.clear();
    }

    fn add(&mut self, b: BlockId) {
        if std::mem::replace(&mut self.found[b], self.number) != self.number {
            self.pending.push(b);
        }
    }
}

pub fn check(function: &Function, accesses: &[Access], tables: &mut Tables) -> Result<(), Rejection> {
    let in_range = accesses.last().is_none_or(|last| last.node.0 < function.instructions());
    require(in_range && accesses.is_sorted_by(|a, b| a.node < b.node), Rejection::OutOfRange)?;
    let is_free = !function.traits.intersects(FunctionTraits::FIXED_FLOW | FunctionTraits::KEEP_ACCESSES);
    tables.search.found.reset(function.blocks.count(), 0);
    tables.search.number = 0;
    let aliases = Aliases::new(function, &mut tables.aliases);
    let mut prover = Prover { function, aliases, search: &mut tables.search };
    accesses.iter().try_for_each(|&access| {
        let (n, node) = (access.node, &function.nodes[access.node]);
        let runs = !function.blocks[node.block].traits.contains(BlockTraits::UNREACHED);
        let is_access = matches!(node.op, Op::Load | Op::Store | Op::Fill);
        require(is_free && runs && is_access && access.witness <= n, Rejection::WrongReason(n))?;
        if access.witness == n {
            require(node.op != Op::Load && prover.is_dead(n), Rejection::Observed(n))
        } else if prover.is_copy(&function.nodes[access.witness]) {
            prover.check_copies(access)
        } else {
            prover.check_value(access)
        }
    })
}

/// Whether a value of `ty` is an integer that fills so many bytes.
fn fills(ty: Type, size: u32) -> bool {
    ty.is_integer() && u64::from(ty.width()) == 8 * u64::from(size)
}

struct Prover<'a> {
    function: &'a Function,
    aliases: Aliases<'a>,
    search: &'a mut Search,
}

impl Prover<'_> {
    fn operand(&self, node: &Node, k: u32) -> NodeId {
        self.function.operands[node.first + k]
    }

    fn operand_type(&self, node: &Node, k: u32) -> Type {
        self.function.nodes[self.operand(node, k)].ty
    }

    fn is_copy(&self, node: &Node) -> bool {
        node.op == Op::Fill && !self.operand_type(node, 1).is_integer()
    }

    /// The bytes whose contents a witness must give.
    fn wanted_by(&self, node: &Node) -> Bytes {
        match node.op {
            Op::Load => self.aliases.target(node),
            _ if self.is_copy(node) => self.aliases.source(node),
            // A write may change the type of its bytes, so writes of any type may have come before it.
            _ => Bytes { class: AliasClass::ANY, ..self.aliases.target(node) },
        }
    }

    /// For a witness that is a load, a store or a `memset`.
    fn check_value(&mut self, Access { node: n, witness, skipped }: Access) -> Result<(), Rejection> {
        let (node, earlier) = (&self.function.nodes[n], &self.function.nodes[witness]);
        require(matches!(earlier.op, Op::Load | Op::Store | Op::Fill), Rejection::NotSupplied(n))?;
        let (wanted, held) = (self.wanted_by(node), self.aliases.target(earlier));
        let is_placed = held.distance_to(wanted) == Some(skipped.into());
        require(is_placed && self.supplies(witness, held, node, wanted), Rejection::NotSupplied(n))?;
        require(self.last_write(n, wanted, witness, false) == Some(witness), Rejection::Clobbered(n))
    }

    /// Whether `witness`, which left `held`, tells all that `node` finds at `wanted`.
    fn supplies(&self, witness: NodeId, held: Bytes, node: &Node, wanted: Bytes) -> bool {
        let (function, earlier) = (self.function, &self.function.nodes[witness]);
        let value = match earlier.op {
            Op::Load => witness,
            op => self.operand(earlier, (op == Op::Fill).into()),
        };
        let (ty, covers) = (function.nodes[value].ty, held.before(wanted).is_some());
        // One byte, over and over.
        let splat = function.literal(value).filter(|&byte| earlier.op == Op::Fill && covers && byte <= 0xFF);
        let is_whole_as = |own: Type| earlier.op != Op::Fill && held.start_with(wanted) && own == ty;
        let is_stored = earlier.op == Op::Store && covers;
        if node.op == Op::Load {
            let is_integer = fills(node.ty, wanted.size);
            return is_whole_as(node.ty)
                || (is_stored && is_integer && fills(ty, held.size))
                || splat.is_some_and(|byte| is_integer || (node.ty == Type::POINTER && byte == 0));
        }
        if self.is_copy(node) {
            return (is_stored && held.size == wanted.size && (fills(ty, held.size) || !ty.is_integer()))
                || (splat.is_some() && matches!(wanted.size, 1 | 2 | 4 | 8));
        }
        let own = self.operand(node, (node.op == Op::Fill).into());
        let (own_bits, own_type) = (function.literal(own), function.nodes[own].ty);
        let is_equal = own == value || (own_bits.is_some() && own_bits == function.literal(value));
        let repeats = match (earlier.op, node.op) {
            (Op::Fill, Op::Fill) => covers && is_equal,
            (Op::Fill, _) => splat == Some(0) && own_bits == Some(0),
            (_, op) => op == Op::Store && is_whole_as(own_type) && is_equal,
        };
        // Later loads may rely on the type that the write gives its bytes.
        let is_untyped = held.class == AliasClass::ANY && earlier.op != Op::Load;
        repeats && (is_untyped || held.class == self.aliases.target(node).class)
    }

    /// For a witness that is the first of some copies, each of which passes the bytes on to the next.
    fn check_copies(&mut self, Access { node: n, witness, skipped }: Access) -> Result<(), Rejection> {
        let (nodes, unfit) = (&self.function.nodes, Rejection::NotSupplied(n));
        let (node, is_copy) = (&nodes[n], self.is_copy(&nodes[n]));
        require(is_copy || node.op == Op::Load, unfit)?;
        let (mut reader, mut wanted, mut passed) = (n, self.wanted_by(node), 0);
        while reader != witness {
            let last = self.last_write(reader, wanted, witness, false).filter(|&last| last < reader);
            reader = last.filter(|&last| self.is_copy(&nodes[last])).ok_or(Rejection::Clobbered(n))?;
            passed = self.aliases.target(&nodes[reader]).before(wanted).ok_or(unfit)?;
            wanted = self.aliases.source(&nodes[reader]).part(passed, wanted.size);
        }
        let own = self.aliases.target(node);
        let is_placed = if skipped == Access::RESTORES {
            is_copy && wanted.start_with(own)
        } else {
            skipped == passed && (!is_copy || self.aliases.are_apart(wanted, own))
        };
        let types = [self.operand_type(&nodes[witness], 1), self.operand_type(node, is_copy.into())];
        require(is_placed && types == [Type::POINTER; 2], unfit)?;
        // The source is now read later than the program did, when a call may have freed it.
        let may_be_freed = !matches!(nodes[wanted.object].op, Op::Alloca | Op::Global);
        let is_unchanged = self.aliases.are_apart(wanted, self.aliases.target(&nodes[witness]))
            && self.last_write(n, wanted, witness, may_be_freed) == Some(witness);
        require(is_unchanged, Rejection::Clobbered(n))
    }

    /// The instruction that every path to `n` passes last, of `witness` and those that may change `bytes`, if
    /// that is always the same. It dominates `n`.
    fn last_write(&mut self, n: NodeId, bytes: Bytes, witness: NodeId, may_be_freed: bool) -> Option<NodeId> {
        let (function, aliases) = (self.function, &self.aliases);
        let is_constant = function.nodes[bytes.object].traits.contains(Traits::UNCHANGING);
        let may_change = |at: NodeId, node: &Node| match node.op {
            Op::Store | Op::Fill | Op::Lifetime => {
                !is_constant && !aliases.are_apart(bytes, aliases.target(node))
            }
            _ if !node.traits.contains(Traits::CLOBBERS) => false,
            _ => may_be_freed || !(is_constant || aliases.cannot_write(at, bytes.object)),
        };
        let (mut block, mut end, mut last) = (&function.blocks[function.nodes[n].block], n, None);
        self.search.start();
        loop {
            let has_witness = witness - block.first < end - block.first;
            let first = if has_witness { witness + 1 } else { block.first };
            let mut nodes = function.nodes.run(first, end - first).iter().enumerate().rev();
            let write = nodes.find(|&(k, node)| may_change(first + k as u32, node));
            match write.map(|(k, _)| first + k as u32).or(has_witness.then_some(witness)) {
                Some(found) if *last.get_or_insert(found) != found => return None,
                Some(_) => {}
                None if block.incoming == 0 => return None,
                None => {
                    let sources = function.incoming_of(block).iter().map(|&e| function.edges[e].from);
                    let runs = |&b: &BlockId| !function.blocks[b].traits.contains(BlockTraits::UNREACHED);
                    sources.filter(runs).for_each(|b| self.search.add(b));
                }
            }
            let Some(b) = self.search.pending.pop() else { return last };
            block = &function.blocks[b];
            end = block.terminator + 1;
        }
    }

    /// Whether the store or fill `n` changes nothing that is ever read.
    fn is_dead(&mut self, n: NodeId) -> bool {
        let (function, write) = (self.function, &self.function.nodes[n]);
        let written = self.aliases.target(write);
        let object = &function.nodes[written.object];
        let is_local = object.op == Op::Alloca && object.traits.contains(Traits::IDENTIFIED);
        if (is_local && !self.aliases.is_read(written.object))
            || (write.op == Op::Fill && function.literal(self.operand(write, 2)) == Some(0))
            || (self.is_copy(write) && self.aliases.source(write).start_with(written))
        {
            return true;
        }
        let (mut b, mut first) = (write.block, n + 1);
        self.search.start();
        loop {
            let block = &function.blocks[b];
            let mut rest = function.nodes.run(first, block.terminator - first + 1).iter().zip(first.0..);
            let outcome = rest.find_map(|(node, at)| {
                let is_read = self.may_read(NodeId(at), node, written, is_local);
                (is_read || self.overwrites(node, write, written)).then_some(is_read)
            });
            match outcome {
                Some(true) => return false,
                Some(false) => {}
                None if block.edges == 0 && !is_local => return false,
                // Around a cycle, one name may stand for another address.
                None if function.edges_of(block).iter().any(|edge| edge.to <= b) => return false,
                None => function.edges_of(block).iter().for_each(|edge| self.search.add(edge.to)),
            }
            let Some(next) = self.search.pending.pop() else { return true };
            (b, first) = (next, function.blocks[next].first);
        }
    }

    /// Whether instruction `at` may read `written`, or unwind to a caller that does.
    fn may_read(&self, at: NodeId, node: &Node, written: Bytes, is_local: bool) -> bool {
        match node.op {
            Op::Load => !self.aliases.are_apart(self.aliases.target(node), written),
            Op::Fill => self.is_copy(node) && !self.aliases.are_apart(self.aliases.source(node), written),
            // Such a call is a function of its operands.
            _ if node.traits.contains(Traits::MERGEABLE | Traits::REMOVABLE) => false,
            // The frame ends there.
            Op::Exit if is_local && self.function.blocks[node.block].edges == 0 => false,
            Op::Other | Op::Invoke | Op::Exit => {
                let stays_unseen = is_local || node.traits.contains(Traits::CONFINED);
                !(stays_unseen && self.aliases.cannot_read(at, written.object))
            }
            _ => false,
        }
    }

    /// Whether `node` leaves nothing of the bytes that `write` has `written`.
    fn overwrites(&self, node: &Node, write: &Node, written: Bytes) -> bool {
        match node.op {
            Op::Lifetime => {
                self.operand(node, node.count - 1) == written.object
                    && self.function.nodes[written.object].op == Op::Alloca
            }
            Op::Store | Op::Fill => {
                let later = self.aliases.target(node);
                let is_as_long = node.op == Op::Store
                    && write.op == Op::Store
                    && self.operand_type(node, 0) == self.operand_type(write, 0);
                later.before(written).is_some() || (is_as_long && later.start_with(written))
            }
            _ => false,
        }
    }
}
