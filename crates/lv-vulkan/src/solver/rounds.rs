//! Where the headers of each round's lists lie.

use lv_rules::cleanup::MOST_ROUNDS;

use super::queues::Tuning;
use super::tables::{CONTROL_QUEUES, LIST_WORDS, MOST_QUEUES, QUEUE_WORDS, ROUND_LISTS};

pub const HEADERS: u32 = CONTROL_QUEUES + MOST_QUEUES * QUEUE_WORDS;
/// The end of the control words. Round 0 fills the first lists, and the last round fills some that nobody reads.
pub const CONTROL_END: usize = (HEADERS + (MOST_ROUNDS + 2) * ROUND_LISTS * LIST_WORDS) as usize;

/// Which lists the kernels add to.
#[derive(Clone, Copy, Default)]
pub struct Round {
    pub number: u32,
    /// A bit for each list whose new items wait for the next round.
    pub begun: u32,
}

impl Round {
    pub fn header(self, list: u32) -> u32 {
        HEADERS + (self.number * ROUND_LISTS + list) * LIST_WORDS
    }

    /// The last four arguments of `heaps.glsl`.
    pub fn arguments(self, tuning: &Tuning) -> [u32; 4] {
        [self.number, self.header(0), self.begun, tuning.list_lane_bits()]
    }
}
