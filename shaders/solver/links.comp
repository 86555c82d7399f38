#version 450
// Per edge: links it into the lists of its source and its target.
// variants: wide software wide.software

#include "heaps.glsl"
#include "solver/links.rules.glsl"
#include "sweep.glsl"

void visit(uint position) { work_start_link(position); }
