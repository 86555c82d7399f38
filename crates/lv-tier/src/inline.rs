//! The inliner's policy.
//!
//! It works up the call graph one level at a time: it inlines into every function of the level, has those
//! that changed cleaned up in one batch, and then outlines each and infers its attributes. So a callee is
//! costed as it is after cleanup. Only finished functions are inlined, and recursion is never followed.

mod cost;
mod effects;
mod levels;
mod limits;
pub mod outline;

use std::collections::HashMap;

pub use effects::Effects;

use crate::Goal;
use cost::{CALL_SIZE, Estimator};
use levels::Levels;
use limits::Limits;
use outline::{Operand, Outline, Source};

/// A function of the [`Program`].
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Function(usize);

/// A call in the [`Program`]. It is valid until it is inlined or its function is cleaned.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Call(usize);

/// How often a call is thought to run.
#[repr(u8)]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heat {
    /// It never returns.
    Dying,
    /// Only after an error, or rarely by a hint or a profile.
    Cold,
    /// Nothing is known.
    Ordinary,
    /// It is in a loop.
    InLoop,
    /// Often, by a profile.
    Hot,
}

/// A direct call of a function that may be optimized.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Site {
    call: Call,
    callee: Function,
    heat: Heat,
    /// `always_inline`.
    is_mandatory: bool,
}
crate::assert_layout!(Site, 24, is_mandatory, 17);

/// What uses a function.
#[repr(u8)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Callers {
    /// Nothing in this module.
    None,
    /// One use, and no other module can name it.
    OneOfALocal,
    /// One use, and each other module that needs it has a copy.
    OneOfACopy,
    /// Anything else.
    Many,
}

/// A function's sizes and attributes.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Measures {
    instructions: u64,
    operands: u64,
    debug_records: u64,
    frame_bytes: u64,
    /// `-finline-max-stacksize`.
    most_callee_frame_bytes: u64,
    can_be_inlined: bool,
    can_be_annotated: bool,
    /// It has a call that fails the build unless it is folded.
    has_unfolded_call: bool,
    is_hinted: bool,
    is_for_size: bool,
    is_for_least_size: bool,
}
crate::assert_layout!(Measures, 48, is_for_least_size, 45);

impl Measures {
    /// Its memory, in instructions, whether or not they become code.
    fn bulk(&self) -> u64 {
        self.instructions + self.operands / 8
    }
}

/// The module, as the policy reads and edits it.
pub trait Program {
    /// The definitions that may be optimized.
    fn functions(&mut self) -> Vec<Function>;
    /// The function of each direct call of `function`.
    fn callers(&mut self, function: Function) -> &[Function];
    /// What uses `function` now.
    fn count_callers(&mut self, function: Function) -> Callers;
    /// The calls in `function`, in the order in which to inline them.
    fn calls(&mut self, function: Function) -> Vec<Site>;
    /// What is known of each argument.
    fn arguments(&mut self, call: Call) -> &[Operand];
    /// Measures a function.
    fn measure(&mut self, function: Function) -> Measures;
    /// Reads a function.
    fn outline(&mut self, function: Function) -> Outline;
    /// Inlines a call, unless that is not allowed.
    fn inline(&mut self, call: Call) -> bool;
    /// Erases a function if nothing, in any module, can need it.
    fn erase_if_unused(&mut self, function: Function) -> bool;
    /// Forgets the debug information on variables of the functions that were inlined into `function`.
    fn drop_inlined_variables(&mut self, function: Function);
    /// Optimizes `functions` in one batch. False means that the compilation has failed.
    fn clean(&mut self, functions: &[Function]) -> bool;
    /// Gives a function the attributes that follow from its `effects`.
    fn annotate(&mut self, function: Function, effects: &Effects);
}

/// A finished function that can be inlined.
struct Callee {
    measures: Measures,
    /// Its outline, and its size when nothing is known of the arguments. A hopeless one has none.
    body: Option<(Outline, i64)>,
    is_brief: bool,
    depth: u32,
}

/// A function of the current level, and what it may still gain.
struct Caller {
    function: Function,
    measures: Measures,
    bulk: u64,
    debug_records: u64,
    frame_bytes: u64,
    depth: u32,
}

struct Walk<'a, P> {
    program: &'a mut P,
    limits: &'static Limits,
    finished: HashMap<Function, Callee>,
    estimator: Estimator,
}

