//! From the process's first instruction to its first request.

use std::ffi::OsStr;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::{io, panic, thread};

use lv_settings::Settings;
use lv_vulkan::{Config, Device, Error, Result};

use super::batches::{self, Ticket};
use super::socket::Socket;
use super::state::State;
use super::{detach, session, watch};
use crate::service::channel::{Connection, DONE, FAILED, Listener, SILENT_TICKS, TICK};
use crate::service::folder::{Folder, Lock};
use crate::service::{BUILD, reply};

/// The plugin's ELF entry point. The loader has started the C library, and run none of the plugin's
/// constructors, which would need LLVM.
///
/// # Safety
/// Only the loader may call it.
#[unsafe(no_mangle)]
#[cfg_attr(target_arch = "x86_64", unsafe(naked))]
pub unsafe extern "C" fn lv_service_entry() -> ! {
    // The loader jumps here, and a function expects the stack that a call leaves.
    #[cfg(target_arch = "x86_64")]
    std::arch::naked_asm!("xor ebp, ebp", "and rsp, -16", "call {}", sym main);
    #[cfg(not(target_arch = "x86_64"))]
    main()
}

extern "C" fn main() -> ! {
    _ = panic::catch_unwind(|| {
        // SAFETY: nothing has run yet.
        let Ok(starter) = unsafe { detach::detach() }.and_then(Connection::checked) else { return };
        let (queue, tickets) = mpsc::channel();
        match start(&starter, queue) {
            Ok((state, device)) => {
                _ = starter.send(DONE, &[], &[]);
                drop(starter);
                batches::drive(state, device, &tickets);
            }
            Err(error) => _ = starter.send(FAILED, &reply::encode_error(&error), &[]),
        }
    });
    // SAFETY: this runs no exit handler, in which a driver might crash or hang.
    unsafe { libc::_exit(1) }
}

fn failure(cause: impl ToString) -> Error {
    Error::Service(cause.to_string())
}

/// The socket appears only once the device is open, so a service that cannot work is never found.
fn start(starter: &Connection, queue: Sender<Ticket>) -> Result<(&'static State, &'static Device)> {
    let orders = starter.receive(SILENT_TICKS).map_err(failure)?;
    let other_build = || failure("the plugin on disk is of another build than the one in use");
    let path =
        Path::new(OsStr::from_bytes(orders.body.strip_prefix(BUILD.as_bytes()).ok_or_else(other_build)?));
    let parts =
        path.parent().zip(path.file_name().and_then(OsStr::to_str)).zip(orders.files.into_iter().next());
    let ((parent, name), file) = parts.ok_or_else(other_build)?;
    let folder = Folder { path: parent.into(), file: file.into() };
    let _lock = Lock(folder.file.as_fd());

    let settings = Settings::from_env().map_err(failure)?;
    let state: &State = Box::leak(Box::new(State { settings, ..State::default() }));
    spawn("lv-watch", || watch::watch(state)).map_err(failure)?;
    let device = state.driving(|| Device::open(&Config::from(&state.settings)))?;
    let device = state.device.get_or_init(|| device);
    let (socket, listener) = Socket::bind(&folder, name)
        .map_err(|error| failure(format!("cannot listen at {}: {error}", path.display())))?;
    _ = state.socket.set(socket);
    spawn("lv-listen", move || listen(state, &listener, &queue)).map_err(failure)?;
    Ok((state, device))
}

fn listen(state: &'static State, listener: &Listener, queue: &Sender<Ticket>) {
    loop {
        let Ok(client) = listener.accept() else {
            // Another user was turned away, or files have run out until some compiler is answered.
            thread::sleep(TICK / 100);
            continue;
        };
        let queue = queue.clone();
        state.connections.add(1);
        let serve = move || {
            _ = session::serve(state, client, &queue);
            state.connections.add(-1);
        };
        if spawn("lv-session", serve).is_err() {
            state.connections.add(-1);
        }
    }
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name(name.into()).spawn(work).map(drop)
}
