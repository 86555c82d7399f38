//! The one interpreter of the tests. It knows poison, undefined behaviour, memory and calls.
//!
//! What it does not know, such as a call of no definition, becomes an [`Event`] and gives a value from the seed.

#![allow(dead_code, reason = "each test uses a part")]

pub mod arithmetic;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use arithmetic::{compute, exact, ones, signed, with_overflow};
use lv_ir::{
    BlockId, CallTraits, Definition, Function, Handle, Node, NodeId, Op, Opcode, Table, Traits, Type, span,
};

/// `None` is poison.
pub type Bits = Option<u64>;

/// A scalar, or the two fields of an aggregate.
pub type Value = [Bits; 2];

/// The addresses of the object that arguments point into.
pub const OBJECT: RangeInclusive<u64> = 1 << 12..=1 << 30;

/// The intrinsics that make an integer of two of its type.
pub const BINARY_INTRINSICS: [Op; 9] =
    [Op::Umin, Op::Umax, Op::Smin, Op::Smax, Op::UaddSat, Op::UsubSat, Op::SaddSat, Op::SsubSat, Op::Expect];

/// The top bits of the address of a global, and of an alloca.
const GLOBAL: u64 = 0x5A5A;
const STACK: u64 = 0x5B5B;

/// Why a function did not return.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    /// It has undefined behaviour, froze poison or ran for too long: there is nothing more to compare with.
    Undefined,
    Unwound,
}

/// What can be seen from outside: an opaque instruction or the end, its operands, and the bytes that it may read.
#[derive(Debug)]
pub struct Event {
    instruction: Handle,
    operands: Vec<Value>,
    memory: BTreeMap<u64, Option<u8>>,
}

impl Event {
    fn allows(&self, new: &Self) -> bool {
        let mut fields = self.operands.iter().flatten().zip(new.operands.iter().flatten());
        self.instruction == new.instruction
            && fields.all(|(old, new)| old.is_none() || old == new)
            && self.memory.iter().all(|(at, old)| old.is_none() || new.memory.get(at) == Some(old))
            && new.memory.keys().all(|at| self.memory.contains_key(at))
    }
}

pub fn mix(a: u64, b: u64) -> u64 {
    let stirred = (a.rotate_left(23) ^ b).wrapping_add(0x9E37_79B9).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    (stirred ^ stirred >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 7
}

/// Mostly small or extreme, so that comparisons go both ways.
fn biased(random: u64) -> u64 {
    [0, 0, 1, 1, 2, 3, u64::MAX, random >> 3][random as usize % 8]
}

fn address_of(region: u64, object: u64) -> u64 {
    region << 48 | (mix(object, 0) & ones(24)) << 24
}

/// One run.
pub struct Machine<'a> {
    /// The functions that calls may enter.
    pub module: &'a [Definition],
    pub pointer_bits: u32,
    /// What `undef` is.
    pub undef: Bits,
    /// Whether frozen poison is 0. A run that others are compared with must stop there, since any value would do.
    pub freezes: bool,
    pub seed: u64,
    /// How many more blocks it runs, and after how many events it stops.
    pub blocks: usize,
    pub most_events: usize,
    pub events: Vec<Event>,
    /// What has been stored, and no call has overwritten.
    memory: BTreeMap<u64, Option<u8>>,
    clobbers: u64,
    allocas: Vec<Handle>,
}

impl Default for Machine<'_> {
    fn default() -> Self {
        let (module, undef, freezes, seed, events, memory, clobbers, allocas) = Default::default();
        let (pointer_bits, blocks, most_events) = (64, 60, usize::MAX);
        Self {
            module,
            pointer_bits,
            undef,
            freezes,
            seed,
            blocks,
            most_events,
            events,
            memory,
            clobbers,
            allocas,
        }
    }
}

