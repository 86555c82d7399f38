#version 450
// Per instruction: finds the rule that applies, among those of one group.
// variants: wide software wide.software

#define GROUP 0u
#define match work_match_arithmetic

#include "heaps.glsl"
#include "solver/combine_arithmetic.rules.glsl"
#include "sweep.glsl"
#include "combine.glsl"
