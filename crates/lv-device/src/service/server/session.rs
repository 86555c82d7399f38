//! One connection: its questions and their answers.

use std::fmt::Display;
use std::os::fd::AsFd;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::{io, mem};

use lv_ir::file;
use lv_vulkan::Error;

use super::batches::{Answer, Ticket};
use super::state::State;
use crate::service::channel::{self, Connection, DONE, FAILED, Message, SILENT_TICKS, TICK, WORKING};
use crate::service::round::Inbox;
use crate::service::{memory, reply};

/// How long a compiler may work between two rounds. After that it must connect, and send everything, again.
const BETWEEN_TICKS: u32 = 60;

pub fn serve(state: &State, client: Connection, queue: &Sender<Ticket>) -> io::Result<()> {
    let (mut question, client) = (client.receive(SILENT_TICKS)?, Arc::new(client));
    let mut inbox = Inbox::default();
    while question.kind == channel::SOLVE {
        state.requests.add(1);
        state.waiting.add(1);
        let answer = catch_unwind(AssertUnwindSafe(|| solve(state, question, &mut inbox, &client, queue)));
        state.waiting.add(-1);
        let shared =
            answer.unwrap_or_else(|_| Err(refusal("it made the service panic"))).and_then(|(plans, cost)| {
                Ok((memory::share(|out| file::write_plans(&plans, out)).map_err(refusal)?, cost))
            });
        match shared {
            Ok((plans, cost)) => client.send(DONE, &reply::encode_cost(cost), &[plans.as_fd()])?,
            Err(error) => {
                state.failed.add(1);
                return client.send(FAILED, &reply::encode_error(&error), &[]);
            }
        }
        question = client.receive(BETWEEN_TICKS)?;
    }
    match question.kind {
        channel::STOP => state.end(),
        channel::STATUS => client.send(DONE, state.status().as_bytes(), &[]),
        _ => client.send(FAILED, &reply::encode_error(&refusal("its kind is unknown")), &[]),
    }
}

fn refusal(reason: impl Display) -> Error {
    Error::Service(format!("the device service refused the request ({reason}); set LV_SERVICE=0"))
}

fn solve(
    state: &State,
    question: Message,
    inbox: &mut Inbox,
    client: &Arc<Connection>,
    queue: &Sender<Ticket>,
) -> Answer {
    let mut settings = state.settings.clone();
    settings.apply_parameters(&question.text()).map_err(refusal)?;
    let config = lv_vulkan::Config::from(&settings);
    let request = inbox.read(question.files.into_iter().next(), config.threads).map_err(refusal)?;
    let (functions, (answer, answered)) = (mem::take(&mut inbox.functions), mpsc::channel());
    _ = queue.send(Ticket { config, request, functions, client: client.clone(), answer });
    loop {
        match answered.recv_timeout(TICK) {
            Ok((answer, functions)) => {
                inbox.functions = functions;
                return answer;
            }
            // A stopped compiler reads nothing, and must still have room for the answer.
            Err(RecvTimeoutError::Timeout) if client.has_unread() => {}
            Err(RecvTimeoutError::Timeout) => _ = client.send(WORKING, &[], &[]),
            Err(RecvTimeoutError::Disconnected) => return Err(refusal("its compiler has gone")),
        }
    }
}
