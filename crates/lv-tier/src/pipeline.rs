//! The tiers' pipelines, as text for LLVM's pass builder.
//!
//! A tier has two parts. [`simplify`] runs early, where the host would inline. [`finish`] runs last, after
//! the host has instrumented, read profiles and lowered what it must.

use crate::{Goal, Tier};

/// Our whole scalar optimizer.
const OPTIMIZE: &str = "lv-optimize";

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
        (_, false) => OPTIMIZE,
        (Goal::Fast, true) => "function(sccp,early-cse<memssa>,simplifycfg,adce)",
        (Goal::Release, true) => {
            "function(sccp,early-cse,instcombine<no-verify-fixpoint>,jump-threading,correlated-propagation,\
             gvn,dse,adce,simplifycfg)"
        }
    }
}

fn inline(tier: Tier, more_cleanup: &str) -> String {
    let scalar = scalar(tier);
    match (tier.goal, tier.stock) {
        (Goal::Fast, false) => "lv-inline(sroa)".to_owned(),
        // The threshold at which LLVM's inliner makes code most like ours.
        (Goal::Fast, true) => "lv-stock-inline<50>(sroa)".to_owned(),
        (Goal::Release, false) => format!("lv-inline<release>(sroa,{scalar}{more_cleanup})"),
        (Goal::Release, true) => {
            format!("always-inline,cgscc(inline,function-attrs,function(sroa,{scalar}{more_cleanup}))")
        }
    }
}

/// Some programs build only if a call or an operand is folded. LLVM's passes decide which do.
const FOLD_WHAT_MUST_FOLD: &str = "lv-when<unfolded>(ipsccp,globalopt,lv-stock-simplify,globaldce)";

/// Drops dead functions, promotes allocas and inlines.
pub fn simplify(tier: Tier) -> String {
    let across_functions = if tier.goal == Goal::Release { "ipsccp,globalopt," } else { "" };
    let (scalar, inline) = (scalar(tier), inline(tier, ""));
    format!(
        "globaldce,function(sroa),{scalar},{across_functions}{inline},globaldce,lv-stock-libcalls,{FOLD_WHAT_MUST_FOLD}"
    )
}

/// Splits coroutines, which the host does in its inliner's walk.
pub fn coroutines(tier: Tier) -> String {
    match tier.goal {
        Goal::Fast => "coro-cond(cgscc(coro-split))".to_owned(),
        Goal::Release => format!("coro-cond(cgscc(coro-split),{})", inline(tier, ",coro-elide")),
    }
}

/// What is left to do in a module that a link will optimize again.
pub fn before_link(tier: Tier) -> String {
    scalar(tier).to_owned()
}

/// Optimizes loops, and cleans up after the lowering of `llvm.is.constant` and the like.
pub fn finish(tier: Tier, tuning: Tuning) -> String {
    let scalar = scalar(tier);
    if tier.goal == Goal::Fast {
        // Programs come to rely on tail calls, which every level above -O0 makes.
        return format!("{scalar},function(tailcallelim)");
    }
    let unless = |allowed: bool| if allowed { "no-" } else { "" };
    let (vectorize, interleave) = (unless(tuning.vectorize), unless(tuning.interleave));
    let slp = if tuning.slp { "slp-vectorizer," } else { "" };
    format!(
        "lv-when<profile>({},globaldce),\
         function(loop-mssa(licm<no-allowspeculation>,loop-rotate,licm,simple-loop-unswitch),\
         loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),sroa,loop-mssa(licm)),{scalar},\
         function(loop-distribute,inject-tli-mappings,\
         loop-vectorize<{interleave}interleave-forced-only;{vectorize}vectorize-forced-only>,{slp}\
         loop-unroll<O2>,transform-warning),{scalar},function(div-rem-pairs,tailcallelim),globaldce",
        inline(tier, ""),
    )
}

/// What `lv-tier` stands for in a written pipeline: the tier with the lowering that any module needs.
pub fn written(tier: Tier) -> String {
    format!(
        "inferattrs,coro-early,function(ee-instrument,lower-expect),always-inline,{},{},coro-cleanup,\
         elim-avail-extern,function(lower-constant-intrinsics),{},globaldce",
        simplify(tier),
        coroutines(tier),
        finish(tier, Tuning::ALL),
    )
}
