//! The stages in which each instruction or edge is examined alone: a few sweeps and one submission.

use lv_ir::{Access, EdgeId, NodeId, Plan, Rewrite, Stages, Thread};

use super::batch::{Batch, Shader, shader};
use super::tables::{Per, TableId};
use crate::Result;

/// The verdict on an item that stays as it is.
const NO_VERDICT: u32 = u32::MAX;

const MATCHERS: [Shader; 7] = [
    shader!("combine_arithmetic"),
    shader!("combine_bitwise"),
    shader!("combine_shift"),
    shader!("combine_equality"),
    shader!("combine_order"),
    shader!("combine_selection"),
    shader!("reshape"),
];

impl Batch<'_, '_> {
    pub fn solve_locally(&mut self) -> Result<Vec<Plan>> {
        let (combines, threads) = (self.wants(Stages::COMBINE), self.wants(Stages::THREAD));
        self.job.stage(if combines {
            "combining"
        } else if threads {
            "threading"
        } else {
            "accesses"
        })?;
        self.fill(&[TableId::Verdicts, TableId::FirstAccesses], NO_VERDICT)?;
        if combines {
            self.fill(&[TableId::Uses], 0)?;
            self.sweep(shader!("combine_start"), Per::Node, 0)?;
            MATCHERS.into_iter().try_for_each(|matcher| self.sweep(matcher, Per::Instruction, 0))?;
        } else if threads {
            self.sweep(shader!("thread"), Per::Edge, 0)?;
        } else {
            self.sweep(shader!("pointers_start"), Per::Node, 0)?;
            self.sweep(shader!("pointers"), Per::Instruction, 0)?;
            self.sweep(shader!("accesses"), Per::Instruction, 0)?;
        }
        let span = self.table(TableId::Verdicts, 0);
        self.fetch(&[span])?;
        let mut verdicts = self.job.words(span)?.iter().copied();
        let mut next = |count: usize| -> Vec<_> {
            (0..).zip(verdicts.by_ref().take(count)).filter(|verdict| verdict.1 != NO_VERDICT).collect()
        };
        let plan = |counts: &super::layout::Counts| {
            let rewrite = |(n, rule)| Rewrite { node: NodeId(n), rule };
            let thread = |(e, onward)| Thread { edge: EdgeId(e), onward: EdgeId(onward) };
            let access = |(n, witness)| Access { node: NodeId(n), witness: NodeId(witness) };
            let (mut plan, found) = (Plan::default(), next(counts.get(Per::Instruction)).into_iter());
            if combines {
                plan.rewrites.extend(found.map(rewrite))
            } else {
                plan.accesses.extend(found.map(access))
            }
            plan.threads.extend(next(counts.get(Per::Edge)).into_iter().map(thread));
            plan
        };
        Ok(self.counts.iter().map(plan).collect())
    }
}
