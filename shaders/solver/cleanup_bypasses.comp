#version 450
// Moves edges past empty blocks. `cleanup.rs` of the rules says why a phase has no races.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/cleanup_bypasses.rules.glsl"
#include "list.glsl"

void visit(uint item) { work_bypass(item); }
