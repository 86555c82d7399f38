// A recursive function into which eight helpers are inlined, each with a buffer.
use std::hint::black_box;

#[inline(always)]
fn helper<const KIND: u8>() -> usize {
    let mut buffer = [KIND; 1000];
    black_box(&mut buffer)[3].into()
}

/// Gives an address in the deepest frame.
#[inline(never)]
fn walk(depth: usize) -> usize {
    let own = match depth % 8 {
        0 => helper::<0>(),
        1 => helper::<1>(),
        2 => helper::<2>(),
        3 => helper::<3>(),
        4 => helper::<4>(),
        5 => helper::<5>(),
        6 => helper::<6>(),
        _ => helper::<7>(),
    };
    let here = black_box(&own) as *const usize as usize;
    if depth == 0 { here } else { black_box(walk(depth - 1)) }
}

fn main() {
    let level = (walk(black_box(0)) - walk(black_box(100))) / 100;
    assert!(level < 1500, "a frame has {level} bytes");
    println!("ok");
}
