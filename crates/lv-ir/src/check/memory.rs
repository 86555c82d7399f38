//! Whether a load still sees what an earlier store wrote or an earlier load saw.

use super::claims::Claims;
use crate::{Node, NodeId, Op, Table, Traits};

/// For each instruction of one function, the last write and the object; listed when a proof first needs one.
#[derive(Debug, Default)]
pub struct Writes {
    /// The last write before it on every path, or the first instruction of a block in which paths with
    /// different ones meet.
    last: Table<NodeId, State>,
    /// For a GEP: the value that it is derived from by GEPs.
    objects: Table<NodeId, NodeId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    After(NodeId),
    Unknown(NodeId),
}

impl Writes {
    /// Must come before the first proof about another function or plan.
    pub fn forget(&mut self) {
        self.last.clear();
    }

    fn after(&self, n: NodeId, node: &Node) -> State {
        if node.traits.contains(Traits::CLOBBERS) { State::After(n) } else { self.last[n] }
    }

    fn list(&mut self, claims: &Claims) {
        let function = claims.function;
        self.last.reset(function.instructions(), State::Unknown(NodeId::NONE));
        self.objects.reset(function.instructions(), NodeId::NONE);
        for b in function.blocks.ids().filter(|&b| claims.tree.reaches(b)) {
            let (block, mut state) = (&function.blocks[b], None);
            let unknown = State::Unknown(block.first);
            for from in claims.ways_into(b).map(|e| function.edges[e].from) {
                let exit = function.blocks[from].terminator;
                let left = if from < b { self.after(exit, &function.nodes[exit]) } else { unknown };
                state = Some(if state.is_none_or(|state| state == left) { left } else { unknown });
            }
            let mut state = state.unwrap_or(unknown);
            for n in block.instructions() {
                self.last[n] = state;
                state = self.after(n, &function.nodes[n]);
            }
        }
    }

    /// The value that the simplified `address` is derived from by GEPs.
    fn object_of(&mut self, claims: &Claims, address: NodeId) -> NodeId {
        let base_of = |v: NodeId| {
            let node = &claims.function.nodes[v];
            node.op.is_gep().then(|| claims.operand(node, 0)).filter(|&base| claims.precedes(base, v))
        };
        let mut object = address;
        while let Some(base) = base_of(object) {
            object = if self.objects[object].is_some() { self.objects[object] } else { base };
        }
        let mut v = address;
        while let Some(base) = base_of(v).filter(|_| self.objects[v].is_none()) {
            (self.objects[v], v) = (object, base);
        }
        object
    }

    /// Whether `write` cannot change a byte that `load` reads.
    fn are_apart(&mut self, claims: &Claims, load: &Node, write: &Node) -> bool {
        let nodes = &claims.function.nodes;
        let (read, written) = match write.op {
            Op::Fill => (claims.operand(load, 0), claims.operand(write, 0)),
            Op::Store | Op::Lifetime => (claims.operand(load, 0), claims.operand(write, write.count - 1)),
            _ => return false,
        };
        let [x, y] = [read, written].map(|address| self.object_of(claims, address));
        let is_origin = |v| matches!(nodes[v].op, Op::Alloca | Op::Global | Op::Argument);
        let is_private = |v| nodes[v].op == Op::Alloca || nodes[v].traits.contains(Traits::IDENTIFIED);
        let are_globals = nodes[x].op == Op::Global && nodes[y].op == Op::Global;
        if x != y && is_origin(x) && is_origin(y) && (is_private(x) || is_private(y) || are_globals) {
            return true;
        }
        let [(a, a_start), (b, b_start)] = [read, written].map(|address| {
            let node = &nodes[address];
            if node.op == Op::Offset { (claims.operand(node, 0), node.key) } else { (address, 0) }
        });
        // Offsets have signs, so each access must end before the other starts on a circle.
        let are_disjoint =
            b_start.wrapping_sub(a_start) >= load.key && a_start.wrapping_sub(b_start) >= write.key;
        write.op == Op::Store && load.key != 0 && write.key != 0 && claims.agree(a, b) && are_disjoint
    }

    /// Whether no write between the load or store `source` and `load`, which it precedes, changes what that reads.
    pub fn leave_alone(&mut self, claims: &Claims, load: NodeId, source: NodeId) -> bool {
        if self.last.is_empty() {
            self.list(claims);
        }
        let nodes = &claims.function.nodes;
        let (mut state, wanted) = (self.last[load], self.after(source, &nodes[source]));
        if state == wanted
            || nodes[self.object_of(claims, claims.operand(&nodes[load], 0))]
                .traits
                .contains(Traits::UNCHANGING)
        {
            return true;
        }
        while state != wanted {
            match state {
                State::After(write) if self.are_apart(claims, &nodes[load], &nodes[write]) => {
                    state = self.last[write]
                }
                _ => return false,
            }
        }
        true
    }
}
