//! Decides what each instruction is to the solver. Whatever is not named here stays as it is.

use llvm_sys::{LLVMIntPredicate, LLVMOpcode};
use lv_ir::{Op, Traits, Type};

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
        RESUME = LLVMResume,
    }
    /// `ptrtoaddr`, which LLVM 22 added.
    pub const PTR_TO_ADDRESS: u32 = 69;
    /// `br`, which the shim reports as one opcode in every version.
    pub const BRANCH: u32 = 2;
}

/// An instruction's operation, traits and key.
#[derive(Clone, Copy)]
pub struct Meaning {
    pub op: Op,
    pub traits: Traits,
    pub key: u32,
}

const OPAQUE: Traits = Traits::empty();

#[inline]
pub fn only_if<T: Default>(holds: bool, flags: T) -> T {
    if holds { flags } else { T::default() }
}

fn integer_comparison(predicate: u32) -> (Op, Traits) {
    const FROM_EQUAL: [(Op, Traits); 10] = [
        (Op::Eq, Traits::COMMUTES),
        (Op::Ne, Traits::COMMUTES),
        (Op::Ult, Traits::MIRRORED),
        (Op::Ule, Traits::MIRRORED),
        (Op::Ult, OPAQUE),
        (Op::Ule, OPAQUE),
        (Op::Slt, Traits::MIRRORED),
        (Op::Sle, Traits::MIRRORED),
        (Op::Slt, OPAQUE),
        (Op::Sle, OPAQUE),
    ];
    FROM_EQUAL[(predicate - LLVMIntPredicate::LLVMIntEQ as u32) as usize]
}

/// A floating-point predicate is a set of outcomes, with one bit for greater and one for less.
fn float_comparison(predicate: u32) -> (u32, Traits) {
    const GREATER: u32 = 2;
    const LESS: u32 = 4;
    match predicate & (GREATER | LESS) {
        GREATER => (predicate ^ (GREATER | LESS), Traits::MIRRORED),
        LESS => (predicate, OPAQUE),
        _ => (predicate, Traits::COMMUTES),
    }
}

