// Notes for good that a word has reached a value. One invocation.
#version 450
#define GROUP_SIZE 1u
#include "common.glsl"

layout(binding = 0) readonly buffer Watched { uint watched[]; };
layout(binding = 1) buffer Latches { uint latches[]; };
layout(push_constant) uniform Parameters {
    uint word;
    uint least;
    uint latch;
} pushed;

void main() { latches[opaque(pushed.latch)] |= uint(watched[opaque(pushed.word)] >= opaque(pushed.least)); }
