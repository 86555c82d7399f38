//! Cuts the objects wherever an access starts or ends, and decides which parts stay in memory.
//!
//! A copy between two objects carries each cut across, so it copies whole parts to whole parts. Parts that are so
//! linked form a class, and share one fate.

use std::ops::Range;

use lv_ir::{Cold, Definition, Table, Type, TypeClass};
use rustc_hash::FxHashSet;

use super::survey::{Action, Object, ObjectId, Place, Survey, Use, for_each_leaf};

/// An object with more stays whole.
const MOST_PARTS: u32 = 512;
/// The most bytes in a row that become values although they are only copied and filled.
const MOST_COPIED: u32 = 16;

/// Some bytes of an object, which each access takes whole or not at all.
#[derive(Clone, Copy, Default)]
pub struct Part {
    pub offset: u32,
    pub size: u32,
    /// Towards the part that stands for its class.
    class: u32,
    /// The type that its PHIs and loads are best given, or `VOID`. It may cover later parts too.
    pub unit: Type,
    pub unit_size: u32,
    /// A load or a store touches its class.
    pub is_accessed: bool,
    is_read: bool,
    is_written: bool,
    pub is_in_memory: bool,
}

/// One side of a copy between two objects.
#[derive(Clone, Copy)]
struct Link {
    offset: u32,
    size: u32,
    other: Place,
    next: u32,
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Parts {
    pub all: Table<u32, Part>,
    cuts: Vec<Place>,
    seen: FxHashSet<Place>,
    links: Table<u32, Link>,
    first_links: Table<ObjectId, u32>,
}

/// Calls `visit` with the place, the size and the type of each scalar or vector of the load or the store `it`.
#[inline]
fn for_each_access(definition: &Definition, it: &Use, mut visit: impl FnMut(Place, u32, Type)) {
    let Definition { function, cold, header, .. } = definition;
    let node = &function.nodes[it.node];
    let (place, ty) = match it.action {
        Action::Load => (it.from, node.ty),
        _ => (it.to, function.nodes[function.operands[node.first]].ty),
    };
    if cold.fields_of(ty).is_none() {
        return visit(place, it.size, ty);
    }
    for_each_leaf(cold, ty, 0, &mut |offset, leaf| {
        visit(place.plus(offset), cold.size_of(leaf, header), leaf)
    });
}

/// Among types of one size: a vector keeps poison to its lanes, a pointer keeps its provenance, and a float may
/// not keep every bit.
fn rank(cold: &Cold, ty: Type) -> u32 {
    match cold.layout(ty).map(|layout| layout.class) {
        Some(TypeClass::Vector) => 3,
        Some(TypeClass::Float) => 0,
        _ => 1 + u32::from(ty == Type::POINTER),
    }
}

pub fn is_integer(cold: &Cold, ty: Type) -> bool {
    cold.layout(ty).map_or(ty.is_integer(), |layout| layout.class == TypeClass::Integer)
}

impl Part {
    fn offer(&mut self, cold: &Cold, unit: Type, size: u32) {
        if unit != self.unit && (size, rank(cold, unit)) > (self.unit_size, rank(cold, self.unit)) {
            (self.unit, self.unit_size) = (unit, size);
        }
    }
}

impl Parts {
    /// Settles which objects stay, and counts the others.
    pub fn run(&mut self, survey: &mut Survey, definition: &Definition) -> u32 {
        survey.objects.iter_mut().for_each(|object| object.stays |= object.is_rigid && object.is_copied);
        if survey.objects.iter().all(|object| object.stays) {
            return 0;
        }
        self.find_cuts(survey, definition);
        self.carry_cuts(&mut survey.objects);
        self.cut(&mut survey.objects);
        self.describe(survey, definition);
        self.settle(&definition.cold);
        for object in survey.objects.iter_mut().filter(|object| !object.stays && object.parts != 0) {
            object.stays = self.all.run(object.first_part, object.parts).iter().all(|part| part.is_in_memory);
        }
        survey.objects.iter().filter(|object| !object.stays).count() as u32
    }

    /// The part that holds byte `offset` of `object`.
    #[inline]
    pub fn at(&self, object: &Object, offset: u32) -> u32 {
        if offset == 0 {
            return object.first_part;
        }
        let parts = self.all.run(object.first_part, object.parts);
        object.first_part + parts.partition_point(|part| part.offset <= offset) as u32 - 1
    }

    /// The parts that hold `size` bytes, one or more, from `offset` on.
    #[inline]
    pub fn within(&self, object: &Object, offset: u32, size: u32) -> Range<u32> {
        let first = self.at(object, offset);
        let is_alone = self.all[first].offset + self.all[first].size >= offset + size;
        first..1 + if is_alone { first } else { self.at(object, offset + size - 1) }
    }

    #[inline]
    fn add_cut(&mut self, objects: &mut Table<ObjectId, Object>, place: Place) {
        let object = &mut objects[place.object];
        if place.offset != 0 && place.offset < object.size && !object.stays && self.seen.insert(place) {
            self.cuts.push(place);
            object.parts += 1;
            object.stays = object.parts == MOST_PARTS;
        }
    }

