//! What every step must leave true of a [`Definition`]. It is slow, and runs only with debug assertions.

use crate::{
    BlockId, BlockTraits, CallId, Cold, Definition, Dominators, Edge, Function, Id, Key, Node, NodeId, Op,
    Opcode, Shown, Table, Type, span,
};

/// Where a definition breaks a rule, and which.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {fault}")]
pub struct Invalid {
    /// The node, block, edge or record.
    pub place: String,
    /// What is wrong with it.
    pub fault: String,
}

macro_rules! require {
    ($holds:expr, $place:expr, $($fault:tt)+) => {
        if !$holds {
            return Err(Invalid { place: $place.to_string(), fault: format!($($fault)+) });
        }
    };
}

fn is_optional<K: Id, T>(table: &Table<K, T>, id: K) -> bool {
    id.number() == u32::MAX || table.has(id)
}

impl Definition {
    /// Checks the form of the hot arrays, that each use is dominated and of the right type, and that the cold
    /// columns follow the hot ones.
    ///
    /// # Errors
    /// The first rule that is broken.
    pub fn verify(&self) -> Result<(), Invalid> {
        let function = &self.function;
        function.validate().map_err(|malformed| Invalid {
            place: if malformed.node.is_some() { malformed.node.to_string() } else { "the function".into() },
            fault: malformed.to_string(),
        })?;
        self.verify_columns()?;
        self.verify_tables()?;
        self.verify_records()?;
        let mut tree = Dominators::default();
        tree.compute_for(function);
        function.blocks.ids().try_for_each(|b| self.verify_block(b, &tree))
    }

    fn verify_block(&self, b: BlockId, tree: &Dominators) -> Result<(), Invalid> {
        let function = &self.function;
        let (block, is_reached) = (&function.blocks[b], tree.reaches(b));
        require!(block.traits.contains(BlockTraits::UNREACHED) != is_reached, b, "`unreached` is wrong");
        let is_in_order = b == BlockId::ENTRY || (tree.parent(b) < b && tree.reaches(BlockId(b.0 - 1)));
        require!(!is_reached || is_in_order, b, "it is not in reverse postorder");
        for n in block.instructions() {
            let node = &function.nodes[n];
            for &v in function.operands_of(node) {
                let is_there =
                    !is_reached || (is_available(function, tree, v, b) && !is_later(function, v, n));
                require!(is_there, function.node_text(n), "{v} does not dominate it");
                let is_value = function.nodes[v].ty != Type::VOID || function.nodes[v].block.is_none();
                require!(is_value, function.node_text(n), "{v} has no value");
            }
            require!(self.is_well_typed(node), function.node_text(n), "its types do not fit");
        }
        self.verify_edges(b)?;
        let entering = || function.incoming_of(block).iter().map(|&e| (e, &function.edges[e]));
        for (e, edge) in entering() {
            for (&v, phi) in function.row_of(edge).iter().zip(span(block.first, block.phis)) {
                let place = || format!("{} from {}", function.node_text(phi), edge.from);
                require!(function.nodes[v].ty == function.nodes[phi].ty, place(), "{v} has another type");
                let source = &function.blocks[edge.from];
                let is_there = if v == source.terminator {
                    function.nodes[v].op != Op::Invoke || e == source.first_edge
                } else {
                    !tree.reaches(edge.from) || is_available(function, tree, v, edge.from)
                };
                require!(is_there, place(), "{v} does not dominate {e}");
            }
        }
        for ((_, first), (e, second)) in entering().zip(entering().skip(1)) {
            let agree = first.from != second.from || have_one_row(function, first, second);
            require!(agree, e, "another edge from {} to {b} has other arguments", second.from);
        }
        Ok(())
    }

    fn verify_edges(&self, b: BlockId) -> Result<(), Invalid> {
        let function = &self.function;
        let (terminator, mut last) = (function.terminator_of(b), None);
        for (k, edge) in function.edges_of(&function.blocks[b]).iter().enumerate() {
            let place = || function.node_text(function.blocks[b].terminator);
            let is_pad = function.blocks[edge.to].traits.contains(BlockTraits::PAD);
            let unwinds = terminator.op == Op::Invoke && k == 1;
            require!(
                terminator.op == Op::Exit || is_pad == unwinds,
                place(),
                "`pad` is wrong of {}",
                edge.to
            );
            if terminator.op == Op::Switch && k != 0 {
                let (case, bits) = (&function.nodes[edge.case], function.literal(edge.case));
                let fits =
                    case.op.is_leaf() && case.ty == function.nodes[function.operands[terminator.first]].ty;
                require!(fits, place(), "case {} is no constant of its type", edge.case);
                require!(bits.is_none() || last < bits, place(), "its cases do not ascend");
                last = bits;
            }
        }
        Ok(())
    }

