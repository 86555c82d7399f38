#version 450
// Numbers loads.
// variants: wide wide.software

#define number(n, context) work_settle(n, work_forward_load(n, context), false)

#include "heaps.glsl"
#include "solver/numbering_load.rules.glsl"
#include "schedule.glsl"
#include "list.glsl"
#include "numbering.glsl"
