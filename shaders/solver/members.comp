#version 450
// Per instruction: flags the members of shared classes and, once the flags are summed, lists them.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/members.rules.glsl"
#include "sweep.glsl"

void visit(uint n) {
    if (SWEEP_OPTION == 0u) {
        store_member_offsets(n, uint(work_is_shared(n)));
        return;
    }
    uint b = load_nodes_block(n), presence = load_flow_presence(b);
    if (presence == presence_Kept) work_withdraw(n);
    if (work_is_shared(n)) {
        // One whose block does not run gets an empty subtree, so it leads nothing. `leaders` has it follow nothing.
        bool runs = presence == presence_Reached;
        uint member = load_member_offsets(n), order = runs ? load_tree_order(b) - function_first_block : 0u;
        members_BATCH_STORE(MEMBER_WORDS * member + MEMBER_FUNCTION, function_number);
        members_BATCH_STORE(MEMBER_WORDS * member + MEMBER_NODE, n);
        members_BATCH_STORE(MEMBER_WORDS * member + MEMBER_END, runs ? order + load_tree_size(b) : 0u);
        sort_keys_BATCH_STORE(member, order);
        sort_values_BATCH_STORE(member, member);
    }
}
