//! Rewrites optimized SPIR-V without its branches, for software devices. The build script runs it.
//!
//! Such a device runs both sides of every branch under lane masks anyway, but its compiler's time grows
//! steeply with their number, and it keeps no result of that work on disk. So each block becomes
//! straight-line code, each PHI a select, and each loop a `do ... while` with one exit. Only what has an
//! effect, or could trap, stays under a branch on the condition that its block would have run. Equal
//! instructions from different arms then merge too.
//!
//! Reads of texel buffers become unconditional, which robust buffer access makes harmless. A shader says
//! what a write can change by its binding numbers: `8 * class + binding`, where bindings `b` and `b + 4` are
//! two views of one buffer, and different classes never touch the same word. Flattening strips the classes.

mod graph;
mod module;
mod writer;

use std::collections::{BTreeSet, HashMap};

use graph::{Block, Graph};
use module::{Effect, Id, Module, Parts, Region, references};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Op, SelectionControl};
use writer::Writer;

/// Flattens a module whose calls are all inlined, and which reads `gl_NumWorkGroups`.
pub fn flatten(words: &[u32]) -> Result<Vec<u32>, String> {
    let (module, body) = Module::parse(words)?;
    let graph = Graph::new(&body)?;
    let mut flattener = Flattener::new(Writer::new(module), &graph)?;
    (0..graph.blocks.len()).try_for_each(|b| flattener.block(b))?;
    Ok(flattener.out.finish())
}

struct Flattener<'a> {
    graph: &'a Graph<'a>,
    out: Writer,
    /// False, but not visibly so.
    never: Id,
    /// The condition that a block runs, given that a dominator of it does.
    conditions: HashMap<(usize, usize), Id>,
    /// The condition that each negation was made from.
    opposites: HashMap<Id, Id>,
    /// Counts the effects. It dates the last write to each region, the last fence, and each read.
    clock: u32,
    writes: HashMap<Region, u32>,
    fence: u32,
    reads: HashMap<Vec<Operand>, u32>,
    /// The header of each loop that has begun and not ended, and where its PHIs await their next values.
    loops: Vec<(usize, Vec<usize>)>,
}

impl<'a> Flattener<'a> {
    fn new(mut out: Writer, graph: &'a Graph<'a>) -> Result<Self, String> {
        let instructions = graph.blocks[0].body.iter();
        instructions.filter(|each| each.opcode() == Op::Variable).for_each(|&each| out.push(each.clone()));
        let [variable, vector, scalar] =
            out.module.workgroup_count().ok_or("gl_NumWorkGroups is not used")?;
        let (boolean, zero) = (out.module.boolean, out.module.null(scalar));
        let counts = out.compute(Op::Load, vector, references(&[variable]), 0);
        let count = out.compute(Op::CompositeExtract, scalar, vec![Operand::IdRef(counts), 2u32.into()], 0);
        let never = out.compute(Op::IEqual, boolean, references(&[count, zero]), 0);
        let (conditions, opposites, writes, reads, loops) = Default::default();
        Ok(Self { graph, out, never, conditions, opposites, clock: 0, writes, fence: 0, reads, loops })
    }

    fn truth(&self, value: bool) -> Id {
        self.out.module.truths[usize::from(value)]
    }

    fn compute(&mut self, opcode: Op, ty: Id, values: &[Id]) -> Id {
        let values: Vec<_> = values.iter().map(|&value| self.out.resolve(value)).collect();
        self.out.compute(opcode, ty, references(&values), 0)
    }

    /// `opcode` is a logical and, whose `neutral` value is true, or a logical or.
    fn combine(&mut self, opcode: Op, neutral: bool, a: Id, b: Id) -> Id {
        match self.truth(neutral) {
            neutral if a == neutral => b,
            neutral if b == neutral => a,
            _ => self.compute(opcode, self.out.module.boolean, &[a, b]),
        }
    }

