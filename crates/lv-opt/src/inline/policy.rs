//! Whether a call may be inlined, and whether that pays.

use lv_ir::{
    BlockId, CallTraits, Definition, FunctionTraits, Header, Layout, NodeId, Op, Opcode, SymbolTraits,
    Traits, Type, TypeClass,
};

use super::callee::{Callee, Program};
use super::caller::{Caller, Site, Worker};
use super::copy::landing_of;
use super::cost::CALL_SIZE;
use super::forecast::{Known, Purpose};
use super::limits::Limits;
use super::{Fit, Oracle, limits};

/// The most offsets through which an argument is traced to a slot.
const MOST_OFFSETS: usize = 8;

impl Worker {
    /// Whether to inline the call `n`, which block `b` lists.
    pub fn approves(
        &mut self,
        program: &Program,
        caller: &Caller,
        (b, n): (BlockId, NodeId),
        site: Site,
        callee: Callee,
    ) -> bool {
        let (header, call) =
            (&caller.subject.definition.header, self.editor.cold.call(n).expect("it is a call"));
        let is_mandatory = call.has(CallTraits::ALWAYS_INLINE)
            || callee.definition.header.traits.contains(SymbolTraits::ALWAYS_INLINE);
        let is_allowed = !call.has(CallTraits::NO_INLINE | CallTraits::SPECIAL);
        let gains_features = self.gains_features(program, header, callee);
        let limits = if gains_features { &limits::OTHER_TARGET } else { program.limits };
        self.awaits_features |= callee.facts.awaits_features && !gains_features;
        let is_wanted = callee.facts.measures.can_be_inlined
            && is_allowed
            && (is_mandatory
                || (has_room(program, limits, caller, site, callee)
                    && self.pays(program, limits, caller, n, site, callee)))
            && self.passes_rightly(n, callee.definition)
            && self.unwinds_rightly(header, b, n, callee);
        let fits = is_wanted && self.is_compatible(program.oracle, header, callee.definition);
        self.awaits_features |= is_wanted
            && !fits
            && callee.definition.cold.types.iter().any(|it| it.class == TypeClass::Vector)
            && self.changes_target(program.oracle, header, callee.definition);
        fits
    }

    fn pays(
        &mut self,
        program: &Program,
        limits: &Limits,
        caller: &Caller,
        n: NodeId,
        site: Site,
        callee: Callee,
    ) -> bool {
        let (measures, body) = (&callee.facts.measures, callee.definition);
        // Other callers of this level go unheard, so that their order does not matter.
        let uses = program.graph.uses(callee.index);
        let is_only_call = uses == 1 + self.inlined.get(&callee.index).copied().unwrap_or(0);
        let traits = caller.subject.definition.header.traits;
        let growth = limits.growth(traits, body.header.traits, site.heat, measures.is_brief, is_only_call);
        let must_fold = caller.facts.measures.has_unfolded_call || measures.has_unfolded_call;
        // What is free in the end is not free to copy, and could double at each level.
        let saved =
            CALL_SIZE + i64::from(self.editor.function.nodes[n].count - 1) - measures.bulk as i64 / 32;
        let allowed = growth.max(if must_fold { limits::UNFOLDED } else { 0 }) + saved;
        if callee.plain_size(&mut self.estimator) <= allowed {
            return true;
        }
        let may_specialize = growth != 0
            && uses <= limits::FEW_CALLS
            && body.function.traits.contains(FunctionTraits::HAS_LOOPS);
        let allowed = if may_specialize { allowed.max(limits.specialized + saved) } else { allowed };
        self.read_arguments(n, body, Purpose::Cost);
        allowed >= 0
            && self.arguments.iter().any(|&argument| argument != Known::Nothing)
            && self.estimator.size(body, &self.arguments) <= allowed
    }

    /// Finds what is known of each argument of the call `n`.
    pub fn read_arguments(&mut self, n: NodeId, callee: &Definition, purpose: Purpose) {
        let (editor, function) = (&self.editor, &self.editor.function);
        let is_offset = |&v: &NodeId| {
            function.nodes[v].op == Op::Offset && function.nodes[v].traits.contains(Traits::INBOUNDS)
        };
        self.arguments.clear();
        self.arguments.extend(callee.parameters.iter().zip(0..).map(|(parameter, k)| {
            let argument = editor.operand(n, k);
            let bases =
                std::iter::successors(Some(argument), |v| is_offset(v).then(|| editor.operand(*v, 0)));
            let object = &function.nodes[bases.take(MOST_OFFSETS).last().unwrap_or(argument)];
            match object.op {
                Op::Alloca if purpose.admits(function, object) => Known::Slot(k),
                _ if parameter.is_by_value => Known::Nothing,
                _ => Known::of(function, &editor.cold, argument, purpose),
            }
        }));
    }

