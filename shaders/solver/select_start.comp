#version 450
// Per node: counts the uses in its share of the operands, and lists it for the kernel that has its patterns.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/select_start.rules.glsl"
#include "sweep.glsl"

void visit(uint n) {
    uint slot = n;
    if (slot < load_shape_operands()) do {
        work_count_use(slot);
    } while ((slot += load_shape_nodes()) < load_shape_operands());
    uint group = selector_group_of(load_nodes_op(n));
    if (group != term_NO_RULE) append(group, n);
}
