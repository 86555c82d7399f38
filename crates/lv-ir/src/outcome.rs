//! A function as a plan leaves it: the plan's sparse lists, spread out for look-up.

use std::iter;

use crate::{
    BlockEdit, BlockId, BlockTraits, Edge, EdgeId, Fate, Function, Id, NodeEdit, NodeId, Place, Plan,
    Rejection, Table, Word, rejection::require,
};

/// In place of the index of an edit.
const UNEDITED: u32 = u32::MAX;

/// A value after the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A node of the function.
    Node(NodeId),
    /// A new constant, with the type of the instruction that it replaces.
    Constant {
        /// That instruction.
        like: NodeId,
        /// The value.
        bits: Word,
    },
    /// One of the plan's selects.
    Select(u32),
}

/// Where a block's instructions go.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seat {
    pub edit: BlockEdit,
    pub head: BlockId,
    /// Its position in its chain.
    pub rank: u32,
    pub hoisted: bool,
    first_in: EdgeId,
}

/// The tables behind an [`Outcome`].
#[derive(Debug, Default)]
pub(crate) struct Tables {
    edit_of: Table<NodeId, u32>,
    seats: Table<BlockId, Seat>,
    edges: Table<EdgeId, Edge>,
    next_in: Table<EdgeId, EdgeId>,
}

fn ascending(indices: impl Iterator<Item = impl Id>, end: usize) -> bool {
    let mut least = 0;
    indices.map(Id::number).chain([end as u32]).all(|index| {
        let in_order = least <= u64::from(index);
        least = u64::from(index) + 1;
        in_order
    })
}

impl Tables {
    /// Spreads `plan` out, refusing it if an index is out of range or its chains are not chains.
    pub fn fill(&mut self, function: &Function, plan: &Plan) -> Result<(), Rejection> {
        let (instructions, blocks) = (function.instructions() as usize, function.blocks.len());
        let in_range = ascending(plan.nodes.iter().map(|edit| edit.node), instructions)
            && ascending(plan.uses.iter().map(|edit| edit.slot), function.operands.len())
            && ascending(plan.blocks.iter().map(|edit| edit.block), blocks)
            && ascending(plan.edges.iter().map(|edit| edit.edge), function.edges.len())
            && ascending(plan.bounds.iter().map(|bound| bound.node), instructions);
        require(in_range, Rejection::OutOfRange)?;

        self.edit_of.reset(instructions as u32, UNEDITED);
        for (index, edit) in plan.nodes.iter().enumerate() {
            self.edit_of[edit.node] = index as u32;
        }
        self.seat_blocks(function, plan)?;

        self.edges.clone_from(&function.edges);
        for edit in &plan.edges {
            self.edges[edit.edge] = edit.becomes;
        }
        self.next_in.clear();
        for (e, edge) in self.edges.ids().zip(self.edges.iter()) {
            let mut next = EdgeId::NONE;
            if edge.to.is_some() {
                require(self.seats.has(edge.from.max(edge.to)), Rejection::OutOfRange)?;
                next = std::mem::replace(&mut self.seats[edge.to].first_in, e);
            }
            self.next_in.push(next);
        }
        Ok(())
    }

    fn seat_blocks(&mut self, function: &Function, plan: &Plan) -> Result<(), Rejection> {
        self.seats.clear();
        self.seats.extend(function.blocks.iter().zip(function.blocks.ids()).map(|(block, b)| {
            let edit = BlockEdit {
                block: b,
                place: Place::Stays,
                next: BlockId::NONE,
                hoisted_to: BlockId::NONE,
                exit: b,
                op: function.nodes[block.terminator].op,
                condition: NodeId::NONE,
                taken: EdgeId::NONE,
                loop_id: if block.traits.contains(BlockTraits::LOOP_ID) { b } else { BlockId::NONE },
            };
            Seat { edit, head: b, rank: 0, hoisted: false, first_in: EdgeId::NONE }
        }));
        let blocks = self.seats.end();
        let mut unseated = 0;
        for edit in &plan.blocks {
            let in_range = edit.exit < blocks && (edit.loop_id.is_none() || edit.loop_id < blocks);
            require(in_range, Rejection::OutOfRange)?;
            self.seats[edit.block].edit = *edit;
            unseated += u32::from(edit.place == Place::Joined);
        }
        for head in plan.blocks.iter().filter(|edit| edit.place != Place::Joined) {
            let (mut next, mut rank, mut hoisted_to) = (head.next, 1, BlockId::NONE);
            while next.is_some() {
                let seat = self.seats.get_mut(next.0 as usize).ok_or(Rejection::OutOfRange)?;
                require(seat.edit.place == Place::Joined && seat.rank == 0, Rejection::BrokenChain(next))?;
                if hoisted_to.is_none() {
                    hoisted_to = seat.edit.hoisted_to;
                }
                (seat.head, seat.rank, seat.hoisted) = (head.block, rank, hoisted_to.is_some());
                if hoisted_to == next {
                    hoisted_to = BlockId::NONE;
                }
                (next, rank, unseated) = (seat.edit.next, rank + 1, unseated - 1);
            }
            require(self.seats[head.exit].head == head.block, Rejection::BrokenChain(head.block))?;
        }
        require(
            unseated == 0 && self.seats[BlockId::ENTRY].edit.place == Place::Stays,
            Rejection::BrokenChain(BlockId::ENTRY),
        )
    }
}

