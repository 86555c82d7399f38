#version 450
// Per PHI, switch or invoke: finds the form that applies.
// variants: wide wide.software

#define match work_form_of_flow

#include "heaps.glsl"
#include "solver/reshape_flow.rules.glsl"
#include "list.glsl"
#include "combine.glsl"
