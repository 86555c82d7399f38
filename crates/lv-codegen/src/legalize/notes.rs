//! Debug records. They add no node that is not a leaf, and no use, so the code is the same without them.

use lv_ir::{BlockId, Handle, NodeId, Op, Opcode, Record, RecordKind, Shown, Type};
use rustc_hash::FxHashMap;

use super::Legalizer;
use super::shapes::Kind;
use crate::Result;
use crate::legal::{Leaf, Note};

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Numbers {
    /// By a variable and its frame.
    variables: FxHashMap<(Handle, Handle), u32>,
    /// By frame: its number, and the last block that has code of it.
    frames: FxHashMap<Handle, (u32, BlockId)>,
    /// The first record that has not had its turn.
    next: usize,
    /// The last instruction's frame and block.
    last: (Handle, BlockId),
    /// The variables whose assignments are tracked, and whether each of those still reaches memory.
    tracked: FxHashMap<(Handle, Handle), bool>,
}

impl Numbers {
    pub fn forget(&mut self) {
        // Clearing takes as long as the largest function so far.
        if self.variables.capacity() + self.frames.capacity() > 1024 {
            *self = Self::default();
        }
        self.variables.clear();
        self.frames.clear();
        self.tracked.clear();
        (self.next, self.last) = (0, (0, BlockId::NONE));
    }

    fn frame(&mut self, frame: Handle) -> &mut (u32, BlockId) {
        let number = self.frames.len() as u32 + 1;
        self.frames.entry(frame).or_insert((number, BlockId::NONE))
    }
}

impl Legalizer<'_> {
    /// Adds the records that stand before `n`.
    pub fn add_notes(&mut self, n: NodeId) -> Result<()> {
        let records = &self.definition.cold.records;
        if self.scratch.notes.last.1.is_none() {
            self.survey_assignments();
        }
        while let Some(record) = records.get(self.scratch.notes.next).filter(|it| it.before <= n) {
            self.scratch.notes.next += 1;
            if record.before == n {
                self.add_note(record);
            }
        }
        let (mut frame, b) = (self.host.frame_of(self.source), BlockId(self.out.blocks.count() - 1));
        if std::mem::replace(&mut self.scratch.notes.last, (frame, b)) != (frame, b) {
            while frame != 0 {
                let (number, last) = self.scratch.notes.frame(frame);
                if std::mem::replace(last, b) == b {
                    break;
                }
                self.out.frames.push((b, *number));
                frame = self.host.parent_frame(frame);
            }
        }
        Ok(())
    }

    fn survey_assignments(&mut self) {
        let is_assignment = |it: &&Record| matches!(it.kind, RecordKind::Assign | RecordKind::AssignOfAlloca);
        for record in self.definition.cold.records.iter().filter(is_assignment) {
            let subject = self.host.subject(record.handle);
            *self.scratch.notes.tracked.entry((subject.variable, subject.frame)).or_insert(true) &=
                subject.is_stored;
        }
        // A value that is given besides need not be in memory.
        let has_any = !self.scratch.notes.tracked.is_empty();
        for record in self.definition.cold.records.iter().filter(|it| has_any && it.kind == RecordKind::Value)
        {
            let subject = self.host.subject(record.handle);
            self.scratch.notes.tracked.entry((subject.variable, subject.frame)).and_modify(|it| *it = false);
        }
    }

    fn add_note(&mut self, record: &Record) {
        let (subject, mut shown) = (self.host.subject(record.handle), self.definition.cold.shown_by(record));
        if subject.variable == 0 {
            return;
        }
        let key = (subject.variable, subject.frame);
        let is_lasting = match (record.kind, self.scratch.notes.tracked.get(&key)) {
            // Memory has the variable's value if no store was dropped. If one was, nothing is sure to.
            (RecordKind::AssignOfAlloca, Some(true)) => {
                shown = &shown[shown.len() - 1..];
                true
            }
            (_, Some(true)) => return,
            (_, Some(false)) => {
                let has_memory =
                    matches!(record.kind, RecordKind::Value) || shown.last() != Some(&Shown::Absent);
                shown = if has_memory { &[] } else { &shown[..shown.len() - 1] };
                false
            }
            _ => subject.is_address,
        };
        let first = self.out.shown.end();
        for &value in shown {
            let Some(value) = self.shown(value) else { break };
            self.out.shown.push(value);
        }
        let count =
            Some(self.out.shown.end() - first).filter(|&count| count as usize == shown.len()).unwrap_or(0);
        if let (true, 1) = (is_lasting, count)
            && let Some(Leaf::Slot(slot, offset)) = self.out.leaf(self.out.shown[first])
        {
            return self.out.homes.push((record.handle, slot, offset));
        }
        let numbers = &mut self.scratch.notes;
        let (fresh, frame) =
            (numbers.variables.len() as u32, if key.1 == 0 { 0 } else { numbers.frame(key.1).0 });
        self.out.notes.push(Note {
            record: record.handle,
            before: self.out.graph.nodes.end(),
            variable: *numbers.variables.entry(key).or_insert(fresh),
            frame,
            bits: (subject.first_bit, subject.end_bit),
            first,
            count,
            is_plain: subject.is_plain && count == 1,
        });
    }

    /// The one part of `value`, if it has been made.
    fn shown(&mut self, value: Shown) -> Option<NodeId> {
        let (ty, first) = match value {
            Shown::Literal(ty, bits) => {
                let ty = self.kind(ty).ok()?.container();
                return Some(self.literal(ty, bits));
            }
            Shown::Node(n) => (self.node(n).ty, self.scratch.values[n]),
            Shown::Leaf(origin) => {
                let origin = &self.definition.cold.origins[origin];
                if origin.opcode != Opcode::Parameter {
                    let crate::host::Constant::Bits(bits) = self.host.constant(origin.handle).ok()? else {
                        return None;
                    };
                    return Some(self.literal(Type::WIDEST, bits.try_into().ok()?));
                }
                let ty = *self.parameter_types.get(origin.immediate as usize)?;
                (ty, self.scratch.parameters[origin.immediate as usize])
            }
            _ => return None,
        };
        let is_whole =
            self.part_count(ty) == Ok(1) && !matches!(self.kind(ty), Ok(Kind::Mask(_) | Kind::Aggregate));
        self.scratch
            .parts
            .get(first as usize)
            .copied()
            .filter(|&part| is_whole && self.out.node(part).op != Op::Undef)
    }
}
