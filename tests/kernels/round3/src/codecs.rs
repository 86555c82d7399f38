//! Compression, encodings and hashes.

use driver::kernel;
use std::hash::Hasher;
use weezl::BitOrder;

kernel!(snap_compress, "snap", 130, |b| {
    let text = b.random.xml(200_000);
    b.time(|| snap::raw::Encoder::new().compress_vec(text.as_bytes()).unwrap());
});

kernel!(snap_decompress, "snap", 330, |b| {
    let packed = snap::raw::Encoder::new().compress_vec(b.random.xml(200_000).as_bytes()).unwrap();
    b.time(|| snap::raw::Decoder::new().decompress_vec(&packed).unwrap());
});

kernel!(weezl_encode, "weezl", 22, |b| {
    let pixels = b.random.image(320, 1);
    b.time(|| weezl::encode::Encoder::new(BitOrder::Lsb, 8).encode(&pixels).unwrap());
});

kernel!(weezl_decode, "weezl", 67, |b| {
    let packed = weezl::encode::Encoder::new(BitOrder::Msb, 8).encode(&b.random.image(320, 1)).unwrap();
    b.time(|| weezl::decode::Decoder::new(BitOrder::Msb, 8).decode(&packed).unwrap());
});

kernel!(qoi_crate_encode, "qoi", 130, |b| {
    let pixels = b.random.image(256, 4);
    b.time(|| qoi::encode_to_vec(&pixels, 256, 256).unwrap());
});

kernel!(qoi_crate_decode, "qoi", 180, |b| {
    let file = qoi::encode_to_vec(b.random.image(256, 3), 256, 256).unwrap();
    b.time(|| qoi::decode_to_vec(&file).unwrap().1);
});

kernel!(base32_round_trip, "data-encoding", 620, |b| {
    let data = b.random.bytes(60_000);
    b.time(|| data_encoding::BASE32.decode(data_encoding::BASE32.encode(&data).as_bytes()).unwrap());
});

kernel!(crc_packets, "crc", 170, |b| {
    const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISCSI);
    let data = b.random.bytes(100_000);
    b.time(|| data.chunks(200).map(|packet| CRC.checksum(packet)).collect::<Vec<_>>());
});

kernel!(siphash_keys, "siphasher", 330, |b| {
    let names = b.random.names(10_000);
    b.time(|| {
        names.iter().fold(0, |key, name| {
            let mut hasher = siphasher::sip::SipHasher24::new_with_keys(key, 1);
            hasher.write(name.as_bytes());
            hasher.finish()
        })
    });
});
