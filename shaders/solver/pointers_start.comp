#version 450
// Per node: finds what it points into.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/pointers_start.rules.glsl"
#include "sweep.glsl"

void visit(uint n) { work_start_pointer(n); }
