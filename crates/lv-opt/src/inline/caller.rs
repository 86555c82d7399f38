//! Goes through the calls of one function, first to last, and inlines those that pay.

use lv_ir::{
    BlockId, BlockTraits, CallId, CallTraits, Definition, Handle, Key, NodeId, Op, Opcode, SymbolTraits,
    Table,
};
use rustc_hash::FxHashMap;

use super::callee::{Callee, Facts, Program};
use super::copy::{Copier, Order, Variables};
use super::cost::Estimator;
use super::forecast::{Known, Purpose};
use super::graph::calls_of;
use super::heat::{Heat, Heats};
use super::measures::Measures;
use super::usage::Usage;
use super::{Fit, effects, limits};
use crate::{Editor, Promoter, Subject};

/// What inlining has added to a function, in all waves so far.
#[derive(Clone, Copy, Default)]
pub struct Gains {
    pub bulk: u64,
    pub frame_bytes: u64,
    debug_records: u64,
    depth: u32,
    /// Its own bulk, before the first wave.
    pub own_bulk: u64,
}

/// A function of the current level.
pub struct Caller {
    pub index: u32,
    pub subject: Subject,
    pub gains: Gains,
    pub facts: Facts,
    /// Something was inlined into it.
    pub has_grown: bool,
    /// More is known about one of its calls.
    pub is_refined: bool,
}

/// A call that is still to be looked at.
#[derive(Clone, Copy)]
pub struct Site {
    pub heat: Heat,
    /// How many inlined bodies it lies in.
    pub depth: u32,
}

/// One thread's tools, which keep their memory from one caller to the next.
#[derive(Default)]
pub struct Worker {
    pub editor: Editor,
    pub estimator: Estimator,
    pub usage: Usage,
    pub arguments: Vec<Known>,
    /// How many calls of each function were inlined into this caller.
    pub inlined: FxHashMap<u32, u32>,
    /// By the attributes of a caller and of a callee.
    pub fits: FxHashMap<(Handle, Handle), Fit>,
    /// What this caller's [`Facts::awaits_features`] will be.
    pub awaits_features: bool,
    promoter: Promoter,
    copier: Copier,
    heats: Heats,
    sites: Table<NodeId, Option<Site>>,
    /// The blocks that may have sites, the next one last.
    pending: Vec<BlockId>,
}

impl Worker {
    /// Inlines into `caller`, cleans it up, and finds what its own callers need to know.
    pub fn finish(&mut self, program: &Program, caller: &mut Caller) {
        let (f, definition) = (caller.index, &caller.subject.definition);
        let measures = Measures::of(definition);
        caller.facts.measures = measures;
        if program.wave == 0 {
            caller.gains.own_bulk = measures.bulk;
            // In a chain of such functions, each body would be copied once for each level above it.
            caller.facts.is_deferred = measures.can_be_inlined
                && definition.header.traits.contains(SymbolTraits::ALWAYS_INLINE | SymbolTraits::DISCARDABLE)
                && program.graph.uses(f) == 1
                && !program.graph.may_recurse(f);
        }
        if program.graph.has_references(f) {
            let is_searched = program.wave < program.limits.waves || measures.has_unfolded_call;
            if is_searched && !caller.facts.is_deferred {
                self.inline_into(program, caller);
                caller.facts.awaits_features = std::mem::take(&mut self.awaits_features);
            }
            caller.is_refined = self.refine_calls(program, &mut caller.subject.definition);
        }
        if caller.has_grown {
            caller.facts.measures = Measures::of(&caller.subject.definition);
        }
        caller.facts.depth = caller.gains.depth;
    }

    fn inline_into(&mut self, program: &Program, caller: &mut Caller) {
        let definition = &mut caller.subject.definition;
        let is_candidate = |(n, target)| {
            let callee = program.callee_of(&definition.cold, n, target);
            callee.is_some_and(|callee| callee.facts.measures.can_be_inlined)
        };
        if !calls_of(definition).any(is_candidate) {
            return;
        }
        self.sites.clear();
        self.inlined.clear();
        self.add_sites(program, definition, 0, BlockId::NONE);
        self.editor.open(&definition.function, &mut definition.cold);
        while let Some(b) = self.pending.pop() {
            self.search_block(program, caller, b);
        }
        let Subject { definition, summary, .. } = &mut caller.subject;
        if !caller.has_grown {
            return self.editor.abandon(&mut definition.cold);
        }
        self.editor.close(definition);
        debug_assert_eq!(definition.verify(), Ok(()));
        summary.rewrites += u64::from(self.promoter.run(&mut self.editor, definition, program.constants));
    }

