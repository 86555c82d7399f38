// Integer methods of Rust that GLSL lacks or spells differently.

uint loop_trips = 0u;

#define uint_MAX 0xffffffffu
#define uint_BITS 32u
uint uint_shl(uint x, uint n) { return x << n; }
uint uint_shr(uint x, uint n) { return x >> n; }
uint uint_count_ones(uint x) { return uint(bitCount(x)); }
uint uint_leading_zeros(uint x) { return uint(31 - findMSB(x)); }
uint uint_trailing_zeros(uint x) { return min(uint(findLSB(x)), 32u); }
uint uint_reverse_bits(uint x) { return bitfieldReverse(x); }
uint uint_swap_bytes(uint x) { return x << 24 | (x & 0xff00u) << 8 | (x >> 8 & 0xff00u) | x >> 24; }

#ifdef WIDE
#define Word uint64_t
#define Word_BITS 64u
#define Word_join(low, high) packUint2x32(uvec2(low, high))
uint Word_high(Word x) { return unpackUint2x32(x).y; }
Word Word_shl(Word x, uint n) { return x << n; }
Word Word_shr(Word x, uint n) { return x >> n; }
uint Word_count_ones(Word x) { return uint_count_ones(uint(x)) + uint_count_ones(Word_high(x)); }
uint Word_leading_zeros(Word x) {
    return Word_high(x) != 0u ? uint_leading_zeros(Word_high(x)) : 32u + uint_leading_zeros(uint(x));
}
uint Word_trailing_zeros(Word x) {
    return uint(x) != 0u ? uint_trailing_zeros(uint(x)) : 32u + uint_trailing_zeros(Word_high(x));
}
Word Word_reverse_bits(Word x) { return Word_join(bitfieldReverse(Word_high(x)), bitfieldReverse(uint(x))); }
Word Word_swap_bytes(Word x) { return Word_join(uint_swap_bytes(Word_high(x)), uint_swap_bytes(uint(x))); }
#else
#define Word uint
#define Word_BITS 32u
#define Word_join(low, high) (low)
uint Word_high(Word x) { return 0u; }
Word Word_shl(Word x, uint n) { return n < 32u ? x << n : 0u; }
Word Word_shr(Word x, uint n) { return n < 32u ? x >> n : 0u; }
#define Word_count_ones uint_count_ones
#define Word_leading_zeros uint_leading_zeros
#define Word_trailing_zeros uint_trailing_zeros
#define Word_reverse_bits uint_reverse_bits
#define Word_swap_bytes uint_swap_bytes
#endif
#define Word_MAX (~Word(0u))

uint uint_rotate_left(uint x, uint n) { return x << (n & 31u) | x >> (-n & 31u); }
Word Word_rotate_left(Word x, uint n) { return x << (n & (Word_BITS - 1u)) | x >> (-n & (Word_BITS - 1u)); }
uint uint_rotate_right(uint x, uint n) { return uint_rotate_left(x, -n); }
Word Word_rotate_right(Word x, uint n) { return Word_rotate_left(x, -n); }
uint uint_saturating_sub(uint x, uint y) { return x - min(x, y); }
Word Word_saturating_sub(Word x, Word y) { return x - min(x, y); }
bool uint_is_multiple_of(uint x, uint y) { return y == 0u ? x == 0u : x % y == 0u; }
bool Word_is_multiple_of(Word x, Word y) { return y == Word(0u) ? x == Word(0u) : x % y == Word(0u); }
bool uint_is_power_of_two(uint x) { return uint_count_ones(x) == 1u; }
bool Word_is_power_of_two(Word x) { return Word_count_ones(x) == 1u; }

