//! Follows the address of each static alloca through constant offsets, and lists what is done with it.

use lv_ir::{
    BlockTraits, Cold, Definition, Function, FunctionTraits, Node, NodeId, Op, Opcode, Table, Traits, Type,
    TypeClass, index_type, span,
};

use super::tidy;

/// An [`Object`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub u32);
index_type!(ObjectId, "object");

/// A static alloca.
#[derive(Clone, Copy, Default)]
pub struct Object {
    pub node: NodeId,
    /// `u32::MAX` if it is unknown.
    pub size: u32,
    /// It stays as it is, in this round.
    pub stays: bool,
    /// No later round can change that.
    pub escapes: bool,
    /// Its bytes cannot be read as another type than they were written with.
    pub is_rigid: bool,
    /// It is copied or filled.
    pub is_copied: bool,
    /// A lifetime marker is about less than all of it.
    pub has_odd_marker: bool,
    pub first_part: u32,
    pub parts: u32,
}

/// An address within an object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub object: ObjectId,
    /// Wraps around below zero.
    pub offset: u32,
}

impl Place {
    /// Any other address.
    pub const ELSEWHERE: Self = Self { object: ObjectId::NONE, offset: 0 };

    #[inline]
    pub fn plus(self, bytes: u32) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Load,
    Store,
    Fill,
    Copy,
    /// Starts the life of the whole object, whose bytes are then undefined.
    Start,
    End,
    /// It goes with the object, as a GEP does.
    Needless,
    /// A comparison with null.
    Test,
}

/// What an instruction does with a place.
#[derive(Clone, Copy)]
pub struct Use {
    pub node: NodeId,
    pub action: Action,
    /// How many bytes it reads or writes.
    pub size: u32,
    /// What it writes, or only names.
    pub to: Place,
    /// What it reads.
    pub from: Place,
    /// It stores an aggregate, whose padding stays as it was.
    pub has_gaps: bool,
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Survey {
    pub objects: Table<ObjectId, Object>,
    /// By instruction.
    places: Table<NodeId, Place>,
    /// In the order of the instructions. Code that never runs has none: what it names becomes poison.
    pub uses: Vec<Use>,
    /// The selects and PHIs that may give the address of an object.
    pub merges: Vec<(NodeId, ObjectId)>,
    /// The instructions that may need tidying.
    pub chores: Vec<NodeId>,
    /// An object, and one that holds its address.
    holders: Vec<(ObjectId, ObjectId)>,
    is_reached: bool,
}

/// The deepest aggregate whose loads and stores are split.
const DEEPEST: u32 = 8;

/// Calls `visit` with the offset and the type of each scalar or vector in `ty`.
pub fn for_each_leaf(cold: &Cold, ty: Type, offset: u32, visit: &mut impl FnMut(u32, Type)) {
    match cold.fields_of(ty) {
        Some(fields) => fields.iter().for_each(|it| for_each_leaf(cold, it.ty, offset + it.offset, visit)),
        None => visit(offset, ty),
    }
}

/// Whether each byte of a `ty` can be told from its value, and the other way round.
#[inline]
pub fn has_bytes(cold: &Cold, ty: Type) -> bool {
    cold.layout(ty)
        .map_or(ty == Type::POINTER || ty.0.is_multiple_of(8), |it| it.class.is_bits() && it.size != 0)
}

fn can_split(cold: &Cold, ty: Type, depth: u32) -> bool {
    match cold.fields_of(ty) {
        Some(fields) => depth != 0 && fields.iter().all(|field| can_split(cold, field.ty, depth - 1)),
        None => cold.layout(ty).is_none_or(|layout| layout.size != 0),
    }
}

/// How many bytes the GEP `node` adds, if that is a constant.
pub fn displacement(function: &Function, node: &Node) -> Option<i32> {
    match (node.op, function.operands_of(node)) {
        (Op::Offset, _) => Some(node.key as i32),
        (Op::Index, &[_, index]) => {
            let unused = 64 - function.nodes[index].ty.width();
            let index = ((function.literal(index)? << unused) as i64) >> unused;
            i32::try_from(index.checked_mul(node.key.into())?).ok()
        }
        _ => None,
    }
}

impl Survey {
    pub fn run(&mut self, definition: &Definition) {
        let (function, cold) = (&definition.function, &definition.cold);
        self.objects.clear();
        self.uses.clear();
        self.merges.clear();
        self.chores.clear();
        self.holders.clear();
        self.places.reset(function.nodes.count(), Place::ELSEWHERE);
        let mut has_room_for_casts = true;
        for block in function.blocks.iter() {
            self.is_reached = !block.traits.contains(BlockTraits::UNREACHED);
            // Nothing but PHIs may stand before a `catchswitch`.
            has_room_for_casts &=
                !block.traits.contains(BlockTraits::PAD) || block.first + block.phis != block.terminator;
            for n in block.instructions() {
                let node = &function.nodes[n];
                if node.op == Op::Alloca {
                    self.add_object(cold, n, node);
                } else if function.operands_of(node).iter().any(|&v| self.places[v].object.is_some()) {
                    self.visit(definition, n, node);
                }
                if tidy::may_suit(function, cold, n, node) && self.is_reached {
                    self.chores.push(n);
                }
            }
        }
        if function.phis != 0 && !self.objects.is_empty() {
            self.visit_rows(function);
        }
        if !has_room_for_casts {
            self.objects.iter_mut().for_each(|object| object.is_rigid = true);
        }
    }

