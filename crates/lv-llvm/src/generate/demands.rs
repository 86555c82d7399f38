//! What a function's attributes, its module's flags and the target's options ask of its code.

use lv_codegen::host::Requests;
use lv_codegen::{Result, refuse};
use lv_ir::Handle;
use lv_x86::{Features, Target};
use rustc_hash::FxHashMap;

use super::attributes::{OWN_CONVENTIONS, is_among};
use super::raw::{self, RawDefinition, RawModule};
use super::reader::Reader;
use crate::bridge::Text;

/// The flags of modules that are for the optimizer or the linker, or that LLVM honours after us.
const HARMLESS_FLAGS: [&str; 32] = [
    "CFI Canonical Jump Tables",
    "CG Profile",
    "CSProfileSummary",
    "Code Model",
    "Cross-DSO CFI",
    "DWARF64",
    "Debug Info Version",
    "Dwarf Version",
    "EnableSplitLTOUnit",
    "EnableValueProfiling",
    "LTOPostLink",
    "Large Data Threshold",
    "MemProfProfileFilename",
    "PIC Level",
    "PIE Level",
    "ProfileSummary",
    "SemanticInterposition",
    "SkipRaxSetup",
    "StrictVTablePointers",
    "StrictVTablePointersRequirement",
    "ThinLTO",
    "UnifiedLTO",
    "Virtual Function Elim",
    "cf-protection-return",
    "debug-info-assignment-tracking",
    "direct-access-external-data",
    "frame-pointer",
    "openmp",
    "probe-stack",
    "target-abi",
    "uwtable",
    "wchar_size",
];

/// The features that only allow instructions. So do those with one of the `FEATURE_FAMILIES` in front.
const FEATURES: &str = "64bit 64bit-mode adx aes bmi bmi2 ccmp cf cldemote clflushopt clwb clzero cmov cmpccxadd crc32 cx16 \
    cx8 egpr enqcmd ermsb evex512 f16c fma fma4 fsgsbase fsrm fxsr gfni hreset invpcid jmpabs kl lwp lzcnt mmx movbe \
    movdir64b movdiri movrs mwaitx ndd nf nopl pclmul pconfig pku popcnt ppx prefetchi prfchw ptwrite push2pop2 raoint \
    rdpid rdpru rdrnd rdseed rtm sahf serialize sgx sha sha512 shstk sm3 sm4 tbm tsxldtrk uintr usermsr vaes vpclmulqdq \
    vzeroupper waitpkg wbnoinvd widekl x87 xop zu";
const FEATURE_FAMILIES: [&str; 9] =
    ["amx-", "avx", "sse", "ssse", "xsave", "fast-", "slow-", "false-deps-", "prefer-"];

pub struct Demands<'a> {
    module: &'a RawModule,
    reader: Reader,
    of_module: Result<Requests>,
    /// By the handle of a function's attributes.
    known: FxHashMap<Handle, Result<(Features, Requests)>>,
}

impl<'a> Demands<'a> {
    /// # Safety
    /// `module` must be the shim's, and only its gate's own thread may use the result.
    pub unsafe fn new(module: &'a RawModule) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            Self {
                module,
                reader: Reader::new(module.gate),
                of_module: of_module(module),
                known: FxHashMap::default(),
            }
        }
    }

    /// `function` must be one of the module's.
    pub fn of(&mut self, function: &RawDefinition) -> Result<(Target, Requests)> {
        let shared = self.of_module.clone()?;
        if !OWN_CONVENTIONS.contains(&function.convention) {
            return refuse(format!("the calling convention {}", function.convention));
        }
        if function.is_odd {
            return refuse("a garbage collector, or metadata for sections");
        }
        let (features, own) = self.known.get(&function.attributes).cloned().unwrap_or_else(|| {
            let found = self.of_attributes(function);
            self.known.entry(function.attributes).or_insert(found).clone()
        })?;
        let mut requests = shared | own;
        // SAFETY: the promise made to `new`.
        unsafe {
            if requests.contains(Requests::PROTECTS_STACK) {
                requests.set(
                    Requests::PROTECTS_STACK,
                    raw::lv_machine_protects(self.module.gate, function.handle),
                );
            }
            if requests.contains(Requests::MARKS_TARGETS) {
                requests.set(Requests::MARKS_ENTRY, raw::lv_machine_is_called_indirectly(function.handle));
            }
        }
        Ok((Target { features, is_position_independent: self.module.is_position_independent }, requests))
    }

    fn of_attributes(&mut self, function: &RawDefinition) -> Result<(Features, Requests)> {
        let (module, mut requests) = (self.module, Requests::empty());
        // SAFETY: the promise made to `new`.
        let (has, mut written) = unsafe {
            (
                |names: &str| raw::lv_machine_has(module.gate, function.handle, Text::of(names)),
                module.features.get(),
            )
        };
        for attribute in self.reader.attributes(function.attributes).iter().filter(|it| it.place == 0) {
            requests |= attribute.requests()?;
            if let ("target-features", value) = (&*attribute.texts().0, attribute.texts().1) {
                written = value;
            }
        }
        let is_known =
            |name: &&str| is_among(name, FEATURES) || FEATURE_FAMILIES.iter().any(|it| name.starts_with(it));
        if let Some(name) =
            written.split(',').filter_map(|it| it.trim().strip_prefix('+')).find(|it| !is_known(it))
        {
            return refuse(format!("the target feature {name}"));
        }
        if !has("+sse2") {
            return refuse("a target without SSE2");
        }
        let spelled = |name: &str| format!("+{}", name.to_ascii_lowercase().replace('_', "."));
        Ok((Features::all().iter_names().filter(|it| has(&spelled(it.0))).map(|it| it.1).collect(), requests))
    }
}

/// # Safety
/// `module` must be the shim's.
unsafe fn of_module(module: &RawModule) -> Result<Requests> {
    // SAFETY: the caller's promise.
    let (flags, options) =
        unsafe { (module.flags.borrow(), module.options.borrow().iter().map(|it| it.get())) };
    let mut requests = Requests::empty();
    for option in options {
        requests |= match &*option {
            "trap-unreachable" => Requests::TRAPS_UNREACHABLE,
            "trap-after-noreturn" => Requests::TRAPS_BEHIND_CALLS,
            "x86-asm-syntax" => Requests::empty(),
            _ => return refuse(format!("the option {option}")),
        };
    }
    for flag in flags {
        requests |= match &*flag.texts().0 {
            "RtLibUseGOT" if flag.number == 0 => Requests::empty(),
            "RtLibUseGOT" => Requests::NO_STUBS,
            "cf-protection-branch" => Requests::MARKS_TARGETS,
            name if HARMLESS_FLAGS.contains(&name) || name.starts_with("nosanitize_") => Requests::empty(),
            name => return refuse(format!("the module flag {name}")),
        };
    }
    Ok(requests)
}