    fn is_well_typed(&self, node: &Node) -> bool {
        let operands = self.function.operands_of(node);
        if operands.iter().any(|&v| self.cold.origin(v).opcode == Opcode::Unread) {
            return true;
        }
        let of = |k: usize| self.function.nodes[operands[k]].ty;
        // A vector, a wide integer or a pointer of another address space may be any of these.
        let is_other = |ty: Type| ty >= Type::FIRST_OTHER;
        let is_pointer = |ty| ty == Type::POINTER || is_other(ty);
        let is_integer = |ty: Type| ty.is_integer() || is_other(ty);
        let is_truth = |ty| ty == Type::BOOL || is_other(ty);
        let widens = |from, to| is_integer(from) && is_integer(to) && (from < to || is_other(to));
        let ty = node.ty;
        match node.op {
            op if op.is_binary() => is_integer(ty) && of(0) == ty && of(1) == ty,
            op if op.is_comparison() => is_truth(ty) && of(0) == of(1),
            Op::Trunc => widens(ty, of(0)),
            Op::Zext | Op::Sext => widens(of(0), ty),
            Op::IsConstant => ty == Type::BOOL,
            Op::Abs | Op::Ctpop | Op::Ctlz | Op::Cttz | Op::Bswap | Op::Bitreverse | Op::Expect => {
                of(0) == ty
            }
            Op::Fshl | Op::Fshr => of(0) == ty && of(1) == ty && of(2) == ty,
            op if op.is_arithmetic() => of(0) == ty && of(1) == ty,
            op if op.reports_overflow() => is_other(ty) && of(0) == of(1),
            Op::Ucmp | Op::Scmp => is_integer(ty) && of(0) == of(1),
            Op::Phi => node.count == 0 && ty != Type::VOID,
            Op::Select => is_truth(of(0)) && of(1) == ty && of(2) == ty,
            Op::Freeze | Op::Offset => of(0) == ty,
            Op::Index => is_pointer(ty) && is_pointer(of(0)) && is_integer(of(1)),
            Op::Gep => is_pointer(ty) && is_pointer(of(0)),
            Op::PtrToInt => is_integer(ty) && is_pointer(of(0)),
            Op::IntToPtr => is_pointer(ty) && is_integer(of(0)),
            Op::Extract => is_other(of(0)) && self.may_hold(of(0), node.key, ty),
            Op::Insert => is_other(ty) && of(0) == ty && self.may_hold(ty, node.key, of(1)),
            Op::Alloca => is_pointer(ty),
            Op::Load => ty != Type::VOID && is_pointer(of(0)),
            Op::Store => ty == Type::VOID && is_pointer(of(1)),
            Op::Fill => ty == Type::VOID && is_pointer(of(0)) && is_integer(of(2)),
            Op::Assume | Op::Branch => ty == Type::VOID && of(0) == Type::BOOL,
            Op::Switch => ty == Type::VOID && is_integer(of(0)),
            Op::Lifetime | Op::Jump | Op::Unreachable => ty == Type::VOID,
            _ => true,
        }
    }

    /// Whether field `index` of `aggregate` has the type `ty`, or is not known.
    fn may_hold(&self, aggregate: Type, index: u32, ty: Type) -> bool {
        self.cold.fields_of(aggregate).is_none_or(|all| all.get(index as usize).is_some_and(|it| it.ty == ty))
    }

