//! A backend's answer for one function.

use crate::{
    Access, BlockEdit, Bound, EdgeEdit, FlowStep, NodeEdit, NodeId, Rewrite, Select, Thread, UseEdit,
};

/// What changes in one function. Each list has a fixed order, so equal answers are equal plans.
///
/// Wherever a plan names a value, it names one that it does not replace in turn, except by a constant.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    /// Instructions to erase, outside the blocks that never run.
    pub nodes: Vec<NodeEdit>,
    /// Single operands that become constants.
    pub uses: Vec<UseEdit>,
    /// Blocks that change.
    pub blocks: Vec<BlockEdit>,
    /// Edges that change.
    pub edges: Vec<EdgeEdit>,
    /// New rows, numbered on from the function's operands. Erased PHIs have `NONE` here.
    pub rows: Vec<NodeId>,
    /// Selects to create.
    pub selects: Vec<Select>,
    /// The ranges that the edits may rest on, by instruction.
    pub bounds: Vec<Bound>,
    /// How the blocks, edges, rows and selects came about.
    pub steps: Vec<FlowStep>,
    /// Rewrites by the table or, for selection, patterns. A plan with these has nothing else.
    pub rewrites: Vec<Rewrite>,
    /// Edges to thread. A plan with these has nothing else.
    pub threads: Vec<Thread>,
    /// Needless accesses. A plan with these has nothing else.
    pub accesses: Vec<Access>,
}

impl Plan {
    /// Empties the plan and keeps its memory.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.uses.clear();
        self.blocks.clear();
        self.edges.clear();
        self.rows.clear();
        self.selects.clear();
        self.bounds.clear();
        self.steps.clear();
        self.rewrites.clear();
        self.threads.clear();
        self.accesses.clear();
    }

    /// How many rewrites it makes: each instruction, operand and block that changes is one, and so is
    /// each edge that moves.
    pub fn rewrites(&self) -> usize {
        let moved = self.edges.iter().filter(|edit| edit.becomes.to.is_some()).count();
        self.nodes.len()
            + self.uses.len()
            + self.blocks.len()
            + moved
            + self.rewrites.len()
            + self.threads.len()
            + self.accesses.len()
    }

    /// Whether it changes a block or an edge.
    pub fn edits_flow(&self) -> bool {
        !(self.blocks.is_empty() && self.edges.is_empty())
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty() && self.uses.is_empty() && !self.edits_flow() && !self.creates()
    }

    /// Whether it names only reasons, from which `lv-opt` builds new code.
    pub fn creates(&self) -> bool {
        !(self.rewrites.is_empty() && self.threads.is_empty() && self.accesses.is_empty())
    }
}
