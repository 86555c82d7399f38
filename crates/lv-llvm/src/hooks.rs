//! What `LV_AUTO_INSERT`, `LV_REPLACE` and `LV_TIER` add to a standard pipeline, and what they skip.

use lv_settings::{HookPoints, Settings, StockPass, StockPasses, TierChoice};
use lv_tier::pipeline::{self, Tuning};
use lv_tier::{Goal, Level, Tier};

/// From LLVM 23 on, `-Os` and `-Oz` run the pipeline of `-O2`, and only attributes tell them from it.
const SIZE_COMES_AS_O2: bool = cfg!(any(llvm = "23", llvm = "24"));

/// The pass builder's extension points.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
#[allow(dead_code, reason = "the shim makes the values")]
pub enum Hook {
    Start,
    Early,
    /// Takes function passes, and runs inside the inliner's walk over the call graph.
    ScalarLate,
    Last,
    /// The same point, but behind what the host adds there.
    End,
    FullLtoEarly,
    FullLtoLast,
}

/// The part of a build that a pipeline is for.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
#[allow(dead_code, reason = "the shim makes the values")]
pub enum Phase {
    Ordinary,
    ThinPreLink,
    ThinPostLink,
    FullPreLink,
}

/// A hook, and the standard pipeline that it is in.
#[repr(C)]
pub struct HookSite {
    hook: Hook,
    phase: Phase,
    level: Level,
    tuning: Tuning,
}

impl HookSite {
    fn is_in_link(&self) -> bool {
        self.phase == Phase::ThinPostLink || matches!(self.hook, Hook::FullLtoEarly | Hook::FullLtoLast)
    }

    fn is_before_link(&self) -> bool {
        matches!(self.phase, Phase::ThinPreLink | Phase::FullPreLink)
    }
}

pub fn are_used(settings: &Settings) -> bool {
    settings.tier.is_some() || skips_any(settings) || settings.auto_insert != HookPoints::NONE
}

pub fn skips_any(settings: &Settings) -> bool {
    settings.tier.map_or(!settings.replace.is_empty(), |choice| choice != TierChoice::Off)
}

/// Whether a standard pipeline skips the stock pass of this C++ class.
pub fn skips(settings: &Settings, class: &str, is_loop_pass: bool) -> bool {
    match settings.tier {
        Some(_) => is_loop_pass || lv_tier::skips(class),
        None => settings.replace.names().any(|name| class_of(name) == class),
    }
}

/// The stock passes that ours stand in for: the name, the C++ class, and what the name means inside `lv(...)`.
const STOCK: [(&str, &str, &str); 9] = [
    ("sccp", "SCCPPass", "lv-fold"),
    ("instcombine", "InstCombinePass", "lv-fold,lv-combine"),
    ("early-cse", "EarlyCSEPass", "lv-cse"),
    ("simplifycfg", "SimplifyCFGPass", "lv-cfg"),
    ("gvn", "GVNPass", "lv-gvn"),
    ("dce", "DCEPass", "lv-dce"),
    ("adce", "ADCEPass", "lv-dce"),
    ("jump-threading", "JumpThreadingPass", "lv-thread"),
    ("dse", "DSEPass", "lv-dse"),
];

fn class_of(name: &str) -> &'static str {
    STOCK.iter().find(|pass| pass.0 == name).map_or("", |pass| pass.1)
}

/// Our passes for the stock pass `name`, between commas; none if it is not one of those.
pub fn replacement(name: &str) -> &'static str {
    STOCK.iter().find(|pass| pass.0.eq_ignore_ascii_case(name)).map_or("", |pass| pass.2)
}

/// The pass that does the work of all the `replaced` ones.
fn stand_in(replaced: StockPasses) -> &'static str {
    let is_beyond_pipeline = |name| matches!(name, "jump-threading" | "dse");
    if replaced.names().any(is_beyond_pipeline) { "lv-optimize" } else { "lv-pipeline" }
}

/// The text of the pipeline to add at `site`.
pub fn pipeline_at(settings: &Settings, site: &HookSite) -> String {
    let is_in_tier = settings.tier.is_some_and(|choice| Tier::choose(choice, site.level).is_some());
    let keeps_frames = settings.keep_frames && is_in_tier && site.hook == Hook::Start;
    joined(&[if keeps_frames { "lv-keep-frames" } else { "" }, &optimization_at(settings, site)])
}

fn optimization_at(settings: &Settings, site: &HookSite) -> String {
    let is_debug = settings.keep_frames;
    match settings.tier {
        Some(TierChoice::Off) if site.is_in_link() => String::new(),
        Some(choice) if site.is_in_link() => tiers_of_link(choice, is_debug, site),
        Some(TierChoice::Auto) if SIZE_COMES_AS_O2 && site.level == Level::O2 => {
            release_unless_for_size(site)
        }
        Some(choice) => match Tier::choose(choice, site.level) {
            Some(tier) => tier_at(Tier { is_debug, ..tier }, site),
            None => off_at(site).to_owned(),
        },
        None => {
            let is_wanted = is_among(settings.auto_insert, site.hook, site.phase)
                || (site.level != Level::O0 && stands_in(settings.replace, site.hook));
            let ours = if is_wanted { stand_in(settings.replace) } else { "" };
            if skips_any(settings) { between_switches(site.hook, ours) } else { ours.to_owned() }
        }
    }
}

