#version 450
// Per edge: links it to its source, and counts it into its target.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/links.rules.glsl"
#include "sweep.glsl"

void visit(uint e) { work_start_link(e); }
