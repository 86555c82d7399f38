//! Debug records. They never change what the hot arrays hold, so the code is the same with and without them.

use super::{FrameId, Handle, OriginId};
use crate::{Node, NodeId, Op, Type, Word};

/// What a record says.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::CheckedBitPattern)]
pub enum RecordKind {
    /// The variable has this value from here on.
    Value,
    /// The variable lies at this address.
    Declare,
    /// The variable's own address lies at this address.
    DeclareIndirect,
    /// A value, and the address that it is stored to.
    Assign,
    /// The first of those, which stands for the variable's alloca.
    AssignOfAlloca,
    /// Anything else, such as a label.
    Other,
}

/// A value as a debugger is to show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    /// It is optimized out.
    Absent,
    /// An instruction.
    Node(NodeId),
    /// A parameter or a constant, which need not be a node.
    Leaf(OriginId),
    /// An integer, or the null pointer.
    Literal(Type, Word),
    /// One of [`Cold::ghosts`](super::Cold::ghosts).
    Ghost(u32),
}

/// An erased instruction that a debugger can work out from its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ghost {
    /// Its operation, type, traits, key and number of operands. The key of a cast or a comparison is the number of
    /// its operand's type.
    pub node: Node,
    /// Its operands.
    pub operands: [Shown; 2],
}

impl Ghost {
    /// The longest chain of them that one edit leaves.
    pub const DEPTH: u32 = 8;

    /// Whether `node` can become one, given operands of the types that are known by their numbers.
    #[inline]
    pub fn suits(node: &Node) -> bool {
        let is_expressible = (node.op.is_operator() && !matches!(node.op, Op::Udiv | Op::Urem))
            || node.op.is_cast()
            || matches!(node.op, Op::Offset | Op::Index | Op::PtrToInt | Op::IntToPtr);
        is_expressible && node.ty < Type::FIRST_OTHER
    }
}

/// Some bytes of what a record's handle describes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Piece {
    /// Where they start.
    pub offset: u32,
    /// How many they are, or 0 if that is unknown.
    pub size: u32,
}

/// A debug record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record {
    /// The record that gives its variable, expression and location. It may lie in another function.
    pub handle: Handle,
    /// The instruction that it stands before.
    pub before: NodeId,
    /// The inlined call that it came in by.
    pub frame: FrameId,
    /// Where its values start in [`Cold::shown`](super::Cold::shown). An address comes last.
    pub first: u32,
    /// How many it has.
    pub count: u32,
    /// The part of the variable that it is about, if the handle names an address.
    pub piece: Piece,
    /// What it says, which may be other than what the handle does.
    pub kind: RecordKind,
    /// It is that very record, and no copy of it.
    pub is_imported: bool,
}
