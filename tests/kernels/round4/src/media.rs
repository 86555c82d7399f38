//! Images, signals and matrices.

use driver::kernel;

fn jpeg_of(pixels: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    jpeg_encoder::Encoder::new(&mut file, 85).encode(pixels, 256, 256, jpeg_encoder::ColorType::Rgb).unwrap();
    file
}

kernel!(jpeg_encode, "jpeg-encoder", 70, |b| {
    let pixels = b.random.image(256, 3);
    b.time(|| jpeg_of(&pixels));
});

// At 128 pixels or fewer across, the decoder starts no threads, which the clock would miss.
kernel!(jpeg_decode, "jpeg-decoder", 470, |b| {
    let (pixels, mut file) = (b.random.image(120, 3), Vec::new());
    jpeg_encoder::Encoder::new(&mut file, 90)
        .encode(&pixels, 120, 120, jpeg_encoder::ColorType::Rgb)
        .unwrap();
    b.time(|| jpeg_decoder::Decoder::new(&file[..]).decode().unwrap());
});

kernel!(microfft_spectrum, "microfft", 1500, |b| {
    let signal = b.random.floats(8 * 1024);
    let peak = |frame: &[f32]| {
        microfft::real::rfft_1024(&mut frame.try_into().unwrap())
            .iter()
            .map(|c| c.norm_sqr())
            .fold(0.0, f32::max)
    };
    b.time(|| signal.chunks(1024).map(peak).collect::<Vec<_>>());
});

kernel!(matrixmultiply_sgemm, "matrixmultiply", 1100, |b| {
    let (x, y, mut out) = (b.random.floats(128 * 128), b.random.floats(128 * 128), vec![0.0; 128 * 128]);
    // SAFETY: each of the three has 128 rows of 128.
    b.time(|| unsafe {
        matrixmultiply::sgemm(
            128,
            128,
            128,
            1.0,
            x.as_ptr(),
            128,
            1,
            y.as_ptr(),
            128,
            1,
            0.0,
            out.as_mut_ptr(),
            128,
            1,
        )
    });
    b.check(&out);
});

kernel!(half_round_trip, "half", 370, |b| {
    let values = b.random.floats(30_000);
    b.time(|| values.iter().map(|&x| half::f16::from_f32(x * 100.0).to_f32()).collect::<Vec<_>>());
});
