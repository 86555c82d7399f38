#version 450
// Per instruction: finds the rule that applies, among those of one group.
// variants: wide software wide.software

#define GROUP 3u
#define match work_match_equality

#include "heaps.glsl"
#include "solver/combine_equality.rules.glsl"
#include "sweep.glsl"
#include "combine.glsl"
