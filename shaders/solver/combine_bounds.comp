#version 450
// Per listed instruction: derives its bounds from its operands. It reads no other's, so the order does not matter.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/combine_bounds.rules.glsl"
#include "list.glsl"

void visit(uint n) { store_bounds(n, work_derived_bounds(n)); }
