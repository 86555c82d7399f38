#version 450
// Numbers a wavefront of blocks. One invocation walks a block, an instruction per step, then releases the
// targets of its forward edges. The last edge to release a block starts it.
//
// A function whose bucket refused a key is numbered a second time, with each block waiting for the one before.
// variants: wide software wide.software

#include "heaps.glsl"
#include "solver/numbering.rules.glsl"

const uint ENTER = 0u;    // a block
const uint NUMBER = 1u;   // an instruction
const uint RELEASE = 2u;  // a block's edges, from this one on

const uint RELEASE_STRIDE = 4u;
#define ADVANCE_LOOPS (work_enter_block_LOOPS + work_number_LOOPS + RELEASE_STRIDE)
#include "worklist.glsl"

// Goes on with the first block that becomes ready, and queues the others.
bool release(uint b, inout uint kind, inout uint index) {
    uint end = load_blocks_first_edge(b) + load_blocks_edges(b), ready = NONE;
    // What this block wrote is visible before it lets go, and what the others wrote after they have.
    fence();
    uint stop = min(end, index + RELEASE_STRIDE);
    if (index < stop) do {
        uint to = load_edges_to(index);
        if (to > b && atomic_add_awaited(to, uint_MAX) == 1u) {
            if (ready == NONE && stop == end) ready = to;
            else push(ENTER, to);
        }
    } while (++index < stop);
    fence();
    if (index < end) return true;
    kind = ENTER;
    index = ready;
    return ready != NONE;
}

bool advance(inout uint kind, inout uint index) {
    uint b = kind == ENTER ? index : kind == NUMBER ? load_nodes_block(index) : load_edges_from(index);
    if (kind == ENTER && work_enter_block(b)) {
        kind = NUMBER;
        index = load_blocks_first(b);
    }
    if (kind == NUMBER) {
        work_number(index);
        if (index++ != load_blocks_terminator(b)) return true;
    }
    if (kind != RELEASE) {
        kind = RELEASE;
        index = load_blocks_first_edge(b);
    }
    if (load_tally_narrowed(0u) != 0u) control_STORE(CONTROL_NARROWED, 1u);
    if (stage_option != 0u && load_refused(0u) != 0u) {
        kind = ENTER;
        index = b + 1u;
        return index < load_shape_blocks();
    }
    if (load_tally_overflowed(0u) != 0u) {
        store_refused(0u, 1u);
        control_STORE(CONTROL_REFUSED, 1u);
    }
    return release(b, kind, index);
}
