#version 450
// Per edge: packs its edit.
// variants: wide wide.software

#define is_writing (SWEEP_OPTION != 0u)

#include "heaps.glsl"
#include "solver/plan_edges.rules.glsl"
#include "sweep.glsl"
#include "plan.glsl"

void visit(uint e) {
    EdgeEdit edit = work_edge_edit(e);
    uint at = reserve(entry_of_edge(e), edit.edge_ != NONE ? EdgeEdit_WORDS : 0u);
    if (is_writing && edit.edge_ != NONE) store_EdgeEdit(at, edit);
}
