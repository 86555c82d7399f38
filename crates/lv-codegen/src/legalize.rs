//! Makes a [`Legal`] function of a definition, in one pass forward.
//!
//! Each value becomes a list of *parts* that fit a register. What no instruction does becomes several, a small
//! diamond of blocks, or a call of the runtime.

mod atomics;
mod builder;
mod calls;
mod constants;
mod control;
mod counting;
mod division;
mod floats;
mod integers;
mod intrinsics;
mod memory;
mod notes;
mod overflow;
mod scalarize;
mod shapes;
mod switches;
mod vectors;

use std::sync::Arc;

use lv_ir::{BlockId, BlockTraits, Definition, Handle, Marks, Node, NodeId, Op, Opcode, Table, Traits, Type};
use smallvec::{SmallVec, smallvec};

pub use intrinsics::Intrinsic;
pub use memory::covering;

use crate::host::{Abilities, Host, Requests, Signature};
use crate::legal::{Lane, LaneOp, Legal, VECTOR};
use crate::{Result, refuse};
use control::{Label, Labels};
use shapes::{Kind, Shapes};

type Parts = SmallVec<[NodeId; 4]>;

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Scratch {
    /// By node of the definition: where it starts in `parts`, or `u32::MAX`.
    values: Table<NodeId, u32>,
    parts: Table<u32, NodeId>,
    /// By node of the definition.
    uses: Table<NodeId, u32>,
    /// By parameter: where it starts in `parts`.
    parameters: Vec<u32>,
    shapes: Shapes,
    labels: Labels,
    notes: notes::Numbers,
    pending: Vec<NodeId>,
}

struct Legalizer<'a> {
    definition: &'a Definition,
    result_type: Type,
    parameter_types: &'a [Type],
    host: &'a mut dyn Host,
    abilities: Abilities,
    out: &'a mut Legal,
    scratch: &'a mut Scratch,
    signature: Arc<Signature>,
    /// The instruction at hand.
    source: Handle,
    /// Whether the block at hand still lacks its terminator.
    is_open: bool,
    /// The parameter that points to the result, or `NONE`.
    result_pointer: NodeId,
    /// The address of the stack's guard, or `NONE`.
    guard: NodeId,
    /// The last division in this block.
    division: NodeId,
}

/// Overwrites `out` with `definition`, which was imported whole. The `types` are those of its result and its
/// parameters.
pub fn run(
    (definition, types): (&Definition, &[Type]),
    host: &mut dyn Host,
    (abilities, requests): (Abilities, Requests),
    scratch: &mut Scratch,
    out: &mut Legal,
) -> Result<()> {
    out.clear();
    out.requests = requests;
    let site = host.site(definition.header.handle)?;
    let mut legalizer = Legalizer {
        definition,
        result_type: types[0],
        parameter_types: &types[1..],
        host,
        abilities,
        out,
        scratch,
        signature: site.signature,
        source: 0,
        is_open: false,
        result_pointer: NodeId::NONE,
        guard: NodeId::NONE,
        division: NodeId::NONE,
    };
    legalizer.start();
    for b in definition.function.blocks.ids() {
        legalizer.add_block(b, site.is_variadic)?;
    }
    legalizer.finish_blocks();
    legalizer.count_uses();
    Ok(())
}

impl<'a> Legalizer<'a> {
    fn start(&mut self) {
        let (Definition { function, cold, .. }, scratch) = (self.definition, &mut *self.scratch);
        scratch.values.reset(function.nodes.count(), u32::MAX);
        scratch.parts.clear();
        scratch.parameters.clear();
        scratch.uses.reset(function.nodes.count(), 0);
        function.operands.iter().for_each(|&v| scratch.uses[v] += 1);
        scratch.shapes.forget(cold.types.count());
        scratch.labels.forget(function.blocks.count());
        scratch.notes.forget();
        self.out.returns_twice = cold.calls.iter().any(|call| call.has(lv_ir::CallTraits::RETURNS_TWICE));
    }

