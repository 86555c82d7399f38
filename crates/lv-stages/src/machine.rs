//! Choosing what the code is for, and generating it.

use std::fmt;
use std::path::Path;
use std::sync::Once;

use inkwell::attributes::AttributeLoc;
use inkwell::llvm_sys::target_machine::LLVMTargetMachineRef;
use inkwell::module::Module;
use inkwell::targets::{self, CodeModel, FileType, RelocMode, TargetMachine, TargetTriple};

use crate::Level;
use crate::diagnostics::{Text, listen};
use crate::error::{Error, verify};

unsafe extern "C" {
    fn lv_stages_initialize_targets();
    fn lv_stages_knows_cpu(machine: LLVMTargetMachineRef, cpu: Text) -> bool;
    fn lv_stages_knows_feature(machine: LLVMTargetMachineRef, feature: Text) -> bool;
}

/// The description of a [`Machine`]. By default: the target's baseline CPU, `O2`, position-independent code.
#[derive(Clone, Debug)]
pub struct Target {
    triple: Option<String>,
    cpu: String,
    features: String,
    level: Level,
    relocation: RelocMode,
    code_model: CodeModel,
}

impl Target {
    /// The system that this process runs on.
    pub fn host() -> Self {
        let (cpu, features) = Default::default();
        Self {
            triple: None,
            cpu,
            features,
            level: Level::O2,
            relocation: RelocMode::PIC,
            code_model: CodeModel::Default,
        }
    }

    /// The system with this triple, such as `aarch64-linux-gnu`.
    pub fn new(triple: &str) -> Self {
        Self { triple: Some(triple.to_owned()), ..Self::host() }
    }

    /// The CPU, in place of those that the module's functions name. `native` is this one, with its features.
    #[must_use]
    pub fn cpu(self, cpu: &str) -> Self {
        Self { cpu: cpu.to_owned(), ..self }
    }

    /// Features such as `+avx2,-sse4a`, on top of the CPU's and each function's own.
    #[must_use]
    pub fn features(self, features: &str) -> Self {
        Self { features: features.to_owned(), ..self }
    }

    /// How hard the code generator works.
    #[must_use]
    pub fn level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// The relocation model.
    #[must_use]
    pub fn relocation(self, relocation: RelocMode) -> Self {
        Self { relocation, ..self }
    }

    /// The code model.
    #[must_use]
    pub fn code_model(self, code_model: CodeModel) -> Self {
        Self { code_model, ..self }
    }

    /// Makes the machine. An unknown triple, CPU or feature is an error.
    pub fn machine(&self) -> Result<Machine, Error> {
        static TARGETS: Once = Once::new();
        // SAFETY: it takes no arguments, and `Once` keeps other threads out of the registry meanwhile.
        TARGETS.call_once(|| unsafe { lv_stages_initialize_targets() });
        lv_llvm::register_generator();
        let triple = match &self.triple {
            Some(triple) => TargetMachine::normalize_triple(&TargetTriple::create(&triple.replace('\0', ""))),
            None => TargetMachine::get_default_triple(),
        };
        let name = triple.as_str().to_string_lossy();
        let unknown = |what: String| Error::Target(format!("{what} for the target {name}"));
        let create = |cpu: &str, features: &str| {
            let (level, target) =
                (self.level.for_code_generation(), targets::Target::from_triple(&triple).ok());
            target
                .and_then(|target| {
                    target.create_target_machine(
                        &triple,
                        cpu,
                        features,
                        level,
                        self.relocation,
                        self.code_model,
                    )
                })
                .ok_or_else(|| unknown("this LLVM has no code generator".to_owned()))
        };
        let baseline = create("", "")?;
        let mut features: Vec<String> = Vec::new();
        let mut cpu = self.cpu.clone();
        if cpu == "native" {
            cpu = TargetMachine::get_host_cpu_name().to_string();
            features.extend(
                TargetMachine::get_host_cpu_features().to_string().split_terminator(',').map(String::from),
            );
            // LLVM lists them in the order of a hash table.
            features.sort();
        }
        // SAFETY: the machine and the text outlive the call.
        if !cpu.is_empty() && !unsafe { lv_stages_knows_cpu(baseline.as_mut_ptr(), Text::new(&cpu)) } {
            return Err(unknown(format!("unknown CPU '{cpu}' (`llc -mcpu=help` lists them)")));
        }
        for feature in self.features.split(',').map(str::trim).filter(|feature| !feature.is_empty()) {
            // SAFETY: as above.
            let known = |name| unsafe { lv_stages_knows_feature(baseline.as_mut_ptr(), Text::new(name)) };
            if !feature.strip_prefix(['+', '-']).is_some_and(known) {
                return Err(unknown(format!("unknown feature '{feature}' (write +NAME or -NAME)")));
            }
            features.push(feature.to_owned());
        }
        let features = features.join(",");
        let inner = if cpu.is_empty() && features.is_empty() { baseline } else { create(&cpu, &features)? };
        Ok(Machine { inner, cpu, features })
    }
}

