//! The parts that a value of each type is split into.

use std::ops::Range;

use lv_ir::{NodeId, Table, Type};
use smallvec::{SmallVec, smallvec};

use super::Legalizer;
use crate::host::Element;
use crate::legal::{Lane, VECTOR};
use crate::{Result, refuse};

/// A value with more is refused.
const MOST_PARTS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Of so many bits. A pointer is one too.
    Integer(u32),
    Float(Lane),
    /// Of so many lanes.
    Vector(Lane, u32),
    /// So many conditions, which fill a whole vector with lanes of all zeros or all ones.
    Mask(u32),
    /// A struct, an array, or no value at all.
    Aggregate,
}

impl Kind {
    /// The type that holds one part of this kind.
    pub fn container(self) -> Type {
        match self {
            Self::Integer(1) => Type::BOOL,
            Self::Integer(bits) => Type::integer(bits.next_power_of_two().clamp(8, 64)),
            Self::Float(lane) => lane.scalar(),
            _ => VECTOR,
        }
    }
}

/// One part of a value.
#[derive(Clone, Copy)]
pub struct Piece {
    pub kind: Kind,
    /// In memory.
    pub offset: u32,
    /// How many later parts belong to the same integer.
    pub higher: u32,
}

pub type Pieces = SmallVec<[Piece; 2]>;

/// What is known of the types that have a layout.
#[derive(Default)]
pub struct Shapes(Table<u32, Option<(Kind, Pieces)>>);

impl Shapes {
    pub fn forget(&mut self, types: u32) {
        self.0.reset(types, None);
    }
}

impl Legalizer<'_> {
    #[inline]
    pub fn kind(&mut self, ty: Type) -> Result<Kind> {
        match ty {
            Type::VOID => Ok(Kind::Aggregate),
            _ if ty < Type::FIRST_OTHER => Ok(Kind::Integer(ty.0.min(64))),
            _ => Ok(self.shape(ty)?.0),
        }
    }

    #[inline]
    pub fn pieces(&mut self, ty: Type) -> Result<Pieces> {
        match ty {
            Type::VOID => Ok(Pieces::new()),
            _ if ty < Type::FIRST_OTHER => {
                Ok(smallvec![Piece { kind: self.kind(ty)?, offset: 0, higher: 0 }])
            }
            _ => Ok(self.shape(ty)?.1.clone()),
        }
    }

    #[inline]
    pub fn part_count(&mut self, ty: Type) -> Result<u32> {
        Ok(if ty < Type::FIRST_OTHER { (ty != Type::VOID).into() } else { self.shape(ty)?.1.len() as u32 })
    }

    /// The width of the integer `n`.
    pub fn bits_of(&mut self, n: NodeId) -> Result<u32> {
        match self.kind(self.node(n).ty)? {
            Kind::Integer(bits @ ..=128) => Ok(bits),
            Kind::Integer(_) => refuse("arithmetic on over 128 bits"),
            _ => refuse("an operation on vectors that we lack"),
        }
    }

    /// Which parts of a `ty` the field at `path` has.
    pub fn parts_at(&mut self, mut ty: Type, path: &[i32]) -> Result<Range<usize>> {
        let mut first = 0;
        for &index in path {
            let fields = self.definition.cold.fields_of(ty).unwrap_or_default();
            for field in &fields[..index as usize] {
                first += self.part_count(field.ty)? as usize;
            }
            ty = fields[index as usize].ty;
        }
        Ok(first..first + self.part_count(ty)? as usize)
    }

    fn shape(&mut self, ty: Type) -> Result<&(Kind, Pieces)> {
        let number = ty.0 - Type::FIRST_OTHER.0;
        if self.scratch.shapes.0[number].is_none() {
            self.scratch.shapes.0[number] = Some(self.find_shape(ty)?);
        }
        Ok(self.scratch.shapes.0[number].as_ref().expect("it was just found"))
    }

    fn find_shape(&mut self, ty: Type) -> Result<(Kind, Pieces)> {
        let (cold, mut pieces) = (&self.definition.cold, Pieces::new());
        let kind = if let Some(fields) = cold.fields_of(ty) {
            for field in fields {
                let own = self.pieces(field.ty)?.into_iter();
                pieces.extend(own.map(|piece| Piece { offset: field.offset + piece.offset, ..piece }));
            }
            Kind::Aggregate
        } else {
            self.find_kind(ty)?
        };
        match kind {
            Kind::Aggregate => {}
            Kind::Integer(bits) => {
                pieces.extend((0..bits.div_ceil(64)).take(MOST_PARTS + 1).map(|k| Piece {
                    kind: Kind::Integer((bits - 64 * k).min(64)),
                    offset: 8 * k,
                    higher: bits.div_ceil(64) - k - 1,
                }))
            }
            _ => pieces.push(Piece { kind, offset: 0, higher: 0 }),
        }
        if pieces.len() > MOST_PARTS {
            refuse("a large value that is not in memory")
        } else {
            Ok((kind, pieces))
        }
    }

    fn find_kind(&mut self, ty: Type) -> Result<Kind> {
        let facts = self.host.type_facts(self.definition.cold.layout(ty).map_or(0, |layout| layout.handle));
        let lane = match (facts.element, facts.bits) {
            (Element::Float, 32) => Some(Lane::F32),
            (Element::Float, 64) => Some(Lane::F64),
            (Element::Integer, bits) => Lane::integer(bits),
            _ => None,
        };
        match (facts.element, facts.lanes, lane) {
            (Element::Integer, 0, _) => Ok(Kind::Integer(facts.bits)),
            (Element::Float, 0, Some(lane)) => Ok(Kind::Float(lane)),
            // It can be moved and passed as a vector is.
            (Element::Float, 0, None) if facts.bits == 128 => Ok(Kind::Vector(Lane::I64, 2)),
            (Element::Integer, 2 | 4 | 8 | 16, _) if facts.bits == 1 => Ok(Kind::Mask(facts.lanes)),
            (_, 2 | 4 | 8 | 16, Some(lane)) if facts.lanes * facts.bits <= 128 => {
                Ok(Kind::Vector(lane, facts.lanes))
            }
            (_, 0, _) => refuse("a value of a type that we lack"),
            _ => refuse("a vector that is wide or of an odd shape"),
        }
    }
}
