#version 450
// Per listed instruction: packs its fate, its bound and its edited uses.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/plan_nodes.rules.glsl"
#include "list.glsl"
#include "plan.glsl"

void visit(uint n) {
    if (work_is_bounded(n)) store_Bound(load_plan_offsets(entry_of_bound(n)), work_bound(n));
    if (work_is_erased(n)) store_NodeEdit(load_plan_offsets(entry_of_node(n)), work_node_edit(n));
    uint count = work_editable_uses(n), at = load_plan_offsets(entry_of_uses(n)), k = 0u;
    if (k < count) do {
        UseEdit edit = work_use_edit(load_nodes_first(n) + k);
        if (edit.with_ != NONE) {
            store_UseEdit(at, edit);
            at += UseEdit_WORDS;
        }
    } while (++k < count);
}
