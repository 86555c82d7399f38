//! Parses, prints and analyses regular expressions, and prints a checksum.

use regex_syntax::hir::literal::Extractor;

fn main() {
    let mut sum = 0;
    for round in 0..4000 {
        for pattern in [
            format!(r"^(?<user>[a-z0-9._-]{{1,{}}})@(?:[a-z]+\.)+(?:com|org|net{round})$", round % 60 + 1),
            format!(r"(?:GET|PUT|POST) /v{round}/(?:items|users)/[0-9a-f]+(?:\?[^ #]*)? HTTP/1\.[01]"),
            format!(r"(?x) \d{{4}} - (?:0[1-9]|1[0-2]) \s+ [\x20-\x7e&&[^,;]]* {round} # a date"),
        ] {
            let tree = regex_syntax::parse(&pattern).expect("the pattern is valid");
            sum += tree.to_string().len() + Extractor::new().extract(&tree).len().unwrap_or(0);
        }
    }
    println!("{sum}");
}
