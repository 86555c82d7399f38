//! Where a debugger finds each variable. A variable is shown in a place only while that place is sure to hold it.
//!
//! First the notes are carried along the edges, which tells what value each variable has as a block starts. Then each
//! block's steps are followed, which tells what places hold that value.

use lv_ir::{BlockId, Table};
use smallvec::SmallVec;

use crate::allocate::{Allocation, Allocator, Job, Move, Place, Step};
use crate::legal::Note;
use crate::program::{Birth, Habits, Value};

/// The most variables that are carried into a block.
const MOST_CARRIED: usize = 256;
/// The most edges into a block over which a value that is no longer needed is followed.
const MOST_JOINED: usize = 8;

/// What a note shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shown {
    /// Nothing.
    Absent,
    /// The host has been told where the variable lies throughout.
    Settled,
    /// A value, plus a constant.
    Value(Value, i32),
    /// An integer.
    Integer(i64),
    /// What lies in an object of the frame, plus a constant.
    Kept(u32, i32),
    /// The address of a variable on the stack, plus a constant.
    Slot(u32, i32),
}

/// A statement about a variable, to be made before a step.
pub struct Sighting {
    /// The index of the step, among all.
    pub step: u32,
    /// The index of the note.
    pub note: u32,
    /// Where each of the note's values is, unless that is a constant. Empty if the variable is lost.
    pub places: SmallVec<[Place; 2]>,
}

/// What the selector has made of the notes.
#[derive(Default)]
pub struct Notes {
    /// By note: the instruction that it stands before.
    pub before: Vec<u32>,
    /// By each of the notes' values.
    pub shown: Table<u32, Shown>,
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Tracker {
    /// In the order of the steps.
    pub sightings: Vec<Sighting>,
    /// By block: the notes that hold as it starts, in order; once any path leads there.
    entries: Table<BlockId, Option<Vec<u32>>>,
    /// By block, and once more at the end: its first note.
    firsts: Table<BlockId, u32>,
    /// By frame: the last block that has code of it.
    last_blocks: Vec<BlockId>,
    /// By frame: the last block so far that has code of it.
    seen: Vec<BlockId>,
    /// The notes that hold, with the places that they were last said to be in.
    current: Vec<(u32, SmallVec<[Place; 2]>)>,
    /// Places, and the values that are known to be there.
    contents: Vec<(Place, Value)>,
    is_shown: Table<Value, bool>,
    /// By block: its part of `left`.
    exits: Table<BlockId, (u32, u32)>,
    /// The notes of one value that hold as each block ends, and where that is.
    left: Table<u32, (u32, Place)>,
}

/// All that the tracker reads.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "their types say it")]
pub struct Scene<'a> {
    pub job: Job<'a>,
    pub allocator: &'a Allocator,
    pub allocation: &'a Allocation,
    pub notes: &'a Notes,
}

impl<'a> Scene<'a> {
    fn note(&self, k: u32) -> &'a Note {
        &self.job.legal.notes[k as usize]
    }

    /// What note `k` shows.
    pub fn shown(&self, k: u32) -> &'a [Shown] {
        self.notes.shown.run(self.note(k).first, self.note(k).count)
    }

    /// The values of note `k` that have a place.
    fn values(&self, k: u32) -> impl Iterator<Item = Value> + use<'a> {
        let program = self.job.program;
        self.shown(k).iter().filter_map(move |it| {
            if let &Shown::Value(v, _) = it { Some(v).filter(|&v| program.is_defined(v)) } else { None }
        })
    }

    /// Whether the later note `k` says something of what `earlier` did.
    fn replaces(&self, k: u32, earlier: u32) -> bool {
        let (a, b) = (self.note(k), self.note(earlier));
        a.variable == b.variable && a.bits.0 < b.bits.1 && b.bits.0 < a.bits.1
    }
}

impl Tracker {
    /// Finds the sightings.
    pub fn run(&mut self, scene: Scene) {
        let Job { legal, program, .. } = scene.job;
        self.sightings.clear();
        if legal.notes.is_empty() {
            return;
        }
        self.firsts.clear();
        let firsts = program
            .blocks
            .iter()
            .map(|block| scene.notes.before.partition_point(|&i| i < block.first) as u32);
        self.firsts.extend(firsts.chain([legal.notes.len() as u32]));
        let frames = legal
            .frames
            .iter()
            .map(|it| it.1)
            .chain(legal.notes.iter().map(|it| it.frame))
            .max()
            .unwrap_or(0);
        for blocks in [&mut self.last_blocks, &mut self.seen] {
            blocks.clear();
            blocks.resize(frames as usize + 1, BlockId::ENTRY);
        }
        legal.frames.iter().for_each(|&(b, frame)| self.last_blocks[frame as usize] = b);
        self.last_blocks[0] = BlockId::NONE;
        self.is_shown.reset(program.values.count(), false);
        (0..legal.notes.len() as u32).flat_map(|k| scene.values(k)).for_each(|v| self.is_shown[v] = true);
        self.carry(scene);
        self.exits.clear();
        self.left.clear();
        let mut frames = legal.frames.iter().peekable();
        for b in program.blocks.ids() {
            while let Some(&(_, frame)) = frames.next_if(|it| it.0 == b) {
                self.seen[frame as usize] = b;
            }
            self.follow(scene, b);
            let (first, is_single) =
                (self.left.end(), |k: u32| scene.note(k).count == 1 && scene.values(k).next().is_some());
            self.left.extend(
                self.current
                    .iter()
                    .filter(|it| is_single(it.0))
                    .filter_map(|it| Some((it.0, *it.1.first()?))),
            );
            self.exits.push((first, self.left.end() - first));
        }
    }

