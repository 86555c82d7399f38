//! Our code generator, as LLVM's calls it: once for a module, before any of its own passes on functions.

mod attributes;
mod demands;
mod raw;
mod reader;

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::time::Instant;

use lv_codegen::host::Requests;
use lv_codegen::{Legal, Refusal, legalize};
use lv_device::{Statistics, solve};
use lv_ir::{Definition, Handle, NodeId, Request, Stages, Table, Type};
use lv_rules::tiles;
use lv_settings::{GeneratorChoice, Settings, TierChoice};
use lv_tier::Goal;
use lv_x86::opcodes::Opcode;
use lv_x86::registers::RegisterName;
use lv_x86::{Code, Failure, Generator, Order, Target};

use crate::bridge::{Span, Text, describe_panic};
use crate::import::{Importer, Source};
use crate::trace::{Generated, Run, Trace};
use demands::Demands;
use raw::{Callbacks, Heat, RawCode, RawModule};
use reader::Reader;

/// Has LLVM's code generators in this process call ours from now on, wherever the settings or a tier ask for it.
/// It does nothing in a process with another LLVM.
pub fn register_generator() {
    static CALLBACKS: Callbacks = Callbacks {
        is_wanted,
        generate,
        drop_code,
        opcode_name,
        register_name,
        opcodes: Opcode::END,
        registers: RegisterName::COUNT,
    };
    if crate::host::mismatch().is_none() {
        // SAFETY: the host's LLVM is the shim's, and the callbacks are static.
        unsafe { raw::lv_machine_register(&CALLBACKS) };
    }
}

extern "C" fn is_wanted(has_tagged: bool) -> bool {
    match Settings::from_env() {
        Ok(Settings { generator: Some(choice), .. }) => choice == GeneratorChoice::Lv,
        Ok(settings) => has_tagged || settings.tier.is_some_and(|tier| tier != TierChoice::Off),
        // Where no optimizer has run, nothing else reports the bad setting.
        Err(_) => std::env::var_os("LV_GENERATOR").is_some(),
    }
}

extern "C" fn drop_code(_: Box<Code>) {}

unsafe extern "C" fn opcode_name(
    opcode: u16,
    hear: unsafe extern "C" fn(*mut c_void, Text),
    listener: *mut c_void,
) {
    // SAFETY: the shim gives the two together.
    unsafe { hear(listener, Text::of(&Opcode(opcode).spelling().unwrap_or_default())) }
}

unsafe extern "C" fn register_name(
    register: u16,
    hear: unsafe extern "C" fn(*mut c_void, Text),
    listener: *mut c_void,
) {
    // SAFETY: as above.
    unsafe { hear(listener, Text::of(&RegisterName(register).spelling())) }
}

unsafe extern "C" fn generate(module: &RawModule) {
    // SAFETY: the shim lends a module that nothing else uses meanwhile.
    unsafe {
        let outcome = catch_unwind(AssertUnwindSafe(|| run(module)))
            .unwrap_or_else(|panic| Err(describe_panic(&*panic)));
        if let Err(message) = outcome {
            raw::lv_machine_fail(module.gate, Text::of(&message));
        }
    }
}

/// What the build asks of a function that `tier` has tagged, unless that is not for us at all.
fn wishes(settings: &Settings, tier: Option<Goal>, heat: Heat) -> Option<Requests> {
    let tier = tier.filter(|_| settings.tier != Some(TierChoice::Off));
    let mut wishes = Requests::empty();
    wishes.set(Requests::FAST_CODE, settings.generator.is_none());
    wishes.set(Requests::KEEPS_ARGUMENTS, settings.keep_frames && tier == Some(Goal::Fast));
    wishes.set(
        Requests::FASTEST_CODE,
        settings.generator.is_none() && tier == Some(Goal::Release) && heat != Heat::Cold,
    );
    (settings.generator.is_some() || tier.is_some()).then_some(wishes)
}

/// A function that nothing outside its body keeps from us.
struct Candidate {
    source: Source,
    target: Target,
    requests: Requests,
}

/// Keeps its memory from one function to the next, and from one module to the next.
#[derive(Default)]
struct Worker {
    importer: Importer,
    definition: Definition,
    types: Vec<Type>,
    legalizer: legalize::Scratch,
    legal: Legal,
    generator: Generator,
}

