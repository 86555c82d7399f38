#version 450
// Per edge: packs its edit, and its share of the new rows, the selects and the steps.
// variants: wide software wide.software

#include "heaps.glsl"
#include "solver/plan_edges.rules.glsl"
#include "sweep.glsl"
#include "plan.glsl"

void visit(uint e) {
    EdgeEdit edit = work_edge_edit(e);
    if (edit.edge_ != NONE) {
        uint at = reserve(entry_of_edge(e), EdgeEdit_WORDS);
        if (is_writing) store_EdgeEdit(at, edit);
    }
    uint rows = load_tally_rows(0u), selects = load_tally_selects(0u), steps = load_tally_steps(0u);
    if (e != 0u && !is_writing) return;
    uint rows_at = reserve(entry_of_rows(), rows), selects_at = reserve(entry_of_selects(), selects * Select_WORDS);
    uint steps_at = reserve(entry_of_steps(), steps * FlowStep_WORDS);
    if (!is_writing) return;
    for (uint index = e; index < rows; index += load_shape_edges()) {
        plans_BATCH_STORE(rows_at + index, work_new_argument(index));
    }
    for (uint index = e; index < selects; index += load_shape_edges()) {
        store_Select(selects_at + index * Select_WORDS, work_new_select(index));
    }
    for (uint index = e; index < steps; index += load_shape_edges()) {
        store_FlowStep(steps_at + index * FlowStep_WORDS, load_steps(index));
    }
}
