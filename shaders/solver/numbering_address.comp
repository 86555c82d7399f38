#version 450
// Numbers GEPs.
// variants: wide wide.software

#define number(n, context) work_settle(n, work_simplify_address(n, context), false)

#include "heaps.glsl"
#include "solver/numbering_address.rules.glsl"
#include "schedule.glsl"
#include "list.glsl"
#include "numbering.glsl"
