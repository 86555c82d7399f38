#version 450
// Per instruction: notes the sizes of its records, and lists it if it has any.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/plan_sizes.rules.glsl"
#include "sweep.glsl"
#include "plan.glsl"

void visit(uint n) {
    uint node_words = work_is_erased(n) ? NodeEdit_WORDS : 0u, bound_words = work_is_bounded(n) ? Bound_WORDS : 0u;
    uint count = work_editable_uses(n), use_words = 0u, k = 0u;
    if (k < count) do {
        if (work_use_edit(load_nodes_first(n) + k).with_ != NONE) use_words += UseEdit_WORDS;
    } while (++k < count);
    store_plan_offsets(entry_of_node(n), node_words);
    store_plan_offsets(entry_of_bound(n), bound_words);
    if (use_words != 0u) store_plan_offsets(entry_of_uses(n), use_words);
    if (node_words + bound_words + use_words != 0u) append(EDITED, n);
}
