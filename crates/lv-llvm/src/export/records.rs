//! Lists the debug records that are new, that move, or that have other values.

use lv_ir::{Cold, Definition, Handle, Op, Record, RecordKind, Shown};

use super::changes::{RecordChange, Ref, Term};
use super::salvage::Salvager;
use super::values::Values;

unsafe extern "C" {
    /// The instruction that `record` stands before.
    pub fn lv_record_place(record: Handle) -> Handle;
    /// Value `k` of `record`, of which an assignment's address is the last; or 0 if that is optimized out.
    pub fn lv_record_value(record: Handle, k: u32) -> Handle;
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Records {
    salvager: Salvager,
    /// The imported records that stay.
    kept: Vec<Handle>,
}

impl Records {
    pub fn reconcile(&mut self, values: &mut Values) {
        let cold = &values.definition.cold;
        self.kept.clear();
        for neighbours in cold.records.chunk_by(|a, b| a.before == b.before) {
            let before = values.names.nodes[neighbours[0].before];
            let mut unsettled = values.lists.records.len();
            for record in neighbours {
                // Another function may yet copy its expression, so one that needs another is replaced.
                let is_imported = record.is_imported
                    && !cold.shown_by(record).iter().any(|shown| matches!(shown, Shown::Ghost(_)));
                self.kept.extend(is_imported.then_some(record.handle));
                // SAFETY: the module is as it was imported.
                let is_in_place = is_imported && unsafe { lv_record_place(record.handle) } == before;
                if is_in_place {
                    values.lists.records[unsettled..].iter_mut().for_each(|it| it.ahead_of = record.handle);
                }
                self.add(values, record, is_imported, if is_in_place { 0 } else { before });
                if is_in_place {
                    unsettled = values.lists.records.len();
                }
            }
        }
        if self.kept.len() != cold.imported_records.len() {
            self.kept.sort_unstable();
            let erased =
                cold.imported_records.iter().filter(|record| self.kept.binary_search(record).is_err());
            values.lists.erased_records.extend(erased);
        }
    }

    /// Lists `record`, unless it has no need to move `before` an instruction, and has the values that it had.
    fn add(&mut self, values: &mut Values, record: &Record, is_imported: bool, before: Ref) {
        let first = values.lists.terms.len();
        if !(is_imported && has_same_values(values, record)) {
            self.add_terms(values, record);
        }
        let (first, count) = (first as u32, (values.lists.terms.len() - first) as u32);
        if before != 0 || count != 0 {
            let Record { handle, frame, piece, kind, .. } = *record;
            let change =
                RecordChange { handle, before, ahead_of: 0, frame, first, count, piece, kind, is_imported };
            values.lists.records.push(change);
        }
    }

    fn add_terms(&mut self, values: &mut Values, record: &Record) {
        let shown = values.definition.cold.shown_by(record);
        let is_assignment = matches!(record.kind, RecordKind::Assign | RecordKind::AssignOfAlloca);
        let (own, address) = shown.split_at(shown.len() - usize::from(is_assignment));
        // An address is worked out from one value.
        self.salvager.start(own.len(), is_assignment || record.kind == RecordKind::Value);
        own.iter().for_each(|&shown| self.add_term(values, shown));
        for &shown in &self.salvager.further {
            let value = name(values, shown);
            values.lists.terms.push(Term { value, first: 0, count: 0 });
        }
        self.salvager.start(1, false);
        address.iter().for_each(|&shown| self.add_term(values, shown));
    }

    fn add_term(&mut self, values: &mut Values, shown: Shown) {
        let (words, ghosts) = (&mut values.lists.words, &values.definition.cold.ghosts);
        let first = words.len();
        let base = self.salvager.express(shown, ghosts, words);
        let (first, count) = (first as u32, (words.len() - first) as u32);
        let value = name(values, base);
        values.lists.terms.push(Term { value, first, count });
    }
}

fn name(values: &mut Values, shown: Shown) -> Ref {
    match shown {
        Shown::Node(n) => values.name(n),
        Shown::Leaf(origin) => values.definition.cold.origins[origin].handle,
        Shown::Literal(ty, bits) => values.constant(Op::Literal, ty, bits),
        Shown::Absent | Shown::Ghost(_) => 0,
    }
}

fn has_same_values(values: &Values, record: &Record) -> bool {
    let Definition { cold: cold @ Cold { origins, .. }, .. } = values.definition;
    cold.shown_by(record).iter().zip(0..).all(|(&shown, k)| {
        // SAFETY: the module is as it was imported, and the record has as many values as it had.
        let old = unsafe { lv_record_value(record.handle, k) };
        match shown {
            Shown::Node(n) => values.names.nodes[n] == old,
            Shown::Leaf(origin) => origins[origin].handle == old,
            Shown::Absent => old == 0,
            Shown::Literal(..) | Shown::Ghost(_) => false,
        }
    })
}
