#version 450
// Per member of a shared class: finds the topmost member that dominates it.
//
// Members are sorted by class, then in dominator preorder. Subtrees nest, so among a member and those before it
// in its class, the first whose subtree ends last is its leader. That is a running maximum, which each SPREAD
// pass carries LEADER_FAN times as far. It works in place: whichever of its values a neighbour holds at the
// moment covers at least what the last pass covered, and nothing later than the neighbour.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/leaders.rules.glsl"

layout(local_size_x = SWEEP_LANES) in;
layout(constant_id = 0) const uint PASS = 0u;

#define member_count argument(0)
#define reach argument(1)

uint field(uint position, uint word) {
    return members_BATCH_LOAD(MEMBER_WORDS * sort_values_BATCH_LOAD(position) + word);
}

uint leader_of(uint position) { return position - leader_distances_BATCH_LOAD(position); }

void spread(uint position) {
    uint key = sort_keys_BATCH_LOAD(position), best = leader_of(position), best_end = field(best, MEMBER_END);
    for (uint back = reach; back < reach * LEADER_FAN && back <= position; back += reach) {
        if (sort_keys_BATCH_LOAD(position - back) != key) break;
        uint rival = leader_of(position - back), end = field(rival, MEMBER_END);
        if (end > best_end || (end == best_end && rival < best)) {
            best = rival;
            best_end = end;
        }
    }
    leader_distances_BATCH_STORE(position, position - best);
}

void main() {
    uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    uint position = group * SWEEP_LANES + gl_LocalInvocationID.x;
    if (position >= member_count || is_abandoned) return;
    if (PASS == LEADERS_KEY) {
        // A class is named after a member, whose place in the list is a shorter key.
        enter_function(field(position, MEMBER_FUNCTION));
        sort_keys_BATCH_STORE(position, load_member_offsets(load_values_class(field(position, MEMBER_NODE))));
    }
    if (PASS == LEADERS_SPREAD) spread(position);
    if (PASS == LEADERS_FOLLOW && leader_of(position) != position && field(position, MEMBER_END) != 0u) {
        enter_function(field(position, MEMBER_FUNCTION));
        work_follow(field(position, MEMBER_NODE), field(leader_of(position), MEMBER_NODE));
    }
}
