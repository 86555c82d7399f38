#version 450
// Per block: starts it as one that never runs, and has the entry evaluated.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/blocks_start.rules.glsl"
#include "watches.glsl"
#include "sweep.glsl"

void visit(uint b) {
    work_start_flow(b);
    store_running(b, uint(b == 0u));
    if (b == 0u && work_needs_constants()) {
        store_waiting(load_blocks_terminator(b), DUE);
        push(EVALUATE, load_blocks_terminator(b));
    }
}
