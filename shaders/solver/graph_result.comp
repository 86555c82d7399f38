#version 450
// Per block: takes over the library's dominator tree, or its closure of the blocks that must stay.
// variants: wide texels wide.texels

#include "heaps.glsl"
#include "solver/graph_result.rules.glsl"
#include "sweep.glsl"

void visit(uint b) {
    if (sweep_option == GRAPH_KEPT) {
        if (graph_roots_LOAD(b) != 0u) store_flow_presence(b, presence_KEPT);
        return;
    }
    uint parent = graph_tree_LOAD(3u * b), order = graph_tree_LOAD(3u * b + 1u);
    uint size = graph_tree_LOAD(3u * b + 2u) - order;
    store_tree(b, Dominance(parent == NONE ? NONE : parent - function_first_block, order, size));
    store_flow_presence(b, order == NONE ? presence_ABSENT : presence_REACHED);
}
