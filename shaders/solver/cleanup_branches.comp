#version 450
// Makes jumps of branches. `cleanup.rs` of the rules says why a phase has no races.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/cleanup_branches.rules.glsl"
#include "list.glsl"

void visit(uint item) { work_edit_branch(item); }
