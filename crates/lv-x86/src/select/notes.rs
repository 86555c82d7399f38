//! What the debug notes show, once it is known which nodes have values. It asks for none.

use lv_codegen::legal::{Leaf, Note, VECTOR};
use lv_codegen::variables::Shown;
use lv_ir::{NodeId, Op};

use super::{Mark, Selector};
use crate::code::Home;

/// The most casts and sums that are looked through.
const MOST_DEPTH: u32 = 4;

impl Selector<'_> {
    pub fn show_variables(&mut self) {
        let (legal, slot_of) = (self.legal, &self.scratch.sharing.slot_of);
        self.out.homes.extend(legal.homes.iter().map(|&(record, slot, offset)| Home {
            record,
            object: slot_of[slot],
            offset,
        }));
        for &n in legal.shown.iter() {
            let shown = self.shown(n, MOST_DEPTH);
            self.out.notes.shown.push(shown);
        }
        if !self.scratch.kept.is_empty() {
            self.settle_arguments();
        }
    }

    /// A variable that is only ever a kept argument lies in that one's object, which spares a statement in each block.
    fn settle_arguments(&mut self) {
        let (mut notes, out): (Vec<_>, _) = (self.legal.notes.iter().collect(), &mut *self.out);
        notes.sort_unstable_by_key(|note| (note.variable, note.bits));
        for own in notes.chunk_by(|a, b| a.variable == b.variable) {
            let object = |note: &Note| match out.notes.shown.get(note.first as usize) {
                Some(&Shown::Kept(object, 0)) if note.is_plain => {
                    Some(Home { record: note.record, object, offset: 0 })
                }
                _ => None,
            };
            if own.windows(2).all(|pair| pair[0].bits.1 <= pair[1].bits.0)
                && own.iter().all(|note| object(note).is_some())
            {
                out.homes.extend(own.iter().filter_map(|note| object(note)));
                own.iter().for_each(|note| out.notes.shown[note.first] = Shown::Settled);
            }
        }
    }

    /// The object that has a copy of the argument `n`.
    fn kept(&self, n: NodeId) -> Option<u32> {
        self.scratch.kept.iter().find(|it| it.0 == n).map(|it| it.1)
    }

    fn shown(&self, n: NodeId, depth: u32) -> Shown {
        let (legal, node, value) = (self.legal, self.legal.node(n), self.scratch.values[n]);
        let inner = || if depth == 0 { Shown::Absent } else { self.shown(legal.operand(n, 0), depth - 1) };
        match (node.op, legal.leaf(n)) {
            (Op::Literal, _) => Shown::Integer(self.immediate(n).or(legal.signed_literal(n)).unwrap_or(0)),
            (_, Some(Leaf::Slot(slot, offset))) => Shown::Slot(self.scratch.sharing.slot_of[slot], offset),
            (_, Some(Leaf::Bits(bits))) if node.ty != VECTOR => Shown::Integer(bits as i64),
            (_, Some(_)) => Shown::Absent,
            _ if self.kept(n).is_some() => {
                self.kept(n).map_or(Shown::Absent, |object| Shown::Kept(object, 0))
            }
            _ if value.is_some() => Shown::Value(value, 0),
            (Op::Trunc, _) => inner(),
            (Op::Zext | Op::Sext | Op::Bitcast, _) if self.scratch.marks[n] == Mark::Done => inner(),
            (Op::Add, _) => match (inner(), self.immediate(legal.operand(n, 1))) {
                (Shown::Value(value, 0), Some(addend)) => Shown::Value(value, addend as i32),
                (Shown::Kept(object, 0), Some(addend)) => Shown::Kept(object, addend as i32),
                _ => Shown::Absent,
            },
            _ => Shown::Absent,
        }
    }
}
