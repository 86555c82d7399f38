//! Keeping Mesa's LLVM apart from the host's.
//!
//! A shared libLLVM gives its symbols versions, so two can live in one process. A static one does not: the
//! driver's libLLVM binds to it, and crashes while it is loaded. Nor do the copies of LLVM's inline functions
//! that a tool such as `opt` exports, so the drivers are made to look in their own libraries first.

use std::env;
use std::ffi::{CStr, CString, OsStr};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Once;

use crate::{Error, Result};

/// How the manifests of lavapipe and RADV, the drivers that link LLVM, are named.
const WITH_LLVM: [&str; 2] = ["lvp_icd", "radeon_icd"];

/// Must come before the Vulkan loader opens any driver.
pub fn keep_apart() -> Result<()> {
    // Every LLVM calls `llvm::cl::Option::addArgument` as it is loaded.
    let Some(host) = holder_of(c"_ZN4llvm2cl6Option11addArgumentEv") else { return Ok(()) };
    let mut drivers = manifests().filter(|file| is_named(file, &WITH_LLVM));
    if !is_named(&host, &["libLLVM.", "libLLVM-"]) {
        let host = host.display().to_string();
        return drivers
            .next()
            .map_or(Ok(()), |driver| Err(Error::StaticLlvm { host, driver: driver.display().to_string() }));
    }
    // Beside another allocator, such a driver would free with one what the other has allocated.
    if holder_of(c"malloc").is_some_and(|file| is_named(&file, &["libc."])) {
        static LOADED: Once = Once::new();
        LOADED.call_once(|| {
            drivers.filter_map(|manifest| library_of(&manifest)).for_each(load_with_own_symbols)
        });
    }
    Ok(())
}

/// A driver that cannot be loaded is the loader's to report.
fn load_with_own_symbols(library: CString) {
    // SAFETY: the name is a C string, and the loader is about to load the same library.
    unsafe { libc::dlopen(library.as_ptr(), libc::RTLD_LAZY | libc::RTLD_DEEPBIND) };
}

fn library_of(manifest: &Path) -> Option<CString> {
    let content: serde_json::Value = serde_json::from_slice(&std::fs::read(manifest).ok()?).ok()?;
    let name = content["ICD"]["library_path"].as_str()?;
    let path = if name.contains('/') { manifest.parent()?.join(name) } else { name.into() };
    CString::new(path.into_os_string().into_vec()).ok()
}

fn is_named(file: &Path, prefixes: &[&str]) -> bool {
    let name = file.file_name().unwrap_or_default().as_bytes();
    prefixes.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
}

/// The file whose `symbol` the process uses.
fn holder_of(symbol: &CStr) -> Option<PathBuf> {
    // SAFETY: the name is a C string, zeros are a valid `Dl_info`, and a successful `dladdr` gives a C string.
    unsafe {
        let address = libc::dlsym(libc::RTLD_DEFAULT, symbol.as_ptr());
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
