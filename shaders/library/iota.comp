// Numbers the items: 0, 1, 2 and so on.
#version 450
#include "common.glsl"

layout(binding = 0) writeonly buffer Out { uint numbers[]; };
layout(push_constant) uniform Parameters { uint count; } pushed;
uint count = opaque(pushed.count);

void main() {
    uint item = item_index();
    if (item < count) numbers[item] = item;
}