    fn add_block(&mut self, b: BlockId, is_variadic: bool) -> Result<()> {
        let block = &self.definition.function.blocks[b];
        if b == BlockId::ENTRY {
            self.place(Label::of(b), &[]);
            self.enter(is_variadic)?;
        } else if self.scratch.labels.is_wanted(b) {
            self.start_block(b)?;
        } else if block.traits.contains(BlockTraits::ADDRESS_TAKEN) {
            return refuse("the address of a block that never runs");
        } else {
            return Ok(());
        }
        for n in block.instructions().skip(block.phis as usize) {
            if !self.is_open {
                break;
            }
            let origin = self.definition.cold.origin(n);
            self.source = origin.handle;
            if origin.marks.contains(Marks::ANNOTATED) {
                self.host.require_no_request(origin.handle)?;
            }
            if !self.definition.cold.records.is_empty() {
                self.add_notes(n)?;
            }
            self.add_instruction(n, self.node(n))?;
        }
        self.place_edges()
    }

    #[inline]
    fn add_instruction(&mut self, n: NodeId, node: &Node) -> Result<()> {
        let parts = match node.op {
            Op::Load => self.load_value(n, false)?,
            Op::Store => return self.store_value(n),
            Op::Offset | Op::Index | Op::Gep => smallvec![self.address(n)?],
            Op::Alloca => smallvec![self.allocate(n)?],
            Op::Lifetime => return self.mark_lifetime(n),
            Op::Fill => return self.fill(n),
            Op::Assume => return Ok(()),
            Op::Select => self.select_parts(n)?,
            Op::Expect | Op::PtrToInt | Op::IntToPtr => self.parts(self.operand(n, 0))?,
            Op::Freeze => self.freeze(n)?,
            Op::IsConstant => smallvec![self.truth(false)],
            Op::Bitcast => self.bitcast_value(n)?,
            Op::Extract | Op::Insert => self.field(n, &[node.key as i32])?,
            Op::Other => self.add_other(n)?,
            op if op.is_terminator() => return self.terminate(n),
            _ => match self.kind(self.node(self.operand(n, 0)).ty)? {
                Kind::Integer(_) => self.integer_operation(n)?,
                _ => smallvec![self.vector_operation(n).or_else(|_| self.scalarize(n))?],
            },
        };
        self.define(n, &parts);
        Ok(())
    }

    fn add_other(&mut self, n: NodeId) -> Result<Parts> {
        let origin = self.definition.cold.origin(n);
        match origin.opcode {
            Opcode::Call | Opcode::Assembly => self.call(n),
            Opcode::Intrinsic | Opcode::Marker => self.intrinsic(n),
            Opcode::ScopeDeclaration => Ok(Parts::new()),
            Opcode::LandingPad => self.parts(n),
            Opcode::ExtractPath | Opcode::InsertPath => {
                let path = SmallVec::<[i32; 4]>::from_slice(self.host.indices(origin.handle));
                self.field(n, &path)
            }
            Opcode::PtrToInt | Opcode::IntToPtr | Opcode::PtrToAddress => {
                let (value, bits) = (self.integer(self.operand(n, 0))?, self.bits_of(n)?);
                Ok(self.resize(value, bits, false).parts())
            }
            Opcode::ExtractElement | Opcode::InsertElement | Opcode::Shuffle => Ok(smallvec![self.lanes(n)?]),
            Opcode::OrderedLoad
            | Opcode::OrderedStore
            | Opcode::Fence
            | Opcode::AtomicRmw
            | Opcode::CompareExchange => self.atomic(n),
            Opcode::AddressSpaceCast | Opcode::Opaque => refuse("an instruction that we lack"),
            opcode => self.float_operation(n, opcode),
        }
    }

