//! What the host and the solver's shaders agree on. The build script reads this file too, and makes GLSL of it.
//!
//! A table is one run of a heap, in which each function of a batch has a part. A function's entry in the
//! directory, at the start of the input heap, says where.

/// The buffers that every solver kernel binds, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heap {
    Input,
    Value,
    State,
    Scratch,
}

/// When a table is in use. Within a heap, tables of different phases share their memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Always,
    Constants,
    Numbering,
    Leaders,
    Edits,
    Local,
    Queues,
    Graph,
    Lists,
    Plans,
}

/// What a table's size follows.
#[derive(Clone, Copy)]
pub enum Per {
    Function,
    Instruction,
    Node,
    Operand,
    Detail,
    Block,
    Edge,
    Slot,
    Fact,
    Select,
    RowWord,
    Step,
    /// A part of a function with up to `SHARE_ITEMS` instructions and edges.
    Share,
    PhiArgument,
}

pub const COUNTS: usize = Per::PhiArgument as usize + 1;

#[derive(Clone, Copy)]
pub struct Table {
    /// Its field in `lv_rules::Work`, whose records it then holds. Other tables hold words.
    #[allow(dead_code, reason = "the build script uses it")]
    pub name: &'static str,
    pub heap: Heap,
    pub phase: Phase,
    /// The sum that gives a function's number of records.
    pub records: &'static [(usize, Per)],
}

macro_rules! tables {
    ($($id:ident $name:literal: $heap:ident, $phase:ident, [$($factor:literal $per:ident),+];)*) => {
        /// Names a table: its index in [`TABLES`].
        #[derive(Clone, Copy)]
        #[allow(dead_code, reason = "only shaders touch most tables")]
        pub enum TableId { $($id),* }

        pub const TABLES: [Table; [$($name),*].len()] = [$(
            Table { name: $name, heap: Heap::$heap, phase: Phase::$phase, records: &[$(($factor, Per::$per)),+] }
        ),*];
    };
}

// The largest heap limits the size of a function, so the tables are spread evenly.
tables! {
    Nodes "nodes": Input, Always, [1 Node];
    Operands "operands": Input, Always, [1 Operand];
    Details "details": Input, Always, [1 Detail];
    Blocks "blocks": Input, Always, [1 Block];
    Edges "edges": Input, Always, [1 Edge];
    Incoming "incoming": Input, Always, [1 Edge];

    Values "values": Value, Always, [1 Node, 1 Select];
    Links "links": Value, Edits, [1 Edge];
    Steps "steps": Value, Edits, [1 Step];

    Watchers "watchers": State, Constants, [1 Instruction, 1 Block];
    Watches "watches": State, Constants, [6 Instruction, 2 PhiArgument];
    PhiWatches "phi_watches": State, Constants, [1 Function];
    Waiting "waiting": State, Constants, [1 Instruction];
    Running "running": State, Constants, [1 Block];
    Lowered "lowered": State, Constants, [1 Instruction];
    Slots "slots": State, Numbering, [1 Slot];
    Facts "facts": State, Numbering, [1 Fact];
    FactsFrom "facts_from": State, Numbering, [1 Block, 1 Instruction];
    Followed "followed": State, Numbering, [1 Block];
    MemberOffsets "member_offsets": State, Leaders, [1 Instruction];
    Members "members": State, Leaders, [3 Instruction];
    SortKeys "sort_keys": State, Leaders, [1 Instruction];
    SortValues "sort_values": State, Leaders, [1 Instruction];
    LeaderDistances "leader_distances": State, Leaders, [1 Instruction];
    Cursors "cursors": State, Edits, [1 Instruction];
    Chains "chains": State, Edits, [1 Block];
    Arrivals "arrivals": State, Edits, [1 Block];
    Claims "claims": State, Edits, [1 Block];
    Receipts "receipts": State, Edits, [1 Step];
    Selects "selects": State, Edits, [1 Select];
    Uses "uses": State, Local, [1 Node];
    FirstAccesses "first_accesses": State, Local, [1 Node];
    Bounds "bounds": State, Local, [1 Node];
    Pointers "pointers": State, Local, [1 Node];
    Verdicts "verdicts": State, Local, [1 Instruction, 1 Edge];
    Skips "skips": State, Local, [1 Instruction];
    Flow "flow": State, Always, [1 Block];
    Tree "tree": State, Always, [1 Block];
    Tally "tally": State, Always, [1 Function];
    Cells "cells": State, Always, [1 Node];

    Inputs "inputs": Scratch, Always, [1 Operand, 1 RowWord];
    // Two words for each item that can wait at once. Constants need the most: an instruction and the two
    // walks of its watchers, and the two walks of its target's PHIs for each edge. Then as much again, since a
    // ring's size is a power of two.
    Rings "rings": Scratch, Queues, [12 Instruction, 8 Edge];
    Candidates "candidates": Scratch, Queues, [2 Instruction];
    // A write is an item twice.
    Schedule "schedule": Scratch, Numbering, [5 Block, 10 Instruction];
    // Two words for each item. Cleanup needs the most; see `stages.rs`.
    Lists "lists": Scratch, Lists, [4 Instruction, 4 Select, 6 Edge, 12 Block];
    Proposals "proposals": Scratch, Lists, [1 Edge, 1 Block];
    Examined "examined": Scratch, Local, [22 Instruction, 2 Edge];
    Edited "edited": Scratch, Plans, [2 Instruction];
    GraphFirstEdge "graph_first_edge": Scratch, Graph, [1 Block];
    GraphTargets "graph_targets": Scratch, Graph, [1 Edge];
    GraphRoots "graph_roots": Scratch, Graph, [1 Block];
    GraphTree "graph_tree": Scratch, Graph, [3 Block];
    PlanOffsets "plan_offsets": Scratch, Plans, [5 Function, 3 Instruction, 1 Block, 1 Edge];
    // The last of its heap, so that `Layout` can cut it short.
    Plans "plans": Scratch, Plans, [
        9 Function, 14 Instruction, 2 Operand, 9 Block, 5 Edge, 1 RowWord, 6 Select, 8 Step
    ];
}

