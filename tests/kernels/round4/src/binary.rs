//! Binary formats, hashes and containers.

use bytes::{Buf, BufMut};
use driver::kernel;
use tiny_keccak::Hasher;

kernel!(blake2s_hash, "blake2s_simd", 130, |b| {
    let data = b.random.bytes(100_000);
    b.time(|| blake2s_simd::blake2s(&data));
});

kernel!(keccak_sha3, "tiny-keccak", 160, |b| {
    let data = b.random.bytes(100_000);
    b.time(|| {
        let (mut sha3, mut hash) = (tiny_keccak::Sha3::v256(), [0; 32]);
        sha3.update(&data);
        sha3.finalize(&mut hash);
        hash
    });
});

kernel!(rmp_integers, "rmp", 110, |b| {
    let numbers = b.random.many(20_000, |r| r.number());
    b.time(|| {
        let mut packed = Vec::new();
        for &number in &numbers {
            rmp::encode::write_uint(&mut packed, number).unwrap();
        }
        let mut rest = &packed[..];
        std::iter::from_fn(|| rmp::decode::read_int::<u64, _>(&mut rest).ok()).fold(0, u64::wrapping_add)
    });
});

kernel!(leb128_integers, "leb128", 180, |b| {
    let deltas = b.random.many(20_000, |r| (r.number() >> 32) as i64 - 1000);
    b.time(|| {
        let mut packed = Vec::new();
        for &delta in &deltas {
            leb128::write::signed(&mut packed, delta).unwrap();
        }
        let mut rest = &packed[..];
        std::iter::from_fn(|| leb128::read::signed(&mut rest).ok()).sum::<i64>()
    });
});

kernel!(bytes_frames, "bytes", 160, |b| {
    let names = b.random.names(10_000);
    b.time(|| {
        let (mut buffer, mut total) = (bytes::BytesMut::new(), 0);
        for name in &names {
            buffer.put_u16(name.len() as u16);
            buffer.put_slice(name.as_bytes());
        }
        while buffer.has_remaining() {
            let size = buffer.get_u16().into();
            total += u64::from(buffer.split_to(size).get_u32_le());
        }
        total
    });
});

kernel!(bs58_addresses, "bs58", 62, |b| {
    let keys = b.random.bytes(32 * 500);
    b.time(|| keys.chunks(32).map(|key| bs58::encode(key).into_string()).collect::<Vec<_>>());
});

kernel!(lru_cache, "lru", 80, |b| {
    let keys = b.random.ints(30_000, 2000);
    b.time(|| {
        let mut cache = lru::LruCache::with_hasher(1000.try_into().unwrap(), rustc_hash::FxBuildHasher);
        keys.iter().zip(0u64..).map(|(&key, at)| *cache.get_or_insert(key, || at)).sum::<u64>()
    });
});

kernel!(bit_vec_filter, "bit-vec", 120, |b| {
    let hashes = b.random.ints(30_000, 1 << 16);
    b.time(|| {
        let mut bits = bit_vec::BitVec::from_elem(1 << 16, false);
        hashes.iter().for_each(|&hash| bits.set(hash as usize, true));
        (bits.iter().filter(|&bit| bit).count(), bits.to_bytes())
    });
});
