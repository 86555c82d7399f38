#version 450
// Joins tests, and makes jumps of switches. `cleanup.rs` of the rules says why a phase has no races.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/cleanup_switches.rules.glsl"
#include "list.glsl"

void visit(uint item) { work_edit_switch(item); }