/// Whether the first function of `new` does what that of `old` does in so many `blocks`, on the inputs of `seed`.
/// It may give any value in place of poison.
pub fn refines(old: &[Definition], new: &[Definition], seed: u64, blocks: usize) -> bool {
    let mut arguments = vec![[None; 2]; old[0].parameters.len()];
    for (node, v) in old[0].function.nodes.iter().zip(old[0].function.nodes.ids()) {
        if node.op == Op::Argument {
            let random = mix(seed, v.0.into());
            let address = [0, 1 << 20, 1 << 20, (1 << 20) + 8][random as usize % 4];
            let bits = if node.ty == Type::POINTER { address } else { biased(random) & node.ty.greatest() };
            arguments[old[0].cold.origin(v).immediate as usize][0] = Some(bits);
        }
    }
    let events = |mut machine: Machine| {
        if machine.call(&machine.module[0], &arguments, true).err() == Some(Stop::Unwound) {
            machine.observe(1, Vec::new(), &[]);
        }
        machine.events
    };
    let before = events(Machine { module: old, seed, blocks, ..Machine::default() });
    let (blocks, most_events) = (8 * blocks, before.len());
    let after =
        events(Machine { module: new, seed, blocks, most_events, freezes: true, ..Machine::default() });
    before.len() <= after.len() && before.iter().zip(&after).all(|(old, new)| old.allows(new))
}

/// The value of each node of a function that takes scalars and calls nothing, unless it is [`Stop::Undefined`].
pub fn run(
    definition: &Definition,
    arguments: &[Bits],
    pointer_bits: u32,
    undef: u64,
) -> Option<Table<NodeId, Value>> {
    let arguments: Vec<_> = arguments.iter().map(|&bits| [bits, None]).collect();
    let mut machine = Machine { pointer_bits, undef: Some(undef), ..Machine::default() };
    machine.call(definition, &arguments, false).ok().map(|ended| ended.0)
}

/// Each way to give the arguments of `function` a value of their ranges, or poison.
pub fn assignments(function: &Function) -> Vec<Vec<Bits>> {
    function.nodes.iter().filter(|node| node.op == Op::Argument).fold(vec![Vec::new()], |so_far, node| {
        let range = function.details[node.detail];
        let choices = || (range.low..=range.high).map(Some).chain([None]);
        so_far
            .iter()
            .flat_map(|start| choices().map(|choice| [start.as_slice(), &[choice]].concat()))
            .collect()
    })
}

