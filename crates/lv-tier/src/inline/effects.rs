//! What a call of a function can do, from which its attributes follow.

use super::outline::{Action, Operand, Outline, Source, effect};

/// The bits of [`effect`] that hold for a function.
#[derive(Debug)]
pub struct Effects {
    /// Apart from what it does through its parameters.
    pub at_large: u8,
    /// Through each parameter.
    pub parameters: Vec<u8>,
}

/// The objects that a pointer may be based on: a bit for each of the first parameters, and one for all else.
/// The function's own allocas, and constants, have none: no caller can tell what happens to them.
type Bases = u64;
const ELSEWHERE: Bases = 1 << 63;
const ACCESS: u8 = effect::READS | effect::WRITES;
/// Bounds the work on pointers that go around nested loops.
const MOST_PASSES: usize = 8;

/// The effects of `body`, unless they take too long to find.
pub fn infer(body: &Outline) -> Option<Effects> {
    let bases = find_bases(body)?;
    let mut at_large = if body.has_loop() { effect::MAY_NOT_RETURN } else { 0 };
    let mut parameters = vec![0; body.parameters];
    parameters.iter_mut().skip(ELSEWHERE.ilog2() as usize).for_each(|own| *own = ACCESS | effect::CAPTURES);
    for step in &body.steps {
        at_large |= step.effects;
        for operand in body.operands_of(step) {
            let mut rest = bases_of(operand, &bases);
            if rest & ELSEWHERE != 0 {
                at_large |= operand.effects & ACCESS;
            }
            rest &= !ELSEWHERE;
            while rest != 0 {
                parameters[rest.trailing_zeros() as usize] |= operand.effects & (ACCESS | effect::CAPTURES);
                rest &= rest - 1;
            }
        }
    }
    Some(Effects { at_large, parameters })
}

fn bases_of(operand: &Operand, bases: &[Bases]) -> Bases {
    match operand.source {
        Source::Step => bases[operand.number as usize],
        Source::Parameter => 1 << operand.number.min(ELSEWHERE.ilog2().into()),
        Source::ConstantData => 0,
        _ => ELSEWHERE,
    }
}

fn find_bases(body: &Outline) -> Option<Vec<Bases>> {
    let mut bases = vec![0; body.steps.len()];
    for _ in 0..MOST_PASSES {
        let mut changed = false;
        for (index, step) in body.steps.iter().enumerate() {
            let found = match step.action {
                Action::Alloca => 0,
                Action::Offset | Action::Select | Action::Phi => {
                    let flowing = body
                        .operands_of(step)
                        .iter()
                        .filter(|operand| operand.effects & effect::FLOWS_ON != 0);
                    flowing.fold(0, |all, operand| all | bases_of(operand, &bases))
                }
                _ => ELSEWHERE,
            };
            changed |= std::mem::replace(&mut bases[index], found) != found;
        }
        if !changed {
            return Some(bases);
        }
    }
    None
}
