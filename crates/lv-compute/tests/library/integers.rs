use lv_compute::{Operation, Operator};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{VULKAN, agree, cases, compute};

/// Works on mathematical integers, and wraps at the end.
fn oracle(&Operation { operator, width, a, b }: &Operation) -> Option<u64> {
    use Operator::*;
    let modulus = 1i128 << width;
    let (a, b) = (i128::from(a) % modulus, i128::from(b) % modulus);
    let [signed_a, signed_b] = [a, b].map(|value| if value >= modulus / 2 { value - modulus } else { value });
    let exact = match operator {
        Shl | LShr | AShr if b >= width.into() => return None,
        UDiv | SDiv | URem | SRem if b == 0 => return None,
        SDiv | SRem if signed_a / signed_b >= modulus / 2 => return None,
        Add => a + b,
        Sub => a - b,
        Mul => signed_a * signed_b,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => signed_a * 2i128.pow(b as u32),
        LShr => a / 2i128.pow(b as u32),
        AShr => signed_a.div_euclid(2i128.pow(b as u32)),
        UDiv => a / b,
        SDiv => signed_a / signed_b,
        URem => a % b,
        SRem => signed_a % signed_b,
        Eq => (a == b).into(),
        Ne => (a != b).into(),
        Ult => (a < b).into(),
        Ule => (a <= b).into(),
        Ugt => (a > b).into(),
        Uge => (a >= b).into(),
        Slt => (signed_a < signed_b).into(),
        Sle => (signed_a <= signed_b).into(),
        Sgt => (signed_a > signed_b).into(),
        Sge => (signed_a >= signed_b).into(),
    };
    Some(exact.rem_euclid(modulus) as u64)
}

fn check(operations: &[Operation]) {
    agree("evaluation", &operations.iter().map(oracle).collect(), |compute| compute.evaluate(operations));
}

fn all_pairs(width: u32, values: Vec<u64>) -> impl Iterator<Item = Operation> {
    let pairs: Vec<_> = values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))).collect();
    pairs
        .into_iter()
        .flat_map(move |(a, b)| Operator::ALL.map(|operator| Operation { operator, width, a, b }))
}

fn edge_values(width: u32) -> Vec<u64> {
    let borders = [0, 2, width.into(), 1 << (width / 2), 1 << (width - 1), 1 << 31, 1u64 << 32];
    let around = borders.into_iter().flat_map(|border| [border.wrapping_sub(1), border, border + 1]);
    around.chain([-2i64 as u64, -7i64 as u64, 0x5555_5555_5555_5555]).collect()
}

#[test]
fn every_operand_at_small_widths() {
    check(&(1..=8).flat_map(|width| all_pairs(width, (0..1 << width).collect())).collect::<Vec<_>>());
}

#[test]
fn edge_values_at_every_width() {
    check(&(1..=64).flat_map(|width| all_pairs(width, edge_values(width))).collect::<Vec<_>>());
}

fn any_operation() -> impl Strategy<Value = Operation> {
    (0..23usize, 1..=64u32, any::<[u64; 2]>(), 0..64).prop_map(|(index, width, [a, b], shift)| Operation {
        operator: Operator::ALL[index],
        width,
        a,
        b: b >> shift,
    })
}

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn any_batch(operations in vec(any_operation(), 0..600)) {
        check(&operations);
    }
}

#[test]
fn only_wide_work_needs_int64() {
    let mut compute = compute(&[VULKAN, ("LV_TEST_DEVICE", "no-int64"), ("LV_MEMORY_LIMIT_BYTES", "20000")]);
    let narrow: Vec<_> = all_pairs(32, edge_values(32)).collect();
    assert!(compute.evaluate(&narrow).unwrap().into_iter().eq(narrow.iter().map(oracle)));
    let wide = Operation { width: 33, ..narrow[0] };
    assert!(compute.evaluate(&[wide]).unwrap_err().to_string().contains("shaderInt64"));
}

#[test]
fn a_bad_width_is_named() {
    for width in [0, 65] {
        let error =
            compute(&[]).evaluate(&[Operation { operator: Operator::Add, width, a: 0, b: 0 }]).unwrap_err();
        assert!(error.to_string().contains(&format!("width {width}")));
    }
}
