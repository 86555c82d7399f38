//! From one input to its IR, assembly and object.

use std::ffi::OsString;
use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context as _, Result, ensure};
use lv_command::cli::{Build, Form};
use lv_command::files::{self, Fingerprint};
use lv_command::install::BUILDERS_PLUGIN;
use lv_command::response_file;
use lv_command::tools::{LLVM_VERSION, Tool, joined, not_started, variable};
use lv_settings::Settings;
use lv_stages::inkwell::context::Context;
use lv_stages::inkwell::module::Module;
use lv_stages::{Level, Machine, Output, Pipeline, Target};
use lv_tier::{Goal, Tier, flags};

use crate::inputs::Input;
use crate::manifest::Manifest;

/// What is the same for every input.
pub struct Compiler<'a> {
    options: &'a Build,
    manifest: &'a Manifest,
    /// The tier, if one is in force.
    goal: Option<Goal>,
    /// Only stock passes run.
    is_off: bool,
    level: Level,
    forms: Vec<Form>,
    /// If there are any, clang generates the code.
    cflags: Vec<OsString>,
    /// With it, that clang has our generator.
    plugin: Option<OsString>,
    /// All but the input that an output depends on.
    recipe: Fingerprint,
}

impl<'a> Compiler<'a> {
    /// Checks the options, so that a mistake in them is reported once and not for every file.
    pub fn new(options: &'a Build, manifest: &'a Manifest) -> Result<Self> {
        let settings = Settings::from_env()?;
        let asked = lv_tier::Level::from_suffix(&options.level).context("no such level")?;
        let goal = settings.tier.and_then(|choice| Tier::choose(choice, asked)).map(|tier| tier.goal);
        let is_off = settings.tier.is_some() && goal.is_none();
        let level = goal.and_then(|goal| flags::level(goal, asked)).unwrap_or(&options.level).parse()?;
        let mut forms = [&options.keep[..], &[options.stop_at.unwrap_or(Form::Obj)]].concat();
        forms.sort();
        forms.dedup();
        let cflags = response_file::words_of(&options.cflags);
        let mut recipe = Fingerprint::default();
        recipe.add(LLVM_VERSION).add_stamp(&std::env::current_exe()?).add_settings(&settings);
        recipe.add(format!("{:?}", (level, &options.passes, options.verify_each, &cflags)));
        if !cflags.is_empty() {
            recipe.add_stamp(&Tool::Clang.find()?);
        }
        let plugin = variable(BUILDERS_PLUGIN);
        if let Some(plugin) = &plugin {
            recipe.add_stamp(plugin.as_ref());
        }
        let mut compiler = Self { options, manifest, goal, is_off, level, forms, cflags, plugin, recipe };
        let machine = compiler.machine(None)?;
        let pipeline = compiler.pipeline(&machine)?.to_string();
        if options.verbose {
            eprint!("{pipeline}");
        }
        // `native` is another CPU on another machine.
        compiler.recipe.add(format!("{:?} {machine:?}", (&options.target, &options.cpu)));
        Ok(compiler)
    }

    /// Makes those of the input's forms that are out of date. `say` prints a line.
    pub fn update(&self, input: &Input, say: &dyn Fn(&str)) -> Result<()> {
        let source = files::read(&input.path)?;
        let label = input.path.display().to_string();
        let recipe = self.recipe.clone().add(&source).finish();
        let is_stale = |form: &Form| !self.manifest.is_current(&input.output(*form), &recipe);
        let stale: Vec<Form> = self.forms.iter().copied().filter(is_stale).collect();
        if stale.is_empty() {
            return Ok(());
        }
        if self.options.verbose {
            say(&format!("compiling {label}"));
        }
        let context = Context::create();
        let module = lv_stages::parse_module(&context, &response_file::plain_text(&source), &label)?;
        // An object names its source, and must not change with the way in which the folder was spelled.
        let name = input.name.to_string_lossy();
        if module.get_source_file_name().to_bytes() == label.as_bytes() {
            module.set_source_file_name(&name);
        }
        module.set_name(&name);
        let outputs = self.compile(&module, &stale).with_context(|| format!("cannot compile {label}"))?;
        stale
            .iter()
            .zip(outputs)
            .try_for_each(|(&form, bytes)| self.manifest.store(&input.output(form), &recipe, &bytes))
    }

    fn compile(&self, module: &Module, forms: &[Form]) -> Result<Vec<Vec<u8>>> {
        let machine = self.machine(Some(module))?;
        self.pipeline(&machine)?.run(module)?;
        let emit = |&form: &Form| match form {
            Form::Ir => Ok(module.print_to_string().to_bytes().to_vec()),
            Form::Asm if self.cflags.is_empty() => Ok(machine.emit(module, Output::Assembly)?),
            Form::Obj if self.cflags.is_empty() => Ok(machine.emit(module, Output::Object)?),
            Form::Asm => self.emit_with_clang(module, "-S"),
            Form::Obj => self.emit_with_clang(module, "-c"),
        };
        forms.iter().map(emit).collect()
    }

    fn machine(&self, module: Option<&Module>) -> Result<Machine> {
        let own = module.map(|module| module.get_triple().as_str().to_string_lossy().into_owned());
        let triple = self.options.target.clone().or(own.filter(|triple| !triple.is_empty()));
        let mut target = triple.map_or_else(Target::host, |triple| Target::new(&triple)).level(self.level);
        if let Some(cpu) = &self.options.cpu {
            target = target.cpu(cpu);
        }
        if let Some(features) = &self.options.features {
            target = target.features(features);
        }
        Ok(target.machine()?)
    }

    fn pipeline<'m>(&self, machine: &'m Machine) -> Result<Pipeline<'m>> {
        let mut pipeline = Pipeline::new(machine);
        pipeline.verify_each(self.options.verify_each);
        match &self.options.passes {
            Some(passes) => pipeline.add_passes("passes", passes)?,
            // With a tier in force, the standard pipeline is the tier.
            None if self.goal.is_some() => pipeline.add_standard("tier", self.level)?,
            None if self.is_off => pipeline.add_standard("standard", self.level)?,
            None => pipeline
                .add_passes("promote", "sroa")?
                .add_passes("bulk", "lv-pipeline")?
                .add_standard("standard", self.level)?,
        };
        Ok(pipeline)
    }

    fn emit_with_clang(&self, module: &Module, step: &str) -> Result<Vec<u8>> {
        let mut clang = Command::new(Tool::Clang.find()?);
        clang.arg(format!("--target={}", module.get_triple().as_str().to_string_lossy()));
        clang.args([step, &format!("-{}", self.level), "-Xclang", "-disable-llvm-passes"]);
        clang.args(self.plugin.iter().map(|plugin| joined("-fpass-plugin=", plugin)));
        clang
            .args(&self.cflags)
            .args(["-x", "ir", "-", "-o", "-"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = clang.spawn().map_err(|error| not_started(&clang, &error))?;
        // clang reads all before it writes. If it refuses a flag first, its status says more than this write's.
        let _ =
            child.stdin.take().map(|mut pipe| pipe.write_all(module.write_bitcode_to_memory().as_slice()));
        let output = child.wait_with_output()?;
        ensure!(output.status.success(), "clang failed ({}); check --cflags", output.status);
        Ok(output.stdout)
    }
}
