//! The CPU's side of what the translator provides on a device: tables and atomics.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use lv_ir::Id;

/// A read-only table, indexed by `K`.
pub struct View<'a, K, T>(pub &'a [T], PhantomData<K>);

/// A table that rules write, indexed by `K`.
pub struct Table<'a, K, T>(pub &'a mut [T], PhantomData<K>);

impl<'a, K, T> From<&'a lv_ir::Table<K, T>> for View<'a, K, T> {
    #[inline]
    fn from(table: &'a lv_ir::Table<K, T>) -> Self {
        Self(table, PhantomData)
    }
}

impl<'a, K, T> From<&'a mut [T]> for Table<'a, K, T> {
    #[inline]
    fn from(records: &'a mut [T]) -> Self {
        Self(records, PhantomData)
    }
}

impl<K: Id, T> Index<K> for View<'_, K, T> {
    type Output = T;

    #[inline]
    fn index(&self, index: K) -> &T {
        &self.0[index.number() as usize]
    }
}

impl<K: Id, T> Index<K> for Table<'_, K, T> {
    type Output = T;

    #[inline]
    fn index(&self, index: K) -> &T {
        &self.0[index.number() as usize]
    }
}

impl<K: Id, T> IndexMut<K> for Table<'_, K, T> {
    #[inline]
    fn index_mut(&mut self, index: K) -> &mut T {
        &mut self.0[index.number() as usize]
    }
}

/// Updates that are atomic on a device. On the CPU one thread owns a function, so they are plain.
/// Those of a word return its old value.
pub(crate) mod atomic {
    use std::ops::BitOr;

    #[inline]
    pub fn swap<T>(place: &mut T, value: T) -> T {
        std::mem::replace(place, value)
    }

    #[inline]
    pub fn add(place: &mut u32, value: u32) -> u32 {
        swap(place, *place + value)
    }

    #[inline]
    pub fn sub(place: &mut u32, value: u32) -> u32 {
        swap(place, *place - value)
    }

    #[inline]
    pub fn max(place: &mut u32, value: u32) -> u32 {
        swap(place, value.max(*place))
    }

    /// Adds `item` to a list. On a device its place there depends on the schedule.
    #[inline]
    pub fn push(list: &mut Vec<u32>, item: u32) {
        list.push(item);
    }

    /// On a device, orders the caller's earlier accesses before its later ones.
    #[inline]
    pub fn fence() {}

    #[inline]
    pub fn min<T: Copy + Ord>(place: &mut T, value: T) -> T {
        swap(place, value.min(*place))
    }

    #[inline]
    pub fn or<T: Copy + BitOr<Output = T>>(place: &mut T, value: T) -> T {
        swap(place, *place | value)
    }

    /// Compares and swaps, and on a device publishes the caller's earlier writes.
    #[inline]
    pub fn claim<T: Copy + PartialEq>(place: &mut T, expected: T, new: T) -> T {
        swap(place, if *place == expected { new } else { *place })
    }
}
