// Visits each node, instruction, block, edge or share of a batch, one per invocation.
//
// The host lists tiles of consecutive items of one function, so that no invocation has to search.

layout(local_size_x = SWEEP_LANES) in;

#define tile_list argument(0)
#define tile_count argument(1)
layout(constant_id = 0) const uint SWEEP_OPTION = 0u;

void visit(uint item);

void main() {
    uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    uint invocation = group * SWEEP_LANES + gl_LocalInvocationID.x;
    uint tile = invocation / TILE_ITEMS, lane = invocation % TILE_ITEMS;
    if (tile < (is_abandoned ? 0u : tile_count)) {
        uint owner_and_last = HEAP_LOAD(input_heap, tile_list + 2u * tile);
        if (lane <= owner_and_last % TILE_ITEMS) {
            enter_function(owner_and_last / TILE_ITEMS);
            visit(HEAP_LOAD(input_heap, tile_list + 2u * tile + 1u) + lane);
        }
    }
    report_overrun();
}
