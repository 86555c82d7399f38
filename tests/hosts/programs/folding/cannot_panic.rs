//! Links only if no way to unwind is left in these functions, since nothing defines `unproved`.

struct Proof;

impl Drop for Proof {
    fn drop(&mut self) {
        extern "C" {
            fn unproved();
        }
        unsafe { unproved() }
    }
}

fn without_panic<T>(work: impl FnOnce() -> T) -> T {
    let proof = Proof;
    let result = work();
    std::mem::forget(proof);
    result
}

#[inline(never)]
fn first_word(bytes: &[u8]) -> u16 {
    without_panic(|| if bytes.len() < 2 { 0 } else { u16::from_be_bytes(bytes[..2].try_into().unwrap()) })
}

#[inline(never)]
fn at_most(bytes: &[u8], count: usize) -> &[u8] {
    without_panic(|| &bytes[..count.min(bytes.len())])
}

fn main() {
    println!("{}", first_word(at_most(std::hint::black_box(&[1, 2, 3]), std::hint::black_box(2))));
}
