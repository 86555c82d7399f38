//! The tiers' pipelines, as text for LLVM's pass builder.
//!
//! A tier has two parts. [`simplify`] runs early, where the host would inline. [`finish`] runs last, after
//! the host has instrumented, read profiles and lowered what it must.

use crate::{Goal, Tier};

/// Our whole scalar optimizer.
const OPTIMIZE: &str = "lv-optimize";

/// LLVM's peepholes. They are thousands, and one that is missed can keep a loop from being vectorized.
const COMBINE: &str = "instcombine<no-verify-fixpoint>";

/// LLVM's cleanup of control flow, which makes more selects than ours, and tables of switches.
const FLATTEN: &str =
    "simplifycfg<switch-range-to-icmp;switch-to-lookup;hoist-common-insts;sink-common-insts>";

/// The same, once no pass needs loops in their canonical form.
const FLATTEN_LOOPS: &str = "simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;no-keep-loops;\
                             hoist-common-insts;sink-common-insts>";

/// Which loop optimizations the build allows. A pragma wins over these.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// Loops may be vectorized.
    pub vectorize: bool,
    /// Loops may be interleaved.
    pub interleave: bool,
    /// Straight-line code may be vectorized.
    pub slp: bool,
}

impl Tuning {
    /// Everything is allowed.
    pub const ALL: Self = Self { vectorize: true, interleave: true, slp: true };
}

/// The scalar optimizer, as passes that run on one function or on many.
fn scalar(tier: Tier) -> &'static str {
    match (tier.goal, tier.stock) {
        (Goal::Fast, false) if tier.is_debug => "lv-optimize-keeping-stores",
        (_, false) => OPTIMIZE,
        (Goal::Fast, true) => "function(sccp,early-cse<memssa>,simplifycfg,adce)",
        (Goal::Release, true) => {
            "function(sccp,early-cse,instcombine<no-verify-fixpoint>,jump-threading,correlated-propagation,\
             gvn,dse,adce,simplifycfg)"
        }
    }
}

/// Inlines, and cleans up the callers that changed.
fn inline(tier: Tier, more_cleanup: &str) -> String {
    let scalar = scalar(tier);
    match (tier.goal, tier.stock) {
        (Goal::Fast, false) => format!("lv-inline({scalar})"),
        // The threshold at which LLVM's inliner makes code most like ours.
        (Goal::Fast, true) => "lv-stock-inline<50>(sroa)".to_owned(),
        (Goal::Release, false) => format!("lv-inline<release>({scalar},lv-promote{more_cleanup})"),
        (Goal::Release, true) => {
            format!("always-inline,cgscc(inline,function-attrs,function(sroa,{scalar}{more_cleanup}))")
        }
    }
}

/// Some programs build only if a call or an operand is folded. LLVM's passes decide which do.
const FOLD_WHAT_MUST_FOLD: &str = "lv-when<unfolded>(ipsccp,globalopt,lv-stock-simplify,globaldce)";

/// Drops dead functions, promotes allocas and inlines, between one import and one export. The fast tier does all its
/// work on the arrays here.
pub fn simplify(tier: Tier) -> String {
    let (scalar, inline) = (scalar(tier), inline(tier, ""));
    let middle = match (tier.goal, tier.stock) {
        (Goal::Fast, false) => {
            // A breakpoint stops in only one copy of a line.
            let unroll = if tier.is_debug { "" } else { "lv-unroll," };
            format!("lv-fused(lv-promote,{scalar},{inline},{unroll}{scalar},{OUR_LOOPS})")
        }
        (Goal::Release, false) => format!("lv-fused(lv-promote,{scalar},{inline})"),
        (_, true) => format!("function(sroa),{scalar},{inline}"),
    };
    let globals = if tier.goal == Goal::Release { "globalopt," } else { "" };
    format!("globaldce,{middle},globaldce,{globals}lv-stock-libcalls,{FOLD_WHAT_MUST_FOLD}")
}

/// Splits coroutines, which the host does in its inliner's walk.
pub fn coroutines(tier: Tier) -> String {
    match tier.goal {
        Goal::Fast if tier.stock => format!("coro-cond(cgscc(coro-split<reuse-storage>),{})", scalar(tier)),
        Goal::Fast => format!("coro-cond(cgscc(coro-split<reuse-storage>),lv-fused({}))", scalar(tier)),
        // Eliding a frame makes its calls direct, so those are inlined next.
        Goal::Release => {
            let (eliding, again) = (inline(tier, ",coro-elide"), inline(tier, ""));
            format!("coro-cond(cgscc(coro-split<reuse-storage>),{eliding},{again})")
        }
    }
}