    #[inline]
    fn node(&self, n: NodeId) -> &'a Node {
        &self.definition.function.nodes[n]
    }

    #[inline]
    fn operands(&self, n: NodeId) -> &'a [NodeId] {
        self.definition.function.operands_of(self.node(n))
    }

    #[inline]
    fn operand(&self, n: NodeId, k: usize) -> NodeId {
        self.operands(n)[k]
    }

    #[inline]
    fn define(&mut self, n: NodeId, parts: &[NodeId]) {
        self.scratch.values[n] = self.scratch.parts.end();
        match parts {
            &[only] => self.scratch.parts.push(only),
            _ => self.scratch.parts.extend_from_slice(parts),
        }
    }

    /// The parts of the definition's value `v`.
    #[inline]
    fn parts(&mut self, v: NodeId) -> Result<Parts> {
        match self.scratch.values[v] {
            u32::MAX => self.add_leaf(v),
            first => {
                let count = self.part_count(self.node(v).ty)?;
                Ok(Parts::from_slice(self.scratch.parts.run(first, count)))
            }
        }
    }

    /// The only one.
    #[inline]
    fn value(&mut self, v: NodeId) -> Result<NodeId> {
        match self.scratch.values[v] {
            u32::MAX => Ok(self.add_leaf(v)?[0]),
            first => Ok(self.scratch.parts[first]),
        }
    }

    fn select_parts(&mut self, n: NodeId) -> Result<Parts> {
        let &[condition, yes, no] = self.operands(n) else { unreachable!("a select has three operands") };
        let (test, yes, no) = (self.value(condition)?, self.parts(yes)?, self.parts(no)?);
        if let Kind::Mask(_) = self.kind(self.node(condition).ty)? {
            let is_whole = self.require_whole(self.node(n).ty).is_ok();
            return Ok(smallvec![if is_whole {
                self.blend(test, yes[0], no[0])
            } else {
                self.select_lanes(n)?
            }]);
        }
        Ok(yes.iter().zip(no).map(|(&yes, no)| self.select(test, yes, no)).collect())
    }

    /// A register has one value however it came by it. Only what has no register yet needs one chosen.
    fn freeze(&mut self, n: NodeId) -> Result<Parts> {
        let mut parts = self.parts(self.operand(n, 0))?;
        for part in &mut parts {
            *part = match *self.out.node(*part) {
                Node { op: Op::Undef, ty, .. } => self.zero(ty),
                // The lanes that a number leaves undefined do not last.
                Node { op: Op::Bitcast, ty: VECTOR, .. } => {
                    self.each_lane(LaneOp::Or, Lane::I64, &[*part; 2])
                }
                _ => *part,
            };
        }
        Ok(parts)
    }

    /// An `extractvalue` or an `insertvalue`.
    fn field(&mut self, n: NodeId, path: &[i32]) -> Result<Parts> {
        let whole = self.operand(n, 0);
        let (mut parts, range) = (self.parts(whole)?, self.parts_at(self.node(whole).ty, path)?);
        let Some(&inserted) = self.operands(n).get(1) else { return Ok(Parts::from_slice(&parts[range])) };
        parts[range].copy_from_slice(&self.parts(inserted)?);
        Ok(parts)
    }

    /// Counts only the uses by what is needed, and an argument only if its parameter is.
    fn count_uses(&mut self) {
        let (Legal { graph, uses, blocks, targets, .. }, pending) =
            (&mut *self.out, &mut self.scratch.pending);
        uses.reset(graph.nodes.count(), 0);
        let arrivals = self.scratch.labels.arrivals(blocks, targets, graph);
        let stays = |node: &Node| !node.traits.contains(Traits::REMOVABLE);
        pending
            .extend(graph.nodes.ids().filter(|&n| stays(&graph.nodes[n]) && graph.nodes[n].op != Op::Jump));
        while let Some(n) = pending.pop() {
            let node = &graph.nodes[n];
            let mut count = |v: NodeId| {
                uses[v] += 1;
                if uses[v] == 1 && !stays(&graph.nodes[v]) {
                    pending.push(v);
                }
            };
            if node.op == Op::Phi {
                let column = n - blocks[node.block].first;
                arrivals
                    .of(node.block)
                    .for_each(|jump| count(graph.operands[graph.nodes[jump].first + column]));
            } else {
                graph.operands_of(node).iter().copied().for_each(count);
            }
        }
        // A dead parameter's argument may be live for others' sake, and must not count there on a device either.
        for block in blocks.iter().filter(|block| graph.nodes[block.terminator].op == Op::Jump) {
            let (jump, target) = (graph.nodes[block.terminator], blocks[targets[block.first_target].to]);
            for k in (0..jump.count).filter(|&k| uses[target.first + k] == 0) {
                graph.operands[jump.first + k] = target.first + k;
            }
        }
    }
}
