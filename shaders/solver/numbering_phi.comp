#version 450
// Numbers PHIs.
// variants: wide wide.software

#define number(n, context) work_settle(n, work_simplify_phi(n), true)

#include "heaps.glsl"
#include "solver/numbering_phi.rules.glsl"
#include "schedule.glsl"
#include "list.glsl"
#include "numbering.glsl"
