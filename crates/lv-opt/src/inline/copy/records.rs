//! Copies a callee's debug records. They never decide anything about the code.

use lv_ir::{Ghost, NodeId, Opcode, Record, Shown, span};

use super::Copy;

/// Which variables of a callee a debugger is still to know.
#[derive(Clone, Copy, PartialEq)]
pub enum Variables {
    None,
    /// Not those of what was inlined into it.
    Own,
    All,
}

impl Copy<'_> {
    pub(super) fn start_records(&mut self, variables: Variables) {
        let callee = self.to.callee;
        if variables == Variables::None || callee.cold.records.is_empty() {
            return self.next_record = callee.cold.records.len();
        }
        self.memory.places.reset(callee.function.instructions(), NodeId::NONE);
        self.memory.ghosts.reset(callee.cold.ghosts.count(), u32::MAX);
    }

    /// Finds a place for the records before the callee's `n`, whose copy is `listed` unless that is `NONE`.
    #[inline]
    pub(super) fn place_records(&mut self, n: NodeId, listed: NodeId) {
        let records = &self.to.callee.cold.records;
        while let Some(record) = records.get(self.next_record).filter(|record| record.before <= n) {
            self.next_record += 1;
            if record.before == n && self.memory.places[n].is_none() {
                self.memory.places[n] = if listed.is_some() { listed } else { self.add_anchor() };
            }
        }
    }

    fn add_anchor(&mut self) -> NodeId {
        let anchor = self.to.editor.add_anchor(self.block);
        self.to.editor.append(anchor);
        anchor
    }

    pub(super) fn copy_records(&mut self, variables: Variables) {
        let cold = &self.to.callee.cold;
        let is_wanted = |record: &&Record| variables == Variables::All || record.frame.is_none();
        for record in cold.records.iter().take_while(|_| variables != Variables::None).filter(is_wanted) {
            let (before, first) = (self.memory.places[record.before], self.to.editor.cold.shown.end());
            if before.is_some() {
                for k in span(record.first, record.count) {
                    let shown = self.show(cold.shown[k], 2 * Ghost::DEPTH);
                    self.to.editor.cold.shown.push(shown);
                }
                let frame = self.to.frame(record.frame);
                self.to.editor.cold.records.push(Record {
                    before,
                    first,
                    frame,
                    is_imported: false,
                    ..*record
                });
            }
        }
    }

    /// What the caller has for `shown`, through at most `depth` ghosts.
    fn show(&mut self, shown: Shown, depth: u32) -> Shown {
        let cold = &self.to.callee.cold;
        match shown {
            Shown::Node(n) if self.memory.values[n].is_none() => Shown::Absent,
            Shown::Node(n) => Shown::Node(self.memory.values[n]),
            Shown::Leaf(origin) if cold.origins[origin].opcode == Opcode::Parameter => {
                Shown::Node(self.memory.arguments[cold.origins[origin].immediate as usize])
            }
            Shown::Leaf(origin) => {
                let own = self.to.constant_origin(&cold.origins[origin]);
                Shown::Leaf(self.to.editor.cold.origins.add(own))
            }
            Shown::Ghost(_) if depth == 0 => Shown::Absent,
            Shown::Ghost(ghost) => {
                if self.memory.ghosts[ghost] == u32::MAX {
                    let Ghost { node, operands } = cold.ghosts[ghost];
                    let operands = operands.map(|operand| self.show(operand, depth - 1));
                    self.memory.ghosts[ghost] = self.to.editor.add_ghost(node, operands);
                }
                Shown::Ghost(self.memory.ghosts[ghost])
            }
            Shown::Absent | Shown::Literal(..) => shown,
        }
    }
}
