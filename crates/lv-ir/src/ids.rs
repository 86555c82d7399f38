//! Typed indices, each local to one function, and the tables that they index.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use bytemuck::{Pod, Zeroable};

/// An index of a [`Table`].
pub trait Id: Copy {
    /// The index with this number.
    fn new(number: u32) -> Self;
    /// Its number.
    fn number(self) -> u32;
}

impl Id for u32 {
    #[inline]
    fn new(number: u32) -> Self {
        number
    }

    #[inline]
    fn number(self) -> u32 {
        self
    }
}

/// Gives a struct of one `u32` what `lv-glsl` assumes of an index, and prints it after `$prefix`.
#[macro_export]
macro_rules! index_type {
    ($name:ident, $prefix:literal) => {
        impl $name {
            /// Names nothing, and is greater than any index that does.
            pub const NONE: Self = Self(u32::MAX);

            /// Whether it is [`Self::NONE`].
            #[inline]
            pub fn is_none(self) -> bool {
                self == Self::NONE
            }

            /// Whether it names something.
            #[inline]
            pub fn is_some(self) -> bool {
                self != Self::NONE
            }
        }

        impl $crate::Id for $name {
            #[inline]
            fn new(number: u32) -> Self {
                Self(number)
            }

            #[inline]
            fn number(self) -> u32 {
                self.0
            }
        }

        impl std::ops::Add<u32> for $name {
            type Output = Self;

            #[inline]
            fn add(self, distance: u32) -> Self {
                Self(self.0.wrapping_add(distance))
            }
        }

        impl std::ops::Sub for $name {
            type Output = u32;

            /// The distance from `first`, which wraps around if that comes later.
            #[inline]
            fn sub(self, first: Self) -> u32 {
                self.0.wrapping_sub(first.0)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                if self.is_none() { f.write_str("none") } else { write!(f, concat!($prefix, "{}"), self.0) }
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}

/// An instruction, or a value that instructions use.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
pub struct NodeId(pub u32);
index_type!(NodeId, "v");

/// A basic block.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
pub struct BlockId(pub u32);
index_type!(BlockId, "block");

/// An edge of the control flow graph.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
pub struct EdgeId(pub u32);
index_type!(EdgeId, "edge");

/// One use of a value: an instruction's operand or an edge's argument.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
pub struct SlotId(pub u32);
index_type!(SlotId, "slot");

/// What is declared about a node.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
pub struct DetailId(pub u32);
index_type!(DetailId, "detail");

impl BlockId {
    /// Where a function starts. No edge enters it.
    pub const ENTRY: Self = Self(0);
}

impl DetailId {
    /// The first detail of every function, which declares nothing.
    pub const BLANK: Self = Self(0);
}

/// The `count` indices from `first` on.
#[inline]
pub fn span<K: Id>(first: K, count: u32) -> impl DoubleEndedIterator<Item = K> + ExactSizeIterator + Clone {
    (first.number()..first.number() + count).map(K::new)
}

/// A dense map from `K`. It is also the vector of its records.
#[derive(Debug, PartialEq, Eq)]
pub struct Table<K, T>(Vec<T>, PhantomData<K>);

impl<K: Id, T> Table<K, T> {
    /// How many records it has.
    #[inline]
    pub fn count(&self) -> u32 {
        self.0.len() as u32
    }

    /// The index that the next record will get.
    #[inline]
    pub fn end(&self) -> K {
        K::new(self.count())
    }

    /// Adds a record.
    #[inline]
    pub fn add(&mut self, record: T) -> K {
        let id = self.end();
        self.0.push(record);
        id
    }

    /// Whether `id` names a record.
    #[inline]
    pub fn has(&self, id: K) -> bool {
        id.number() < self.count()
    }

    /// Every index.
    #[inline]
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = K> + ExactSizeIterator + Clone + use<K, T> {
        (0..self.count()).map(K::new)
    }

    /// The `count` records from `first` on.
    #[inline]
    pub fn run(&self, first: K, count: u32) -> &[T] {
        &self.0[first.number() as usize..][..count as usize]
    }

    /// Makes it `count` copies of `record`.
    pub fn reset(&mut self, count: u32, record: T)
    where
        T: Clone,
    {
        self.0.clear();
        self.0.resize(count as usize, record);
    }

    /// Makes it at least `count` records long, for a user who writes each record before reading it.
    #[inline]
    pub fn provide(&mut self, count: u32)
    where
        T: Zeroable,
    {
        if self.count() < count {
            // Zeroed memory comes untouched from the system, so the part that stays unused costs nothing.
            self.0 = bytemuck::zeroed_vec((count as usize).max(2 * self.0.len()));
        }
    }
}

impl<K, T> Default for Table<K, T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<K, T: Clone> Clone for Table<K, T> {
    fn clone(&self) -> Self {
        self.0.clone().into()
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl<K, T> From<Vec<T>> for Table<K, T> {
    fn from(records: Vec<T>) -> Self {
        Self(records, PhantomData)
    }
}

impl<K, T> Deref for Table<K, T> {
    type Target = Vec<T>;

    #[inline]
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<K, T> DerefMut for Table<K, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<K: Id, T> Index<K> for Table<K, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: K) -> &T {
        &self.0[id.number() as usize]
    }
}

impl<K: Id, T> IndexMut<K> for Table<K, T> {
    #[inline]
    fn index_mut(&mut self, id: K) -> &mut T {
        &mut self.0[id.number() as usize]
    }
}
