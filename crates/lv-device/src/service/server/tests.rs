//! Sessions and batches, in one process. `tests/service` has the service as compilers meet it.

use std::fs::File;
use std::os::fd::AsFd;
use std::sync::mpsc;
use std::thread;

use lv_ir::file;
use lv_ir::generate::Workload;
use lv_ir::{Function, Request, Stages};
use lv_vulkan::{Config, Device, DeviceType};

use super::state::State;
use super::{batches, session};
use crate::service::channel::{Connection, DONE, FAILED, Message, SOLVE, WORKING};
use crate::service::memory;
use crate::service::round::Outbox;

fn everything() -> Request {
    Request::new(Stages::PIPELINE)
}

fn module(size: usize, seed: u64) -> Vec<Function> {
    [Workload::Module.generate(size, 64, seed), Workload::Chain.generate(2, 64, seed)].concat()
}

fn shared(request: &Request, functions: &[Function]) -> File {
    Outbox::default().write(request, functions, &[], 1).unwrap().unwrap()
}

/// The answers to questions that all wait before the device takes the first. The compilers in `killed` are
/// gone by then.
fn answers(state: &State, questions: &[(&str, File)], killed: &[usize]) -> Vec<Message> {
    let (queue, tickets) = mpsc::channel();
    thread::scope(|scope| {
        let mut clients = Vec::new();
        for (index, (parameters, snapshot)) in questions.iter().enumerate() {
            let ((client, its_end), (own_queue, own_ticket)) = (Connection::pair().unwrap(), mpsc::channel());
            client.send(SOLVE, parameters.as_bytes(), &[snapshot.as_fd()]).unwrap();
            scope.spawn(move || session::serve(state, Connection::checked(its_end).unwrap(), &own_queue));
            // A refused request ends its session, and makes no ticket.
            own_ticket.recv().into_iter().for_each(|ticket| queue.send(ticket).unwrap());
            clients.extend((!killed.contains(&index)).then_some(client));
        }
        drop(queue);
        batches::drive(state, &Device::shared(&Config::default()).unwrap(), &tickets);
        let answer =
            |client: Connection| (0..).map(|_| client.receive(600).unwrap()).find(|it| it.kind != WORKING);
        // A session lasts until its compiler hangs up.
        clients.into_iter().filter_map(answer).collect()
    })
}

#[track_caller]
fn assert_plans(answer: Message, request: &Request, functions: &[Function]) {
    assert_eq!(answer.kind, DONE, "{}", answer.text());
    let plans = file::read_plans(&memory::map(answer.files.first()).unwrap());
    assert!(plans == Some(lv_cpu::solve_all(functions, request, 1)));
}

#[test]
fn selection_is_answered_with_patterns() {
    let (request, functions) = (Request::new(Stages::SELECT), module(2000, 1));
    assert!(lv_cpu::solve_all(&functions, &request, 1).iter().any(|plan| !plan.rewrites.is_empty()));
    let answer = answers(&State::default(), &[("", shared(&request, &functions))], &[]).remove(0);
    assert_plans(answer, &request, &functions);
}

#[test]
fn requests_that_ask_the_same_share_a_batch() {
    let (state, other) = (State::default(), everything().with_bucket_limit(1));
    let work = [(everything(), 1), (other, 2), (everything(), 3), (everything(), 4)]
        .map(|(request, seed)| (request, module(500, seed)));
    let questions = work.each_ref().map(|(request, functions)| ("", shared(request, functions)));
    for (answer, (request, functions)) in answers(&state, &questions, &[]).into_iter().zip(&work) {
        assert_plans(answer, request, functions);
    }
    assert_eq!((state.requests.get(), state.batches.get(), state.shared_batches.get()), (4, 2, 1));
}

