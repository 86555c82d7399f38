//! What `LV_AUTO_INSERT`, `LV_REPLACE` and `LV_TIER` add to a standard pipeline, and what they skip.

use lv_compute::settings::{HookPoints, Settings, StockPass};

/// The pass builder's extension points, in the order of `lv::Hook`.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
#[allow(dead_code, reason = "the shim makes the values")]
pub enum Hook {
    Start,
    Early,
    /// Takes function passes, and runs inside the inliner's walk over the call graph.
    ScalarLate,
    OptimizerEarly,
    Last,
    FullLtoEarly,
    FullLtoLast,
}

/// In the order of `lv::Phase`.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
#[allow(dead_code, reason = "the shim makes the values")]
pub enum Phase {
    Ordinary,
    ThinPreLink,
    ThinPostLink,
}

pub fn are_used(settings: &Settings) -> bool {
    settings.auto_insert != HookPoints::NONE || skips_any(settings)
}

pub fn skips_any(settings: &Settings) -> bool {
    !settings.replace.is_empty() || settings.tier.is_some()
}

/// Whether a standard pipeline skips the stock pass of this C++ class.
pub fn skips(settings: &Settings, class: &str) -> bool {
    settings.replace.iter().any(|pass| class_of(pass) == class)
}

fn class_of(pass: StockPass) -> &'static str {
    match pass {
        StockPass::Sccp => "SCCPPass",
        StockPass::InstCombine => "InstCombinePass",
        StockPass::EarlyCse => "EarlyCSEPass",
        StockPass::SimplifyCfg => "SimplifyCFGPass",
        StockPass::Gvn => "GVNPass",
        StockPass::Dce => "DCEPass",
        StockPass::Adce => "ADCEPass",
    }
}

/// The text of the pipeline to add at `hook`.
pub fn pipeline_at(settings: &Settings, hook: Hook, phase: Phase, _optimizing: bool) -> String {
    let mut passes = Vec::new();
    if is_among(settings.auto_insert, hook, phase) {
        passes.push("lv-pipeline");
    }
    if skips_any(settings) {
        // ThinLTO's post-link pipeline has no start hook.
        match hook {
            Hook::Start | Hook::Early | Hook::FullLtoEarly => passes.push("lv-stock<skip>"),
            Hook::Last | Hook::FullLtoLast => passes.push("lv-stock<run>"),
            Hook::ScalarLate | Hook::OptimizerEarly => {}
        }
    }
    passes.join(",")
}

fn is_among(points: HookPoints, hook: Hook, phase: Phase) -> bool {
    match hook {
        Hook::Early | Hook::Last if phase == Phase::ThinPostLink => points.lto,
        Hook::FullLtoEarly | Hook::FullLtoLast => points.lto,
        Hook::Start => points.start,
        Hook::Early => points.early,
        Hook::Last => points.last,
        Hook::ScalarLate | Hook::OptimizerEarly => false,
    }
}
