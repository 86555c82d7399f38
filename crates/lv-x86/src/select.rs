//! Chooses machine instructions, from the function's end to its start.
//!
//! A node gets instructions only if a later one has asked for its value. One that its users have folded into
//! their own instructions is so left out.

mod assembly;
mod build;
mod calls;
mod conditions;
mod control;
mod entry;
mod integers;
mod lanes;
mod memory;
mod notes;
mod specials;
mod values;

use lv_codegen::flow::Flow;
use lv_codegen::host::{Passing, Requests};
use lv_codegen::legal::{Slot, Special};
use lv_codegen::program::{self, Machine, Program, Role, Value};
use lv_codegen::slots::Sharing;
use lv_codegen::variables::Notes;
use lv_codegen::{Legal, Result, refuse};
use lv_ir::{BlockId, Handle, NodeId, Op, Table, Traits, span};
use lv_rules::tiles::{self, Tile};
use rustc_hash::FxHashMap;

pub use conditions::Condition;
pub use lanes::native_intrinsic;
pub use values::Recipe;

use crate::code::{Frame, Home, Instruction, Object, Operand, Pooled, Purpose};
use crate::registers::{MACHINE, RBP, RBX};
use crate::{Features, Order};

/// In place of a template's number: the instruction makes no code.
pub const NO_CODE: u32 = u32::MAX;
/// The logarithm of the alignment that the stack has anyway.
const STACK_ALIGNMENT: u8 = 4;
/// Far enough below 2 GiB that any offset into the frame fits an instruction.
const MOST_FRAME_BYTES: u64 = 1 << 30;
/// The bytes of `endbr64`, which no number in the code may have if they mark where branches may go.
const MARK_BYTES: u32 = 0xfa1e_0ff3;

/// A machine instruction whose registers may be pending.
#[derive(Clone, Copy)]
pub struct Template {
    pub instruction: Instruction,
    pub first_operand: u32,
    /// The next one belongs to the same instruction of the program.
    pub continues: bool,
}

/// A function after selection.
#[derive(Default)]
pub struct Selection {
    pub program: Program,
    pub templates: Table<u32, Template>,
    pub operands: Table<u32, Operand>,
    /// By value that is not defined: which of the `recipes` makes it.
    pub recipe_of: Table<Value, u32>,
    pub recipes: Table<u32, Recipe>,
    /// By block that ends in a branch: when that takes its first edge.
    pub conditions: Table<BlockId, Condition>,
    pub objects: Table<u32, Object>,
    pub constants: Table<u32, Pooled>,
    pub homes: Vec<Home>,
    pub notes: Notes,
    pub frame: Frame,
    pub patterns: Vec<u32>,
}

/// What a node's users have decided about it.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Plain,
    /// It needs no instructions at its own place.
    Done,
    /// One of its results is needed.
    Wanted,
    /// It is a load that must fill its register with zeros.
    ZeroFilled,
    /// The same with its sign.
    SignFilled,
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Scratch {
    values: Table<NodeId, Value>,
    marks: Table<NodeId, Mark>,
    made: FxHashMap<Recipe, Value>,
    pooled: FxHashMap<(u128, u32), u32>,
    sharing: Sharing,
    slots: Vec<Slot>,
    /// The first user of an increment, and that; in the order of the users.
    increments: Vec<(NodeId, NodeId)>,
    /// The arguments that are kept for a debugger, and their objects.
    kept: Vec<(NodeId, u32)>,
}

struct Selector<'a> {
    order: Order<'a>,
    legal: &'a Legal,
    flow: &'a Flow,
    machine: Machine,
    scratch: &'a mut Scratch,
    out: &'a mut Selection,
    /// The node at whose place the instructions go, and its block.
    at: NodeId,
    block: BlockId,
    /// The instruction whose location they have.
    source: Handle,
    /// The last node before `at` that no load may pass, unless it lies behind that.
    barrier: NodeId,
    /// The object where a variadic function keeps its argument registers, once it needs one.
    saved_arguments: Option<u32>,
    /// A tail call overwrites the function's own arguments.
    reuses_arguments: bool,
}

