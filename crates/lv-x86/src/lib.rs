//! The code generator for x86-64 and System V: from a legal function to finished machine instructions.
//!
//! `select` makes instructions on values, `lv-codegen` gives those their registers, and `finish` writes the
//! [`Code`] that the host lays a frame around and encodes.

pub mod code;
mod convention;
mod finish;
pub mod opcodes;
pub mod registers;
mod select;

use bitflags::bitflags;
use lv_codegen::allocate::{Allocation, Allocator, Job};
use lv_codegen::check::{self, Misplaced};
use lv_codegen::flow::Flow;
use lv_codegen::host::{Abilities, Requests};
use lv_codegen::variables::Scene;
use lv_codegen::{Legal, Refusal, worth};
use lv_ir::{NodeId, Table};

pub use code::Code;
pub use select::native_intrinsic;

bitflags! {
    /// The extensions that the generator uses, under the names that LLVM has for them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Features: u32 {
        /// Rounding, and more operations on lanes.
        const SSE4_1 = 1;
        /// Counting ones.
        const POPCNT = 1 << 1;
        /// Counting leading zeros.
        const LZCNT = 1 << 2;
        /// Counting trailing zeros, and work on the lowest bit.
        const BMI = 1 << 3;
        /// Shifts that leave their operands alone.
        const BMI2 = 1 << 4;
        /// The same for vectors.
        const AVX = 1 << 5;
        /// Fused products and sums.
        const FMA = 1 << 6;
    }
}

impl Features {
    /// What they let the legalizer count on.
    pub fn abilities(self) -> Abilities {
        let table = [
            (Self::SSE4_1, Abilities::ROUNDS | Abilities::ALL_LANES),
            (Self::POPCNT, Abilities::COUNTS_ONES),
            (Self::LZCNT, Abilities::COUNTS_LEADING_ZEROS),
            (Self::BMI, Abilities::COUNTS_TRAILING_ZEROS),
            (Self::FMA, Abilities::FUSES),
        ];
        table.into_iter().filter(|row| self.contains(row.0)).map(|row| row.1).collect()
    }
}

/// What one function is generated for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Target {
    /// What its processor has.
    pub features: Features,
    /// No address is known before the program is loaded.
    pub is_position_independent: bool,
}

/// One function to generate.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    /// The function.
    pub legal: &'a Legal,
    /// What it is for.
    pub target: Target,
    /// By node: the pattern that a device has found. Without these the matcher runs here.
    pub patterns: Option<&'a Table<NodeId, u32>>,
    /// The allocation is checked, and the patterns that fire are listed.
    pub is_audited: bool,
}

/// Why there is no code.
#[derive(Debug)]
pub enum Failure {
    /// The function is for the host's generator.
    Refused(Refusal),
    /// The checker has found a fault of ours.
    Misplaced(Misplaced),
}

/// Keeps its memory from one function to the next.
#[derive(Default)]
pub struct Generator {
    flow: Flow,
    scratch: select::Scratch,
    selection: select::Selection,
    allocator: Allocator,
    allocation: Allocation,
    finisher: finish::Scratch,
}

impl Generator {
    /// Generates one function.
    pub fn run(&mut self, order: Order) -> Result<Code, Failure> {
        let Self { flow, scratch, selection, allocator, allocation, finisher } = self;
        flow.find(order.legal);
        if order.legal.requests.contains(Requests::FASTEST_CODE) {
            worth::require_no_hot_code(order.legal, flow).map_err(Failure::Refused)?;
        }
        let machine = select::run(order, flow, scratch, selection).map_err(Failure::Refused)?;
        let job = Job { legal: order.legal, flow, program: &selection.program, machine };
        allocator.run(job, allocation).map_err(Failure::Refused)?;
        if order.is_audited {
            check::run(job, allocation).map_err(Failure::Misplaced)?;
        }
        Ok(finish::run(Scene { job, allocator, allocation, notes: &selection.notes }, selection, finisher))
    }
}
