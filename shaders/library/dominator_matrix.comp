// Spells out a dominator tree as rows of bits: bit d of row n says that d dominates n.
#version 450
#include "common.glsl"
#include "dominance.glsl"

layout(binding = 0) readonly buffer Tree { Dominance tree[]; };
layout(binding = 1) writeonly buffer Matrix { uint matrix[]; };
layout(push_constant) uniform Parameters {
    uint count;
    uint nodes;
    uint first_row;
} pushed;
uint count = opaque(pushed.count);
uint nodes = opaque(pushed.nodes);
uint first_row = opaque(pushed.first_row);

void main() {
    uint item = item_index();
    if (item >= count) return;
    uint row_words = (nodes + 31u) / 32u;
    Dominance node = tree[first_row + item / row_words];
    uint first = item % row_words * 32u;
    uint bits = 0u;
    for (uint bit = 0u; bit < min(32u, nodes - first); bit++) bits |= uint(dominates(tree[first + bit], node)) << bit;
    matrix[item] = bits;
}
