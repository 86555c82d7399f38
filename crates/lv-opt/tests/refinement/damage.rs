//! The ways in which a plan can be wrong.

use lv_cpu::Solver;
use lv_ir::{
    BlockId, BlockTraits, Bound, Detail, EdgeEdit, EdgeId, Fate, FlowRule, Function, NodeEdit, NodeId, Op,
    Place, Plan, Reason, Request, Stages, Traits, UseEdit, span,
};

use crate::machine::mix;

/// A function, a copy of its plan, and a source of choices.
pub struct Victim<'a> {
    pub function: &'a Function,
    pub plan: Plan,
    pub random: u64,
}

/// Gives `None` if the plan has nothing of the kind to damage.
pub type Damage = fn(&mut Victim) -> Option<()>;

fn pick<T>(random: &mut u64, items: impl Iterator<Item = T>) -> Option<T> {
    let mut items: Vec<_> = items.collect();
    *random = mix(*random, 1);
    (!items.is_empty()).then(|| items.swap_remove(*random as usize % items.len()))
}

pub fn solve(function: &Function) -> Plan {
    let mut plan = Plan::default();
    Solver::default().solve(function, &Request::new(Stages::PIPELINE), &mut plan);
    plan
}

impl Victim<'_> {
    fn is_kept(&self, n: NodeId) -> bool {
        self.plan.nodes.iter().all(|edit| edit.node != n)
    }

    fn node(&mut self, fits: impl Fn(&Self, NodeId) -> bool) -> Option<NodeId> {
        let nodes: Vec<_> = self.function.nodes.ids().filter(|&n| fits(self, n)).collect();
        pick(&mut self.random, nodes.into_iter())
    }

    /// An instruction that stays, and has `traits`.
    fn kept(&mut self, traits: Traits) -> Option<NodeId> {
        self.node(|this, n| {
            this.function.nodes[n].block.is_some()
                && this.function.nodes[n].traits.contains(traits)
                && this.is_kept(n)
        })
    }

    /// Another value that stays, has the type of `v`, and is most likely there wherever `v` is.
    fn like(&mut self, v: NodeId) -> Option<NodeId> {
        let like = *self.function.nodes.get(v.0 as usize)?;
        self.node(|this, n| {
            let node = &this.function.nodes[n];
            let is_there =
                node.block.is_none() || (n < v && [BlockId::ENTRY, like.block].contains(&node.block));
            n != v && node.ty == like.ty && is_there && this.is_kept(n)
        })
    }

    fn block(&mut self) -> Option<BlockId> {
        pick(&mut self.random, self.function.blocks.ids().skip(1))
    }

    fn edit(&mut self, fits: impl Fn(&NodeEdit) -> bool) -> Option<&mut NodeEdit> {
        pick(&mut self.random, self.plan.nodes.iter_mut().filter(|edit| fits(edit)))
    }

    fn erase(&mut self, node: NodeId, fate: Fate, reason: Reason, with: NodeId, bits: u64) {
        let at = self.plan.nodes.partition_point(|edit| edit.node < node);
        self.plan
            .nodes
            .insert(at, NodeEdit { node, fate, with, reason, via: with, witness: NodeId::NONE, bits });
    }

    /// The edit of an edge that stays, which is made if there is none.
    fn edge(&mut self, fits: impl Fn(&EdgeEdit) -> bool) -> Option<&mut EdgeEdit> {
        let (function, edits) = (self.function, &mut self.plan.edges);
        let edit_of = |edge| {
            edits
                .iter()
                .copied()
                .find(|edit| edit.edge == edge)
                .unwrap_or(EdgeEdit { edge, becomes: function.edges[edge] })
        };
        let edit = pick(
            &mut self.random,
            function.edges.ids().map(edit_of).filter(|edit| edit.becomes.to.is_some() && fits(edit)),
        )?;
        let at = edits.binary_search_by_key(&edit.edge, |edit| edit.edge).unwrap_or_else(|at| {
            edits.insert(at, edit);
            at
        });
        Some(&mut edits[at])
    }

    /// Takes the plan of a function that differs in one place: its edits and reasons all fit each other.
    fn misread(
        &mut self,
        fits: impl Fn(&Function, NodeId) -> bool,
        change: impl Fn(&mut Self, &mut Function, NodeId) -> Option<()>,
    ) -> Option<()> {
        let (n, mut other) = (self.node(|this, n| fits(this.function, n))?, self.function.clone());
        change(self, &mut other, n)?;
        other.validate().ok()?;
        self.plan = solve(&other);
        Some(())
    }
}

