#version 450
// Per edge: lists it for the library's graph kernels, switched off unless it counts.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/graph_edges.rules.glsl"
#include "sweep.glsl"

void visit(uint e) {
    uint to = load_edges_to(e);
    bool counts = SWEEP_OPTION == GRAPH_KEPT ? load_flow_presence(to) != presence_Reached : work_is_taken(e);
    store_graph_targets(e, counts ? function_first_block + to : NONE);
}
