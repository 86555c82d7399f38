#version 450
// Links each write to the one before it, and notes the last of each block.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/numbering_writes.rules.glsl"
#include "schedule.glsl"
#include "list.glsl"

void visit(uint n) { work_note_write(n, item_after); }
