//! The stock passes that a tier skips.
//!
//! The host still builds its standard pipeline. We add the tier at its hooks and skip, by name, the
//! passes that only optimize. Whatever we don't know runs: lowering, sanitizers, profiling, LTO
//! preparation and other plugins.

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
