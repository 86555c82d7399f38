//! Registers and times the Rust kernels. `driver.h` is its twin for the other languages.

mod data;

use std::fmt::{self, Debug, Write};
use std::process::ExitCode;
use std::sync::Mutex;

pub use data::Random;
pub use std::hint::black_box;

/// Defines a kernel: its name, its library or "idiom", how often its timed part runs, and its body.
#[macro_export]
macro_rules! kernel {
    ($name:ident, $library:literal, $passes:literal, |$bench:ident| $body:expr) => {
        fn $name($bench: &mut $crate::Bench) {
            $body
        }
        const _: () = {
            extern "C" fn register() {
                $crate::register(stringify!($name), $passes, $name);
            }
            #[used]
            #[unsafe(link_section = ".init_array")]
            static AT_START: extern "C" fn() = register;
        };
    };
}

type Kernel = (&'static str, u32, fn(&mut Bench));

static KERNELS: Mutex<Vec<Kernel>> = Mutex::new(Vec::new());

#[doc(hidden)]
pub fn register(name: &'static str, passes: u32, body: fn(&mut Bench)) {
    KERNELS.lock().unwrap().push((name, passes, body));
}

/// What a kernel is given: seeded inputs, a clock and a checksum.
pub struct Bench {
    pub random: Random,
    passes: u32,
    seconds: f64,
    checksum: Checksum,
}

impl Bench {
    /// Times all passes of `work`. The last one's result goes into the checksum.
    pub fn time<T: Debug>(&mut self, mut work: impl FnMut() -> T) {
        let mut result = None;
        self.repeat(&mut || result = Some(work()));
        self.check(&result);
    }

    /// Adds a value to the checksum.
    pub fn check(&mut self, value: &dyn Debug) {
        write!(self.checksum, "{value:?}").unwrap();
    }

    // The opaque call hides all that the work has captured.
    #[inline(never)]
    fn repeat(&mut self, work: &mut dyn FnMut()) {
        let start = thread_seconds();
        for _ in 0..self.passes {
            black_box(&mut *work)();
        }
        self.seconds += thread_seconds() - start;
    }
}

struct Checksum(u64);

impl Write for Checksum {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = text.bytes().fold(self.0, |sum, byte| (sum ^ u64::from(byte)).wrapping_mul(0x100000001b3));
        Ok(())
    }
}

fn thread_seconds() -> f64 {
    const CLOCK_THREAD_CPUTIME_ID: i32 = 3;
    unsafe extern "C" {
        fn clock_gettime(clock: i32, time: &mut [i64; 2]) -> i32;
    }
    let mut time = [0; 2];
    // SAFETY: on 64-bit Linux, a timespec is two such integers.
    assert_eq!(unsafe { clock_gettime(CLOCK_THREAD_CPUTIME_ID, &mut time) }, 0);
    time[0] as f64 + time[1] as f64 * 1e-9
}

/// Runs the kernels that the arguments name, or all, and prints each one's name, seconds and checksum.
pub fn main() -> ExitCode {
    let kernels = KERNELS.lock().unwrap();
    let mut names: Vec<String> = std::env::args().skip(1).collect();
    if names.is_empty() {
        names.extend(kernels.iter().map(|kernel| kernel.0.to_owned()));
    }
    for name in names {
        let Some(&(_, passes, body)) = kernels.iter().find(|kernel| kernel.0 == name) else {
            eprintln!("no kernel '{name}'");
            return ExitCode::FAILURE;
        };
        let mut bench = Bench { random: Random::seeded(), passes, seconds: 0.0, checksum: Checksum(1) };
        body(&mut bench);
        println!("{name} {:.6} {:016x}", bench.seconds, bench.checksum.0);
    }
    ExitCode::SUCCESS
}
