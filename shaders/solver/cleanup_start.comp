#version 450
// Per edge: lists it and its source for the first round, if an edit may apply.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/cleanup_start.rules.glsl"
#include "sweep.glsl"

void visit(uint e) {
    if (work_needs_cleanup()) work_triage(e);
}
