//! What an instruction of the arrays is to LLVM.

use llvm_sys::{LLVMIntPredicate, LLVMOpcode};
use lv_ir::{Node, Op, Traits};

use crate::capture::intrinsic_of;

/// An instruction to create. `shim/create.cpp` is the other half.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Blueprint {
    opcode: u16,
    width: u16,
    flags: u32,
    detail: u32,
}
lv_tier::assert_layout!(Blueprint, 12, detail, 8);

impl Blueprint {
    /// An `Offset` takes its key as a second operand, and a mirrored comparison has its operands swapped.
    pub fn of(node: &Node) -> Self {
        use LLVMIntPredicate::*;
        use LLVMOpcode::*;
        let is_mirrored = node.traits.contains(Traits::MIRRORED);
        let compare = |plain, mirrored| (LLVMICmp, if is_mirrored { mirrored } else { plain } as u32);
        let (opcode, detail) = match node.op {
            Op::Add => (LLVMAdd, 0),
            Op::Sub => (LLVMSub, 0),
            Op::Mul => (LLVMMul, 0),
            Op::And => (LLVMAnd, 0),
            Op::Or => (LLVMOr, 0),
            Op::Xor => (LLVMXor, 0),
            Op::Shl => (LLVMShl, 0),
            Op::Lshr => (LLVMLShr, 0),
            Op::Ashr => (LLVMAShr, 0),
            Op::Udiv => (LLVMUDiv, 0),
            Op::Sdiv => (LLVMSDiv, 0),
            Op::Urem => (LLVMURem, 0),
            Op::Srem => (LLVMSRem, 0),
            Op::Eq => compare(LLVMIntEQ, LLVMIntEQ),
            Op::Ne => compare(LLVMIntNE, LLVMIntNE),
            Op::Ult => compare(LLVMIntULT, LLVMIntUGT),
            Op::Ule => compare(LLVMIntULE, LLVMIntUGE),
            Op::Slt => compare(LLVMIntSLT, LLVMIntSGT),
            Op::Sle => compare(LLVMIntSLE, LLVMIntSGE),
            Op::Trunc => (LLVMTrunc, 0),
            Op::Zext => (LLVMZExt, 0),
            Op::Sext => (LLVMSExt, 0),
            Op::Select => (LLVMSelect, 0),
            Op::Freeze => (LLVMFreeze, 0),
            Op::Store => (LLVMStore, 0),
            Op::Offset => (LLVMGetElementPtr, 1),
            Op::Index => (LLVMGetElementPtr, node.key),
            op => (LLVMCall, intrinsic_of(op).expect("plans create no other operation")),
        };
        Self {
            opcode: opcode as u16,
            width: node.ty.width() as u16,
            flags: (node.traits & Traits::FLAGS).0,
            detail,
        }
    }
}
