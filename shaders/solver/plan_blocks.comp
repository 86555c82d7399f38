#version 450
// Per block: packs its edit.
// variants: wide software wide.software

#include "heaps.glsl"
#include "solver/plan_blocks.rules.glsl"
#include "sweep.glsl"
#include "plan.glsl"

void visit(uint b) {
    BlockEdit edit = work_block_edit(b);
    if (edit.block_ == NONE) return;
    uint at = reserve(entry_of_block(b), BlockEdit_WORDS);
    if (is_writing) store_BlockEdit(at, edit);
}