/// Each kind of damage, after the name of a rejection that it must meet with.
pub const DAMAGES: &[(&str, Damage)] = &[
    ("OutOfRange", |it| {
        let end = it.function.nodes.end() + 99;
        it.edit(|edit| edit.fate == Fate::Same).map(|edit| edit.with = end)
    }),
    ("NotRemovable", |it| {
        it.kept(Traits::CLOBBERS).map(|n| it.erase(n, Fate::Dead, Reason::Unused, NodeId::NONE, 0))
    }),
    ("StillUsed", |it| {
        it.kept(Traits::REMOVABLE).map(|n| it.erase(n, Fate::Dead, Reason::Unused, NodeId::NONE, 0))
    }),
    ("Misfit", |it| it.edit(|edit| edit.fate == Fate::Constant).map(|edit| edit.bits = u64::MAX)),
    ("NotDominated", |it| {
        let n = it.kept(Traits::MERGEABLE)?;
        let later =
            it.node(|it, v| v > n && it.function.nodes[v].ty == it.function.nodes[n].ty && it.is_kept(v))?;
        it.erase(n, Fate::Same, Reason::Simplified, later, 0);
        Some(())
    }),
    ("WrongConstant", |it| it.edit(|edit| edit.fate == Fate::Constant).map(|edit| edit.bits ^= 1)),
    ("WrongConstant", |it| {
        it.kept(Traits::MERGEABLE)
            .map(|n| it.erase(n, Fate::Constant, Reason::Evaluated, NodeId::NONE, it.random & 1))
    }),
    ("NotSame", |it| {
        let n = it.kept(Traits::MERGEABLE)?;
        it.like(n).map(|with| it.erase(n, Fate::Same, Reason::Simplified, with, 0))
    }),
    ("NotEqual", |it| {
        let n = it.kept(Traits::MERGEABLE)?;
        let kind = |it: &Victim, n| (it.function.nodes[n].op, it.function.nodes[n].ty);
        let leader = it.node(|it, v| v < n && kind(it, v) == kind(it, n) && it.is_kept(v))?;
        it.erase(n, Fate::Merged, Reason::Repeated, leader, 0);
        Some(())
    }),
    ("WrongReason", |it| it.edit(|edit| edit.fate == Fate::Merged).map(|edit| edit.fate = Fate::Same)),
    ("WrongReplacement", |it| {
        let n = it.edit(|edit| edit.fate == Fate::Same)?.node;
        let with = it.like(n)?;
        it.edit(|edit| edit.node == n).map(|edit| edit.with = with)
    }),
    ("WrongBound", |it| {
        // A comparison that only a forged bound decides.
        let n = it.node(|it, n| it.function.nodes[n].op == Op::Eq && it.is_kept(n))?;
        for (&node, low) in it.function.operands_of(&it.function.nodes[n]).iter().zip([0, 2]) {
            it.plan.bounds.retain(|bound| bound.node != node);
            it.plan.bounds.extend(it.function.nodes[node].block.is_some().then_some(Bound {
                node,
                spare: 0,
                low,
                high: low + 1,
            }));
        }
        it.plan.bounds.sort_by_key(|bound| bound.node);
        it.erase(n, Fate::Constant, Reason::Evaluated, NodeId::NONE, 0);
        Some(())
    }),
    ("WrongOperand", |it| {
        let user = it.function.nodes[it.kept(Traits::CLOBBERS)?];
        let slot = pick(&mut it.random, span(user.first, user.count))?;
        let ty = it.function.nodes[it.function.operands[slot]].ty;
        let with =
            it.node(|it, v| it.function.nodes[v].op == Op::Literal && it.function.nodes[v].ty == ty)?;
        it.plan.uses.retain(|edit| edit.slot != slot);
        it.plan.uses.push(UseEdit { slot, with });
        it.plan.uses.sort_by_key(|edit| edit.slot);
        Some(())
    }),
    ("BrokenChain", |it| {
        pick(&mut it.random, it.plan.blocks.iter_mut()).map(|edit| edit.next = BlockId::NONE)
    }),
    ("WrongBlock", |it| {
        let hoisted = it.plan.blocks.iter_mut().filter(|edit| edit.hoisted_to.is_some());
        pick(&mut it.random, hoisted).map(|edit| edit.hoisted_to = BlockId::NONE)
    }),
    ("WrongBlock", |it| {
        let k = pick(
            &mut it.random,
            (0..it.plan.blocks.len()).filter(|&k| it.plan.blocks[k].condition.is_some()),
        )?;
        it.like(it.plan.blocks[k].condition).map(|v| it.plan.blocks[k].condition = v)
    }),
    ("WrongEdges", |it| it.edge(|_| true).map(|edit| edit.becomes.to = BlockId::NONE)),
    ("WrongTarget", |it| {
        let to = it
            .block()
            .filter(|&b| it.plan.blocks.iter().all(|edit| edit.block != b || edit.place == Place::Stays))?;
        it.edge(|_| true).map(|edit| edit.becomes.to = to)
    }),
    ("WrongTarget", |it| {
        let case = it.edge(|edit| edit.becomes.case.is_some())?.becomes.case;
        let other = it.like(case)?;
        it.edge(|edit| edit.becomes.case == case).map(|edit| edit.becomes.case = other)
    }),
    ("WrongArgument", |it| {
        let other = it.function.edges[pick(&mut it.random, it.function.edges.ids())?];
        it.edge(|edit| edit.becomes.to == other.to && edit.becomes.row != other.row)
            .map(|edit| edit.becomes.row = other.row)
    }),
    ("WrongArgument", |it| {
        let k = pick(&mut it.random, 0..it.plan.rows.len())?;
        it.like(it.plan.rows[k]).map(|v| it.plan.rows[k] = v)
    }),
    ("TwoArguments", |it| {
        let function = it.function;
        let edge = function.edges[pick(
            &mut it.random,
            function.edges.ids().filter(|&e| function.blocks[function.edges[e].to].phis != 0),
        )?];
        let row: Option<Vec<_>> = function.row_of(&edge).iter().map(|&v| it.like(v)).collect();
        let start = function.operands.end() + it.plan.rows.len() as u32;
        it.plan.rows.extend(row?);
        it.edge(|edit| edit.becomes == edge).map(|edit| edit.becomes.row = start)
    }),
    ("WrongSelect", |it| {
        pick(&mut it.random, it.plan.selects.iter_mut())
            .map(|select| std::mem::swap(&mut select.on_true, &mut select.on_false))
    }),
    ("WrongSelect", |it| {
        let k = pick(&mut it.random, 0..it.plan.selects.len())?;
        it.like(it.plan.selects[k].condition).map(|v| it.plan.selects[k].condition = v)
    }),
    ("WrongStep", |it| {
        let edge = pick(&mut it.random, it.function.edges.ids())?;
        pick(&mut it.random, it.plan.steps.iter_mut()).map(|step| step.edge = edge)
    }),
    ("WrongStep", |it| {
        use FlowRule::*;
        let rule = pick(
            &mut it.random,
            [Dissolve, Merge, Decide, Flatten, Switch, Join, Unify, Bypass].into_iter(),
        )?;
        pick(&mut it.random, it.plan.steps.iter_mut()).map(|step| step.rule = rule)
    }),
    ("WrongChoice", |it| {
        it.misread(
            |function, n| function.nodes[n].op.is_test(),
            |it, other, n| {
                let (slot, ty) = (other.nodes[n].first, other.nodes[other.operands[other.nodes[n].first]].ty);
                it.node(|it, v| it.function.nodes[v].op == Op::Literal && it.function.nodes[v].ty == ty)
                    .map(|v| other.operands[slot] = v)
            },
        )
    }),
    ("WrongTarget", |it| {
        it.misread(
            |function, n| function.nodes[n].op == Op::Branch,
            |_, other, n| {
                let first: EdgeId = other.blocks[other.nodes[n].block].first_edge;
                other.edges.swap(first.0 as usize, first.0 as usize + 1);
                other.index_edges();
                Some(())
            },
        )
    }),
    ("NotSame", |it| {
        it.misread(
            |function, n| function.nodes[n].op.is_arithmetic() && function.nodes[n].count == 2,
            |it, other, n| {
                let compares = other.nodes[n].op.is_comparison();
                let others: Vec<_> = if compares {
                    crate::comparisons().collect()
                } else {
                    Op::all().filter(|op| op.is_binary()).collect()
                };
                pick(&mut it.random, others.into_iter()).map(|op| other.nodes[n].op = op)
            },
        )
    }),
    ("WrongConstant", |it| {
        it.misread(
            |function, n| function.nodes[n].count != 0,
            |it, other, n| {
                let slot = pick(&mut it.random, span(other.nodes[n].first, other.nodes[n].count))?;
                let literal = it.like(other.operands[slot]).filter(|&v| other.nodes[v].block.is_none());
                literal.map(|v| other.operands[slot] = v)
            },
        )
    }),
    ("WrongConstant", |it| {
        it.misread(
            |function, n| function.nodes[n].op == Op::Argument && function.nodes[n].ty.is_integer(),
            |it, other, n| {
                other.nodes[n].detail = other.details.add(Detail::range(it.random & 1, 1 + (it.random & 1)));
                Some(())
            },
        )
    }),
    ("Clobbered", |it| {
        it.misread(
            |function, n| function.nodes[n].traits.contains(Traits::CLOBBERS),
            |_, other, n| {
                other.nodes[n].traits -= Traits::CLOBBERS;
                Some(())
            },
        )
    }),
    ("NotCheap", |it| {
        it.misread(
            |_, n| n == NodeId(0),
            |_, other, _| {
                other
                    .nodes
                    .iter_mut()
                    .filter(|node| !node.op.is_terminator())
                    .for_each(|node| node.traits |= Traits::CHEAP);
                Some(())
            },
        )
    }),
    ("NeededBlock", |it| {
        it.misread(
            |_, n| n == NodeId(0),
            |_, other, _| {
                other.blocks.iter_mut().for_each(|block| block.traits -= BlockTraits::ADDRESS_TAKEN);
                Some(())
            },
        )
    }),
    ("Bypassed", |it| {
        // The solver overlooks every use of a PHI by a store or a call.
        it.misread(
            |_, n| n == NodeId(0),
            |it, other, _| {
                let users = it.function.nodes.iter().filter(|node| node.traits.contains(Traits::CLOBBERS));
                for slot in users.flat_map(|node| span(node.first, node.count)) {
                    let used = it.function.nodes[other.operands[slot]];
                    if used.op == Op::Phi {
                        other.operands[slot] = it.node(|it, v| {
                            it.function.nodes[v].block.is_none() && it.function.nodes[v].ty == used.ty
                        })?;
                    }
                }
                Some(())
            },
        )
    }),
];
