#version 450
// Erases the values that have lost their last use. `cleanup.rs` of the rules says why a phase has no races.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/cleanup_doomed.rules.glsl"
#include "list.glsl"

void visit(uint item) { work_erase(item); }
