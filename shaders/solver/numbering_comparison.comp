#version 450
// Numbers comparisons.
// variants: wide wide.software

#define number(n, context) work_settle(n, work_simplify_comparison(n, context), false)

#include "heaps.glsl"
#include "solver/numbering_comparison.rules.glsl"
#include "schedule.glsl"
#include "list.glsl"
#include "numbering.glsl"
