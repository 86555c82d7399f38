#version 450
// Per block: packs its edit.
// variants: wide wide.software

#define is_writing (SWEEP_OPTION != 0u)

#include "heaps.glsl"
#include "solver/plan_blocks.rules.glsl"
#include "sweep.glsl"
#include "plan.glsl"

void visit(uint b) {
    BlockEdit edit = work_block_edit(b);
    uint at = reserve(entry_of_block(b), edit.block_ != NONE ? BlockEdit_WORDS : 0u);
    if (is_writing && edit.block_ != NONE) store_BlockEdit(at, edit);
}
