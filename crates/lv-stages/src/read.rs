//! Loading modules, with errors that name the file.

use std::path::Path;

use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;

use crate::diagnostics::listen;
use crate::error::{Error, verify};

/// Reads and verifies a file of textual IR or bitcode, whatever its name ends in.
pub fn read_module<'ctx>(context: &'ctx Context, path: impl AsRef<Path>) -> Result<Module<'ctx>, Error> {
    let path = path.as_ref();
    let bytes =
        std::fs::read(path).map_err(|source| Error::File { action: "read", path: path.into(), source })?;
    parse_module(context, &bytes, &path.to_string_lossy())
}

/// Parses and verifies textual IR, which may start with a byte-order mark, or bitcode, which may be older.
pub fn parse_module<'ctx>(context: &'ctx Context, bytes: &[u8], name: &str) -> Result<Module<'ctx>, Error> {
    let failure = |message: String| Error::Parse { name: name.to_owned(), message };
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    let buffer = MemoryBuffer::create_from_memory_range_copy(bytes, &name.replace('\0', ""));
    // SAFETY: the context is borrowed, and parsing does not touch its handler.
    let (parsed, heard) = unsafe { listen(context.raw(), None, || context.create_module_from_ir(buffer)) };
    let module = parsed.map_err(|message| {
        let message = message.to_string_lossy();
        let place =
            message.strip_prefix(name).and_then(|rest| rest.strip_prefix(':')).unwrap_or(&message).trim();
        let line = if place.starts_with(|first: char| first.is_ascii_digit()) { "line " } else { "" };
        let hint = format!("(this is LLVM {}, which cannot read IR from a newer one)", lv_llvm::LLVM_VERSION);
        failure(format!("{line}{}\n{hint}", place.replacen("error: ", "", 1)))
    })?;
    if !heard.errors.is_empty() {
        return Err(failure(heard.errors.join("\n")));
    }
    verify(&module, None).map_err(|invalid| failure(invalid.to_string()))?;
    Ok(module)
}