/// The operation, the further traits and the key of a pure instruction.
#[inline]
fn pure(raw: &RawInstruction) -> Option<(Op, Traits, u32)> {
    let other = |traits| (Op::Other, traits, raw.opcode);
    let modelled = |holds: bool, op| if holds { (op, Traits::CHEAP, 0) } else { other(OPAQUE) };
    Some(match raw.opcode {
        opcode::GEP if raw.has(instruction::HAS_OFFSET) => (Op::Offset, Traits::CHEAP, raw.detail),
        opcode::GEP if raw.has(instruction::HAS_STRIDE) => (Op::Index, Traits::CHEAP, raw.detail),
        opcode::GEP => (Op::Gep, Traits::CHEAP, 0),
        opcode::ICMP => {
            let (op, traits) = integer_comparison(raw.detail);
            (op, traits | Traits::CHEAP, 0)
        }
        opcode::ADD => (Op::Add, Traits::CHEAP | Traits::COMMUTES, 0),
        opcode::SUB => (Op::Sub, Traits::CHEAP, 0),
        opcode::MUL => (Op::Mul, Traits::CHEAP | Traits::COMMUTES, 0),
        opcode::AND => (Op::And, Traits::CHEAP | Traits::COMMUTES, 0),
        opcode::OR => (Op::Or, Traits::CHEAP | Traits::COMMUTES, 0),
        opcode::XOR => (Op::Xor, Traits::CHEAP | Traits::COMMUTES, 0),
        opcode::SHL => (Op::Shl, Traits::CHEAP, 0),
        opcode::LSHR => (Op::Lshr, Traits::CHEAP, 0),
        opcode::ASHR => (Op::Ashr, Traits::CHEAP, 0),
        opcode::UDIV => (Op::Udiv, OPAQUE, 0),
        opcode::SDIV => (Op::Sdiv, OPAQUE, 0),
        opcode::UREM => (Op::Urem, OPAQUE, 0),
        opcode::SREM => (Op::Srem, OPAQUE, 0),
        opcode::TRUNC => (Op::Trunc, Traits::CHEAP, 0),
        opcode::ZEXT => (Op::Zext, Traits::CHEAP, 0),
        opcode::SEXT => (Op::Sext, Traits::CHEAP, 0),
        opcode::SELECT => (Op::Select, Traits::CHEAP, 0),
        opcode::BITCAST => (Op::Bitcast, Traits::CHEAP, 0),
        opcode::PTR_TO_INT => modelled(raw.has(instruction::KEEPS_EVERY_BIT), Op::PtrToInt),
        opcode::INT_TO_PTR => modelled(raw.has(instruction::KEEPS_EVERY_BIT), Op::IntToPtr),
        opcode::EXTRACT_VALUE | opcode::INSERT_VALUE if raw.has(instruction::HAS_INDEX_PATH) => other(OPAQUE),
        opcode::EXTRACT_VALUE => (Op::Extract, Traits::CHEAP, raw.detail),
        opcode::INSERT_VALUE => (Op::Insert, Traits::CHEAP, raw.detail),
        opcode::FCMP => {
            let (predicate, traits) = float_comparison(raw.detail);
            (Op::Other, traits, raw.opcode | predicate << 8)
        }
        opcode::FADD | opcode::FMUL => other(Traits::COMMUTES),
        opcode::FNEG | opcode::FSUB | opcode::FDIV | opcode::FREM => other(OPAQUE),
        opcode::FP_TO_UI | opcode::FP_TO_SI | opcode::UI_TO_FP | opcode::SI_TO_FP => other(OPAQUE),
        opcode::FP_TRUNC | opcode::FP_EXT | opcode::ADDRESS_SPACE_CAST | opcode::PTR_TO_ADDRESS => {
            other(OPAQUE)
        }
        opcode::EXTRACT_ELEMENT | opcode::INSERT_ELEMENT | opcode::SHUFFLE => other(OPAQUE),
        _ => return None,
    })
}

/// The meaning of an instruction that is no call and no terminator.
#[inline]
pub fn meaning(raw: &RawInstruction) -> Meaning {
    if let Some((op, traits, key)) = pure(raw) {
        let is_scalar = raw.type_kind < Type::FIRST_OTHER.0 || op == Op::Insert;
        let traits = traits & !only_if(!is_scalar, Traits::CHEAP)
            | (Traits::PURE | Traits::MERGEABLE | Traits::REMOVABLE)
            | only_if(raw.has(instruction::HAS_FLAGS), Traits::FLAGGED)
            | only_if(raw.has(instruction::HAS_METADATA), Traits::ANNOTATED)
            | Traits(raw.flags) & Traits::FLAGS;
        return Meaning { op, traits, key };
    }
    let (op, traits, key) = match raw.opcode {
        opcode::LOAD if raw.has(instruction::IS_SIMPLE) => {
            (Op::Load, Traits::MERGEABLE | Traits::REMOVABLE, raw.detail)
        }
        opcode::STORE if raw.has(instruction::IS_SIMPLE) => (Op::Store, Traits::CLOBBERS, raw.detail),
        opcode::PHI => (Op::Phi, Traits::MERGEABLE | Traits::REMOVABLE, 0),
        opcode::ALLOCA => {
            let identified = only_if(raw.has(instruction::IS_STATIC), Traits::IDENTIFIED);
            (Op::Alloca, Traits::REMOVABLE | Traits::UNIQUE | identified, 0)
        }
        opcode::FREEZE => (Op::Freeze, Traits::REMOVABLE | Traits::CHEAP, 0),
        opcode::LANDING_PAD => (Op::Other, only_if(raw.has(instruction::IS_SIMPLE), Traits::UNWINDS_ON), 0),
        _ => {
            (Op::Other, Traits::CLOBBERS | only_if(raw.has(instruction::IS_ATOMIC), Traits::SYNCHRONIZES), 0)
        }
    };
    Meaning { op, traits, key }
}
