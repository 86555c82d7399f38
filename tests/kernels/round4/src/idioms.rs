//! Everyday Rust.

use driver::{black_box, kernel};
use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;

kernel!(rs_trait_objects, "idiom", 120, |b| {
    let (gain, samples) = (b.random.real(), b.random.reals(30_000));
    let stages: Vec<Box<dyn Fn(f64) -> Option<f64>>> = vec![
        Box::new(|x| Some(x * gain)),
        Box::new(|x| (x > -0.05).then_some(x)),
        Box::new(|x| Some(x.abs().sqrt())),
    ];
    b.time(|| samples.iter().filter_map(|&x| stages.iter().try_fold(x, |x, stage| stage(x))).sum::<f64>());
});

kernel!(rs_shared_accounts, "idiom", 180, |b| {
    let accounts = b.random.many(1000, |r| Rc::new(RefCell::new(r.below(1000) as i64)));
    let transfers = b.random.many(30_000, |r| (r.below(1000), r.below(1000), r.below(500) as i64));
    b.time(|| {
        for &(from, to, amount) in &transfers {
            let (from, to) = (accounts[from].clone(), accounts[to].clone());
            if *from.borrow() >= amount {
                *from.borrow_mut() -= amount;
                *to.borrow_mut() += amount;
            }
        }
    });
    b.check(&accounts);
});

kernel!(rs_derived_hash, "idiom", 83, |b| {
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    struct Cell {
        x: i16,
        y: i16,
        lit: bool,
    }
    let cells = b.random.many(20_000, |r| Cell {
        x: r.below(100) as i16,
        y: r.below(100) as i16,
        lit: r.below(2) == 0,
    });
    b.time(|| cells.iter().copied().collect::<HashSet<_>>().len());
});

kernel!(rs_transpose, "idiom", 1100, |b| {
    let (width, height) = black_box((200, 150));
    let values = &b.random.floats(width * height);
    b.time(|| (0..width).flat_map(|x| (0..height).map(move |y| values[y * width + x])).collect::<Vec<_>>());
});

kernel!(rs_replace_and_join, "idiom", 48, |b| {
    let text = b.random.unicode(100_000);
    let tidy = |line: &str| line.trim_end_matches('.').replace("the", "a").to_uppercase();
    b.time(|| text.lines().map(tidy).collect::<Vec<_>>().join("; "));
});

kernel!(rs_column_statistics, "idiom", 600, |b| {
    let column = b.random.many(30_000, |r| (r.below(10) > 0).then(|| r.bits() as i32));
    b.time(|| {
        let present = || column.iter().flatten().copied();
        (present().min(), present().max(), present().map(i64::from).sum::<i64>() / present().count() as i64)
    });
});

kernel!(rs_bit_packing, "idiom", 1000, |b| {
    let (values, width) = (b.random.ints(30_000, 1 << 11), black_box(11));
    b.time(|| {
        let (mut out, mut pending, mut filled) = (Vec::new(), 0u64, 0);
        for &value in &values {
            pending |= u64::from(value) << filled;
            filled += width;
            while filled >= 8 {
                out.push(pending as u8);
                pending >>= 8;
                filled -= 8;
            }
        }
        out
    });
});

kernel!(rs_nearest_centre, "idiom", 260, |b| {
    let mut points = |count| b.random.many(count, |r| std::array::from_fn::<f32, 4, _>(|_| r.real() as f32));
    let (points, centres) = (points(5000), points(16));
    let distance = |p: &[f32; 4], q: &[f32; 4]| p.iter().zip(q).map(|(p, q)| (p - q).powi(2)).sum::<f32>();
    let nearest = |p| centres.iter().map(|q| distance(p, q)).enumerate().min_by(|x, y| x.1.total_cmp(&y.1));
    b.time(|| points.iter().filter_map(nearest).map(|(index, _)| index).sum::<usize>());
});
