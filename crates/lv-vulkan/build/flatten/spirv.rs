//! As much of SPIR-V as flattening needs.

use std::collections::{BTreeMap, HashMap, HashSet};

pub type Id = u32;

pub mod op {
    pub const UNDEF: u32 = 1;
    pub const EXT_INST: u32 = 12;
    pub const TYPE_BOOL: u32 = 20;
    pub const TYPE_INT: u32 = 21;
    pub const TYPE_VECTOR: u32 = 23;
    pub const TYPE_STRUCT: u32 = 30;
    pub const TYPE_POINTER: u32 = 32;
    pub const CONSTANT_TRUE: u32 = 41;
    pub const CONSTANT_FALSE: u32 = 42;
    pub const CONSTANT_NULL: u32 = 46;
    pub const FUNCTION: u32 = 54;
    pub const FUNCTION_END: u32 = 56;
    pub const VARIABLE: u32 = 59;
    pub const IMAGE_TEXEL_POINTER: u32 = 60;
    pub const LOAD: u32 = 61;
    pub const STORE: u32 = 62;
    pub const ACCESS_CHAIN: u32 = 65;
    pub const DECORATE: u32 = 71;
    pub const COMPOSITE_CONSTRUCT: u32 = 80;
    pub const COMPOSITE_EXTRACT: u32 = 81;
    pub const COMPOSITE_INSERT: u32 = 82;
    pub const COPY_OBJECT: u32 = 83;
    pub const IMAGE_READ: u32 = 98;
    pub const IMAGE_WRITE: u32 = 99;
    pub const U_CONVERT: u32 = 113;
    pub const U_DIV: u32 = 134;
    pub const S_MOD: u32 = 139;
    pub const LOGICAL_OR: u32 = 166;
    pub const LOGICAL_AND: u32 = 167;
    pub const LOGICAL_NOT: u32 = 168;
    pub const SELECT: u32 = 169;
    pub const I_EQUAL: u32 = 170;
    pub const BIT_COUNT: u32 = 205;
    pub const CONTROL_BARRIER: u32 = 224;
    pub const MEMORY_BARRIER: u32 = 225;
    pub const ATOMIC_EXCHANGE: u32 = 229;
    pub const ATOMIC_XOR: u32 = 242;
    pub const PHI: u32 = 245;
    pub const LOOP_MERGE: u32 = 246;
    pub const SELECTION_MERGE: u32 = 247;
    pub const LABEL: u32 = 248;
    pub const BRANCH: u32 = 249;
    pub const BRANCH_CONDITIONAL: u32 = 250;
    pub const SWITCH: u32 = 251;
    pub const RETURN: u32 = 253;
    pub const UNREACHABLE: u32 = 255;
}

pub const DONT_UNROLL: u32 = 2;
const NON_WRITABLE: u32 = 24;
const BINDING: u32 = 33;
const BINDINGS: u32 = 8;
const BUILT_IN: u32 = 11;
const NUM_WORKGROUPS: u32 = 24;
/// `UniformConstant`, `Input` and `PushConstant`.
const CONSTANT_STORAGE: [u32; 3] = [0, 1, 9];
const HEADER_WORDS: usize = 5;
const BOUND_WORD: usize = 3;

/// All its words. One with a result has the type and the result next.
#[derive(Clone, Copy)]
pub struct Instruction<'a>(pub &'a [u32]);

impl Instruction<'_> {
    pub fn opcode(self) -> u32 {
        self.0[0] & 0xffff
    }

    /// Whether the operand `at` this position, not counting a type and a result, is a value and no literal.
    pub fn is_value(self, at: usize) -> bool {
        match self.opcode() {
            op::LOAD | op::COMPOSITE_EXTRACT => at < 1,
            op::STORE | op::COMPOSITE_INSERT | op::IMAGE_READ => at < 2,
            op::IMAGE_WRITE => at < 3,
            op::EXT_INST => at >= 2,
            _ => true,
        }
    }

    pub fn has_result(self) -> bool {
        !matches!(self.opcode(), op::STORE | op::IMAGE_WRITE | op::CONTROL_BARRIER | op::MEMORY_BARRIER)
    }
}

