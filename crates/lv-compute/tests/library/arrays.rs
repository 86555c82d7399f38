use proptest::collection::vec;
use proptest::prelude::*;

use crate::{VULKAN, agree, cases, compute, noise, oracle};

/// Around a subgroup, a run, a workgroup, the tiny sort, a tile and a CPU thread's part.
fn border_sizes() -> impl Iterator<Item = usize> {
    [1, 8, 16, 128, 256, 512, 2048, 4096, 32_768].into_iter().flat_map(|size| [size - 1, size, size + 1])
}

fn check_scan(values: &[u32]) {
    let mut sum = 0u64;
    let before = |&value: &u32| {
        sum += u64::from(value);
        (sum - u64::from(value)) as u32
    };
    agree("the scan", &values.iter().map(before).collect(), |compute| compute.exclusive_scan(values));
}

fn check_sort(keys: &[u32]) {
    let mut order: Vec<u32> = (0..keys.len() as u32).collect();
    order.sort_by_key(|&index| keys[index as usize]);
    agree("the sort", &order, |compute| compute.sort_keys(keys));
}

fn check_hashes(records: &[Vec<u32>]) {
    let (mut starts, mut words) = (vec![1], vec![99]);
    for record in records {
        words.extend(record);
        starts.push(words.len() as u32);
    }
    let hash = |record: &Vec<u32>| {
        oracle::murmur3(&record.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
    };
    agree("the hashes", &records.iter().map(hash).collect(), |compute| compute.hash_records(&starts, &words));
}

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn any_scan(values in vec(any::<u32>(), 0..5000)) {
        check_scan(&values);
    }

    #[test]
    fn any_sort(keys in vec(any::<u32>(), 0..1500), mask: u32, shift in 0..32) {
        check_sort(&keys.iter().map(|key| key & mask >> shift).collect::<Vec<_>>());
    }

    #[test]
    fn any_records(records in vec(vec(any::<u32>(), 0..12), 0..300)) {
        check_hashes(&records);
    }
}

#[test]
fn sizes_around_each_border() {
    for size in border_sizes() {
        let words: Vec<u32> = noise(1).take(size).collect();
        check_scan(&words);
        check_sort(&words.iter().map(|word| word % 300).collect::<Vec<_>>());
        check_hashes(&words.chunks(1).map(<[u32]>::to_vec).collect::<Vec<_>>());
    }
}

#[test]
fn a_scan_of_three_levels() {
    check_scan(&noise(2).take(2048 * 2048 + 1).collect::<Vec<_>>());
}

#[test]
fn a_large_sort_is_stable() {
    check_sort(&noise(3).take(270_000).map(|key| key & 0x8070_0c01).collect::<Vec<_>>());
    check_sort(&[u32::MAX; 1000]);
}

#[test]
fn records_longer_than_a_pass() {
    check_hashes(&[0, 32_767, 32_768, 32_769, 70_000, 3].map(|size| noise(4).take(size).collect()));
}

#[test]
fn the_hash_is_murmur3() {
    let hashes = compute(&[]).hash_records(&[0, 0, 1, 2, 3], &[0, u32::MAX, 0x8765_4321]).unwrap();
    assert_eq!(hashes, [0, 0x2362_f9de, 0x7629_3b50, 0xf55b_516b]);
}

#[test]
fn a_small_budget_makes_batches() {
    let words: Vec<u32> = noise(5).take(10_001).collect();
    let starts: Vec<u32> = (0..=10_000).step_by(4).collect();
    let mut compute = compute(&[VULKAN, ("LV_VERIFY", "1"), ("LV_MEMORY_LIMIT_BYTES", "8192")]);
    compute.exclusive_scan(&words).unwrap();
    compute.hash_records(&starts, &words).unwrap();
    assert!(compute.statistics().vulkan.submissions >= 10 && compute.statistics().vulkan.peak_bytes <= 8192);
    assert!(compute.sort_keys(&words).unwrap_err().to_string().contains("LV_MEMORY_LIMIT_BYTES is 8192"));
}

#[test]
fn malformed_records_are_named() {
    let message = |starts| compute(&[]).hash_records(starts, &[1, 2]).unwrap_err().to_string();
    assert!(message(&[1, 0]).contains("must not decrease"));
    assert!(message(&[0, 3]).contains("ends at 3"));
}
