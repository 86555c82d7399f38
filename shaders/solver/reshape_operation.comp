#version 450
// Per test for null or operation on a PHI: finds the form that applies.
// variants: wide wide.software

#define match work_form_of_operation

#include "heaps.glsl"
#include "solver/reshape_operation.rules.glsl"
#include "list.glsl"
#include "combine.glsl"