    fn verify_columns(&self) -> Result<(), Invalid> {
        let (function, cold) = (&self.function, &self.cold);
        let hot = [function.nodes.len(), function.blocks.len(), function.edges.len()];
        let lengths = [cold.nodes.len(), cold.blocks.len(), cold.edges.len()];
        require!(hot == lengths, "the cold columns", "{lengths:?} nodes, blocks and edges for {hot:?}");
        for (node, n) in function.nodes.iter().zip(function.nodes.ids()) {
            let place = || function.node_text(n);
            let may_lack = cold.nodes[n].is_none() && node.op.is_leaf();
            require!(may_lack || cold.origins.has(cold.nodes[n]), place(), "it has no origin");
            let origin = cold.origin(n);
            let is_known = match origin.opcode {
                opcode if opcode.is_call() => cold.calls.has(CallId(origin.immediate)),
                Opcode::Struct => cold.constants.has(origin.immediate),
                _ => true,
            };
            require!(is_known, place(), "its immediate is out of range");
            let is_known = is_optional(&cold.frames, origin.frame)
                && is_optional(&cold.merges, origin.merges)
                && is_optional(&cold.scopes, origin.scopes);
            require!(is_known, place(), "its frame, merges or scopes are out of range");
            // A definition that was detached has neither types nor keys.
            let has_type = cold.types.is_empty() || node.ty < Type::other(cold.types.count());
            require!(has_type, place(), "its type is out of range");
            let has_key = !cold.keys.is_empty() && Key::is_held_by(node, origin.opcode);
            require!(!has_key || cold.keys.has(Key::number(node.key)), place(), "its key is out of range");
        }
        for (block, b) in cold.blocks.iter().zip(cold.blocks.ids()) {
            let is_known = is_optional(&cold.imported_blocks, block.imported)
                && is_optional(&cold.origins, block.loop_id);
            require!(is_known, b, "its origin is out of range");
        }
        let imported = if self.is_edited() { &self.imported } else { function };
        for e in cold.edges.ids() {
            require!(is_optional(&imported.edges, cold.edges[e].imported), e, "its origin is out of range");
        }
        Ok(())
    }

    fn verify_tables(&self) -> Result<(), Invalid> {
        let Cold { types, fields, frames, .. } = &self.cold;
        for (layout, k) in types.iter().zip(0..) {
            let has_fields = layout.fields == 0 || layout.first_field + layout.fields <= fields.count();
            require!(has_fields, Type::other(k), "its fields are out of range");
        }
        for f in frames.ids() {
            require!(frames[f].parent.is_none() || frames[f].parent.0 < f.0, f, "its parent comes later");
        }
        Ok(())
    }

    fn verify_records(&self) -> Result<(), Invalid> {
        let (function, cold) = (&self.function, &self.cold);
        let is_known = |shown: &Shown| match *shown {
            Shown::Node(n) => n.0 < function.instructions(),
            Shown::Leaf(origin) => cold.origins.has(origin),
            Shown::Ghost(ghost) => cold.ghosts.has(ghost),
            Shown::Absent | Shown::Literal(..) => true,
        };
        let mut last = NodeId(0);
        for (k, record) in cold.records.iter().enumerate() {
            let (before, place) = (record.before, || format!("record {k} before {}", record.before));
            let is_placed = before.0 < function.instructions() && function.nodes[before].op != Op::Phi;
            require!(is_placed, place(), "no record may stand there");
            require!(std::mem::replace(&mut last, before) <= before, place(), "it is out of order");
            require!(is_optional(&cold.frames, record.frame), place(), "its frame is out of range");
            let has_values = record.first + record.count <= cold.shown.count();
            require!(
                has_values && cold.shown_by(record).iter().all(is_known),
                place(),
                "a value is out of range"
            );
        }
        for (ghost, k) in cold.ghosts.iter().zip(0..) {
            require!(ghost.operands.iter().all(is_known), format!("ghost {k}"), "an operand is out of range");
        }
        Ok(())
    }
}

fn is_later(function: &Function, v: NodeId, user: NodeId) -> bool {
    v >= user && function.nodes[v].block.is_some()
}

/// Whether `v` is there at the end of the reached block `b`, before its terminator.
fn is_available(function: &Function, tree: &Dominators, v: NodeId, b: BlockId) -> bool {
    let node = &function.nodes[v];
    if node.op != Op::Invoke {
        return node.block.is_none() || tree.dominates(node.block, b);
    }
    // The result of an invoke is there only behind its normal edge.
    let normal = function.blocks[node.block].first_edge;
    let to = function.edges[normal].to;
    let comes_back = |from| !tree.reaches(from) || tree.dominates(to, from);
    tree.dominates(to, b)
        && function
            .incoming_of(&function.blocks[to])
            .iter()
            .all(|&e| e == normal || comes_back(function.edges[e].from))
}

/// An edited function may have several nodes for one constant.
fn have_one_row(function: &Function, first: &Edge, second: &Edge) -> bool {
    function.row_of(first).iter().zip(function.row_of(second)).all(|(&x, &y)| {
        let is_leaf = |v| function.nodes[v].block.is_none();
        let bits = function.literal(x).zip(function.literal(y));
        x == y || (is_leaf(x) && is_leaf(y) && bits.is_none_or(|(x, y)| x == y))
    })
}
