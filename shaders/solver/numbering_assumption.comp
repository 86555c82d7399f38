#version 450
// Numbers assumptions, and notes the facts that hold after each.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/numbering_assumption.rules.glsl"
#include "schedule.glsl"
#include "list.glsl"

void number(uint n, Context context) {
    work_number_assumption(n);
    store_facts_from(load_shape_blocks() + n, load_flow_fact(load_nodes_block(n)));
}

#include "numbering.glsl"
