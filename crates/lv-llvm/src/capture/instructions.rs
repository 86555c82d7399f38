//! Decides what each instruction is to the solver. Whatever is not named here stays as it is.

use llvm_sys::{LLVMIntPredicate, LLVMOpcode};
use lv_ir::op;
use lv_ir::records::traits::{
    ANNOTATED, CHEAP, CLOBBERS, COMMUTES, FIXED_OFFSET, FLAGGED, MERGEABLE, MIRRORED, NO_WRAP, PURE,
    REMOVABLE,
};
use lv_ir::records::ty;

use super::raw::{RawInstruction, instruction};

/// The C API's opcodes, as numbers that a `match` can take: a newer LLVM may give one that Rust's enum lacks.
pub mod opcode {
    use super::LLVMOpcode;

    macro_rules! opcodes {
        ($($name:ident = $variant:ident),* $(,)?) => { $(pub const $name: u32 = LLVMOpcode::$variant as u32;)* };
    }
    opcodes! {
        SWITCH = LLVMSwitch, INVOKE = LLVMInvoke, UNREACHABLE = LLVMUnreachable, FNEG = LLVMFNeg,
        ADD = LLVMAdd, FADD = LLVMFAdd, SUB = LLVMSub, FSUB = LLVMFSub, MUL = LLVMMul, FMUL = LLVMFMul,
        UDIV = LLVMUDiv, SDIV = LLVMSDiv, FDIV = LLVMFDiv, UREM = LLVMURem, SREM = LLVMSRem, FREM = LLVMFRem,
        SHL = LLVMShl, LSHR = LLVMLShr, ASHR = LLVMAShr, AND = LLVMAnd, OR = LLVMOr, XOR = LLVMXor,
        ALLOCA = LLVMAlloca, LOAD = LLVMLoad, STORE = LLVMStore, GEP = LLVMGetElementPtr,
        TRUNC = LLVMTrunc, ZEXT = LLVMZExt, SEXT = LLVMSExt, FP_TO_UI = LLVMFPToUI, FP_TO_SI = LLVMFPToSI,
        UI_TO_FP = LLVMUIToFP, SI_TO_FP = LLVMSIToFP, FP_TRUNC = LLVMFPTrunc, FP_EXT = LLVMFPExt,
        PTR_TO_INT = LLVMPtrToInt, INT_TO_PTR = LLVMIntToPtr, BITCAST = LLVMBitCast,
        ADDRESS_SPACE_CAST = LLVMAddrSpaceCast, ICMP = LLVMICmp, FCMP = LLVMFCmp, PHI = LLVMPHI,
        CALL = LLVMCall, SELECT = LLVMSelect, EXTRACT_ELEMENT = LLVMExtractElement,
        INSERT_ELEMENT = LLVMInsertElement, SHUFFLE = LLVMShuffleVector, EXTRACT_VALUE = LLVMExtractValue,
        INSERT_VALUE = LLVMInsertValue, FREEZE = LLVMFreeze, LANDING_PAD = LLVMLandingPad,
    }
    /// `ptrtoaddr`, which LLVM 22 added.
    pub const PTR_TO_ADDRESS: u32 = 69;
    /// `br`, which the shim reports as one opcode in every version.
    pub const BRANCH: u32 = 2;
}

/// An instruction's operation, traits and detail.
#[derive(Clone, Copy)]
pub struct Meaning {
    pub op: u32,
    pub traits: u32,
    pub detail: u32,
}

fn integer_comparison(predicate: u32) -> (u32, u32) {
    const FROM_EQUAL: [(u32, u32); 10] = [
        (op::EQ, COMMUTES),
        (op::NE, COMMUTES),
        (op::ULT, MIRRORED),
        (op::ULE, MIRRORED),
        (op::ULT, 0),
        (op::ULE, 0),
        (op::SLT, MIRRORED),
        (op::SLE, MIRRORED),
        (op::SLT, 0),
        (op::SLE, 0),
    ];
    FROM_EQUAL[(predicate - LLVMIntPredicate::LLVMIntEQ as u32) as usize]
}

/// A floating-point predicate is a set of outcomes, with one bit for greater and one for less.
fn float_comparison(predicate: u32) -> (u32, u32) {
    const GREATER: u32 = 2;
    const LESS: u32 = 4;
    match predicate & (GREATER | LESS) {
        GREATER => (predicate ^ (GREATER | LESS), MIRRORED),
        LESS => (predicate, 0),
        _ => (predicate, COMMUTES),
    }
}

