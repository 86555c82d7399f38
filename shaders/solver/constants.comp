#version 450
// Lowers the constant lattice to its fixed point.
//
// Whoever finds an instruction neither due nor busy evaluates it, so only one invocation does at a time. That one
// writes a constant, and notes the new level in `lowered`; only a later item, after a barrier, publishes
// the level. So whoever sees the level also sees the constant.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/constants.rules.glsl"
#include "watches.glsl"

const uint STRIDE = 4u;
#define ADVANCE_LOOPS (work_transfer_LOOPS + work_transfer_exit_LOOPS + STRIDE)
#include "worklist.glsl"

// Tells whether the instruction `index` dropped, and makes the item that follows from that.
bool evaluate(inout uint kind, inout uint index) {
    uint n = index;
    if (op_is_terminator(load_nodes_op(n))) {
        uint b = load_nodes_block(n), taken = work_transfer_exit(b);
        bool changed = taken != load_flow_taken(b);
        store_flow_taken(b, taken);
        kind = taken == takes_EVERY ? TAKE_ALL : TAKE;
        index = taken == takes_EVERY ? load_blocks_first_edge(b) : taken;
        return changed && load_blocks_edges(b) != 0u;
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
    kind = PUBLISH;
    return true;
}

bool advance(inout uint kind, inout uint index) {
    if (kind == EVALUATE) {
        // From here on, a change to an operand makes the instruction due again.
        uint n = index;
        atomic_swap_waiting(n, BUSY);
        fence();
        bool has_dropped = evaluate(kind, index);
        fence();
        bool defers = has_dropped && kind == PUBLISH && load_lowered(n) == level_Constant;
        if (atomic_and_waiting(n, DUE) != BUSY) push(EVALUATE, n);
        if (defers) push(PUBLISH, n);
        if (defers || !has_dropped) return false;
    }
    if (kind == PUBLISH) {
        atomic_max_cells_level(index, load_lowered(index));
        index = load_watchers(index);
        kind = WALK;
    }
    fence();
    bool takes = kind != WALK;
    uint end = index + 1u, next = NONE, trips = 0u;
    if (kind == TAKE_ALL) {
        Block source = load_blocks(load_edges_from(index));
        end = source.first_edge_ + source.edges_;
    }
    if (index != NONE) do {
        uint woken, later = NONE;
        bool wakes;
        if (takes) {
            uint to = load_edges_to(index);
            woken = load_blocks_terminator(to);
            wakes = atomic_swap_running(to, 1u) == 0u;
            later = load_watchers(watchers_of_block(to));
            index = index + 1u < end ? index + 1u : NONE;
        } else {
            woken = load_watches(2u * index);
            bool is_exit = op_is_terminator(load_nodes_op(woken));
            // Another invocation may be starting the block. If this read comes first, that one sees our level.
            if (is_exit) wakes = atomic_or_running(load_nodes_block(woken), 0u) != 0u;
            else wakes = load_lowered(woken) != level_Bottom;
            index = load_watches(2u * index + 1u);
        }
        if (!wakes || atomic_or_waiting(woken, DUE) != 0u) woken = NONE;
        // The last one that is woken goes on in this invocation.
        if (index == NONE) next = woken;
        else if (woken != NONE) push(EVALUATE, woken);
        if (later != NONE) push(WALK, later);
    } while (++trips < STRIDE && index != NONE);
    if (index != NONE) return true;
    kind = EVALUATE;
    index = next;
    return next != NONE;
}
