//! Letting go of the starter, so that no build waits for the service or takes it along when it ends.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, OwnedFd};

use rustix::fs::Mode;
use rustix::process::{Resource, Rlimit, chdir, getrlimit, setrlimit, setsid, umask};

/// Goes on in a grandchild of the starter, with none of its files, folder, session or signals. Gives what
/// was standard input.
///
/// # Safety
/// The process must have one thread, and no value that owns a file descriptor.
pub unsafe fn detach() -> io::Result<OwnedFd> {
    // SAFETY: the caller's promise; each pointer is to a local or a literal.
    unsafe {
        match libc::fork() {
            -1 => return Err(io::Error::last_os_error()),
            0 => {}
            _ => libc::_exit(0),
        }
        if libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) != 0 {
            let names = fs::read_dir("/proc/self/fd")?.flatten().map(|entry| entry.file_name());
            let open: Vec<i32> = names.filter_map(|name| name.to_str()?.parse().ok()).collect();
            open.into_iter().filter(|&number| number > 2).for_each(|number| _ = libc::close(number));
        }
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
        for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGCHLD] {
            libc::signal(signal, libc::SIG_DFL);
        }
        for signal in [libc::SIGPIPE, libc::SIGXFSZ] {
            libc::signal(signal, libc::SIG_IGN);
        }
        libc::prctl(libc::PR_SET_NAME, c"lv-service".as_ptr());
    }
    setsid()?;
    chdir("/")?;
    umask(Mode::RWXG | Mode::RWXO);
    // Each waiting compiler takes a few.
    let files = getrlimit(Resource::Nofile);
    _ = setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files });
    let input = io::stdin().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    Ok(input)
}
