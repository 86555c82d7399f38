#version 450
// Per instruction of one group: finds the machine's pattern that applies.
// variants: wide wide.software

#define match work_select_bitwise

#include "heaps.glsl"
#include "solver/select_bitwise.rules.glsl"
#include "list.glsl"
#include "combine.glsl"
