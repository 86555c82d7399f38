//! What the attributes of a call and of its callee say, and what follows for its node.

use bitflags::bitflags;

use super::{Handle, Key};
use crate::{Traits, index_type};

/// A [`Call`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CallId(pub u32);
index_type!(CallId, "call");

/// What a call may do, and what is asked of it.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CallTraits(pub u32);

bitflags! {
    impl CallTraits: u32 {
        /// May read through its arguments.
        const READS_ARGUMENTS = 1;
        /// May write through them.
        const WRITES_ARGUMENTS = 1 << 1;
        /// May read memory that the program cannot name.
        const READS_HIDDEN = 1 << 2;
        /// May write such memory.
        const WRITES_HIDDEN = 1 << 3;
        /// May read any other memory.
        const READS_OTHER = 1 << 4;
        /// May write it.
        const WRITES_OTHER = 1 << 5;
        /// May unwind.
        const UNWINDS = 1 << 6;
        /// May run for ever, or end the program.
        const MAY_NOT_RETURN = 1 << 7;

        /// Waits for no thread.
        const NO_SYNC = 1 << 8;
        /// Is convergent, `strictfp` or `nomerge`.
        const TIED_TO_ITS_PLACE = 1 << 9;
        /// Returns twice, is assembly with side effects, or describes debug info.
        const HIDDEN_EFFECT = 1 << 10;
        /// Has an attribute that an intersection cannot drop.
        const RIGID = 1 << 11;
        /// `convergent`.
        const CONVERGENT = 1 << 12;
        /// `noduplicate`.
        const NO_DUPLICATE = 1 << 13;
        /// `returns_twice`.
        const RETURNS_TWICE = 1 << 14;
        /// Calls OpenMP's runtime.
        const OPENMP = 1 << 15;
        /// Is volatile or `musttail`, has operand bundles or gives a token.
        const SPECIAL = 1 << 16;
        /// Calls anything but a function of the call's own type.
        const INDIRECT = 1 << 17;
        /// Means something only in the function that it is in, as `va_start` and `musttail` do.
        const TIED_TO_ITS_FRAME = 1 << 18;
        /// `noinline`.
        const NO_INLINE = 1 << 19;
        /// `alwaysinline`.
        const ALWAYS_INLINE = 1 << 20;
        /// `cold`.
        const COLD = 1 << 21;
        /// `noreturn`.
        const NO_RETURN = 1 << 22;
        /// Fails the build, or warns, unless it is folded away.
        const MUST_FOLD = 1 << 23;
        /// Its [`Effects::passing`] was read.
        const DESCRIBED = 1 << 24;
    }
}

impl CallTraits {
    /// Reads anything.
    pub const READS: Self = Self::READS_ARGUMENTS.union(Self::READS_HIDDEN).union(Self::READS_OTHER);
    /// Writes anything.
    pub const WRITES: Self = Self::WRITES_ARGUMENTS.union(Self::WRITES_HIDDEN).union(Self::WRITES_OTHER);
    /// Does anything to memory.
    pub const ACCESSES: Self = Self::READS.union(Self::WRITES);
    /// All that the body of a callee can rule out.
    pub const EFFECTS: Self = Self::ACCESSES.union(Self::UNWINDS).union(Self::MAY_NOT_RETURN);
}

/// What a call may do.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// In general.
    pub traits: CallTraits,
    /// A [`Passing`](crate::Passing) for each of the first eight arguments.
    pub passing: u32,
    /// A bit for each of the first arguments of which it keeps nothing, not even the address.
    pub uncaptured: u32,
    /// A bit for each of those through which it writes nothing.
    pub unwritten: u32,
}

/// A call or an invoke.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Call {
    /// The type of function that it calls.
    pub function_type: Handle,
    /// Its own attributes.
    pub attributes: Handle,
    /// What it may do.
    pub effects: Effects,
    /// Its calling convention.
    pub convention: u32,
    /// A bit for each argument that is passed by value. The last stands for all later ones.
    pub by_value: u32,
}

impl Call {
    /// Whether it has any of `traits`.
    #[inline]
    pub fn has(&self, traits: CallTraits) -> bool {
        self.effects.traits.intersects(traits)
    }

    /// Rules out what the body of its callee does.
    pub fn refine(&mut self, callee: &Effects) {
        let own = &mut self.effects;
        // It copies what it passes by value, whatever the callee does with that.
        let copies = if self.by_value == 0 { CallTraits::empty() } else { CallTraits::READS_ARGUMENTS };
        own.traits -= CallTraits::EFFECTS - callee.traits - copies;
        own.passing |= callee.passing;
        own.uncaptured |= callee.uncaptured;
        own.unwritten |= callee.unwritten;
    }

    /// The traits of its node. One that is `MERGEABLE` takes [`Self::key`], and one that is `DESCRIBED` has
    /// [`Effects::passing`] as its own.
    #[inline]
    pub fn traits(&self, may_merge: bool) -> Traits {
        let is_plain = !self.has(CallTraits::SPECIAL | CallTraits::HIDDEN_EFFECT);
        let is_pure = is_plain
            && may_merge
            && !self.has(CallTraits::ACCESSES | CallTraits::TIED_TO_ITS_PLACE)
            && !self.effects.traits.contains(CallTraits::INDIRECT | CallTraits::RIGID);
        let comes_back = !self.has(CallTraits::UNWINDS | CallTraits::MAY_NOT_RETURN);
        let clobbers =
            self.has(CallTraits::WRITES_ARGUMENTS | CallTraits::WRITES_OTHER | CallTraits::HIDDEN_EFFECT);
        let is_described =
            is_plain && !is_pure && self.has(CallTraits::DESCRIBED) && !self.has(CallTraits::INDIRECT);
        let is_confined = is_described
            && comes_back
            && self.has(CallTraits::NO_SYNC)
            && !self.has(CallTraits::READS_OTHER | CallTraits::WRITES_OTHER);
        let mut traits = Traits::empty();
        traits.set(Traits::MERGEABLE, is_pure);
        traits.set(Traits::REMOVABLE, is_plain && comes_back && !self.has(CallTraits::WRITES));
        traits.set(Traits::CLOBBERS, clobbers);
        traits.set(Traits::SYNCHRONIZES, clobbers && self.has(CallTraits::OPENMP | CallTraits::CONVERGENT));
        let is_unique =
            self.has(CallTraits::CONVERGENT | CallTraits::NO_DUPLICATE | CallTraits::HIDDEN_EFFECT);
        traits.set(Traits::UNIQUE, is_unique);
        traits.set(Traits::DESCRIBED, is_described);
        traits.set(Traits::CONFINED, is_confined);
        traits
    }

    /// The traits of its node if it is an invoke. Where faults are caught, any call may unwind.
    #[inline]
    pub fn invoke_traits(&self, catches_faults: bool) -> Traits {
        let mut traits = self.traits(false) - Traits::REMOVABLE - Traits::CONFINED;
        traits.set(Traits::CANNOT_UNWIND, !catches_faults && !self.has(CallTraits::UNWINDS));
        traits
    }

    /// What another call must share to merge with it: the attributes, if they cannot be intersected, and else
    /// the type of function.
    #[inline]
    pub fn key(&self) -> Key {
        let handle = if self.has(CallTraits::RIGID) { self.attributes } else { self.function_type };
        Key { bits: handle as u64, count: self.convention }
    }
}
