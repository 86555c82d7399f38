//! A compiler's requests to the service, each with a second try if the service is lost.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;

use lv_ir::{Function, Plan, Request, Revision, file};
use lv_settings::{ServiceUse, Settings};
use lv_vulkan::{Error, Result, Statistics};
use rustix::process::{Pid, Signal, kill_process};

use super::identity::Identity;
use super::start::{Failure, connect};
use crate::service::channel::{Connection, DONE, SILENT_TICKS, SOLVE, WORKING};
use crate::service::round::Outbox;
use crate::service::{memory, reply};

/// The rounds of one run, with the same settings. The service keeps the functions of each for the next, until this
/// is dropped.
#[derive(Default)]
pub struct Session(Option<(Connection, Outbox)>);

impl Session {
    /// The plans that answer `request` for the valid `functions`, in their order, and their share of the cost.
    /// A function whose revision was in the last call is not sent again.
    ///
    /// The caller must check the plans before it applies them.
    ///
    /// # Errors
    /// [`Error::NoService`] if none can start; else what [`lv_vulkan::solve`] reports, or that two were lost.
    pub fn solve(
        &mut self,
        settings: &Settings,
        functions: &[Function],
        revisions: &[Revision],
        request: &Request,
    ) -> Result<(Vec<Plan>, Statistics)> {
        let mut attempt = |lost| {
            // The service hangs up on a compiler that has long been silent.
            let (service, mut outbox) = match self.0.take().filter(|(service, _)| !service.has_ended()) {
                Some(open) => open,
                None => (connect(&identity(settings)?, lost)?, Outbox::default()),
            };
            let memory =
                (outbox.write(request, functions, revisions, settings.threads.unwrap_or(usize::MAX)))
                    .map_err(|error| io::Error::other(format!("cannot share memory: {error}")))?;
            let answer = ask(&service, &parameters(settings), memory, functions.len())?;
            self.0 = Some((service, outbox));
            Ok(answer)
        };
        let outcome = match attempt(None) {
            Err(Failure::Lost(process, _)) => attempt(process),
            Err(Failure::Stillborn) => attempt(None),
            outcome => outcome,
        };
        outcome.map_err(|failure| match failure {
            Failure::Final(error) => error,
            Failure::Stillborn => Error::NoService("it ended as it started".into()),
            Failure::Lost(_, reason) => Error::Service(format!(
                "the device service failed twice; the second time, {reason}; run again, or set LV_SERVICE=0 or \
                 LV_BACKEND=cpu"
            )),
        })
    }
}

/// Whether the service for these settings runs, or has now been started.
pub fn is_available(settings: &Settings) -> bool {
    identity(settings).is_ok_and(|identity| connect(&identity, None).is_ok())
}

/// A service ends with the PID namespace of its starter, and a sandbox makes one for each compiler. So there
/// only `LV_SERVICE=1` uses one.
fn identity(settings: &Settings) -> io::Result<Identity> {
    /// The kernel gives its first namespace this fixed number.
    const FIRST_NAMESPACE: u64 = 0xEFFF_FFFC;
    let is_outside =
        fs::metadata("/proc/self/ns/pid").is_ok_and(|namespace| namespace.ino() == FIRST_NAMESPACE);
    if !is_outside && settings.service != Some(ServiceUse::On) {
        return Err(io::Error::other("in a PID namespace, it takes LV_SERVICE=1"));
    }
    Identity::of(settings)
}

/// The settings that the service honours per request.
fn parameters(settings: &Settings) -> String {
    let Settings { memory_limit_bytes, fast_paths, timestamps, .. } = settings;
    let threads = settings.threads.unwrap_or(usize::MAX);
    format!(
        "memory-limit-bytes={memory_limit_bytes};fast-paths={fast_paths};timestamps={timestamps};threads={threads}"
    )
}

fn ask(
    service: &Connection,
    parameters: &str,
    memory: Option<File>,
    functions: usize,
) -> std::result::Result<(Vec<Plan>, Statistics), Failure> {
    let lost = |reason| Failure::Lost(service.peer, reason);
    let sent = service.send(SOLVE, parameters.as_bytes(), memory.as_ref().map(File::as_fd).as_slice());
    drop(memory);
    let answer = sent.and_then(|()| {
        loop {
            match service.receive(SILENT_TICKS)? {
                message if message.kind == WORKING => {}
                answer => return Ok(answer),
            }
        }
    });
    let answer = answer.map_err(|error| match error.kind() {
        ErrorKind::TimedOut => {
            kill(service.peer);
            lost("it fell silent")
        }
        _ => lost("it ended, or its driver hung"),
    })?;
    if answer.kind != DONE {
        return Err(match reply::decode_error(&answer.body) {
            Error::DeviceLost => lost("it lost the Vulkan device"),
            error => Failure::Final(error),
        });
    }
    let plans = memory::map(answer.files.first()).map_err(|error| {
        Failure::Final(Error::Service(format!(
            "cannot read the device service's plans: {error}; set LV_SERVICE=0"
        )))
    })?;
    let plans = file::read_plans(&plans).filter(|plans| plans.len() == functions);
    plans.zip(reply::decode_cost(&answer.body)).ok_or_else(|| lost("its answer was damaged"))
}

/// Ends a service that holds a connection open, so that the number is still its own.
pub fn kill(service: Option<Pid>) {
    if let Some(process) = service {
        _ = kill_process(process, Signal::KILL);
    }
}
