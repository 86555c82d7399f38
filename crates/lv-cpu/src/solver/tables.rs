//! The memory behind a [`Work`].

use bytemuck::Zeroable;
use lv_ir::{FlowStep, Function, NodeId, Request, Select};
use lv_rules::Work;
use lv_rules::cleanup::LISTS;
use lv_rules::host::Table;
use lv_rules::pointers::Pointer;
use lv_rules::records::{Arrivals, Chain, Claims, Link, Proposal, Receipt};
use lv_rules::state::{Cell, Dominance, Fact, Flow, Tally, Value};

/// Tables that only grow. What an earlier function left in them is overwritten before it is read.
#[derive(Default)]
pub struct Tables {
    cells: Vec<Cell>,
    values: Vec<Value>,
    inputs: Vec<NodeId>,
    flow: Vec<Flow>,
    tree: Vec<Dominance>,
    slots: Vec<NodeId>,
    facts: Vec<Fact>,
    chains: Vec<Chain>,
    arrivals: Vec<Arrivals>,
    claims: Vec<Claims>,
    proposals: Vec<Proposal>,
    lists: [Vec<u32>; LISTS as usize],
    receipts: Vec<Receipt>,
    links: Vec<Link>,
    selects: Vec<Select>,
    steps: Vec<FlowStep>,
    uses: Vec<u32>,
    first_accesses: Vec<NodeId>,
    pointers: lv_ir::Table<NodeId, Pointer>,
    tally: Vec<Tally>,
}

fn lend<K, T: Zeroable>(table: &mut Vec<T>, len: u32) -> Table<'_, K, T> {
    let len = len as usize;
    if table.len() < len {
        // Zeroed memory comes untouched from the system, so the part that stays unused costs nothing.
        *table = bytemuck::zeroed_vec(len.max(table.len() * 2));
    }
    Table::from(&mut table[..len])
}

impl Tables {
    /// With only the tables that combining needs.
    pub fn lend_for_combining<'a>(&'a mut self, function: &'a Function) -> Work<'a> {
        let nodes = function.nodes.count();
        let (uses, first_accesses) = (lend(&mut self.uses, nodes), lend(&mut self.first_accesses, nodes));
        Work { uses, first_accesses, ..Work::reading(function) }
    }

    /// With only the table of pointers, which is filled.
    pub fn lend_pointers<'a>(&'a mut self, function: &'a Function) -> Work<'a> {
        Work::with_pointers(function, &mut self.pointers)
    }

    pub fn lend<'a>(&'a mut self, function: &'a Function, request: Request) -> Work<'a> {
        let shape = function.shape();
        let mut work = Work {
            request,
            cells: lend(&mut self.cells, shape.nodes),
            values: lend(&mut self.values, shape.nodes + shape.selects),
            inputs: lend(&mut self.inputs, shape.operands + shape.rows),
            flow: lend(&mut self.flow, shape.blocks),
            tree: lend(&mut self.tree, shape.blocks),
            slots: lend(&mut self.slots, shape.slots),
            facts: lend(&mut self.facts, shape.facts),
            chains: lend(&mut self.chains, shape.blocks),
            arrivals: lend(&mut self.arrivals, shape.blocks),
            claims: lend(&mut self.claims, shape.blocks),
            proposals: lend(&mut self.proposals, shape.edges + shape.blocks),
            lists: Table::from(&mut self.lists[..]),
            receipts: lend(&mut self.receipts, shape.steps),
            links: lend(&mut self.links, shape.edges),
            selects: lend(&mut self.selects, shape.selects),
            steps: lend(&mut self.steps, shape.steps),
            tally: lend(&mut self.tally, 1),
            ..Work::reading(function)
        };
        work.inputs.0[..function.operands.len()].copy_from_slice(&function.operands);
        work.tally[0] = Tally::zeroed();
        work
    }
}
