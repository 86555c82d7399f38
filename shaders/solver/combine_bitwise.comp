#version 450
// Per instruction: finds the rule that applies, among those of one group.
// variants: wide software wide.software

#define GROUP 1u
#define match work_match_bitwise

#include "heaps.glsl"
#include "solver/combine_bitwise.rules.glsl"
#include "sweep.glsl"
#include "combine.glsl"
