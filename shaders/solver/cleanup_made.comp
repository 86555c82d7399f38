#version 450
// Queues what the edits of a round have made possible. `cleanup.rs` of the rules says why a phase has no races.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/cleanup_made.rules.glsl"
#include "list.glsl"

void visit(uint item) { work_review(item); }
