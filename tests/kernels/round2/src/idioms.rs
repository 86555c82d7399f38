//! Everyday Rust.

use driver::{black_box, kernel};
use std::collections::{BTreeMap, BinaryHeap};
use std::fmt::Write;

kernel!(rs_btree_ranges, "idiom", 27, |b| {
    let keys = b.random.ints(10_000, 1 << 20);
    b.time(|| {
        let mut map = BTreeMap::new();
        for &key in &keys {
            map.insert(key, key % 100);
        }
        keys.iter().filter_map(|key| map.range(key / 2..).next()).map(|(_, value)| value).sum::<u32>()
    });
});

kernel!(rs_dijkstra, "idiom", 10, |b| {
    let edges = b.random.many(10_000, |r| r.many(4, |r| (r.below(10_000), r.below(100) as u32)));
    b.time(|| {
        let mut distance = vec![u32::MAX; edges.len()];
        let mut queue = BinaryHeap::from([std::cmp::Reverse((0, 0))]);
        while let Some(std::cmp::Reverse((cost, node))) = queue.pop() {
            if cost < distance[node] {
                distance[node] = cost;
                queue.extend(edges[node].iter().map(|&(to, weight)| std::cmp::Reverse((cost + weight, to))));
            }
        }
        distance
    });
});

kernel!(rs_write_table, "idiom", 91, |b| {
    let rows = b.random.many(5000, |r| (r.word(), r.below(100_000), r.bits() as u8));
    b.time(|| {
        let mut text = String::new();
        for (name, count, flags) in &rows {
            writeln!(text, "{name:<12}{count:>8} {flags:02x}").unwrap();
        }
        text
    });
});

kernel!(rs_stack_machine, "idiom", 210, |b| {
    #[derive(Clone, Copy)]
    enum Op {
        Push(i64),
        Add,
        Multiply,
        Negate,
    }
    let code = b
        .random
        .many(20_000, |r| [Op::Push(r.below(9) as i64), [Op::Add, Op::Multiply, Op::Negate][r.below(3)]]);
    b.time(|| {
        let mut stack = vec![1i64];
        for op in code.iter().flatten() {
            let value = match *op {
                Op::Push(value) => value,
                Op::Add => stack.pop()?.wrapping_add(stack.pop()?),
                Op::Multiply => stack.pop()?.wrapping_mul(stack.pop()?),
                Op::Negate => stack.pop()?.wrapping_neg(),
            };
            stack.push(value);
        }
        Some(stack)
    });
});

kernel!(rs_sieve, "idiom", 100, |b| {
    let limit = black_box(200_000);
    b.time(|| {
        let mut prime = vec![true; limit + 1];
        for i in (2..=limit).take_while(|i| i * i <= limit) {
            if prime[i] {
                (i * i..=limit).step_by(i).for_each(|multiple| prime[multiple] = false);
            }
        }
        prime.iter().filter(|&&is| is).count()
    });
});

// An even number of passes would undo itself.
kernel!(rs_xor_mask, "idiom", 1601, |b| {
    let (mut payload, key) = (b.random.bytes(100_000), (b.random.bits() as u32).to_be_bytes());
    b.time(|| payload.iter_mut().enumerate().for_each(|(i, byte)| *byte ^= key[i % 4]));
    b.check(&payload);
});

kernel!(rs_float_to_pcm, "idiom", 1300, |b| {
    let samples = b.random.floats(40_000);
    b.time(|| {
        samples
            .iter()
            .flat_map(|s| (((s * 1.2).clamp(-1.0, 1.0) * 32767.0) as i16).to_le_bytes())
            .collect::<Vec<_>>()
    });
});

kernel!(rs_common_subsequence, "idiom", 39, |b| {
    let (x, y) = (b.random.text(500).into_bytes(), b.random.text(500).into_bytes());
    b.time(|| {
        let mut table = vec![vec![0u32; y.len() + 1]; x.len() + 1];
        for i in 1..=x.len() {
            for j in 1..=y.len() {
                table[i][j] = if x[i - 1] == y[j - 1] {
                    table[i - 1][j - 1] + 1
                } else {
                    table[i - 1][j].max(table[i][j - 1])
                };
            }
        }
        table[x.len()][y.len()]
    });
});
