#version 450
// Per instruction: queues the roots of liveness.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/liveness_start.rules.glsl"
#include "sweep.glsl"

void visit(uint n) {
    if (load_flow_presence(load_nodes_block(n)) != presence_Absent && work_start_liveness(n)) push(0u, n);
}
