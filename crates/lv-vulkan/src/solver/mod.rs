//! The solver: the rules of `lv-rules`, translated to GLSL, under parallel schedules.
//!
//! A batch of functions is uploaded once and stays on the device through all stages. The host records kernels,
//! sorts numbering's work by depth, and reads a few sizes, until the packed plans come back.

mod ahead;
mod batch;
mod counts;
mod depths;
mod layout;
mod lists;
mod local;
mod numbering;
mod order;
mod plans;
mod queues;
mod rounds;
mod stages;
mod tables;
mod twin;
mod upload;
mod worklists;

use std::cmp::Reverse;

use lv_ir::{Function, Plan, Request};

use batch::Batch;
use counts::Counts;
use layout::Layout;
use queues::Tuning;
use tables::Per;
pub use twin::Twin;

use crate::{Error, Job, Result};

/// The plans that answer `request` for the valid `functions`, in their order.
///
/// # Errors
/// If one function alone does not fit the budget or the device, if an integer has more than 32 bits and the
/// device lacks `shaderInt64`, or if Vulkan fails.
pub fn solve(job: &mut Job, functions: &[Function], request: &Request) -> Result<Vec<Plan>> {
    let (order, sorted) = largest_first(functions);
    Ok(unsorted(&order, solve_sorted(job, &sorted, request)?))
}

/// So the longest chains of work start earliest, and what cannot fit is refused at once. Gives their indices too.
fn largest_first(functions: &[Function]) -> (Vec<usize>, Vec<&Function>) {
    let mut order: Vec<_> = (0..functions.len()).collect();
    order.sort_by_cached_key(|&index| Reverse(functions[index].instructions()));
    let sorted = order.iter().map(|&index| &functions[index]).collect();
    (order, sorted)
}

/// Undoes [`largest_first`].
fn unsorted(order: &[usize], sorted: impl IntoIterator<Item = Plan>) -> Vec<Plan> {
    let mut plans = vec![Plan::default(); order.len()];
    order.iter().zip(sorted).for_each(|(&index, plan)| plans[index] = plan);
    plans
}

fn solve_sorted(job: &mut Job, functions: &[&Function], request: &Request) -> Result<Vec<Plan>> {
    let (tuning, wide) =
        (Tuning::new(job, request), functions.iter().any(|function| function.has_wide_integers()));
    let kernels = ahead::large_kernels(request, wide, &tuning);
    job.preparing(&kernels, ahead::BUFFERS, |job| solve_in_batches(job, functions, request, tuning))
}

fn solve_in_batches(
    job: &mut Job,
    functions: &[&Function],
    request: &Request,
    tuning: Tuning,
) -> Result<Vec<Plan>> {
    let counts: Vec<_> = functions.iter().map(|function| Counts::of(function)).collect();
    let mut plans = Vec::with_capacity(functions.len());
    let (mut start, may_retry) = (0, job.simulation().lanes.is_none());
    while start < functions.len() {
        let batch = start..start + batch_length(job, &counts[start..], &tuning)?;
        let mut attempt = |tuning| {
            Batch::upload(job, &functions[batch.clone()], &counts[batch.clone()], *request, tuning)?.solve()
        };
        let solved = match attempt(tuning) {
            Err(Error::Unfinished) => attempt(tuning.patient()),
            solved => solved,
        };
        let solved = match solved {
            // A test of one workgroup size must not pass at another.
            Err(Error::LoopLimit) if may_retry => attempt(tuning.cautious()),
            solved => solved,
        };
        plans.extend(solved?);
        start = batch.end;
    }
    Ok(plans)
}

/// How many of the first functions fit one batch.
fn batch_length(job: &Job, functions: &[Counts], tuning: &Tuning) -> Result<usize> {
    let (budget, most_buffer_bytes) = (job.budget(), job.device().max_buffer_bytes);
    let check = |sum: &Counts| {
        let layout = Layout::new(*sum, tuning);
        match (layout.footprint(job.is_staged()), layout.largest_buffer_bytes()) {
            (_, needed) if needed > most_buffer_bytes => {
                Err(Error::BufferTooLarge { needed, limit: most_buffer_bytes })
            }
            (needed, _) if needed > budget => Err(Error::OverBudget { needed, limit: budget }),
            _ => Ok(()),
        }
    };
    check(&functions[0])?;
    let add = |sum: &mut Counts, &next| {
        *sum = *sum + next;
        Some(*sum)
    };
    let sums: Vec<_> = (functions[1..].iter().scan(functions[0], add))
        .take_while(|sum| sum.get(Per::Instruction) <= tuning.most_batch_instructions())
        .collect();
    Ok(1 + sums.partition_point(|sum| check(sum).is_ok()))
}
