//! Containers from crates.

use driver::kernel;

kernel!(indexmap_count, "indexmap", 100, |b| {
    let names = b.random.names(10_000);
    b.time(|| {
        let mut counts = indexmap::IndexMap::<&str, u32, fnv::FnvBuildHasher>::default();
        for name in &names {
            *counts.entry(name).or_default() += 1;
        }
        counts
    });
});

kernel!(smallvec_collect, "smallvec", 150, |b| {
    let values = b.random.ints(50_000, 1000);
    b.time(|| {
        let odd = |row: &[u32]| {
            row.iter().copied().filter(|v| v % 2 == 1).collect::<smallvec::SmallVec<[u32; 8]>>()
        };
        values.chunks(12).map(odd).map(|kept| kept.iter().sum::<u32>() * kept.len() as u32).max()
    });
});
