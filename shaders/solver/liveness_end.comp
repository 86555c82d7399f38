#version 450
// Per instruction: keeps the lifetime markers of live objects, and weighs what is live.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/liveness_end.rules.glsl"
#include "sweep.glsl"

void visit(uint n) {
    Node node = load_nodes(n);
    if (node.op_ == op_Lifetime && load_flow_presence(node.block_) != presence_Absent) work_follow_object(n);
    if (work_needs_cleanup()) work_weigh(n);
}
