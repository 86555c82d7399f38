//! The machine's instructions, by the names that LLVM has for them. Their numbers differ between its versions.
//!
//! One line is a family. Each pair of braces is a choice, of which the last counts fastest; `-` is a gap. `@` is `r`
//! for the form on a register, and `m` for the form on memory.

/// A member of a family.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(pub u16);

const MEMBERS: u16 = 64;

impl Opcode {
    /// The numbers lie below this.
    pub const END: u16 = 2 * MEMBERS * FAMILIES.len() as u16;

    /// The member so many places behind this one.
    #[inline]
    pub(crate) const fn plus(self, places: u16) -> Self {
        Self(self.0 + places)
    }

    #[inline]
    pub(crate) fn at(self, width: crate::registers::Width) -> Self {
        self.plus(width as u16)
    }

    /// Its form on memory.
    #[inline]
    pub(crate) const fn in_memory(self) -> Self {
        Self(self.0 | MEMBERS)
    }

    /// The first of its family.
    #[inline]
    pub(crate) fn family(self) -> Self {
        Self(self.0 & !(2 * MEMBERS - 1))
    }

    /// Its place in the family.
    #[inline]
    pub(crate) fn member(self) -> u16 {
        self.0 % MEMBERS
    }

    /// Whether it leaves the flags alone, and writes no integer register that it does not spell out.
    #[inline]
    pub(crate) fn keeps_flags(self) -> bool {
        self < ARITHMETIC
    }

    /// LLVM's name for it, unless it is a gap.
    pub fn spelling(self) -> Option<String> {
        let (mut rest, mut member) =
            (*FAMILIES.get(usize::from(self.0 / (2 * MEMBERS)))?, usize::from(self.member()));
        let mut name = String::new();
        while let Some((front, behind)) = rest.rsplit_once('}') {
            let choices: Vec<_>;
            (rest, choices) =
                front.rsplit_once('{').map(|(rest, choices)| (rest, choices.split(',').collect()))?;
            (name, member) =
                (format!("{}{behind}{name}", choices[member % choices.len()]), member / choices.len());
        }
        let (name, is_in_memory) = (rest.to_owned() + &name, self == self.in_memory());
        let exists = member == 0 && !name.contains('-') && (!is_in_memory || name.contains('@'));
        exists.then(|| name.replace('@', if is_in_memory { "m" } else { "r" }))
    }
}

macro_rules! families {
    ($($name:ident = $spelling:literal,)*) => {
        const FAMILIES: &[&str] = &[$($spelling),*];
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "it only counts the constants")]
        enum Family { $($name),* }
        $(pub(crate) const $name: Opcode = Opcode(2 * MEMBERS * Family::$name as u16);)*
    };
}

