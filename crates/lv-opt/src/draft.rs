//! A function while it is edited.

mod adopt;
mod compact;

use std::iter;

use lv_ir::{
    Block, BlockId, BlockTraits, Detail, DetailId, Edge, EdgeId, Function, Node, NodeId, Op, Plan, Rejection,
    SlotId, Table, Traits, Type, Word, span,
};

pub use compact::Origins;

use crate::{access, rewrite, thread};

/// One change that a draft has made, in the order in which LLVM's IR can follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant names its fields")]
pub enum Edit {
    /// `node` is new. It stands before `origin` and has its location.
    Create { node: NodeId, origin: NodeId },
    /// `node` is a copy of `original`, before the terminator of `block`.
    Copy { node: NodeId, original: NodeId, block: BlockId },
    /// `node` is a new PHI with the type of `like`. Its arguments come with [`Draft::has_new_rows`].
    Phi { node: NodeId, like: NodeId },
    /// `node` is a copy of `original` behind the PHIs of its block, with `phi` as its first operand.
    Sink { node: NodeId, original: NodeId, phi: NodeId },
    /// The switch of `block` tests another value, with cases of that type.
    Narrow { block: BlockId },
    /// `block` ends anew, with those of its edges that still have a target.
    Prune { block: BlockId },
    /// The invoke `node` is a call, and a new jump takes its normal edge.
    Call { node: NodeId },
    /// `block` is new, with `edge` as its jump. It stands for a path through the block `like`.
    Block { block: BlockId, edge: EdgeId, like: BlockId },
    /// `user` takes `new` wherever it took `old`.
    Use { user: NodeId, old: NodeId, new: NodeId },
    /// `edge` has another target.
    Retarget { edge: EdgeId },
    /// All uses of `node` take [`Draft::value`] of it.
    Replace { node: NodeId },
    /// Likewise, and that value keeps only the metadata that both have.
    Merge { node: NodeId },
    /// The load or copy `node` reads `address`, which lies `skipped` bytes into the source of `copy`.
    Redirect { node: NodeId, address: NodeId, copy: NodeId, skipped: u32 },
    /// `node` has copies, or PHIs that stand for it.
    Split { node: NodeId },
    /// `node` goes.
    Erase { node: NodeId },
}

/// A block's instructions before its terminator, as a list. The PHIs come first, in the order of the rows.
#[derive(Clone, Copy)]
struct Body {
    first: NodeId,
    last: NodeId,
    has_new_rows: bool,
}

/// A copy of a function that grows at the ends of its arrays, until [`Draft::compact`] puts it in order.
#[derive(Default)]
pub struct Draft {
    /// The blocks' ranges of nodes and of edges are out of date. A block that goes has no terminator.
    function: Function,
    /// What stands for each node: itself, another node, or `NONE` once it is erased.
    successors: Table<NodeId, NodeId>,
    next: Table<NodeId, NodeId>,
    bodies: Table<BlockId, Body>,
    /// The literal false, which true follows.
    truths: NodeId,
    has_new_flow: bool,
    has_new_rows: bool,
    new_phis: Vec<(BlockId, NodeId)>,
    edits: Vec<Edit>,
    compactor: compact::Compactor,
    rewriter: rewrite::Rewriter,
    threader: thread::Threader,
    forwarder: access::Forwarder,
}

impl Draft {
    fn start(&mut self, function: &Function) {
        self.function.clone_from(function);
        self.successors.clear();
        self.successors.extend(function.nodes.ids());
        self.next.clear();
        self.next.extend(function.nodes.ids().map(|n| n + 1));
        self.bodies.clear();
        for block in function.blocks.iter() {
            let last = block.body().next_back().unwrap_or(NodeId::NONE);
            let first = if last.is_some() { block.first } else { NodeId::NONE };
            if last.is_some() {
                self.next[last] = NodeId::NONE;
            }
            self.bodies.push(Body { first, last, has_new_rows: false });
        }
        self.truths = NodeId(function.instructions());
        (self.has_new_flow, self.has_new_rows) = (false, false);
        self.new_phis.clear();
        self.edits.clear();
    }

    /// Carries out a plan that has passed [`lv_ir::Checker::check_reasons`], on a copy of `function`.
    ///
    /// # Errors
    /// If the case of a rule of the table does not match.
    pub fn revise(&mut self, function: &Function, plan: &Plan) -> Result<(), Rejection> {
        self.start(function);
        if !plan.threads.is_empty() {
            let mut threader = std::mem::take(&mut self.threader);
            threader.run(self, function, &plan.threads);
            self.threader = threader;
        } else if !plan.accesses.is_empty() {
            let mut forwarder = std::mem::take(&mut self.forwarder);
            forwarder.run(self, function, &plan.accesses);
            self.forwarder = forwarder;
        } else {
            let mut rewriter = std::mem::take(&mut self.rewriter);
            let done = rewriter.run(self, function, &plan.rewrites);
            self.rewriter = rewriter;
            return done;
        }
        Ok(())
    }

