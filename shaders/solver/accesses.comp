#version 450
// Per instruction: finds the witness that it is a needless access.
// variants: wide software wide.software

#include "heaps.glsl"
#include "solver/accesses.rules.glsl"
#include "sweep.glsl"

void visit(uint n) { store_verdicts(n, work_witness_for(n).access_); }
