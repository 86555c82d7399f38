//! Ending the service when it is idle, out of reach or hung.

use std::sync::atomic::Ordering;
use std::thread;

use lv_settings::FaultKind;

use super::state::State;
use crate::service::channel::TICK;

const IDLE_TICKS: u32 = 600;
/// One Vulkan call may compile a large shader, on a busy machine.
pub const HUNG_TICKS: u32 = 120;
const SIMULATED_HUNG_TICKS: u32 = 2;

/// Counts the ticks for which a number has stayed the same.
#[derive(Default)]
struct Standstill {
    number: u64,
    ticks: u32,
}

impl Standstill {
    fn tick(&mut self, number: u64, counts: bool) -> u32 {
        *self = Self { number, ticks: if counts && number == self.number { self.ticks + 1 } else { 0 } };
        self.ticks
    }
}

pub fn watch(state: &State) -> ! {
    let simulation = state.settings.test_device;
    let will_hang = simulation.fault.is_some_and(|fault| fault.kind == FaultKind::Hang);
    let hung_ticks = if will_hang { SIMULATED_HUNG_TICKS } else { HUNG_TICKS };
    let (mut calls, mut requests) = (Standstill::default(), Standstill::default());
    loop {
        thread::sleep(TICK);
        if calls.tick(lv_vulkan::calls_made(), state.is_driving.load(Ordering::Relaxed)) >= hung_ticks {
            state.end();
        }
        let Some(socket) = state.socket.get() else { continue };
        if state.connections.get() == 0 && !socket.is_in_place() {
            state.end();
        }
        // Whoever has connected by now is still served: the end comes at a later tick.
        if requests.tick(state.requests.get(), state.waiting.get() == 0)
            >= simulation.idle.unwrap_or(IDLE_TICKS)
        {
            socket.withdraw();
        }
    }
}
