// Evaluates integer operations in place, by the rules that the CPU uses.
// variants: wide
#version 450
#ifdef WIDE
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#endif
#include "common.glsl"
#include "evaluate.rules.glsl"

struct Operation {
    uint head;  // the operation and 256 times the width; afterwards, whether the result is defined
#ifdef WIDE
    uint a[2];  // afterwards, the result
    uint b[2];
#else
    uint a[1];
    uint b[1];
#endif
};

layout(binding = 0) buffer Operations { Operation operations[]; };
layout(push_constant) uniform Parameters { uint count; } pushed;
uint count = opaque(pushed.count);

void main() {
    uint item = item_index();
    if (item >= count) return;
    Operation given = operations[item];
    Word a = Word(given.a[0]);
    Word b = Word(given.b[0]);
#ifdef WIDE
    a |= Word(given.a[1]) << 32;
    b |= Word(given.b[1]) << 32;
#endif
    Folded result = integer_evaluate(given.head % 256u, given.head / 256u, a, b);
    operations[item].head = uint(result.defined_);
    operations[item].a[0] = uint(result.bits_);
#ifdef WIDE
    operations[item].a[1] = uint(result.bits_ >> 32);
#endif
}
