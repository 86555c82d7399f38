//! Looking at a user's services, and ending them.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::{fs, thread};

use lv_settings::Settings;
use rustix::process::Pid;

use super::identity::Identity;
use super::request::kill;
use crate::service::channel::{Connection, SILENT_TICKS, STATUS, STOP};
use crate::service::folder::Folder;

/// What a service says of itself. `docs/use/service.md` lists the keys. A silent one has only `pid` and `socket`.
pub type Status = BTreeMap<String, String>;

/// The user's services, of every build. None is started.
pub fn list() -> io::Result<Vec<Status>> {
    let entry = |line: &str| line.split_once(' ').map(|(key, value)| (key.into(), value.into()));
    for_each(|folder, name, service| {
        let answer = service.send(STATUS, &[], &[]).and_then(|()| service.receive(SILENT_TICKS));
        let mut status = match answer {
            Ok(answer) => answer.text().lines().filter_map(entry).collect(),
            Err(error) if error.kind() == ErrorKind::TimedOut => Status::new(),
            Err(_) => return None,
        };
        status.insert("pid".into(), Pid::as_raw(service.peer).to_string());
        status.insert("socket".into(), folder.path.join(name).to_string_lossy().into());
        Some(status)
    })
}

/// Ends all of the user's services, and tells how many there were.
pub fn stop_all() -> io::Result<usize> {
    let stopped = for_each(|_, _, service| {
        end(&service);
        Some(())
    })?;
    // Those that were killed have left their sockets.
    let Some(folder) = Folder::find()? else { return Ok(stopped.len()) };
    if let Some(_lock) = folder.try_lock()? {
        for address in folder.sockets()?.iter().map(|name| folder.address(name)) {
            if Connection::to(&address).is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused) {
                _ = fs::remove_file(address);
            }
        }
    }
    Ok(stopped.len())
}

/// Ends the service for these settings, if it runs.
pub fn stop(settings: &Settings) {
    if let (Ok(identity), Ok(Some(folder))) = (Identity::of(settings), Folder::find())
        && let Ok(service) = Connection::to(&folder.address(&identity.name))
    {
        end(&service);
    }
}

fn end(service: &Connection) {
    let answer = service.send(STOP, &[], &[]).and_then(|()| service.receive(SILENT_TICKS));
    if answer.is_err_and(|error| error.kind() == ErrorKind::TimedOut) {
        kill(service.peer);
        _ = service.receive(SILENT_TICKS);
    }
}

/// Visits the services side by side, so that silent ones are waited for only once.
fn for_each<T: Send>(visit: impl Fn(&Folder, &str, Connection) -> Option<T> + Sync) -> io::Result<Vec<T>> {
    let Some(folder) = Folder::find()? else { return Ok(Vec::new()) };
    let names = folder.sockets()?;
    let visit = |name: &str| visit(&folder, name, Connection::to(&folder.address(name)).ok()?);
    thread::scope(|scope| {
        let spawn = |name| thread::Builder::new().spawn_scoped(scope, move || visit(name));
        let visits = names.iter().map(String::as_str).map(spawn).collect::<io::Result<Vec<_>>>()?;
        Ok(visits.into_iter().filter_map(|visit| visit.join().ok()?).collect())
    })
}
