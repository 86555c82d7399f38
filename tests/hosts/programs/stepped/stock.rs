//! For a debugger to stop at every line: slices, enums, tuples, a closure and shadowed names.
use std::hint::black_box;

#[derive(Clone, Copy)]
enum Order {
    Buy(u32),
    Sell { count: u32, price: f64 },
}

fn apply(order: Order, held: i64, cash: f64) -> (i64, f64) {
    let fee = black_box(cash / 100.0);
    match order {
        Order::Buy(count) => {
            let held = held + i64::from(count);
            println!("{}", held + 1);
            (held, cash - fee)
        }
        Order::Sell { count, price } => {
            let gain = f64::from(count) * price;
            println!("{}", gain + 1.0);
            (held - i64::from(count), cash + gain - fee)
        }
    }
}

#[inline(never)]
fn checksum(text: &str, salt: u8, limit: Option<usize>) -> u64 {
    let mut sum = u64::from(salt);
    let limit = limit.unwrap_or(text.len());
    for byte in text.bytes().take(limit) {
        let mixed = sum.wrapping_mul(31) + u64::from(byte);
        println!("{}", mixed % 7);
        sum = mixed ^ (sum >> 3);
    }
    black_box(limit);
    sum
}

fn main() {
    let start = black_box(3);
    let orders = [Order::Buy(start), Order::Sell { count: start - 1, price: 2.5 }];
    let mut state = (i64::from(start), 50.0);
    for order in black_box(orders) {
        state = apply(order, state.0, state.1);
        println!("{}", state.0 + 1);
    }
    let salted = |salt: u8| {
        let sum = checksum(black_box("stock"), salt, black_box(Some(4)));
        black_box(sum) + u64::from(start)
    };
    let total = salted(black_box(200));
    println!("{total} {}", state.1);
}
