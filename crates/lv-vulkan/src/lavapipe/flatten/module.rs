//! What flattening needs to know of a module's types, variables and effects.

use std::collections::{BTreeMap, HashMap, HashSet};

use rspirv::binary::Assemble;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{BuiltIn, Decoration, Op, StorageClass};

pub type Id = rspirv::spirv::Word;

const BINDINGS: u32 = 8;

/// Short ways to an instruction's parts. Zero is no id.
pub trait Parts {
    fn opcode(&self) -> Op;
    fn ty(&self) -> Id;
    fn id(&self) -> Id;
    fn input(&self, at: usize) -> Id;
}

impl Parts for Instruction {
    fn opcode(&self) -> Op {
        self.class.opcode
    }

    fn ty(&self) -> Id {
        self.result_type.unwrap_or(0)
    }

    fn id(&self) -> Id {
        self.result_id.unwrap_or(0)
    }

    fn input(&self, at: usize) -> Id {
        self.operands.get(at).and_then(Operand::id_ref_any).unwrap_or(0)
    }
}

pub fn references(ids: &[Id]) -> Vec<Operand> {
    ids.iter().copied().map(Operand::IdRef).collect()
}

/// The words of one class in one buffer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Region {
    class: u32,
    buffer: u32,
    pub is_read_only: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Its result follows from its operands.
    None,
    Reads(Region),
    Writes(Region),
    /// Others' writes may be seen after it.
    Fence,
    /// It divides, or touches memory that is no texel buffer.
    Local,
}

/// All of a module but its function's blocks.
#[derive(Default)]
pub struct Module {
    rest: dr::Module,
    /// The next free id.
    bound: Id,
    pub boolean: Id,
    /// False and true.
    pub truths: [Id; 2],
    /// The members of each struct, and `None` for each scalar.
    types: HashMap<Id, Option<Vec<Id>>>,
    /// The type of each vector's components.
    vectors: HashMap<Id, Id>,
    /// The type of each variable, and what each pointer type points to.
    inner_types: HashMap<Id, Id>,
    workgroup_count: Option<Id>,
    nulls: HashMap<Id, Id>,
    undefined_values: HashSet<Id>,
    read_only: HashSet<Id>,
    bindings: BTreeMap<Id, u32>,
    constant_pointers: HashSet<Id>,
    /// The variable behind each texel pointer and each loaded texel buffer.
    variables: HashMap<Id, Id>,
}

impl Module {
    /// The module, and the blocks of its only function.
    pub fn parse(words: &[u32]) -> Result<(Self, Vec<dr::Block>), String> {
        let mut rest = dr::load_words(words).map_err(|error| error.to_string())?;
        let bound = rest.header.as_ref().map_or(0, |header| header.bound);
        let mut module = Self { bound, ..Self::default() };
        rest.all_inst_iter_mut().for_each(|instruction| module.note(instruction));
        let [function] = &mut rest.functions[..] else { return Err("a call was not inlined".into()) };
        let blocks = std::mem::take(&mut function.blocks);
        module.rest = rest;
        if module.boolean == 0 {
            module.boolean = module.declare(Op::TypeBool, None);
        }
        module.truths =
            [Op::ConstantFalse, Op::ConstantTrue].map(|truth| module.declare(truth, Some(module.boolean)));
        Ok((module, blocks))
    }

    /// Also strips the class from a binding.
    fn note(&mut self, instruction: &mut Instruction) {
        use StorageClass::{Input, PushConstant, UniformConstant};
        let (ty, id, [first, second]) =
            (instruction.ty(), instruction.id(), [0, 1].map(|at| instruction.input(at)));
        match (instruction.opcode(), &mut instruction.operands[..]) {
            (Op::TypeBool, _) => {
                self.boolean = id;
                self.types.insert(id, None);
            }
            (Op::TypeInt, _) => _ = self.types.insert(id, None),
            (Op::TypeStruct, members) => {
                self.types.insert(id, members.iter().map(Operand::id_ref_any).collect());
            }
            (Op::TypeVector, _) => _ = self.vectors.insert(id, first),
            (Op::TypePointer, _) => _ = self.inner_types.insert(id, second),
            (Op::Undef, _) => _ = self.undefined_values.insert(id),
            (Op::Decorate, [_, Operand::Decoration(Decoration::Binding), Operand::LiteralBit32(binding)]) => {
                self.bindings.insert(first, *binding);
                *binding %= BINDINGS;
            }
            (Op::Decorate, [_, Operand::Decoration(Decoration::NonWritable)]) => {
                _ = self.read_only.insert(first)
            }
            (Op::Decorate, [_, _, Operand::BuiltIn(BuiltIn::NumWorkgroups)]) => {
                self.workgroup_count = Some(first)
            }
            (Op::ImageTexelPointer | Op::Load, _) => _ = self.variables.insert(id, first),
            (Op::Variable, [Operand::StorageClass(UniformConstant | Input | PushConstant)]) => {
                self.inner_types.insert(id, ty);
                self.constant_pointers.insert(id);
            }
            (Op::AccessChain, _) if self.constant_pointers.contains(&first) => {
                self.constant_pointers.insert(id);
            }
            _ => {}
        }
    }

