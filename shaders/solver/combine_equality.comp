#version 450
// Per instruction of one group: finds the rule that applies.
// variants: wide wide.software

#define match work_match_equality

#include "heaps.glsl"
#include "solver/combine_equality.rules.glsl"
#include "list.glsl"
#include "combine.glsl"
