// Sorts a few items in one pass: each counts those that come before it.
#version 450
#include "common.glsl"
#include "sort.glsl"

layout(push_constant) uniform Parameters { uint count; } pushed;
uint count = opaque(pushed.count);

void main() {
    uint item = item_index();
    if (item >= count) return;
    uint key = load(keys, item);
    uint position = 0u;
    for (uint other = 0u; other < count; other++) {
        uint other_key = load(keys, other);
        position += uint(other_key < key || (other_key == key && other < item));
    }
    place(item, key, position);
}