/// Overwrites `out`, and gives the registers that are left for values.
pub fn run(order: Order, flow: &Flow, scratch: &mut Scratch, out: &mut Selection) -> Result<Machine> {
    let legal = order.legal;
    let is_mark = |bits: u64| {
        bits.to_le_bytes()
            .windows(4)
            .any(|it| it == MARK_BYTES.to_le_bytes() || it == MARK_BYTES.to_be_bytes())
    };
    if legal.requests.contains(Requests::MARKS_TARGETS)
        && legal.graph.details.iter().any(|it| is_mark(it.low))
    {
        return refuse("a number that reads as the mark of a branch's target");
    }
    let mut selector = Selector {
        order,
        legal,
        flow,
        machine: MACHINE,
        scratch,
        out,
        at: NodeId::NONE,
        block: BlockId::NONE,
        source: 0,
        barrier: NodeId::NONE,
        saved_arguments: None,
        reuses_arguments: false,
    };
    selector.start()?;
    for b in legal.blocks.ids().rev() {
        selector.select_block(b)?;
    }
    selector.turn_around();
    selector.show_variables();
    Ok(selector.machine)
}

impl Selector<'_> {
    fn start(&mut self) -> Result<()> {
        let (legal, scratch, out) = (self.legal, &mut *self.scratch, &mut *self.out);
        macro_rules! clear {
            ($($($table:ident).+)*) => { $(out.$($table).+.clear();)* };
        }
        clear!(program.values program.instructions program.operands templates operands recipe_of recipes objects
            constants homes notes.before notes.shown patterns);
        out.program.blocks.reset(legal.blocks.count(), program::Block::default());
        out.conditions.reset(legal.blocks.count(), Condition::EQUAL);
        scratch.values.reset(legal.graph.nodes.count(), Value::NONE);
        scratch.marks.reset(legal.graph.nodes.count(), Mark::Plain);
        // Clearing takes as long as the largest function so far.
        scratch.made.clear();
        scratch.made.shrink_to(64);
        scratch.pooled.clear();
        scratch.kept.clear();
        scratch.increments.clear();
        scratch.sharing.run(legal, &mut scratch.slots);
        out.objects.extend(scratch.slots.iter().map(|slot| Object {
            protection: slot.protection,
            ..Object::new(
                if slot.is_guard { Purpose::Guard } else { Purpose::Variable },
                slot.size,
                slot.alignment,
            )
        }));

        if out.objects.iter().map(|it| u64::from(it.size) + (1 << it.alignment)).sum::<u64>()
            > MOST_FRAME_BYTES
        {
            return refuse("a huge frame");
        }
        // An argument is as aligned as the frame that it is passed from.
        let alignments = legal
            .passings
            .iter()
            .map(|it| if let &Passing::Copied(_, alignment) = it { alignment.ilog2() as u8 } else { 0 });
        if let Some(alignment) = alignments.max().filter(|&it| it > STACK_ALIGNMENT) {
            if legal.has_dynamic_stack {
                return refuse("a stack that varies, and an argument that is aligned beyond it");
            }
            out.objects.push(Object::new(Purpose::Variable, 1, alignment));
        }
        let realigns = legal.requests.contains(Requests::REALIGNS_STACK)
            || out.objects.iter().any(|it| it.alignment > STACK_ALIGNMENT);
        let has_pointer = realigns
            || legal.has_dynamic_stack
            || legal.needs_frame_address
            || legal.requests.contains(Requests::FRAME_POINTER);
        self.machine.integers &=
            !(u32::from(has_pointer) << RBP | u32::from(realigns && legal.has_dynamic_stack) << RBX);
        out.frame = Frame {
            is_dynamic: legal.has_dynamic_stack,
            gives_address: legal.needs_frame_address,
            may_use_pointer: !has_pointer,
            marks_entry: legal.requests.contains(Requests::MARKS_ENTRY),
            ..Frame::default()
        };
        Ok(())
    }

    fn has(&self, features: Features) -> bool {
        self.order.target.features.contains(features)
    }

    /// What covers `n`, by the table of patterns.
    #[inline]
    fn tile(&mut self, n: NodeId) -> Tile {
        let Legal { graph, uses, .. } = self.legal;
        let pattern =
            self.order.patterns.map_or_else(|| tiles::pattern_for(graph, uses, n), |found| found[n]);
        if self.order.is_audited && pattern != tiles::NO_RULE {
            self.out.patterns.push(pattern);
        }
        tiles::tile(graph, n, pattern)
    }

    /// Until the function is turned around, places are counted from its end.
    fn select_block(&mut self, b: BlockId) -> Result<()> {
        let (legal, block) = (self.legal, &self.legal.blocks[b]);
        let (body, last) = (block.first + block.parameters, self.out.program.instructions.count());
        self.block = b;
        self.find_increments(body, block.terminator);
        for n in (body.0..=block.terminator.0).rev().map(NodeId) {
            self.at = n;
            self.select_if_needed(n)?;
            while let Some((_, increment)) = self.scratch.increments.pop_if(|it| it.0 == n) {
                self.select_if_needed(increment)?;
                self.scratch.marks[increment] = Mark::Done;
            }
            let before = &mut self.out.notes.before;
            while legal.notes.len().checked_sub(before.len() + 1).is_some_and(|k| legal.notes[k].before >= n)
            {
                before.push(self.out.program.instructions.count());
            }
        }
        let first_parameter = self.out.program.operands.end();
        for n in span(block.first, block.parameters).filter(|&n| legal.uses[n] != 0) {
            let value = self.value(n);
            self.out.program.operands.push(program::Operand { value, role: Role::Parameter });
        }
        let program = &mut self.out.program;
        let (first, parameters) = (program.instructions.count(), program.operands.end() - first_parameter);
        program.blocks[b] = program::Block { first, last, first_parameter, parameters };
        Ok(())
    }

    fn turn_around(&mut self) {
        let (count, program) = (self.out.program.instructions.count(), &mut self.out.program);
        program.instructions.reverse();
        program
            .blocks
            .iter_mut()
            .for_each(|block| (block.first, block.last) = (count - block.first, count - block.last - 1));
        self.out.notes.before.reverse();
        self.out.notes.before.iter_mut().for_each(|before| *before = count - *before);
    }

    /// A loop's variable is stepped as late as may be, so that its old and its new value can share a register.
    fn find_increments(&mut self, body: NodeId, terminator: NodeId) {
        const MOST: usize = 8;
        let (legal, increments) = (self.legal, &mut self.scratch.increments);
        // A landing pad may need what was made before the call.
        let unwinds = legal.targets_of(self.block).last().is_some_and(|it| legal.blocks[it.to].pad != 0);
        if unwinds || self.flow.loop_of[self.block].is_none() {
            return;
        }
        for n in (body.0..terminator.0)
            .map(NodeId)
            .filter(|&n| legal.uses[n] != 0 || !legal.node(n).traits.contains(Traits::REMOVABLE))
        {
            let operands = legal.operands(n);
            for increment in increments.iter_mut().filter(|it| it.0 == terminator && operands.contains(&it.1))
            {
                increment.0 = n;
            }
            let is_step = |a, b| legal.node(a).op == Op::Phi && legal.literal(b).is_some();
            if legal.node(n).op == Op::Add && increments.len() < MOST && is_step(operands[0], operands[1]) {
                increments.push((terminator, n));
            }
        }
        increments.sort_unstable();
    }

    #[inline]
    fn select_if_needed(&mut self, n: NodeId) -> Result<()> {
        let (node, mark) = (self.legal.node(n), self.scratch.marks[n]);
        let is_needed = self.scratch.values[n].is_some()
            || mark == Mark::Wanted
            || !node.traits.contains(Traits::REMOVABLE);
        if !is_needed || mark == Mark::Done {
            return Ok(());
        }
        let first = self.out.program.instructions.len();
        self.source = self.legal.sources[n];
        match node.op {
            Op::Load => self.load(n),
            Op::Store => self.store(n),
            Op::Bitcast => self.bitcast(n),
            Op::Select => self.select(n),
            Op::Jump => self.jump(n),
            Op::Branch => self.branch(n),
            Op::Switch => self.switch(n),
            Op::Unreachable => _ = self.pseudo(),
            Op::Other | Op::Exit => self.special(n, self.legal.specials[node.key])?,
            op if op.is_comparison() => self.set_if(n),
            op if op.reports_overflow() => self.with_overflow(n),
            _ => self.integer_operation(n),
        }
        self.out.program.instructions.as_mut_slice()[first..].reverse();
        Ok(())
    }

    /// Whether nothing between the node `n` and the place at hand may write memory.
    #[inline]
    fn is_undisturbed(&mut self, n: NodeId) -> bool {
        if self.barrier >= self.at {
            let legal = self.legal;
            let stays = |&n: &NodeId| {
                !legal.node(n).traits.contains(Traits::REMOVABLE)
                    && !matches!(legal.special(n), Some(Special::Lifetime(..)))
            };
            self.barrier = (0..self.at.0).rev().map(NodeId).find(stays).unwrap_or_default();
        }
        n > self.barrier
    }
}
