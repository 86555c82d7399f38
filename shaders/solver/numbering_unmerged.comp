#version 450
// Numbers the instructions that never merge: calls, writes and terminators.
// variants: wide wide.software

#define number work_number_unmerged

#include "heaps.glsl"
#include "solver/numbering_unmerged.rules.glsl"
#include "schedule.glsl"
#include "list.glsl"
#include "numbering.glsl"
