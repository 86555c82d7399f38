#version 450
// Per instruction: finds the rule that applies, among those of one group.
// variants: wide software wide.software

#define GROUP 5u
#define match work_match_selection

#include "heaps.glsl"
#include "solver/combine_selection.rules.glsl"
#include "sweep.glsl"
#include "combine.glsl"