impl Worker {
    fn legalize(&mut self, candidate: &Candidate, reader: &mut Reader) -> Result<(), Refusal> {
        let Self { importer, definition, types, legalizer, legal, .. } = self;
        let imported = importer.import_with_types(candidate.source, definition, types);
        let wishes = (candidate.target.features.abilities(), candidate.requests);
        imported.map_err(|_| Refusal("more instructions than we take".into()))?;
        legalize::run((definition, types), reader, wishes, legalizer, legal)
    }
}

/// One module's candidates.
struct Batch<'a> {
    gate: Handle,
    settings: &'a Settings,
    candidates: Vec<Candidate>,
}

impl Batch<'_> {
    /// Does `work` for each candidate, on as many threads as that repays.
    fn each<R: Send>(&self, work: impl Fn(&mut Worker, &mut Reader, usize) -> R + Sync) -> Vec<R> {
        static IDLE: Mutex<Vec<Worker>> = Mutex::new(Vec::new());
        let sizes: Vec<_> = self.candidates.iter().map(|it| it.source.estimated_size()).collect();
        let shares = lv_cpu::threads::share_functions(
            &sizes,
            self.settings.threads.unwrap_or(usize::MAX),
            |indices| {
                let mut worker = IDLE.lock().ok().and_then(|mut idle| idle.pop()).unwrap_or_default();
                // SAFETY: the module stays as it is until all threads are done.
                let mut reader = unsafe { Reader::new(self.gate) };
                worker.importer.start_run();
                let results: Vec<_> =
                    indices.map(|index| (index, work(&mut worker, &mut reader, index))).collect();
                _ = IDLE.lock().map(|mut idle| idle.push(worker));
                results
            },
        );
        let mut results: Vec<_> = shares.into_iter().flatten().collect();
        results.sort_unstable_by_key(|it| it.0);
        results.into_iter().map(|it| it.1).collect()
    }

    fn order<'a>(
        &self,
        index: usize,
        legal: &'a Legal,
        patterns: Option<&'a Table<NodeId, u32>>,
    ) -> Order<'a> {
        Order { legal, target: self.candidates[index].target, patterns, is_audited: self.settings.verify }
    }

    fn generate(&self, statistics: &mut Statistics) -> Result<Vec<Result<Code, Failure>>, String> {
        let instructions = || self.candidates.iter().map(|it| it.source.instructions()).sum();
        if !self.candidates.is_empty()
            && solve::chooses_vulkan(self.settings, instructions).map_err(|error| error.to_string())?
        {
            return self.generate_with_device(statistics);
        }
        statistics.cpu_calls = (!self.candidates.is_empty()).into();
        Ok(self.each(|worker, reader, index| {
            worker.legalize(&self.candidates[index], reader).map_err(Failure::Refused)?;
            worker.generator.run(self.order(index, &worker.legal, None))
        }))
    }

    /// The device matches the patterns of all functions in one call.
    fn generate_with_device(
        &self,
        statistics: &mut Statistics,
    ) -> Result<Vec<Result<Code, Failure>>, String> {
        let (mut snapshots, mut subjects) = (Vec::new(), Vec::new());
        for legalized in self.each(|worker, reader, index| {
            let legal =
                worker.legalize(&self.candidates[index], reader).map(|()| std::mem::take(&mut worker.legal));
            legal.map(|legal| (legal.snapshot(), legal))
        }) {
            subjects.push(legalized.map(|((snapshot, nodes), legal)| {
                snapshots.push(snapshot);
                (legal, nodes, snapshots.len() - 1)
            }));
        }
        let mut settings = self.settings.clone();
        settings.min_items = Some(0);
        let plans = solve::solve(&settings, &snapshots, &Request::new(Stages::SELECT), statistics)
            .map_err(|error| error.to_string())?;
        let outcomes = self.each(|worker, _, index| {
            let (legal, nodes, plan) = match &subjects[index] {
                Ok(subject) => subject,
                Err(refusal) => return Some(Err(Failure::Refused(refusal.clone()))),
            };
            let mut patterns: Table<NodeId, u32> = vec![tiles::NO_RULE; legal.graph.nodes.len()].into();
            for (&n, pattern) in nodes.iter().zip(tiles::patterns_of(plans.get(*plan)?, nodes.len())?) {
                patterns[n] = tiles::applies(&legal.graph, &legal.uses, n, pattern).then_some(pattern)?;
            }
            Some(worker.generator.run(self.order(index, legal, Some(&patterns))))
        });
        let rejected =
            "the device chose instructions that do not apply; try LV_BACKEND=cpu, and please report it";
        outcomes.into_iter().collect::<Option<_>>().ok_or_else(|| rejected.to_owned())
    }
}

