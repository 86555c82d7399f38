//! Everyday Rust.

use driver::{black_box, kernel};
use std::collections::HashMap;

kernel!(rs_word_count, "idiom", 34, |b| {
    let text = b.random.text(200_000);
    b.time(|| {
        let mut counts = HashMap::new();
        for word in text.split_whitespace() {
            *counts.entry(word).or_insert(0) += 1;
        }
        (counts.len(), counts.into_values().max())
    });
});

kernel!(rs_sort_by_key, "idiom", 150, |b| {
    let rows = b.random.many(20_000, |r| (r.below(5000) as u32, r.bits() as u16));
    b.time(|| {
        let mut sorted = rows.clone();
        sorted.sort_by_key(|row| row.0);
        sorted
    });
});

kernel!(rs_zip_dot, "idiom", 12000, |b| {
    let (x, y) = (b.random.ints(20_000, 200), b.random.ints(20_000, 200));
    b.time(|| x.iter().zip(&y).map(|(x, y)| x * y).sum::<u32>());
});

kernel!(rs_matrix_indexed, "idiom", 48, |b| {
    let n = black_box(96);
    let (x, y) = (b.random.reals(n * n), b.random.reals(n * n));
    b.time(|| {
        let mut product = vec![0.0; n * n];
        for i in 0..n {
            for k in 0..n {
                for j in 0..n {
                    product[i * n + j] += x[i * n + k] * y[k * n + j];
                }
            }
        }
        product
    });
});

kernel!(rs_reverse_complement, "idiom", 2300, |b| {
    let bases = b.random.many(100_000, |r| b"ACGT"[r.below(4)]);
    let complement = |base: &u8| match base {
        b'A' => b'T',
        b'C' => b'G',
        b'G' => b'C',
        b'T' => b'A',
        _ => b'N',
    };
    b.time(|| bases.iter().rev().map(complement).collect::<Vec<_>>());
});

kernel!(rs_parse_lines, "idiom", 94, |b| {
    let text = b.random.joined(200_000, |r| format!("{} = {}\n", r.word(), r.below(100_000)));
    b.time(|| {
        text.lines().filter_map(|line| line.split_once('=')?.1.trim().parse::<u64>().ok()).sum::<u64>()
    });
});

kernel!(rs_grayscale, "idiom", 480, |b| {
    let pixels = b.random.image(256, 3);
    let gray = |p: &[u8]| ((77 * p[0] as u32 + 150 * p[1] as u32 + 29 * p[2] as u32) >> 8) as u8;
    b.time(|| pixels.chunks_exact(3).map(gray).collect::<Vec<_>>());
});

kernel!(rs_windows_peaks, "idiom", 2200, |b| {
    let samples = b.random.ints(50_000, 1000);
    b.time(|| samples.windows(3).filter(|w| w[1] > w[0] && w[1] > w[2]).count());
});
