#version 450
// Per instruction: finds the rule that applies, among those of one group.
// variants: wide software wide.software

#define GROUP 4u
#define match work_match_order

#include "heaps.glsl"
#include "solver/combine_order.rules.glsl"
#include "sweep.glsl"
#include "combine.glsl"
