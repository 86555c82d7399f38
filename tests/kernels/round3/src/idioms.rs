//! Everyday Rust.

use driver::{black_box, kernel};
use std::collections::VecDeque;
use std::io::{BufRead, BufReader};

kernel!(rs_flood_fill, "idiom", 110, |b| {
    let side = black_box(200i32);
    let walls = b.random.many(200 * 200, |r| r.below(5) == 0);
    b.time(|| {
        let (mut seen, mut queue, mut farthest) = (walls.clone(), VecDeque::from([(100, 100, 0)]), 0);
        while let Some((x, y, steps)) = queue.pop_front() {
            farthest = steps;
            for (dx, dy) in [(0, 1), (1, 0), (0, -1), (-1, 0)] {
                let (x, y) = (x + dx, y + dy);
                if (0..side).contains(&x) && (0..side).contains(&y) && !seen[(y * side + x) as usize] {
                    seen[(y * side + x) as usize] = true;
                    queue.push_back((x, y, steps + 1));
                }
            }
        }
        farthest
    });
});

kernel!(rs_tokenize_chars, "idiom", 16, |b| {
    let text = b.random.json(100_000);
    b.time(|| {
        let (mut chars, mut tokens) = (text.chars().peekable(), Vec::new());
        while let Some(first) = chars.next() {
            let mut token = String::from(first);
            while let Some(next) = chars.next_if(|c| first.is_alphanumeric() && c.is_alphanumeric()) {
                token.push(next);
            }
            if !first.is_whitespace() {
                tokens.push(token);
            }
        }
        tokens
    });
});

kernel!(rs_boxed_tree, "idiom", 38, |b| {
    struct Node(u32, [Option<Box<Node>>; 2]);
    fn depth(tree: &Option<Box<Node>>) -> usize {
        tree.as_ref().map_or(0, |node| 1 + depth(&node.1[0]).max(depth(&node.1[1])))
    }
    let keys = b.random.ints(10_000, 1 << 30);
    b.time(|| {
        let mut root: Option<Box<Node>> = None;
        for &key in &keys {
            let mut slot = &mut root;
            while let Some(node) = slot {
                slot = &mut node.1[usize::from(key > node.0)];
            }
            *slot = Some(Box::new(Node(key, [None, None])));
        }
        depth(&root)
    });
});

kernel!(rs_buffered_lines, "idiom", 100, |b| {
    let text = b.random.text(200_000);
    let lines = || BufReader::new(text.as_bytes()).lines().map_while(Result::ok);
    b.time(|| lines().filter(|line| line.to_ascii_lowercase().contains("river")).count());
});

kernel!(rs_fir_filter, "idiom", 3200, |b| {
    let (signal, taps): (_, [f32; 8]) = (b.random.floats(20_000), b.random.floats(8).try_into().unwrap());
    b.time(|| signal.windows(8).map(|w| w.iter().zip(taps).map(|(x, t)| x * t).sum()).collect::<Vec<f32>>());
});

kernel!(rs_sort_dedup, "idiom", 39, |b| {
    let ids = b.random.ints(30_000, 40_000);
    b.time(|| {
        let mut unique = ids.clone();
        unique.sort_unstable();
        unique.dedup();
        ids.iter().filter(|&id| unique.binary_search(&(id + 1)).is_ok()).count()
    });
});

kernel!(rs_modular_powers, "idiom", 29, |b| {
    const MODULUS: u64 = 1_000_000_007;
    fn power(mut base: u64, mut exponent: u32) -> u64 {
        let mut result = 1;
        while exponent > 0 {
            if exponent & 1 == 1 {
                result = result * base % MODULUS;
            }
            base = base * base % MODULUS;
            exponent >>= 1;
        }
        result
    }
    let values = b.random.ints(10_000, 1 << 29);
    b.time(|| values.iter().map(|&value| power(value.into(), value)).sum::<u64>());
});

kernel!(rs_alpha_blend, "idiom", 960, |b| {
    let (mut canvas, sprite) = (b.random.image(128, 4), b.random.bytes(128 * 128 * 4));
    b.time(|| {
        for (below, above) in canvas.chunks_exact_mut(4).zip(sprite.chunks_exact(4)) {
            let alpha = above[3] as u16;
            for i in 0..3 {
                below[i] = ((above[i] as u16 * alpha + below[i] as u16 * (255 - alpha)) / 255) as u8;
            }
        }
    });
    b.check(&canvas);
});