/// A function together with a plan for it.
#[derive(Clone, Copy)]
pub struct Outcome<'a> {
    /// The function before the plan.
    pub function: &'a Function,
    /// The plan.
    pub plan: &'a Plan,
    pub(crate) tables: &'a Tables,
}

impl<'a> Outcome<'a> {
    /// What the plan says about the node or select `v`.
    #[inline]
    pub fn edit(&self, v: NodeId) -> Option<&'a NodeEdit> {
        self.plan.nodes.get(*self.tables.edit_of.get(v.0 as usize)? as usize)
    }

    /// The fate of node `n`.
    #[inline]
    pub fn fate(&self, n: NodeId) -> Fate {
        self.edit(n).map_or(Fate::Keep, |edit| edit.fate)
    }

    /// Whether the plan leaves instruction `n` in place.
    #[inline]
    pub fn is_untouched(&self, n: NodeId) -> bool {
        self.tables.edit_of[n] == UNEDITED
    }

    /// What stands for `v`, which is a node or a select.
    #[inline]
    pub fn operand(&self, v: NodeId) -> Operand {
        let v = match self.edit(v) {
            Some(edit) if edit.fate == Fate::Constant => {
                return Operand::Constant { like: v, bits: edit.bits };
            }
            Some(edit) if edit.fate != Fate::Dead => edit.with,
            _ => v,
        };
        v.0.checked_sub(self.function.nodes.len() as u32).map_or(Operand::Node(v), Operand::Select)
    }

    #[inline]
    pub(crate) fn seat(&self, b: BlockId) -> &'a Seat {
        &self.tables.seats[b]
    }

    /// What becomes of block `b`, also if that is nothing.
    #[inline]
    pub fn block(&self, b: BlockId) -> &'a BlockEdit {
        &self.seat(b).edit
    }

    /// The block that takes in the instructions of block `b`: itself, unless it is joined.
    #[inline]
    pub fn head(&self, b: BlockId) -> BlockId {
        self.seat(b).head
    }

    /// Whether the instructions of block `b` that the plan doesn't erase are still there afterwards.
    #[inline]
    pub fn survives(&self, b: BlockId) -> bool {
        self.block(self.head(b)).place == Place::Stays
    }

    /// Whether the plan makes a new jump or switch in place of the terminator of `exit`.
    #[inline]
    pub fn has_new_terminator(&self, exit: BlockId) -> bool {
        let edit = self.block(exit);
        edit.op != self.function.terminator_of(exit).op || edit.condition.is_some()
    }

    /// Whether the instructions of block `b` come to run on paths that did not run them.
    #[inline]
    pub fn is_hoisted(&self, b: BlockId) -> bool {
        self.seat(b).hoisted
    }

    /// The edges afterwards. Those that are gone lead to `NONE`.
    #[inline]
    pub fn edges(&self) -> &'a Table<EdgeId, Edge> {
        &self.tables.edges
    }

    /// The edges into block `b` afterwards, from the last.
    #[inline]
    pub fn incoming(&self, b: BlockId) -> impl Iterator<Item = &'a Edge> + use<'a> {
        let tables = self.tables;
        let mut next = self.seat(b).first_in;
        iter::from_fn(move || {
            let edge = tables.edges.get(next.0 as usize)?;
            next = tables.next_in[next];
            Some(edge)
        })
    }

    /// The value that `edge` passes in `column`; `NONE` if it has no such column.
    #[inline]
    pub fn argument(&self, edge: &Edge, column: u32) -> NodeId {
        let slot = edge.row.0 as usize + column as usize;
        let in_plan = || self.plan.rows.get(slot - self.function.operands.len());
        self.function.operands.get(slot).or_else(in_plan).copied().unwrap_or(NodeId::NONE)
    }
}
