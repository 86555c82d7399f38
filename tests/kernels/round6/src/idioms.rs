//! Everyday Rust.

use driver::kernel;

kernel!(rs_partition, "idiom", 10, |b| {
    let v = b.random.ints(500_000, 1000);
    b.time(|| v.iter().partition::<Vec<u32>, _>(|&&x| x < 400));
});

kernel!(rs_running_balance, "idiom", 580, |b| {
    let v = b.random.ints(100_000, 1000);
    b.time(|| {
        v.iter()
            .scan(0i64, |s, &x| {
                *s += i64::from(x) - 500;
                Some(*s)
            })
            .min()
    });
});

kernel!(rs_checked_total, "idiom", 940, |b| {
    let v = b.random.ints(100_000, 1000);
    b.time(|| v.chunks_exact(2).try_fold(0u64, |s, c| s.checked_add(c[0].checked_mul(c[1])?.into())));
});

kernel!(rs_rot13, "idiom", 110, |b| {
    let t = b.random.text(600_000);
    b.time(|| {
        t.bytes()
            .map(|c| match c {
                b'a'..=b'm' | b'A'..=b'M' => c + 13,
                b'n'..=b'z' | b'N'..=b'Z' => c - 13,
                _ => c,
            })
            .collect::<Vec<_>>()
    });
});

kernel!(rs_select_median, "idiom", 30, |b| {
    let v = b.random.reals(300_000);
    b.time(|| *v.clone().select_nth_unstable_by(v.len() / 2, f64::total_cmp).1);
});

kernel!(rs_optional_mean, "idiom", 22, |b| {
    let v = b.random.many(500_000, |r| (r.below(3) > 0).then(|| r.real()));
    b.time(|| v.iter().flatten().fold((0.0, 0), |(s, n), x| (s + x, n + 1)));
});

kernel!(rs_utf16_round_trip, "idiom", 14, |b| {
    let t = b.random.unicode(600_000);
    b.time(|| String::from_utf16(&t.encode_utf16().collect::<Vec<_>>()).unwrap());
});

kernel!(rs_fenwick_tree, "idiom", 28, |b| {
    let v = b.random.ints(100_000, 4096);
    b.time(|| {
        let mut t = vec![0u32; 4097];
        for &x in &v {
            let mut i = x as usize + 1;
            while i < t.len() {
                t[i] += x;
                i += i & i.wrapping_neg();
            }
        }
        t
    });
});

kernel!(rs_halve_image, "idiom", 120, |b| {
    let v = b.random.image(600, 1);
    b.time(|| {
        v.chunks(1200)
            .flat_map(|r| {
                (0..300)
                    .map(move |x| [0, 1, 600, 601].iter().map(|d| u16::from(r[2 * x + d])).sum::<u16>() / 4)
            })
            .collect::<Vec<_>>()
    });
});
