#version 450
// Per instruction: finds the rule that applies, among those of one group.
// variants: wide software wide.software

#define GROUP 2u
#define match work_match_shift

#include "heaps.glsl"
#include "solver/combine_shift.rules.glsl"
#include "sweep.glsl"
#include "combine.glsl"
