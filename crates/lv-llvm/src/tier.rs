//! The fast tier: a short pipeline in place of the host's.
//!
//! The host still builds its standard pipeline. We add the tier at its hooks and skip, by name, the
//! passes that only optimize. Whatever we don't know runs: lowering, sanitizers, profiling, LTO
//! preparation and other plugins.

use lv_compute::settings::Tier;

use crate::hooks::{Hook, Phase};

/// Low enough that C barely grows, and high enough to flatten the small layers of C++ and Rust.
const INLINE_THRESHOLD: u32 = 50;

fn cleanup(tier: Tier) -> &'static str {
    match tier {
        Tier::Fast => "lv-pipeline",
        Tier::FastStock => "function(sccp,early-cse<memssa>,simplifycfg,adce)",
    }
}

/// Promotes allocas and inlines. `in_walk` runs last on each part of the call graph.
fn simplify(tier: Tier, in_walk: &str) -> String {
    let cleanup = cleanup(tier);
    format!(
        "globaldce,function(sroa),{cleanup},lv-inline<{INLINE_THRESHOLD}>(function(sroa){in_walk}),globaldce"
    )
}

pub fn pipeline_at(tier: Tier, hook: Hook, phase: Phase, optimizing: bool) -> String {
    match hook {
        // At -O0 the host runs its callbacks and lowers coroutines outside any inliner.
        Hook::Early if !optimizing => simplify(tier, ""),
        // Otherwise both live in the stock inliner's walk, which we skip whole.
        Hook::Early if phase == Phase::ThinPreLink => simplify(tier, ",lv-host-callbacks"),
        Hook::Early => simplify(tier, ",lv-host-callbacks,coro-split"),
        // After the lowering of `llvm.is.constant` and the like, whose dead branches must go.
        Hook::Last => cleanup(tier).to_owned(),
        // After devirtualization, which has to find calls as the front end wrote them.
        Hook::FullLtoLast => format!("{},{}", simplify(tier, ""), cleanup(tier)),
        Hook::Start | Hook::ScalarLate | Hook::FullLtoEarly => String::new(),
    }
}

/// What `lv-tier` stands for in a written pipeline: the tier with the lowering that any module needs.
pub fn written(tier: Tier) -> String {
    format!(
        "coro-early,function(ee-instrument,lower-expect),always-inline,{},coro-cleanup,elim-avail-extern,\
         function(lower-constant-intrinsics),{},globaldce",
        simplify(tier, ",coro-split"),
        cleanup(tier),
    )
}

/// Whether the pass of this C++ class only optimizes, and so can be skipped.
///
/// Loop canonicalization is not here: the pass manager relies on it around loop passes, even skipped ones.
#[rustfmt::skip]
pub fn skips(class: &str) -> bool {
    matches!(
        class,
        | "ADCEPass" | "AggressiveInstCombinePass" | "AlignmentFromAssumptionsPass"
        | "ArgumentPromotionPass" | "BDCEPass" | "CallSiteSplittingPass" | "CalledValuePropagationPass"
        | "ConstraintEliminationPass" | "ControlHeightReductionPass" | "CorrelatedValuePropagationPass"
        | "DSEPass" | "DeadArgumentEliminationPass" | "DivRemPairsPass" | "EarlyCSEPass" | "Float2IntPass"
        | "GVNPass" | "GlobalOptPass" | "IPSCCPPass" | "IndVarSimplifyPass" | "InferAlignmentPass"
        | "InjectTLIMappings" | "InstCombinePass" | "InstSimplifyPass" | "JumpThreadingPass" | "LICMPass"
        | "LoopDeletionPass" | "LoopDistributePass" | "LoopFullUnrollPass" | "LoopLoadEliminationPass"
        | "LoopRotatePass" | "LoopSinkPass" | "LoopUnrollPass" | "LoopVectorizePass" | "MemCpyOptPass"
        | "MergedLoadStoreMotionPass" | "ModuleInlinerWrapperPass" | "MoveAutoInitPass"
        | "NoRecurseLTOInferencePass" | "PostOrderFunctionAttrsPass" | "PromotePass"
        | "RecomputeGlobalsAAPass" | "ReversePostOrderFunctionAttrsPass" | "SCCPPass" | "SLPVectorizerPass"
        | "SROAPass" | "SimplifyCFGPass" | "TailCallElimPass" | "VectorCombinePass"
        | "WarnMissedTransformationsPass"
    )
}
