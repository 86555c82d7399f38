//! Runs a generated function as a plan leaves it, and records what can be seen from outside.

use std::collections::HashMap;

use lv_ir::{BlockId, Edge, Fate, Node, NodeId, Op, Operand, Outcome, Traits, Type, span};

use crate::program::{Bits, UndefinedBehaviour, compute, execute};

/// A scalar, or the two fields of an aggregate.
type Value = [Bits; 2];

/// A store, a call or an exit, and its operands.
pub type Event = (NodeId, Vec<Value>);

pub fn mix(a: u64, b: u64) -> u64 {
    let stirred = (a.rotate_left(23) ^ b).wrapping_add(0x9E37_79B9).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    (stirred ^ stirred >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 7
}

/// Mostly small or extreme, so that comparisons go both ways.
fn biased(random: u64) -> u64 {
    [0, 0, 1, 1, 2, 3, u64::MAX, random >> 3][random as usize % 8]
}

fn address_of(object: NodeId) -> u64 {
    0x5A5A << 48 | u64::from(object.0) << 24
}

struct Machine<'a> {
    outcome: Outcome<'a>,
    input: u64,
    values: Vec<Value>,
    /// What has been stored since the last call that may write.
    memory: HashMap<u64, Option<u8>>,
    calls: u64,
    events: Vec<Event>,
}

/// The events of a run on `input`, until it ends, has undefined behaviour, or has run so many `blocks`.
pub fn run(outcome: Outcome, input: u64, blocks: usize) -> Vec<Event> {
    let values = vec![[None; 2]; outcome.function.nodes.len() + outcome.plan.selects.len()];
    let mut machine =
        Machine { outcome, input, values, memory: HashMap::new(), calls: 0, events: Vec::new() };
    let mut head = BlockId::ENTRY;
    for _ in 0..blocks {
        let Ok(edge) = machine.run_chain(head) else { break };
        let target = &outcome.function.blocks[edge.to];
        let kept = span(target.first, target.phis).filter(|&phi| outcome.is_untouched(phi));
        let arguments: Vec<_> =
            kept.map(|phi| (phi, machine.value(outcome.argument(&edge, phi - target.first)))).collect();
        arguments.into_iter().for_each(|(phi, value)| machine.values[phi.0 as usize] = value);
        head = edge.to;
    }
    machine.events
}

/// Whether `new` starts with the events of `old`, but for any value in place of poison.
pub fn refines(old: &[Event], new: &[Event]) -> bool {
    let allows = |(old, new): (&Event, &Event)| {
        let mut fields = old.1.iter().flatten().zip(new.1.iter().flatten());
        old.0 == new.0 && fields.all(|(old, new)| old.is_none() || old == new)
    };
    old.len() <= new.len() && old.iter().zip(new).all(allows)
}

