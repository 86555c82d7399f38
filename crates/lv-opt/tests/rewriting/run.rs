//! Runs a function of one block, with flags and poison.

use lv_ir::{Function, Node, NodeId, Op, Table, Traits, Type};
use lv_rules::integer::{evaluate, evaluate_intrinsic, ones, overflows};

/// `None` is poison. A pair has its overflow bit above the 64 of its result.
pub type Value = Option<u128>;

/// The run has undefined behaviour, or freezes poison, so that there is nothing to compare with.
pub struct Undefined;

/// The addresses of the only object.
pub const OBJECT: std::ops::RangeInclusive<u64> = 1 << 12..=1 << 30;

pub struct Machine<'a> {
    pub pointer_bits: u32,
    /// By their keys.
    pub arguments: &'a [Value],
    pub undef: u128,
}

pub fn signed(bits: u64, width: u32) -> i128 {
    i128::from(bits) << (128 - width) >> (128 - width)
}

/// An operation from `Op::Add` to `Op::IsConstant`, from `width` bits to `to`, or `None` for poison.
pub fn compute(op: Op, flags: Traits, width: u32, to: u32, [a, b, c]: [u64; 3]) -> Option<u64> {
    let basic = |op, a, b| Some(evaluate(op, width, a, b)).filter(|it| it.defined).map(|it| it.bits);
    let bits =
        if op <= Op::Sge { basic(op, a, b)? } else { evaluate_intrinsic(op, width, a, b, c) & ones(to) };
    let (sa, sb) = (signed(a, width), signed(b, width));
    let keeps = |unsigned: i128, exact: i128| {
        (!flags.contains(Traits::NUW) || unsigned == bits.into())
            && (!flags.contains(Traits::NSW) || exact == signed(bits, to))
    };
    let (ua, ub) = (i128::from(a), i128::from(b));
    let is_value = match op {
        Op::Add => keeps(ua + ub, sa + sb),
        Op::Sub => keeps(ua - ub, sa - sb),
        Op::Mul => keeps(ua.saturating_mul(ub), sa * sb),
        Op::Shl => keeps(ua << b, sa << b),
        Op::Trunc => keeps(ua, sa),
        Op::Lshr | Op::Ashr => !flags.contains(Traits::EXACT) || a.trailing_zeros() >= b as u32,
        Op::Udiv => !flags.contains(Traits::EXACT) || a % b == 0,
        Op::Sdiv => !flags.contains(Traits::EXACT) || sa % sb == 0,
        Op::Or => !flags.contains(Traits::DISJOINT) || a & b == 0,
        Op::Zext => !flags.contains(Traits::NNEG) || sa >= 0,
        Op::Abs => b == 0 || a != 1 << (width - 1),
        Op::Ctlz | Op::Cttz => b == 0 || a != 0,
        _ => !flags.contains(Traits::SAMESIGN) || (sa < 0) == (sb < 0),
    };
    is_value.then_some(bits)
}

impl Machine<'_> {
    fn width(&self, ty: Type) -> u32 {
        if ty.is_integer() { ty.0 } else { self.pointer_bits }
    }

    /// The value of each node.
    pub fn run(&self, function: &Function) -> Result<Table<NodeId, Value>, Undefined> {
        let leaf = |node: &Node| match node.op {
            Op::Argument => self.arguments[node.key as usize],
            Op::Literal => Some(function.details[node.detail].low.into()),
            Op::Undef => Some(self.undef & u128::from(ones(self.width(node.ty)))),
            _ => None,
        };
        let mut values: Table<NodeId, Value> = function.nodes.iter().map(leaf).collect::<Vec<_>>().into();
        for n in function.blocks.iter().take(1).flat_map(|block| block.body()) {
            let (node, mut inputs) = (&function.nodes[n], [Some(0); 3]);
            let operands = function.operands_of(node);
            inputs.iter_mut().zip(operands).for_each(|(input, &v)| *input = values[v]);
            values[n] = self.step(node, self.width(function.nodes[operands[0]].ty), inputs)?;
        }
        Ok(values)
    }

    fn step(&self, node: &Node, width: u32, [a, b, c]: [Value; 3]) -> Result<Value, Undefined> {
        let (op, to) = (node.op, self.width(node.ty));
        if (Op::Udiv..=Op::Srem).contains(&op) {
            let dividend = a.map_or(1 << (width - 1), |a| a as u64);
            b.filter(|&b| evaluate(op, width, dividend, b as u64).defined).ok_or(Undefined)?;
        }
        Ok(match (op, a, b, c) {
            (Op::Freeze, ..) => Some(a.ok_or(Undefined)?),
            (Op::Select, Some(1), ..) => b,
            (Op::Select, Some(0), ..) => c,
            (Op::Extract, Some(pair), ..) => Some(pair >> (64 * node.key) & u128::from(u64::MAX)),
            (Op::PtrToInt | Op::IntToPtr | Op::Bitcast, ..) => a,
            (Op::Offset, Some(base), ..) => self.address(node, base, node.key as i32 as u64 & ones(to), 1),
            (Op::Index, Some(base), Some(index), _) => {
                self.address(node, base, index as u64, node.key.into())
            }
            (Op::Ucmp | Op::Scmp, Some(a), Some(b), _) => {
                let number = |bits| if op == Op::Scmp { signed(bits as u64, width) } else { bits as i128 };
                Some((number(a).cmp(&number(b)) as u64 & ones(to)).into())
            }
            (_, Some(a), Some(b), _) if op.reports_overflow() => {
                let plain = [Op::Add, Op::Sub, Op::Mul][(op as usize - Op::UaddOverflow as usize) % 3];
                let (a, b) = (a as u64, b as u64);
                Some(
                    u128::from(evaluate(plain, width, a, b).bits)
                        | u128::from(overflows(op, width, a, b)) << 64,
                )
            }
            (_, Some(a), Some(b), Some(c)) => {
                compute(op, node.traits, width, to, [a, b, c].map(|bits| bits as u64)).map(u128::from)
            }
            _ => None,
        })
    }

    fn address(&self, node: &Node, base: u128, index: u64, stride: u64) -> Value {
        let (width, has) = (self.pointer_bits, |flag| node.traits.contains(flag));
        let offset = compute(Op::Mul, node.traits, width, width, [index, stride, 0])?;
        let sum = compute(Op::Add, node.traits & Traits::NUW, width, width, [base as u64, offset, 0])?;
        let wraps = base as i128 + signed(offset, width) != sum.into();
        let leaves = index != 0 && !(OBJECT.contains(&(base as u64)) && OBJECT.contains(&sum));
        (!(has(Traits::NSW) && wraps || has(Traits::INBOUNDS) && leaves)).then_some(sum.into())
    }
}
