//! Parsing, searching and comparing text.

use driver::kernel;
use unicode_segmentation::UnicodeSegmentation;

kernel!(httparse_requests, "httparse", 120, |b| {
    let requests = b.random.many(2000, |r| {
        let headers = r.joined(150, |r| format!("X-{}: {}; q={}\r\n", r.word(), r.word(), r.number()));
        format!("GET /{}/{} HTTP/1.1\r\n{headers}\r\n", r.word(), r.number())
    });
    let parse =
        |text: &String| httparse::Request::new(&mut [httparse::EMPTY_HEADER; 16]).parse(text.as_bytes());
    b.time(|| requests.iter().map(|text| parse(text).unwrap().unwrap()).sum::<usize>());
});

kernel!(csv_fields, "csv-core", 64, |b| {
    let text = b.random.joined(200_000, |r| format!("{},{},\"{}\"\n", r.number(), r.word(), r.text(20)));
    b.time(|| {
        let (mut reader, mut rest, mut field, mut total) =
            (csv_core::Reader::new(), text.as_bytes(), [0; 256], 0);
        while !rest.is_empty() {
            let (_, read, written) = reader.read_field(rest, &mut field);
            rest = &rest[read..];
            total += written;
        }
        total
    });
});

kernel!(memchr_find, "memchr", 600, |b| {
    let text = b.random.text(200_000).into_bytes();
    b.time(|| {
        (
            memchr::memmem::find_iter(&text, "morning").count(),
            memchr::memchr2_iter(b'\n', b',', &text).count(),
        )
    });
});

kernel!(strsim_levenshtein, "strsim", 56, |b| {
    let names = b.random.names(5000);
    b.time(|| names.windows(2).map(|pair| strsim::levenshtein(&pair[0], &pair[1])).sum::<usize>());
});

kernel!(strsim_jaro_winkler, "strsim", 34, |b| {
    let names = b.random.names(5000);
    b.time(|| names.windows(2).map(|pair| strsim::jaro_winkler(&pair[0], &pair[1])).sum::<f64>());
});

kernel!(segment_graphemes, "unicode-segmentation", 90, |b| {
    let text = b.random.unicode(100_000);
    b.time(|| text.graphemes(true).count());
});

kernel!(segment_words, "unicode-segmentation", 44, |b| {
    let text = b.random.unicode(100_000);
    b.time(|| text.unicode_words().count());
});

kernel!(roxmltree_parse, "roxmltree", 38, |b| {
    let text = b.random.xml(200_000);
    b.time(|| {
        roxmltree::Document::parse(&text).unwrap().descendants().filter(|n| n.has_tag_name("p")).count()
    });
});

kernel!(percent_round_trip, "percent-encoding", 40, |b| {
    let text = b.random.unicode(100_000);
    b.time(|| {
        let encoded =
            percent_encoding::utf8_percent_encode(&text, percent_encoding::NON_ALPHANUMERIC).to_string();
        percent_encoding::percent_decode_str(&encoded).collect::<Vec<u8>>()
    });
});