    /// The arrays. Blocks know only their terminators and how many PHIs they have.
    pub fn function(&self) -> &Function {
        &self.function
    }

    /// What [`Self::revise`] changed.
    pub fn edits(&self) -> &[Edit] {
        &self.edits
    }

    /// Whether the edges into block `b`, or their arguments, were changed by [`Self::revise`].
    pub fn has_new_rows(&self, b: BlockId) -> bool {
        self.bodies[b].has_new_rows
    }

    /// Whether that is so for any block.
    pub fn has_any_new_rows(&self) -> bool {
        self.has_new_rows
    }

    /// What stands for `v` in the end, or `NONE` if it is erased.
    #[inline]
    pub fn value(&self, v: NodeId) -> NodeId {
        let mut at = v;
        while at.is_some() && self.successors[at] != at {
            at = self.successors[at];
        }
        at
    }

    #[inline]
    pub(crate) fn log(&mut self, edit: Edit) {
        self.edits.push(edit);
    }

    /// Adds a node that is in no block's list yet.
    pub(crate) fn add_node(&mut self, node: Node, operands: impl IntoIterator<Item = NodeId>) -> NodeId {
        let first = self.add_row(operands);
        let id = self.function.nodes.add(Node { first, count: self.function.operands.end() - first, ..node });
        self.successors.push(id);
        self.next.push(NodeId::NONE);
        id
    }

    pub(crate) fn add_row(&mut self, values: impl IntoIterator<Item = NodeId>) -> SlotId {
        let first = self.function.operands.end();
        self.function.operands.extend(values);
        first
    }

    pub(crate) fn add_literal(&mut self, ty: Type, bits: Word) -> NodeId {
        if ty == Type::BOOL {
            return self.truths + bits as u32;
        }
        let detail = self.function.details.add(Detail::range(bits, bits));
        self.add_node(Node { op: Op::Literal, ty, block: BlockId::NONE, detail, ..Node::default() }, [])
    }

    /// Adds a block that only jumps along a new edge, and gives that edge.
    pub(crate) fn add_block(&mut self, to: BlockId, row: SlotId) -> EdgeId {
        let block = self.function.blocks.end();
        let terminator = self.add_node(instruction(Op::Jump, Type::VOID, block), []);
        self.function.blocks.push(Block { terminator, traits: BlockTraits::empty(), ..Block::default() });
        self.bodies.push(Body { first: NodeId::NONE, last: NodeId::NONE, has_new_rows: false });
        self.bodies[to].has_new_rows = true;
        self.function.edges.add(Edge { from: block, to, row, case: NodeId::NONE })
    }

    /// Puts `node` behind `earlier`, or first in its block if that is `NONE`.
    pub(crate) fn insert_after(&mut self, earlier: NodeId, node: NodeId) {
        let body = &mut self.bodies[self.function.nodes[node].block];
        let link = if earlier.is_some() { &mut self.next[earlier] } else { &mut body.first };
        self.next[node] = std::mem::replace(link, node);
        if body.last == earlier {
            body.last = node;
        }
    }

    /// Puts `node` before the terminator of its block.
    pub(crate) fn append(&mut self, node: NodeId) {
        self.insert_after(self.bodies[self.function.nodes[node].block].last, node);
    }

    /// Adds a PHI with one argument for each edge that entered `block` at the start. [`Self::widen_rows`] must
    /// follow.
    pub(crate) fn add_phi(&mut self, block: BlockId, ty: Type, arguments: &[NodeId]) -> NodeId {
        let traits = Traits::MERGEABLE | Traits::REMOVABLE;
        let phi =
            self.add_node(Node { traits, ..instruction(Op::Phi, ty, block) }, arguments.iter().copied());
        self.new_phis.push((block, phi));
        phi
    }

    /// Makes the new PHIs the first of their blocks, and moves their arguments into the rows.
    pub(crate) fn widen_rows(&mut self) {
        let mut new_phis = std::mem::take(&mut self.new_phis);
        new_phis.sort_unstable();
        for phis in new_phis.chunk_by(|a, b| a.0 == b.0) {
            let (b, block) = (phis[0].0, self.function.blocks[phis[0].0]);
            for k in 0..block.incoming {
                let Function { nodes, operands, edges, incoming, .. } = &mut self.function;
                let (e, row) = (incoming[block.first_incoming + k], operands.end());
                let slots =
                    phis.iter().map(|phi| nodes[phi.1].first + k).chain(span(edges[e].row, block.phis));
                slots.for_each(|slot| _ = operands.add(operands[slot]));
                self.set_edge(e, b, row);
            }
            for &(_, phi) in phis.iter().rev() {
                self.function.nodes[phi].count = 0;
                self.insert_after(NodeId::NONE, phi);
            }
            self.function.blocks[b].phis += phis.len() as u32;
        }
        new_phis.clear();
        self.new_phis = new_phis;
    }

