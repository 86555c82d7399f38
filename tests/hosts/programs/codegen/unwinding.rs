// Panics through frames with values to drop, and takes a backtrace on the way.
use std::backtrace::Backtrace;
use std::cell::Cell;
use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe};

struct Guard<'a>(&'a Cell<u128>, u128);

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        self.0.set(10 * self.0.get() + self.1);
    }
}

#[inline(never)]
fn descend(dropped: &Cell<u128>, depth: u128) -> u128 {
    let guard = Guard(dropped, depth + 1);
    if depth == 0 {
        panic::resume_unwind(Box::new(Backtrace::force_capture().to_string()));
    }
    if depth == 2 {
        drop(guard);
    }
    black_box(descend(dropped, depth - 1)) + 1
}

fn main() {
    let (dropped, held) = (Cell::new(0), black_box((7_u64, 2.5_f64)));
    let payload = panic::catch_unwind(AssertUnwindSafe(|| descend(&dropped, black_box(4)))).unwrap_err();
    assert_eq!(payload.downcast_ref::<String>().unwrap().matches("::descend").count(), 5);
    assert_eq!((dropped.get(), held), (31245, (7, 2.5)));
    println!("ok");
}