/// The words of a directory entry between the tables' bases and the function's shape.
pub const PLACE_WORDS: [&str; 5] = ["first_block", "first_edge", "queue", "ring", "ring_items"];

macro_rules! shared_numbers {
    ($($(#[$doc:meta])* $name:ident = $value:literal;)*) => {
        $($(#[$doc])* #[allow(dead_code, reason = "only shaders use some")] pub const $name: u32 = $value;)*

        #[allow(dead_code, reason = "the build script uses it")]
        pub const SHARED_NUMBERS: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}

shared_numbers! {
    /// Set if the driver ended a shader's loops early. The control words start the scratch heap.
    CONTROL_OVERRUN = 0;
    /// The last beat after which some queue still held items.
    CONTROL_UNFINISHED = 1;
    /// The latch of a speculating job. Once it is set, the solver's kernels do nothing.
    CONTROL_ABANDONED = 2;
    /// The steps of all worklists' workgroups, and the items that invocations have taken from lists and worklists.
    CONTROL_STEPS = 3;
    CONTROL_BUSY_STEPS = 4;
    /// Two words: the longest chain of barriers in worklists that ends in an even beat, and in an odd one.
    CONTROL_CHAINS = 5;
    /// The ticket before which the next round ends, and how many of its workgroups have left.
    CONTROL_ROUND_END = 7;
    CONTROL_ROUND_LEFT = 8;
    /// The workgroups of the even beats of a shared queue, and of the odd ones.
    CONTROL_GRIDS = 9;
    GRID_WORDS = 3;
    /// The words of the table of plans.
    CONTROL_PLANS_ROOM = 15;
    /// The queues follow, and then the headers of each round's lists.
    CONTROL_QUEUES = 16;
    MOST_QUEUES = 64;

    /// A list's header starts with the grid of the dispatch over it.
    LIST_COUNT = 3;
    LIST_START = 4;
    LIST_WORDS = 5;
    ROUND_LISTS = 11;
    /// The logarithm of the workgroups in a row of that grid. Every device allows so many.
    ROW_BITS = 15;

    /// Tickets taken, and tickets issued. A ticket's slot is its remainder by the ring's size.
    QUEUE_HEAD = 0;
    QUEUE_TAIL = 1;
    QUEUE_RING = 2;
    QUEUE_RING_ITEMS = 3;
    /// A cache line, since different workgroups write them.
    QUEUE_WORDS = 16;

    SWEEP_LANES = 64;
    TILE_ITEMS = 2;

    /// Which graph is meant: the edges that constants leave, those that numbering leaves, or all edges
    /// between unreached blocks.
    GRAPH_FOLDED = 0;
    GRAPH_NUMBERED = 1;
    GRAPH_KEPT = 2;

    /// A member of a shared class, with the end of its block's subtree in dominator preorder.
    MEMBER_FUNCTION = 0;
    MEMBER_NODE = 1;
    MEMBER_END = 2;
    MEMBER_WORDS = 3;

    LEADERS_KEY = 0;
    LEADERS_SPREAD = 1;
    LEADERS_FOLLOW = 2;
    LEADER_FAN = 8;

    PLAN_LISTS = 9;
    SHARE_ITEMS = 16;

    /// In `followed`: the block is not numbered.
    UNREACHED = 0xffff_fffe;

    /// The lists of combining that follow those of the table's groups.
    RESHAPED_FLOW = 8;
    RESHAPED_OPERATIONS = 9;
    DERIVED = 10;
    /// The lists of accesses.
    WRITES = 0;
    SUPPLIED = 1;
}
