#version 450
// Per instruction: keeps the lifetime markers of live objects, and starts a chain at each terminator.
// variants: wide software wide.software

#include "heaps.glsl"
#include "solver/chains.rules.glsl"
#include "sweep.glsl"

void visit(uint n) {
    Node node = load_nodes(n);
    if (node.op_ == op_Lifetime && load_flow_presence(node.block_) != presence_Absent) work_follow_object(n);
    if (op_is_terminator(node.op_) && work_wants(stages_CFG)) work_start_chain(node.block_);
}
