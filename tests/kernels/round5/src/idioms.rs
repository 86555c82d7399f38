//! Everyday Rust.

use driver::{black_box, kernel};
use std::hash::Hasher;

kernel!(rs_records_from_bytes, "idiom", 300, |b| {
    fn record(bytes: &[u8]) -> Result<(u16, u32, f32), Box<dyn std::error::Error>> {
        let kind = u16::from_be_bytes(bytes.get(..2).ok_or("short")?.try_into()?);
        let size = u32::from_le_bytes(bytes.get(2..6).ok_or("short")?.try_into()?);
        Ok((kind, size, f32::from(*bytes.get(6).ok_or("short")?) / 255.0))
    }
    let data = b.random.bytes(8 * 10_000);
    b.time(|| data.chunks(8).map(record).collect::<Result<Vec<_>, _>>().unwrap());
});

kernel!(rs_expression_tree, "idiom", 500, |b| {
    enum Expression {
        Number(i32),
        Sum(Vec<Expression>),
        Choice(Box<[Expression; 3]>),
    }
    fn grow(r: &mut driver::Random, depth: u32) -> Expression {
        match (depth, r.below(2)) {
            (0, _) => Expression::Number(r.below(100) as i32),
            (_, 0) => Expression::Sum(r.many(3, |r| grow(r, depth - 1))),
            _ => Expression::Choice(Box::new([(); 3].map(|()| grow(r, depth - 1)))),
        }
    }
    fn value(expression: &Expression) -> Option<i32> {
        match expression {
            Expression::Number(number) => Some(*number),
            Expression::Sum(terms) => terms.iter().try_fold(0i32, |sum, term| sum.checked_add(value(term)?)),
            Expression::Choice(parts) => value(&parts[if value(&parts[0])? % 2 == 0 { 1 } else { 2 }]),
        }
    }
    let tree = grow(&mut b.random, 11);
    b.time(|| value(&tree));
});

kernel!(rs_insertion_sort, "idiom", 180, |b| {
    let values = b.random.ints(20_000, 1000);
    b.time(|| {
        let mut sorted = values.clone();
        for run in sorted.chunks_mut(32) {
            for i in 1..run.len() {
                let mut j = i;
                while j > 0 && run[j - 1] > run[j] {
                    run.swap(j - 1, j);
                    j -= 1;
                }
            }
        }
        sorted
    });
});

kernel!(rs_luhn_digits, "idiom", 240, |b| {
    let cards = b.random.many(10_000, |r| (r.bits() >> 11).to_string());
    let weigh = |(at, digit): (usize, u32)| if at % 2 == 0 { digit } else { digit * 2 % 10 + digit / 5 };
    let sum =
        |card: &str| card.chars().rev().filter_map(|c| c.to_digit(10)).enumerate().map(weigh).sum::<u32>();
    b.time(|| cards.iter().filter(|card| sum(card) % 10 == 0).count());
});

kernel!(rs_hamming_search, "idiom", 390, |b| {
    let prints = b.random.many(20_000, |r| [r.bits(), r.bits(), r.bits(), r.bits()]);
    let distance =
        |x: &[u64; 4], y: &[u64; 4]| x.iter().zip(y).map(|(x, y)| (x ^ y).count_ones()).sum::<u32>();
    b.time(|| prints[1..].iter().min_by_key(|print| distance(print, &prints[0])));
});

kernel!(rs_heat_grid, "idiom", 880, |b| {
    struct Grid(usize, Vec<f32>);
    impl std::ops::Index<(usize, usize)> for Grid {
        type Output = f32;
        fn index(&self, (x, y): (usize, usize)) -> &f32 {
            &self.1[y * self.0 + x]
        }
    }
    let side = black_box(160);
    let (grid, mut next) = (Grid(side, b.random.floats(side * side)), vec![0.0; side * side]);
    b.time(|| {
        for y in 1..side - 1 {
            for x in 1..side - 1 {
                next[y * side + x] =
                    (grid[(x - 1, y)] + grid[(x + 1, y)] + grid[(x, y - 1)] + grid[(x, y + 1)]) / 4.0;
            }
        }
    });
    b.check(&next);
});

kernel!(rs_run_lengths, "idiom", 860, |b| {
    let pixels = b.random.image(256, 1);
    b.time(|| {
        pixels.chunk_by(|x, y| x / 8 == y / 8).map(|run| (run[0], run.len() as u16)).collect::<Vec<_>>()
    });
});

kernel!(rs_sort_records, "idiom", 33, |b| {
    #[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
    struct Person {
        city: &'static str,
        age: Option<u8>,
        name: String,
    }
    let people = b.random.many(5000, |r| Person {
        city: r.word(),
        age: r.below(300).try_into().ok(),
        name: r.text(8),
    });
    b.time(|| {
        let (mut sorted, mut hasher) = (people.clone(), std::hash::DefaultHasher::new());
        sorted.sort();
        std::hash::Hash::hash(&sorted, &mut hasher);
        hasher.finish()
    });
});
