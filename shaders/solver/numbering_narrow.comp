#version 450
// Takes many narrow steps of numbering in one workgroup, with a barrier before each turn. It has every rule, which
// would spill on a GPU; a software device pays more for the dispatches that it spares.
// only variants: wide.software

#include "heaps.glsl"
#include "solver/numbering_narrow.rules.glsl"
#include "schedule.glsl"

layout(local_size_x_id = 0) in;

#define turns argument(1)

void visit(uint index) {
    if (item_facts == NONE) {
        work_enter_block(index, item_after);
        store_facts_from(index, load_flow_fact(index));
        return;
    }
    uint b = load_nodes_block(index);
    if (load_flow_entered(b) == entered_No) return;
    work_number(index, Context(load_facts_from(item_facts), item_after));
    if (load_nodes_op(index) == op_Assume) store_facts_from(load_shape_blocks() + index, load_flow_fact(b));
}

void main() {
    uint start = first_item, turn = 0u;
    do {
        fence();
        barrier();
        uint end = min(schedule_BATCH_LOAD(item_links + start), start + gl_WorkGroupSize.x);
        if (start + gl_LocalInvocationID.x < end) visit_item(start + gl_LocalInvocationID.x);
        start = end;
    } while (++turn < turns);
    if (gl_LocalInvocationID.x == 0u) HEAP_ATOMIC(Add, scratch_heap, CONTROL_BUSY_STEPS, start - first_item);
    report_overrun();
}
