//! Messages between two processes of one user.
//!
//! A message is one packet: a byte for its kind, a body, and perhaps a file. Each question is answered
//! before the next is asked. [`STATUS`] and [`STOP`] keep their form in every release, so that any command
//! can reach any service.

use std::io::{self, ErrorKind, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::net::{
    self, AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, ReturnFlags,
    SendAncillaryBuffer, SendAncillaryMessage, SendFlags, SocketAddrUnix, SocketFlags, SocketType, sockopt,
};
use rustix::process::{Pid, geteuid};

/// To a new service: the build and the socket's path, with the locked folder.
pub const START: u8 = b'b';
/// The settings of one request, as pass parameters, with the memory that holds it unless that is the last one's.
pub const SOLVE: u8 = b'q';
pub const STATUS: u8 = b's';
/// The answer is the end of the connection.
pub const STOP: u8 = b'x';
/// The service is alive, and the answer is still to come.
pub const WORKING: u8 = b'w';
pub const DONE: u8 = b'd';
pub const FAILED: u8 = b'f';

/// The unit of all patience. Counting ticks, not reading a clock, outlasts a pause of both sides.
pub const TICK: Duration = Duration::from_secs(1);
/// The ticks after which a silent peer is given up.
pub const SILENT_TICKS: u32 = 10;
const MOST_BYTES: usize = 1 << 14;
const MOST_FILES: usize = 1;

pub struct Message {
    pub kind: u8,
    pub body: Vec<u8>,
    pub files: Vec<OwnedFd>,
}

impl Message {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

fn socket() -> io::Result<OwnedFd> {
    Ok(net::socket_with(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?)
}

pub struct Listener(OwnedFd);

impl Listener {
    pub fn bind(address: &Path) -> io::Result<Self> {
        let socket = socket()?;
        net::bind(&socket, &SocketAddrUnix::new(address)?)?;
        net::listen(&socket, libc::SOMAXCONN)?;
        Ok(Self(socket))
    }

    pub fn accept(&self) -> io::Result<Connection> {
        Connection::checked(retry_on_intr(|| net::accept_with(&self.0, SocketFlags::CLOEXEC))?)
    }
}

pub struct Connection {
    socket: OwnedFd,
    /// The process at the other end, unless it is in a namespace that we cannot see.
    pub peer: Option<Pid>,
}

impl Connection {
    pub fn to(address: &Path) -> io::Result<Self> {
        let (socket, address) = (socket()?, SocketAddrUnix::new(address)?);
        // This bounds the wait for a listener whose queue is full.
        sockopt::set_socket_timeout(&socket, sockopt::Timeout::Send, Some(TICK * SILENT_TICKS))?;
        retry_on_intr(|| net::connect(&socket, &address))?;
        Self::checked(socket)
    }

    /// One end of a new connection, and the socket at the other.
    pub fn pair() -> io::Result<(Self, OwnedFd)> {
        let (socket, other) =
            net::socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?;
        Ok((Self { socket, peer: None }, other))
    }

    /// Refuses a peer of another user.
    pub fn checked(socket: OwnedFd) -> io::Result<Self> {
        // rustix's type for these cannot hold the process number 0, which another namespace gives.
        let mut peer = libc::ucred { pid: 0, uid: u32::MAX, gid: u32::MAX };
        let mut size = size_of_val(&peer) as libc::socklen_t;
        let (level, option) = (libc::SOL_SOCKET, libc::SO_PEERCRED);
        // SAFETY: the call writes at most `size` bytes to `peer`.
        if unsafe { libc::getsockopt(socket.as_raw_fd(), level, option, (&raw mut peer).cast(), &mut size) }
            != 0
        {
            return Err(io::Error::last_os_error());
        }
        if peer.uid != geteuid().as_raw() {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "another user is at the socket"));
        }
        Ok(Self { socket, peer: Pid::from_raw(peer.pid) })
    }

    /// Never waits, and never raises `SIGPIPE` in the host. A long body is cut short.
    pub fn send(&self, kind: u8, body: &[u8], files: &[BorrowedFd]) -> io::Result<()> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MOST_FILES))];
        let mut extra = SendAncillaryBuffer::new(&mut space);
        if !files.is_empty() {
            extra.push(SendAncillaryMessage::ScmRights(files));
        }
        let parts = [&[kind][..], &body[..body.len().min(MOST_BYTES - 1)]];
        net::sendmsg(
            &self.socket,
            &parts.map(IoSlice::new),
            &mut extra,
            SendFlags::NOSIGNAL | SendFlags::DONTWAIT,
        )?;
        Ok(())
    }

    /// Whether the peer has yet to read something that was sent.
    pub fn has_unread(&self) -> bool {
        let mut bytes: libc::c_int = 0;
        // SAFETY: this request writes one `int`.
        unsafe { libc::ioctl(self.socket.as_raw_fd(), libc::TIOCOUTQ, &raw mut bytes) };
        bytes != 0
    }

    /// The next message. It fails with `TimedOut` after so many ticks, and with `UnexpectedEof` at the end.
    pub fn receive(&self, ticks: u32) -> io::Result<Message> {
        let mut ready = false;
        for _ in 0..ticks {
            ready = ready || self.wait(PollFlags::IN, TICK)?;
        }
        if !ready {
            return Err(ErrorKind::TimedOut.into());
        }
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MOST_FILES))];
        let (mut bytes, mut extra) = ([0; MOST_BYTES], RecvAncillaryBuffer::new(&mut space));
        let received = retry_on_intr(|| {
            net::recvmsg(
                &self.socket,
                &mut [IoSliceMut::new(&mut bytes)],
                &mut extra,
                RecvFlags::CMSG_CLOEXEC,
            )
        })?;
        let files = extra.drain().find_map(|each| match each {
            RecvAncillaryMessage::ScmRights(files) => Some(files.collect()),
            _ => None,
        });
        // A process that may open no more gets only some, which must not pass for all.
        let files = files.filter(|_| !received.flags.contains(ReturnFlags::CTRUNC));
        let (&kind, body) = bytes[..received.bytes].split_first().ok_or(ErrorKind::UnexpectedEof)?;
        Ok(Message { kind, body: body.to_vec(), files: files.unwrap_or_default() })
    }

    /// Whether the other end is closed.
    pub fn has_ended(&self) -> bool {
        self.wait(PollFlags::empty(), Duration::ZERO).unwrap_or(false)
    }

    /// Tells whether one of `events`, or the end of the connection, came within `time`.
    fn wait(&self, events: PollFlags, time: Duration) -> io::Result<bool> {
        let start = Instant::now();
        loop {
            let left = Timespec::try_from(time.saturating_sub(start.elapsed())).map_err(io::Error::other)?;
            match poll(&mut [PollFd::from_borrowed_fd(self.socket.as_fd(), events)], Some(&left)) {
                Err(Errno::INTR) => {}
                outcome => return Ok(outcome? != 0),
            }
        }
    }
}
