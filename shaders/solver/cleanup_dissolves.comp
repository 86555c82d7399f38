#version 450
// Dissolves PHIs. `cleanup.rs` of the rules says why a phase has no races.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/cleanup_dissolves.rules.glsl"
#include "list.glsl"

void visit(uint item) { work_dissolve(item); }
