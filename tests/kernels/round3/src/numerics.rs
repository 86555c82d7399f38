//! Geometry, elementary functions, random numbers and a hash table.

use driver::kernel;
use glam::{DMat3, DVec3, Mat4, Quat, Vec3};
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

kernel!(glam_transforms, "glam", 330, |b| {
    let values = b.random.floats(7 * 4000);
    let place = |v: &[f32]| {
        Mat4::from_rotation_translation(Quat::from_slice(v).normalize(), Vec3::from_slice(&v[4..]))
    };
    b.time(|| values.chunks(7).map(|v| place(v).inverse().transform_point3(Vec3::ONE)).collect::<Vec<_>>());
});

kernel!(glam_normals, "glam", 990, |b| {
    let triangles = b.random.many(5000, |r| DMat3::from_cols_slice(&r.reals(9)));
    let normal = |t: &DMat3| (t.y_axis - t.x_axis).cross(t.z_axis - t.x_axis).normalize_or_zero();
    b.time(|| triangles.iter().map(|t| *t * normal(t)).sum::<DVec3>());
});

kernel!(libm_trigonometry, "libm", 38, |b| {
    let values = b.random.reals(20_000);
    b.time(|| values.iter().map(|&x| libm::atan2(libm::sin(9.0 * x), libm::cos(5.0 * x))).sum::<f64>());
});

kernel!(libm_powers, "libm", 32, |b| {
    let values = b.random.floats(20_000);
    b.time(|| values.iter().map(|&x| libm::logf(libm::expf(x) + libm::powf(x + 2.0, 2.2))).sum::<f32>());
});

kernel!(xoshiro_fill, "rand_xoshiro", 6800, |b| {
    let (mut random, mut bytes) =
        (rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(b.random.bits()), vec![0; 50_000]);
    b.time(|| random.fill_bytes(&mut bytes));
    b.check(&bytes);
});

kernel!(hashbrown_join, "hashbrown", 110, |b| {
    let (left, right) = (b.random.ints(20_000, 50_000), b.random.ints(40_000, 50_000));
    b.time(|| {
        let index: hashbrown::HashMap<u32, usize, rustc_hash::FxBuildHasher> =
            left.iter().copied().zip(0..).collect();
        right.iter().filter_map(|key| index.get(key)).sum::<usize>()
    });
});
