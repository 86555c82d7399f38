//! Named stages, and running them.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::llvm_sys::prelude::LLVMModuleRef;
use inkwell::module::Module;

use crate::diagnostics::{Receiver, listen};
use crate::error::{BoxError, Error, verify};
use crate::{Level, Machine, Remark, Settings};

type Closure<'a> = Box<dyn FnMut(&Module) -> Result<(), BoxError> + 'a>;

enum Work<'a> {
    /// The text, and attributes to give each function first.
    Passes(String, &'static [&'static str]),
    Closure(Closure<'a>),
}

struct Stage<'a> {
    name: String,
    work: Work<'a>,
}

/// Stages in order. It can run any number of times, on any modules, and prints as one line per stage.
pub struct Pipeline<'a> {
    machine: &'a Machine,
    stages: Vec<Stage<'a>>,
    settings: Option<Settings>,
    verify_each: bool,
    receiver: Option<Receiver<'a>>,
}

impl<'a> Pipeline<'a> {
    /// An empty pipeline that optimizes for `machine`.
    pub fn new(machine: &'a Machine) -> Self {
        Self { machine, stages: Vec::new(), settings: None, verify_each: false, receiver: None }
    }

    /// Adds passes, ours and LLVM's, written as for `opt -passes=`. An unknown name is an error at once.
    pub fn add_passes(&mut self, name: &str, passes: &str) -> Result<&mut Self, Error> {
        self.add_text(name, passes, &[])
    }

    fn add_text(
        &mut self,
        name: &str,
        passes: &str,
        attributes: &'static [&str],
    ) -> Result<&mut Self, Error> {
        // SAFETY: without a module, the text is only parsed.
        unsafe { run_passes(std::ptr::null_mut(), passes, self.machine, Some(&Settings::default())) }
            .map_err(|error| Error::BadPipeline { stage: name.to_owned(), message: error.to_string() })?;
        self.add(name, Work::Passes(passes.to_owned(), attributes))
    }

    /// Adds LLVM's standard pipeline for a level, which `LV_AUTO_INSERT`, `LV_REPLACE` and `LV_TIER` shape.
    pub fn add_standard(&mut self, name: &str, level: Level) -> Result<&mut Self, Error> {
        let major = lv_llvm::LLVM_VERSION.split('.').next().and_then(|major| major.parse().ok());
        let (passes, attributes) = level.standard_pipeline(major.unwrap_or_default());
        self.add_text(name, &passes, attributes)
    }

    /// Adds your own code. Its error or panic ends the run; what it changed until then stays changed.
    pub fn add_closure(
        &mut self,
        name: &str,
        closure: impl FnMut(&Module) -> Result<(), BoxError> + 'a,
    ) -> Result<&mut Self, Error> {
        self.add(name, Work::Closure(Box::new(closure)))
    }

    fn add(&mut self, name: &str, work: Work<'a>) -> Result<&mut Self, Error> {
        if self.stage_names().any(|known| known == name) {
            return Err(Error::DuplicateStage(name.to_owned()));
        }
        self.stages.push(Stage { name: name.to_owned(), work });
        Ok(self)
    }

    /// Uses these settings for our passes, in place of the environment's.
    pub fn settings(&mut self, settings: Settings) -> &mut Self {
        self.settings = Some(settings);
        self
    }

    /// Verifies the module after every stage. Even without this it is verified before the first stage and
    /// after each closure, since passes may crash on invalid IR.
    pub fn verify_each(&mut self, verify: bool) -> &mut Self {
        self.verify_each = verify;
        self
    }

    /// Receives the remarks of the passes whose name starts with `prefix`: `"lv-"` for ours, `""` for all.
    pub fn on_remark(&mut self, prefix: &str, receive: impl FnMut(&Remark) + 'a) -> &mut Self {
        self.receiver = Some(Receiver { prefix: prefix.to_owned(), receive: Box::new(receive) });
        self
    }

    /// The stages' names, in order.
    pub fn stage_names(&self) -> impl Iterator<Item = &str> {
        self.stages.iter().map(|stage| stage.name.as_str())
    }

    /// Runs every stage, and stops at the first that fails.
    pub fn run(&mut self, module: &Module) -> Result<(), Error> {
        self.run_in_order(module, 0..self.stages.len())
    }

    /// Runs the named stages in the order given, where one may come twice. With an unknown name none runs.
    pub fn run_stages(&mut self, module: &Module, names: &[&str]) -> Result<(), Error> {
        let find = |&name: &&str| {
            self.stage_names().position(|known| known == name).ok_or_else(|| Error::UnknownStage {
                name: name.to_owned(),
                known: self.stage_names().map(String::from).collect(),
            })
        };
        let order: Vec<usize> = names.iter().map(find).collect::<Result<_, _>>()?;
        self.run_in_order(module, order)
    }

    fn run_in_order(&mut self, module: &Module, order: impl IntoIterator<Item = usize>) -> Result<(), Error> {
        verify(module, None)?;
        self.machine.adopt(module)?;
        order.into_iter().try_for_each(|index| self.run_stage(module, index))
    }

    fn run_stage(&mut self, module: &Module, index: usize) -> Result<(), Error> {
        let Stage { name, work } = &mut self.stages[index];
        let failed = |source| Error::Stage { stage: name.clone(), source };
        match work {
            Work::Closure(closure) => {
                let result = catch_unwind(AssertUnwindSafe(|| closure(module)));
                result.map_err(|payload| Error::from_panic(name, &*payload))?.map_err(failed)?;
                verify(module, Some(name))
            }
            Work::Passes(passes, attributes) => {
                attributes.iter().for_each(|attribute| mark_functions(module, attribute));
                // SAFETY: the module was verified, and borrows a context that only this thread can use.
                // Passes leave the context's handler in place.
                let (result, heard) = unsafe {
                    let run =
                        || run_passes(module.as_mut_ptr(), passes, self.machine, self.settings.as_ref());
                    listen(module.get_context().raw(), self.receiver.as_mut(), run)
                };
                result.map_err(|error| failed(error.into()))?;
                if !heard.errors.is_empty() {
                    return Err(failed(heard.errors.join("\n").into()));
                }
                if let Some(payload) = heard.panic {
                    return Err(Error::from_panic(name, &*payload));
                }
                if self.verify_each { verify(module, Some(name)) } else { Ok(()) }
            }
        }
    }
}

/// Gives each function that may be optimized the attribute of this name.
fn mark_functions(module: &Module, name: &str) {
    let [kind, optnone] = [name, "optnone"].map(Attribute::get_named_enum_kind_id);
    for function in module.get_functions().filter(|function| function.get_first_basic_block().is_some()) {
        if function.get_enum_attribute(AttributeLoc::Function, optnone).is_none() {
            function
                .add_attribute(AttributeLoc::Function, module.get_context().create_enum_attribute(kind, 0));
        }
    }
}

/// # Safety
/// `module` is null, or valid IR whose context no other thread is using.
unsafe fn run_passes(
    module: LLVMModuleRef,
    passes: &str,
    machine: &Machine,
    settings: Option<&Settings>,
) -> Result<(), lv_llvm::PipelineError> {
    // SAFETY: the caller's promise, and the machine is borrowed.
    unsafe { lv_llvm::run_pipeline(module, passes, machine.target_machine().as_mut_ptr(), settings) }
}

impl fmt::Display for Pipeline<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.stages.iter().try_for_each(|Stage { name, work }| match work {
            Work::Passes(passes, _) => writeln!(out, "{name}: {passes}"),
            Work::Closure(_) => writeln!(out, "{name}: <closure>"),
        })
    }
}
