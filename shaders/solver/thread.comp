#version 450
// Per edge: finds the edge along which it goes past its target, or that it is needless.
// variants: wide software wide.software

#include "heaps.glsl"
#include "solver/thread.rules.glsl"
#include "sweep.glsl"

void visit(uint e) { store_verdicts(load_shape_instructions() + e, work_thread(e)); }
