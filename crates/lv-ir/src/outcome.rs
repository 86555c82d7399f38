//! A function as a plan leaves it: the plan's sparse lists, spread out for look-up.

use std::iter;

use crate::check::{Rejection, require};
use crate::records::{BlockEdit, Edge, NONE, Word, block_traits, fate, place};
use crate::{Function, Plan};

/// A value after the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A node of the function.
    Node(u32),
    /// A new constant, with the type of the instruction that it replaces.
    Constant {
        /// That instruction.
        like: u32,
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
    pub head: u32,
    /// Its position in its chain.
    pub rank: u32,
    pub hoisted: bool,
    first_in: u32,
}

/// The tables behind an [`Outcome`].
#[derive(Debug, Default)]
pub(crate) struct Tables {
    edit_of: Vec<u32>,
    seats: Vec<Seat>,
    edges: Vec<Edge>,
    next_in: Vec<u32>,
}

fn ascending(indices: impl Iterator<Item = u32>, end: usize) -> bool {
    let mut least = 0;
    indices.chain([end as u32]).all(|index| {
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
            && ascending(plan.edges.iter().map(|edit| edit.edge), function.edges.len());
        require(in_range, Rejection::OutOfRange)?;

        self.edit_of.clear();
        self.edit_of.resize(instructions, NONE);
        for (index, edit) in plan.nodes.iter().enumerate() {
            self.edit_of[edit.node as usize] = index as u32;
        }
        self.seat_blocks(function, plan)?;

        self.edges.clone_from(&function.edges);
        for edit in &plan.edges {
            self.edges[edit.edge as usize] = edit.becomes;
        }
        self.next_in.clear();
        for (index, edge) in self.edges.iter().enumerate() {
            let mut next = NONE;
            if edge.to != NONE {
                require((edge.from.max(edge.to) as usize) < blocks, Rejection::OutOfRange)?;
                next = std::mem::replace(&mut self.seats[edge.to as usize].first_in, index as u32);
            }
            self.next_in.push(next);
        }
        Ok(())
    }

    fn seat_blocks(&mut self, function: &Function, plan: &Plan) -> Result<(), Rejection> {
        self.seats.clear();
        self.seats.extend(function.blocks.iter().zip(0..).map(|(block, b)| {
            let edit = BlockEdit {
                block: b,
                place: place::STAYS,
                next: NONE,
                hoisted_to: NONE,
                exit: b,
                op: function.nodes[block.terminator as usize].op,
                condition: NONE,
                loop_id: if block.traits & block_traits::LOOP_ID == 0 { NONE } else { b },
            };
            Seat { edit, head: b, rank: 0, hoisted: false, first_in: NONE }
        }));
        let blocks = self.seats.len() as u32;
        let mut unseated = 0;
        for edit in &plan.blocks {
            let in_range = edit.exit < blocks && (edit.loop_id == NONE || edit.loop_id < blocks);
            require(in_range && edit.place <= place::UNREACHED, Rejection::OutOfRange)?;
            self.seats[edit.block as usize].edit = *edit;
            unseated += u32::from(edit.place == place::JOINED);
        }
        for head in plan.blocks.iter().filter(|edit| edit.place != place::JOINED) {
            let (mut next, mut rank, mut hoisted_to) = (head.next, 1, NONE);
            while next != NONE {
                let seat = self.seats.get_mut(next as usize).ok_or(Rejection::OutOfRange)?;
                require(seat.edit.place == place::JOINED && seat.rank == 0, Rejection::BrokenChain(next))?;
                if hoisted_to == NONE {
                    hoisted_to = seat.edit.hoisted_to;
                }
                (seat.head, seat.rank, seat.hoisted) = (head.block, rank, hoisted_to != NONE);
                if hoisted_to == next {
                    hoisted_to = NONE;
                }
                (next, rank, unseated) = (seat.edit.next, rank + 1, unseated - 1);
            }
            require(self.seats[head.exit as usize].head == head.block, Rejection::BrokenChain(head.block))?;
        }
        require(unseated == 0 && self.seats[0].edit.place == place::STAYS, Rejection::BrokenChain(0))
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
    /// The fate of node `n`, from [`fate`].
    #[inline]
    pub fn fate(&self, n: u32) -> u32 {
        let edit = self.tables.edit_of.get(n as usize).and_then(|&index| self.plan.nodes.get(index as usize));
        edit.map_or(fate::KEEP, |edit| edit.fate)
    }

    /// Whether the plan leaves instruction `n` in place.
    #[inline]
    pub fn is_untouched(&self, n: u32) -> bool {
        self.tables.edit_of[n as usize] == NONE
    }

    /// What stands for `v`, which is a node or a select.
    #[inline]
    pub fn operand(&self, v: u32) -> Operand {
        let edit = self.tables.edit_of.get(v as usize).and_then(|&index| self.plan.nodes.get(index as usize));
        let v = match edit {
            Some(edit) if edit.fate == fate::CONSTANT => {
                return Operand::Constant { like: v, bits: edit.with };
            }
            Some(edit) if edit.fate != fate::DEAD => edit.with as u32,
            _ => v,
        };
        v.checked_sub(self.function.nodes.len() as u32).map_or(Operand::Node(v), Operand::Select)
    }

    #[inline]
    pub(crate) fn seat(&self, b: u32) -> &'a Seat {
        &self.tables.seats[b as usize]
    }

    /// What becomes of block `b`, also if that is nothing.
    #[inline]
    pub fn block(&self, b: u32) -> &'a BlockEdit {
        &self.seat(b).edit
    }

    /// The block that takes in the instructions of block `b`: itself, unless it is joined.
    #[inline]
    pub fn head(&self, b: u32) -> u32 {
        self.seat(b).head
    }

    /// Whether the instructions of block `b` that the plan doesn't erase are still there afterwards.
    #[inline]
    pub fn survives(&self, b: u32) -> bool {
        self.block(self.head(b)).place == place::STAYS
    }

    /// Whether the instructions of block `b` come to run on paths that did not run them.
    #[inline]
    pub fn is_hoisted(&self, b: u32) -> bool {
        self.seat(b).hoisted
    }

    /// The edges afterwards. Those that are gone lead to [`NONE`].
    #[inline]
    pub fn edges(&self) -> &'a [Edge] {
        &self.tables.edges
    }

    /// The edges into block `b` afterwards, from the last.
    #[inline]
    pub fn incoming(&self, b: u32) -> impl Iterator<Item = &'a Edge> + use<'a> {
        let tables = self.tables;
        let mut next = self.seat(b).first_in as usize;
        iter::from_fn(move || {
            let edge = tables.edges.get(next)?;
            next = tables.next_in[next] as usize;
            Some(edge)
        })
    }

    /// The value that `edge` passes in `column`; [`NONE`] if it has no such column.
    #[inline]
    pub fn argument(&self, edge: &Edge, column: u32) -> u32 {
        let slot = edge.row as usize + column as usize;
        let in_plan = || self.plan.rows.get(slot - self.function.operands.len());
        self.function.operands.get(slot).or_else(in_plan).copied().unwrap_or(NONE)
    }
}
