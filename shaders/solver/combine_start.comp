#version 450
// Per node: finds its bounds, notes what it accesses, and counts the uses in its share of the operands.
// variants: wide software wide.software

#include "heaps.glsl"
#include "solver/combine_start.rules.glsl"
#include "sweep.glsl"

void visit(uint n) {
    work_note_bounds(n);
    work_note_access(n);
    for (uint slot = n; slot < load_shape_operands(); slot += load_shape_nodes()) work_count_use(slot);
}
