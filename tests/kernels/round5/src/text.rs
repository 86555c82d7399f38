//! Parsers and text.

use driver::kernel;

kernel!(yaml_load, "yaml-rust", 14, |b| {
    let text = b.random.joined(50_000, |r| {
        format!("- name: {}\n  size: {}\n  tags: [{}, \"x\"]\n", r.word(), r.below(9999), r.word())
    });
    b.time(|| yaml_rust::YamlLoader::load_from_str(&text).unwrap());
});

kernel!(json_crate_round_trip, "json", 32, |b| {
    let text = b.random.json(200_000);
    b.time(|| json::parse(&text).unwrap().dump());
});

kernel!(demangle_symbols, "rustc-demangle", 30, |b| {
    let symbols = b.random.many(3000, |r| {
        let path: String = r.names(3).iter().map(|name| format!("{}x{name}", name.len() + 1)).collect();
        format!("_ZN{path}12Vec$LT$T$GT$17h{:016x}E", r.bits())
    });
    b.time(|| {
        symbols.iter().map(|symbol| format!("{:#}", rustc_demangle::demangle(symbol))).collect::<Vec<_>>()
    });
});

kernel!(wildmatch_paths, "wildmatch", 86, |b| {
    let paths = b.random.many(5000, |r| r.names(3).join("/"));
    let pattern = wildmatch::WildMatch::new("*the_*/*o?_*1*");
    b.time(|| paths.iter().filter(|path| pattern.matches(path)).count());
});

kernel!(humantime_durations, "humantime", 67, |b| {
    let spans = b.random.many(5000, |r| std::time::Duration::from_millis(r.number() >> 30));
    b.time(|| {
        spans
            .iter()
            .map(|&span| humantime::parse_duration(&humantime::format_duration(span).to_string()).unwrap())
            .max()
    });
});

kernel!(http_header_map, "http", 59, |b| {
    let names = b.random.names(10_000);
    b.time(|| {
        let headers = |request: &[String]| {
            request
                .chunks(2)
                .map(|pair| (pair[0].parse().unwrap(), pair[1].parse().unwrap()))
                .collect::<http::HeaderMap>()
        };
        names.chunks(20).map(|request| headers(request)[&request[4]].len()).sum::<usize>()
    });
});

kernel!(ropey_edits, "ropey", 37, |b| {
    let (text, edits) = (b.random.unicode(100_000), b.random.many(3000, |r| (r.below(50_000), r.word())));
    b.time(|| {
        let mut rope = ropey::Rope::from_str(&text);
        for &(at, word) in &edits {
            rope.insert(at, word);
            rope.remove(at / 2..at / 2 + 3);
        }
        rope.char_to_line(60_000)
    });
});
