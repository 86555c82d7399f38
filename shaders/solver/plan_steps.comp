#version 450
// Per share of a function: packs its part of the new rows, selects and steps. The first also packs the header.
// variants: wide wide.software

#define is_writing (SWEEP_OPTION != 0u)

#include "heaps.glsl"
#include "solver/plan_steps.rules.glsl"
#include "sweep.glsl"
#include "plan.glsl"

void pack_header() {
    uint at = reserve(HEADER, PLAN_LISTS);
    if (!is_writing) return;
    // The entry after the last is the next function's first.
    uint starts[PLAN_LISTS + 1u] = {
        entry_of_node(0u), entry_of_uses(0u), entry_of_block(0u), entry_of_edge(0u), entry_of_rows(),
        entry_of_selects(), entry_of_bound(0u), entry_of_steps(), entry_of_receipts(), entry_of_receipts() + 1u,
    };
    for (uint list = 0u; list < PLAN_LISTS; list++) {
        record_STORE(at, list, load_plan_offsets(starts[list + 1u]) - load_plan_offsets(starts[list]));
    }
}

void visit(uint share) {
    if (share != 0u && !is_writing) return;
    if (share == 0u) pack_header();
    Tally tally = load_tally(0u);
    uint rows_at = reserve(entry_of_rows(), tally.rows_);
    uint selects_at = reserve(entry_of_selects(), tally.selects_ * Select_WORDS);
    uint steps_at = reserve(entry_of_steps(), tally.steps_ * FlowStep_WORDS);
    uint receipts_at = reserve(entry_of_receipts(), tally.steps_ * Receipt_WORDS);
    if (!is_writing) return;
    uint stride = (load_shape_edges() + load_shape_instructions()) / SHARE_ITEMS + 1u, index = share;
    if (index < tally.rows_) do {
        record_STORE(rows_at, index, work_new_argument(index));
    } while ((index += stride) < tally.rows_);
    index = share;
    if (index < tally.selects_) do {
        store_Select(selects_at + index * Select_WORDS, work_new_select(index));
    } while ((index += stride) < tally.selects_);
    index = share;
    if (index < tally.steps_) do {
        store_FlowStep(steps_at + index * FlowStep_WORDS, load_steps(index));
        store_Receipt(receipts_at + index * Receipt_WORDS, load_receipts(index));
    } while ((index += stride) < tally.steps_);
}
