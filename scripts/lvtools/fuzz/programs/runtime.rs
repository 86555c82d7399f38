// What the Rust programs of a batch share. `./batch INDEX` runs one and prints its checksum.
#![forbid(unsafe_code)]
#![allow(warnings, arithmetic_overflow, overflowing_literals, unconditional_panic)]

use std::future::Future;
use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe};
use std::pin::{Pin, pin};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::task::{Context, Poll, Waker};

static CHECKSUM: AtomicU64 = AtomicU64::new(0);

fn mix(a: u64, b: u64) -> u64 {
    let product = (a ^ b).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    product ^ product >> 29
}

/// Adds a value to the checksum, by its address, so that it must lie in memory.
#[inline(never)]
fn see(value: &dyn Digest) {
    CHECKSUM.store(mix(CHECKSUM.load(Relaxed), value.digest()), Relaxed);
}

trait Digest {
    fn digest(&self) -> u64;
}

macro_rules! digest_integers {
    ($($type:ty)*) => {$(
        impl Digest for $type {
            fn digest(&self) -> u64 {
                *self as u64 ^ (*self as u128 >> 64) as u64 >> 1
            }
        }
    )*};
}
digest_integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128);

impl<T: Digest> Digest for [T] {
    fn digest(&self) -> u64 {
        self.iter().fold(3, |sum, each| mix(sum, each.digest()))
    }
}

impl<T: Digest, const N: usize> Digest for [T; N] {
    fn digest(&self) -> u64 {
        self[..].digest()
    }
}

impl<T: Digest> Digest for Vec<T> {
    fn digest(&self) -> u64 {
        self[..].digest()
    }
}

impl<T: Digest> Digest for Box<T> {
    fn digest(&self) -> u64 {
        T::digest(self)
    }
}

impl<T: Digest> Digest for &T {
    fn digest(&self) -> u64 {
        T::digest(self)
    }
}

impl<T: Digest> Digest for &mut T {
    fn digest(&self) -> u64 {
        T::digest(self)
    }
}

impl<T: Digest> Digest for Option<T> {
    fn digest(&self) -> u64 {
        self.as_ref().map_or(5, T::digest)
    }
}

impl<A: Digest, B: Digest> Digest for (A, B) {
    fn digest(&self) -> u64 {
        mix(self.0.digest(), self.1.digest() << 1)
    }
}

/// Shows when it is dropped, and so in what order.
#[derive(Clone)]
struct Loud(u32);

impl Digest for Loud {
    fn digest(&self) -> u64 {
        self.0.into()
    }
}

impl Drop for Loud {
    fn drop(&mut self) {
        see(&!self.0);
    }
}

/// Runs `body`, and shows whether it panicked.
fn catch(body: impl FnOnce()) {
    see(&u8::from(panic::catch_unwind(AssertUnwindSafe(body)).is_ok()));
}

/// A future that is ready when it is polled again.
struct Pause(bool);

impl Future for Pause {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, _: &mut Context) -> Poll<()> {
        if std::mem::replace(&mut self.0, true) { Poll::Ready(()) } else { Poll::Pending }
    }
}

/// Polls at most `most` times. A future that is not ready by then is dropped where it stands.
fn drive<T>(future: impl Future<Output = T>, most: usize) -> Option<T> {
    let mut future = pin!(future);
    for _ in 0..most {
        if let Poll::Ready(result) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return Some(result);
        }
    }
    None
}

fn main() {
    panic::set_hook(Box::new(|_| {}));
    PROGRAMS[std::env::args().nth(1).unwrap().parse::<usize>().unwrap()]();
    println!("{:016x}", CHECKSUM.load(Relaxed));
}
