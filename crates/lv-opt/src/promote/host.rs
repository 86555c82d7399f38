//! What promotion asks of the host.

use lv_ir::{Handle, Key, Layout, Node, NodeId, Op, Opcode, Origin, Type, TypeClass, Word};

use crate::Editor;

/// A constant that the host has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant {
    /// `undef` or `poison`.
    Undefined,
    /// An integer of up to 64 bits, or the null pointer.
    Bits(Word),
    /// The address of a function.
    Function(Handle),
    /// Any other.
    Other(Handle),
}

/// The host's constant data and types. The defaults suit a definition that belongs to no host.
pub trait Constants: Sync {
    /// The `size` bytes, eight at most, at `offset` behind the constant `address`, if they never change. They are
    /// an integer or an ordinary pointer.
    fn read(&self, _address: Handle, _offset: i32, _size: u32) -> Option<Constant> {
        None
    }

    /// A field of the constant `aggregate`.
    fn field(&self, _aggregate: Handle, _path: Key) -> Option<Constant> {
        None
    }

    /// The integer type of so many `bytes`.
    fn integer_type(&self, _bytes: u32) -> Handle {
        0
    }

    /// The type of a vector of so many `lanes` of the type `lane`.
    fn vector_type(&self, _lane: Handle, _lanes: u32) -> Handle {
        0
    }

    /// The size of a lane of the type `vector`.
    fn lane_bytes(&self, _vector: Handle) -> u32 {
        1
    }
}

/// The host of a definition that has none.
pub struct NoConstants;

impl Constants for NoConstants {}

impl Editor {
    pub(super) fn add_constant(&mut self, constant: Constant, ty: Type) -> NodeId {
        let origin = match constant {
            Constant::Undefined => return self.add_undefined(Op::Undef, ty),
            Constant::Bits(bits) => return self.add_literal(ty, bits),
            Constant::Function(handle) => Origin::of(handle, Opcode::Function),
            Constant::Other(handle) => Origin::of(handle, Opcode::Plain),
        };
        // Not a global, since two nodes of those are taken for two objects.
        self.add_node(Node::leaf(Op::Foreign, ty), origin, [])
    }

    /// The number of a wide integer or a vector, which the function may not have mentioned yet.
    pub(super) fn add_type(&mut self, handle: Handle, size: u32, class: TypeClass) -> Type {
        let types = &mut self.cold.types;
        let known =
            types.ids().find(|&k| (types[k].handle, types[k].size, types[k].class) == (handle, size, class));
        Type::other(known.unwrap_or_else(|| types.add(Layout { handle, size, class, ..Layout::default() })))
    }
}