    /// Whether the call and the callee agree on what is passed by value, and we can make those copies.
    fn passes_rightly(&self, n: NodeId, callee: &Definition) -> bool {
        let (editor, mut by_value) = (&self.editor, 0);
        for k in (0..).zip(&callee.parameters).filter(|(_, it)| it.is_by_value).map(|(k, _)| k) {
            if editor.function.nodes[editor.operand(n, k)].ty != Type::POINTER {
                return false;
            }
            by_value |= 1 << k.min(31);
        }
        editor.cold.call(n).is_some_and(|call| call.by_value == by_value)
    }

    fn unwinds_rightly(&self, caller: &Header, b: BlockId, n: NodeId, callee: Callee) -> bool {
        let (editor, measures) = (&self.editor, &callee.facts.measures);
        let personality = callee.definition.header.personality;
        if measures.handles_exceptions && caller.personality != 0 && caller.personality != personality {
            return false;
        }
        if editor.function.nodes[n].op != Op::Invoke {
            return true;
        }
        let pad = editor.function.edges[editor.function.blocks[b].first_edge + 1].to;
        let lands = || editor.cold.origin(landing_of(editor, pad)).opcode == Opcode::LandingPad;
        // A fault in the callee's own instructions would no longer be caught.
        !caller.traits.contains(SymbolTraits::CATCHES_FAULTS)
            && !measures.unwinds_oddly
            && (!measures.handles_exceptions || (pad != b && lands()))
    }

    fn is_compatible(&mut self, oracle: &dyn Oracle, caller: &Header, callee: &Definition) -> bool {
        if (callee.function.traits - self.editor.function.traits).contains(FunctionTraits::NULL_IS_VALID) {
            return false;
        }
        let fit = self.first_fit(oracle, caller, callee);
        if fit.is_by_attributes {
            return fit.fits;
        }
        let passes_vectors = passes_vectors(callee);
        // The host still has each body as it was before anything was inlined into it.
        let mut parts: Vec<_> = callee.cold.frames.iter().map(|frame| frame.callee).collect();
        parts.sort_unstable();
        parts.dedup();
        parts
            .iter()
            .chain([&callee.header.handle])
            .all(|&part| oracle.fit(caller.handle, part, passes_vectors).fits)
    }

    /// The answer for the first two functions that had these attributes.
    fn first_fit(&mut self, oracle: &dyn Oracle, caller: &Header, callee: &Definition) -> Fit {
        let ask = || oracle.fit(caller.handle, callee.header.handle, true);
        *self.fits.entry((caller.attributes, callee.header.attributes)).or_insert_with(ask)
    }

    /// Whether calls that could not be inlined into the callee may be in its copy. A cycle would be copied without end.
    pub fn gains_features(&mut self, program: &Program, caller: &Header, callee: Callee) -> bool {
        callee.facts.awaits_features
            && !program.graph.may_recurse(callee.index)
            && self.changes_target(program.oracle, caller, callee.definition)
    }

    fn changes_target(&mut self, oracle: &dyn Oracle, caller: &Header, callee: &Definition) -> bool {
        caller.attributes != callee.header.attributes
            && !self.first_fit(oracle, caller, callee).is_by_attributes
    }
}

/// Whether a call in `body` takes or gives anything but scalars and flat aggregates of those.
fn passes_vectors(body: &Definition) -> bool {
    let Definition { function, cold, .. } = body;
    let is_scalar = |ty: Type| {
        ty < Type::FIRST_OTHER
            || cold.layout(ty).is_some_and(|it| matches!(it.class, TypeClass::Integer | TypeClass::Float))
    };
    let is_flat = |it: &Layout| {
        it.class == TypeClass::Aggregate
            && cold.fields.run(it.first_field, it.fields).iter().all(|it| is_scalar(it.ty))
    };
    let is_plain = |ty: Type| is_scalar(ty) || cold.layout(ty).is_some_and(is_flat);
    let is_call =
        |&n: &NodeId| matches!(function.nodes[n].op, Op::Other | Op::Invoke) && cold.call(n).is_some();
    (0..function.instructions()).map(NodeId).filter(is_call).any(|n| {
        let node = &function.nodes[n];
        !is_plain(node.ty) || function.operands_of(node).iter().any(|&v| !is_plain(function.nodes[v].ty))
    })
}

/// Whether the callee is within the bounds on what one caller gains.
fn has_room(program: &Program, limits: &Limits, caller: &Caller, site: Site, callee: Callee) -> bool {
    let (gains, measures) = (&caller.gains, &callee.facts.measures);
    let frame_bytes = if program.graph.may_recurse(caller.index) {
        limits.recursive_frame_bytes
    } else {
        limits.frame_bytes
    };
    callee.has_hope(limits)
        && measures.bulk <= (limits::BULK + gains.own_bulk).saturating_sub(gains.bulk)
        && measures.frame_bytes <= frame_bytes.saturating_sub(gains.frame_bytes)
        && measures.frame_bytes <= caller.subject.definition.header.most_callee_frame_bytes.into()
        && site.depth + callee.facts.depth < limits::DEPTH
}
