#version 450
// Proposes the edits of branches and switches. `cleanup.rs` of the rules says why a phase has no races.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/cleanup_tests.rules.glsl"
#include "list.glsl"

void visit(uint item) { work_examine_test(item); }
