//! The inliner on whole modules, against the interpreter.

#[path = "../machine/mod.rs"]
mod machine;
mod program;

use std::fmt::Write;

use lv_ir::text::parse_module;
use lv_ir::{Definition, Handle, Opcode};
use lv_opt::inline::{Fit, Inliner, Oracle};
use lv_opt::{Constants, Subject};
use lv_tier::Goal;

/// A host with no constant data and no profile, to which all functions are alike.
struct Lenient;

impl Constants for Lenient {}

impl Oracle for Lenient {
    fn fit(&self, _caller: Handle, _callee: Handle, _passes_vectors: bool) -> Fit {
        Fit { fits: true, is_by_attributes: true }
    }

    fn is_hot(&self, _call: Handle) -> Option<bool> {
        None
    }
}

fn inline(module: &[Definition], goal: Goal, threads: usize) -> Vec<Subject> {
    let subject = |definition: &Definition| Subject { definition: definition.clone(), ..Subject::default() };
    let (mut subjects, mut inliner) = (module.iter().map(subject).collect::<Vec<_>>(), Inliner::default());
    while inliner.wants_wave(goal) {
        inliner.wave(&mut subjects, goal, &Lenient, &Lenient, threads);
    }
    subjects
}

fn living(subjects: Vec<Subject>) -> Vec<Definition> {
    subjects.into_iter().filter(|subject| !subject.is_dead).map(|subject| subject.definition).collect()
}

fn inlined_calls(subjects: &[Subject]) -> usize {
    subjects.iter().map(|subject| subject.summary.inlined.len()).sum()
}

#[test]
fn a_module_does_what_it_did() {
    let (mut calls, mut dead) = (0, 0);
    for seed in 0..400 {
        let text = program::module(seed);
        let module = parse_module(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let subjects = inline(&module, [Goal::Fast, Goal::Release][seed as usize % 2], 1);
        calls += inlined_calls(&subjects);
        let after = living(subjects);
        dead += module.len() - after.len();
        after.iter().for_each(|it| assert_eq!(it.verify(), Ok(()), "seed {seed}\n{text}\n{it}"));
        for input in 0..6 {
            assert!(
                machine::refines(&module, &after, input, 60),
                "seed {seed}, input {input}\n{text}\n{}",
                after[0]
            );
        }
    }
    assert!(calls > 800 && dead > 130, "only {calls} calls were inlined, and {dead} functions died");
}

#[test]
fn debug_records_do_not_change_the_code() {
    for seed in 0..60 {
        let text = program::module(seed);
        let bare: Vec<_> = text.lines().filter(|line| !line.starts_with("debug ")).collect();
        let code = |text: &str| {
            let after = living(inline(&parse_module(text).unwrap(), Goal::Release, 1));
            after.into_iter().map(|definition| definition.function).collect::<Vec<_>>()
        };
        assert_eq!(code(&text), code(&bare.join("\n")), "seed {seed}");
    }
}

#[test]
fn the_number_of_threads_does_not_matter() {
    let mut text = String::new();
    for seed in 0..300 {
        let own = |text: String, f| text.replace(&format!("f{f}"), &format!("m{seed}_{f}"));
        text += &(0..6).fold(program::module(seed), own);
    }
    let module = parse_module(&text).unwrap();
    assert!(living(inline(&module, Goal::Release, 1)) == living(inline(&module, Goal::Release, 4)));
}

#[test]
fn a_chain_of_mandatory_calls_is_copied_once() {
    const LENGTH: usize = 5000;
    let mut text = String::new();
    for k in 0..LENGTH {
        let traits = if k == 0 { "exact" } else { "local, discardable, always_inline, uses 1" };
        _ = writeln!(text, "function f{k} [{traits}]; x: i32 = argument; f{}: ptr = foreign.function", k + 1);
        _ = writeln!(text, "entry: big: i1 = ult x, 9; branch big -> more, done(0)");
        _ = writeln!(text, "more: y: i32 = other.call x, f{}; jump -> done(y)", k + 1);
        _ = writeln!(text, "done(z: i32): exit.return z");
    }
    let subjects = inline(&parse_module(&text).unwrap(), Goal::Fast, 1);
    assert_eq!((inlined_calls(&subjects), subjects[0].summary.inlined.len()), (LENGTH - 1, LENGTH - 1));
    let [top] = &living(subjects)[..] else { panic!("a function of the chain is left") };
    assert_eq!(top.function.nodes.ids().filter(|&n| top.cold.origin(n).opcode == Opcode::Call).count(), 1);
}
