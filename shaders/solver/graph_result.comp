#version 450
// Per block: takes over the library's dominator tree, or its closure of the blocks that must stay.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/graph_result.rules.glsl"
#include "sweep.glsl"

void visit(uint b) {
    if (SWEEP_OPTION == GRAPH_KEPT) {
        if (load_graph_roots(b) != 0u) store_flow_presence(b, presence_Kept);
        return;
    }
    if (SWEEP_OPTION == GRAPH_NUMBERED && load_tally_narrowed(0u) == 0u) return;
    uint parent = load_graph_tree(3u * b), order = load_graph_tree(3u * b + 1u);
    uint size = load_graph_tree(3u * b + 2u) - order;
    store_tree(b, Dominance(parent == NONE ? NONE : parent - function_first_block, order, size));
    store_flow_presence(b, order == NONE ? presence_Absent : presence_Reached);
}
