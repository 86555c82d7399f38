//! Reaching a service, and starting it exactly once.

use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::thread;

use lv_vulkan::Error;
use rustix::process::Pid;

use super::identity::Identity;
use super::program;
use crate::service::channel::{Connection, DONE, SILENT_TICKS, START, TICK};
use crate::service::folder::{Folder, Lock};
use crate::service::server::HUNG_TICKS;
use crate::service::{BUILD, reply};

/// A service ends itself if its driver hangs, so a start that takes longer than this was stopped.
const START_TICKS: u32 = HUNG_TICKS + SILENT_TICKS;
const LOOKS_PER_TICK: u32 = 100;

/// Why an attempt failed.
pub enum Failure {
    /// Another would fail alike.
    Final(Error),
    /// The service died or hung as it started.
    Stillborn,
    /// This process is of no more use, for this reason.
    Lost(Option<Pid>, &'static str),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Final(Error::NoService(error.to_string()))
    }
}

/// Connects to the service, and starts one if there is none, or only the process `lost`.
pub fn connect(identity: &Identity, lost: Option<Pid>) -> Result<Connection, Failure> {
    let folder = Folder::find_or_create()?;
    let address = folder.address(&identity.name);
    let running = || match Connection::to(&address) {
        Ok(connection) => Ok(Some(connection).filter(|found| lost.is_none() || found.peer != lost)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => Ok(None),
        // Its queue of connections stays full.
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
        Err(error) => Err(io::Error::other(format!("cannot connect to {}: {error}", address.display()))),
    };
    for _ in 0..START_TICKS * LOOKS_PER_TICK {
        if let Some(connection) = running()? {
            return Ok(connection);
        }
        if let Some(lock) = folder.try_lock()? {
            if let Some(connection) = running()? {
                return Ok(connection);
            }
            start(identity, &folder, lock)?;
            return running()?.ok_or(Failure::Stillborn);
        }
        thread::sleep(TICK / LOOKS_PER_TICK);
    }
    Err(io::Error::other(format!("another process keeps {} locked", folder.path.display())).into())
}

/// Returns once the service has its device and listens. It shares the lock until then, in case we are killed.
fn start(identity: &Identity, folder: &Folder, lock: Lock) -> Result<(), Failure> {
    let (service, its_end) = Connection::pair()?;
    let orders = [BUILD.as_bytes(), folder.path.join(&identity.name).as_os_str().as_bytes()].concat();
    service.send(START, &orders, &[lock.0])?;
    let loader = program::loader()?;
    let spawned = Command::new(&loader)
        .arg0("llvm-vulkan-service")
        .arg(identity.plugin)
        .env_clear()
        .envs(&identity.environment)
        .stdin(its_end)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn();
    let mut child =
        spawned.map_err(|error| io::Error::other(format!("cannot run {}: {error}", loader.display())))?;
    let answer = service.receive(START_TICKS);
    // The service is the child's child. The child has ended or is about to, and the host may have reaped it.
    _ = child.wait();
    match answer {
        Ok(answer) if answer.kind == DONE => Ok(()),
        Ok(answer) => Err(Failure::Final(match reply::decode_error(&answer.body) {
            Error::DeviceLost => return Err(Failure::Stillborn),
            Error::Service(reason) => Error::NoService(reason),
            other => other,
        })),
        Err(_) => Err(Failure::Stillborn),
    }
}
