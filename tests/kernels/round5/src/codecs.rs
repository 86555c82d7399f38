//! Compression, sound, colours and ciphers.

use chacha20::cipher::{KeyIvInit, StreamCipher};
use driver::kernel;
use std::io::Cursor;

kernel!(lzma_round_trip, "lzma-rs", 12, |b| {
    let text = b.random.text(50_000);
    b.time(|| {
        let (mut packed, mut unpacked) = (Vec::new(), Vec::new());
        lzma_rs::lzma_compress(&mut text.as_bytes(), &mut packed).unwrap();
        lzma_rs::lzma_decompress(&mut &packed[..], &mut unpacked).unwrap();
        unpacked
    });
});

fn wav_of(samples: &[u32]) -> Vec<u8> {
    let format = hound::WavSpec {
        channels: 2,
        sample_rate: 44100,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, format).unwrap();
    samples.iter().for_each(|&sample| writer.write_sample(sample as i16).unwrap());
    writer.finalize().unwrap();
    file.into_inner()
}

kernel!(hound_write, "hound", 250, |b| {
    let samples = b.random.ints(50_000, 1 << 16);
    b.time(|| wav_of(&samples));
});

kernel!(hound_read, "hound", 78, |b| {
    let file = wav_of(&b.random.ints(50_000, 1 << 16));
    b.time(|| hound::WavReader::new(&file[..]).unwrap().samples().collect::<Result<Vec<i16>, _>>().unwrap());
});

kernel!(color_quant_palette, "color_quant", 11, |b| {
    let pixels = b.random.image(160, 4);
    b.time(|| {
        let palette = color_quant::NeuQuant::new(10, 256, &pixels);
        pixels.chunks(4).map(|pixel| palette.index_of(pixel) as u8).collect::<Vec<_>>()
    });
});

kernel!(chacha20_encrypt, "chacha20", 500, |b| {
    let (key, mut data) = (b.random.bytes(44), b.random.bytes(100_000));
    let mut cipher = chacha20::ChaCha20::new_from_slices(&key[..32], &key[32..]).unwrap();
    b.time(|| cipher.apply_keystream(&mut data));
    b.check(&data);
});