    /// The module's words, with `code`, labels included, as its function's body.
    pub fn with_body(mut self, code: Vec<Instruction>) -> Vec<u32> {
        self.rest.header.iter_mut().for_each(|header| header.bound = self.bound);
        self.rest.functions[0].blocks = vec![dr::Block { label: None, instructions: code }];
        self.rest.assemble()
    }

    pub fn fresh(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    fn declare(&mut self, opcode: Op, ty: Option<Id>) -> Id {
        let id = self.fresh();
        self.rest.types_global_values.push(Instruction::new(opcode, ty, Some(id), Vec::new()));
        id
    }

    pub fn null(&mut self, ty: Id) -> Id {
        let id = self.nulls.get(&ty).copied().unwrap_or_else(|| self.declare(Op::ConstantNull, Some(ty)));
        self.nulls.insert(ty, id);
        id
    }

    /// The variable `gl_NumWorkGroups`, its type, and that of its components.
    pub fn workgroup_count(&self) -> Option<[Id; 3]> {
        let variable = self.workgroup_count?;
        let vector = *self.inner_types.get(self.inner_types.get(&variable)?)?;
        Some([variable, vector, *self.vectors.get(&vector)?])
    }

    /// Whether a PHI can have this type.
    pub fn is_data(&self, ty: Id) -> bool {
        self.types.contains_key(&ty) || self.vectors.contains_key(&ty)
    }

    pub fn is_undefined(&self, value: Id) -> bool {
        self.undefined_values.contains(&value)
    }

    /// For each texel buffer variable, the first that has the same binding.
    pub fn first_variables(&self) -> HashMap<Id, Id> {
        let mut firsts = HashMap::new();
        self.bindings
            .iter()
            .map(|(&id, binding)| (id, *firsts.entry(binding % BINDINGS).or_insert(id)))
            .collect()
    }

    /// The members of a struct, or `None` for a scalar.
    pub fn members(&self, ty: Id) -> Result<Option<Vec<Id>>, String> {
        self.types.get(&ty).cloned().ok_or_else(|| "a vector or an array is chosen by a branch".into())
    }

    pub fn effect(&self, instruction: &Instruction) -> Result<Effect, String> {
        let (opcode, pointer) = (instruction.opcode(), instruction.input(0));
        let region = || {
            let variable = self.variables.get(&pointer)?;
            let (binding, is_read_only) = (self.bindings.get(variable)?, self.read_only.contains(variable));
            Some(Region { class: binding / BINDINGS, buffer: binding % (BINDINGS / 2), is_read_only })
        };
        let between = |first: Op, last: Op| (first..=last).contains(&opcode);
        let hidden = "a texel buffer is chosen at run time";
        Ok(match opcode {
            Op::Load if self.constant_pointers.contains(&pointer) => Effect::None,
            Op::Load | Op::Store => Effect::Local,
            _ if between(Op::UDiv, Op::SMod) => Effect::Local,
            Op::ImageRead => Effect::Reads(region().ok_or(hidden)?),
            Op::ImageWrite => Effect::Writes(region().ok_or(hidden)?),
            _ if between(Op::AtomicExchange, Op::AtomicXor) => region().map_or(Effect::Local, Effect::Writes),
            Op::ControlBarrier | Op::MemoryBarrier => Effect::Fence,
            Op::Undef | Op::ExtInst | Op::AccessChain | Op::ImageTexelPointer => Effect::None,
            _ if between(Op::CompositeConstruct, Op::CopyObject) || between(Op::UConvert, Op::BitCount) => {
                Effect::None
            }
            other => return Err(format!("Op{other:?} cannot be flattened")),
        })
    }
}