    /// The condition that control comes from one of `sources` to block `to`, given that `root` runs.
    fn arrival(&mut self, sources: &[usize], to: usize, root: usize) -> Id {
        sources.iter().fold(self.truth(false), |earlier, &from| {
            let taken = match self.graph.blocks[from].test(to) {
                None => self.truth(true),
                Some((condition, true)) => condition,
                Some((condition, false)) => {
                    let opposite = self.compute(Op::LogicalNot, self.out.module.boolean, &[condition]);
                    self.opposites.insert(opposite, condition);
                    opposite
                }
            };
            let runs = self.condition(from, root);
            let arrives = self.combine(Op::LogicalAnd, true, runs, taken);
            self.combine(Op::LogicalOr, false, earlier, arrives)
        })
    }

    /// The condition that block `b` runs, given that its dominator `root` does.
    fn condition(&mut self, b: usize, root: usize) -> Id {
        let Block { dominator, follows_dominator, sources, .. } = &self.graph.blocks[b];
        if b == root || sources.is_empty() {
            return self.truth(b == root);
        }
        if let Some(&id) = self.conditions.get(&(b, root)) {
            return id;
        }
        let local = if *follows_dominator { self.truth(true) } else { self.arrival(sources, b, *dominator) };
        let above = self.condition(*dominator, root);
        let id = self.combine(Op::LogicalAnd, true, above, local);
        self.conditions.insert((b, root), id);
        id
    }

    /// The value of `phi` when block `b` is entered by a forward edge.
    fn select(&mut self, b: usize, phi: &'a Instruction) -> Result<Id, String> {
        let (graph, ty) = (self.graph, phi.ty());
        let mut choices: Vec<(Id, Vec<usize>)> = Vec::new();
        for (value, from) in graph.arguments(phi).filter(|(_, from)| graph.blocks[b].sources.contains(from)) {
            let value = self.out.resolve(value);
            match choices.iter_mut().find(|choice| choice.0 == value) {
                Some(choice) => choice.1.push(from),
                None if self.out.module.is_undefined(value) => {}
                None => choices.push((value, vec![from])),
            }
        }
        // The most common value needs no test.
        choices.sort_by_key(|choice| choice.1.len());
        let mut result = choices.pop().map_or_else(|| self.out.module.null(ty), |choice| choice.0);
        for (value, sources) in choices {
            let chosen = self.arrival(&sources, b, graph.blocks[b].dominator);
            result = self.choose(ty, chosen, value, result)?;
        }
        Ok(result)
    }

    /// Vulkan 1.1 selects only scalars, so a struct goes member by member.
    fn choose(&mut self, ty: Id, condition: Id, yes: Id, no: Id) -> Result<Id, String> {
        let Some(members) = self.out.module.members(ty)? else {
            let operands =
                self.opposites.get(&condition).map_or([condition, yes, no], |&plain| [plain, no, yes]);
            return Ok(self.compute(Op::Select, ty, &operands));
        };
        let mut parts = Vec::new();
        for (index, member) in (0u32..).zip(members) {
            let [yes, no] = [yes, no].map(|whole| {
                self.out.compute(Op::CompositeExtract, member, vec![Operand::IdRef(whole), index.into()], 0)
            });
            parts.push(self.choose(member, condition, yes, no)?);
        }
        Ok(self.compute(Op::CompositeConstruct, ty, &parts))
    }