    /// Where `v` points. It must be a node of the function that was surveyed.
    #[inline]
    pub fn place(&self, v: NodeId) -> Place {
        self.places[v]
    }

    /// Whether `place` is in an object that this round takes apart.
    #[inline]
    pub fn promotes(&self, place: Place) -> bool {
        place.object.is_some() && !self.objects[place.object].stays
    }

    /// Whether this round leaves an object whose address is no longer held in memory.
    pub fn frees_another(&self) -> bool {
        self.holders.iter().any(|&(held, holder)| !self.objects[held].escapes && !self.objects[holder].stays)
    }

    fn add_object(&mut self, cold: &Cold, n: NodeId, node: &Node) {
        if node.traits.contains(Traits::IDENTIFIED) {
            let size = cold.origin(n).immediate;
            let is_rigid = size > i32::MAX as u32 || node.ty != Type::POINTER;
            let object = self.objects.add(Object { node: n, size, is_rigid, ..Object::default() });
            self.places[n] = Place { object, offset: 0 };
        }
    }

    fn escape(&mut self, place: Place) {
        if let Some(object) = self.objects.get_mut(place.object.0 as usize) {
            (object.stays, object.escapes) = (true, true);
        }
    }

    fn add_use(&mut self, node: NodeId, action: Action, size: u32, to: Place, from: Place) {
        if self.is_reached {
            self.uses.push(Use { node, action, size, to, from, has_gaps: false });
        }
    }

    fn add_merge(&mut self, merge: NodeId, place: Place) {
        if place.object.is_some() {
            self.objects[place.object].stays = true;
            self.merges.push((merge, place.object));
        }
    }

    #[inline]
    fn visit(&mut self, definition: &Definition, n: NodeId, node: &Node) {
        let function = &definition.function;
        let operands = function.operands_of(node);
        let first = self.places[operands[0]];
        match node.op {
            Op::Load => {
                let size = self.access(definition, first, node.ty);
                self.add_use(n, Action::Load, size, Place::ELSEWHERE, first);
            }
            Op::Store => self.visit_store(definition, n, operands),
            Op::Fill => self.visit_fill(definition, n, operands),
            Op::Lifetime => self.visit_marker(definition, n, operands),
            Op::Offset | Op::Index => {
                match displacement(function, node).and_then(|bytes| bytes.checked_add(first.offset as i32)) {
                    Some(offset) => {
                        self.places[n] = Place { offset: offset as u32, ..first };
                        self.add_use(n, Action::Needless, 0, first, Place::ELSEWHERE);
                    }
                    None => self.escape(first),
                }
            }
            Op::Select => operands.iter().for_each(|&v| self.add_merge(n, self.places[v])),
            Op::Eq | Op::Ne
                if operands.iter().any(|&v| function.literal(v).is_some())
                    && !function.traits.contains(FunctionTraits::NULL_IS_VALID) =>
            {
                let place = first.min(self.places[operands[1]]);
                self.bound(place, 0);
                self.add_use(n, Action::Test, 0, place, Place::ELSEWHERE);
            }
            _ => operands.iter().for_each(|&v| self.escape(self.places[v])),
        }
    }

