//! Containers, sorting and geometry.

use driver::kernel;
use kurbo::Shape;
use roaring::RoaringBitmap;

kernel!(roaring_algebra, "roaring", 190, |b| {
    let sets: Vec<RoaringBitmap> = b.random.many(8, |r| {
        let count = 2000 + r.below(30_000);
        r.ints(count, 1 << 18).into_iter().collect()
    });
    b.time(|| sets.windows(3).map(|w| ((&w[0] | &w[1]) & &w[2]).iter().map(u64::from).sum::<u64>()).max());
});

kernel!(fst_dictionary, "fst", 14, |b| {
    let names = b.random.names(10_000);
    let sorted: std::collections::BTreeSet<_> = names.iter().step_by(2).collect();
    b.time(|| {
        let set = fst::Set::from_iter(&sorted).unwrap();
        names.iter().filter(|name| set.contains(name)).count()
    });
});

kernel!(slotmap_entities, "slotmap", 120, |b| {
    let picks = b.random.ints(40_000, 2000);
    b.time(|| {
        let (mut entities, mut keys) = (slotmap::SlotMap::new(), vec![slotmap::DefaultKey::default(); 2000]);
        for &pick in &picks {
            match entities.get_mut(keys[pick as usize]) {
                Some(0) => _ = entities.remove(keys[pick as usize]),
                Some(health) => *health -= 1,
                None => keys[pick as usize] = entities.insert(pick % 4),
            }
        }
        entities.values().sum::<u32>()
    });
});

kernel!(radsort_floats, "radsort", 210, |b| {
    let values = b.random.floats(30_000);
    b.time(|| {
        let mut sorted = values.clone();
        radsort::sort(&mut sorted);
        sorted
    });
});

kernel!(itertools_merge, "itertools", 42, |b| {
    use itertools::Itertools;
    let runs = b.random.many(16, |r| r.ints(2000, 50_000).into_iter().sorted().collect_vec());
    b.time(|| runs.iter().kmerge().dedup().tuple_windows().map(|(low, high)| high - low).minmax());
});

kernel!(delaunator_mesh, "delaunator", 29, |b| {
    let points = b.random.many(5000, |r| delaunator::Point { x: r.real(), y: r.real() });
    b.time(|| delaunator::triangulate(&points).triangles);
});

kernel!(kurbo_curves, "kurbo", 85, |b| {
    let curves = b.random.many(2000, |r| {
        let [p, q, s, t] = [(); 4].map(|()| (r.real() * 100.0, r.real() * 100.0));
        kurbo::CubicBez::new(p, q, s, t)
    });
    b.time(|| {
        curves.iter().map(|curve| curve.perimeter(1e-3) + curve.bounding_box().area()).sum::<f64>().round()
    });
});

kernel!(rational_sums, "num-rational", 61, |b| {
    let terms =
        b.random.many(10_000, |r| num_rational::Ratio::new(r.below(1000) as i64, 1 + r.below(60) as i64));
    b.time(|| terms.chunks(4).map(|t| t[0] * t[1] + t[2] - t[3]).max());
});
