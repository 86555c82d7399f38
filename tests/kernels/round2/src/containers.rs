//! Containers from crates.

use driver::kernel;
use fixedbitset::FixedBitSet;

kernel!(arrayvec_batches, "arrayvec", 1700, |b| {
    let values = b.random.ints(50_000, 1000);
    b.time(|| {
        let (mut batch, mut sums) = (arrayvec::ArrayVec::<u32, 16>::new(), Vec::new());
        for &value in &values {
            batch.push(value);
            if batch.is_full() {
                sums.push(batch.drain(..).sum::<u32>());
            }
        }
        sums
    });
});

kernel!(fixedbitset_algebra, "fixedbitset", 1100, |b| {
    let sets: Vec<FixedBitSet> = b.random.many(64, |r| (0..2000).map(|_| r.below(30_000)).collect());
    b.time(|| {
        let mut all = FixedBitSet::new();
        sets.iter().for_each(|set| all.symmetric_difference_with(set));
        (all.count_ones(..), sets.windows(2).map(|w| (&w[0] & &w[1]).ones().sum::<usize>()).max())
    });
});

kernel!(slab_churn, "slab", 170, |b| {
    let keys = b.random.ints(50_000, 4000);
    b.time(|| {
        let mut slab = slab::Slab::new();
        for &key in &keys {
            if slab.try_remove(key as usize).is_none() {
                slab.insert((key, u64::from(key) * 3));
            }
        }
        slab.iter().map(|(_, entry)| entry.1).sum::<u64>()
    });
});
