//! Hashes, compression and big numbers.

use driver::kernel;
use num_bigint::BigUint;
use sha2::Digest;

kernel!(sha2_sha512, "sha2", 270, |b| {
    let data = b.random.bytes(100_000);
    b.time(|| sha2::Sha512::digest(&data));
});

kernel!(md5_digest, "md-5", 200, |b| {
    let data = b.random.bytes(100_000);
    b.time(|| md5::Md5::digest(&data));
});

kernel!(xxh32_lines, "xxhash-rust", 880, |b| {
    let lines = b.random.many(5000, |r| r.text(40));
    b.time(|| lines.iter().fold(0, |hash, line| hash ^ xxhash_rust::xxh32::xxh32(line.as_bytes(), 7)));
});

kernel!(lz4_flex_compress, "lz4_flex", 100, |b| {
    let text = b.random.json(200_000);
    b.time(|| lz4_flex::compress(text.as_bytes()));
});

kernel!(lz4_flex_decompress, "lz4_flex", 590, |b| {
    let packed = lz4_flex::compress_prepend_size(b.random.json(200_000).as_bytes());
    b.time(|| lz4_flex::decompress_size_prepended(&packed).unwrap());
});

kernel!(bigint_multiply, "num-bigint", 200, |b| {
    let [x, y] = [8000, 6000].map(|size| BigUint::from_bytes_le(&b.random.bytes(size)));
    b.time(|| &x * &y);
});

kernel!(bigint_decimal, "num-bigint", 120, |b| {
    let x = BigUint::from_bytes_le(&b.random.bytes(4000));
    b.time(|| x.to_string().parse::<BigUint>().unwrap());
});

kernel!(bigint_modpow, "num-bigint", 64, |b| {
    let [base, exponent, modulus] = [128; 3].map(|size| BigUint::from_bytes_le(&b.random.bytes(size)));
    let odd = modulus | BigUint::from(1u8);
    b.time(|| base.modpow(&exponent, &odd));
});