pub fn push(code: &mut Vec<u32>, opcode: u32, operands: &[u32]) {
    code.push((operands.len() as u32 + 1) << 16 | opcode);
    code.extend(operands);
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
    /// Up to the function, and the function's first instruction.
    globals: Vec<u32>,
    function: Vec<u32>,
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
    /// The module, and the instructions of its only function.
    pub fn parse(words: &[u32]) -> Result<(Self, Vec<Instruction<'_>>), String> {
        let (header, mut rest) = words.split_at(HEADER_WORDS);
        let (mut module, mut body) = (Self { globals: header.to_vec(), ..Self::default() }, Vec::new());
        while let Some(first) = rest.first() {
            let instruction =
                Instruction(rest.split_off(..(first >> 16).max(1) as usize).ok_or("truncated")?);
            module.note(instruction);
            match (instruction.opcode(), module.function.is_empty()) {
                (op::FUNCTION, true) => module.function = instruction.0.to_vec(),
                (op::FUNCTION, false) => return Err("a call was not inlined".into()),
                (op::FUNCTION_END, _) => {}
                (op::DECORATE, _) if instruction.0[2] == BINDING => {
                    push(
                        &mut module.globals,
                        op::DECORATE,
                        &[instruction.0[1], BINDING, instruction.0[3] % BINDINGS],
                    );
                }
                (_, true) => module.globals.extend(instruction.0),
                (_, false) => body.push(instruction),
            }
        }
        if module.boolean == 0 {
            module.boolean = module.fresh();
            push(&mut module.globals, op::TYPE_BOOL, &[module.boolean]);
        }
        module.truths =
            [op::CONSTANT_FALSE, op::CONSTANT_TRUE].map(|truth| module.constant(truth, module.boolean));
        Ok((module, body))
    }

    fn note(&mut self, instruction: Instruction) {
        match (instruction.opcode(), &instruction.0[1..]) {
            (op::TYPE_BOOL, &[id]) => {
                self.boolean = id;
                self.types.insert(id, None);
            }
            (op::TYPE_INT, &[id, ..]) => _ = self.types.insert(id, None),
            (op::TYPE_STRUCT, [id, members @ ..]) => _ = self.types.insert(*id, Some(members.to_vec())),
            (op::UNDEF, &[_, id]) => _ = self.undefined_values.insert(id),
            (op::DECORATE, &[id, BINDING, binding]) => _ = self.bindings.insert(id, binding),
            (op::DECORATE, &[id, NON_WRITABLE]) => _ = self.read_only.insert(id),
            (op::DECORATE, &[id, BUILT_IN, NUM_WORKGROUPS]) => self.workgroup_count = Some(id),
            (op::TYPE_VECTOR, &[id, component, _]) => _ = self.vectors.insert(id, component),
            (op::TYPE_POINTER, &[id, _, pointee]) => _ = self.inner_types.insert(id, pointee),
            (op::IMAGE_TEXEL_POINTER | op::LOAD, &[_, id, variable, ..]) => {
                _ = self.variables.insert(id, variable)
            }
            (op::VARIABLE, &[ty, id, storage]) if CONSTANT_STORAGE.contains(&storage) => {
                self.inner_types.insert(id, ty);
                self.constant_pointers.insert(id);
            }
            (op::ACCESS_CHAIN, &[_, id, base, ..]) if self.constant_pointers.contains(&base) => {
                self.constant_pointers.insert(id);
            }
            _ => {}
        }
    }

    pub fn with_body(&self, code: &[u32]) -> Vec<u32> {
        let mut words = [&self.globals, &self.function, code].concat();
        push(&mut words, op::FUNCTION_END, &[]);
        words
    }

    pub fn fresh(&mut self) -> Id {
        self.globals[BOUND_WORD] += 1;
        self.globals[BOUND_WORD] - 1
    }

    fn constant(&mut self, opcode: u32, ty: Id) -> Id {
        let id = self.fresh();
        push(&mut self.globals, opcode, &[ty, id]);
        id
    }

    pub fn null(&mut self, ty: Id) -> Id {
        let id = self.nulls.get(&ty).copied().unwrap_or_else(|| self.constant(op::CONSTANT_NULL, ty));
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

    pub fn effect(&self, instruction: Instruction) -> Result<Effect, String> {
        let words = instruction.0;
        let variable = |at: usize| {
            let variable = self.variables.get(&words[at])?;
            let (binding, is_read_only) = (self.bindings.get(variable)?, self.read_only.contains(variable));
            Some(Region { class: binding / BINDINGS, buffer: binding % (BINDINGS / 2), is_read_only })
        };
        let hidden = "a texel buffer is chosen at run time";
        Ok(match instruction.opcode() {
            op::LOAD if self.constant_pointers.contains(&words[3]) => Effect::None,
            op::LOAD | op::STORE | op::U_DIV..=op::S_MOD => Effect::Local,
            op::IMAGE_READ => Effect::Reads(variable(3).ok_or(hidden)?),
            op::IMAGE_WRITE => Effect::Writes(variable(1).ok_or(hidden)?),
            op::ATOMIC_EXCHANGE..=op::ATOMIC_XOR => variable(3).map_or(Effect::Local, Effect::Writes),
            op::CONTROL_BARRIER | op::MEMORY_BARRIER => Effect::Fence,
            op::UNDEF | op::EXT_INST | op::ACCESS_CHAIN | op::IMAGE_TEXEL_POINTER => Effect::None,
            op::COMPOSITE_CONSTRUCT..=op::COPY_OBJECT | op::U_CONVERT..=op::BIT_COUNT => Effect::None,
            other => return Err(format!("SPIR-V opcode {other} cannot be flattened")),
        })
    }
}
