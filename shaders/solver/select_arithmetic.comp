#version 450
// Per instruction of one group: finds the machine's pattern that applies.
// variants: wide wide.software

#define match work_select_arithmetic

#include "heaps.glsl"
#include "solver/select_arithmetic.rules.glsl"
#include "list.glsl"
#include "combine.glsl"
