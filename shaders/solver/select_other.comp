#version 450
// Per instruction of one group: finds the machine's pattern that applies.
// variants: wide wide.software

#define match work_select_other

#include "heaps.glsl"
#include "solver/select_other.rules.glsl"
#include "list.glsl"
#include "combine.glsl"
