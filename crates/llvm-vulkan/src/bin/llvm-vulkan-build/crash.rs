//! Naming the file on which LLVM gave up. On some bad input it ends the process instead of returning an error.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use lv_stages::inkwell::llvm_sys::error_handling::LLVMInstallFatalErrorHandler;

const OUT_OF_MEMORY: &[u8] = b"out of memory; try a lower --jobs, or raise the memory limit";

unsafe extern "C" {
    /// `llvm::install_bad_alloc_error_handler`, which the C API lacks.
    #[link_name = "_ZN4llvm31install_bad_alloc_error_handlerEPFvPvPKcbES0_"]
    fn install_bad_alloc_handler(handler: extern "C" fn(*mut c_void, *const c_char, bool), data: *mut c_void);
}

thread_local! {
    static CURRENT: Cell<Option<*const [u8]>> = const { Cell::new(None) };
}

/// Runs `work`, with `path` to blame if this thread dies in it.
pub fn blaming<T>(path: &Path, work: impl FnOnce() -> T) -> T {
    struct Forget;
    impl Drop for Forget {
        fn drop(&mut self) {
            CURRENT.set(None);
        }
    }
    CURRENT.set(Some(path.as_os_str().as_bytes()));
    let _forget = Forget;
    work()
}

/// Catches LLVM's fatal errors and its crashes, and makes a file size limit an error like a full disk.
pub fn install_handlers() {
    // SAFETY: the handlers only write to standard error and end the process. An all-zero `sigaction` is valid.
    unsafe {
        LLVMInstallFatalErrorHandler(Some(on_fatal_error));
        install_bad_alloc_handler(on_failed_allocation, std::ptr::null_mut());
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_crash as extern "C" fn(c_int) as usize;
        action.sa_flags = libc::SA_ONSTACK;
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGABRT] {
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    die(unsafe { CStr::from_ptr(reason) }.to_bytes());
}

extern "C" fn on_failed_allocation(_data: *mut c_void, _reason: *const c_char, _report: bool) {
    die(OUT_OF_MEMORY);
}

extern "C" fn on_crash(_signal: c_int) {
    // The C++ library and Rust abort when an allocation fails, and leave its error number in place.
    if std::io::Error::last_os_error().kind() == ErrorKind::OutOfMemory {
        die(OUT_OF_MEMORY);
    }
    die(b"the compiler crashed; the file may be damaged, and if `opt -passes=verify` accepts it, please report this");
}

fn die(reason: &[u8]) -> ! {
    // SAFETY: `blaming` borrows the path for as long as the pointer is set.
    let file = CURRENT.get().map_or(&b"a file"[..], |path| unsafe { &*path });
    for part in [b"llvm-vulkan: error: cannot compile ", file, b": ", reason, b"\n"] {
        // SAFETY: the pointer and length are a slice's, and a signal handler may call `write`.
        unsafe { libc::write(libc::STDERR_FILENO, part.as_ptr().cast(), part.len()) };
    }
    // SAFETY: ending at once runs no destructor that other threads, still inside LLVM, could trip over.
    unsafe { libc::_exit(1) }
}