fn joined(parts: &[&str]) -> String {
    parts.iter().copied().filter(|text| !text.is_empty()).collect::<Vec<_>>().join(",")
}

/// Skipping lasts from a standard pipeline's first hook to its last, so that passes written before or after
/// it still run, and so do the stock passes among `ours`.
fn between_switches(hook: Hook, ours: &str) -> String {
    let (before, after) = match hook {
        Hook::Start | Hook::FullLtoEarly => ("", "lv-stock<skip>"),
        Hook::Early => ("lv-stock<run>", "lv-stock<skip>"),
        Hook::ScalarLate | Hook::End => ("", ""),
        Hook::Last | Hook::FullLtoLast => ("lv-stock<run>", ""),
    };
    joined(&[before, ours, after])
}

/// A link builds its pipeline before it sees a module, so the pipeline holds both tiers.
fn tiers_of_link(choice: TierChoice, is_debug: bool, site: &HookSite) -> String {
    let stock = Tier::choose(choice, site.level).is_some_and(|tier| tier.stock);
    let [fast, release] = [Goal::Fast, Goal::Release]
        .map(|goal| when(goal.name(), &tier_at(Tier { goal, stock, is_debug }, site)));
    let is_first = matches!(site.hook, Hook::Early | Hook::FullLtoEarly);
    // What was left out may be inlined anywhere, so all of such a module is for the host's code generator.
    let off =
        when("off", if matches!(site.hook, Hook::End | Hook::FullLtoLast) { "lv-tag<off>" } else { "" });
    joined(&[if is_first { "lv-read-tags" } else { "" }, &fast, &release, &off])
}

fn release_unless_for_size(site: &HookSite) -> String {
    let release = tier_at(Tier { goal: Goal::Release, stock: false, is_debug: false }, site);
    let first = if site.hook == Hook::Start { "lv-read-size" } else { "" };
    joined(&[first, &when(Goal::Release.name(), &release), &when("off", off_at(site))])
}

/// Runs `passes` only on a module whose tier has this name.
fn when(tier: &str, passes: &str) -> String {
    if passes.is_empty() { String::new() } else { format!("lv-when<{tier}>({passes})") }
}

fn off_at(site: &HookSite) -> &'static str {
    if site.hook == Hook::End && site.is_before_link() { "lv-tag<off>" } else { "" }
}

fn tier_at(tier: Tier, site: &HookSite) -> String {
    // A link line says nothing of what its inputs were compiled for.
    let finish = || {
        pipeline::finish(tier, if site.is_in_link() { Tuning::ALL } else { site.tuning }, crate::LLVM_MAJOR)
    };
    // A link reads the tag, and so does our code generator.
    let tag = format!("lv-tag<{}>", tier.goal.name());
    let ours = match site.hook {
        // At -O0 the host runs its callbacks and lowers coroutines outside any inliner.
        Hook::Early if site.level == Level::O0 => pipeline::simplify(tier),
        // Otherwise both live in the stock inliner's walk, which we skip whole.
        Hook::Early => {
            let splits = site.phase != Phase::ThinPreLink;
            let coroutines = if splits { pipeline::coroutines(tier) } else { String::new() };
            joined(&[&pipeline::simplify(tier), "lv-host-callbacks", &coroutines])
        }
        Hook::Last if site.is_before_link() => pipeline::before_link(tier),
        Hook::Last => finish(),
        Hook::End => tag,
        // After devirtualization, which has to find calls as the front end wrote them.
        Hook::FullLtoLast => joined(&[&pipeline::simplify(tier), &finish(), &tag]),
        Hook::Start | Hook::ScalarLate | Hook::FullLtoEarly => String::new(),
    };
    between_switches(site.hook, &ours)
}

/// Whether our pass runs at `hook` to do the work of the `replaced` passes.
fn stands_in(replaced: StockPasses, hook: Hook) -> bool {
    // The inliner sizes up callees after these have cleaned them. Only without one of them is it worth
    // running there, one function at a time.
    const INLINER_NEEDS: [StockPass; 3] =
        [StockPass::EarlyCse, StockPass::SimplifyCfg, StockPass::InstCombine];
    match hook {
        Hook::Early | Hook::Last | Hook::FullLtoLast => !replaced.is_empty(),
        Hook::ScalarLate => INLINER_NEEDS.iter().any(|&pass| replaced.contains(pass)),
        Hook::Start | Hook::End | Hook::FullLtoEarly => false,
    }
}

fn is_among(points: HookPoints, hook: Hook, phase: Phase) -> bool {
    match hook {
        Hook::Early | Hook::Last if phase == Phase::ThinPostLink => points.lto,
        Hook::FullLtoEarly | Hook::FullLtoLast => points.lto,
        Hook::Start => points.start,
        Hook::Early => points.early,
        Hook::Last => points.last,
        Hook::ScalarLate | Hook::End => false,
    }
}
