//! The types that are known by more than their number, and the keys of mergeable instructions.

use super::{Handle, Opcode};
use crate::{Node, Op, Traits, Type};

/// What may be done with the bits of a type.
#[repr(u8)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::CheckedBitPattern)]
pub enum TypeClass {
    /// Nothing.
    #[default]
    Opaque,
    /// An integer of whole bytes that is too wide to evaluate.
    Integer,
    /// A floating-point number.
    Float,
    /// A vector of integers or floats, each of whole bytes.
    Vector,
    /// A struct or an array, whose fields are listed.
    Aggregate,
}

impl TypeClass {
    /// Whether a `bitcast` makes any other such type of its size.
    #[inline]
    pub fn is_bits(self) -> bool {
        matches!(self, Self::Integer | Self::Float | Self::Vector)
    }
}

/// A type from [`Type::FIRST_OTHER`] on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// The type.
    pub handle: Handle,
    /// How many bytes a store of it writes, or 0 if that is unknown.
    pub size: u32,
    /// Where its fields start in [`Cold::fields`](super::Cold::fields).
    pub first_field: u32,
    /// How many it has.
    pub fields: u32,
    /// What it is.
    pub class: TypeClass,
}

/// A field of a struct, or an element of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// Where it starts.
    pub offset: u32,
    /// Its type.
    pub ty: Type,
}

/// What two mergeable instructions must share besides their operands: a call's type or attributes with its
/// convention, a shuffle's mask, or the indices of a field.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    /// A handle, or a path.
    pub bits: u64,
    /// A calling convention, or how many indices the path has.
    pub count: u32,
}

impl Key {
    /// The most indices in a path.
    const DEPTH: usize = 4;

    /// The path of no index.
    pub const WHOLE: Self = Self { bits: 0, count: 0 };

    /// The key of a field's `indices`, unless there are too many or they are too large.
    pub fn of_path(indices: &[u32]) -> Option<Self> {
        indices.iter().try_fold(Self::WHOLE, |path, &index| path.then(index))
    }

    /// This path with one more index, unless that is too many or too large.
    pub fn then(self, index: u32) -> Option<Self> {
        let index = u64::from(u16::try_from(index).ok()?);
        (self.count < Self::DEPTH as u32)
            .then(|| Self { bits: self.bits | index << (16 * self.count), count: self.count + 1 })
    }

    /// The rest of this path, if it starts with `prefix`.
    pub fn strip(self, prefix: Self) -> Option<Self> {
        let count = self.count.checked_sub(prefix.count)?;
        let rest = self.bits.checked_shr(16 * prefix.count).unwrap_or(0);
        let start = self.bits ^ rest.checked_shl(16 * prefix.count).unwrap_or(0);
        (start == prefix.bits).then_some(Self { bits: rest, count })
    }

    /// The [`Node::key`](crate::Node::key) of an instruction with the key of this `number`. `None` if that is too
    /// large, so that the instruction must not merge.
    #[inline]
    pub fn node_key(opcode: Opcode, number: u32) -> Option<u32> {
        (number < 1 << 24).then_some(number << 8 | opcode as u32)
    }

    /// Whether the key of `node` was made by [`Self::node_key`].
    #[inline]
    pub fn is_held_by(node: &Node, opcode: Opcode) -> bool {
        let has_one =
            opcode.is_call() || matches!(opcode, Opcode::Shuffle | Opcode::ExtractPath | Opcode::InsertPath);
        node.traits.contains(Traits::MERGEABLE) && (node.op == Op::Gep || (node.op == Op::Other && has_one))
    }

    /// The number of the key that such a `node_key` holds.
    #[inline]
    pub fn number(node_key: u32) -> u32 {
        node_key >> 8
    }
}