/// The operation, the further traits and the detail of a pure instruction.
#[inline]
fn pure(raw: &RawInstruction) -> Option<(u32, u32, u32)> {
    let other = |traits| (op::OTHER, traits, raw.opcode);
    let modelled = |holds: bool, op| if holds { (op, CHEAP, 0) } else { other(0) };
    Some(match raw.opcode {
        opcode::GEP => (op::GEP, CHEAP | if raw.has(instruction::HAS_OFFSET) { FIXED_OFFSET } else { 0 }, 0),
        opcode::ICMP => {
            let (op, traits) = integer_comparison(raw.detail);
            (op, traits | CHEAP, 0)
        }
        opcode::ADD => (op::ADD, CHEAP | COMMUTES, 0),
        opcode::SUB => (op::SUB, CHEAP, 0),
        opcode::MUL => (op::MUL, CHEAP | COMMUTES, 0),
        opcode::AND => (op::AND, CHEAP | COMMUTES, 0),
        opcode::OR => (op::OR, CHEAP | COMMUTES, 0),
        opcode::XOR => (op::XOR, CHEAP | COMMUTES, 0),
        opcode::SHL => (op::SHL, CHEAP, 0),
        opcode::LSHR => (op::LSHR, CHEAP, 0),
        opcode::ASHR => (op::ASHR, CHEAP, 0),
        opcode::UDIV => (op::UDIV, 0, 0),
        opcode::SDIV => (op::SDIV, 0, 0),
        opcode::UREM => (op::UREM, 0, 0),
        opcode::SREM => (op::SREM, 0, 0),
        opcode::TRUNC => (op::TRUNC, CHEAP, 0),
        opcode::ZEXT => (op::ZEXT, CHEAP, 0),
        opcode::SEXT => (op::SEXT, CHEAP, 0),
        opcode::SELECT => (op::SELECT, CHEAP, 0),
        opcode::BITCAST => (op::BITCAST, CHEAP, 0),
        opcode::PTR_TO_INT => modelled(raw.has(instruction::KEEPS_EVERY_BIT), op::PTR_TO_INT),
        opcode::INT_TO_PTR => modelled(raw.has(instruction::KEEPS_EVERY_BIT), op::INT_TO_PTR),
        opcode::EXTRACT_VALUE | opcode::INSERT_VALUE if raw.has(instruction::HAS_INDEX_PATH) => other(0),
        opcode::EXTRACT_VALUE => (op::EXTRACT, CHEAP, raw.detail),
        opcode::INSERT_VALUE => (op::INSERT, CHEAP, raw.detail),
        opcode::FCMP => {
            let (predicate, traits) = float_comparison(raw.detail);
            (op::OTHER, traits, raw.opcode | predicate << 8)
        }
        opcode::FADD | opcode::FMUL => other(COMMUTES),
        opcode::FNEG | opcode::FSUB | opcode::FDIV | opcode::FREM => other(0),
        opcode::FP_TO_UI | opcode::FP_TO_SI | opcode::UI_TO_FP | opcode::SI_TO_FP => other(0),
        opcode::FP_TRUNC | opcode::FP_EXT | opcode::ADDRESS_SPACE_CAST | opcode::PTR_TO_ADDRESS => other(0),
        opcode::EXTRACT_ELEMENT | opcode::INSERT_ELEMENT | opcode::SHUFFLE => other(0),
        _ => return None,
    })
}

/// The meaning of an instruction that is no call and no terminator.
#[inline]
pub fn meaning(raw: &RawInstruction, null_is_valid: bool) -> Meaning {
    let bit = |holds: bool, bit: u32| if holds { bit } else { 0 };
    if let Some((op, traits, detail)) = pure(raw) {
        let no_wrap = raw.has(instruction::NO_UNSIGNED_WRAP | bit(!null_is_valid, instruction::IN_BOUNDS));
        let is_scalar = raw.type_kind < ty::FIRST_OTHER || op == op::INSERT;
        let traits = traits & !bit(!is_scalar, CHEAP)
            | (PURE | MERGEABLE | REMOVABLE)
            | bit(raw.has(instruction::HAS_FLAGS), FLAGGED)
            | bit(raw.has(instruction::HAS_METADATA), ANNOTATED)
            | bit(no_wrap, NO_WRAP);
        return Meaning { op, traits, detail };
    }
    let (op, traits, detail) = match raw.opcode {
        opcode::LOAD if raw.has(instruction::IS_SIMPLE) => (op::LOAD, MERGEABLE | REMOVABLE, raw.detail),
        opcode::STORE if raw.has(instruction::IS_SIMPLE) => (op::STORE, CLOBBERS, raw.detail),
        opcode::PHI => (op::PHI, MERGEABLE | REMOVABLE, 0),
        opcode::ALLOCA => (op::ALLOCA, REMOVABLE, raw.detail),
        opcode::FREEZE => (op::FREEZE, REMOVABLE | CHEAP, 0),
        opcode::LANDING_PAD => (op::OTHER, 0, 0),
        _ => (op::OTHER, CLOBBERS, 0),
    };
    Meaning { op, traits, detail }
}
