//! Finding the service's program, which is the plugin.

use std::ffi::{CStr, OsStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::{env, fs, io};

use crate::service::server::lv_service_entry;

/// A file, and what tells it from one that later takes its place.
#[derive(Hash)]
pub struct Stamped {
    pub path: PathBuf,
    stamp: (u64, i64, i64),
}

impl Stamped {
    pub fn new(path: &Path) -> Option<Self> {
        let (path, facts) = (fs::canonicalize(path).ok()?, fs::metadata(path).ok()?);
        Some(Self { path, stamp: (facts.size(), facts.mtime(), facts.mtime_nsec()) })
    }
}

/// The plugin that this code is part of; or, if it is linked into something else, the command's.
pub fn plugin() -> io::Result<&'static Stamped> {
    static PLUGIN: OnceLock<Option<Stamped>> = OnceLock::new();
    PLUGIN.get_or_init(|| own_plugin().or_else(commands_plugin)).as_ref().ok_or_else(|| {
        io::Error::other("the plugin is its program, and no llvm-vulkan on PATH says where that is")
    })
}

fn own_plugin() -> Option<Stamped> {
    /// Where an ELF header holds the entry point.
    const ENTRY_OFFSET: usize = 24;
    let entry = lv_service_entry as *const c_void;
    let (path, header) = file_at(entry)?;
    // SAFETY: a loaded file starts with its ELF header, at a page's start.
    let its_entry = unsafe { header.byte_add(ENTRY_OFFSET).cast::<usize>().read() };
    (header.addr().wrapping_add(its_entry) == entry.addr()).then(|| Stamped::new(&path))?
}

fn commands_plugin() -> Option<Stamped> {
    let beside = env::current_exe().ok().map(|host| host.with_file_name("llvm-vulkan"));
    let mut command = Command::new(beside.filter(|path| path.is_file()).unwrap_or("llvm-vulkan".into()));
    let printed = command.arg("plugin-path").stdin(Stdio::null()).output().ok()?.stdout;
    Stamped::new(OsStr::from_bytes(printed.strip_suffix(b"\n")?).as_ref())
}

/// The dynamic loader, which can run a shared library that has an entry point.
pub fn loader() -> io::Result<PathBuf> {
    // SAFETY: the call has no preconditions.
    let base = unsafe { libc::getauxval(libc::AT_BASE) };
    // There is no base if the loader was itself run as the program.
    file_at(std::ptr::without_provenance(base as usize)).map_or_else(env::current_exe, |(path, _)| Ok(path))
}

/// The loaded file that holds `address`, and its first byte.
fn file_at(address: *const c_void) -> Option<(PathBuf, *const c_void)> {
    // SAFETY: zeros are a valid `Dl_info`, and a successful `dladdr` gives a C string.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(address, &mut info) != 0).then(|| {
            (OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()).into(), info.dli_fbase.cast_const())
        })
    }
}