/// What is left to do in a module that a link will optimize again.
pub fn before_link(tier: Tier) -> String {
    if tier.goal == Goal::Fast && !tier.stock { String::new() } else { scalar(tier).to_owned() }
}

/// Optimizes loops, and cleans up after the lowering of `llvm.is.constant` and the like.
///
/// Programs come to rely on tail calls, which every level above `-O0` makes. `llvm` is the host's major version.
pub fn finish(tier: Tier, tuning: Tuning, llvm: u32) -> String {
    let scalar = scalar(tier);
    match tier.goal {
        Goal::Fast if tier.stock => format!("{scalar},{TIGHT_LOOPS},function(tailcallelim)"),
        Goal::Fast => format!(
            "lv-when<fortified>(lv-stock-libcalls,lv-fused(lv-promote,{scalar})),function(tailcallelim)"
        ),
        // LLVM's folding shrinks callees, and a profile is read by now, so calls are looked at again.
        Goal::Release => format!(
            "lv-share,function({COMBINE},{FLATTEN}),lv-when<fortified>(lv-promote),{},globaldce,\
             function(lv-where<scoped>(early-cse<memssa>)),\
             lv-where<light>(function({}),{scalar},function({FLATTEN},{COMBINE})),\
             function({},div-rem-pairs,tailcallelim)",
            inline(tier, ""),
            light_loops(llvm),
            vectorize(tuning),
        ),
    }
}

/// What the fast tier does to tight loops. The last pass visits only the functions that the others changed.
const OUR_LOOPS: &str = "lv-rotate,lv-hoist,lv-reduce,lv-pipeline";

/// The same by LLVM's passes. Strength reduction goes last and alone, as in the code generator, where the fast
/// tier switches it off.
const TIGHT_LOOPS: &str = "\
    lv-where<tight>(loop-mssa(lv-where<tight>(loop-rotate,licm,lv-where<indexing>(indvars)))),\
    lv-where<indexing>(loop(lv-where<indexing>(loop-reduce)))";

/// Scalar evolution is dear, and gains little beside a call. Unrolling frees arrays for promotion.
fn light_loops(llvm: u32) -> String {
    let no_scalar_pre = if llvm < 23 { "no-pre" } else { "no-scalar-pre" };
    format!(
        "correlated-propagation,reassociate,constraint-elimination,early-cse,\
         loop(loop-rotate),loop-mssa(licm,simple-loop-unswitch),\
         loop(lv-where<leaf>(loop-idiom,indvars,loop-deletion)),\
         lv-after(loop(lv-where<light>(loop-unroll-full)),sroa,simplifycfg,{COMBINE}),\
         lv-where<small>(gvn<{no_scalar_pre}>)"
    )
}

/// Vectorizes and unrolls, and cleans up only where that has changed something.
fn vectorize(tuning: Tuning) -> String {
    let unless = |allowed: bool| if allowed { "no-" } else { "" };
    let (vectorize, interleave) = (unless(tuning.vectorize), unless(tuning.interleave));
    let slp = format!("lv-where<dense>(lv-after(slp-vectorizer,vector-combine,{COMBINE})),");
    format!(
        "lv-where<loop>(loop(loop-rotate)),lv-where<light>(loop-mssa(licm)),\
         lv-where<leaf>(loop-distribute,inject-tli-mappings,\
         lv-after(loop-vectorize<{interleave}interleave-forced-only;{vectorize}vectorize-forced-only>,\
         infer-alignment,{COMBINE}),loop-load-elim),\
         lv-where<loop>({FLATTEN_LOOPS}),{}\
         lv-where<leaf>(lv-after(loop-unroll<O2>,sroa<preserve-cfg>),loop-mssa(licm),transform-warning)",
        if tuning.slp { &slp } else { "" },
    )
}

/// What `lv-tier` stands for in a written pipeline: the tier with the lowering that any module needs.
pub fn written(tier: Tier, llvm: u32) -> String {
    format!(
        "inferattrs,coro-early,function(ee-instrument,lower-expect),{},always-inline,{},coro-cleanup,\
         elim-avail-extern,function(lower-constant-intrinsics),{},globaldce",
        simplify(tier),
        coroutines(tier),
        finish(tier, Tuning::ALL, llvm),
    )
}
