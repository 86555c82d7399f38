//! Text, dates and money.

use chrono::{DateTime, Datelike};
use driver::kernel;
use rust_decimal::Decimal;

kernel!(cmark_to_html, "pulldown-cmark", 62, |b| {
    let text = b.random.joined(100_000, |r| {
        format!(
            "## {}\n\n{}*{}* [link](/{})\n\n- `{}`\n\n",
            r.word(),
            r.text(200),
            r.word(),
            r.word(),
            r.word()
        )
    });
    b.time(|| {
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, pulldown_cmark::Parser::new(&text));
        html
    });
});

kernel!(aho_corasick_find, "aho-corasick", 28, |b| {
    let phrases = b.random.many(200, |r| format!("{} {}", r.word(), r.word()));
    let (text, automaton) = (b.random.text(200_000), aho_corasick::AhoCorasick::new(phrases).unwrap());
    b.time(|| automaton.find_iter(&text).map(|found| found.pattern().as_usize()).sum::<usize>());
});

kernel!(similar_diff, "similar", 21, |b| {
    let (old, new) = (b.random.text(2000), b.random.text(2000));
    let (old, new): (Vec<_>, Vec<_>) = (old.split(' ').collect(), new.split(' ').collect());
    b.time(|| similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new));
});

kernel!(chrono_calendar, "chrono", 63, |b| {
    let stamps = b.random.ints(30_000, 1 << 31);
    let dates = || stamps.iter().filter_map(|&stamp| DateTime::from_timestamp(stamp.into(), 0));
    b.time(|| dates().map(|date| date.month() + date.iso_week().week() + date.weekday() as u32).sum::<u32>());
});

kernel!(chrono_rfc3339, "chrono", 88, |b| {
    let dates = b.random.many(5000, |r| DateTime::from_timestamp_millis(r.below(1 << 41) as i64).unwrap());
    b.time(|| dates.iter().map(|date| DateTime::parse_from_rfc3339(&date.to_rfc3339()).unwrap()).max());
});

kernel!(decimal_invoice, "rust_decimal", 100, |b| {
    let lines =
        b.random.many(5000, |r| (Decimal::new(r.below(99_999) as i64, 2), Decimal::from(1 + r.below(50))));
    b.time(|| {
        lines.iter().map(|(price, share)| (price * Decimal::new(119, 2) / share).round_dp(2)).sum::<Decimal>()
    });
});

kernel!(uuid_round_trip, "uuid", 67, |b| {
    let ids = b.random.many(10_000, |r| uuid::Uuid::from_u64_pair(r.bits(), r.bits()));
    b.time(|| ids.iter().map(|id| uuid::Uuid::parse_str(&id.to_string()).unwrap()).max());
});