/// # Safety
/// `module` must be the shim's, for a module that nothing else uses meanwhile.
unsafe fn run(module: &RawModule) -> Result<(), String> {
    let (settings, start) = (Settings::from_env().map_err(|error| error.to_string())?, Instant::now());
    let (mut batch, mut left) =
        (Batch { gate: module.gate, settings: &settings, candidates: Vec::new() }, Vec::new());
    // SAFETY: the caller's promise; the module changes only once this has returned.
    let (name, functions, mut demands) =
        unsafe { (module.name.get(), module.functions.borrow(), Demands::new(module)) };
    let is_named = lv_opt::only(&settings);
    for function in functions {
        // SAFETY: as above, and each of them has a body.
        let (source, tier) = unsafe {
            (Source::new(std::ptr::with_exposed_provenance_mut(function.handle)), function.tier.get())
        };
        if let Some(wishes) =
            wishes(&settings, Goal::from_name(&tier), function.heat).filter(|_| is_named(&|| source.name()))
        {
            match demands.of(function) {
                Ok(_) if function.heat == Heat::Hot && wishes.contains(Requests::FASTEST_CODE) => {
                    left.push((source, Refusal("a profile or an attribute that calls it hot".into())));
                }
                Ok((target, requests)) => {
                    batch.candidates.push(Candidate { source, target, requests: requests | wishes })
                }
                Err(refusal) => left.push((source, refusal)),
            }
        }
    }
    if batch.candidates.is_empty() && left.is_empty() && settings.generator.is_none() {
        return Ok(());
    }
    let (trace, mut statistics, mut taken) = (Trace::open(&settings)?, Statistics::default(), Vec::new());
    for (candidate, outcome) in batch.candidates.iter().zip(batch.generate(&mut statistics)?) {
        match outcome {
            Ok(code) => taken.push((candidate, code)),
            Err(Failure::Refused(refusal)) => left.push((candidate.source, refusal)),
            Err(Failure::Misplaced(fault)) => {
                return Err(format!(
                    "internal error: in {}, {fault}; please report it with the input",
                    candidate.source.name()
                ));
            }
        }
    }
    if let Some(trace) = trace {
        let patterns: Vec<_> = taken.iter().flat_map(|it| it.1.patterns.iter().copied()).collect();
        let generated =
            Some(Generated { left: left.iter().map(|it| it.0.instructions()).sum(), patterns: &patterns });
        let instructions = taken.iter().map(|it| it.0.source.instructions()).sum();
        trace.write(&Run {
            generated,
            instructions,
            wall: start.elapsed(),
            ..Run::of(&name, "lv-generate", &statistics)
        })?;
    }
    for (source, refusal) in left {
        // SAFETY: it is a function of the gate's module.
        unsafe { raw::lv_machine_leave(module.gate, source.handle(), Text::of(&refusal.0)) };
    }
    for (candidate, code) in taken {
        let (function, code): (Handle, _) = (candidate.source.handle(), Box::new(code));
        let view = RawCode {
            blocks: Span::of(&code.blocks),
            successors: Span::of(&code.successors),
            instructions: Span::of(&code.instructions),
            operands: Span::of(&code.operands),
            objects: Span::of(&code.objects),
            constants: Span::of(&code.constants),
            tables: Span::of(&code.tables),
            homes: Span::of(&code.homes),
            frame: code.frame,
            is_verified: settings.verify,
        };
        // SAFETY: as above; the shim keeps the code for as long as it reads the view.
        unsafe { raw::lv_machine_take(module.gate, function, &view, Box::into_raw(code)) };
    }
    Ok(())
}
