#version 450
// Per listed edge: finds the edge along which it goes past its target.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/thread.rules.glsl"
#include "list.glsl"

void visit(uint e) {
    uint onward = work_paying_way_past(e);
    if (onward != NONE) store_verdicts(load_shape_instructions() + e, onward);
}
