//! Finds the loads, stores, fills and copies that are needless. Each is examined alone, by a bounded walk.
//!
//! The verdict on an access is its *witness*: the earlier access that gives the bytes that it reads, or that
//! it would write again. A write that nothing reads is its own witness.

use lv_ir::{Access, AliasClass, BlockId, BlockTraits, FunctionTraits, NodeId, Op, Traits, Type};

use crate::pointers::Location;
use crate::state::{Work, limit};
use crate::term::{Term, congruent};

/// A walk back keeps a set of 32 blocks in a word. So many of them follow the join, for the sake of loops.
const AHEAD: u32 = 8;

/// Whether it is an integer that leaves no bit of its bytes open.
#[inline]
fn is_bytes(ty: Type) -> bool {
    ty.is_integer() && ty.0.is_multiple_of(8)
}

#[inline]
fn is_zero(term: Term) -> bool {
    term.op == Op::Literal && term.bits == 0
}

impl Work<'_> {
    /// The bytes that a load or a copy reads, or that a store or a fill writes.
    #[inline]
    pub fn subject(&self, n: NodeId) -> Location {
        if self.is_copy(n) { self.location(n, 1) } else { self.target(n) }
    }

    /// Whether the access `w` to `held` tells what the access `n` finds at `wanted`, in a form that helps.
    #[inline]
    fn supplies(&self, w: NodeId, held: Location, n: NodeId, wanted: Location) -> bool {
        let earlier = self.nodes[w];
        let node = self.nodes[n];
        let is_exact = held.starts_with(wanted);
        // A write of the same bytes still gives them its type, which later loads may rely on.
        if node.op != Op::Load
            && !self.is_copy(n)
            && held.class != self.details[node.detail].class
            && (held.class != AliasClass::ANY || earlier.op == Op::Load)
        {
            return false;
        }
        if earlier.op == Op::Load {
            let stores_it = node.op == Op::Store && self.operand_of(n, 0) == w;
            return is_exact && (stores_it || (node.op == Op::Load && node.ty == earlier.ty));
        }
        if earlier.op == Op::Lifetime {
            return false;
        }
        let covers = held.covers(wanted);
        if self.is_copy(w) {
            // Reading the source instead pays if the copy is a temporary, which may then go.
            return covers
                && self.nodes[held.object].op == Op::Alloca
                && (node.op == Op::Load || self.is_copy(n));
        }
        let is_stored = earlier.op == Op::Store;
        let value = self.operand_term(w, u32::from(!is_stored));
        let is_splat = !is_stored && covers && value.op == Op::Literal;
        if node.op == Op::Load {
            if is_stored {
                return (is_exact && value.ty == node.ty)
                    || (covers && is_bytes(value.ty) && is_bytes(node.ty));
            }
            return is_splat && (is_bytes(node.ty) || (node.ty == Type::POINTER && value.bits == 0));
        }
        if self.is_copy(n) {
            let is_whole = is_bytes(value.ty) || !value.ty.is_integer();
            return (is_stored && covers && held.size == wanted.size && is_whole)
                || (is_splat && wanted.size.is_power_of_two() && wanted.size <= 8);
        }
        let own = self.operand_term(n, u32::from(node.op == Op::Fill));
        if earlier.op == node.op {
            return own.ty == value.ty
                && congruent(own, value)
                && (if is_stored { is_exact } else { covers });
        }
        is_splat && is_zero(value) && is_zero(own)
    }

    /// Walks back from `n` over every path, as long as nothing may write `wanted`. Gives `until` if it gets
    /// there, or without one the nearest access that dominates and supplies `n`. Else `NONE`.
    ///
    /// At a join the walk takes the blocks that lead there, from the last, until one is left: that dominates.
    fn look_back(&self, n: NodeId, wanted: Location, until: NodeId) -> NodeId {
        let floor = if until.is_some() { until } else { self.first_access(wanted) };
        let object = self.nodes[wanted.object];
        let may_change = !object.traits.contains(Traits::UNCHANGING);
        // Reading past a copy is a later read than the program made, and `restrict` does not rule out `free`.
        let may_be_freed = until.is_some() && !matches!(object.op, Op::Alloca | Op::Global);
        let mut b = self.nodes[n].block;
        let mut first = self.blocks[b].first;
        let mut at = n;
        let mut join = b;
        let mut seen: u32 = 0;
        // Block `b` dominates `n` just if this is empty. A flag for that would spill on a GPU.
        let mut pending: u32 = 0;
        let mut steps = 0;
        while steps < limit::WALK && (at > floor || pending != 0) {
            if at == first {
                let block = self.blocks[b];
                if block.incoming > limit::FORKS {
                    break;
                }
                if pending == 0 && block.incoming == 1 {
                    b = self.edges[self.incoming[block.first_incoming]].from;
                } else {
                    if pending == 0 {
                        join = b;
                        seen = 0;
                    }
                    for k in 0..block.incoming {
                        let from = self.edges[self.incoming[block.first_incoming + k]].from;
                        let place = (join + AHEAD) - from;
                        if self.blocks[from].traits.contains(BlockTraits::UNREACHED) {
                            continue;
                        }
                        if place >= 32 || self.blocks[from].terminator < floor {
                            pending = 0;
                            break;
                        }
                        pending |= 1 << place & !seen;
                        seen |= 1 << place;
                    }
                    if pending == 0 {
                        break;
                    }
                    b = BlockId(join.0 + AHEAD - pending.trailing_zeros());
                    pending &= pending - 1;
                }
                first = self.blocks[b].first;
                at = self.blocks[b].terminator + 1;
            }
            // A loop of its own for what is neither an access nor a write, since a trip of the outer one is dear on a device.
            let lowest = if pending == 0 { first.max(floor) } else { first };
            loop {
                at = NodeId(at.0 - 1);
                steps += 1;
                let node = self.nodes[at];
                let matters =
                    node.op.may_act() && (node.op.is_access() || node.traits.contains(Traits::CLOBBERS));
                if matters || at <= lowest || steps == limit::WALK {
                    break;
                }
            }
            let op = self.nodes[at].op;
            if !op.may_act() {
                continue;
            }
            let dominates = pending == 0;
            if at == until && dominates {
                return at;
            }
            if op.is_access() {
                let held = self.target(at);
                if dominates
                    && until.is_none()
                    && held.base == wanted.base
                    && self.supplies(at, held, n, wanted)
                {
                    return at;
                }
                if op != Op::Load && may_change && self.may_overlap(wanted, held) {
                    break;
                }
            } else if self.nodes[at].traits.contains(Traits::CLOBBERS)
                && (may_be_freed || (may_change && self.may_touch(at, wanted.object, true)))
            {
                break;
            }
        }
        NodeId::NONE
    }

    /// Whether the load or copy `n` may read `source`, which `copy` read, if that is unchanged.
    #[inline]
    fn may_read_past(&self, n: NodeId, copy: NodeId, source: Location) -> bool {
        let own = self.target(n);
        self.nodes[self.operand_of(copy, 1)].ty == Type::POINTER
            && self.nodes[self.operand_of(n, u32::from(self.is_copy(n)))].ty == Type::POINTER
            && !self.may_overlap(source, self.target(copy))
            && !(self.is_copy(n) && !source.starts_with(own) && self.may_overlap(source, own))
    }

    /// The earlier access that makes `n` needless, or the earliest of a chain of copies that it can read past.
    #[inline]
    fn find_witness(&self, n: NodeId) -> Access {
        let mut wanted = self.subject(n);
        // A store may change the type of its bytes, so stores of other types may have come before it.
        if self.nodes[n].op != Op::Load {
            wanted.class = AliasClass::ANY;
        }
        let mut found = Access { node: n, witness: NodeId::NONE, skipped: 0 };
        let mut reader = n;
        let mut copies = 0;
        while copies < limit::COPIES && self.first_access(wanted) < reader {
            let witness = self.look_back(reader, wanted, NodeId::NONE);
            if witness.is_none() {
                break;
            }
            let skipped = wanted.offset.wrapping_sub(self.target(witness).offset);
            if !self.is_copy(witness) {
                return if reader == n { Access { node: n, witness, skipped } } else { found };
            }
            wanted = self.location(witness, 1).part(skipped, wanted.size);
            if self.may_read_past(n, witness, wanted) && self.look_back(n, wanted, witness).is_some() {
                let restores = self.is_copy(n) && wanted.starts_with(self.target(n));
                found =
                    Access { node: n, witness, skipped: if restores { Access::RESTORES } else { skipped } };
            }
            reader = witness;
            copies += 1;
        }
        found
    }

    /// Whether instruction `at` may read `written`, or may leave for code that does.
    #[inline]
    fn may_observe(&self, at: NodeId, written: Location, is_local: bool) -> bool {
        let node = self.nodes[at];
        if node.op == Op::Load || self.is_copy(at) {
            return self.may_overlap(self.subject(at), written);
        }
        if node.op.is_terminator() && self.blocks[node.block].edges == 0 {
            return !is_local;
        }
        let is_opaque = matches!(node.op, Op::Other | Op::Invoke | Op::Exit)
            && !node.traits.contains(Traits::MERGEABLE | Traits::REMOVABLE);
        let comes_back = node.traits.contains(Traits::CONFINED);
        is_opaque && (!(is_local || comes_back) || self.may_touch(at, written.object, false))
    }

    /// Whether nothing is left after instruction `at` of what `n` wrote to `written`.
    #[inline]
    fn overwrites(&self, at: NodeId, n: NodeId, written: Location) -> bool {
        let node = self.nodes[at];
        if node.op == Op::Lifetime {
            let object = self.operand_of(at, node.count - 1);
            return object == written.object && self.nodes[object].op == Op::Alloca;
        }
        if node.op != Op::Store && node.op != Op::Fill {
            return false;
        }
        let later = self.target(at);
        let is_alike = node.op == Op::Store
            && self.nodes[n].op == Op::Store
            && self.nodes[self.operand_of(at, 0)].ty == self.nodes[self.operand_of(n, 0)].ty;
        later.covers(written) || (is_alike && later.starts_with(written))
    }

    /// Whether nothing reads what `n` writes. The walk ends at a cycle, in which an address may change.
    fn is_unread(&self, n: NodeId) -> bool {
        let written = self.target(n);
        let object = self.nodes[written.object];
        let is_local = object.op == Op::Alloca && object.traits.contains(Traits::IDENTIFIED);
        if is_local && self.pointers[written.object].read.is_none() {
            return true;
        }
        let mut at = n + 1;
        // The 32 blocks after the current one.
        let mut pending: u32 = 0;
        let mut steps = 0;
        while steps < limit::WALK {
            steps += 1;
            let mut op = self.nodes[at].op;
            while !op.may_act() && steps <= limit::WALK {
                at = at + 1;
                steps += 1;
                op = self.nodes[at].op;
            }
            if steps > limit::WALK || self.may_observe(at, written, is_local) {
                break;
            }
            if !op.is_terminator() && !self.overwrites(at, n, written) {
                at = at + 1;
                continue;
            }
            let next = self.nodes[at].block + 1;
            let block = self.blocks[self.nodes[at].block];
            let ways_on = if op.is_terminator() { block.edges } else { 0 };
            for k in 0..ways_on.min(limit::FORKS) {
                let place = self.edges[block.first_edge + k].to - next;
                if place >= 32 || ways_on > limit::FORKS {
                    return false;
                }
                pending |= 1 << place;
            }
            if pending == 0 {
                return true;
            }
            at = self.blocks[next + pending.trailing_zeros()].first;
            pending = pending >> pending.trailing_zeros() >> 1;
        }
        false
    }

    /// Whether `n` is a fill of no bytes, or a copy onto itself.
    #[inline]
    fn is_idle(&self, n: NodeId) -> bool {
        self.nodes[n].op == Op::Fill
            && (is_zero(self.operand_term(n, 2))
                || (self.is_copy(n) && self.subject(n).starts_with(self.target(n))))
    }

    /// Whether any access of the function may change.
    #[inline]
    pub fn has_free_accesses(&self) -> bool {
        !self.shape.traits.intersects(FunctionTraits::FIXED_FLOW | FunctionTraits::KEEP_ACCESSES)
    }

    /// Whether instruction `n` is an access that may change.
    #[inline]
    pub fn is_free_access(&self, n: NodeId) -> bool {
        let node = self.nodes[n];
        matches!(node.op, Op::Load | Op::Store | Op::Fill)
            && !self.blocks[node.block].traits.contains(BlockTraits::UNREACHED)
            && self.has_free_accesses()
    }

    /// Whether the free access `n` is a write that is its own witness.
    #[inline]
    pub fn is_dead_write(&self, n: NodeId) -> bool {
        self.nodes[n].op != Op::Load && (self.is_idle(n) || self.is_unread(n))
    }

    /// Whether `find_witness` has anything to look for.
    #[inline]
    pub fn may_have_witness(&self, n: NodeId) -> bool {
        self.first_access(self.subject(n)) < n
    }

    /// The verdict on instruction `n`, which stays as it is if the witness is `NONE`.
    #[inline]
    pub fn witness_for(&self, n: NodeId) -> Access {
        if !self.is_free_access(n) {
            return Access { node: n, witness: NodeId::NONE, skipped: 0 };
        }
        if self.is_dead_write(n) { Access { node: n, witness: n, skipped: 0 } } else { self.find_witness(n) }
    }
}
