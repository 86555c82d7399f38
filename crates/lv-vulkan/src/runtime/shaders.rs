//! The embedded shaders, and their replacements from a folder.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::{Error, Result};

const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

/// Each shader's name and SPIR-V. In a shader folder, its file is the name and `.spv`.
pub fn embedded_shaders() -> &'static [(&'static str, &'static [u8])] {
    EMBEDDED
}

/// A shader and its specialization constants. Its pipeline is made on first use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub(super) name: &'static str,
    pub(super) constants: [Option<u32>; 4],
    /// How many texel views of each buffer it binds.
    pub(super) views: usize,
}

impl Kernel {
    /// `a/b` is `shaders/a/b.comp`, and `a/b.wide` is its variant compiled with `WIDE` defined.
    pub const fn named(name: &'static str) -> Self {
        Self { name, constants: [None; 4], views: 0 }
    }

    /// Binds the buffers as storage texel buffers of `r32ui`, which software devices read far faster.
    pub const fn through_texels(mut self) -> Self {
        self.views = 1;
        self
    }

    /// Binds the buffers [through texels](Self::through_texels), and then again as `rgba32ui`. A software
    /// device reads four words as fast as one. Each buffer's length must be a multiple of four.
    pub const fn through_quads(mut self) -> Self {
        self.views = 2;
        self
    }

    /// Sets the specialization constant whose `constant_id` is `id`, from 0 to 3.
    pub const fn with(mut self, id: usize, value: u32) -> Self {
        self.constants[id] = Some(value);
        self
    }
}

/// A SPIR-V module, and what it asks of the device.
pub struct Module {
    pub words: Vec<u32>,
    /// One more than the highest binding.
    pub bindings: usize,
    pub needs_int64: bool,
}

pub fn load(name: &str, folder: Option<&Path>) -> Result<Module> {
    let embedded = EMBEDDED.iter().find(|shader| shader.0 == name);
    let &(_, embedded) = embedded.ok_or_else(|| Error::Internal(format!("there is no shader {name}")))?;
    let Some(folder) = folder else {
        return parse(embedded).map_err(|reason| Error::Internal(format!("shader {name}: {reason}")));
    };
    let path = folder.join(format!("{name}.spv"));
    let read = || {
        let bytes = std::fs::read(&path).map_err(|error| error.to_string())?;
        let module = parse(&bytes)?;
        if bytes != embedded {
            validate(&bytes)?;
        }
        Ok(module)
    };
    read().map_err(|reason| Error::Shader { path: path.clone(), reason })
}

fn parse(bytes: &[u8]) -> std::result::Result<Module, &'static str> {
    const MAGIC: u32 = 0x0723_0203;
    const HEADER_WORDS: usize = 5;
    const OP_ENTRY_POINT: u32 = 15;
    const OP_CAPABILITY: u32 = 17;
    const OP_FUNCTION_END: u32 = 56;
    const OP_DECORATE: u32 = 71;
    const GL_COMPUTE: u32 = 5;
    const INT64: u32 = 11;
    const BINDING: u32 = 33;
    const MAIN: u32 = u32::from_le_bytes(*b"main");

    let (words, rest) = bytes.as_chunks();
    let words: Vec<u32> = words.iter().map(|&word| u32::from_ne_bytes(word)).collect();
    if words.len() < HEADER_WORDS || words[0] != MAGIC {
        return Err("it is not SPIR-V");
    }
    let (mut bindings, mut needs_int64, mut has_main, mut last) = (0, false, false, 0);
    let mut code = &words[HEADER_WORDS..];
    while let Some(&first) = code.first() {
        let split = code.split_at_checked(first as usize >> 16).filter(|split| !split.0.is_empty());
        let (instruction, after) = split.ok_or("it is truncated or damaged")?;
        (last, code) = (first & 0xffff, after);
        match (last, &instruction[1..]) {
            (OP_ENTRY_POINT, [GL_COMPUTE, _, MAIN, 0, ..]) => has_main = true,
            (OP_CAPABILITY, [INT64]) => needs_int64 = true,
            (OP_DECORATE, &[_, BINDING, binding]) => bindings = bindings.max(binding as usize + 1),
            _ => {}
        }
    }
    if last != OP_FUNCTION_END || !rest.is_empty() {
        return Err("it is truncated or damaged");
    }
    has_main
        .then_some(Module { words, bindings, needs_int64 })
        .ok_or("it has no compute entry point named main")
}

/// Drivers may crash on invalid SPIR-V, so a shader that is not ours must pass `spirv-val`.
fn validate(bytes: &[u8]) -> std::result::Result<(), String> {
    let cannot_run =
        |error| format!("it differs from the built-in one, and spirv-val cannot be run ({error})");
    let mut child = Command::new("spirv-val")
        .args(["--target-env", "vulkan1.1", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(cannot_run)?;
    let written = child.stdin.take().map_or(Ok(()), |mut input| input.write_all(bytes));
    let output = child.wait_with_output().map_err(cannot_run)?;
    if output.status.success() {
        return written.map_err(cannot_run);
    }
    let message = String::from_utf8_lossy(&output.stderr);
    let complaint = message.lines().next().unwrap_or_default().trim_start_matches("error: ");
    Err(format!("spirv-val rejects it ({complaint})"))
}