    /// A note holds at the start of a block if it does at the end of each that leads there.
    fn carry(&mut self, scene: Scene) {
        let (legal, count) = (scene.job.legal, scene.job.program.blocks.count());
        self.entries.reset(count, None);
        self.entries[BlockId::ENTRY] = Some(Vec::new());
        let (mut is_due, mut exit) = (vec![false; count as usize], Vec::new());
        let mut next = Some(0);
        is_due[0] = true;
        while let Some(first) = next.take() {
            for b in (first..count).map(BlockId) {
                if !std::mem::take(&mut is_due[b.0 as usize]) {
                    continue;
                }
                exit.clone_from(self.entries[b].as_ref().expect("a block is due once a path leads there"));
                for k in self.firsts[b]..self.firsts[b + 1] {
                    exit.retain(|&earlier| !scene.replaces(k, earlier));
                    exit.extend(
                        (scene.note(k).count != 0
                            && !scene.shown(k).iter().any(|it| matches!(it, Shown::Absent | Shown::Settled)))
                        .then_some(k),
                    );
                    exit.drain(..exit.len().saturating_sub(MOST_CARRIED));
                }
                exit.sort_unstable();
                for to in legal.targets_of(b).iter().map(|target| target.to) {
                    if self.enter(scene, to, &exit) {
                        is_due[to.0 as usize] = true;
                        next = if to <= b { Some(next.map_or(to.0, |it: u32| it.min(to.0))) } else { next };
                    }
                }
            }
        }
    }

    /// Notes that an edge with these notes leads to block `to`, and says whether that is news.
    fn enter(&mut self, scene: Scene, to: BlockId, exit: &[u32]) -> bool {
        let Some(entry) = &mut self.entries[to] else {
            let is_alive = |v| scene.allocator.places_at(scene.job, v, to).next().is_some();
            let holds = |&k: &u32| {
                to <= self.last_blocks[scene.note(k).frame as usize] && scene.values(k).all(is_alive)
            };
            self.entries[to] = Some(exit.iter().copied().filter(holds).collect());
            return true;
        };
        let before = entry.len();
        entry.retain(|k| exit.binary_search(k).is_ok());
        entry.len() != before
    }

    fn follow(&mut self, scene: Scene, b: BlockId) {
        let (Scene { job, allocation, .. }, first) = (scene, scene.allocation.starts[b]);
        self.current.clear();
        self.contents.clear();
        let (mut next, end) = (self.firsts[b], self.firsts[b + 1]);
        let mut carried = self.entries[b].take().unwrap_or_default();
        carried.retain(|&k| scene.note(k).frame == 0 || self.seen[scene.note(k).frame as usize] == b);
        for v in carried.iter().copied().chain(next..end).flat_map(|k| scene.values(k)) {
            if self.contents.len() < 4 * MOST_CARRIED && !self.contents.iter().any(|it| it.1 == v) {
                self.contents.extend(scene.allocator.places_at(job, v, b).map(|place| (place, v)));
            }
        }
        self.add_lingering(scene, b, &mut carried);
        carried.into_iter().for_each(|k| self.show(scene, first, k, false));
        let mut coming = job.program.blocks[b].first;
        for (&step, at) in allocation.steps_of(b).iter().zip(first..) {
            // The moves before an instruction belong to its line.
            while next < end && scene.notes.before[next as usize] <= coming {
                if scene.shown(next) != [Shown::Settled] {
                    let was_shown =
                        self.current.iter().any(|it| !it.1.is_empty() && scene.replaces(next, it.0));
                    self.current.retain(|it| !scene.replaces(next, it.0));
                    self.show(scene, at, next, was_shown);
                }
                next += 1;
            }
            match step {
                Step::Move(Move { to, from, .. }) => {
                    let copied: SmallVec<[_; 2]> =
                        self.contents.iter().filter(|it| it.0 == from).map(|it| (to, it.1)).collect();
                    self.lose(scene, at + 1, |place| place == to, &copied);
                }
                Step::Instruction(i) => {
                    self.pass(scene, at, i, b);
                    coming = i + 1;
                }
            }
        }
    }

