//! Images, compression and binary encodings.

use base64::prelude::*;
use byteorder::{BigEndian, ByteOrder, LittleEndian, ReadBytesExt, WriteBytesExt};
use driver::kernel;

fn png_of(pixels: &[u8], color: png::ColorType, filter: png::AdaptiveFilterType) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 256, 256);
    encoder.set_color(color);
    encoder.set_adaptive_filter(filter);
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    file
}

kernel!(png_encode, "png", 160, |b| {
    let pixels = b.random.image(256, 4);
    b.time(|| png_of(&pixels, png::ColorType::Rgba, png::AdaptiveFilterType::NonAdaptive));
});

kernel!(png_encode_adaptive, "png", 69, |b| {
    let pixels = b.random.image(256, 3);
    b.time(|| png_of(&pixels, png::ColorType::Rgb, png::AdaptiveFilterType::Adaptive));
});

kernel!(png_decode, "png", 85, |b| {
    let mut pixels = b.random.image(256, 3);
    let file = png_of(&pixels, png::ColorType::Rgb, png::AdaptiveFilterType::Adaptive);
    b.time(|| png::Decoder::new(&file[..]).read_info().unwrap().next_frame(&mut pixels).unwrap().width);
    b.check(&pixels);
});

kernel!(byteorder_read, "byteorder", 3200, |b| {
    let data = b.random.bytes(14 * 8000);
    b.time(|| {
        let (mut input, mut sum) = (std::io::Cursor::new(&data), 0u64);
        while let Ok(tag) = input.read_u16::<BigEndian>() {
            sum += u64::from(tag) + u64::from(input.read_u32::<LittleEndian>().unwrap());
            sum ^= input.read_u64::<BigEndian>().unwrap() >> 8;
        }
        sum
    });
});

kernel!(byteorder_write, "byteorder", 2700, |b| {
    let values = b.random.ints(12000, 1 << 24);
    b.time(|| {
        let mut out = Vec::new();
        for &value in &values {
            out.write_u32::<BigEndian>(value).unwrap();
            out.write_i16::<LittleEndian>(value as i16).unwrap();
        }
        out
    });
});

kernel!(byteorder_slices, "byteorder", 4700, |b| {
    let (data, mut words) = (b.random.bytes(1 << 17), vec![0; 1 << 15]);
    b.time(|| {
        BigEndian::read_u32_into(&data, &mut words);
        data.chunks_exact(4).map(LittleEndian::read_u32).fold(0, u32::wrapping_add)
    });
    b.check(&words);
});

kernel!(base64_encode, "base64", 940, |b| {
    let data = b.random.bytes(100_000);
    b.time(|| BASE64_STANDARD.encode(&data));
});

kernel!(base64_decode, "base64", 940, |b| {
    let text = BASE64_STANDARD.encode(b.random.bytes(100_000));
    b.time(|| BASE64_STANDARD.decode(&text).unwrap());
});

kernel!(hex_round_trip, "hex", 56, |b| {
    let data = b.random.bytes(50_000);
    b.time(|| hex::decode(hex::encode(&data)).unwrap());
});

kernel!(miniz_deflate, "miniz_oxide", 6, |b| {
    let text = b.random.text(100_000);
    b.time(|| miniz_oxide::deflate::compress_to_vec(text.as_bytes(), 6));
});

kernel!(miniz_inflate, "miniz_oxide", 120, |b| {
    let packed = miniz_oxide::deflate::compress_to_vec(b.random.json(200_000).as_bytes(), 3);
    b.time(|| miniz_oxide::inflate::decompress_to_vec(&packed).unwrap());
});

kernel!(adler2_checksum, "adler2", 2300, |b| {
    let data = b.random.bytes(100_000);
    b.time(|| adler2::adler32_slice(&data));
});
