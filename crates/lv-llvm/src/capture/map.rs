//! A map from addresses to numbers that is emptied in constant time.

use bytemuck::Zeroable;

use super::raw::Handle;

#[derive(Clone, Copy, Zeroable)]
struct Slot {
    key: Handle,
    value: u32,
    /// The slot is in use if this is the map's.
    generation: u32,
}

/// Open addressing in the front of a table that only grows, so that a small function stays in the cache.
#[derive(Default)]
pub struct HandleMap {
    slots: Vec<Slot>,
    mask: usize,
    generation: u32,
}

impl HandleMap {
    /// Empties the map, and makes room for `most` keys.
    pub fn reset(&mut self, most: usize) {
        let size = (most + most / 4 + 1).next_power_of_two();
        if self.slots.len() < size || self.generation == u32::MAX {
            (self.slots, self.generation) = (bytemuck::zeroed_vec(size), 0);
        }
        self.mask = size - 1;
        self.generation += 1;
    }

    /// The number of `key`, or else the slot in which to `insert` it.
    #[inline]
    pub fn find(&self, key: Handle) -> Result<u32, usize> {
        let mut index = ((key as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize;
        loop {
            index &= self.mask;
            let slot = &self.slots[index];
            if slot.generation != self.generation {
                return Err(index);
            }
            if slot.key == key {
                return Ok(slot.value);
            }
            index += 1;
        }
    }

    #[inline]
    pub fn insert(&mut self, slot: usize, key: Handle, value: u32) {
        self.slots[slot] = Slot { key, value, generation: self.generation };
    }

    /// The number of `key`, which becomes `value` if it has none.
    #[inline]
    pub fn get_or_insert(&mut self, key: Handle, value: u32) -> u32 {
        self.find(key).unwrap_or_else(|slot| {
            self.insert(slot, key, value);
            value
        })
    }
}