#[test]
fn a_batch_keeps_to_the_budget() {
    let (state, functions) = (State::default(), module(3000, 1));
    let questions = [(); 3].map(|()| ("memory-limit-bytes=4000000", shared(&everything(), &functions)));
    answers(&state, &questions, &[])
        .into_iter()
        .for_each(|answer| assert_plans(answer, &everything(), &functions));
    assert_eq!((state.batches.get(), state.shared_batches.get()), (2, 1));
}

fn is_shared(device: &Device) -> bool {
    device.info().device_type == DeviceType::Software && thread::available_parallelism().unwrap().get() > 1
}

#[test]
fn a_second_software_device_shares_the_work_and_the_budget() {
    let (config, twin) = (Config::default(), lv_vulkan::Twin::default());
    let device = &Device::open(&config).unwrap();
    let (functions, huge) =
        (module(20_000, 1), [Workload::Diamonds.generate(20_000, 64, 1), module(9, 1)].concat());
    let solve = |functions: &[Function], memory_limit_bytes| {
        let config = Config { memory_limit_bytes, ..config.clone() };
        let (plans, cost) = twin.solve(device, &config, functions, &everything()).unwrap();
        assert!(plans == lv_cpu::solve_all(functions, &everything(), 1));
        assert!(device.allocated_bytes() + twin.allocated_bytes() <= memory_limit_bytes);
        cost.peak_bytes
    };
    // The largest function fits this budget, and not half of it.
    let budget = solve(&huge, config.memory_limit_bytes) * 3 / 2;
    for functions in [&functions, &huge, &functions] {
        solve(functions, budget);
    }
    assert_eq!(twin.allocated_bytes() > 0, is_shared(device));
}

#[test]
fn the_loss_of_the_second_device_is_reported() {
    let (twin, functions) = (lv_vulkan::Twin::default(), module(20_000, 1));
    let device = &Device::open(&Config::default()).unwrap();
    // Only a device that is opened with this configuration has the fault.
    let config = Config { simulation: "lost@60".parse().unwrap(), ..Config::default() };
    let outcome = twin.solve(device, &config, &functions, &everything());
    assert_eq!(outcome.err(), is_shared(device).then_some(lv_vulkan::Error::DeviceLost));
}

#[test]
fn a_bad_or_oversized_request_fails_alone() {
    let (state, good) = (State::default(), module(100, 1));
    let mut malformed = good.clone();
    malformed[0].blocks.clear();
    // It has few instructions, so it joins the others' batch.
    let mut oversized = good.clone();
    oversized[0].operands.extend(std::iter::repeat_n(*good[0].operands.last().unwrap(), 1 << 18));
    let budget = "memory-limit-bytes=1000000";
    let questions = [
        (budget, shared(&everything(), &good)),
        (budget, shared(&everything(), &oversized)),
        (budget, shared(&everything(), &malformed)),
        (budget, memory::share(|out| out.write_all(b"nonsense")).unwrap()),
        (budget, memory::share(|_| Ok(())).unwrap()),
        (budget, File::open("/dev/null").unwrap()),
        ("speed=9", shared(&everything(), &good)),
        (budget, shared(&everything(), &good)),
    ];
    let mut answers = answers(&state, &questions, &[]);
    assert_plans(answers.remove(0), &everything(), &good);
    assert_plans(answers.pop().unwrap(), &everything(), &good);
    let causes = ["LV_MEMORY_LIMIT_BYTES", "damaged", "damaged", "damaged", "sealed", "'speed'"];
    for (answer, cause) in answers.iter().zip(causes) {
        assert!(answer.kind == FAILED && answer.text().contains(cause), "{}", answer.text());
    }
    assert_eq!((state.failed.get(), state.batches.get()), (6, 4));
}

#[test]
fn a_killed_compilers_request_is_not_solved() {
    let state = State::default();
    assert!(answers(&state, &[("", shared(&everything(), &module(100, 1)))], &[0]).is_empty());
    assert_eq!((state.requests.get(), state.waiting.get(), state.batches.get()), (1, 0, 0));
}
