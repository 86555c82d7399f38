//! A request in shared memory, as it differs from the one before on its connection.
//!
//! The memory holds a [`Header`], an [`Entry`] for each function, and then the functions that the service lacks.
//! Both sides keep their memory from round to round, since fresh pages cost more than filling them.

use std::fs::File;
use std::os::fd::OwnedFd;
use std::sync::{Mutex, PoisonError};
use std::{io, mem};

use bytemuck::{Pod, Zeroable};
use lv_cpu::threads;
use lv_ir::{Function, Request, Revision};
use memmap2::MmapMut;

use crate::service::memory::{self, Window};

/// Threads are shared out by instructions, which take about so many bytes.
const INSTRUCTION_BYTES: usize = 64;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    request: Request,
    functions: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Entry {
    /// The function's place in the request before, or [`NEW`]. These ascend.
    earlier: u32,
    /// The words that it takes here: none if it is as it was there.
    words: u32,
}

const NEW: u32 = u32::MAX;

impl Entry {
    fn bytes(&self) -> usize {
        4 * self.words as usize
    }
}

/// The compiler's side.
#[derive(Default)]
pub struct Outbox {
    memory: Option<MmapMut>,
    sent: Vec<Revision>,
}

impl Outbox {
    /// Writes a request, and gives the memory's file if that is new. `revisions` ascend by function, and may be
    /// empty. The request before must have been answered with plans.
    pub fn write(
        &mut self,
        request: &Request,
        functions: &[Function],
        revisions: &[Revision],
        most_threads: usize,
    ) -> io::Result<Option<File>> {
        let mut sent = (0..).zip(mem::replace(&mut self.sent, revisions.to_vec())).peekable();
        let entry = |(index, function): (usize, &Function)| {
            let earlier = revisions.get(index).and_then(|revision| {
                while sent.next_if(|sent| sent.1.function < revision.function).is_some() {}
                sent.next_if(|sent| sent.1.function == revision.function)
            });
            let mut bytes = 0;
            if earlier.is_none_or(|earlier| earlier.1 != revisions[index]) {
                function.encode(|piece| bytes += piece.len());
            }
            Entry { earlier: earlier.map_or(NEW, |earlier| earlier.0), words: (bytes / 4) as u32 }
        };
        let entries: Vec<_> = functions.iter().enumerate().map(entry).collect();
        let header = Header { request: *request, functions: entries.len() as u32 };
        let front = [bytemuck::bytes_of(&header), bytemuck::cast_slice(&entries)].concat();
        let bytes = front.len() + entries.iter().map(Entry::bytes).sum::<usize>();

        let (memory, file) = match self.memory.take().filter(|memory| memory.len() >= bytes) {
            Some(memory) => (memory, None),
            None => memory::open_window(bytes).map(|(memory, file)| (memory, Some(file)))?,
        };
        let mut rest = &mut self.memory.insert(memory)[..];
        put(&mut rest, &front);
        let room = |(entry, function): (&Entry, _)| {
            (entry.bytes(), (function, rest.split_off_mut(..entry.bytes()).unwrap_or_default()))
        };
        each(entries.iter().zip(functions).map(room), most_threads, |(function, room), _| {
            function.encode(|piece| put(room, piece));
            Ok(())
        })?;
        Ok(file)
    }
}

fn put(room: &mut &mut [u8], bytes: &[u8]) {
    room.split_off_mut(..bytes.len()).unwrap_or_default().copy_from_slice(bytes);
}

/// The service's side.
#[derive(Default)]
pub struct Inbox {
    window: Option<Window>,
    /// Those of the last request, all valid.
    pub functions: Vec<Function>,
}

impl Inbox {
    /// Reads a request, from the memory of `file` if there is a new one, and validates what it has not before.
    /// After an error it has no functions.
    pub fn read(&mut self, file: Option<OwnedFd>, most_threads: usize) -> io::Result<Request> {
        let mut earlier = (0..).zip(mem::take(&mut self.functions));
        if let Some(file) = file {
            self.window = Some(Window::new(&file)?);
        }
        let missing = || io::Error::other("no memory came with it; `ulimit -n` may be too low");
        let (window, scratch) = (self.window.as_ref().ok_or_else(missing)?, &mut Vec::new());
        let damaged = || io::Error::other("it is damaged");
        let header = window.copy(0, size_of::<Header>(), scratch).ok_or_else(damaged)?;
        let Header { request, functions: count } = *bytemuck::from_bytes(header);
        if request.bucket_limit > Request::MAX_BUCKET_LIMIT {
            return Err(damaged());
        }
        let entries = window
            .copy(size_of::<Header>(), count as usize * size_of::<Entry>(), scratch)
            .ok_or_else(damaged)?;
        let mut end = size_of::<Header>() + entries.len();
        let entries: &[Entry] = bytemuck::cast_slice(entries);

        let start = |entry: &Entry| match entry.earlier {
            NEW => (entry.words != 0).then(Function::default),
            place => earlier.find(|earlier| earlier.0 == place).map(|earlier| earlier.1),
        };
        let mut functions = entries.iter().map(start).collect::<Option<Vec<_>>>().ok_or_else(damaged)?;
        let place = |(entry, function): (&Entry, _)| {
            end = end.saturating_add(entry.bytes());
            (entry.bytes(), (function, end - entry.bytes(), entry.bytes()))
        };
        each(
            entries.iter().zip(&mut functions).map(place),
            most_threads,
            |(function, start, bytes), scratch| {
                function
                    .decode(window.copy(*start, *bytes, scratch).ok_or_else(damaged)?)
                    .map_err(io::Error::other)
            },
        )?;
        self.functions = functions;
        Ok(request)
    }
}

