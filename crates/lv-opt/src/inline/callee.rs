//! The functions that a wave has finished, as their callers see them.

use std::sync::OnceLock;

use lv_ir::{Definition, Effects, NodeId, Origin, SymbolTraits};

use super::cost::Estimator;
use super::graph::CallGraph;
use super::limits::Limits;
use super::measures::Measures;
use super::scopes::Scoping;
use super::usage::Usage;
use super::{Oracle, effects};
use crate::{Constants, Subject};

/// What is known of a finished function. The dearer facts are found by the first caller that needs them.
#[derive(Default)]
pub struct Facts {
    pub measures: Measures,
    /// How deep the bodies nest that were inlined into it.
    pub depth: u32,
    /// Its only call must be inlined, so its own calls wait until they are in that caller.
    pub is_deferred: bool,
    /// It calls small functions on vectors for a better processor, as Rust's intrinsics are, itself or through others.
    pub awaits_features: bool,
    plain_size: OnceLock<i64>,
    effects: OnceLock<Option<Effects>>,
    scoping: OnceLock<Option<Scoping>>,
}

impl Facts {
    /// Its effects, if they were asked for and found.
    pub fn effects_found(&self) -> Option<Effects> {
        self.effects.get().copied().flatten()
    }
}

/// All that the functions of one level share.
pub struct Program<'a> {
    /// Those of the level itself are missing.
    pub subjects: &'a [Subject],
    pub finished: &'a [Option<Facts>],
    pub graph: &'a CallGraph,
    pub limits: &'a Limits,
    /// How many waves came before.
    pub wave: usize,
    pub oracle: &'a dyn Oracle,
    pub constants: &'a dyn Constants,
}

#[derive(Clone, Copy)]
pub struct Callee<'a> {
    pub index: u32,
    pub definition: &'a Definition,
    pub facts: &'a Facts,
}

impl<'a> Program<'a> {
    /// The finished function whose address has this `origin`.
    #[inline]
    pub fn callee(&self, origin: &Origin) -> Option<Callee<'a>> {
        let index = self.graph.index_of(origin)?;
        let facts = self.finished[index as usize].as_ref()?;
        Some(Callee { index, definition: &self.subjects[index as usize].definition, facts })
    }

    /// The finished function that the call `n` of `caller` calls, if it does so rightly.
    pub fn callee_of(&self, cold: &lv_ir::Cold, n: NodeId, target: NodeId) -> Option<Callee<'a>> {
        let (callee, call) = (self.callee(cold.origin(target))?, cold.call(n)?);
        let header = &callee.definition.header;
        (call.function_type == header.function_type && call.convention == header.convention).then_some(callee)
    }
}

impl<'a> Callee<'a> {
    /// Whether any arguments could make it small enough.
    pub fn has_hope(&self, limits: &Limits) -> bool {
        self.facts.measures.can_be_inlined && self.facts.measures.instructions <= limits.hopeless
    }

    /// Its size when nothing is known of the arguments.
    pub fn plain_size(&self, estimator: &mut Estimator) -> i64 {
        *self.facts.plain_size.get_or_init(|| estimator.size(self.definition, &[]))
    }

    pub fn effects(&self, usage: &mut Usage, limits: &Limits) -> Option<Effects> {
        // Only the body that will run says anything about a call.
        let is_exact = self.definition.header.traits.contains(SymbolTraits::EXACT)
            && !self.definition.header.traits.contains(SymbolTraits::COROUTINE);
        let is_wanted = is_exact && (limits.annotates_all || self.has_hope(limits));
        *self
            .facts
            .effects
            .get_or_init(|| is_wanted.then(|| effects::infer(usage, self.definition)).flatten())
    }

    pub fn scoping(&self, usage: &mut Usage) -> Option<&'a Scoping> {
        self.facts.scoping.get_or_init(|| Scoping::of(usage, self.definition)).as_ref()
    }
}
