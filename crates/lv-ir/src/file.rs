//! The snapshot file.
//!
//! All numbers are little-endian `u32`. A file is the magic bytes, the format version, the [`Request`],
//! the number of functions, the functions, and a CRC-32 of all that. A function is its counts of assumes
//! and PHIs, its traits, and its six arrays in the order of their declaration, each after its length.

mod plans;
mod version1;

use std::path::{Path, PathBuf};
use std::{fs, io};

use bytemuck::{CheckedBitPattern, NoUninit};

use crate::{Function, Malformed, Request};

pub use plans::{read_plans, write_plans};

const MAGIC: &[u8; 8] = b"LVSNAPSH";
const _: () = assert!(cfg!(target_endian = "little"), "records are stored as they lie in memory");

/// The format version that this build writes, and the newest that it reads.
pub const VERSION: u32 = 2;

/// The extension of snapshot files.
pub const EXTENSION: &str = "lvsnap";

/// The functions of one pass run, and what was asked about them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    /// What was asked.
    pub request: Request,
    /// The functions.
    pub functions: Vec<Function>,
}

/// Why bytes are not a snapshot.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    /// The magic bytes are missing.
    #[error("it is not a snapshot file; set LV_DUMP_DIR during a compilation to get one")]
    Foreign,
    /// A later release wrote it.
    #[error("it has format version {0} and this build reads up to {VERSION}; use a newer LLVMVulkan")]
    Newer(u32),
    /// It ends early, or its checksum differs.
    #[error("it is truncated or damaged; copy or dump it again")]
    Damaged,
    /// It is whole, but breaks a rule.
    #[error("it is damaged ({0}); dump it again")]
    Malformed(#[from] Malformed),
}

/// Why a snapshot file could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    /// The system refused.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// `read` or `write`.
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// The content is wrong.
    #[error("cannot read {}: {cause}", path.display())]
    Format {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        cause: FormatError,
    },
}

fn put<T: NoUninit>(bytes: &mut Vec<u8>, items: &[T]) {
    bytes.extend((items.len() as u32).to_le_bytes());
    bytes.extend(bytemuck::cast_slice(items));
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn bytes(&mut self, len: usize) -> Result<&[u8], FormatError> {
        self.0.split_off(..len).ok_or(FormatError::Damaged)
    }

    fn one<T: CheckedBitPattern>(&mut self) -> Result<T, FormatError> {
        bytemuck::checked::try_pod_read_unaligned(self.bytes(size_of::<T>())?).or(Err(FormatError::Damaged))
    }

    fn many<T: CheckedBitPattern>(&mut self) -> Result<Vec<T>, FormatError> {
        let mut items = Vec::new();
        self.overwrite(&mut items).map(|()| items)
    }

    fn overwrite<T: CheckedBitPattern>(&mut self, items: &mut Vec<T>) -> Result<(), FormatError> {
        let len = self.one::<u32>()? as usize;
        let bytes = self.bytes(len * size_of::<T>())?;
        items.clear();
        items.reserve(len);
        if let Ok(aligned) = bytemuck::checked::try_cast_slice(bytes) {
            items.extend_from_slice(aligned);
            return Ok(());
        }
        bytes
            .chunks_exact(size_of::<T>())
            .try_for_each(|record| Reader(record).one().map(|item| items.push(item)))
    }

    fn function(&mut self) -> Result<Function, FormatError> {
        let mut function = Function::default();
        self.overwrite_function(&mut function).map(|()| function)
    }

    fn overwrite_function(&mut self, function: &mut Function) -> Result<(), FormatError> {
        let Function { nodes, operands, details, blocks, edges, incoming, assumes, phis, traits } = function;
        (*assumes, *phis, *traits) = (self.one()?, self.one()?, self.one()?);
        self.overwrite(nodes)?;
        self.overwrite(operands)?;
        self.overwrite(details)?;
        self.overwrite(blocks)?;
        self.overwrite(edges)?;
        self.overwrite(incoming)
    }
}

impl Function {
    /// Gives `put` the bytes that it has in a snapshot, piece by piece.
    pub fn encode(&self, mut put: impl FnMut(&[u8])) {
        fn array<T: NoUninit>(items: &[T]) -> (usize, &[u8]) {
            (items.len(), bytemuck::cast_slice(items))
        }
        let Self { nodes, operands, details, blocks, edges, incoming, assumes, phis, traits } = self;
        put(bytemuck::bytes_of(&[*assumes, *phis, traits.0]));
        for (len, bytes) in
            [array(nodes), array(operands), array(details), array(blocks), array(edges), array(incoming)]
        {
            put(&(len as u32).to_le_bytes());
            put(bytes);
        }
    }

    /// Makes it the function that was [encoded](Self::encode) as `bytes`, in the memory that it has.
    ///
    /// # Errors
    /// If they are not one whole, valid function. It is then of no use.
    pub fn decode(&mut self, bytes: &[u8]) -> Result<(), FormatError> {
        let mut reader = Reader(bytes);
        reader.overwrite_function(self)?;
        if reader.0.is_empty() { Ok(self.validate()?) } else { Err(FormatError::Damaged) }
    }
}

impl Snapshot {
    /// The file's bytes.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        bytes.extend(VERSION.to_le_bytes());
        bytes.extend(bytemuck::bytes_of(&self.request));
        bytes.extend((self.functions.len() as u32).to_le_bytes());
        self.functions.iter().for_each(|function| function.encode(|piece| bytes.extend(piece)));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Reads a file's bytes.
    ///
    /// # Errors
    /// If they are not a whole, valid snapshot of a version that this build knows.
    pub fn decode(bytes: &[u8]) -> Result<Self, FormatError> {
        let mut reader = Reader(bytes.strip_prefix(MAGIC).ok_or(FormatError::Foreign)?);
        let read_function = match reader.one()? {
            0 => return Err(FormatError::Damaged),
            1 => version1::function,
            VERSION => |reader: &mut Reader| reader.function(),
            newer => return Err(FormatError::Newer(newer)),
        };
        let (body, checksum) = reader.0.split_last_chunk().ok_or(FormatError::Damaged)?;
        if crc32fast::hash(&bytes[..bytes.len() - 4]) != u32::from_le_bytes(*checksum) {
            return Err(FormatError::Damaged);
        }
        reader.0 = body;
        let request: Request = reader.one()?;
        let mut functions = Vec::new();
        for _ in 0..reader.one::<u32>()? {
            let function = read_function(&mut reader)?;
            // At once, while it is in the cache.
            function.validate()?;
            functions.push(function);
        }
        if !reader.0.is_empty() || request.bucket_limit > Request::MAX_BUCKET_LIMIT {
            return Err(FormatError::Damaged);
        }
        Ok(Self { request, functions })
    }

    /// Reads the file at `path`.
    ///
    /// # Errors
    /// If it cannot be read, or [`Snapshot::decode`] refuses it.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        let bytes =
            fs::read(path).map_err(|cause| FileError::Io { action: "read", path: path.into(), cause })?;
        Self::decode(&bytes).map_err(|cause| FileError::Format { path: path.into(), cause })
    }

    /// Writes the file at `path`, whole or not at all.
    ///
    /// # Errors
    /// If it cannot be written.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        lv_file::replace(path, &self.encode()).map_err(|cause| FileError::Io {
            action: "write",
            path: path.into(),
            cause,
        })
    }
}
