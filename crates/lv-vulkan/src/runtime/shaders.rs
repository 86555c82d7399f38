//! The embedded shaders, and their replacements from a folder.

use std::io::{Cursor, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use rspirv::binary::{self, Consumer, ParseAction, ParseState};
use rspirv::dr::{self, Operand};
use rspirv::spirv::{Capability, Decoration, ExecutionModel};

use crate::lavapipe::Texels;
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
    pub(super) texels: Texels,
}

impl Kernel {
    /// `a/b` is `shaders/a/b.comp`, and `a/b.wide` is its variant compiled with `WIDE` defined.
    pub const fn named(name: &'static str) -> Self {
        Self { name, constants: [None; 4], texels: Texels::None }
    }

    /// Binds the buffers as storage texel buffers of `r32ui`, which software devices read far faster.
    pub const fn through_texels(mut self) -> Self {
        self.texels = Texels::Words;
        self
    }

    /// Binds the buffers [through texels](Self::through_texels), and then again as `rgba32ui`. A software
    /// device reads four words as fast as one. Each buffer's length must be a multiple of four.
    pub const fn through_quads(mut self) -> Self {
        self.texels = Texels::WordsAndQuads;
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
        if bytes != embedded {
            validate(&bytes)?;
        }
        parse(&bytes)
    };
    read().map_err(|reason| Error::Shader { path: path.clone(), reason })
}

/// Takes valid SPIR-V.
fn parse(bytes: &[u8]) -> std::result::Result<Module, String> {
    let words = ash::util::read_spv(&mut Cursor::new(bytes)).map_err(|error| error.to_string())?;
    let mut interface = Interface::default();
    match binary::parse_words(&words, &mut interface) {
        Ok(()) | Err(ParseState::ConsumerStopRequested) if interface.has_main => {
            Ok(Module { words, bindings: interface.bindings, needs_int64: interface.needs_int64 })
        }
        Ok(()) | Err(ParseState::ConsumerStopRequested) => {
            Err("it has no compute entry point named main".into())
        }
        Err(error) => Err(error.to_string()),
    }
}

/// What a module declares ahead of its first type. The rest is far longer, and is not read.
#[derive(Default)]
struct Interface {
    has_main: bool,
    bindings: usize,
    needs_int64: bool,
}

impl Consumer for Interface {
    fn consume_instruction(&mut self, instruction: dr::Instruction) -> ParseAction {
        match &instruction.operands[..] {
            _ if instruction.class.opcode.is_type() => return ParseAction::Stop,
            [Operand::ExecutionModel(ExecutionModel::GLCompute), _, Operand::LiteralString(name), ..] => {
                self.has_main |= name == "main";
            }
            [Operand::Capability(Capability::Int64)] => self.needs_int64 = true,
            &[_, Operand::Decoration(Decoration::Binding), Operand::LiteralBit32(binding)] => {
                self.bindings = self.bindings.max(binding as usize + 1);
            }
            _ => {}
        }
        ParseAction::Continue
    }

    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: dr::ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }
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
