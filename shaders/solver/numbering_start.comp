#version 450
// Per block: counts the blocks that it must wait for, and queues it if there are none.
// variants: wide software wide.software

#include "heaps.glsl"
#include "solver/numbering_start.rules.glsl"
#include "sweep.glsl"

// Incoming edges are listed by source, so the forward ones come first.
uint forward_edges(uint b) {
    Block block = load_blocks(b);
    uint low = 0u, high = block.incoming_;
    while (low < high) {
        uint middle = (low + high) / 2u;
        if (load_edges_from(load_incoming(block.first_incoming_ + middle)) < b) low = middle + 1u;
        else high = middle;
    }
    return low;
}

void visit(uint b) {
    store_flow_chosen(b, takes_NOTHING);
    store_flow_entered(b, entered_No);
    bool in_order = sweep_option != 0u && load_refused(0u) != 0u;
    uint awaited = in_order ? min(b, 1u) : forward_edges(b);
    store_awaited(b, awaited);
    if (awaited == 0u && work_needs_numbering()) push(0u, b);
}