impl Machine<'_> {
    fn width(&self, ty: Type) -> u32 {
        if ty.is_integer() { ty.width() } else { self.pointer_bits }
    }

    /// The values of the nodes, and the result. The end of the outermost call is an event.
    fn call(
        &mut self,
        definition: &Definition,
        arguments: &[Value],
        is_outermost: bool,
    ) -> Result<(Table<NodeId, Value>, Value), Stop> {
        let (function, allocas) = (&definition.function, self.allocas.len());
        let leaf = |v: NodeId| {
            let (node, origin) = (&function.nodes[v], definition.cold.origin(v));
            match node.op {
                Op::Argument => arguments[origin.immediate as usize],
                Op::Literal => [function.literal(v), None],
                Op::Undef => [self.undef.map(|bits| bits & ones(self.width(node.ty))); 2],
                Op::Foreign if origin.opcode == Opcode::Zero => [Some(0); 2],
                Op::Global | Op::Foreign => [Some(address_of(GLOBAL, origin.handle as u64)), None],
                _ => [None; 2],
            }
        };
        let mut values = function.nodes.ids().map(leaf).collect::<Vec<_>>().into();
        let exit = self.run_blocks(definition, &mut values);
        self.allocas.truncate(allocas);
        let (exit, opcode) = exit.map(|exit| (exit, definition.cold.origin(exit).opcode))?;
        if opcode == Opcode::Resume {
            return Err(Stop::Unwound);
        }
        let results: Vec<_> =
            function.operands_of(&function.nodes[exit]).iter().map(|&v| values[v]).collect();
        let result = results.first().copied().unwrap_or_default();
        if is_outermost {
            self.observe(
                if opcode == Opcode::Return { 0 } else { definition.cold.origin(exit).handle },
                results,
                &[],
            );
        }
        Ok((values, result))
    }

    /// Gives the exit that the run comes to.
    fn run_blocks(
        &mut self,
        definition: &Definition,
        values: &mut Table<NodeId, Value>,
    ) -> Result<NodeId, Stop> {
        let (function, mut b) = (&definition.function, BlockId::ENTRY);
        while self.blocks != 0 && self.events.len() < self.most_events {
            self.blocks -= 1;
            let block = &function.blocks[b];
            for n in block.body().skip(block.phis as usize) {
                values[n] = self.execute(definition, values, n)?;
            }
            let (terminator, edges) = (function.terminator_of(b), function.edges_of(block));
            let tested = || values[function.operands[terminator.first]][0].ok_or(Stop::Undefined);
            let taken = match terminator.op {
                Op::Jump => 0,
                Op::Branch => usize::from(tested()? == 0),
                Op::Switch => {
                    let bits = Some(tested()?);
                    edges
                        .iter()
                        .position(|edge| edge.case.is_some() && values[edge.case][0] == bits)
                        .unwrap_or(0)
                }
                Op::Invoke => match self.execute(definition, values, block.terminator) {
                    Err(Stop::Unwound) => 1,
                    result => {
                        values[block.terminator] = result?;
                        0
                    }
                },
                Op::Exit => return Ok(block.terminator),
                _ => break,
            };
            let row: Vec<_> = function.row_of(&edges[taken]).iter().map(|&v| values[v]).collect();
            b = edges[taken].to;
            function.blocks[b].body().zip(row).for_each(|(phi, value)| values[phi] = value);
        }
        Err(Stop::Undefined)
    }

    fn execute(
        &mut self,
        definition: &Definition,
        values: &Table<NodeId, Value>,
        n: NodeId,
    ) -> Result<Value, Stop> {
        let (function, origin) = (&definition.function, definition.cold.origin(n));
        let (node, operands) = (&function.nodes[n], function.operands_of(&function.nodes[n]));
        let [x, y, z] = [0, 1, 2].map(|k| operands.get(k).map_or([Some(0); 2], |&v| values[v]));
        let (a, b, c) = (x[0], y[0], z[0]);
        let (from, to) =
            (operands.first().map_or(1, |&v| self.width(function.nodes[v].ty)), self.width(node.ty));
        let defined = |bits: Bits| bits.ok_or(Stop::Undefined);
        if node.op.is_division() {
            exact(node.op, from, [a.unwrap_or(1 << (from - 1)), defined(b)?, 0]).ok_or(Stop::Undefined)?;
        }
        let bits = match node.op {
            Op::Freeze => Some(defined(a.or(self.freezes.then_some(0)))?),
            Op::Assume => defined(a.filter(|&bit| bit == 1)).map(|_| None)?,
            Op::IsConstant => Some(1),
            Op::Select => return Ok(a.map_or([None; 2], |bit| if bit == 1 { y } else { z })),
            Op::Extract => x[node.key as usize],
            Op::Insert => return Ok(if node.key == 0 { [b, x[1]] } else { [x[0], b] }),
            op if op.reports_overflow() => {
                return Ok(a.zip(b).map_or([None; 2], |(a, b)| with_overflow(op, from, a, b).map(Some)));
            }
            Op::PtrToInt | Op::IntToPtr | Op::Bitcast => a,
            Op::Offset => a.and_then(|base| self.address(node, base, node.key as i32 as u64 & ones(to), 1)),
            Op::Index => a.zip(b).and_then(|(base, index)| self.address(node, base, index, node.key.into())),
            Op::Alloca => Some(self.allocate(origin.handle)),
            Op::Lifetime => None,
            Op::Load => {
                let address = defined(a)?;
                let mut bytes = span(0, node.key).map(|k| self.byte(address.wrapping_add(k.into())));
                bytes.try_rfold(0, |bits: u64, byte| Some(bits << 8 | u64::from(byte?)))
            }
            Op::Store => {
                self.write(defined(b)?, (0..node.key).map(|k| a.map(|bits| (bits >> (8 * k)) as u8)))
            }
            Op::Fill if function.nodes[operands[1]].ty.is_integer() => {
                self.write(defined(a)?, (0..defined(c)?).map(|_| b.map(|byte| byte as u8)))
            }
            Op::Fill => {
                let source = defined(b)?;
                let bytes: Vec<_> = (0..defined(c)?).map(|k| self.byte(source + k)).collect();
                self.write(defined(a)?, bytes)
            }
            Op::Other | Op::Invoke => {
                let inputs: Vec<_> = operands.iter().map(|&v| values[v]).collect();
                let callee = operands.last().filter(|_| origin.opcode.is_call());
                let handle = callee.map(|&callee| definition.cold.origin(callee).handle);
                if let Some(callee) = self.module.iter().find(|it| Some(it.header.handle) == handle) {
                    return Ok(self.call(callee, &inputs, false)?.1);
                }
                self.run_opaque(definition, n, inputs)?
            }
            op => a.zip(b).zip(c).and_then(|((a, b), c)| compute(op, node.traits, from, to, [a, b, c])),
        };
        let (bits, declared) = (bits.map(|bits| bits & ones(to)), function.details[node.detail]);
        let stated = |bits: &u64| if node.ty.is_integer() { *bits } else { *bits.min(&1) };
        Ok([bits.filter(|bits| (declared.low..=declared.high).contains(&stated(bits))), None])
    }

    fn run_opaque(&mut self, definition: &Definition, n: NodeId, inputs: Vec<Value>) -> Result<Bits, Stop> {
        let (node, origin) = (&definition.function.nodes[n], definition.cold.origin(n));
        if node.traits.contains(Traits::REMOVABLE) || origin.opcode == Opcode::LandingPad {
            return Ok(inputs.iter().try_fold(0, |hash, input| Some(mix(hash, input[0]?))).map(biased));
        }
        // Of the allocas, it touches only those that it is given.
        let given: Vec<_> =
            inputs.iter().filter_map(|input| input[0].filter(|at| at >> 48 == STACK)).collect();
        self.observe(origin.handle, inputs, &given);
        let random = mix(self.seed, self.events.len() as u64);
        if node.traits.contains(Traits::CLOBBERS) {
            self.memory.retain(|at, _| at >> 48 == STACK);
            self.clobbers += 1;
            given.into_iter().for_each(|at| _ = self.write(at, [Some(biased(random) as u8)]));
        }
        let may_unwind = match definition.cold.call(n) {
            Some(call) => call.has(CallTraits::UNWINDS),
            None => node.op == Op::Invoke && !node.traits.contains(Traits::CANNOT_UNWIND),
        };
        if may_unwind && (random >> 8).is_multiple_of(3) {
            Err(Stop::Unwound)
        } else {
            Ok(Some(biased(random)))
        }
    }

    fn observe(&mut self, instruction: Handle, operands: Vec<Value>, allocas: &[u64]) {
        let stored = self.memory.iter().map(|(&at, &byte)| (at, byte));
        let changed = stored.filter(|&(at, byte)| at >> 48 != STACK && byte != self.untouched(at));
        let memory = changed.chain(allocas.iter().map(|&at| (at, self.byte(at)))).collect();
        self.events.push(Event { instruction, operands, memory });
    }

    /// Its address depends on no other alloca, so that it stays where it is when those are promoted or inlined.
    fn allocate(&mut self, alloca: Handle) -> u64 {
        let depth = self.allocas.iter().filter(|&&other| other == alloca).count();
        let address = address_of(STACK, mix(alloca as u64, depth as u64));
        self.allocas.push(alloca);
        self.memory.retain(|at, _| at >> 24 != address >> 24);
        address
    }

    fn untouched(&self, at: u64) -> Option<u8> {
        if at >> 48 == STACK {
            return self.undef.map(|bits| bits as u8);
        }
        Some(if at.is_multiple_of(8) { biased(mix(mix(self.seed, self.clobbers), at)) as u8 } else { 0 })
    }

    fn byte(&self, at: u64) -> Option<u8> {
        self.memory.get(&at).copied().unwrap_or_else(|| self.untouched(at))
    }

    fn write(&mut self, address: u64, bytes: impl IntoIterator<Item = Option<u8>>) -> Bits {
        self.memory.extend((0..).map(|k| address.wrapping_add(k)).zip(bytes));
        None
    }

    fn address(&self, node: &Node, base: u64, index: u64, stride: u64) -> Bits {
        let (width, has) = (self.pointer_bits, |flag| node.traits.contains(flag));
        let offset = compute(Op::Mul, node.traits, width, width, [index, stride, 0])?;
        let sum = compute(Op::Add, node.traits & Traits::NUW, width, width, [base, offset, 0])?;
        let wraps = i128::from(base) + signed(offset, width) != sum.into();
        let stays = (OBJECT.contains(&base) && OBJECT.contains(&sum))
            || (matches!(base >> 48, GLOBAL | STACK) && base >> 24 == sum >> 24);
        (!(has(Traits::NSW) && wraps || has(Traits::INBOUNDS) && index != 0 && !stays)).then_some(sum)
    }
}
