// Exclusive prefix sums by reduce-then-scan, so that no workgroup ever waits for another.
// variants: subgroup subgroup.texels subgroup.ragged
#version 450
#ifdef RAGGED
// For tests: no subgroup size divides this.
#define GROUP_SIZE 101u
#endif
#ifdef SUBGROUP
#extension GL_KHR_shader_subgroup_arithmetic : require
#endif
#include "common.glsl"
#include "words.glsl"

const uint REDUCE = 0u;  // sums[tile] = the tile's total
const uint SCAN = 1u;    // scans each tile in place, starting from sums[tile]
layout(constant_id = 0) const uint STEP = REDUCE;

const uint RUN = 16u;

WORDS(0, values);
WORDS(1, sums);
layout(push_constant) uniform Parameters { uint count; } pushed;
uint count = opaque(pushed.count);

shared uint partial[GROUP_SIZE];

#ifdef SUBGROUP
shared uint sizes[GROUP_SIZE];

// Vulkan promises neither that subgroups follow the local index nor that they are full. So the lanes are numbered
// by subgroup, and each subgroup counts its own.
uint own_lane() {
    uint lane = subgroupExclusiveAdd(1u), size = subgroupAdd(1u);
    if (lane == 0u) sizes[gl_SubgroupID] = size;
    barrier();
    for (uint earlier = 0u; earlier < gl_SubgroupID; earlier++) lane += sizes[earlier];
    return lane;
}

uint sum_of_earlier_lanes(uint value) {
    barrier();  // the lanes that a loop has parted come together again
    uint sum = subgroupExclusiveAdd(value), total = subgroupAdd(value);
    if (subgroupElect()) partial[gl_SubgroupID] = total;
    barrier();
    for (uint earlier = 0u; earlier < gl_SubgroupID; earlier++) sum += partial[earlier];
    return sum;
}
#else
uint own_lane() { return gl_LocalInvocationID.x; }

uint sum_of_earlier_lanes(uint value) {
    uint sum = value, lane = own_lane();
    for (uint reach = 1u; reach < GROUP_SIZE; reach *= 2u) {
        partial[lane] = sum;
        barrier();  // all have written before any reads
        if (lane >= reach) sum += partial[lane - reach];
        barrier();  // all have read before any overwrites
    }
    return sum - value;
}
#endif

void main() {
    uint tile = group_index();
    if (tile * GROUP_SIZE * RUN >= count) return;
    uint lane = own_lane(), first = (tile * GROUP_SIZE + lane) * RUN;
    uint end = min(first + RUN, count);

    uint total = 0u;
    for (uint item = first; item < end; item++) total += load(values, item);
    uint sum = sum_of_earlier_lanes(total);

    if (STEP == REDUCE) {
        if (lane == GROUP_SIZE - 1u) store(sums, tile, sum + total);
    } else {
        if (count > GROUP_SIZE * RUN) sum += load(sums, tile);
        for (uint item = first; item < end; item++) {
            uint value = load(values, item);
            store(values, item, sum);
            sum += value;
        }
    }
}
