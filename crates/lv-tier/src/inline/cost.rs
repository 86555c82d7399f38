//! How much code is left of a callee once it is inlined with certain arguments.
//!
//! One pass forward finds the values and edges that the arguments decide, and one pass back counts what is
//! still needed. It is an estimate: nothing is rewritten on its word.

use super::outline::{Action, Operand, Outline, Source, Step};

/// A call, apart from its arguments. Sizes are roughly in machine instructions.
pub const CALL_SIZE: i64 = 6;
/// What it is worth that a call through a pointer becomes a direct one, which may be inlined in turn.
const DIRECT_CALL_BONUS: i64 = 20;

#[derive(Clone, Copy, PartialEq)]
enum Known {
    Nothing,
    Integer(u64),
    /// A constant that is not null.
    Address,
    Constant,
    /// A fixed place in the caller's slot that this parameter points into.
    Slot(usize),
}

impl Known {
    fn of(operand: &Operand) -> Self {
        match operand.source {
            Source::Integer => Self::Integer(operand.number),
            Source::Address | Source::ConstantData => Self::Address,
            Source::Constant => Self::Constant,
            _ => Self::Nothing,
        }
    }

    fn is_constant(self) -> bool {
        matches!(self, Self::Integer(_) | Self::Address | Self::Constant)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Exit {
    NotReached,
    Any,
    OnlyTo(u32),
}

/// Estimates sizes, and keeps its memory between them.
#[derive(Default)]
pub struct Estimator {
    parameters: Vec<Known>,
    /// By parameter: its slot has a use that keeps it in memory.
    escapes: Vec<bool>,
    /// By step.
    values: Vec<Known>,
    is_needed: Vec<bool>,
    /// By block.
    exits: Vec<Exit>,
}

impl Estimator {
    /// The size of `body` with these `arguments`. Parameters past the last argument are unknown.
    pub fn size(&mut self, body: &Outline, arguments: &[Operand]) -> i64 {
        let known = |(index, argument): (usize, &Operand)| match argument.source {
            Source::Slot => Known::Slot(index),
            _ => Known::of(argument),
        };
        self.parameters.clear();
        self.parameters.extend(arguments.iter().enumerate().map(known));
        self.parameters.resize(body.parameters, Known::Nothing);
        reset(&mut self.escapes, body.parameters, false);
        reset(&mut self.values, body.steps.len(), Known::Nothing);
        reset(&mut self.is_needed, body.steps.len(), false);
        reset(&mut self.exits, body.blocks.len(), Exit::NotReached);
        self.propagate(body);
        self.count(body)
    }

    fn value(&self, operand: &Operand) -> Known {
        match operand.source {
            Source::Step => self.values[operand.number as usize],
            Source::Parameter => self.parameters[operand.number as usize],
            _ => Known::of(operand),
        }
    }

    fn propagate(&mut self, body: &Outline) {
        self.exits[0] = Exit::Any;
        for (block, b) in body.blocks.iter().zip(0..) {
            if self.exits[b as usize] == Exit::NotReached {
                continue;
            }
            let mut tested = Known::Nothing;
            for index in block.steps() {
                let step = &body.steps[index];
                let operands = body.operands_of(step);
                self.values[index] = self.evaluate(step, operands, b);
                self.note_uses(step, operands, self.values[index]);
                if let (Action::Test, Some(condition)) = (step.action, operands.first()) {
                    tested = self.value(condition);
                }
            }
            let edges = body.edges_of(block);
            let taken = match tested {
                Known::Integer(bits) => {
                    let by_case = edges.iter().find(|edge| edge.has_case && edge.case == bits);
                    by_case.or(edges.iter().find(|edge| !edge.has_case))
                }
                _ => None,
            };
            self.exits[b as usize] = taken.map_or(Exit::Any, |edge| Exit::OnlyTo(edge.to));
            for edge in taken.map_or(edges, std::slice::from_ref).iter().filter(|edge| edge.to > b) {
                self.exits[edge.to as usize] = Exit::Any;
            }
        }
    }

    fn note_uses(&mut self, step: &Step, operands: &[Operand], result: Known) {
        for (position, operand) in operands.iter().enumerate() {
            if let Known::Slot(parameter) = self.value(operand) {
                let is_access = matches!(
                    (step.action, position),
                    (Action::Load | Action::Builtin | Action::Marker, _) | (Action::Store, 1)
                );
                self.escapes[parameter] |= !is_access && result == Known::Nothing;
            }
            // The pass back reaches a loop's PHI only after the value that comes around.
            if step.action == Action::Phi && operand.source == Source::Step && result == Known::Nothing {
                self.is_needed[operand.number as usize] = true;
            }
        }
    }

    fn evaluate(&self, step: &Step, operands: &[Operand], block: u32) -> Known {
        let operand =
            |position: usize| operands.get(position).map_or(Known::Nothing, |operand| self.value(operand));
        let are_constant =
            |operands: &[Operand]| operands.iter().all(|operand| self.value(operand).is_constant());
        let (a, b) = (operand(0), operand(1));
        match (step.action, a, b) {
            (Action::Phi, ..) => self.merge(operands, block),
            (Action::Select, Known::Integer(condition), _) => operand(if condition == 0 { 2 } else { 1 }),
            (Action::Offset, Known::Slot(_) | Known::Address, _) if are_constant(&operands[1..]) => a,
            (Action::IsConstant, ..) => Known::Integer(a.is_constant().into()),
            (Action::Eq | Action::Ne, Known::Slot(_) | Known::Address, Known::Integer(0)) => {
                Known::Integer((step.action == Action::Ne).into())
            }
            (Action::And | Action::Mul, Known::Integer(0), _)
            | (Action::And | Action::Mul, _, Known::Integer(0)) => Known::Integer(0),
            (Action::Or, Known::Integer(1), _) | (Action::Or, _, Known::Integer(1)) if step.width == 1 => {
                Known::Integer(1)
            }
            _ if step.action as u8 > Action::Compute as u8 || !are_constant(operands) => Known::Nothing,
            (_, Known::Integer(a), b) => {
                let b = if let Known::Integer(b) = b { Some(b) } else { None };
                fold(step, a, b).map_or(Known::Constant, Known::Integer)
            }
            _ => Known::Constant,
        }
    }

    /// The one value of a PHI's edges that can be taken. Nothing is assumed of a loop.
    fn merge(&self, operands: &[Operand], block: u32) -> Known {
        let mut values = operands.iter().filter_map(|operand| match self.exits[operand.block as usize] {
            _ if operand.block >= block => Some(Known::Nothing),
            Exit::Any => Some(self.value(operand)),
            exit => (exit == Exit::OnlyTo(block)).then(|| self.value(operand)),
        });
        match values.next() {
            Some(first @ (Known::Integer(_) | Known::Slot(_))) if values.all(|value| value == first) => first,
            _ => Known::Nothing,
        }
    }

    fn count(&mut self, body: &Outline) -> i64 {
        let mut size = 0;
        for (block, b) in body.blocks.iter().zip(0..body.blocks.len()).rev() {
            if self.exits[b] == Exit::NotReached {
                continue;
            }
            let mut own = 0;
            for index in block.steps().rev() {
                let step = &body.steps[index];
                let has_effect = step.action as u8 >= Action::Store as u8 && step.action != Action::Marker;
                if !has_effect && (!self.is_needed[index] || self.values[index] != Known::Nothing) {
                    continue;
                }
                let operands = body.operands_of(step);
                for operand in operands.iter().filter(|operand| operand.source == Source::Step) {
                    self.is_needed[operand.number as usize] = true;
                }
                own += match step.action {
                    Action::Test if self.exits[b] == Exit::Any => body.edges_of(block).len() as i64 - 1,
                    _ => self.size_of(step, operands),
                };
            }
            // Such code is laid out of the way, and needs few registers.
            size += if block.is_cold { own / 2 } else { own };
        }
        size
    }

    fn size_of(&self, step: &Step, operands: &[Operand]) -> i64 {
        let is_promoted =
            |address| matches!(self.value(address), Known::Slot(parameter) if !self.escapes[parameter]);
        match step.action {
            Action::Phi | Action::Rename | Action::Alloca | Action::Marker | Action::Test | Action::Leave => {
                0
            }
            Action::Resize => (step.width > step.operand_width && step.operand_width < 32).into(),
            Action::Offset => operands[1..].iter().any(|index| !self.value(index).is_constant()).into(),
            Action::Load => (!is_promoted(&operands[0])).into(),
            Action::Store => (!is_promoted(&operands[1])).into(),
            Action::Call => {
                let becomes_direct = operands.last().is_some_and(|callee| {
                    callee.source == Source::Parameter && self.value(callee) == Known::Address
                });
                CALL_SIZE + operands.len() as i64 - 1 - if becomes_direct { DIRECT_CALL_BONUS } else { 0 }
            }
            _ => 1,
        }
    }
}

fn reset<T: Clone>(items: &mut Vec<T>, count: usize, item: T) {
    items.clear();
    items.resize(count, item);
}

/// The result of an integer operation on `a` and, if it takes two operands, `b`.
fn fold(step: &Step, a: u64, b: Option<u64>) -> Option<u64> {
    if step.width == 0 || step.operand_width == 0 {
        return None;
    }
    let spare = 64 - u32::from(step.operand_width);
    let signed = |bits: u64| (bits << spare) as i64 >> spare;
    let bits = match step.action {
        Action::Resize => a,
        Action::SignExtend => signed(a) as u64,
        Action::Add => a.wrapping_add(b?),
        Action::Sub => a.wrapping_sub(b?),
        Action::Mul => a.wrapping_mul(b?),
        Action::And => a & b?,
        Action::Or => a | b?,
        Action::Xor => a ^ b?,
        Action::Shl => a.checked_shl(b?.try_into().ok()?)?,
        Action::LShr => a.checked_shr(b?.try_into().ok()?)?,
        Action::Eq => (a == b?).into(),
        Action::Ne => (a != b?).into(),
        Action::Ult => (a < b?).into(),
        Action::Ule => (a <= b?).into(),
        Action::Slt => (signed(a) < signed(b?)).into(),
        Action::Sle => (signed(a) <= signed(b?)).into(),
        _ => return None,
    };
    Some(bits & u64::MAX >> (64 - step.width))
}
