#version 450
// Numbers the other instructions that may merge.
// variants: wide wide.software

#define number(n, context) work_settle(n, work_simplify_other(n, context), false)

#include "heaps.glsl"
#include "solver/numbering_other.rules.glsl"
#include "schedule.glsl"
#include "list.glsl"
#include "numbering.glsl"
