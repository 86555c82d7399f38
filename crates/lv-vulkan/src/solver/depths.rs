//! Sorts the work of numbering by depth and by kind, over all functions of a batch.
//!
//! This decides nothing about an instruction but when it is numbered: after all that
//! [its rules](lv_rules::numbering) read. The host knows that order from the snapshot, and from one word of the
//! device's for each block. So each dispatch has its exact size, and no kernel counts or queues.

use std::ops::Range;

use lv_ir::{BlockId, Function, NodeId, Op, Request, Table, Traits};
use lv_rules::Work;
use lv_rules::numbering::Kind;

use super::tables::UNREACHED;

/// The kernel that notes writes, the one that enters blocks, and then one for each [`Kind`].
pub const KERNELS: u32 = KINDS + Kind::Unmerged as u32 + 1;
const WRITE: u32 = 0;
const ENTRY: u32 = 1;
const KINDS: u32 = 2;

/// A level times [`KERNELS`], plus a kernel. The writes are noted at time 0.
type Time = u32;
/// The time of what nothing waits for.
const LAST: Time = Time::MAX;

/// The most items that an invocation of a GPU takes in a row, each waiting only for the one before.
const RUN: u32 = 4;
/// A software device pays more for a dispatch than so many items lose in the kernel that has every rule.
const FEW_ITEMS: usize = 128;

/// The words that an item takes of the schedule: those that `schedule.glsl` reads at once, and its link.
pub const ITEM_WORDS: usize = 5;
const NO_ITEM: u32 = u32::MAX;

/// A block to enter or an instruction to number.
#[derive(Clone, Copy)]
struct Item {
    /// The function, the index, and `item_after` and `item_facts` of `schedule.glsl`.
    words: [u32; 4],
    time: Time,
    /// How many items come before it in its run.
    rank: u32,
    next: u32,
}

/// When all of some items are done.
#[derive(Clone, Copy)]
struct Done {
    /// The last of them, and its time.
    item: u32,
    time: Time,
    /// The time of the others.
    others: Time,
}

impl Done {
    const ALREADY: Self = Self { item: NO_ITEM, time: 0, others: 0 };

    #[inline]
    fn and(self, other: Self) -> Self {
        let (last, rest) = if self.time >= other.time { (self, other) } else { (other, self) };
        Self { others: last.others.max(if rest.item == last.item { rest.others } else { rest.time }), ..last }
    }
}

/// When what a block leaves to later ones is final.
#[derive(Clone, Copy)]
struct Leaving {
    facts: Done,
    /// The edges that it takes.
    edges: Done,
    /// The operands of the writes that a load can look past.
    writes: Done,
}

impl Leaving {
    const ALREADY: Self = Self { facts: Done::ALREADY, edges: Done::ALREADY, writes: Done::ALREADY };
}

/// One dispatch.
pub struct NumberingStep {
    /// Steps of one level need nothing of each other.
    pub level: u32,
    pub kernel: usize,
    /// The first items of its runs.
    pub items: Range<u32>,
}

impl NumberingStep {
    /// Whether `numbering_narrow.comp` should take it, on a software device.
    pub fn is_narrow(&self) -> bool {
        self.items.len() < FEW_ITEMS && self.kernel != WRITE as usize
    }
}

#[derive(Default)]
pub struct Depths {
    /// Whether to take the kernels in turn, with a barrier after each. That is deeper, but has fewer dispatches.
    in_turn: bool,
    items: Vec<Item>,
    latest: Time,
    values: Table<NodeId, Done>,
    blocks: Table<BlockId, Leaving>,
}

impl Depths {
    pub fn new(in_turn: bool, items: usize) -> Self {
        Self { in_turn, items: Vec::with_capacity(items), ..Self::default() }
    }

    /// The first time of `kernel` after `ready`.
    #[inline]
    fn turn(&self, kernel: u32, ready: Time) -> Time {
        let own = ready - ready % KERNELS + kernel;
        if self.in_turn && own > ready { own } else { own + KERNELS }
    }

    /// Adds an item for `kernel` that waits for `ready`.
    #[inline]
    fn place(&mut self, words: [u32; 4], kernel: u32, ready: Done) -> Done {
        let (item, mut time, mut rank) = (self.items.len() as u32, self.turn(kernel, ready.time), 0);
        if !self.in_turn
            && ready.time % KERNELS == kernel
            && self.turn(kernel, ready.others) <= ready.time
            && let Some(before) = self.items.get_mut(ready.item as usize)
            && before.next == NO_ITEM
            && before.rank + 1 < RUN
        {
            (before.next, rank, time) = (item, before.rank + 1, ready.time);
        }
        self.items.push(Item { words, time, rank, next: NO_ITEM });
        self.latest = self.latest.max(time);
        Done { item, time, others: 0 }
    }

    #[inline]
    fn value(&self, v: NodeId) -> Done {
        self.values.get(v.0 as usize).copied().unwrap_or(Done::ALREADY)
    }