    /// A value that nothing needs any more is still there until it is overwritten.
    fn add_lingering(&mut self, scene: Scene, b: BlockId, carried: &mut Vec<u32>) {
        let before = scene.job.flow.predecessors(b);
        let is_plain = before.last().is_some_and(|&it| it < b)
            && before.len() <= MOST_JOINED
            && scene.job.legal.blocks[b].pad == 0;
        let left_by = |b: &BlockId| self.left.run(self.exits[*b].0, self.exits[*b].1);
        for &(k, place) in before.first().filter(|_| is_plain).map_or(&[][..], left_by) {
            let has_code = scene.note(k).frame == 0 || self.seen[scene.note(k).frame as usize] == b;
            if has_code
                && !carried.contains(&k)
                && before[1..].iter().all(|other| left_by(other).contains(&(k, place)))
            {
                self.contents.extend(scene.values(k).map(|v| (place, v)));
                carried.push(k);
            }
        }
    }

    fn pass(&mut self, scene: Scene, at: u32, i: u32, b: BlockId) {
        let (program, instruction) = (scene.job.program, &scene.job.program.instructions[i]);
        if i == program.blocks[b].last {
            // LLVM takes the only statement about a variable to hold throughout, if it is a constant at the entry.
            for &(k, _) in
                self.current.iter().filter(|it| b == BlockId::ENTRY && scene.values(it.0).next().is_none())
            {
                self.sightings.push(Sighting { step: at, note: k, places: SmallVec::new() });
            }
            return;
        }
        // In a caller's frame, a debugger is still at the call.
        let is_clobbered =
            |place| matches!(place, Place::Register(it) if instruction.clobbers >> it & 1 != 0);
        if instruction.clobbers != 0 {
            self.lose(scene, at + u32::from(instruction.habits.contains(Habits::LANDS)), is_clobbered, &[]);
        }
        for (k, operand) in program.operands_of(i).filter(|it| it.1.role.defines()) {
            let place = scene.allocation.places[k];
            let made = self.is_shown[operand.value].then_some((place, operand.value));
            self.lose(scene, at + 1, |it| it == place, made.as_slice());
        }
    }

    /// Forgets what the `overwritten` places held, learns of `more`, and finds their variables elsewhere.
    #[inline]
    fn lose(
        &mut self,
        scene: Scene,
        step: u32,
        overwritten: impl Fn(Place) -> bool,
        more: &[(Place, Value)],
    ) {
        let before = self.contents.len();
        self.contents.retain(|it| !overwritten(it.0));
        if before == self.contents.len() && more.is_empty() {
            return;
        }
        if self.contents.len() > 4 * MOST_CARRIED {
            let (current, keep) = (&self.current, self.contents.len() - MOST_CARRIED);
            let mut earlier: Vec<_> = self.contents.drain(..keep).collect();
            earlier.retain(|it| {
                current.iter().any(|note| note.1.contains(&it.0) && scene.values(note.0).any(|v| v == it.1))
            });
            self.contents.extend(earlier);
        }
        self.contents.extend_from_slice(more);
        for index in 0..self.current.len() {
            let (k, places) = (self.current[index].0, &self.current[index].1);
            let is_found = places.is_empty() && scene.values(k).any(|v| more.iter().any(|it| it.1 == v));
            if is_found || places.iter().any(|&place| overwritten(place)) {
                self.current[index].1 = self.locate(scene, k);
                self.sightings.push(Sighting { step, note: k, places: self.current[index].1.clone() });
            }
        }
    }

    fn show(&mut self, scene: Scene, step: u32, k: u32, replaces: bool) {
        let places = self.locate(scene, k);
        if replaces || !places.is_empty() {
            self.sightings.push(Sighting { step, note: k, places: places.clone() });
        }
        if self.current.len() == MOST_CARRIED {
            let note = self.current.remove(0).0;
            self.sightings.push(Sighting { step, note, places: SmallVec::new() });
        }
        self.current.push((k, places));
    }

    /// A slot keeps a value longest, and then a register that calls leave alone.
    fn locate(&self, scene: Scene, k: u32) -> SmallVec<[Place; 2]> {
        let lasting = |place: &Place| match *place {
            Place::Register(register) => scene.job.machine.preserved >> register & 1,
            _ => 2,
        };
        let place = |shown: &Shown| match *shown {
            Shown::Absent => None,
            Shown::Value(v, _) => match scene.job.program.values[v].1 {
                Birth::Defined => {
                    self.contents.iter().filter(|it| it.1 == v).map(|it| it.0).max_by_key(lasting)
                }
                _ => Some(Place::Made(v)),
            },
            _ => Some(Place::Absent),
        };
        scene.shown(k).iter().map(place).collect::<Option<_>>().unwrap_or_default()
    }
}
