//! The fast tier: a short pipeline in place of the host's.
//!
//! The host still builds its standard pipeline. We add the tier at its hooks and skip, by name, the
//! passes that only optimize. Whatever we don't know runs: lowering, sanitizers, profiling, LTO
//! preparation and other plugins.

use lv_compute::settings::Tier;

use crate::hooks::{Hook, Phase};

fn cleanup(tier: Tier) -> &'static str {
    match tier {
        Tier::Fast => "lv-pipeline",
        Tier::FastStock => "function(sccp,early-cse<memssa>,simplifycfg,adce)",
    }
}

/// Drops dead functions, promotes allocas and inlines.
fn simplify(tier: Tier) -> String {
    let inliner = match tier {
        Tier::Fast => "lv-inline",
        // The threshold at which LLVM's inliner makes code most like ours.
        Tier::FastStock => "lv-stock-inline<50>",
    };
    format!("globaldce,function(sroa),{},{inliner}(sroa),globaldce", cleanup(tier))
}

const SPLIT_COROUTINES: &str = "coro-cond(cgscc(coro-split))";

pub fn pipeline_at(tier: Tier, hook: Hook, phase: Phase, optimizing: bool) -> String {
    match hook {
        // At -O0 the host runs its callbacks and lowers coroutines outside any inliner.
        Hook::Early if !optimizing => simplify(tier),
        // Otherwise both live in the stock inliner's walk, which we skip whole.
        Hook::Early if phase == Phase::ThinPreLink => format!("{},lv-host-callbacks", simplify(tier)),
        Hook::Early => format!("{},lv-host-callbacks,{SPLIT_COROUTINES}", simplify(tier)),
        // After the lowering of `llvm.is.constant` and the like, whose dead branches must go.
        Hook::Last => cleanup(tier).to_owned(),
        // After devirtualization, which has to find calls as the front end wrote them.
        Hook::FullLtoLast => format!("{},{}", simplify(tier), cleanup(tier)),
        Hook::Start | Hook::ScalarLate | Hook::FullLtoEarly => String::new(),
    }
}

/// What `lv-tier` stands for in a written pipeline: the tier with the lowering that any module needs.
pub fn written(tier: Tier) -> String {
    format!(
        "coro-early,function(ee-instrument,lower-expect),always-inline,{},{SPLIT_COROUTINES},coro-cleanup,\
         elim-avail-extern,function(lower-constant-intrinsics),{},globaldce",
        simplify(tier),
        cleanup(tier),
    )
}

/// Whether the pass of this C++ class only optimizes, and so can be skipped.
///
/// Loop canonicalization can be here only because the tier skips every loop pass, known or not.
#[rustfmt::skip]
pub fn skips(class: &str) -> bool {
    matches!(
        class,
        | "ADCEPass" | "AggressiveInstCombinePass" | "AlignmentFromAssumptionsPass"
        | "ArgumentPromotionPass" | "BDCEPass" | "CallSiteSplittingPass" | "CalledValuePropagationPass"
        | "ConstraintEliminationPass" | "ControlHeightReductionPass" | "CorrelatedValuePropagationPass"
        | "DSEPass" | "DeadArgumentEliminationPass" | "DivRemPairsPass" | "DropUnnecessaryAssumesPass"
        | "EarlyCSEPass" | "Float2IntPass" | "GVNPass" | "GlobalOptPass" | "IPSCCPPass"
        | "InferAlignmentPass" | "InjectTLIMappings" | "InstCombinePass" | "InstSimplifyPass"
        | "JumpThreadingPass" | "LCSSAPass" | "LoopDistributePass" | "LoopLoadEliminationPass"
        | "LoopSimplifyPass" | "LoopSinkPass" | "LoopUnrollPass" | "LoopVectorizePass" | "MemCpyOptPass"
        | "MergedLoadStoreMotionPass" | "ModuleInlinerWrapperPass" | "MoveAutoInitPass"
        | "NoRecurseLTOInferencePass" | "PostOrderFunctionAttrsPass" | "PromotePass"
        | "RecomputeGlobalsAAPass" | "ReversePostOrderFunctionAttrsPass" | "SCCPPass" | "SLPVectorizerPass"
        | "SROAPass" | "SimplifyCFGPass" | "TailCallElimPass" | "VectorCombinePass"
        | "WarnMissedTransformationsPass"
    )
}
