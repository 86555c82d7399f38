//! The attributes that the generator knows. Any other leaves the function to LLVM, since it may ask for something.

use std::borrow::Cow;

use lv_codegen::host::{Convention, Extension, Passing, Requests, Signature};
use lv_codegen::{Result, refuse};

use super::raw::RawAttribute;

/// C's, the fast one and System V's, by LLVM's numbers.
pub const OWN_CONVENTIONS: [u32; 3] = [0, 8, 78];
/// Those, and three whose callees only keep more registers: the cold one, `preserve_most` and `preserve_all`.
pub const CALLED_CONVENTIONS: [u32; 6] = [0, 8, 78, 9, 14, 15];

/// Those of functions that are for the optimizer, that only allow something, or that LLVM honours after us.
const HARMLESS: &str = "allockind allocsize alloc-family alloc-variant-zeroed alwaysinline approx-func-fp-math builtin \
    cfi-canonical-jump-table cold convergent coro_elide_safe coro_only_destroy_when_complete denormal-fp-math \
    denormal-fp-math-f32 denormal_fpenv disable_sanitizer_instrumentation flatten hot inline-max-stacksize inlinehint \
    less-precise-fpmad lv-tier memory memprof min-legal-vector-width modular-format mustprogress no-infs-fp-math \
    no-nans-fp-math no-signed-zeros-fp-math no-trapping-math nobuiltin nocallback nocreateundeforpoison \
    nodivergencesource noduplicate nofree noinline noipa nomerge nonlazybind nooutline noprofile norecurse noredzone \
    noreturn nosanitize_bounds nosanitize_coverage nosync nounwind null_pointer_is_valid optdebug optforfuzzing \
    prefer-vector-width profile-sample-accurate reciprocal-estimates returns_twice sample-profile-suffix-elision-policy \
    sanitize_address sanitize_alloc_token sanitize_memory sanitize_numerical_stability sanitize_realtime \
    sanitize_realtime_blocking sanitize_thread sanitize_thread_no_checking_at_run_time sanitize_type skipprofile \
    speculatable stack-protector-buffer-size target-cpu target-features tune-cpu unsafe-fp-math use-sample-profile \
    uwtable vector-function-abi-variant vscale_range warn-stack-size willreturn";

/// Those of parameters and results that are promises.
const PROMISES: &str = "align allocalign allocptr captures dead_on_return dead_on_unwind dereferenceable \
    dereferenceable_or_null elementtype immarg initializes noalias nocapture noext nofpclass nofree nonnull noundef range \
    readnone readonly returned writable writeonly";

pub fn is_among(name: &str, names: &str) -> bool {
    names.as_bytes().split(|&it| it == b' ').any(|it| it == name.as_bytes())
}

impl RawAttribute {
    pub fn texts(&self) -> (Cow<'_, str>, Cow<'_, str>) {
        // SAFETY: only the shim makes these, of texts that its context keeps.
        unsafe { (self.name.get(), self.value.get()) }
    }

    /// What this attribute of a function asks of its code.
    pub fn requests(&self) -> Result<Requests> {
        let (name, value) = self.texts();
        Ok(match (&*name, &*value) {
            ("frame-pointer", "none")
            | ("disable-tail-calls" | "no-jump-tables" | "use-soft-float", "false") => Requests::empty(),
            ("stack-probe-size", "4096") => Requests::empty(),
            ("frame-pointer", _) => Requests::FRAME_POINTER,
            ("stackrealign" | "alignstack", _) => Requests::REALIGNS_STACK,
            ("probe-stack", "inline-asm") => Requests::PROBES_STACK,
            ("ssp" | "sspstrong" | "sspreq", _) => Requests::PROTECTS_STACK,
            ("disable-tail-calls", _) => Requests::NO_TAIL_CALLS,
            ("no-jump-tables", _) => Requests::NO_JUMP_TABLES,
            ("optsize" | "minsize", _) => Requests::FOR_SIZE,
            ("optnone", _) => Requests::UNOPTIMIZED,
            _ if name.starts_with("no-builtin") => Requests::NO_BUILTINS,
            // The second are the names of a function's vector forms.
            _ if is_among(&name, HARMLESS) || name.starts_with("_ZGV") => Requests::empty(),
            _ => return self.refuse(),
        })
    }

    fn refuse<T>(&self) -> Result<T> {
        let (name, value) = self.texts();
        refuse(format!("the attribute {name}{}{value}", if value.is_empty() { "" } else { "=" }))
    }
}

/// Adds what one list of a call's, a callee's or a function's attributes says.
pub fn add_to_signature(list: &[RawAttribute], signature: &mut Signature) -> Result<()> {
    for attribute in list {
        let (name, mut result) =
            (attribute.texts().0, Convention { extension: signature.extension, ..Convention::default() });
        let convention = match attribute.place as usize {
            0 => {
                signature.is_not_builtin |= name == "nobuiltin";
                attribute.requests()?;
                continue;
            }
            1 => &mut result,
            place => {
                signature.parameters.resize(signature.parameters.len().max(place - 1), Convention::default());
                &mut signature.parameters[place - 2]
            }
        };
        match &*name {
            "zeroext" => convention.extension = Extension::Zero,
            "signext" => convention.extension = Extension::Sign,
            "sret" => convention.passing = Passing::ResultPointer,
            "nest" => convention.passing = Passing::Nest,
            "byval" => {
                let stated = list.iter().find(|it| it.place == attribute.place && it.texts().0 == "align");
                let alignment =
                    stated.map_or(attribute.alignment, |it| it.number.min(u32::MAX.into()) as u32);
                convention.passing = Passing::Copied(attribute.number as u32, alignment);
            }
            _ if is_among(&name, PROMISES) => {}
            _ => return attribute.refuse(),
        }
        signature.extension = result.extension;
    }
    Ok(())
}
