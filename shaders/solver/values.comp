#version 450
// Per node: starts what is known about it, and copies its share of the operands.
// variants: wide software wide.software

#include "heaps.glsl"
#include "solver/values.rules.glsl"
#include "sweep.glsl"

void visit(uint n) {
    work_start_value(n);
    for (uint slot = n; slot < load_shape_operands(); slot += load_shape_nodes()) {
        store_inputs(slot, load_operands(slot));
    }
}