    /// Makes a call of the invoke `n`, as the last instruction before the terminator of block `b`.
    fn append_as_call(&mut self, n: NodeId, b: BlockId) {
        let call = &mut self.function.nodes[n];
        (call.op, call.block) = (Op::Other, b);
        call.traits &= !Traits::CANNOT_UNWIND;
        self.append(n);
    }

    /// Ends block `b` with a call and a jump in place of its invoke, whose landing pad has no PHIs.
    pub(crate) fn make_call(&mut self, b: BlockId) {
        let block = self.function.blocks[b];
        self.append_as_call(block.terminator, b);
        self.function.blocks[b].terminator = self.add_node(instruction(Op::Jump, Type::VOID, b), []);
        self.function.blocks[b].traits &=
            BlockTraits::ADDRESS_TAKEN | BlockTraits::PAD | BlockTraits::LOOP_ID;
        self.function.edges[block.first_edge + 1].to = BlockId::NONE;
        self.has_new_flow = true;
    }

    /// Makes the switch of block `b` test what its operand extends.
    pub(crate) fn narrow_switch(&mut self, b: BlockId) {
        let Function { nodes, operands, blocks, .. } = &mut self.function;
        let (block, slot) = (blocks[b], nodes[blocks[b].terminator].first);
        operands[slot] = operands[nodes[operands[slot]].first];
        let ty = nodes[operands[slot]].ty;
        for e in block.outgoing().skip(1) {
            let case = self.function.nodes[self.function.edges[e].case];
            self.function.edges[e].case = self.add_literal(ty, self.function.details[case.detail].low);
        }
    }

    /// The list of block `b`, with what is erased or replaced.
    pub(crate) fn body(&self, b: BlockId) -> impl Iterator<Item = NodeId> {
        let listed = |n: NodeId| n.is_some().then_some(n);
        iter::successors(listed(self.bodies[b].first), move |&n| listed(self.next[n]))
    }

    #[inline]
    pub(crate) fn stays(&self, n: NodeId) -> bool {
        self.successors[n] == n
    }

    /// Makes `with` stand for `n`, which `NONE` erases.
    #[inline]
    pub(crate) fn replace(&mut self, n: NodeId, with: NodeId) {
        self.successors[n] = with;
    }

    /// Makes `leader` stand for the equal `n`, and leaves it only what both promised.
    pub(crate) fn merge(&mut self, n: NodeId, leader: NodeId) {
        self.replace(n, leader);
        let Function { nodes, details, .. } = &mut self.function;
        let node = nodes[n];
        nodes[leader].traits &= node.traits | !Traits::FLAGS;
        if details[nodes[leader].detail] != details[node.detail] {
            self.forget_detail(leader);
        }
    }

    pub(crate) fn forget_detail(&mut self, n: NodeId) {
        self.function.nodes[n].detail = DetailId::BLANK;
    }

    pub(crate) fn set_operand(&mut self, slot: SlotId, value: NodeId) {
        self.function.operands[slot] = value;
    }

    /// Makes the terminator of block `b` an `op` that tests `condition`, unless that is `NONE`.
    pub(crate) fn set_terminator(&mut self, b: BlockId, op: Op, condition: NodeId) {
        let first = self.add_row(condition.is_some().then_some(condition));
        let block = &mut self.function.blocks[b];
        block.traits -= BlockTraits::WEIGHTED | BlockTraits::PREDICTABLE;
        self.function.nodes[block.terminator] =
            Node { first, count: condition.is_some().into(), ..instruction(op, Type::VOID, b) };
    }

    pub(crate) fn remove_edge(&mut self, e: EdgeId) {
        let to = std::mem::replace(&mut self.function.edges[e].to, BlockId::NONE);
        (self.bodies[to].has_new_rows, self.has_new_rows, self.has_new_flow) = (true, true, true);
    }

    /// Makes edge `e` enter `to` with the arguments in `row`.
    pub(crate) fn set_edge(&mut self, e: EdgeId, to: BlockId, row: SlotId) {
        let edge = &mut self.function.edges[e];
        self.has_new_flow |= edge.to != to;
        self.has_new_rows = true;
        self.bodies[edge.to].has_new_rows = true;
        self.bodies[to].has_new_rows = true;
        (edge.to, edge.row) = (to, row);
    }
}

/// A plain instruction of scalars, or a terminator, without its operands.
pub(crate) fn instruction(op: Op, ty: Type, block: BlockId) -> Node {
    let traits = if op.is_terminator() { Traits::empty() } else { Traits::of(op) };
    Node { op, traits, ty, block, detail: DetailId::BLANK, ..Node::default() }
}