// A family of vectors has the forms of SSE and then those of AVX, for the lanes in their order and the two scalars.
families! {
    VARIABLE = "DBG_VALUE",
    MOVE = "MOV{8,16,32,64}r@",
    STORE = "MOV{8,16,32,64}mr",
    STORE_NUMBER = "MOV{8mi,16mi,32mi,64mi32}",
    NUMBER = "MOV{32ri,64ri32,64ri}",
    ZERO_EXTEND = "MOV{ZX32r@8,ZX32r@16,32r@,64r@}",
    SIGN_EXTEND = "MOVSX{32r@8,32r@16,-,-,64r@8,64r@16,64r@32}",
    ADDRESS = "{-,-,LEA64_32r,LEA64r}",
    MOVE_IF = "CMOV{-,-,32,64}r@",
    SET_IF = "SETCCr",
    NOT = "NOT{-,-,32,64}r",
    SWAP_BYTES = "BSWAP{-,-,32,64}r",
    SHIFT_FREELY = "{SHLX,SHRX,SARX}{-,-,32,64}r@",
    ROTATE_FREELY = "RORX{-,-,32,64}@i",
    MOVE_VECTOR = "MOVAPSrr",
    LOAD_VECTOR = "MOV{SSrm_alt,SDrm_alt,UPSrm}",
    STORE_VECTOR = "MOV{SS,SD,UPS}mr",
    TO_VECTOR = "MOV{-,-,DI2PDIrr,64toPQIrr}",
    FROM_VECTOR = "MOV{-,-,PDI2DIrr,PQIto64rr}",
    LANES_ADD = "{,V}{PADDB,PADDW,PADDD,PADDQ,ADDPS,ADDPD,ADDSS,ADDSD}r@",
    LANES_SUB = "{,V}{PSUBB,PSUBW,PSUBD,PSUBQ,SUBPS,SUBPD,SUBSS,SUBSD}r@",
    LANES_MUL = "{,V}{-,PMULLW,PMULLD,PMULUDQ,MULPS,MULPD,MULSS,MULSD}r@",
    LANES_DIV = "{,V}{-,-,-,-,DIVPS,DIVPD,DIVSS,DIVSD}r@",
    LANES_MIN = "{,V}{PMINUB,PMINSW,-,-,MINPS,MINPD,MINSS,MINSD}r@",
    LANES_MAX = "{,V}{PMAXUB,PMAXSW,-,-,MAXPS,MAXPD,MAXSS,MAXSD}r@",
    LANES_SATURATE = "{,V}P{ADDUS,SUBUS,ADDS,SUBS}{B,W}r@",
    LANES_BITS = "{,V}{PAND,PANDN,POR,PXOR,ANDPS,ANDNPS,ORPS,XORPS}r@",
    LANES_ORDER = "{,V}PCMP{EQB,EQW,EQD,-,GTB,GTW,GTD,-}r@",
    LANES_TEST = "{,V}CMP{-,-,-,-,PS,PD,SS,SD}r@i",
    LANES_LOW = "{,V}{PUNPCKLBW,PUNPCKLWD,PUNPCKLDQ,PUNPCKLQDQ,UNPCKLPS,UNPCKLPD,-,-}r@",
    LANES_HIGH = "{,V}{PUNPCKHBW,PUNPCKHWD,PUNPCKHDQ,PUNPCKHQDQ,UNPCKHPS,UNPCKHPD,-,-}r@",
    LANES_PICK = "{,V}SHUF{PS,-,-,-,-,-,-,-}r@i",
    LANES_NATIVE = "{,V}P{ACKSSWB,ACKSSDW,ACKUSWB,MADDWD,SADBW,SHUFB,MULHW,MULHUW}r@",
    LANES_NATIVE_MORE = "{,V}P{AVGB,AVGW,MADDUBSW,MULHRSW,ACKUSDW,SLLQ,SRLQ,SRAD}r@",
    LANES_SHIFT = "{,V}PS{LLW,LLD,LLQ,RLW,RLD,RLQ,RAW,RAD}ri",
    LANES_ROOT = "SQRT{-,-,-,-,PS,PD,SS,SD}r",
    LANES_ROUND = "ROUND{-,-,-,-,PS,PD,SS,SD}ri",
    LANES_FUSE = "VFMADD231{-,-,-,-,PS,PD,SS,SD}@",
    LANES_SHUFFLE = "PSHUF{D,LW}ri",
    LANES_SIGNS = "{PMOVMSKB,PMOVMSKB,MOVMSKPS,MOVMSKPD}rr",
    LANES_EXTRACT = "PEXTRWrri",
    LANES_INSERT = "PINSRWrri",
    LANES_CONVERT = "CVT{DQ2PS,DQ2PD,TPS2DQ,TPD2DQ,PD2PS,PS2PD,SD2SS,SS2SD}rr",
    TO_FLOAT = "CVTSI{2SS,2SD,642SS,642SD}r@",
    FROM_FLOAT = "CVTT{SS2SI,SD2SI,SS2SI64,SD2SI64}r@",

    ARITHMETIC = "{ADD,SUB,AND,OR,XOR,ADC,SBB}{8,16,32,64}r@",
    ARITHMETIC_NUMBER = "{ADD,SUB,AND,OR,XOR,ADC,SBB}{8@i,16@i,32@i,64@i32}",
    STEP = "{INC,DEC}{8,16,32,64}@",
    COMPARE = "CMP{8,16,32,64}r@",
    COMPARE_TO = "CMP{8,16,32,64}@r",
    COMPARE_NUMBER = "CMP{8@i,16@i,32@i,64@i32}",
    COMPARE_ZERO = "CMP{8@i,16@i,32@i,64@i32}",
    COMPARE_FLOAT = "UCOMI{SS,SD}r@",
    TEST = "TEST{8,16,32,64}@r",
    TEST_NUMBER = "TEST{8@i,16@i,32@i,64@i32}",
    TEST_BIT = "BT{-,-,32,64}rr",
    MODIFY_BIT = "{BTR,BTS,BTC}{-,-,32,64}rr",
    UPDATE = "{ADD,SUB,AND,OR,XOR}{8,16,32,64}mr",
    NEGATE = "NEG{-,-,32,64}r",
    MULTIPLY = "IMUL{-,-,32,64}r@",
    MULTIPLY_NUMBER = "IMUL{-,-,32r@i,64r@i32}",
    MULTIPLY_WIDE = "{MUL,IMUL}{-,-,32,64}@",
    DIVIDE = "{DIV,IDIV}{-,-,32,64}@",
    SPREAD_SIGN = "{-,-,CDQ,CQO}",
    SHIFT = "{SHL,SHR,SAR,ROL,ROR}{8,16,32,64}rCL",
    SHIFT_NUMBER = "{SHL,SHR,SAR,ROL,ROR}{8,16,32,64}ri",
    FUNNEL = "{SHLD,SHRD}{-,-,32,64}rrCL",
    FUNNEL_NUMBER = "{SHLD,SHRD}{-,-,32,64}rri8",
    AND_NOT = "ANDN{-,-,32,64}r@",
    UNARY = "{POPCNT,LZCNT,TZCNT,BLSR,BLSI}{-,-,32,64}r@",
    SCAN = "{BSF,BSR}{-,-,32,64}rr",
    EXCHANGE = "XCHG{8,16,32,64}rm",
    FETCH_ADD = "LXADD{8,16,32,64}",
    COMPARE_EXCHANGE = "LCMPXCHG{8,16,32,64}",
    LOCKED = "LOCK_{ADD,SUB,AND,OR,XOR}{8,16,32,64}mr",
    FENCE = "LOCK_OR32mi",
    COPY_BYTES = "REP_MOVSB_64",
    PREFETCH = "PREFETCH{NTA,T2,T1,T0}",
    PAUSE = "PAUSE",
    TRAP = "TRAP",
    NUMBERED_TRAP = "UD1Lm",
    BREAKPOINT = "INT3",
    MARK = "ENDBR64",
    ASSEMBLY = "INLINEASM",
    OPEN_CALL = "ADJCALLSTACKDOWN64",
    CLOSE_CALL = "ADJCALLSTACKUP64",
    CALL = "{CALL64pcrel32,TAILJMPd64}",
    CALL_INDIRECT = "{CALL64@,TAILJMP@64}",
    FIND_THREAD_LOCAL = "TLS_addr64",
    RETURN = "RET64",
    JUMP = "JMP_1",
    JUMP_IF = "JCC_1",
    JUMP_INDIRECT = "JMP64{@,@_NT}",
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::registers::Width;

    #[test]
    fn a_member_is_spelled_by_its_choices() {
        let spelled = |opcode: Opcode| opcode.spelling().unwrap_or_default();
        assert_eq!(spelled(ARITHMETIC_NUMBER.plus(4).at(Width::Quad).in_memory()), "SUB64mi32");
        assert_eq!(spelled(LANES_ADD.plus(15)), "VADDSDrr");
        assert_eq!([ADDRESS, STORE.in_memory(), STORE.plus(4)].map(spelled), ["", "", ""]);
    }
}
