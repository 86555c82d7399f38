#version 450
// Per instruction: flags the members of shared classes and, once the flags are summed, lists them.
// variants: wide software wide.software

#include "heaps.glsl"
#include "solver/members.rules.glsl"
#include "sweep.glsl"

void visit(uint n) {
    uint b = load_nodes_block(n), presence = load_flow_presence(b);
    bool is_member = presence == presence_Reached && work_is_shared(n);
    if (sweep_option == 0u) {
        if (presence == presence_Kept) work_withdraw(n);
        store_member_offsets(n, uint(is_member));
    } else if (is_member) {
        uint member = load_member_offsets(n), order = load_tree_order(b);
        members_BATCH_STORE(MEMBER_WORDS * member + MEMBER_FUNCTION, function_number);
        members_BATCH_STORE(MEMBER_WORDS * member + MEMBER_NODE, n);
        members_BATCH_STORE(MEMBER_WORDS * member + MEMBER_CLASS, function_first_instruction + load_values_class(n));
        members_BATCH_STORE(MEMBER_WORDS * member + MEMBER_END, order + load_tree_size(b));
        sort_keys_BATCH_STORE(member, order);
        sort_values_BATCH_STORE(member, member);
    }
}
