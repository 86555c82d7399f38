// One digit of a least-significant-first radix sort.
//
// An invocation takes one chunk in order, with a counter of its own per digit. Counters are laid
// out by digit and then chunk, so their exclusive scan is where each chunk's next such item goes.
// variants: texels
#version 450
#define GROUP_SIZE 32u
#include "common.glsl"
#include "sort.glsl"

const uint COUNT = 0u;
const uint SCATTER = 1u;
layout(constant_id = 0) const uint STEP = COUNT;

WORDS(4, counters);
layout(push_constant) uniform Parameters {
    uint count;
    uint chunks;
    uint chunk_length;
    uint shift;
    uint digit_mask;
} pushed;
uint count = opaque(pushed.count);
uint chunks = opaque(pushed.chunks);
uint chunk_length = opaque(pushed.chunk_length);
uint shift = opaque(pushed.shift);
uint digit_mask = opaque(pushed.digit_mask);

void main() {
    uint chunk = item_index();
    if (chunk >= chunks) return;
    if (STEP == COUNT) for (uint digit = 0u; digit <= digit_mask; digit++) store(counters, digit * chunks + chunk, 0u);
    uint end = min((chunk + 1u) * chunk_length, count);
    for (uint item = chunk * chunk_length; item < end; item++) {
        uint key = load(keys, item);
        uint counter = (key >> shift & digit_mask) * chunks + chunk;
        uint position = load(counters, counter);
        store(counters, counter, position + 1u);
        if (STEP == SCATTER) place(item, key, position);
    }
}
