//! The stages in which each instruction or edge is examined alone: a few dispatches and one submission.

use lv_ir::{Access, EdgeId, NodeId, Plan, Request, Rewrite, Stages, Thread};

use super::batch::{Batch, Shader, shader};
use super::lists::Room;
use super::tables::{DERIVED, Per, RESHAPED_FLOW, RESHAPED_OPERATIONS, SUPPLIED, TableId, WRITES};
use crate::Result;

/// The verdict on an item that stays as it is.
const NO_VERDICT: u32 = u32::MAX;

/// The lists of combining: the groups of `lv-rewrites`, in their order, and then the forms.
pub const MATCHERS: [(u32, Shader); 10] = [
    (0, shader!("combine_arithmetic")),
    (1, shader!("combine_bitwise")),
    (2, shader!("combine_shift")),
    (3, shader!("combine_equality")),
    (4, shader!("combine_order")),
    (5, shader!("combine_address")),
    (6, shader!("combine_selection")),
    (7, shader!("combine_other")),
    (RESHAPED_FLOW, shader!("reshape_flow")),
    (RESHAPED_OPERATIONS, shader!("reshape_operation")),
];

/// The lists of selection: the groups that have patterns.
pub const SELECTORS: [(u32, Shader); 6] = [
    (0, shader!("select_arithmetic")),
    (1, shader!("select_bitwise")),
    (2, shader!("select_shift")),
    (3, shader!("select_equality")),
    (4, shader!("select_order")),
    (7, shader!("select_other")),
];

/// What the sweeps of `request` visit, if it asks for one of these stages.
pub fn swept(request: &Request) -> Option<&'static [Per]> {
    let stages: [(_, &[_]); 3] = [
        (Stages::SELECT | Stages::COMBINE, &[Per::Node]),
        (Stages::THREAD, &[Per::Edge]),
        (Stages::DSE, &[Per::Node, Per::Instruction]),
    ];
    stages.into_iter().find(|known| request.stages.intersects(known.0)).map(|known| known.1)
}

impl Batch<'_, '_> {
    pub fn solve_locally(&mut self) -> Result<Vec<Plan>> {
        let [selects, combines, threads] =
            [Stages::SELECT, Stages::COMBINE, Stages::THREAD].map(|stage| self.wants(stage));
        self.job.stage(if selects {
            "selection"
        } else if combines {
            "combining"
        } else if threads {
            "threading"
        } else {
            "accesses"
        })?;
        let [instructions, edges] = [Per::Instruction, Per::Edge].map(|per| self.layout.counts.get(per));
        let start = |batch: &mut Self, rooms: &[Room]| {
            batch.fill(&[TableId::Verdicts], NO_VERDICT)?;
            batch.start_lists(TableId::Examined, rooms, 0)
        };
        if selects {
            self.side_by_side(|batch| {
                batch.fill(&[TableId::Uses], 0)?;
                start(batch, &[Room::Items(instructions); MATCHERS.len()])
            })?;
            self.sweep(shader!("select_start"), Per::Node, 0)?;
            self.visit(&SELECTORS)?;
        } else if combines {
            self.side_by_side(|batch| {
                batch.fill(&[TableId::FirstAccesses], NodeId::NONE.0)?;
                batch.fill(&[TableId::Uses], 0)?;
                start(batch, &[Room::Items(instructions); MATCHERS.len() + 1])
            })?;
            self.sweep(shader!("combine_start"), Per::Node, 0)?;
            self.visit(&[(DERIVED, shader!("combine_bounds"))])?;
            self.visit(&MATCHERS)?;
        } else if threads {
            self.side_by_side(|batch| start(batch, &[Room::Items(edges)]))?;
            self.sweep(shader!("prune"), Per::Edge, 0)?;
            self.visit(&[(0, shader!("thread"))])?;
        } else {
            self.side_by_side(|batch| {
                batch.fill(&[TableId::Skips], 0)?;
                start(batch, &[Room::Items(instructions); 2])?;
                batch.sweep(shader!("pointers_start"), Per::Node, 0)
            })?;
            self.sweep(shader!("pointers"), Per::Instruction, 0)?;
            self.sweep(shader!("accesses_start"), Per::Instruction, 0)?;
            self.visit(&[(WRITES, shader!("writes"))])?;
            self.visit(&[(SUPPLIED, shader!("accesses"))])?;
        }
        let spans = [TableId::Verdicts, TableId::Skips].map(|table| self.table(table, 0));
        let finds_accesses = !(selects || combines || threads);
        self.fetch(&spans[..1 + usize::from(finds_accesses)])?;
        let skips = if finds_accesses { self.job.words(spans[1])?.to_vec() } else { Vec::new() };
        let (mut skips, mut verdicts) = (skips.as_slice(), self.job.words(spans[0])?.iter().copied());
        let mut next = |count: usize| -> Vec<_> {
            (0..).zip(verdicts.by_ref().take(count)).filter(|verdict| verdict.1 != NO_VERDICT).collect()
        };
        let plan = |counts: &super::counts::Counts| {
            let rewrite = |(n, rule)| Rewrite { node: NodeId(n), rule };
            let thread = |(e, onward)| Thread { edge: EdgeId(e), onward: EdgeId(onward) };
            let own = skips.split_off(..counts.get(Per::Instruction)).unwrap_or_default();
            let access =
                |(n, witness)| Access { node: NodeId(n), witness: NodeId(witness), skipped: own[n as usize] };
            let (mut plan, found) = (Plan::default(), next(counts.get(Per::Instruction)).into_iter());
            if selects || combines {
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