    /// Adds function `number`, whose blocks follow those in `followed`. If `in_order`, each of its items also
    /// waits for the one before, as on the CPU.
    pub fn add(
        &mut self,
        number: u32,
        function: &Function,
        request: Request,
        followed: &[u32],
        in_order: bool,
    ) {
        let work = Work { request, ..Work::reading(function) };
        self.values.reset(function.instructions(), Done::ALREADY);
        self.blocks.reset(function.blocks.count(), Leaving::ALREADY);
        let mut previous = Done::ALREADY;
        let mut place = |this: &mut Self, words, kernel, ready: Done| {
            previous = this.place(words, kernel, if in_order { ready.and(previous) } else { ready });
            previous
        };
        for (b, &followed) in function.blocks.ids().zip(followed).filter(|block| *block.1 != UNREACHED) {
            let block = &function.blocks[b];
            let ways_in = || {
                function
                    .incoming_of(block)
                    .iter()
                    .map(|&e| &function.edges[e])
                    .take_while(|edge| edge.from < b)
            };
            let sources =
                ways_in().map(|edge| self.blocks[edge.from]).fold(Leaving::ALREADY, |all, source| Leaving {
                    facts: all.facts.and(source.facts).and(source.edges),
                    edges: all.edges.and(source.edges),
                    writes: all.writes.and(source.writes),
                });
            let above = self.blocks.get(followed as usize).copied().unwrap_or(sources);
            let entered = place(self, [number, b.0, followed, u32::MAX], ENTRY, above.facts);
            let mut own = Leaving { facts: entered, edges: entered, writes: above.writes };
            let (mut last_write, mut facts) = (NodeId::NONE, b.0);

            for n in block.instructions() {
                let (node, kind, words) =
                    (&function.nodes[n], work.kind_of(n), [number, n.0, last_write.0, facts]);
                let operands = function.operands_of(node).iter();
                let writes = node.traits.contains(Traits::CLOBBERS);
                let is_passable = matches!(node.op, Op::Store | Op::Lifetime | Op::Fill);
                if kind != Kind::Unmerged || !(is_passable || is_opaque(node.op)) {
                    let mut ready = operands.clone().fold(own.facts, |ready, &v| ready.and(self.value(v)));
                    if kind == Kind::Phi {
                        let arguments =
                            ways_in().map(|edge| self.value(function.operands[edge.row + (n - block.first)]));
                        ready = arguments.fold(ready.and(sources.edges), Done::and);
                    } else if kind == Kind::Load {
                        ready = ready.and(own.writes);
                    }
                    self.values[n] = place(self, words, KINDS + kind as u32, ready);
                } else if operands
                    .clone()
                    .any(|&v| function.nodes[v].ty.is_integer() && function.nodes[v].op != Op::Literal)
                {
                    self.items.push(Item { words, time: LAST, rank: 0, next: NO_ITEM });
                }
                if writes {
                    self.items.push(Item { words, time: WRITE, rank: 0, next: NO_ITEM });
                    let settled = operands.map(|&v| self.value(v));
                    own.writes =
                        if is_passable { settled.fold(own.writes, Done::and) } else { Done::ALREADY };
                    last_write = n;
                }
                if kind == Kind::Assumption {
                    (own.facts, facts) = (self.values[n], function.blocks.count() + n.0);
                } else if node.op.is_test() {
                    own.edges = self.values[n];
                }
            }
            self.blocks[b] = own;
        }
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Writes the items and then their links to `schedule`, and gives the dispatches over them.
    /// If `fuses`, the link of an item of a narrow step is where that step ends.
    pub fn sort(&self, schedule: &mut [u32], fuses: bool) -> Vec<NumberingStep> {
        let last = self.latest - self.latest % KERNELS + 2 * KERNELS - 1;
        let heads = || self.items.iter().filter(|item| item.rank == 0);
        let mut starts = vec![0; last as usize + 1];
        heads().for_each(|item| starts[item.time.min(last) as usize] += 1);
        let (mut steps, mut end) = (Vec::new(), 0);
        for (time, start) in (0..).zip(&mut starts).filter(|time| *time.1 != 0) {
            let items = end..end + std::mem::replace(start, end);
            end = items.end;
            let level = if self.in_turn { time } else { time / KERNELS };
            steps.push(NumberingStep { level, kernel: (time % KERNELS) as usize, items });
        }
        let (records, links) = schedule.split_at_mut(4 * self.items.len());
        let records: &mut [[u32; 4]] = bytemuck::cast_slice_mut(records);
        for head in heads() {
            let start = &mut starts[head.time.min(last) as usize];
            let (mut item, mut at) = (head, *start as usize);
            *start += 1;
            records[at] = item.words;
            while let Some(next) = self.items.get(item.next as usize) {
                (links[at], records[end as usize]) = (end, next.words);
                (item, at, end) = (next, end as usize, end + 1);
            }
            links[at] = NO_ITEM;
        }
        for NumberingStep { items, .. } in steps.iter().filter(|step| fuses && step.is_narrow()) {
            links[items.start as usize..items.end as usize].fill(items.end);
        }
        steps
    }
}

/// Whether no rule looks into an instruction of this operation that never merges. Then nothing waits for it, and
/// only its integer operands can change, to constants.
fn is_opaque(operation: Op) -> bool {
    matches!(operation, Op::Other | Op::Alloca | Op::Phi | Op::Jump | Op::Invoke | Op::Unreachable | Op::Exit)
}