impl Machine<'_> {
    fn value(&self, v: NodeId) -> Value {
        let function = self.outcome.function;
        let n = match self.outcome.operand(v) {
            Operand::Constant { bits, .. } => return [Some(bits), None],
            Operand::Select(k) => return self.values[function.nodes.len() + k as usize],
            Operand::Node(n) => n,
        };
        let (node, random) = (&function.nodes[n], mix(self.input, n.0.into()));
        let bits = match node.op {
            Op::Literal => function.details[node.detail].low,
            Op::Global => address_of(n),
            Op::Argument if node.ty == Type::POINTER => {
                [0, 1 << 20, 1 << 20, (1 << 20) + 8][random as usize % 4]
            }
            Op::Argument => biased(random) & node.ty.greatest(),
            _ => return self.values[n.0 as usize],
        };
        [Some(bits), None]
    }

    fn operands(&self, node: &Node) -> Vec<Value> {
        let Outcome { function, plan, .. } = self.outcome;
        let input = |slot| {
            plan.uses.iter().find(|edit| edit.slot == slot).map_or(function.operands[slot], |edit| edit.with)
        };
        span(node.first, node.count).map(|slot| self.value(input(slot))).collect()
    }

    /// Runs the blocks that the plan joins to `head`, and gives the edge by which they are left.
    fn run_chain(&mut self, head: BlockId) -> Result<Edge, UndefinedBehaviour> {
        let outcome = self.outcome;
        let Outcome { function, plan, .. } = outcome;
        let mut b = head;
        while b.is_some() {
            for n in function.blocks[b].instructions().filter(|&n| outcome.is_untouched(n)) {
                if !matches!(function.nodes[n].op, Op::Phi | Op::Jump | Op::Branch | Op::Switch) {
                    self.values[n.0 as usize] = self.execute(n)?;
                }
            }
            for (k, select) in plan.selects.iter().enumerate().filter(|(_, select)| select.after == b) {
                let pick = |bit| self.value(if bit == 1 { select.on_true } else { select.on_false });
                self.values[function.nodes.len() + k] =
                    self.value(select.condition)[0].map_or([None; 2], pick);
            }
            b = outcome.block(b).next;
        }
        let exit = outcome.block(outcome.block(head).exit);
        let edges: Vec<_> =
            outcome.edges().iter().filter(|edge| edge.from == exit.block && edge.to.is_some()).collect();
        let old = function.terminator_of(exit.block);
        let tested = || {
            let value =
                if exit.condition.is_some() { self.value(exit.condition) } else { self.operands(old)[0] };
            value[0].ok_or(UndefinedBehaviour)
        };
        let edge = match exit.op {
            Op::Branch => edges.get(usize::from(tested()? == 0)),
            Op::Switch => {
                let bits = tested()?;
                let case =
                    edges.iter().find(|edge| edge.case.is_some() && self.value(edge.case)[0] == Some(bits));
                case.or(edges.iter().find(|edge| edge.case.is_none()))
            }
            Op::Invoke if !old.traits.contains(Traits::CANNOT_UNWIND) => {
                edges.get(mix(self.input, self.calls) as usize % 2)
            }
            _ => edges.first(),
        };
        edge.map(|&&edge| edge).ok_or(UndefinedBehaviour)
    }

    fn execute(&mut self, n: NodeId) -> Result<Value, UndefinedBehaviour> {
        let Outcome { function, plan, .. } = self.outcome;
        let (mut node, operands) = (function.nodes[n], self.operands(&function.nodes[n]));
        let mut declared = function.details[node.detail];
        for follower in plan.nodes.iter().filter(|edit| edit.fate == Fate::Merged && edit.with == n) {
            let follower = &function.nodes[follower.node];
            node.traits &= follower.traits | !Traits::NUW;
            let other = function.details[follower.detail];
            (declared.low, declared.high) = (declared.low.min(other.low), declared.high.max(other.high));
        }
        let scalars = [0, 1, 2].map(|k| operands.get(k).or(operands.last()).and_then(|value| value[0]));
        let ([a, b, _], no_wrap) = (scalars, node.traits.contains(Traits::NUW));
        let bits_of = |ty: Type| if ty.is_integer() { ty.width() } else { 64 };
        let from = function.operands_of(&node).first().map_or(1, |&v| bits_of(function.nodes[v].ty));
        let bits = match node.op {
            Op::Unreachable => return Err(UndefinedBehaviour),
            Op::Alloca => Some(address_of(n)),
            // Any value would do, so only a run without a plan has to stop.
            Op::Freeze if a.is_none() && plan.is_empty() => return Err(UndefinedBehaviour),
            Op::Freeze => a.or(Some(0)),
            Op::IsConstant => Some(1),
            Op::Offset => execute(Op::Add, no_wrap, 64, 64, [a, Some(node.key.into()), a])?,
            Op::Extract => operands[0][node.key as usize],
            Op::Insert => return Ok([b, operands[0][1]]),
            op if op.reports_overflow() => {
                return Ok(a.zip(b).map_or([None; 2], |(a, b)| with_overflow(op, from, a, b)));
            }
            Op::Load => self.load(a.ok_or(UndefinedBehaviour)?, &node),
            Op::Store => {
                let address = b.ok_or(UndefinedBehaviour)?;
                let bytes = (0..node.key)
                    .map(|k| (address.wrapping_add(k.into()), a.map(|bits| (bits >> (8 * k)) as u8)));
                self.memory.extend(bytes);
                self.events.push((n, operands));
                None
            }
            Op::Other if node.traits.contains(Traits::MERGEABLE) => a.zip(b).map(|(a, b)| biased(mix(a, b))),
            Op::Other | Op::Invoke | Op::Exit => {
                if node.traits.contains(Traits::CLOBBERS) {
                    self.memory.clear();
                    self.calls += 1;
                }
                self.events.push((n, operands));
                Some(biased(mix(self.input, self.events.len() as u64)))
            }
            op => execute(op, no_wrap, from, bits_of(node.ty), scalars)?,
        };
        let bits = bits.map(|bits| bits & u64::MAX >> (64 - bits_of(node.ty)));
        let stated = |bits: &u64| if node.ty.is_integer() { *bits } else { *bits.min(&1) };
        Ok([bits.filter(|bits| (declared.low..=declared.high).contains(&stated(bits))), None])
    }

    fn load(&self, address: u64, load: &Node) -> Bits {
        (0..u64::from(load.key)).rev().try_fold(0, |bits: u64, k| {
            let at = address.wrapping_add(k);
            let untouched = if at % 8 == 0 { biased(mix(mix(self.input, self.calls), at)) as u8 } else { 0 };
            Some(bits << 8 | u64::from(self.memory.get(&at).copied().unwrap_or(Some(untouched))?))
        })
    }
}

fn with_overflow(op: Op, width: u32, a: u64, b: u64) -> Value {
    let widen = if op >= Op::SaddOverflow { Op::Sext } else { Op::Zext };
    let [x, y] = [a, b].map(|bits| compute(widen, width, [bits, 0, 0]).unwrap());
    let exact = match op {
        Op::UaddOverflow | Op::SaddOverflow => x + y,
        Op::UsubOverflow | Op::SsubOverflow => x - y,
        _ => x.wrapping_mul(y),
    };
    let bits = exact as u64 & u64::MAX >> (64 - width);
    [Some(bits), Some((compute(widen, width, [bits, 0, 0]) != Some(exact)).into())]
}
