//! Solving the requests that wait together in one batch.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};

use lv_ir::{Function, Plan, Request};
use lv_vulkan::{Config, Device, Error, Result, Statistics};

use super::state::State;
use crate::service::channel::Connection;
use crate::service::reply;

/// About what an instruction takes of the budget. The solver itself splits what does not fit.
const BYTES_PER_INSTRUCTION: u64 = 512;

pub type Answer = Result<(Vec<Plan>, Statistics)>;

/// A request that waits for the device.
pub struct Ticket {
    pub config: Config,
    pub request: Request,
    pub functions: Vec<Function>,
    pub client: Arc<Connection>,
    /// The functions go back with it.
    pub answer: Sender<(Answer, Vec<Function>)>,
}

fn instructions(functions: &[Function]) -> u64 {
    functions.iter().map(|function| u64::from(function.instructions())).sum()
}

/// Answers tickets until no more can come.
pub fn drive(state: &State, device: &Device, tickets: &Receiver<Ticket>) {
    let mut waiting = VecDeque::new();
    while let Some(first) = waiting.pop_front().or_else(|| tickets.recv().ok()) {
        waiting.extend(tickets.try_iter());
        let mut batch = gather(first, &mut waiting);
        batch.retain(|ticket| !ticket.client.has_ended());
        state.driving(|| solve(state, device, batch));
    }
}

/// `first`, and those that ask the same and fit the budget with it.
fn gather(first: Ticket, waiting: &mut VecDeque<Ticket>) -> Vec<Ticket> {
    let most = first.config.memory_limit_bytes / BYTES_PER_INSTRUCTION;
    let (mut size, mut batch) = (instructions(&first.functions), vec![first]);
    for ticket in std::mem::take(waiting) {
        let larger = size + instructions(&ticket.functions);
        if larger <= most && (&ticket.config, ticket.request) == (&batch[0].config, batch[0].request) {
            size = larger;
            batch.push(ticket);
        } else {
            waiting.push_back(ticket);
        }
    }
    batch
}

fn solve(state: &State, device: &Device, mut batch: Vec<Ticket>) {
    let lengths: Vec<_> = batch.iter().map(|ticket| ticket.functions.len()).collect();
    let functions: Vec<_> = batch.iter_mut().flat_map(|ticket| ticket.functions.drain(..)).collect();
    let Some(Ticket { config, request, .. }) = batch.first() else { return };
    let run = |functions: &[Function]| {
        state.batches.add(1);
        let work = || state.twin.solve(device, config, functions, request);
        catch_unwind(AssertUnwindSafe(work))
            .unwrap_or_else(|_| Err(Error::Internal("the solver panicked".into())))
    };
    let mut outcome = run(&functions).map(|(plans, cost)| (plans.into_iter(), cost));
    state.shared_batches.add((batch.len() > 1 && outcome.is_ok()).into());

    let all = instructions(&functions);
    let mut rest = functions.into_iter();
    for (ticket, length) in batch.iter().zip(lengths) {
        let own: Vec<_> = rest.by_ref().take(length).collect();
        let answer = match &mut outcome {
            Ok((plans, cost)) => Ok((plans.take(length).collect(), share(cost, instructions(&own), all))),
            // Only the request that is at fault must fail.
            Err(error) if batch.len() > 1 && !spoils_device(error) => run(&own),
            Err(error) => Err(error.clone()),
        };
        if answer.as_ref().is_err_and(spoils_device) {
            state.withdraw();
        }
        _ = ticket.answer.send((answer, own));
    }
}

/// Whether every later job would fail too.
fn spoils_device(error: &Error) -> bool {
    matches!(error, Error::DeviceLost | Error::Validation(_))
}

/// The part of a batch's cost that falls to `own` of its instructions, rounded up.
fn share(cost: &Statistics, own: u64, all: u64) -> Statistics {
    let mut share = cost.clone();
    for count in reply::counts(&mut share) {
        *count = (*count * own).div_ceil(all.max(1));
    }
    share.stage_ms.iter_mut().for_each(|stage| stage.1 *= own as f64 / all.max(1) as f64);
    share
}