/// What [`Machine::emit`] makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// An object file.
    Object,
    /// Assembly text.
    Assembly,
}

/// A code generator, which also tells passes what is cheap on its target.
pub struct Machine {
    inner: TargetMachine,
    cpu: String,
    features: String,
}

impl Machine {
    /// inkwell's own view of it.
    pub fn target_machine(&self) -> &TargetMachine {
        &self.inner
    }

    /// Gives the module this machine's triple, data layout, CPU and features. Running a pipeline does so
    /// too; call it earlier if you need the layout while you build. One for another architecture is refused.
    pub fn adopt(&self, module: &Module) -> Result<(), Error> {
        let (theirs, ours) = (module.get_triple(), self.inner.get_triple());
        if !theirs.as_str().is_empty()
            && targets::Target::from_triple(&theirs).ok() != Some(self.inner.get_target())
        {
            let [theirs, ours] = [&theirs, &ours].map(|triple| triple.as_str().to_string_lossy());
            return Err(Error::Target(format!(
                "the module is for {theirs}, and cannot be compiled for {ours}"
            )));
        }
        module.set_triple(&ours);
        module.set_data_layout(&self.inner.get_target_data().get_data_layout());
        if self.cpu.is_empty() && self.features.is_empty() {
            return Ok(());
        }
        // A function's own attributes would win over the machine's, and front ends always set them.
        for function in module.get_functions().filter(|function| function.get_first_basic_block().is_some()) {
            let set = |key, value: &str| {
                function.add_attribute(
                    AttributeLoc::Function,
                    module.get_context().create_string_attribute(key, value),
                );
            };
            if !self.cpu.is_empty() {
                set("target-cpu", &self.cpu);
                function.remove_string_attribute(AttributeLoc::Function, "tune-cpu");
            }
            if let Some(own) = function.get_string_attribute(AttributeLoc::Function, "target-features") {
                let own = own.get_string_value().to_string_lossy();
                if !own.ends_with(&self.features) {
                    set("target-features", format!("{own},{}", self.features).trim_start_matches(','));
                }
            } else if !self.features.is_empty() {
                set("target-features", &self.features);
            }
        }
        Ok(())
    }

    /// Generates code into memory. It works on a copy, so the module can be optimized or emitted again.
    pub fn emit(&self, module: &Module, output: Output) -> Result<Vec<u8>, Error> {
        verify(module, None)?;
        let copy = module.clone();
        self.adopt(&copy)?;
        let kind = match output {
            Output::Object => FileType::Object,
            Output::Assembly => FileType::Assembly,
        };
        // SAFETY: the module borrows its context, and code generation does not touch the handler.
        let (buffer, heard) = unsafe {
            listen(copy.get_context().raw(), None, || self.inner.write_to_memory_buffer(&copy, kind))
        };
        let buffer = buffer.map_err(|message| Error::Emit(message.to_string_lossy().into_owned()))?;
        if heard.errors.is_empty() {
            Ok(buffer.as_slice().to_vec())
        } else {
            Err(Error::Emit(heard.errors.join("\n")))
        }
    }

    /// Generates code into a file, which is replaced in one step or, on an error, not at all.
    pub fn emit_to_file(&self, module: &Module, output: Output, path: impl AsRef<Path>) -> Result<(), Error> {
        let (code, path) = (self.emit(module, output)?, path.as_ref());
        let written = if path.metadata().is_ok_and(|present| !present.is_file()) {
            std::fs::write(path, code)
        } else {
            lv_file::replace(path, &code)
        };
        written.map_err(|source| Error::File { action: "write", path: path.to_owned(), source })
    }
}

impl fmt::Debug for Machine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let triple = self.inner.get_triple();
        out.debug_struct("Machine")
            .field("triple", &triple.as_str())
            .field("cpu", &self.cpu)
            .field("features", &self.features)
            .finish()
    }
}
