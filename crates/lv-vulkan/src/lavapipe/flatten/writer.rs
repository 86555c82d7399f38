//! Writes the new code: renames operands, merges equal instructions, and carries values out of loops.

use std::collections::HashMap;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{LoopControl, Op};

use super::module::{Id, Module, references};

/// An opcode, a type, operands and a date.
type Key = (Op, Id, Vec<Operand>, u32);

/// A loop of the new code.
struct Loop {
    parent: Option<usize>,
    /// The header, the continue block and the merge block.
    labels: [Id; 3],
    /// What became known in it, and ends with it.
    learnt: Vec<Key>,
    exit: Option<Exit>,
}

/// How a finished loop is left.
struct Exit {
    /// The block that leaves it, and the one that only seems to.
    sources: [Id; 2],
    /// Where its PHIs go in the code.
    position: usize,
    phis: Vec<Instruction>,
    carried: HashMap<Id, Id>,
}

pub struct Writer {
    pub module: Module,
    code: Vec<Instruction>,
    /// The block that is being written.
    pub label: Id,
    /// The value that stands for a result of the old code.
    same: HashMap<Id, Id>,
    /// The result of each pure instruction so far.
    known: HashMap<Key, Id>,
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

    pub fn push(&mut self, instruction: Instruction) {
        self.code.push(instruction);
    }

    /// Emits an instruction that has no result.
    pub fn emit(&mut self, opcode: Op, operands: Vec<Operand>) {
        self.push(Instruction::new(opcode, None, None, operands));
    }

    /// Emits an instruction that makes `id`.
    pub fn define(&mut self, opcode: Op, ty: Id, id: Id, operands: Vec<Operand>) {
        self.push(Instruction::new(opcode, Some(ty), Some(id), operands));
        self.homes.extend(self.current.filter(|_| self.module.is_data(ty)).map(|home| (id, (ty, home))));
    }

    pub fn start(&mut self, label: Id) {
        self.push(Instruction::new(Op::Label, None, Some(label), Vec::new()));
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
                let arguments = references(&[id, exit.sources[0], null, exit.sources[1]]);
                exit.phis.push(Instruction::new(Op::Phi, Some(ty), Some(carried), arguments));
                self.homes.extend(parent.map(|parent| (carried, (ty, parent))));
                carried
            });
        }
        id
    }

    /// Its operands, with their values resolved.
    pub fn operands(&mut self, instruction: &Instruction) -> Vec<Operand> {
        let mut operands = instruction.operands.clone();
        operands.iter_mut().filter_map(Operand::id_ref_any_mut).for_each(|id| *id = self.resolve(*id));
        operands
    }

    /// The result of a pure instruction, which is emitted unless an equal one has the same `date`.
    pub fn compute(&mut self, opcode: Op, ty: Id, operands: Vec<Operand>, date: u32) -> Id {
        let key = (opcode, ty, operands, date);
        if let Some(&id) = self.known.get(&key) {
            return id;
        }
        let id = self.module.fresh();
        self.define(opcode, ty, id, key.2.clone());
        if let Some(current) = self.current {
            self.loops[current].learnt.push(key.clone());
        }
        self.known.insert(key, id);
        id
    }

    /// Starts a loop with these PHIs: type, result, and value on entry. Gives where to patch each one's
    /// value for the next trip.
    pub fn open_loop(&mut self, phis: &[[Id; 3]]) -> Vec<usize> {
        let (before, [header, latch, after, body]) = (self.label, [(); 4].map(|()| self.module.fresh()));
        let parent = self.current.replace(self.loops.len());
        self.loops.push(Loop { parent, labels: [header, latch, after], learnt: Vec::new(), exit: None });
        self.emit(Op::Branch, references(&[header]));
        self.start(header);
        let mut patches = Vec::new();
        for &[ty, id, entry] in phis {
            self.define(Op::Phi, ty, id, references(&[entry, before, entry, latch]));
            patches.push(self.code.len() - 1);
        }
        self.emit(
            Op::LoopMerge,
            vec![Operand::IdRef(after), Operand::IdRef(latch), LoopControl::DONT_UNROLL.into()],
        );
        self.emit(Op::Branch, references(&[body]));
        self.start(body);
        patches
    }

    pub fn patch(&mut self, position: usize, value: Id) {
        self.code[position].operands[2] = Operand::IdRef(value);
    }

    /// Ends the current loop, which repeats while `again` holds. `never` is false, but not visibly so.
    ///
    /// Lavapipe goes on computing for lanes that have left a loop, and protects only what passes through a
    /// PHI. The second exit keeps its optimizer from dropping the PHIs that carry values out.
    pub fn close_loop(&mut self, again: Id, never: Id) {
        let Some(current) = self.current else { return };
        let ([header, latch, after], first, second) =
            (self.loops[current].labels, self.label, self.module.fresh());
        self.emit(Op::BranchConditional, references(&[again, second, after]));
        self.start(second);
        self.emit(Op::BranchConditional, references(&[never, after, latch]));
        self.start(latch);
        self.emit(Op::Branch, references(&[header]));
        self.start(after);
        let (finished, (phis, carried)) = (&mut self.loops[current], Default::default());
        finished.exit = Some(Exit { sources: [first, second], position: self.code.len(), phis, carried });
        finished.learnt.drain(..).for_each(|key| _ = self.known.remove(&key));
        self.current = finished.parent;
    }

    /// The whole module.
    pub fn finish(mut self) -> Vec<u32> {
        self.emit(Op::Return, Vec::new());
        let mut exits: Vec<_> = self.loops.into_iter().filter_map(|finished| finished.exit).collect();
        exits.sort_by_key(|exit| exit.position);
        for exit in exits.into_iter().rev() {
            self.code.splice(exit.position..exit.position, exit.phis);
        }
        self.module.with_body(self.code)
    }
}
