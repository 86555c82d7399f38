//! When two accesses touch no byte in common.
//!
//! Numbering asks this of addresses as it has numbered them so far, and the rules for accesses of the table of
//! [pointers](crate::pointers).

use lv_ir::{Node, Op, Traits};

/// Whether the pointer is derived from no other value of the function.
#[inline]
fn is_origin(node: Node) -> bool {
    matches!(node.op, Op::Alloca | Op::Global | Op::Argument)
}

/// Whether no other origin reaches the same memory: the caller has no pointer into this call's frame.
#[inline]
fn is_local(node: Node) -> bool {
    node.op == Op::Alloca || node.traits.contains(Traits::IDENTIFIED)
}

/// Whether two objects that are not one node have no byte in common.
#[inline]
pub fn are_distinct(x: Node, y: Node) -> bool {
    (is_local(x) && is_origin(y))
        || (is_local(y) && is_origin(x))
        || (x.op == Op::Global && y.op == Op::Global)
}

/// Whether two accesses at these distances from one address may overlap. A size of 0 is unknown.
#[inline]
pub fn may_share_bytes(offset: u32, size: u32, other_offset: u32, other_size: u32) -> bool {
    size == 0
        || other_size == 0
        || other_offset.wrapping_sub(offset) < size
        || offset.wrapping_sub(other_offset) < other_size
}
