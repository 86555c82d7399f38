// Merges neighbouring sorted runs: each item finds its rank in the other run by binary search.
#version 450
#include "common.glsl"
#include "sort.glsl"

layout(push_constant) uniform Parameters {
    uint count;
    uint run;  // a power of two
} pushed;
uint count = opaque(pushed.count);
uint run = opaque(pushed.run);

void main() {
    uint item = item_index();
    if (item >= count) return;
    uint key = load(keys, item);
    bool in_right_run = (item & run) != 0u;
    uint other_run = min((item ^ run) & ~(run - 1u), count);
    uint low = other_run;
    uint high = min(other_run + run, count);
    while (low < high) {
        uint middle = (low + high) / 2u;
        uint other_key = load(keys, middle);
        // Among equal keys the left run goes first, which keeps the sort stable.
        if (other_key < key || (other_key == key && in_right_run)) low = middle + 1u;
        else high = middle;
    }
    place(item, key, (item & ~run) + low - other_run);
}
