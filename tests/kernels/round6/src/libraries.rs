//! Hot paths of crates.

use driver::kernel;

kernel!(fastrand_shuffle, "fastrand", 180, |b| {
    let mut v = b.random.ints(200_000, 9999);
    let mut r = fastrand::Rng::with_seed(1);
    b.time(|| r.shuffle(&mut v));
    b.check(&v);
});

kernel!(fdeflate_compress, "fdeflate", 27, |b| {
    let v = b.random.image(500, 3);
    b.time(|| fdeflate::compress_to_vec(&v));
});

kernel!(fdeflate_decompress, "fdeflate", 16, |b| {
    let v = fdeflate::compress_to_vec(&b.random.image(500, 3));
    b.time(|| fdeflate::decompress_to_vec(&v).unwrap());
});

kernel!(linked_map_recent, "linked-hash-map", 4, |b| {
    let v = b.random.ints(200_000, 4000);
    b.time(|| {
        let mut m = linked_hash_map::LinkedHashMap::new();
        for &k in &v {
            m.insert(k, k);
            if m.len() > 2000 {
                m.pop_front();
            }
        }
        m
    });
});

kernel!(complex_roots, "num-complex", 24, |b| {
    let v = b.random.many(20_000, |r| num_complex::Complex::new(r.real(), r.real()));
    b.time(|| {
        v.iter().map(|&z| (0..8).fold(z, |z, _| z - (z.powu(3) - 1.0) / (z * z * 3.0))).collect::<Vec<_>>()
    });
});

kernel!(integer_gcd, "num-integer", 9, |b| {
    let v = b.random.many(50_000, |r| r.number());
    b.time(|| v.windows(2).map(|w| num_integer::gcd(w[0], w[1])).collect::<Vec<_>>());
});

kernel!(integer_roots, "num-integer", 11, |b| {
    let v = b.random.many(100_000, |r| r.number());
    b.time(|| v.iter().map(|&n| num_integer::cbrt(n) + num_integer::sqrt(n)).sum::<u64>());
});

kernel!(robust_incircle, "robust", 5, |b| {
    let v = b.random.many(500_000, |r| robust::Coord { x: r.real(), y: r.real() });
    b.time(|| v.windows(4).filter(|w| robust::incircle(w[0], w[1], w[2], w[3]) > 0.0).count());
});

kernel!(shlex_split, "shlex", 8, |b| {
    let t = b.random.joined(600_000, |r| format!("--{} '{} x' ", r.word(), r.word()));
    b.time(|| shlex::split(&t).unwrap());
});

kernel!(shlex_quote, "shlex", 12, |b| {
    let t = b.random.text(600_000);
    b.time(|| shlex::try_join(t.lines()).unwrap());
});

kernel!(str_indices_lines, "str_indices", 380, |b| {
    let t = b.random.unicode(600_000);
    b.time(|| (str_indices::lines::count_breaks(&t), str_indices::utf16::count(&t)));
});

kernel!(tinyvec_sorted, "tinyvec", 7, |b| {
    let v = b.random.ints(300_000, 999);
    b.time(|| {
        v.chunks(12)
            .map(|c| {
                let mut s = tinyvec::ArrayVec::<[u32; 16]>::new();
                for &x in c {
                    s.insert(s.partition_point(|&y| y < x), x);
                }
                s[s.len() / 2]
            })
            .sum::<u32>()
    });
});

kernel!(unicase_sort, "unicase", 4, |b| {
    let v = b.random.names(30_000);
    b.time(|| {
        let mut s: Vec<_> = v.iter().map(unicase::UniCase::new).collect();
        s.sort();
        s
    });
});

kernel!(unicase_fold, "unicase", 8, |b| {
    let t = b.random.unicode(600_000);
    b.time(|| unicase::UniCase::new(&t).to_folded_case());
});

kernel!(ident_characters, "unicode-ident", 32, |b| {
    let t = b.random.unicode(700_000);
    b.time(|| t.chars().filter(|&c| unicode_ident::is_xid_continue(c)).count());
});

kernel!(width_of_lines, "unicode-width", 20, |b| {
    let t = b.random.unicode(700_000);
    b.time(|| t.lines().map(unicode_width::UnicodeWidthStr::width).sum::<usize>());
});

kernel!(utf8parse_stream, "utf8parse", 10, |b| {
    struct Text(String);
    impl utf8parse::Receiver for Text {
        fn codepoint(&mut self, c: char) {
            self.0.push(c)
        }
        fn invalid_sequence(&mut self) {
            self.0.push('?')
        }
    }
    let t = b.random.unicode(600_000);
    b.time(|| {
        let (mut p, mut out) = (utf8parse::Parser::new(), Text(String::new()));
        t.bytes().for_each(|c| p.advance(&mut out, c));
        out.0
    });
});

kernel!(xmlparser_tokens, "xmlparser", 19, |b| {
    let t = b.random.xml(700_000);
    b.time(|| xmlparser::Tokenizer::from(&*t).map(|t| t.unwrap().span().len()).sum::<usize>());
});

kernel!(zmij_format, "zmij", 13, |b| {
    let v = b.random.reals(100_000);
    b.time(|| v.iter().fold(String::new(), |s, &x| s + zmij::Buffer::new().format(x)));
});
