//! Integer operations on constants.

use lv_device::{DeviceCall, Result};
use lv_ir::Op;
use lv_vulkan::kernels;

use crate::compute::Compute;
use crate::input::{require, require_size};

macro_rules! operators {
    ($($name:ident = $op:ident, $llvm:literal;)*) => {
        /// One of LLVM's 23 binary integer operations, without flags.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Operator {
            $(#[doc = concat!("`", $llvm, "`.")] $name,)*
        }

        impl Operator {
            /// All of them, in the order of the C header's numbers.
            pub const ALL: [Self; 23] = [$(Self::$name),*];

            fn op(self) -> Op {
                match self {
                    $(Self::$name => Op::$op,)*
                }
            }
        }
    };
}

operators! {
    Add = Add, "add";
    Sub = Sub, "sub";
    Mul = Mul, "mul";
    And = And, "and";
    Or = Or, "or";
    Xor = Xor, "xor";
    Shl = Shl, "shl";
    LShr = Lshr, "lshr";
    AShr = Ashr, "ashr";
    UDiv = Udiv, "udiv";
    SDiv = Sdiv, "sdiv";
    URem = Urem, "urem";
    SRem = Srem, "srem";
    Eq = Eq, "icmp eq";
    Ne = Ne, "icmp ne";
    Ult = Ult, "icmp ult";
    Ule = Ule, "icmp ule";
    Slt = Slt, "icmp slt";
    Sle = Sle, "icmp sle";
    Ugt = Ugt, "icmp ugt";
    Uge = Uge, "icmp uge";
    Sgt = Sgt, "icmp sgt";
    Sge = Sge, "icmp sge";
}

/// An operator and its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    /// What to compute.
    pub operator: Operator,
    /// The operands' width, 1 to 64. Their bits above it are ignored.
    pub width: u32,
    /// The left operand.
    pub a: u64,
    /// The right operand.
    pub b: u64,
}

impl Operation {
    fn parts(&self) -> (Op, u32, u64, u64) {
        let mask = u64::MAX >> (64 - self.width);
        (self.operator.op(), self.width, self.a & mask, self.b & mask)
    }
}

impl Compute {
    /// Each operation's result, zero-extended; a comparison gives 0 or 1.
    ///
    /// It is `None` for a shift by the width or more, a division by zero, and the signed minimum
    /// divided by −1. On Vulkan only widths above 32 need `shaderInt64`.
    pub fn evaluate(&mut self, operations: &[Operation]) -> Result<Vec<Option<u64>>> {
        require_size(operations.len(), "operations")?;
        for (index, Operation { width, .. }) in operations.iter().enumerate() {
            require((1..=64).contains(width), || {
                format!("operation {index} has width {width}, not 1 to 64")
            })?;
        }
        let on_cpu =
            |threads| lv_cpu::library::evaluate(threads, operations.len(), |index| operations[index].parts());
        self.answer("evaluate", operations.len(), on_cpu, |device| on_device(device, operations))
    }
}

fn on_device(device: &mut DeviceCall, operations: &[Operation]) -> lv_vulkan::Result<Vec<Option<u64>>> {
    let mut results = vec![None; operations.len()];
    device.run_in_batches(operations.len(), |job, batch| {
        let (wide, narrow): (Vec<_>, Vec<_>) = batch.partition(|&index| operations[index].width > 32);
        let narrow_words = job.upload_with(narrow.len() * 3, |words| {
            for (record, &index) in words.as_chunks_mut().0.iter_mut().zip(&narrow) {
                let (op, width, a, b) = operations[index].parts();
                *record = [op as u32 | width << 8, a as u32, b as u32];
            }
        })?;
        let wide_words = job.upload_with(wide.len() * 5, |words| {
            for (record, &index) in words.as_chunks_mut().0.iter_mut().zip(&wide) {
                let (op, width, a, b) = operations[index].parts();
                *record = [op as u32 | width << 8, a as u32, (a >> 32) as u32, b as u32, (b >> 32) as u32];
            }
        })?;
        kernels::evaluate(job, narrow_words, false)?;
        kernels::evaluate(job, wide_words, true)?;
        job.fetch(&[narrow_words, wide_words])?;
        for (&[defined, value, _], &index) in job.words(narrow_words)?.as_chunks().0.iter().zip(&narrow) {
            results[index] = (defined != 0).then_some(value.into());
        }
        for (&[defined, low, high, _, _], &index) in job.words(wide_words)?.as_chunks().0.iter().zip(&wide) {
            results[index] = (defined != 0).then_some(u64::from(high) << 32 | u64::from(low));
        }
        Ok(())
    })?;
    Ok(results)
}