/// Inlines throughout `program`, as suits the `goal`.
pub fn run(program: &mut impl Program, goal: Goal) {
    let functions = program.functions();
    let index_of: HashMap<_, _> = functions.iter().copied().zip(0..).collect();
    let mut has_calls = vec![false; functions.len()];
    let mut callers_of = |&function: &Function| {
        let mut callers: Vec<usize> =
            program.callers(function).iter().filter_map(|f| index_of.get(f).copied()).collect();
        callers.sort_unstable();
        callers.dedup();
        callers.iter().for_each(|&caller| has_calls[caller] = true);
        callers
    };
    let Levels { levels, is_recursive } =
        Levels::new(&functions.iter().map(&mut callers_of).collect::<Vec<_>>());

    let limits = Limits::of(goal);
    let mut walk = Walk { program, limits, finished: HashMap::new(), estimator: Estimator::default() };
    for level in levels {
        let mut callers: Vec<_> = level.iter().map(|&f| walk.start(functions[f], is_recursive[f])).collect();
        let mut active: Vec<_> =
            callers.iter_mut().zip(&level).filter(|pair| has_calls[*pair.1]).map(|pair| pair.0).collect();
        for round in 1.. {
            active.retain_mut(|caller| walk.inline_into(caller));
            if active.is_empty() {
                break;
            }
            if !walk.program.clean(&active.iter().map(|caller| caller.function).collect::<Vec<_>>()) {
                return;
            }
            active.retain_mut(|caller| {
                caller.measures = walk.program.measure(caller.function);
                round < limits.rounds
                    || (caller.measures.has_unfolded_call && round < limits::UNFOLDED_ROUNDS)
            });
        }
        callers.into_iter().for_each(|caller| walk.finish(caller));
    }
}

impl<P: Program> Walk<'_, P> {
    fn start(&mut self, function: Function, is_recursive: bool) -> Caller {
        let measures = self.program.measure(function);
        Caller {
            function,
            measures,
            bulk: limits::BULK + measures.bulk(),
            debug_records: limits::DEBUG_RECORDS,
            frame_bytes: if is_recursive {
                self.limits.recursive_frame_bytes
            } else {
                self.limits.frame_bytes
            },
            depth: 0,
        }
    }

    /// Inlines the calls that pay, and says whether there were any.
    fn inline_into(&mut self, caller: &mut Caller) -> bool {
        let mut changed = false;
        for site in self.program.calls(caller.function) {
            if !self.pays(caller, site) || !self.program.inline(site.call) {
                continue;
            }
            changed = true;
            let Callee { measures, depth, .. } = &self.finished[&site.callee];
            caller.depth = caller.depth.max(depth + 1);
            caller.bulk = caller.bulk.saturating_sub(measures.bulk());
            caller.debug_records = caller.debug_records.saturating_sub(measures.debug_records);
            caller.frame_bytes = caller.frame_bytes.saturating_sub(measures.frame_bytes);
            // A dead body's calls would hide that its callees have one caller left.
            if self.program.erase_if_unused(site.callee) {
                self.finished.remove(&site.callee);
            }
        }
        changed
    }

    fn pays(&mut self, caller: &Caller, site: Site) -> bool {
        let Some(callee @ Callee { measures, body, depth, .. }) = self.finished.get(&site.callee) else {
            return false;
        };
        let Some((body, plain_size)) = body.as_ref().filter(|_| !site.is_mandatory) else {
            return site.is_mandatory;
        };
        let fits = measures.bulk() <= caller.bulk
            && measures.debug_records <= caller.debug_records
            && measures.frame_bytes <= caller.frame_bytes.min(caller.measures.most_callee_frame_bytes)
            && *depth < limits::DEPTH;
        if !fits {
            return false;
        }
        let callers = self.program.count_callers(site.callee);
        let arguments = self.program.arguments(site.call);
        // What is free in the end is not free to copy, and could double at each level.
        let allowed = self.limits.growth(&caller.measures, callee, site.heat, callers)
            + CALL_SIZE
            + arguments.len() as i64
            - measures.bulk() as i64 / 32;
        *plain_size <= allowed
            || (allowed >= 0
                && arguments.iter().any(|argument| argument.source != Source::Unknown)
                && self.estimator.size(body, arguments) <= allowed)
    }

    fn finish(&mut self, Caller { function, mut measures, depth, .. }: Caller) {
        if self.program.count_callers(function) == Callers::None {
            return;
        }
        let has_hope = measures.can_be_inlined && measures.instructions <= self.limits.hopeless;
        let annotates = measures.can_be_annotated && (has_hope || self.limits.annotates_all);
        let body = (has_hope || annotates).then(|| self.program.outline(function));
        if let Some(effects) = body.as_ref().filter(|_| annotates).and_then(effects::infer) {
            self.program.annotate(function, &effects);
        }
        if !measures.can_be_inlined {
            return;
        }
        // To refuse such a callee instead would let -g change the code.
        if measures.debug_records > limits::debug_records_of_callee(measures.instructions) {
            self.program.drop_inlined_variables(function);
            measures = self.program.measure(function);
        }
        let body = body.filter(|_| has_hope).map(|body| {
            let size = self.estimator.size(&body, &[]);
            (body, size)
        });
        let is_brief = body.as_ref().is_some_and(|(body, _)| body.is_brief());
        self.finished.insert(function, Callee { measures, body, is_brief, depth });
    }
}
