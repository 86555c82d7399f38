//! Refusing to load Mesa's LLVM into a host that exports one of its own.
//!
//! A shared libLLVM gives its symbols versions, so two can live in one process. A static one does not:
//! the driver's libLLVM binds to it, and crashes while it is loaded.

use std::env;
use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// How the manifests of lavapipe and RADV, the drivers that link LLVM, are named.
const WITH_LLVM: [&str; 2] = ["lvp_icd", "radeon_icd"];

pub fn refuse_clash() -> Result<()> {
    let Some(host) = holder_of_llvm().filter(|file| !is_named(file, &["libLLVM.", "libLLVM-"])) else {
        return Ok(());
    };
    match manifests().find(|file| is_named(file, &WITH_LLVM)) {
        Some(driver) => {
            Err(Error::StaticLlvm { host: host.display().to_string(), driver: driver.display().to_string() })
        }
        None => Ok(()),
    }
}

fn is_named(file: &Path, prefixes: &[&str]) -> bool {
    let name = file.file_name().unwrap_or_default().as_bytes();
    prefixes.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
}

/// The file that exports `llvm::cl::Option::addArgument`, which every LLVM calls as it is loaded.
fn holder_of_llvm() -> Option<PathBuf> {
    // SAFETY: the name is a C string, zeros are a valid `Dl_info`, and a successful `dladdr` gives a C string.
    unsafe {
        let address = libc::dlsym(libc::RTLD_DEFAULT, c"_ZN4llvm2cl6Option11addArgumentEv".as_ptr());
        let mut info: libc::Dl_info = std::mem::zeroed();
        (!address.is_null() && libc::dladdr(address, &mut info) != 0)
            .then(|| OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()).into())
    }
}

/// The drivers' manifests that the loader will read.
fn manifests() -> impl Iterator<Item = PathBuf> {
    let list = |name| {
        let value = env::var_os(name).filter(|value| !value.is_empty())?;
        Some(env::split_paths(&value).collect::<Vec<_>>())
    };
    let places = list("VK_DRIVER_FILES").or_else(|| list("VK_ICD_FILENAMES")).unwrap_or_else(|| {
        let home = env::home_dir().unwrap_or_default();
        let bases = [
            list("XDG_CONFIG_HOME").unwrap_or(vec![home.join(".config")]),
            list("XDG_CONFIG_DIRS").unwrap_or(vec!["/etc/xdg".into()]),
            vec!["/etc".into()],
            list("XDG_DATA_HOME").unwrap_or(vec![home.join(".local/share")]),
            list("XDG_DATA_DIRS").unwrap_or(vec!["/usr/local/share".into(), "/usr/share".into()]),
        ];
        let standard = bases.concat().into_iter().map(|base| base.join("vulkan/icd.d"));
        standard.chain(list("VK_ADD_DRIVER_FILES").unwrap_or_default()).collect()
    });
    places.into_iter().flat_map(|place| match place.read_dir() {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
        Err(_) => vec![place],
    })
}
