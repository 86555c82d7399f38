//! Lets the host ask the rules that only read a function.

use lv_ir::{Function, NodeId, Request, SlotId, Stages};

use crate::host::{Table, View};
use crate::records::Pointer;
use crate::state::Work;

impl<'a> Work<'a> {
    /// `function` without any table to write, for the rules that only read it.
    pub fn reading(function: &'a Function) -> Self {
        fn none<'a, K, T>() -> Table<'a, K, T> {
            Table::from(&mut [][..])
        }
        Work {
            request: Request::new(Stages::empty()),
            shape: function.shape(),
            round: 0,
            nodes: View::from(&function.nodes),
            operands: View::from(&function.operands),
            details: View::from(&function.details),
            blocks: View::from(&function.blocks),
            edges: View::from(&function.edges),
            incoming: View::from(&function.incoming),
            cells: none(),
            values: none(),
            inputs: none(),
            flow: none(),
            tree: none(),
            slots: none(),
            facts: none(),
            chains: none(),
            arrivals: none(),
            claims: none(),
            proposals: none(),
            lists: none(),
            links: none(),
            selects: none(),
            steps: none(),
            receipts: none(),
            uses: none(),
            first_accesses: none(),
            bounds: none(),
            pointers: none(),
            tally: none(),
        }
    }

    /// `function` with what the rules for accesses need to know of its pointers, which goes into `table`.
    pub fn with_pointers(function: &'a Function, table: &'a mut lv_ir::Table<NodeId, Pointer>) -> Self {
        table.provide(function.nodes.count());
        let pointers = Table::from(&mut table.as_mut_slice()[..function.nodes.len()]);
        let mut work = Work { pointers, ..Work::reading(function) };
        work.find_pointers();
        work
    }

    #[inline(never)]
    fn find_pointers(&mut self) {
        (0..self.shape.nodes).map(NodeId).for_each(|v| self.start_pointer(v));
        (0..self.shape.instructions).map(NodeId).for_each(|n| self.note_pointers(n));
        (self.first_row().0..self.shape.operands).map(SlotId).for_each(|slot| self.note_argument(slot));
    }
}
