//! What `noalias` parameters promise about a function's accesses, in a form that outlasts inlining.

use lv_ir::{Definition, NodeId, Op, Opcode, Table, Traits, span};

use super::usage::{Bases, ELSEWHERE, PRIVATE, Usage};

/// As in [`lv_ir::Scopes`].
#[derive(Clone, Copy, Default)]
pub struct Relation {
    pub inside: u32,
    pub apart: u32,
}

/// The scopes of one function, each of which has its parameter's bit.
pub struct Scoping {
    /// Those that keep a write apart from another access.
    pub scopes: u32,
    pub accesses: Table<NodeId, Relation>,
}

impl Scoping {
    /// `None` if no scope matters. Calls, atomics and fences get none: they may order another thread's accesses.
    pub fn of(usage: &mut Usage, definition: &Definition) -> Option<Self> {
        let Definition { function, cold, .. } = definition;
        let leaves = (function.instructions()..function.nodes.count()).map(NodeId);
        let exclusive = leaves
            .filter(|&v| function.nodes[v].op == Op::Argument)
            .filter(|&v| function.nodes[v].traits.contains(Traits::IDENTIFIED))
            .fold(0, |all, v| all | 1u32.checked_shl(cold.origin(v).immediate).unwrap_or(0));
        if exclusive == 0 || !usage.find(definition) {
            return None;
        }
        let (mut all, mut writes) = (Relation::default(), Relation::default());
        let mut accesses = Table::<NodeId, Relation>::default();
        for n in span(NodeId(0), function.instructions()) {
            let own = relate(accessed(usage, definition, n), exclusive, usage.captured as u32);
            let is_write = function.nodes[n].op != Op::Load;
            for seen in [Some(&mut all), is_write.then_some(&mut writes)].into_iter().flatten() {
                *seen = Relation { inside: seen.inside | own.inside, apart: seen.apart | own.apart };
            }
            accesses.push(own);
        }
        let scopes = writes.inside & all.apart | all.inside & writes.apart;
        for own in accesses.iter_mut() {
            // An access that is inside fewer scopes would be apart from more.
            let inside = if own.inside & !scopes == 0 { own.inside } else { 0 };
            *own = Relation { inside, apart: own.apart & scopes };
        }
        (scopes != 0).then_some(Self { scopes, accesses })
    }
}

/// What `n` touches, if it is a plain access.
fn accessed(usage: &Usage, Definition { function, cold, .. }: &Definition, n: NodeId) -> Bases {
    let node = &function.nodes[n];
    let of = |k| usage.bases[function.operands[node.first + k]];
    match node.op {
        Op::Load => of(0),
        Op::Store => of(1),
        Op::Fill if cold.origin(n).opcode == Opcode::Memset => of(0),
        Op::Fill => of(0) | of(1),
        _ => 0,
    }
}

fn relate(bases: Bases, exclusive: u32, captured: u32) -> Relation {
    if bases & !PRIVATE == 0 {
        return Relation::default();
    }
    let reached = bases as u32 | if bases & ELSEWHERE == 0 { 0 } else { captured };
    let inside = if bases & !Bases::from(exclusive) == 0 { bases as u32 } else { 0 };
    Relation { inside, apart: exclusive & !reached }
}
