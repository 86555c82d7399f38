//! Each struct that C++ shares states its size and the place of its last field, here and there alike.

/// The other half of `LV_ASSERT_LAYOUT` in `lv-llvm/shim/shared.h`. The numbers are a 64-bit host's.
#[macro_export]
macro_rules! assert_layout {
    ($name:ty, $size:literal, $last:ident, $offset:literal) => {
        const _: () = assert!(
            usize::BITS != 64
                || (size_of::<$name>() == $size && std::mem::offset_of!($name, $last) == $offset)
        );
    };
}