/// Does `work` for each part that has any bytes, on as many threads as pay. Each thread has a scratch vector.
fn each<P: Send>(
    parts: impl Iterator<Item = (usize, P)>,
    most_threads: usize,
    work: impl Fn(&mut P, &mut Vec<u32>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let sized =
        parts.filter(|part| part.0 != 0).map(|(bytes, part)| (bytes / INSTRUCTION_BYTES, Mutex::new(part)));
    let (sizes, parts): (Vec<_>, Vec<_>) = sized.unzip();
    let worker = |indices: &mut dyn Iterator<Item = usize>| {
        let mut scratch = Vec::new();
        for index in indices {
            work(&mut parts[index].lock().unwrap_or_else(PoisonError::into_inner), &mut scratch)?;
        }
        Ok(())
    };
    threads::share_functions(&sizes, most_threads, worker).into_iter().collect()
}

#[cfg(test)]
mod tests {
    use lv_ir::Stages;
    use lv_ir::generate::Workload;

    use super::*;

    fn request() -> Request {
        Request::new(Stages::PIPELINE)
    }

    fn revisions(pairs: &[(u32, u32)]) -> Vec<Revision> {
        pairs.iter().map(|&(function, number)| Revision { function, number }).collect()
    }

    fn entries(outbox: &mut Outbox, count: usize) -> &mut [Entry] {
        let memory = outbox.memory.as_mut().unwrap();
        bytemuck::cast_slice_mut(&mut memory[size_of::<Header>()..][..count * size_of::<Entry>()])
    }

    #[test]
    fn only_what_the_service_lacks_is_sent() {
        // Each revision is larger than the last, so that the memory must grow too.
        let function = |it: &Revision| {
            Workload::Diamonds.generate(9 << (3 * it.number), 64, it.function.into()).remove(0)
        };
        for threads in [1, 64] {
            let (mut outbox, mut inbox) = (Outbox::default(), Inbox::default());
            for (round, sent) in [
                (&[(0, 0), (1, 0), (2, 0), (5, 0)][..], &[true; 4][..]),
                (&[(0, 0), (2, 1), (3, 0), (5, 0)], &[false, true, true, false]),
                (&[(1, 0), (2, 4), (3, 3), (5, 0)], &[true, true, true, false]),
                (&[(2, 4)], &[false]),
                (&[], &[]),
                (&[(2, 4)], &[true]),
            ] {
                let revisions = revisions(round);
                let functions: Vec<_> = revisions.iter().map(function).collect();
                let file = outbox.write(&request(), &functions, &revisions, threads).unwrap();
                assert!(
                    entries(&mut outbox, round.len()).iter().map(|it| it.words != 0).eq(sent.iter().copied())
                );
                assert_eq!(inbox.read(file.map(Into::into), threads).unwrap(), request());
                assert!(inbox.functions == functions);
            }
        }
    }

    #[test]
    fn a_damaged_round_is_refused() {
        let functions = [1, 2].map(|seed| Workload::Diamonds.generate(50, 64, seed).remove(0));
        let damages: [fn(&mut [Entry]); 7] = [
            |entries| entries[0].earlier = NEW,
            |entries| entries[1].earlier = 0,
            |entries| entries[1].earlier = 2,
            |entries| entries[0].words = 9,
            |entries| entries[1].words -= 1,
            |entries| entries[1].words += 1,
            |entries| entries[1].words = u32::MAX,
        ];
        for damage in damages {
            let (mut outbox, mut inbox) = (Outbox::default(), Inbox::default());
            let file = outbox.write(&request(), &functions, &revisions(&[(0, 0), (1, 0)]), 1).unwrap();
            inbox.read(file.map(Into::into), 1).unwrap();
            assert!(
                outbox.write(&request(), &functions, &revisions(&[(0, 0), (1, 1)]), 1).unwrap().is_none()
            );
            damage(entries(&mut outbox, 2));
            assert!(inbox.read(None, 1).is_err() && inbox.functions.is_empty());
        }
        assert!(Inbox::default().read(None, 1).unwrap_err().to_string().contains("no memory"));
    }

    #[test]
    fn what_was_validated_is_out_of_the_compilers_reach() {
        let (mut outbox, mut inbox) = (Outbox::default(), Inbox::default());
        let functions = Workload::Diamonds.generate(50, 64, 1);
        let file = outbox.write(&request(), &functions, &[], 1).unwrap().unwrap();
        assert!(file.set_len(0).is_err());
        inbox.read(Some(file.into()), 1).unwrap();
        outbox.memory.unwrap().fill(0xff);
        assert!(inbox.functions == functions && inbox.read(None, 1).is_err());
    }
}
