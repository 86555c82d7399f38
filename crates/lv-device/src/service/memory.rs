//! Shared memory that one process fills and seals, and another maps.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::os::fd::OwnedFd;

use memmap2::{Mmap, MmapOptions};
use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, fcntl_get_seals, fstat, memfd_create};
use rustix::process::{Resource, getrlimit};

/// With these, the writer can neither change what was checked nor cut it short under the reader.
const SEALS: SealFlags = SealFlags::WRITE.union(SealFlags::SHRINK).union(SealFlags::GROW);
/// Far more than the snapshot of any module that a device could hold.
const MOST_BYTES: u64 = 1 << 32;
const BUFFER_BYTES: usize = 1 << 16;

/// Memory that holds what `write` writes.
pub fn share(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<File> {
    let file = File::from(memfd_create("llvm-vulkan", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?);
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
            Some(limit) if self.file.stream_position()? >= limit => {
                Err(io::Error::other("`ulimit -f` is too low"))
            }
            _ => self.file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Maps what another process has [shared](share).
pub fn map(file: Option<&OwnedFd>) -> io::Result<Mmap> {
    let is_sealed = |file: &&OwnedFd| fcntl_get_seals(file).is_ok_and(|seals| seals.contains(SEALS));
    let file = file.filter(is_sealed).ok_or_else(|| io::Error::other("it is not in sealed memory"))?;
    if fstat(file)?.st_size as u64 > MOST_BYTES {
        return Err(io::Error::other(format!("it has over {MOST_BYTES} bytes")));
    }
    // SAFETY: the seals keep the bytes and their number as they are.
    unsafe { MmapOptions::new().populate().map_copy_read_only(file) }
}
