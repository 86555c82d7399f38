//! Shared memory: sealed, for the plans of one answer; or a window, through which a compiler shows round after round.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::os::fd::OwnedFd;

use memmap2::{Advice, Mmap, MmapMut, MmapOptions, MmapRaw};
use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, fcntl_get_seals, fstat, memfd_create};
use rustix::process::{Resource, getrlimit};

/// With these, the writer can neither change what was checked nor cut it short under the reader.
const SEALS: SealFlags = SealFlags::WRITE.union(SealFlags::SHRINK).union(SealFlags::GROW);
/// Far more than the snapshot of any module that a device could hold.
const MOST_BYTES: u64 = 1 << 32;
const BUFFER_BYTES: usize = 1 << 16;

fn create() -> io::Result<File> {
    Ok(memfd_create("llvm-vulkan", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?.into())
}

fn over_limit() -> io::Error {
    io::Error::other("`ulimit -f` is too low")
}

/// Memory that holds what `write` writes.
pub fn share(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<File> {
    let file = create()?;
    let limited = Limited { file: &file, limit: getrlimit(Resource::Fsize).current };
    let mut writer = BufWriter::with_capacity(BUFFER_BYTES, limited);
    write(&mut writer)?;
    writer.flush()?;
    drop(writer);
    fcntl_add_seals(&file, SEALS)?;
    Ok(file)
}

/// Stops short of `ulimit -f`, which would end the process with a signal.
struct Limited<'a> {
    file: &'a File,
    limit: Option<u64>,
}

impl Write for Limited<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.limit {
            Some(limit) if self.file.stream_position()? >= limit => Err(over_limit()),
            _ => self.file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn check(file: Option<&OwnedFd>, seals: SealFlags) -> io::Result<&OwnedFd> {
    let is_sealed = |file: &&OwnedFd| fcntl_get_seals(file).is_ok_and(|found| found.contains(seals));
    let file = file.filter(is_sealed).ok_or_else(|| io::Error::other("it is not in sealed memory"))?;
    if fstat(file)?.st_size as u64 > MOST_BYTES {
        return Err(io::Error::other(format!("it has over {MOST_BYTES} bytes")));
    }
    Ok(file)
}

/// Maps what another process has [shared](share).
pub fn map(file: Option<&OwnedFd>) -> io::Result<Mmap> {
    // SAFETY: the seals keep the bytes and their number as they are.
    unsafe { MmapOptions::new().populate().map_copy_read_only(check(file, SEALS)?) }
}

/// Memory of at least so many `bytes` that this process goes on writing, and the file for its [`Window`].
pub fn open_window(bytes: usize) -> io::Result<(MmapMut, File)> {
    let most = getrlimit(Resource::Fsize).current.unwrap_or(u64::MAX);
    if bytes as u64 > most {
        return Err(over_limit());
    }
    // Later rounds may be larger, and a page costs nothing until it is touched.
    let size = (2 * bytes as u64).min(most).min(MOST_BYTES).max(bytes as u64);
    let file = create()?;
    file.set_len(size)?;
    fcntl_add_seals(&file, SealFlags::SHRINK | SealFlags::GROW)?;
    // SAFETY: the seals keep the size, and the service, which alone gets the file, only reads it.
    let memory = unsafe { MmapMut::map_mut(&file) }?;
    // One call is cheaper than a fault for each page. An old kernel refuses it.
    _ = memory.advise_range(Advice::PopulateWrite, 0, bytes);
    Ok((memory, file))
}

/// Memory that another process may write at any time. So it is never borrowed: only a copy can be checked.
pub struct Window(MmapRaw);

impl Window {
    pub fn new(file: &OwnedFd) -> io::Result<Self> {
        MmapOptions::new()
            .map_raw_read_only(check(Some(file), SealFlags::SHRINK | SealFlags::GROW)?)
            .map(Self)
    }

    /// A copy of `count` bytes from `start` on, in `scratch`, if the window has them.
    pub fn copy<'a>(&self, start: usize, count: usize, scratch: &'a mut Vec<u32>) -> Option<&'a [u8]> {
        start.checked_add(count).filter(|&end| end <= self.0.len())?;
        scratch.resize(scratch.len().max(count.div_ceil(4)), 0);
        let copy = &mut bytemuck::cast_slice_mut(scratch)[..count];
        // SAFETY: the range is mapped, and the seal keeps it so. A writer can change only which bytes are copied.
        unsafe { std::ptr::copy_nonoverlapping(self.0.as_ptr().add(start), copy.as_mut_ptr(), count) };
        Some(copy)
    }
}
