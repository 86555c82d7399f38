#version 450
// Per node: notes its plain bounds and what it accesses, counts the uses in its share of the operands, and lists it
// for the kernels that derive its bounds or may rewrite it.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/combine_start.rules.glsl"
#include "sweep.glsl"

void visit(uint n) {
    if (work_has_derived_bounds(n)) append(DERIVED, n);
    else store_bounds(n, work_plain_bounds(n));
    work_note_access(n);
    uint slot = n;
    if (slot < load_shape_operands()) do {
        work_count_use(slot);
    } while ((slot += load_shape_nodes()) < load_shape_operands());
    if (!work_is_instruction(n)) return;
    uint group = work_may_rewrite(n) ? matcher_group_of(load_nodes_op(n)) : term_NO_RULE;
    bool is_flow = work_may_reshape_flow(n);
    if (is_flow || group != term_NO_RULE) append(is_flow ? RESHAPED_FLOW : group, n);
    if (!is_flow && work_may_reshape_operation(n)) append(RESHAPED_OPERATIONS, n);
}
