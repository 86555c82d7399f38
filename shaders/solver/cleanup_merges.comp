#version 450
// Merges blocks. `cleanup.rs` of the rules says why a phase has no races.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/cleanup_merges.rules.glsl"
#include "list.glsl"

void visit(uint item) { work_merge(item); }
