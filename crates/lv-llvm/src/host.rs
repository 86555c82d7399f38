//! Whether the LLVM in this process is one that the shim can work with.
//!
//! Nothing here may rely on LLVM's C++ ABI: it runs inside hosts of any version.

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::io::Write;
use std::ptr::NonNull;
use std::sync::OnceLock;

use llvm_sys::error::LLVMErrorRef;

use crate::LLVM_VERSION;

unsafe extern "C" {
    /// The first of the shim's weak references to LLVM that nothing defines, or null.
    safe fn lv_shim_missing_import() -> *const c_char;
}

/// Why this host cannot run our passes, and the cure; `None` if it can.
pub fn mismatch() -> Option<&'static str> {
    static MISMATCH: OnceLock<Option<String>> = OnceLock::new();
    let describe = |difference| format!("this plugin was built for LLVM {LLVM_VERSION}, but {difference}");
    MISMATCH.get_or_init(|| difference().map(describe)).as_deref()
}

/// The message for a compiler that has the command's flags without its variables, as on another machine. It would
/// silently run its own optimizer, at the tier's level.
pub fn lost_settings() -> Option<&'static str> {
    if ["LV_TIER", "LV_AUTO_INSERT", "LV_REPLACE"].iter().any(|name| std::env::var_os(name).is_some()) {
        return None;
    }
    // SAFETY: the record is plain data, which the loader fills in with the C string that it was given.
    let path = unsafe {
        let mut library: libc::Dl_info = std::mem::zeroed();
        let is_found = libc::dladdr(lost_settings as *const c_void, &raw mut library) != 0;
        (is_found && !library.dli_fname.is_null()).then(|| CStr::from_ptr(library.dli_fname))?
    };
    lv_tier::flags::stands_for_settings(path.to_string_lossy().as_ref().as_ref()).then_some(
        "the tier did not reach this compiler, whose environment has no LV_TIER; to compile on other machines, \
         use `llvm-vulkan launch distcc clang`",
    )
}

fn difference() -> Option<String> {
    const REBUILD: &str = "rebuild the plugin against the host's LLVM (LLVM_CONFIG=<its llvm-config> \
                           scripts/build), or use a host of the LLVM that it was built for";
    let major = |version: &str| version.split('.').next().map(str::to_owned);
    let version = version();
    if let Some(version) = version.as_deref().filter(|version| major(version) != major(LLVM_VERSION)) {
        return Some(format!("the host is LLVM {version}; {REBUILD}"));
    }
    let missing = lv_shim_missing_import();
    if missing.is_null() {
        return None;
    }
    // SAFETY: the table holds string literals.
    let missing = unsafe { CStr::from_ptr(missing) }.to_string_lossy();
    // The shim refers to the marker of its own kind of build, so the other kind always lacks an import.
    let (other_marker, how) = match env!("LV_LLVM_ABI_CHECKS") {
        "1" => (c"_ZN4llvm24DisableABIBreakingChecksE", "without"),
        _ => (c"_ZN4llvm23EnableABIBreakingChecksE", "with"),
    };
    Some(match version {
        _ if symbol(other_marker).is_some() => {
            format!("unlike that one, the host's was built {how} ABI-breaking checks (assertions); {REBUILD}")
        }
        Some(version) => {
            format!("the host's LLVM {version} was built differently: it lacks {missing}; {REBUILD}")
        }
        None => format!(
            "this process does not show it {missing}; load libLLVM with RTLD_GLOBAL before the plugin, link a \
             static LLVM with -Wl,-u,lv_static_llvm, or {REBUILD}"
        ),
    })
}

fn version() -> Option<String> {
    type GetVersion = unsafe extern "C" fn(&mut c_uint, &mut c_uint, &mut c_uint);
    if let Some(address) = symbol(c"LLVMGetVersion") {
        let (mut major, mut minor, mut patch) = (0, 0, 0);
        // SAFETY: the function has had this signature since it came, in LLVM 16.
        unsafe {
            std::mem::transmute::<*mut c_void, GetVersion>(address)(&mut major, &mut minor, &mut patch)
        };
        return Some(format!("{major}.{minor}.{patch}"));
    }
    // An older shared library gives its version to each of its symbols.
    (7..16).find(|&major| has_symbol_version(major)).map(|major| major.to_string())
}

#[cfg(target_env = "gnu")]
fn has_symbol_version(major: u32) -> bool {
    let version = CString::new(format!("LLVM_{major}")).unwrap_or_default();
    // SAFETY: both are C strings.
    !unsafe { libc::dlvsym(libc::RTLD_DEFAULT, c"LLVMContextCreate".as_ptr(), version.as_ptr()) }.is_null()
}

#[cfg(not(target_env = "gnu"))]
fn has_symbol_version(_: u32) -> bool {
    false
}

fn symbol(name: &CStr) -> Option<*mut c_void> {
    // SAFETY: `name` is a C string.
    Some(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }).filter(|address| !address.is_null())
}

/// `LLVMCreateStringError`.
pub type ErrorMaker = unsafe extern "C" fn(*const c_char) -> LLVMErrorRef;

/// That of an LLVM which was loaded without `RTLD_GLOBAL`.
pub fn private_error_maker() -> Option<ErrorMaker> {
    unsafe extern "C" fn note(library: *mut libc::dl_phdr_info, _: usize, paths: *mut c_void) -> c_int {
        // SAFETY: the loader lends the record, and `paths` is the vector below.
        unsafe { (*paths.cast::<Vec<CString>>()).push(CStr::from_ptr((*library).dlpi_name).into()) };
        0
    }

    let mut paths = Vec::<CString>::new();
    // SAFETY: `note` takes this vector.
    unsafe { libc::dl_iterate_phdr(Some(note), (&raw mut paths).cast()) };
    // SAFETY: these are C strings, nothing new is loaded, and the function has one signature in all versions.
    paths.iter().find_map(|path| unsafe {
        let library =
            NonNull::new(libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD))?.as_ptr();
        let address = libc::dlsym(library, c"LLVMCreateStringError".as_ptr());
        libc::dlclose(library);
        std::mem::transmute::<*mut c_void, Option<ErrorMaker>>(address)
    })
}

/// Prints an error where there is no diagnostic handler to give it to.
pub fn print_error(message: &str) {
    print(&format!("error: LLVMVulkan: {message}"));
}

/// Prints a line on standard error in one write, and never panics.
pub fn print(line: &str) {
    // With standard error closed there is nobody left to tell.
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Fails the compilation of a host that offers no other way: prints `message` and ends the process.
pub fn stop(message: &str) -> ! {
    // Of several threads, the first speaks and the rest wait for the end.
    static STOPPING: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _only_one = STOPPING.lock();
    print_error(message);
    // SAFETY: `llvm::sys::RunInterruptHandlers`, which removes unfinished output files, takes and returns
    // nothing in every version. `_exit` runs no destructors under the host's other threads.
    unsafe {
        if let Some(address) = symbol(c"_ZN4llvm3sys20RunInterruptHandlersEv") {
            std::mem::transmute::<*mut c_void, unsafe extern "C" fn()>(address)();
        }
        libc::_exit(1)
    }
}
