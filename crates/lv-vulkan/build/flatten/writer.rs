//! Writes the new code: renames operands, merges equal instructions, and carries values out of loops.

use std::collections::HashMap;

use super::spirv::{self, Id, Instruction, Module, op};

/// A loop of the new code.
struct Loop {
    parent: Option<usize>,
    /// The header, the continue block and the merge block.
    labels: [Id; 3],
    /// What was known before it. What it adds ends with it.
    known_before: HashMap<Vec<u32>, Id>,
    exit: Option<Exit>,
}

/// How a finished loop is left.
struct Exit {
    /// The block that leaves it, and the one that only seems to.
    sources: [Id; 2],
    /// Where its PHIs go in the code.
    position: usize,
    phis: Vec<u32>,
    carried: HashMap<Id, Id>,
}

pub struct Writer {
    pub module: Module,
    code: Vec<u32>,
    /// The block that is being written.
    pub label: Id,
    /// The value that stands for a result of the old code.
    same: HashMap<Id, Id>,
    /// The result of an instruction with this opcode, type and operands.
    known: HashMap<Vec<u32>, Id>,
    /// The type of each value made in a loop, and the innermost such loop.
    homes: HashMap<Id, (Id, usize)>,
    loops: Vec<Loop>,
    current: Option<usize>,
}

impl Writer {
    pub fn new(mut module: Module) -> Self {
        let (label, same) = (module.fresh(), module.first_variables());
        let (code, known, homes, loops, current) = Default::default();
        let mut writer = Self { module, code, label, same, known, homes, loops, current };
        writer.start(label);
        writer
    }

    pub fn emit(&mut self, opcode: u32, operands: &[u32]) {
        spirv::push(&mut self.code, opcode, operands);
    }

    /// Emits an instruction that makes `id`.
    pub fn define(&mut self, opcode: u32, ty: Id, id: Id, operands: &[u32]) {
        self.emit(opcode, &[&[ty, id], operands].concat());
        self.homes.extend(self.current.filter(|_| self.module.is_data(ty)).map(|home| (id, (ty, home))));
    }

    pub fn start(&mut self, label: Id) {
        self.emit(op::LABEL, &[label]);
        self.label = label;
    }

    pub fn rename(&mut self, old: Id, value: Id) {
        self.same.insert(old, value);
    }

    /// The value that stands for `id` here.
    pub fn resolve(&mut self, id: Id) -> Id {
        let mut id = self.same.get(&id).copied().unwrap_or(id);
        while let Some(&(ty, home)) = self.homes.get(&id) {
            let Loop { parent, exit: Some(exit), .. } = &mut self.loops[home] else { break };
            id = *exit.carried.entry(id).or_insert_with(|| {
                let (carried, null) = (self.module.fresh(), self.module.null(ty));
                spirv::push(
                    &mut exit.phis,
                    op::PHI,
                    &[ty, carried, id, exit.sources[0], null, exit.sources[1]],
                );
                self.homes.extend(parent.map(|parent| (carried, (ty, parent))));
                carried
            });
        }
        id
    }

    /// The words after the type and the result, or after the opcode, with their values resolved.
    pub fn operands(&mut self, instruction: Instruction) -> Vec<u32> {
        let words = instruction.0[if instruction.has_result() { 3 } else { 1 }..].iter().enumerate();
        words.map(|(at, &word)| if instruction.is_value(at) { self.resolve(word) } else { word }).collect()
    }

    /// The result of a pure instruction, which is emitted unless an equal one has the same `date`.
    pub fn compute(&mut self, opcode: u32, ty: Id, operands: &[u32], date: u32) -> Id {
        let key = [&[opcode, ty], operands, &[date]].concat();
        if let Some(&id) = self.known.get(&key) {
            return id;
        }
        let id = self.module.fresh();
        self.define(opcode, ty, id, operands);
        self.known.insert(key, id);
        id
    }

    /// Starts a loop with these PHIs: type, result, and value on entry. Gives where to patch each one's
    /// value for the next trip.
    pub fn open_loop(&mut self, phis: &[[Id; 3]]) -> Vec<usize> {
        let (before, [header, latch, after, body]) = (self.label, [(); 4].map(|()| self.module.fresh()));
        let (parent, known_before) = (self.current.replace(self.loops.len()), self.known.clone());
        self.loops.push(Loop { parent, labels: [header, latch, after], known_before, exit: None });
        self.emit(op::BRANCH, &[header]);
        self.start(header);
        let mut patches = Vec::new();
        for &[ty, id, entry] in phis {
            self.define(op::PHI, ty, id, &[entry, before, entry, latch]);
            patches.push(self.code.len() - 2);
        }
        self.emit(op::LOOP_MERGE, &[after, latch, spirv::DONT_UNROLL]);
        self.emit(op::BRANCH, &[body]);
        self.start(body);
        patches
    }

    pub fn patch(&mut self, position: usize, value: Id) {
        self.code[position] = value;
    }

    /// Ends the current loop, which repeats while `again` holds. `never` is false, but not visibly so.
    ///
    /// Lavapipe goes on computing for lanes that have left a loop, and protects only what passes through a
    /// PHI. The second exit keeps its optimizer from dropping the PHIs that carry values out.
    pub fn close_loop(&mut self, again: Id, never: Id) {
        let Some(current) = self.current else { return };
        let ([header, latch, after], first, second) =
            (self.loops[current].labels, self.label, self.module.fresh());
        self.emit(op::BRANCH_CONDITIONAL, &[again, second, after]);
        self.start(second);
        self.emit(op::BRANCH_CONDITIONAL, &[never, after, latch]);
        self.start(latch);
        self.emit(op::BRANCH, &[header]);
        self.start(after);
        let (finished, (phis, carried)) = (&mut self.loops[current], Default::default());
        finished.exit = Some(Exit { sources: [first, second], position: self.code.len(), phis, carried });
        (self.known, self.current) = (std::mem::take(&mut finished.known_before), finished.parent);
    }

    /// The whole module.
    pub fn finish(mut self) -> Vec<u32> {
        self.emit(op::RETURN, &[]);
        let mut exits: Vec<_> = self.loops.into_iter().filter_map(|finished| finished.exit).collect();
        exits.sort_by_key(|exit| exit.position);
        for exit in exits.into_iter().rev() {
            self.code.splice(exit.position..exit.position, exit.phis);
        }
        self.module.with_body(&self.code)
    }
}
