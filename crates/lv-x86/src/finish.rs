//! Writes the code: the blocks in their order, the instructions with their registers, and the allocator's moves.

mod branches;
mod moves;
mod peephole;
mod statements;

use lv_codegen::allocate::{Place, Step};
use lv_codegen::host::Requests;
use lv_codegen::layout::Layout;
use lv_codegen::variables::{Scene, Tracker};
use lv_ir::{BlockId, Handle, Table};

use crate::code::{Block, Code, Instruction, NO_BLOCK, Object, Operand, Shape};
use crate::opcodes::{MARK, Opcode};
use crate::select::{NO_CODE, Selection};

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Scratch {
    layout: Layout,
    tracker: Tracker,
    /// By block: its place in the order.
    places: Table<BlockId, u32>,
    /// By place: the last block that listed it as a successor.
    listed: Table<u32, u32>,
    code: Code,
}

struct Finisher<'a> {
    scene: Scene<'a>,
    selection: &'a Selection,
    layout: &'a Layout,
    tracker: &'a Tracker,
    places: &'a Table<BlockId, u32>,
    listed: &'a mut Table<u32, u32>,
    code: &'a mut Code,
    /// The instruction whose location new code has.
    source: Handle,
    flags: peephole::Flags,
}

pub fn run(scene: Scene, selection: &Selection, scratch: &mut Scratch) -> Code {
    let (Scratch { layout, tracker, places, listed, code }, legal) = (scratch, scene.job.legal);
    layout.run(legal, scene.job.flow, scene.allocation);
    tracker.run(scene);
    places.reset(legal.blocks.count(), NO_BLOCK);
    layout.order.iter().zip(0..).for_each(|(&b, place)| places[b] = place);
    legal.blocks.ids().for_each(|b| places[b] = places[layout.ends[b]]);
    listed.reset(layout.order.len() as u32, NO_BLOCK);

    code.blocks.clear();
    code.successors.clear();
    code.instructions.clear();
    code.operands.clear();
    code.tables.clear();
    code.tables
        .extend(legal.tables.iter().flat_map(|table| table.iter().map(|&b| places[b]).chain([NO_BLOCK])));
    code.objects.clone_from(&selection.objects);
    code.objects.extend(scene.allocation.slots.iter().copied().map(Object::spill));
    code.constants.clone_from(&selection.constants);
    code.homes.clone_from(&selection.homes);
    code.patterns.clone_from(&selection.patterns);
    code.frame = selection.frame;

    let mut finisher = Finisher {
        scene,
        selection,
        layout,
        tracker,
        places,
        listed,
        code,
        source: 0,
        flags: peephole::Flags::default(),
    };
    layout.order.iter().for_each(|&b| finisher.write_block(b));
    finisher.align_loops();
    // A module's functions wait together, so each gets no more room than it needs.
    code.clone()
}

impl Finisher<'_> {
    fn write_block(&mut self, b: BlockId) {
        let (legal, block) = (self.scene.job.legal, &self.scene.job.legal.blocks[b]);
        let (first, first_successor) = (self.code.instructions.len(), self.code.successors.len());
        (self.flags, self.source) = (peephole::Flags::default(), 0);
        if (block.pad != 0 || block.label != 0) && legal.requests.contains(Requests::MARKS_TARGETS) {
            self.write(MARK, &[]);
        }
        self.write_steps(b, !self.layout.is_shared[b]);
        self.write_exit(b);
        self.code.blocks.push(Block {
            pad: block.pad,
            label: block.label,
            instructions: (self.code.instructions.len() - first) as u32,
            successors: (self.code.successors.len() - first_successor) as u32,
            alignment: 0,
            most_padding: 0,
        });
    }

    /// A move has the location of the next instruction.
    fn write_steps(&mut self, b: BlockId, shows_variables: bool) {
        let (Scene { job, allocation, .. }, steps) = (self.scene, self.scene.allocation.steps_of(b));
        let sightings = &self.tracker.sightings
            [self.tracker.sightings.partition_point(|it| it.step < allocation.starts[b])..];
        let (mut sightings, mut located) = (sightings.iter().take_while(|_| shows_variables).peekable(), 0);
        for (k, &step) in steps.iter().enumerate() {
            while let Some(sighting) = sightings.next_if(|it| it.step == allocation.starts[b] + k as u32) {
                self.write_statement(sighting);
            }
            match step {
                Step::Instruction(i) => self.write_instruction(i),
                Step::Move(step) => {
                    if located <= k {
                        let next = steps.iter().enumerate().skip(k).find_map(|(k, step)| match *step {
                            Step::Instruction(i) => Some((k, job.program.instructions[i].detail)),
                            Step::Move(_) => None,
                        });
                        let template = next.and_then(|it| self.selection.templates.get(it.1 as usize));
                        let is_last = next.is_some_and(|it| it.0 + 1 == steps.len());
                        let fallback = if is_last {
                            job.legal.sources[job.legal.blocks[b].terminator]
                        } else {
                            self.source
                        };
                        let own = template.map_or(fallback, |it| it.instruction.source);
                        (located, self.source) = (next.map_or(k, |it| it.0), own);
                    }
                    self.write_move(step);
                }
            }
        }
    }

    #[inline]
    fn write_instruction(&mut self, i: u32) {
        let (selection, instruction) = (self.selection, &self.scene.job.program.instructions[i]);
        let places = self.scene.allocation.places.run(instruction.first, instruction.count);
        let mut next = instruction.detail;
        while next != NO_CODE {
            let (template, first) = (&selection.templates[next], self.code.operands.len());
            let mut instruction = template.instruction;
            for &(mut operand) in selection.operands.run(template.first_operand, instruction.operands.into())
            {
                if let Some(&Place::Register(register)) = operand.index.awaited().map(|k| &places[k as usize])
                {
                    operand.index = operand.index.settled(register);
                }
                match operand.base.awaited().map(|k| places[k as usize]) {
                    Some(Place::Register(register)) => operand.base = operand.base.settled(register),
                    Some(place) => {
                        debug_assert_eq!(operand.shape, Shape::Read);
                        (operand, instruction.opcode) =
                            (self.memory_at(place), instruction.opcode.in_memory());
                    }
                    None => {}
                }
                self.code.operands.push(operand);
            }
            instruction.pad = self.places.get(instruction.pad as usize).copied().unwrap_or(NO_BLOCK);
            self.source = instruction.source;
            self.improve(instruction, first);
            next = if template.continues { next + 1 } else { NO_CODE };
        }
    }

    #[inline]
    fn write(&mut self, opcode: Opcode, operands: &[Operand]) {
        let first = self.code.operands.len();
        self.code.operands.extend_from_slice(operands);
        self.append(
            Instruction { source: self.source, pad: NO_BLOCK, opcode, operands: operands.len() as u16 },
            first,
        );
    }
}