    fn block(&mut self, b: usize) -> Result<(), String> {
        let block = &self.graph.blocks[b];
        while let Some((header, patches)) =
            self.loops.pop_if(|open| self.graph.blocks[open.0].loop_end == Some(b))
        {
            self.close_loop(header, &patches);
        }
        let values = block.phis.iter().map(|&phi| self.select(b, phi)).collect::<Result<Vec<_>, _>>()?;
        match block.loop_end {
            Some(end) => self.open_loop(b, end, &values),
            None => block.phis.iter().zip(values).for_each(|(phi, value)| self.out.rename(phi.id(), value)),
        }
        // A run of writes shares one branch, so what doesn't depend on them goes first.
        let mut waiting: Vec<&Instruction> = Vec::new();
        for &instruction in block.body.iter().filter(|instruction| instruction.opcode() != Op::Variable) {
            let effect = self.out.module.effect(instruction)?;
            let must_precede = |earlier: &&Instruction| match (self.out.module.effect(earlier), effect) {
                (Ok(Effect::Writes(written)), Effect::Reads(read)) if written == read => true,
                _ => earlier.opcode() != Op::ImageWrite,
            };
            if waiting.iter().any(must_precede) {
                self.guard(b, &std::mem::take(&mut waiting));
            }
            match effect {
                Effect::None => self.copy(instruction, 0),
                Effect::Reads(region) => {
                    let fence = if region.is_read_only { 0 } else { self.fence };
                    let changed = self.writes.get(&region).map_or(fence, |&write| write.max(fence));
                    let date = self.reads.entry(self.out.operands(instruction)).or_insert(self.clock);
                    if *date < changed {
                        *date = self.clock;
                    }
                    let date = *date;
                    self.copy(instruction, date);
                }
                Effect::Writes(_) | Effect::Fence | Effect::Local => {
                    self.forget(effect);
                    waiting.push(instruction);
                }
            }
        }
        self.guard(b, &waiting);
        Ok(())
    }

    fn copy(&mut self, instruction: &Instruction, date: u32) {
        let operands = self.out.operands(instruction);
        let value = match instruction.opcode() {
            Op::Undef => self.out.module.null(instruction.ty()),
            opcode => self.out.compute(opcode, instruction.ty(), operands, date),
        };
        self.out.rename(instruction.id(), value);
    }

    /// Keeps later reads from merging with those that `effect` makes stale.
    fn forget(&mut self, effect: Effect) {
        self.clock += 1;
        match effect {
            Effect::Writes(region) => _ = self.writes.insert(region, self.clock),
            Effect::Fence => self.fence = self.clock,
            _ => {}
        }
    }

    /// Runs `effects` only if block `b` would have. The last alone may have a result.
    fn guard(&mut self, b: usize, effects: &[&Instruction]) {
        let Some(last) = effects.last() else { return };
        let runs = self.condition(b, 0);
        let (runs, before) = (self.out.resolve(runs), self.out.label);
        let [then, after, result] = [(); 3].map(|()| self.out.module.fresh());
        self.out.emit(Op::SelectionMerge, vec![Operand::IdRef(after), SelectionControl::NONE.into()]);
        self.out.emit(Op::BranchConditional, references(&[runs, then, after]));
        self.out.start(then);
        for &effect in effects {
            let operands = self.out.operands(effect);
            match effect.result_id.is_some() {
                true => self.out.define(effect.opcode(), effect.ty(), result, operands),
                false => self.out.emit(effect.opcode(), operands),
            }
        }
        self.out.emit(Op::Branch, references(&[after]));
        self.out.start(after);
        if last.result_id.is_some() {
            let null = self.out.module.null(last.ty());
            self.out.define(Op::Phi, last.ty(), last.id(), references(&[result, then, null, before]));
        }
    }

    /// An invocation that would have skipped the loop makes one trip, with no effect.
    fn open_loop(&mut self, b: usize, end: usize, entry_values: &[Id]) {
        let graph = self.graph;
        self.condition(b, 0);
        let instructions = graph.blocks[b..end].iter().flat_map(|block| &block.body);
        let effects: BTreeSet<_> =
            instructions.filter_map(|&each| self.out.module.effect(each).ok()).collect();
        effects.into_iter().for_each(|effect| self.forget(effect));
        let phis = graph.blocks[b].phis.iter().zip(entry_values);
        let phis: Vec<_> = phis.map(|(phi, &entry)| [phi.ty(), phi.id(), entry]).collect();
        self.loops.push((b, self.out.open_loop(&phis)));
    }

    fn close_loop(&mut self, b: usize, patches: &[usize]) {
        let Block { phis, latch, .. } = &self.graph.blocks[b];
        for (&phi, &position) in phis.iter().zip(patches) {
            if let Some((next, _)) = self.graph.arguments(phi).find(|&(_, from)| Some(from) == *latch) {
                let next = self.out.resolve(next);
                self.out.patch(position, next);
            }
        }
        let again = self.arrival(latch.as_slice(), b, 0);
        let again = self.out.resolve(again);
        self.out.close_loop(again, self.never);
    }
}
