//! Straight-line programs, and the check that what the solver finds in one refines it.

use lv_cpu::Solver;
use lv_ir::{
    Builder, Checker, Definition, Detail, Fate, Node, NodeId, Op, Plan, Request, Stages, Traits, Type,
};

use crate::machine::arithmetic::ones;
use crate::machine::{assignments, run};

#[derive(Clone, Default)]
pub struct Program(Builder);

impl Program {
    /// An argument that takes each value of this range and poison, or a literal if it has one value.
    pub fn input(&mut self, width: u32, low: u64, high: u64) -> NodeId {
        self.0.input(Type(width), low, high)
    }

    pub fn undef(&mut self, width: u32) -> NodeId {
        self.0.add(Node::plain(Op::Undef, Type(width)), Detail::BLANK, &[])
    }

    pub fn width(&self, value: NodeId) -> u32 {
        self.0.node(value).ty.0
    }

    pub fn instruction(&mut self, op: Op, no_wrap: bool, width: u32, operands: &[NodeId]) -> NodeId {
        self.0.make(op, if no_wrap { Traits::NUW } else { Traits::empty() }, Type(width), operands)
    }

    pub fn binary(&mut self, op: Op, x: NodeId, y: NodeId) -> NodeId {
        self.instruction(op, false, if op.is_comparison() { 1 } else { self.width(x) }, &[x, y])
    }

    /// Asserts that each replacement that the solver finds refines its instruction, and counts them.
    pub fn assert_refined(mut self, solver: &mut Solver) -> usize {
        self.instruction(Op::Exit, false, 0, &[]);
        let (definition, mut plan) = (Definition::detached(self.0.finish()), Plan::default());
        let function = &definition.function;
        solver.solve(function, &Request::new(Stages::FOLD | Stages::GVN), &mut plan);
        // A merge is sound only with its flags intersected, which is the editor's work.
        let edits: Vec<_> = plan.nodes.iter().filter(|edit| edit.fate != Fate::Merged).collect();
        if edits.is_empty() {
            return 0;
        }
        Checker::default().check(function, &plan).expect("a plan that passes its check");
        let undefs =
            function.nodes.iter().find(|node| node.op == Op::Undef).map_or(0, |node| ones(node.ty.0));
        for arguments in assignments(function) {
            let runs: Vec<_> = (0..=undefs).map(|undef| run(&definition, &arguments, 64, undef)).collect();
            for edit in &edits {
                let allows = runs.iter().any(|run| {
                    let Some(values) = run else { return true };
                    let new =
                        if edit.fate == Fate::Constant { Some(edit.bits) } else { values[edit.with][0] };
                    values[edit.node][0].is_none_or(|old| new == Some(old))
                });
                assert!(allows, "{edit} is wrong for {arguments:?} in\n{function}");
            }
        }
        edits.len()
    }
}
