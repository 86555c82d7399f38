#version 450
// Per instruction: packs its fate, its bound and its edited uses. The first also packs the plan's header.
// variants: wide software wide.software

#include "heaps.glsl"
#include "solver/plan_nodes.rules.glsl"
#include "sweep.glsl"
#include "plan.glsl"

void pack_header() {
    uint at = reserve(HEADER, PLAN_LISTS);
    if (!is_writing) return;
    // The entry after the last is the next function's first.
    uint starts[PLAN_LISTS + 1u] = {
        entry_of_node(0u), entry_of_uses(0u), entry_of_block(0u), entry_of_edge(0u),
        entry_of_rows(), entry_of_selects(), entry_of_bound(0u), entry_of_steps(), entry_of_steps() + 1u,
    };
    for (uint list = 0u; list < PLAN_LISTS; list++) {
        plans_BATCH_STORE(at + list, load_plan_offsets(starts[list + 1u]) - load_plan_offsets(starts[list]));
    }
}

void pack_uses(uint n) {
    uint count = load_tally_facts(0u) == 0u ? 0u : work_editable_uses(n), words = 0u;
    for (uint k = 0u; k < count; k++) {
        UseEdit edit = work_use_edit(load_nodes_first(n) + k);
        if (edit.with_ == NONE) continue;
        if (is_writing) store_UseEdit(load_plan_offsets(entry_of_uses(n)) + words, edit);
        words += UseEdit_WORDS;
    }
    if (words != 0u) reserve(entry_of_uses(n), words);
}

void visit(uint n) {
    if (n == 0u) pack_header();
    if (work_is_bounded(n)) {
        uint at = reserve(entry_of_bound(n), Bound_WORDS);
        if (is_writing) store_Bound(at, work_bound(n));
    }
    NodeEdit edit = work_node_edit(n);
    if (edit.fate_ == fate_Keep) {
        pack_uses(n);
        return;
    }
    uint at = reserve(entry_of_node(n), NodeEdit_WORDS);
    if (is_writing) store_NodeEdit(at, edit);
}
