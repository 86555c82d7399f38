//! Hot paths of crates.

use driver::kernel;

kernel!(base32_crockford, "base32", 88, |b| {
    let v = b.random.bytes(200_000);
    b.time(|| base32::encode(base32::Alphabet::Crockford, &v));
});

kernel!(bytecount_lines, "bytecount", 1600, |b| {
    let t = b.random.unicode(300_000);
    b.time(|| (bytecount::count(t.as_bytes(), b'\n'), bytecount::num_chars(t.as_bytes())));
});

kernel!(cesu8_round_trip, "cesu8", 15, |b| {
    let t = b.random.unicode(600_000);
    b.time(|| cesu8::from_cesu8(&cesu8::to_cesu8(&t)).unwrap().into_owned());
});

kernel!(crc16_frames, "crc16", 69, |b| {
    let v = b.random.bytes(300_000);
    b.time(|| v.chunks(60).map(crc16::State::<crc16::MODBUS>::calculate).collect::<Vec<_>>());
});

kernel!(deunicode_text, "deunicode", 11, |b| {
    let t = b.random.unicode(600_000);
    b.time(|| deunicode::deunicode(&t));
});

kernel!(glob_names, "glob", 8, |b| {
    let v = b.random.names(40_000);
    let p = glob::Pattern::new("*[a-m]_*t*[0-4]").unwrap();
    b.time(|| v.iter().filter(|s| p.matches(s)).count());
});

kernel!(hmac_messages, "hmac-sha256", 25, |b| {
    let v = b.random.bytes(200_000);
    b.time(|| v.chunks(200).map(|c| hmac_sha256::HMAC::mac(c, b"key")).collect::<Vec<_>>());
});

kernel!(html_encode, "html-escape", 27, |b| {
    let t = b.random.xml(600_000);
    b.time(|| html_escape::encode_safe(&t));
});

kernel!(html_decode, "html-escape", 4, |b| {
    let t = html_escape::encode_safe(&b.random.xml(600_000)).into_owned();
    b.time(|| html_escape::decode_html_entities(&t));
});

kernel!(zigzag_varints, "integer-encoding", 15, |b| {
    use integer_encoding::VarInt;
    let v = b.random.many(200_000, |r| r.number() as i64);
    let mut out = vec![0; 2_000_000];
    b.time(|| v.iter().fold(0, |at, x| at + x.encode_var(&mut out[at..])));
    b.check(&out);
});

kernel!(murmur3_blocks, "murmur3", 450, |b| {
    let v = b.random.bytes(300_000);
    b.time(|| murmur3::murmur3_x64_128(&mut &v[..], 1).unwrap());
});

kernel!(natord_sort, "natord", 7, |b| {
    let v = b.random.names(15_000);
    b.time(|| {
        let mut s: Vec<_> = v.iter().collect();
        s.sort_by(|a, b| natord::compare(a, b));
        s
    });
});

kernel!(oorandom_dice, "oorandom", 60, |b| {
    let mut r = oorandom::Rand32::new(b.random.bits());
    b.time(|| (0..500_000).map(|_| r.rand_range(1..7)).sum::<u32>());
});

kernel!(rangemap_inserts, "rangemap", 2, |b| {
    let v = b.random.ints(30_000, 200_000);
    b.time(|| v.iter().map(|&x| (x..x + 1 + x % 50, x % 3)).collect::<rangemap::RangeMap<_, _>>());
});

kernel!(seahash_lines, "seahash", 32, |b| {
    let t = b.random.text(2_000_000);
    let v: Vec<_> = t.lines().collect();
    b.time(|| v.iter().fold(0, |h, s| h ^ seahash::hash(s.as_bytes())));
});

kernel!(sha1_digest, "sha1_smol", 94, |b| {
    let v = b.random.bytes(300_000);
    b.time(|| sha1_smol::Sha1::from(&v).digest().bytes());
});

kernel!(url_encode, "urlencoding", 12, |b| {
    let t = b.random.unicode(600_000);
    b.time(|| urlencoding::encode(&t));
});

kernel!(url_decode, "urlencoding", 10, |b| {
    let t = urlencoding::encode(&b.random.unicode(600_000)).into_owned();
    b.time(|| urlencoding::decode(&t).unwrap());
});

kernel!(base32_unpadded, "base32", 120, |b| {
    let a = base32::Alphabet::Z;
    let t = base32::encode(a, &b.random.bytes(200_000));
    b.time(|| base32::decode(a, &t).unwrap());
});
