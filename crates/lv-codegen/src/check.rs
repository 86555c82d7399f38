//! Checks an allocation. It shares nothing with the allocator: it follows which values each place holds, along every
//! path, and requires each operand to be where its instruction looks for it.

use lv_ir::{BlockId, Table};

use crate::allocate::{Allocation, Job, Move, Place, Step};
use crate::program::{Birth, Habits, Operand, Role, Value};

/// Places and values that they hold, in order.
type Contents = Vec<(u64, Value)>;

/// An operand that is not where it should be.
#[derive(Debug, thiserror::Error)]
#[error("instruction {instruction} of {block} does not find {value} as {role:?} in {place:?}")]
pub struct Misplaced {
    block: BlockId,
    instruction: u32,
    value: Value,
    role: Role,
    place: Place,
}

fn key(place: Place) -> u64 {
    match place {
        Place::Register(register) => register.into(),
        Place::Slot(slot) => 32 + u64::from(slot),
        _ => u64::MAX,
    }
}

fn held(contents: &Contents, place: Place) -> std::ops::Range<usize> {
    contents.partition_point(|it| it.0 < key(place))..contents.partition_point(|it| it.0 <= key(place))
}

fn put(contents: &mut Contents, place: Place, values: impl IntoIterator<Item = Value>) {
    let old = held(contents, place);
    contents.splice(old, values.into_iter().map(|v| (key(place), v)));
}

/// Checks that `allocation` gives each instruction of the job's program its operands.
pub fn run(job: Job, allocation: &Allocation) -> Result<(), Misplaced> {
    let mut entries: Table<BlockId, Option<Contents>> = vec![None; job.program.blocks.len()].into();
    let mut is_due: Table<BlockId, bool> = vec![false; entries.len()].into();
    (entries[BlockId::ENTRY], is_due[BlockId::ENTRY]) = (Some(Contents::new()), true);
    // Contents only shrink, so what is missing once stays missing.
    while is_due.contains(&true) {
        for b in entries.ids() {
            if !std::mem::take(&mut is_due[b]) {
                continue;
            }
            let exits = follow(job, allocation, b, entries[b].clone().unwrap_or_default())?;
            for target in job.legal.targets_of(b) {
                let exit =
                    exits.1.as_ref().filter(|_| job.legal.blocks[target.to].pad != 0).unwrap_or(&exits.0);
                let before = entries[target.to].as_ref().map(Vec::len);
                let entry = entries[target.to].get_or_insert_with(|| exit.clone());
                entry.retain(|it| exit.binary_search(it).is_ok());
                is_due[target.to] |= before != Some(entry.len());
            }
        }
    }
    Ok(())
}

/// What the places hold at the end of block `b`, and behind its last call.
fn follow(
    job: Job,
    allocation: &Allocation,
    b: BlockId,
    mut contents: Contents,
) -> Result<(Contents, Option<Contents>), Misplaced> {
    let (program, mut unwound) = (job.program, None);
    for &step in allocation.steps_of(b) {
        let i = match step {
            Step::Instruction(i) => i,
            Step::Move(Move { to, from, .. }) => {
                let values: Vec<_> = match from {
                    Place::Made(v) => vec![v],
                    _ => contents[held(&contents, from)].iter().map(|it| it.1).collect(),
                };
                put(&mut contents, to, values);
                continue;
            }
        };
        let instruction = &program.instructions[i];
        for (k, Operand { value, role }) in program.operands_of(i) {
            let (place, (class, birth)) = (allocation.places[k], program.values[value]);
            let is_register =
                matches!(place, Place::Register(it) if job.machine.registers(class) >> it & 1 != 0);
            let is_read = |other: (u32, Operand)| {
                matches!(other.1.role, Role::Use | Role::Anywhere) && allocation.places[other.0] == place
            };
            let is_clobbered = || matches!(place, Place::Register(it) if instruction.clobbers >> it & 1 != 0);
            let suits = match role {
                Role::Use | Role::Result => is_register && !is_clobbered(),
                Role::EarlyResult => is_register && !is_clobbered() && !program.operands_of(i).any(is_read),
                Role::Anywhere => {
                    !is_clobbered() && (!matches!(place, Place::Made(_)) || birth == Birth::Stored)
                }
                Role::Fixed(register) | Role::FixedResult(register) => place == Place::Register(register),
                Role::Tied(result) => place == allocation.places[instruction.first + u32::from(result)],
                _ => true,
            };
            let is_there = role.defines()
                || role == Role::Keep
                || birth == Birth::Undefined
                || place == Place::Made(value)
                || contents.binary_search(&(key(place), value)).is_ok();
            if !(suits && is_there) {
                return Err(Misplaced { block: b, instruction: i, value, role, place });
            }
        }
        contents.retain(|it| it.0 >= 32 || instruction.clobbers >> it.0 & 1 == 0);
        if instruction.habits.contains(Habits::CALLS) && job.legal.blocks[b].targets == 2 {
            unwound = Some(contents.clone());
        }
        for (k, operand) in program.operands_of(i).filter(|it| it.1.role.defines()) {
            // An earlier trip's value is not this one.
            contents.retain(|it| it.1 != operand.value);
            put(&mut contents, allocation.places[k], [operand.value]);
        }
        if program.operands_of(i).any(|it| it.1.role == Role::Argument) {
            rename(job, b, i, &mut contents);
        }
    }
    Ok((contents, unwound))
}

/// What holds an argument of the jump `i` holds its parameter from here on, and nothing else does.
fn rename(job: Job, b: BlockId, i: u32, contents: &mut Contents) {
    let (program, before) = (job.program, contents.clone());
    let parameters = program.parameters(job.legal.targets_of(b)[0].to);
    let mut pairs: Vec<_> =
        program.operands_of(i).zip(parameters).map(|(it, parameter)| (it.1.value, parameter.value)).collect();
    let mut renewed: Vec<_> = pairs.iter().map(|pair| pair.1).collect();
    pairs.sort_unstable();
    renewed.sort_unstable();
    contents.retain(|it| renewed.binary_search(&it.1).is_err());
    for (place, v) in before {
        let own = pairs[pairs.partition_point(|pair| pair.0 < v)..].iter().take_while(|pair| pair.0 == v);
        contents.extend(own.map(|pair| (place, pair.1)));
    }
    contents.sort_unstable();
    contents.dedup();
}
