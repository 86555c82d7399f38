#version 450
// Per node: starts what is known about it, and copies its share of the operands.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/values.rules.glsl"
#include "sweep.glsl"

void visit(uint n) {
    work_start_value(n);
    uint slot = n;
    if (slot < load_shape_operands()) do {
        store_inputs(slot, load_operands(slot));
    } while ((slot += load_shape_nodes()) < load_shape_operands());
}
