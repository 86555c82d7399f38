#version 450
// Edits the control flow. Edits conflict, so each function is one item that goes step by step.
// variants: wide software wide.software

#include "heaps.glsl"
#include "solver/cleanup.rules.glsl"

#define ADVANCE_LOOPS work_step_LOOPS
#include "worklist.glsl"

bool advance(inout uint kind, inout uint index) { return work_step(); }
