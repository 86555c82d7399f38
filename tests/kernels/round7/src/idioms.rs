//! Everyday Rust.

use driver::kernel;

kernel!(rs_retain_range, "idiom", 10, |b| {
    let v = b.random.ints(500_000, 1000);
    b.time(|| {
        let mut v = v.clone();
        v.retain(|x| (200..700).contains(x));
        v
    });
});

kernel!(rs_unzip_points, "idiom", 140, |b| {
    let v = b.random.many(30_000, |r| (r.real(), r.real()));
    b.time(|| v.iter().map(|&(x, y)| (x + y, x - y)).unzip::<_, _, Vec<_>, Vec<_>>());
});

kernel!(rs_lowercase, "idiom", 16, |b| {
    let t = b.random.unicode(500_000);
    b.time(|| t.to_lowercase());
});

kernel!(rs_wide_remainders, "idiom", 64, |b| {
    let v = b.random.many(100_000, |r| r.bits());
    b.time(|| v.iter().fold(1u128, |h, &x| (h * 31 + u128::from(x)) % ((1 << 61) - 1)));
});

kernel!(rs_saturating_gain, "idiom", 130, |b| {
    let v = b.random.many(50_000, |r| r.bits() as i16);
    b.time(|| v.windows(2).map(|w| w[0].saturating_mul(2).saturating_sub(w[1])).collect::<Vec<_>>());
});

kernel!(rs_rising_subsequence, "idiom", 26, |b| {
    let v = b.random.ints(100_000, 1 << 30);
    b.time(|| {
        let mut t = Vec::new();
        for &x in &v {
            match t.binary_search(&x) {
                Err(i) if i == t.len() => t.push(x),
                Ok(i) | Err(i) => t[i] = x,
            }
        }
        t
    });
});

kernel!(rs_parse_addresses, "idiom", 19, |b| {
    let v = b.random.many(60_000, |r| std::net::Ipv4Addr::from(r.bits() as u32).to_string());
    b.time(|| {
        v.iter().map(|s| s.split('.').map(|p| p.parse::<u32>().unwrap()).fold(0, |a, p| a << 8 | p)).max()
    });
});

kernel!(rs_polygon_area, "idiom", 720, |b| {
    let v = b.random.many(50_000, |r| [r.real(), r.real()]);
    b.time(|| v.iter().zip(v.iter().cycle().skip(1)).map(|(p, q)| p[0] * q[1] - p[1] * q[0]).sum::<f64>());
});

kernel!(rs_letter_sets, "idiom", 19, |b| {
    let t = b.random.text(600_000);
    b.time(|| {
        t.lines()
            .map(|l| {
                l.bytes().filter(u8::is_ascii_lowercase).fold(0u32, |m, c| m | 1 << (c - b'a')).count_ones()
            })
            .sum::<u32>()
    });
});
