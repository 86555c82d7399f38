#version 450
// Lowers the constant lattice to its fixed point.
//
// An instruction waits in the queue at most once, so only one invocation evaluates it at a time. That one
// writes a constant, and notes the new level in `lowered`; only a later item, after a barrier, publishes
// the level. So whoever sees the level also sees the constant.
// variants: wide software wide.software

#include "heaps.glsl"
#include "solver/constants.rules.glsl"
#include "watches.glsl"

const uint WALK_STRIDE = 4u;
#define ADVANCE_LOOPS (work_transfer_LOOPS + work_transfer_exit_LOOPS + 1u + WALK_STRIDE)
#include "worklist.glsl"

// Tells whether instruction `n` dropped.
bool evaluate(uint n) {
    // From here on, a change to an operand queues the instruction again.
    atomic_swap_waiting(n, 0u);
    fence();
    if (op_is_terminator(load_nodes_op(n))) {
        uint b = load_nodes_block(n), taken = work_transfer_exit(b);
        bool changed = taken != load_flow_taken(b);
        store_flow_taken(b, taken);
        return changed;
    }
    Cell old = load_cells(n);
    old.level_ = load_lowered(n);
    Cell cell = constants_meet(old, work_transfer(n));
    if (cell.level_ == old.level_) return false;
    if (cell.level_ == level_Constant) {
        store_cells_round(n, cell.round_);
        store_cells_bits(n, cell.bits_);
    }
    store_lowered(n, cell.level_);
    return true;
}

void wake(uint watcher) {
    uint index = watcher & ~WATCHES_EDGE;
    bool is_edge = index != watcher, wakes;
    if (is_edge) {
        uint to = load_edges_to(index);
        wakes = work_is_taken(index) && atomic_swap_running(to, 1u) == 0u;
        index = to;
    } else {
        wakes = load_running(load_nodes_block(index)) != 0u && load_lowered(index) != level_Bottom
            && atomic_swap_waiting(index, 1u) == 0u;
    }
    if (wakes) push(is_edge ? ENTER : EVALUATE, index);
}

bool advance(inout uint kind, inout uint index) {
    if (kind == EVALUATE) {
        if (!evaluate(index)) return false;
        if (load_lowered(index) == level_Constant) {
            push(PUBLISH, index);
            return false;
        }
        kind = PUBLISH;
    }
    if (kind == PUBLISH) atomic_max_cells_level(index, load_lowered(index));
    if (kind != WALK) index = load_watchers(kind == ENTER ? watchers_of_block(index) : index);
    kind = WALK;
    fence();
    uint walked = 0u;
    if (index != NONE) do {
        wake(load_watches(2u * index));
        index = load_watches(2u * index + 1u);
    } while (++walked < WALK_STRIDE && index != NONE);
    return index != NONE;
}
