//! A map from addresses to numbers that is emptied in constant time.

use lv_ir::Handle;

#[derive(Clone, Copy, Default)]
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
    /// How many more keys fit before the map is half full.
    room: usize,
    generation: u32,
}

impl HandleMap {
    /// Empties the map, and makes room for `expected` keys.
    pub fn reset(&mut self, expected: usize) {
        let size = (2 * expected).next_power_of_two().max(256);
        if self.slots.len() < size || self.generation == u32::MAX {
            (self.slots, self.generation) = (vec![Slot::default(); size], 0);
        }
        (self.mask, self.room) = (size - 1, size / 2);
        self.generation += 1;
    }

    /// The number of `key`, or else the slot in which to `insert` it.
    #[inline]
    pub fn find(&self, key: Handle) -> Result<u32, usize> {
        // Neighbours in memory get neighbouring slots, which keeps a huge function's look-ups in the cache.
        let region = ((key >> 10) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
        let mut index = region as usize + (key >> 4 & 63);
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
        self.room -= 1;
        if self.room == 0 {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let in_use = self.slots[..=self.mask].iter().filter(|slot| slot.generation == self.generation);
        let entries: Vec<Slot> = in_use.copied().collect();
        self.reset(2 * entries.len());
        for entry in entries {
            self.get_or_insert(entry.key, entry.value);
        }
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
