#version 450
// Per instruction: lists it if it is a write, or a load that an earlier access may supply.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/accesses_start.rules.glsl"
#include "sweep.glsl"

void visit(uint n) {
    bool writes = load_nodes_op(n) != op_Load;
    if (work_is_free_access(n) && (writes || work_may_have_witness(n))) append(writes ? WRITES : SUPPLIED, n);
}
