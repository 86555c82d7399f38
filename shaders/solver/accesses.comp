#version 450
// Per listed access: finds the earlier one that makes it needless.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/accesses.rules.glsl"
#include "list.glsl"

void visit(uint n) { store_verdicts(n, work_find_witness(n).access_); }
