// MurmurHash3 (x86, 32 bits, seed 0) of each record. A long record takes several passes.
#version 450
#include "common.glsl"

layout(binding = 0) readonly buffer Starts { uint starts[]; };
layout(binding = 1) readonly buffer Words { uint words[]; };  // from starts[0] on
layout(binding = 2) buffer Hashes { uint hashes[]; };
layout(push_constant) uniform Parameters {
    uint count;
    uint done;  // words of each record that earlier passes took
    uint most;  // words for this pass
} pushed;
uint count = opaque(pushed.count);
uint done = opaque(pushed.done);
uint most = opaque(pushed.most);

uint rotate_left(uint value, uint bits) { return value << bits | value >> (32u - bits); }

void main() {
    uint record = item_index();
    if (record >= count) return;
    uint first = starts[record] - starts[0];
    uint size = starts[record + 1u] - starts[record];
    if (size < done) return;

    uint hash = done == 0u ? 0u : hashes[record];
    for (uint index = done; index < min(size, done + most); index++) {
        hash ^= rotate_left(words[first + index] * 0xcc9e2d51u, 15u) * 0x1b873593u;
        hash = rotate_left(hash, 13u) * 5u + 0xe6546b64u;
    }
    if (size < done + most) {
        hash ^= size * 4u;
        hash = (hash ^ hash >> 16) * 0x85ebca6bu;
        hash = (hash ^ hash >> 13) * 0xc2b2ae35u;
        hash ^= hash >> 16;
    }
    hashes[record] = hash;
}
