//! Takes functions through rounds of combining, and compares what they compute before and after.

use fastrand::Rng;
use lv_cpu::Solver;
use lv_ir::{BlockId, Definition, NodeId, Op, Plan, Rejection, Request, Rewrite, Stages, Type};
use lv_opt::{Editor, Reviser, Summary};

use crate::bounds::assert_within_bounds;
use crate::examples::notable;
use crate::machine::{Bits, OBJECT, run};

/// What the terminator of a function of one block uses.
pub fn results(definition: &Definition) -> &[NodeId] {
    definition.function.operands_of(definition.function.terminator_of(BlockId::ENTRY))
}

#[derive(Default)]
pub struct Bench {
    solver: Solver,
    reviser: Reviser,
    editor: Editor,
}

impl Bench {
    /// What the matcher finds.
    pub fn solve(&mut self, definition: &Definition) -> Vec<Rewrite> {
        let mut plan = Plan::default();
        self.solver.solve(&definition.function, &Request::new(Stages::COMBINE), &mut plan);
        plan.rewrites
    }

    /// What the checker and the editor make of `old`.
    pub fn rewrite(&mut self, old: &Definition, rewrites: &[Rewrite]) -> Result<Definition, Rejection> {
        let (plan, mut new) = (Plan { rewrites: rewrites.to_vec(), ..Plan::default() }, old.clone());
        self.reviser.revise(&mut self.editor, &mut new, &plan, &mut Summary::default())?;
        assert_eq!(new.function.validate(), Ok(()));
        let types =
            |it: &Definition| results(it).iter().map(|&v| it.function.nodes[v].ty).collect::<Vec<_>>();
        assert_eq!(types(old), types(&new), "{old}becomes\n{new}");
        Ok(new)
    }
}

fn arguments(random: &mut Rng, Definition { function, .. }: &Definition, pointer_bits: u32) -> Vec<Bits> {
    let mut seen: Vec<_> = function.details.iter().map(|detail| detail.low).collect();
    let mut arguments = Vec::new();
    for node in function.nodes.iter().filter(|node| node.op == Op::Argument) {
        let detail = function.details[node.detail];
        let bits = match node.ty {
            Type::POINTER if random.bool() => random.u64(OBJECT),
            Type::POINTER => notable(random, pointer_bits, &seen),
            ty => notable(random, ty.0, &seen).clamp(detail.low, detail.high),
        };
        seen.push(bits);
        arguments.push((random.u32(..16) != 0).then_some(bits));
    }
    arguments
}

/// Asserts that `new` refines `old`, which has one block, and counts the runs in which `old` gave a value.
pub fn assert_refines(random: &mut Rng, old: &Definition, new: &Definition, pointer_bits: u32) -> usize {
    let mut compared = 0;
    for _ in 0..8 {
        let arguments = &arguments(random, old, pointer_bits);
        let run = |definition, undef| run(definition, arguments, pointer_bits, undef);
        let Some(before) = run(old, 0) else { continue };
        assert_within_bounds(&old.function, &before);
        let after = run(new, 0);
        let refines = |(&v, &w): (&NodeId, &NodeId)| {
            let Some(after) = &after else { return false };
            // An undef may have been just what the result is.
            let otherwise = || {
                after[w][0].and_then(|bits| run(old, bits)).is_some_and(|again| again[v][0] == after[w][0])
            };
            before[v].iter().zip(after[w]).all(|(&old, new)| old.is_none() || old == new) || otherwise()
        };
        let is_right = results(old).iter().zip(results(new)).all(refines);
        assert!(is_right, "for {arguments:x?},\n{old}is not refined by\n{new}");
        compared += usize::from(before[results(old)[0]][0].is_some());
    }
    compared
}
