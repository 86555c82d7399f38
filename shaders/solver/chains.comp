#version 450
// Per block: starts its chain.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/chains.rules.glsl"
#include "sweep.glsl"

void visit(uint b) { work_start_chain(b); }
