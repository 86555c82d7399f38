//! What `LV_AUTO_INSERT`, `LV_REPLACE` and `LV_TIER` add to a standard pipeline, and what they skip.

use lv_compute::settings::{HookPoints, Settings, StockPass, StockPasses};

use crate::tier;

/// The pass builder's extension points, in the order of `lv::Hook`.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
#[allow(dead_code, reason = "the shim makes the values")]
pub enum Hook {
    Start,
    Early,
    /// Takes function passes, and runs inside the inliner's walk over the call graph.
    ScalarLate,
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
pub fn skips(settings: &Settings, class: &str, is_loop_pass: bool) -> bool {
    match settings.tier {
        Some(_) => is_loop_pass || tier::skips(class),
        None => settings.replace.iter().any(|pass| class_of(pass) == class),
    }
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
pub fn pipeline_at(settings: &Settings, hook: Hook, phase: Phase, optimizing: bool) -> String {
    let inserted = is_among(settings.auto_insert, hook, phase);
    let ours = match settings.tier {
        Some(tier) => tier::pipeline_at(tier, hook, phase, optimizing),
        None if inserted || (optimizing && stands_in(settings.replace, hook)) => "lv-pipeline".to_owned(),
        None => String::new(),
    };
    if !skips_any(settings) {
        return ours;
    }
    // Skipping lasts from a standard pipeline's first hook to its last, so that passes written before
    // or after it still run, and so do the stock passes among ours.
    let (before, after) = match hook {
        Hook::Start | Hook::FullLtoEarly => ("", "lv-stock<skip>"),
        Hook::Early => ("lv-stock<run>", "lv-stock<skip>"),
        Hook::ScalarLate => ("", ""),
        Hook::Last | Hook::FullLtoLast => ("lv-stock<run>", ""),
    };
    [before, &ours, after].into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join(",")
}

/// Whether `lv-pipeline` runs at `hook` to do the work of the `replaced` passes.
fn stands_in(replaced: StockPasses, hook: Hook) -> bool {
    // The inliner sizes up callees after these have cleaned them. Only without one of them is it worth
    // running there, one function at a time.
    const INLINER_NEEDS: [StockPass; 3] =
        [StockPass::EarlyCse, StockPass::SimplifyCfg, StockPass::InstCombine];
    match hook {
        Hook::Early | Hook::Last | Hook::FullLtoLast => !replaced.is_empty(),
        Hook::ScalarLate => INLINER_NEEDS.iter().any(|&pass| replaced.contains(pass)),
        Hook::Start | Hook::FullLtoEarly => false,
    }
}

fn is_among(points: HookPoints, hook: Hook, phase: Phase) -> bool {
    match hook {
        Hook::Early | Hook::Last if phase == Phase::ThinPostLink => points.lto,
        Hook::FullLtoEarly | Hook::FullLtoLast => points.lto,
        Hook::Start => points.start,
        Hook::Early => points.early,
        Hook::Last => points.last,
        Hook::ScalarLate => false,
    }
}
