//! Takes functions through rounds of combining, and compares what they compute before and after.

use fastrand::Rng;
use lv_cpu::Solver;
use lv_ir::{Definition, Function, NodeId, Op, Plan, Rejection, Request, Rewrite, Stages, Type};
use lv_opt::{Editor, Reviser, Summary};

use crate::bounds::assert_within_bounds;
use crate::examples::notable;
use crate::run::{Machine, OBJECT, Value};
use crate::sketch::{listing, results};

#[derive(Default)]
pub struct Bench {
    solver: Solver,
    reviser: Reviser,
    editor: Editor,
}

impl Bench {
    /// What the matcher finds.
    pub fn solve(&mut self, function: &Function) -> Vec<Rewrite> {
        let mut plan = Plan::default();
        self.solver.solve(function, &Request::new(Stages::COMBINE), &mut plan);
        plan.rewrites
    }

    /// What the checker makes of `function`.
    pub fn rewrite(&mut self, function: &Function, rewrites: &[Rewrite]) -> Result<Function, Rejection> {
        let plan = Plan { rewrites: rewrites.to_vec(), ..Plan::default() };
        let mut definition = Definition::detached(function.clone());
        self.reviser.revise(&mut self.editor, &mut definition, &plan, &mut Summary::default())?;
        let new = definition.function;
        assert_eq!(new.validate(), Ok(()));
        let types = |f: &Function| results(f).iter().map(|&v| f.nodes[v].ty).collect::<Vec<_>>();
        assert_eq!(types(function), types(&new), "{}becomes\n{}", listing(function), listing(&new));
        Ok(new)
    }
}

fn arguments(random: &mut Rng, function: &Function, pointer_bits: u32) -> Vec<Value> {
    let mut seen: Vec<_> = function.details.iter().map(|detail| detail.low).collect();
    let mut arguments = vec![None; function.nodes.len()];
    for node in function.nodes.iter().filter(|node| node.op == Op::Argument) {
        let detail = function.details[node.detail];
        let bits = match node.ty {
            Type::POINTER if random.bool() => random.u64(OBJECT),
            Type::POINTER => notable(random, pointer_bits, &seen),
            ty => notable(random, ty.0, &seen).clamp(detail.low, detail.high),
        };
        seen.push(bits);
        arguments[node.key as usize] = (random.u32(..16) != 0).then_some(bits.into());
    }
    arguments
}

/// Asserts that `new` refines the sketched function `old`, and counts the runs in which `old` gave a value.
pub fn assert_refines(random: &mut Rng, old: &Function, new: &Function, pointer_bits: u32) -> usize {
    let mut compared = 0;
    for _ in 0..8 {
        let arguments = &arguments(random, old, pointer_bits);
        let run = |function: &Function, undef| Machine { pointer_bits, arguments, undef }.run(function).ok();
        let Some(before) = run(old, 0) else { continue };
        assert_within_bounds(old, &before);
        let after = run(new, 0);
        let refines = |(&v, &w): (&NodeId, &NodeId)| {
            let Some(after) = &after else { return false };
            // An undef may have been just what the result is.
            let otherwise = || after[w].and_then(|bits| run(old, bits)?[v]);
            before[v].is_none() || before[v] == after[w] || after[w].is_some() && otherwise() == after[w]
        };
        let is_right = results(old).iter().zip(results(new)).all(refines);
        assert!(is_right, "for {arguments:x?},\n{}is not refined by\n{}", listing(old), listing(new));
        compared += usize::from(before[results(old)[0]].is_some());
    }
    compared
}
