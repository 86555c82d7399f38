// Visits each item of a list, one per invocation.
//
// The list is one that `append` has filled, unless the shader defines `item_count` and `take_item`.

layout(local_size_x_id = 0) in;

#ifndef item_count
#define list_header argument(0)
#define item_count control_LOAD(list_header + LIST_COUNT)

void visit(uint index);

void take_item(uint position) {
    uint word = control_LOAD(list_header + LIST_START) + 2u * position;
    enter_function(HEAP_LOAD(scratch_heap, word));
    visit(HEAP_LOAD(scratch_heap, word + 1u));
}
#endif

void main() {
    uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    uint count = is_abandoned ? 0u : item_count, position = group * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
    if (position == 0u) HEAP_ATOMIC(Add, scratch_heap, CONTROL_BUSY_STEPS, count);
    // Lavapipe runs the spare lanes of a small workgroup too, without their writes: a probe would never end there.
    if (position < count && gl_LocalInvocationID.x < gl_WorkGroupSize.x * OPAQUE_ONE) take_item(position);
    report_overrun();
}
