#version 450
// Enters blocks, and notes the facts that hold at their starts.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/numbering_entry.rules.glsl"
#include "schedule.glsl"
#include "list.glsl"

void visit(uint b) {
    work_enter_block(b, item_after);
    store_facts_from(b, load_flow_fact(b));
}
