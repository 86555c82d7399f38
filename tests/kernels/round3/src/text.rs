//! Matching, parsing and reshaping text.

use driver::kernel;
use heck::{ToSnakeCase, ToUpperCamelCase};
use quick_xml::events::Event;
use unicode_normalization::UnicodeNormalization;

kernel!(regex_lite_find, "regex-lite", 20, |b| {
    let (text, pattern) =
        (b.random.text(50_000), regex_lite::Regex::new(r"[A-Z]\w+ (of|the)|\d{4}").unwrap());
    b.time(|| pattern.find_iter(&text).map(|found| found.len()).sum::<usize>());
});

kernel!(quick_xml_events, "quick-xml", 63, |b| {
    let text = b.random.xml(200_000);
    b.time(|| {
        let (mut reader, mut total) = (quick_xml::Reader::from_str(&text), 0);
        loop {
            total += match reader.read_event().unwrap() {
                Event::Start(tag) => tag.attributes().map(|each| each.unwrap().value.len()).sum(),
                Event::Text(text) => text.unescape().unwrap().len(),
                Event::Eof => break total,
                _ => 0,
            };
        }
    });
});

kernel!(normalize_nfc, "unicode-normalization", 27, |b| {
    let text = b.random.unicode(100_000);
    b.time(|| text.nfc().collect::<String>());
});

kernel!(textwrap_fill, "textwrap", 10, |b| {
    let text = b.random.unicode(100_000);
    b.time(|| textwrap::fill(&text, 40));
});

kernel!(heck_cases, "heck", 15, |b| {
    let names = b.random.names(5000);
    b.time(|| names.iter().map(|name| name.to_upper_camel_case().to_snake_case()).collect::<Vec<_>>());
});
