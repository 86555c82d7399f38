//! Collections, iterators and unwinding, in several modules so that there are many codegen units.

mod text {
    pub fn generate(count: u64) -> String {
        (1..=count).map(|n| format!("{:x} ", n.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 55)).collect()
    }
}

mod tally {
    pub fn words(text: &str) -> std::collections::BTreeMap<&str, usize> {
        let mut counts = std::collections::BTreeMap::new();
        text.split_whitespace().for_each(|word| *counts.entry(word).or_default() += 1);
        counts
    }
}

fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    let text = text::generate(3000);
    let counts: Vec<usize> = tally::words(&text).into_values().collect();
    let weighted: usize = counts.iter().zip(1..).map(|(count, rank)| count * rank).sum();
    let out_of_range = std::panic::catch_unwind(|| counts[weighted]).is_err();
    println!("{} {weighted} {out_of_range}", counts.len());
}
