//! The CPU's side of what the translator provides on a device: tables and atomics.

use std::ops::{Index, IndexMut};

/// A read-only table, indexed by `u32`.
pub struct View<'a, T>(pub &'a [T]);

/// A table that rules write, indexed by `u32`.
pub struct Table<'a, T>(pub &'a mut [T]);

impl<T> Index<u32> for View<'_, T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        &self.0[index as usize]
    }
}

impl<T> Index<u32> for Table<'_, T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        &self.0[index as usize]
    }
}

impl<T> IndexMut<u32> for Table<'_, T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.0[index as usize]
    }
}

/// Updates that are atomic on a device. On the CPU one thread owns a function, so they are plain.
/// Each returns the old value.
pub(crate) mod atomic {
    #[inline]
    pub fn swap(place: &mut u32, value: u32) -> u32 {
        std::mem::replace(place, value)
    }

    #[inline]
    pub fn add(place: &mut u32, value: u32) -> u32 {
        swap(place, *place + value)
    }

    #[inline]
    pub fn or(place: &mut u32, value: u32) -> u32 {
        swap(place, *place | value)
    }

    /// Compares and swaps, and on a device publishes the caller's earlier writes.
    #[inline]
    pub fn claim(place: &mut u32, expected: u32, new: u32) -> u32 {
        swap(place, if *place == expected { new } else { *place })
    }
}