    /// Lists the calls of the caller itself, at `depth` 0, or the copies that were just made of those of `body`.
    /// The search of block `current` is under way.
    fn add_sites(&mut self, program: &Program, body: &Definition, depth: u32, current: BlockId) {
        let (function, first) = (&body.function, self.pending.len());
        self.heats.find(body);
        for (n, _) in calls_of(body) {
            let own = if depth == 0 { n } else { self.copier.values[n] };
            let b = function.nodes[n].block;
            // In code that never runs, a call may take its own result.
            if own.is_some() && !function.blocks[b].traits.contains(BlockTraits::UNREACHED) {
                let count = self.sites.len().max(own.0 as usize + 1);
                self.sites.resize(count, None);
                self.sites[own] = Some(Site { heat: self.heats.of(body, n, program.oracle), depth });
                let b = if depth == 0 { b } else { self.editor.function.nodes[own].block };
                if b != current && self.pending[first..].last() != Some(&b) {
                    self.pending.push(b);
                }
            }
        }
        self.pending[first..].reverse();
    }

    /// What follows an inlined call may move to another block, which then joins the pending ones.
    fn search_block(&mut self, program: &Program, caller: &mut Caller, b: BlockId) {
        let mut last = NodeId::NONE;
        loop {
            let n = Some(self.editor.following(b, last)).filter(|n| n.is_some());
            let n = n.unwrap_or(self.editor.function.blocks[b].terminator);
            if let Some(site) = self.sites.get_mut(n.0 as usize).and_then(Option::take) {
                let target = self.editor.operand(n, self.editor.function.nodes[n].count - 1);
                let callee = program.callee_of(&self.editor.cold, n, target);
                if let Some(callee) = callee.filter(|&it| self.approves(program, caller, (b, n), site, it)) {
                    self.inline(program, caller, (b, n), site, callee);
                }
            }
            if n == self.editor.function.blocks[b].terminator {
                return;
            }
            last = n;
        }
    }

    fn inline(
        &mut self,
        program: &Program,
        caller: &mut Caller,
        at: (BlockId, NodeId),
        site: Site,
        callee: Callee,
    ) {
        let (Callee { definition: body, facts, .. }, gains) = (callee, &mut caller.gains);
        if !std::mem::replace(&mut caller.has_grown, true) {
            self.copier.start_caller(&mut self.editor, &caller.subject.definition.function);
        }
        let records = body.cold.records.len() as u64;
        // To refuse the call instead would let -g change the code.
        let variables = if gains.debug_records > limits::DEBUG_RECORDS {
            Variables::None
        } else if records > limits::debug_records_of_callee(facts.measures.instructions) {
            Variables::Own
        } else {
            Variables::All
        };
        self.read_arguments(at.1, body, Purpose::Copy);
        self.copier.forecast.run(body, &self.arguments, Purpose::Copy);
        let scoping = program.limits.keeps_noalias.then(|| callee.scoping(&mut self.usage)).flatten();
        let order = Order { block: at.0, call: at.1, callee: body, scoping, variables };
        let (Subject { definition, summary, .. }, records) =
            (&mut caller.subject, self.editor.cold.records.len());
        let frame = self.copier.inline(&mut self.editor, &mut definition.header, order);
        self.pending.append(&mut self.copier.continuations);
        if facts.is_deferred || self.gains_features(program, &definition.header, callee) {
            self.add_sites(program, body, site.depth + 1, at.0);
        }

        summary.inlined.push(self.editor.cold.frames[frame]);
        summary.rewrites += 1;
        *self.inlined.entry(callee.index).or_default() += 1;
        gains.depth = gains.depth.max(site.depth + facts.depth + 1);
        gains.bulk += facts.measures.bulk;
        gains.frame_bytes += facts.measures.frame_bytes;
        gains.debug_records += (self.editor.cold.records.len() - records) as u64;
    }

    /// Rules out of each call what its callee does not do, and says whether the solver can tell.
    fn refine_calls(&mut self, program: &Program, definition: &mut Definition) -> bool {
        let Definition { header, function, cold, .. } = definition;
        let mut has_changed = false;
        for n in (0..function.instructions()).map(NodeId) {
            let node = &mut function.nodes[n];
            if !matches!(node.op, Op::Other | Op::Invoke) || cold.origin(n).opcode != Opcode::Call {
                continue;
            }
            let callee = program.callee_of(cold, n, function.operands[node.first + (node.count - 1)]);
            let Some(effects) = callee.and_then(|it| it.effects(&mut self.usage, program.limits)) else {
                continue;
            };
            let (before, known) = (*node, cold.calls[CallId(cold.origin(n).immediate)]);
            let mut call = known;
            call.refine(&effects);
            if call != known && !call.has(CallTraits::SPECIAL) {
                // Other calls may share the record.
                cold.origins[cold.nodes[n]].immediate = cold.calls.add(call).0;
                effects::describe(node, &call, header, || {
                    Key::node_key(Opcode::Call, number_of(&mut cold.keys, call.key()))
                });
                has_changed |= *node != before;
            }
        }
        has_changed
    }
}

/// Calls whose keys lie too far apart get two numbers, and do not merge.
fn number_of(keys: &mut Table<u32, Key>, key: Key) -> u32 {
    keys.ids().rev().take(256).find(|&number| keys[number] == key).unwrap_or_else(|| keys.add(key))
}
