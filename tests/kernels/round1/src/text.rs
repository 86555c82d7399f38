//! Reading and writing text.

use driver::kernel;
use serde_json::Value;

kernel!(serde_json_write, "serde_json", 150, |b| {
    let value: Value = serde_json::from_str(&b.random.json(200_000)).unwrap();
    b.time(|| serde_json::to_string(&value).unwrap());
});

kernel!(serde_json_write_pretty, "serde_json", 75, |b| {
    let rows = b.random.many(3000, |r| (r.number(), r.text(30), r.real(), r.ints(3, 1000)));
    b.time(|| serde_json::to_string_pretty(&rows).unwrap());
});

kernel!(serde_json_parse, "serde_json", 31, |b| {
    let text = b.random.json(200_000);
    b.time(|| serde_json::from_str::<Value>(&text).unwrap());
});

kernel!(itoa_format, "itoa", 97, |b| {
    let numbers = b.random.many(20_000, |r| r.number());
    b.time(|| numbers.iter().fold(String::new(), |text, &n| text + itoa::Buffer::new().format(n)));
});

kernel!(ryu_format, "ryu", 120, |b| {
    let numbers = b.random.reals(10_000);
    b.time(|| numbers.iter().fold(String::new(), |text, &x| text + ryu::Buffer::new().format(x * 1e4)));
});

kernel!(semver_match, "semver", 110, |b| {
    let versions = b.random.many(10_000, |r| format!("{}.{}.{}", r.below(3), r.below(30), r.below(200)));
    let wanted = semver::VersionReq::parse(">=1.2.3, <1.20").unwrap();
    b.time(|| versions.iter().filter(|text| wanted.matches(&text.parse().unwrap())).count());
});
