#version 450
// Numbers integer operations.
// variants: wide wide.software

#define number(n, context) work_settle(n, work_simplify_integer(n, context), false)

#include "heaps.glsl"
#include "solver/numbering_integer.rules.glsl"
#include "schedule.glsl"
#include "list.glsl"
#include "numbering.glsl"
