//! What the service's threads share.

use std::fs;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use lv_settings::Settings;
use lv_vulkan::{Device, Twin};

use super::socket::Socket;

#[derive(Default)]
pub struct Counter(AtomicU64);

impl Counter {
    pub fn add(&self, amount: i64) {
        self.0.fetch_add(amount as u64, Ordering::Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Default)]
pub struct State {
    /// Those that opened the device. Each request brings the rest.
    pub settings: Settings,
    pub device: OnceLock<Device>,
    pub twin: Twin,
    pub socket: OnceLock<Socket>,
    /// Whether the driver has work, and so must be making progress.
    pub is_driving: AtomicBool,
    pub connections: Counter,
    pub requests: Counter,
    /// Requests that are queued or on the device.
    pub waiting: Counter,
    pub failed: Counter,
    pub batches: Counter,
    /// Batches of more than one request.
    pub shared_batches: Counter,
}

impl State {
    pub fn driving<T>(&self, work: impl FnOnce() -> T) -> T {
        self.is_driving.store(true, Ordering::Relaxed);
        let result = work();
        self.is_driving.store(false, Ordering::Relaxed);
        result
    }

    /// A key, a space and a value on each line.
    pub fn status(&self) -> String {
        let device = self.device.get();
        let numbers = [
            ("requests", self.requests.get()),
            ("waiting", self.waiting.get()),
            ("failed", self.failed.get()),
            ("batches", self.batches.get()),
            ("shared_batches", self.shared_batches.get()),
            ("buffer_bytes", device.map_or(0, Device::allocated_bytes) + self.twin.allocated_bytes()),
            ("memory_bytes", resident_bytes().unwrap_or(0)),
        ];
        let numbers = numbers.map(|(key, number)| format!("{key} {number}\n")).concat();
        format!("{numbers}device {}\n", device.map_or("", |device| &device.info().name))
    }

    pub fn withdraw(&self) {
        self.socket.get().inspect(|socket| socket.withdraw());
    }

    /// Ends the process at once. A compiler that is waiting starts another service.
    pub fn end(&self) -> ! {
        self.withdraw();
        // SAFETY: this runs no exit handler, in which a driver might crash or hang.
        unsafe { libc::_exit(0) }
    }
}

fn resident_bytes() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next())?;
    Some(kib.parse::<u64>().ok()? << 10)
}
