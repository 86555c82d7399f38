//! The registers, numbered in the order in which the allocator prefers them.

#![allow(missing_docs, reason = "they have the processor's names")]

use lv_codegen::program::{Machine, Register, Registers};
use lv_ir::Type;

pub(crate) const RAX: Register = 0;
pub(crate) const RCX: Register = 1;
pub(crate) const RDX: Register = 2;
pub(crate) const RSI: Register = 3;
pub(crate) const RDI: Register = 4;
pub(crate) const R8: Register = 5;
pub(crate) const R9: Register = 6;
pub(crate) const R10: Register = 7;
pub(crate) const R11: Register = 8;
pub(crate) const RBX: Register = 9;
pub(crate) const RBP: Register = 10;
pub(crate) const RSP: Register = 15;
pub(crate) const XMM0: Register = 16;

/// By width and number.
#[rustfmt::skip]
const INTEGER_NAMES: [[&str; 16]; 4] = [
    ["AL", "CL", "DL", "SIL", "DIL", "R8B", "R9B", "R10B", "R11B", "BL", "BPL", "R14B", "R15B", "R12B", "R13B", "SPL"],
    ["AX", "CX", "DX", "SI", "DI", "R8W", "R9W", "R10W", "R11W", "BX", "BP", "R14W", "R15W", "R12W", "R13W", "SP"],
    ["EAX", "ECX", "EDX", "ESI", "EDI", "R8D", "R9D", "R10D", "R11D", "EBX", "EBP", "R14D", "R15D", "R12D", "R13D", "ESP"],
    ["RAX", "RCX", "RDX", "RSI", "RDI", "R8", "R9", "R10", "R11", "RBX", "RBP", "R14", "R15", "R12", "R13", "RSP"],
];

/// All that a function may use if it has no frame pointer.
pub(crate) const MACHINE: Machine = Machine { integers: 0x7fff, vectors: 0xffff_0000, preserved: 0x7e00 };
/// Those that a call may change.
pub(crate) const VOLATILE: Registers = (MACHINE.integers | MACHINE.vectors) & !MACHINE.preserved;

/// How much of an integer register an instruction works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Width {
    Byte,
    Short,
    Long,
    Quad,
}

impl Width {
    /// That of a legal type. Any will do for a vector register.
    #[inline]
    pub fn of(ty: Type) -> Self {
        match ty.0 {
            ..=8 => Self::Byte,
            16 => Self::Short,
            32 => Self::Long,
            _ => Self::Quad,
        }
    }

    pub fn bytes(self) -> u8 {
        1 << self as u8
    }
}

/// A register at a width, as an operand names it. Before allocation it may stand for a value's register.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegisterName(pub u16);

impl RegisterName {
    pub const NONE: Self = Self(128);
    pub const RIP: Self = Self(129);
    pub const FLAGS: Self = Self(130);
    /// The segment of a thread's own variables.
    pub const THREAD: Self = Self(131);
    /// How many there are.
    pub const COUNT: u16 = 132;

    #[inline]
    pub fn of(register: Register, width: Width) -> Self {
        Self(32 * width as u16 + u16::from(register))
    }

    /// Whichever register operand `k` of the instruction gets.
    #[inline]
    pub(crate) fn pending(k: u32, width: Width) -> Self {
        Self(256 * (k as u16 + 1) + 32 * width as u16)
    }

    /// The `k` of a pending one.
    #[inline]
    pub(crate) fn awaited(self) -> Option<u32> {
        u32::from(self.0 >> 8).checked_sub(1)
    }

    /// A pending one that has got `register`.
    #[inline]
    pub(crate) fn settled(self, register: Register) -> Self {
        Self((self.0 & 0xff) + u16::from(register))
    }

    /// The set that has only it, if the allocator knows it.
    #[inline]
    pub(crate) fn set(self) -> Registers {
        Registers::from(self.0 < Self::NONE.0) << (self.0 & 31)
    }

    /// LLVM's name for it; empty for `NONE`.
    pub fn spelling(self) -> String {
        match (usize::from(self.0 / 32), usize::from(self.0 % 32)) {
            (4.., special) => ["", "RIP", "EFLAGS", "FS"][special].to_owned(),
            (_, number @ 16..) => format!("XMM{}", number - 16),
            (width, number) => INTEGER_NAMES[width][number].to_owned(),
        }
    }
}

/// The register that inline assembly calls `name`, at any width.
pub(crate) fn named(name: &str) -> Option<Register> {
    if let Some(number) = name.strip_prefix("xmm") {
        return number.parse::<Register>().ok().filter(|&it| it < 16).map(|it| XMM0 + it);
    }
    let find = |row: &[&str; 16]| row.iter().position(|it| it.eq_ignore_ascii_case(name));
    INTEGER_NAMES.iter().find_map(find).map(|number| number as Register)
}