    /// Leaves the object alone unless it has `size` bytes at `place`.
    #[inline]
    fn bound(&mut self, place: Place, size: u32) {
        if place.offset.checked_add(size).is_none_or(|end| end > self.objects[place.object].size) {
            self.escape(place);
        }
    }

    /// Notes a load or a store of `ty`, and gives its size.
    #[inline]
    fn access(&mut self, definition: &Definition, place: Place, ty: Type) -> u32 {
        let (cold, object) = (&definition.cold, &mut self.objects[place.object]);
        let mut size = cold.size_of(ty, &definition.header);
        let is_aggregate = cold.layout(ty).is_some_and(|layout| layout.class == TypeClass::Aggregate);
        if is_aggregate && (size == 0 || !can_split(cold, ty, DEEPEST)) {
            (object.stays, object.escapes) = (true, true);
        } else if size == 0 || object.size == u32::MAX {
            // A scalable vector takes all that there is.
            (object.is_rigid, size) = (true, object.size);
            (object.stays, object.escapes) = (object.stays | is_aggregate, object.escapes | is_aggregate);
        } else {
            for_each_leaf(cold, ty, 0, &mut |_, leaf| object.is_rigid |= !has_bytes(cold, leaf));
        }
        self.bound(place, size.max(1));
        size
    }

    fn visit_marker(&mut self, definition: &Definition, n: NodeId, operands: &[NodeId]) {
        let place = self.places[operands[operands.len() - 1]];
        let size = self.objects[place.object].size;
        // Before LLVM 22 a marker has a size, and may point anywhere.
        let covers = |marked| definition.function.literal(marked).is_some_and(|it| it >= size.into());
        let is_whole = place.offset == 0 && size != 0 && (operands.len() == 1 || covers(operands[0]));
        self.objects[place.object].has_odd_marker |= !is_whole;
        let action = match definition.cold.origin(n).opcode {
            _ if !is_whole => Action::Needless,
            Opcode::LifetimeStart => Action::Start,
            _ => Action::End,
        };
        self.add_use(n, action, if action == Action::Start { size } else { 0 }, place, Place::ELSEWHERE);
    }

    fn visit_store(&mut self, definition: &Definition, n: NodeId, operands: &[NodeId]) {
        let (value, place) = (self.places[operands[0]], self.places[operands[1]]);
        if place.object.is_none() {
            return self.escape(value);
        }
        if value.object.is_some() {
            self.objects[value.object].stays = true;
            self.holders.push((value.object, place.object));
        }
        let ty = definition.function.nodes[operands[0]].ty;
        let (size, has_gaps) = (self.access(definition, place, ty), definition.cold.fields_of(ty).is_some());
        let store = Use { node: n, action: Action::Store, size, to: place, from: Place::ELSEWHERE, has_gaps };
        self.uses.extend(self.is_reached.then_some(store));
    }

    fn visit_fill(&mut self, definition: &Definition, n: NodeId, operands: &[NodeId]) {
        let (to, from) = (self.places[operands[0]], self.places[operands[1]]);
        let size = definition.function.literal(operands[2]).and_then(|size| u32::try_from(size).ok());
        let overlaps =
            |size| to.object == from.object && (1..size).contains(&to.offset.abs_diff(from.offset));
        let Some(size) = size.filter(|&size| !overlaps(size)) else {
            self.escape(to);
            return self.escape(from);
        };
        if size == 0 || to == from {
            self.add_use(n, Action::Needless, 0, to, from);
            return;
        }
        for place in [to, from].into_iter().filter(|place| place.object.is_some()) {
            self.objects[place.object].is_copied = true;
            self.bound(place, size);
        }
        let is_fill = definition.cold.origin(n).opcode == Opcode::Memset;
        self.add_use(n, if is_fill { Action::Fill } else { Action::Copy }, size, to, from);
    }

    fn visit_rows(&mut self, function: &Function) {
        for edge in function.edges.iter() {
            let block = &function.blocks[edge.to];
            for (&v, phi) in function.row_of(edge).iter().zip(span(block.first, block.phis)) {
                self.add_merge(phi, self.places[v]);
            }
        }
    }
}