    fn find_cuts(&mut self, survey: &mut Survey, definition: &Definition) {
        self.cuts.drain(..).for_each(|cut| _ = self.seen.remove(&cut));
        self.links.clear();
        self.first_links.reset(survey.objects.count(), u32::MAX);
        let Survey { uses, objects, .. } = survey;
        for it in uses.iter() {
            let mut cut_around = |parts: &mut Self, place: Place, size| {
                parts.add_cut(objects, place);
                parts.add_cut(objects, place.plus(size));
            };
            match it.action {
                Action::Load | Action::Store => {
                    for_each_access(definition, it, |place, size, _| cut_around(self, place, size));
                    cut_around(self, it.to.min(it.from), it.size);
                }
                Action::Fill | Action::Copy => {
                    for (place, other) in [(it.to, it.from), (it.from, it.to)] {
                        if place.object.is_some() {
                            cut_around(self, place, it.size);
                        }
                        if place.object.is_some() && other.object.is_some() {
                            let next =
                                std::mem::replace(&mut self.first_links[place.object], self.links.end());
                            self.links.push(Link { offset: place.offset, size: it.size, other, next });
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn carry_cuts(&mut self, objects: &mut Table<ObjectId, Object>) {
        let mut done = 0;
        while let Some(&cut) = self.cuts.get(done) {
            done += 1;
            let mut next = if objects[cut.object].stays { u32::MAX } else { self.first_links[cut.object] };
            while let Some(&link) = self.links.get(next as usize) {
                let skip = cut.offset.wrapping_sub(link.offset);
                if skip < link.size {
                    self.add_cut(objects, link.other.plus(skip));
                }
                next = link.next;
            }
        }
    }

    fn cut(&mut self, objects: &mut Table<ObjectId, Object>) {
        self.cuts.sort_unstable();
        self.all.clear();
        let mut cuts = self.cuts.as_slice();
        for object in objects.iter_mut() {
            let own;
            (own, cuts) = cuts.split_at(object.parts as usize);
            object.first_part = self.all.end();
            if !object.stays && object.size != 0 {
                let mut offset = 0;
                for end in own.iter().map(|cut| cut.offset).chain([object.size]) {
                    let class = self.all.end();
                    self.all.push(Part { offset, size: end - offset, class, ..Part::default() });
                    offset = end;
                }
            }
            object.parts = self.all.end() - object.first_part;
        }
    }

    fn class_of(&mut self, part: u32) -> u32 {
        let mut at = part;
        while self.all[at].class != at {
            self.all[at].class = self.all[self.all[at].class].class;
            at = self.all[at].class;
        }
        at
    }

    /// Notes what is done with each part, and joins the classes.
    fn describe(&mut self, survey: &mut Survey, definition: &Definition) {
        for k in 0..survey.uses.len() {
            let it = survey.uses[k];
            let (writes, reads) = (survey.promotes(it.to), survey.promotes(it.from));
            let within =
                |parts: &Self, at: Place| parts.within(&survey.objects[at.object], at.offset, it.size);
            match it.action {
                Action::Load | Action::Store if writes || reads => {
                    for_each_access(definition, &it, |place, size, ty| {
                        let object = &mut survey.objects[place.object];
                        self.note_access(&definition.cold, object, (place.offset, size), ty, writes);
                    });
                }
                Action::Copy if writes && reads => {
                    for (to, from) in within(self, it.to).zip(within(self, it.from)) {
                        let (to, from) = (self.class_of(to), self.class_of(from));
                        self.all[to.max(from)].class = to.min(from);
                    }
                }
                Action::Fill | Action::Copy if writes => {
                    within(self, it.to).for_each(|part| self.all[part].is_written = true);
                }
                Action::Copy if reads => within(self, it.from).for_each(|part| self.all[part].is_read = true),
                _ => {}
            }
        }
    }

    #[inline]
    fn note_access(
        &mut self,
        cold: &Cold,
        object: &mut Object,
        (offset, size): (u32, u32),
        ty: Type,
        writes: bool,
    ) {
        let parts = self.within(object, offset, size);
        let (first, is_alone) = (&mut self.all[parts.start], parts.len() == 1);
        object.stays |= object.is_rigid && !(is_alone && (first.unit == ty || first.unit == Type::VOID));
        // An integer that is only read from several parts is just a way to move them.
        if writes || is_alone || !is_integer(cold, ty) {
            first.offer(cold, ty, size);
        }
        for part in parts {
            self.all[part].is_accessed = true;
        }
    }

    /// Gives each part what is known of its class, whose first part stands for it.
    fn settle(&mut self, cold: &Cold) {
        if !self.links.is_empty() {
            for k in self.all.ids() {
                let (part, class) = (self.all[k], self.class_of(k));
                self.all[k].class = class;
                let class = &mut self.all[class];
                class.offer(cold, part.unit, part.unit_size);
                class.is_accessed |= part.is_accessed;
                class.is_read |= part.is_read;
                class.is_written |= part.is_written;
            }
        }
        for k in self.all.ids() {
            let class = self.all[self.all[k].class];
            let is_in_memory =
                !class.is_accessed && class.is_read && class.is_written && class.size > MOST_COPIED;
            self.all[k] = Part { offset: self.all[k].offset, is_in_memory, ..class };
        }
    }
}
