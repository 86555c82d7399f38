#version 450
// Per block: settles which edges it takes, and lists it for the library's graph kernels.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/graph_nodes.rules.glsl"
#include "sweep.glsl"

void visit(uint b) {
    if (SWEEP_OPTION == GRAPH_FOLDED) work_choose_edges(b);
    if (SWEEP_OPTION == GRAPH_NUMBERED) work_adopt_choice(b);
    bool is_root = b == 0u;
    if (SWEEP_OPTION == GRAPH_KEPT) is_root = load_flow_presence(b) != presence_Reached && work_must_stay(b);
    store_graph_roots(b, uint(is_root));
    Block block = load_blocks(b);
    store_graph_first_edge(b + 1u, function_first_edge + block.first_edge_ + block.edges_);
    if (function_first_block + b == 0u) store_graph_first_edge(0u, 0u);
}
