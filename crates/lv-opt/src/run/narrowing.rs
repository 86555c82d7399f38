//! `LV_ONLY` and `LV_REWRITE_LIMIT`, which narrow a fault down to one rewrite.

use std::sync::{Mutex, PoisonError};

use lv_ir::{Function, NodeId, Plan};
use lv_settings::Settings;
use wildmatch::WildMatch;

use super::{Error, Host};

/// Whether `LV_ONLY` leaves us the function of a name. It has patterns with `*` and `?`, between commas.
pub fn only(settings: &Settings) -> impl Fn(&dyn Fn() -> String) -> bool + use<> {
    let patterns = settings.only.iter().flat_map(|only| only.split(','));
    let patterns: Vec<_> = patterns.map(|pattern| WildMatch::new_case_insensitive(pattern.trim())).collect();
    move |name| patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(&name()))
}

/// The functions of `host` that it does.
pub fn select(host: &impl Host, settings: &Settings) -> Vec<usize> {
    let is_named = only(settings);
    (0..host.count()).filter(|&index| is_named(&|| host.name(index))).collect()
}

/// The rewrites that all pass runs of the process have made, under a limit.
static SPENT: Mutex<u64> = Mutex::new(0);

/// Does `work`, which counts its rewrites and cannot be cut short, unless `limit` is used up.
pub fn within_limit(limit: Option<u64>, work: impl FnOnce() -> u64) -> u64 {
    let Some(limit) = limit else { return work() };
    let mut spent = SPENT.lock().unwrap_or_else(PoisonError::into_inner);
    let rewrites = if *spent < limit { work() } else { 0 };
    *spent += rewrites;
    rewrites
}

/// Cuts `plans` down to what is left of `limit`.
///
/// Part of a plan need not be valid. So the function in which the limit falls is solved again, with its
/// instructions pinned from some point on: the last point that keeps within the limit.
pub fn limit_rewrites(
    limit: u64,
    functions: &[Function],
    plans: &mut [Plan],
    mut solve: impl FnMut(&Function) -> Result<Plan, Error>,
) -> Result<(), Error> {
    let mut spent = SPENT.lock().unwrap_or_else(PoisonError::into_inner);
    for (function, plan) in functions.iter().zip(plans) {
        let left = limit.saturating_sub(*spent);
        if plan.rewrites() as u64 <= left {
            *spent += plan.rewrites() as u64;
            continue;
        }
        *spent += left;
        if plan.creates() {
            // Each of these stands alone.
            plan.rewrites.truncate(left as usize);
            plan.threads.truncate(left as usize);
            plan.accesses.truncate(left as usize);
            continue;
        }
        plan.clear();
        let (mut fits, mut exceeds) = (0, if left == 0 { 0 } else { function.instructions() });
        while fits + 1 < exceeds {
            let (mut pinned, middle) = (function.clone(), fits.midpoint(exceeds));
            pinned.pin_from(NodeId(middle));
            let partial = solve(&pinned)?;
            if partial.rewrites() as u64 <= left {
                (*plan, fits) = (partial, middle);
            } else {
                exceeds = middle;
            }
        }
    }
    Ok(())
}
