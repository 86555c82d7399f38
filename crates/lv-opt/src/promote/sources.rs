//! Where the bytes of each part come from, at each point of a walk of the dominator tree and after it.

use lv_ir::{BlockId, Dominators, NodeId, Table};

use super::survey::ObjectId;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    Undefined,
    /// A scalar or a vector, and the instruction behind which it is there.
    Value(NodeId, NodeId),
    /// A `memset`.
    Fill(NodeId),
    /// What a copy read from other memory.
    Copy(NodeId),
    /// What an object holds as a block starts.
    Join(BlockId, ObjectId),
}

/// Some bytes of a source.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slice {
    pub source: Source,
    /// How many of its bytes come first.
    pub skip: u32,
    pub size: u32,
}

impl Slice {
    #[inline]
    pub fn of(source: Source, size: u32) -> Self {
        Self { source, skip: 0, size }
    }

    /// `size` of its bytes, after the first `skip`.
    #[inline]
    pub fn narrowed(self, skip: u32, size: u32) -> Self {
        let is_uniform = matches!(self.source, Source::Undefined | Source::Fill(_));
        Self { skip: if is_uniform { 0 } else { self.skip + skip }, size, ..self }
    }

    /// Whether `next` has the bytes that follow these.
    #[inline]
    pub fn continues_with(self, next: Self) -> bool {
        self.narrowed(self.size, next.size) == next
    }
}

/// What a block leaves in a part.
#[derive(Clone, Copy)]
struct Write {
    source: Source,
    skip: u32,
    /// The preorder numbers of the blocks that see it.
    start: u32,
    end: u32,
    /// The write that it hides, and the one before it in the walk.
    outer: u32,
    earlier: u32,
}

#[derive(Clone, Copy)]
struct Contents {
    /// It may belong to a block that the walk has left.
    current: u32,
    latest: u32,
    /// Its range of the changes, once that is needed.
    history: (u32, u32),
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Sources {
    parts: Table<u32, Contents>,
    writes: Table<u32, Write>,
    /// From this preorder number on, blocks end with this write.
    changes: Table<u32, (u32, u32)>,
    /// The numbers of the block at hand and of those that it dominates.
    start: u32,
    end: u32,
    is_walking: bool,
    stack: Vec<u32>,
}

impl Sources {
    pub fn start_walk(&mut self, parts: u32) {
        self.parts.reset(parts, Contents { current: NONE, latest: NONE, history: (NONE, 0) });
        self.writes.clear();
        self.changes.clear();
        self.is_walking = true;
    }

    pub fn end_walk(&mut self) {
        self.is_walking = false;
    }

    /// Goes to the next block of the walk, or after it to the end of any block.
    #[inline]
    pub fn enter(&mut self, tree: &Dominators, b: BlockId) {
        (self.start, self.end) = (tree.order(b), tree.order(b) + tree.size(b));
    }

    #[inline]
    fn current(&mut self, part: u32) -> u32 {
        let current = &mut self.parts[part].current;
        while *current != NONE && self.writes[*current].end <= self.start {
            *current = self.writes[*current].outer;
        }
        *current
    }

    #[inline]
    pub fn set(&mut self, part: u32, Slice { source, skip, .. }: Slice) {
        let outer = self.current(part);
        if let Some(own) = self.writes.get_mut(outer as usize).filter(|write| write.start == self.start) {
            (own.source, own.skip) = (source, skip);
            return;
        }
        let (contents, start, end) = (&mut self.parts[part], self.start, self.end);
        contents.current =
            self.writes.add(Write { source, skip, start, end, outer, earlier: contents.latest });
        contents.latest = contents.current;
    }

    /// What `part`, which has `size` bytes, holds here.
    #[inline]
    pub fn get(&mut self, part: u32, size: u32) -> Slice {
        let write = if self.is_walking { self.current(part) } else { self.look_back(part) };
        match self.writes.get(write as usize) {
            Some(&Write { source, skip, .. }) => Slice { source, skip, size },
            None => Slice::of(Source::Undefined, size),
        }
    }

    fn look_back(&mut self, part: u32) -> u32 {
        if self.parts[part].history.0 == NONE {
            self.list_changes(part);
        }
        let (first, count) = self.parts[part].history;
        let changes = self.changes.run(first, count);
        changes[changes.partition_point(|change| change.0 <= self.start) - 1].1
    }

    fn list_changes(&mut self, part: u32) {
        let mut write = self.parts[part].latest;
        while write != NONE {
            self.stack.push(write);
            write = self.writes[write].earlier;
        }
        let (first, mut open) = (self.changes.add((0, NONE)), NONE);
        loop {
            let next = self.stack.pop();
            while open != next.map_or(NONE, |next| self.writes[next].outer) {
                let Write { end, outer, .. } = self.writes[open];
                self.changes.push((end, outer));
                open = outer;
            }
            let Some(next) = next else { break };
            self.changes.push((self.writes[next].start, next));
            open = next;
        }
        self.parts[part].history = (first, self.changes.end() - first);
    }
}
