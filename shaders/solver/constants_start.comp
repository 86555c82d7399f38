#version 450
// Per node: starts the lattice and the blocks, and builds the lists of watchers.
// variants: wide software wide.software

#include "heaps.glsl"
#include "solver/constants_start.rules.glsl"
#include "watches.glsl"
#include "sweep.glsl"

void watch(uint list, uint entry, uint watcher) {
    store_watches(2u * entry, watcher);
    store_watches(2u * entry + 1u, atomic_swap_watchers(list, entry));
}

// The entries are four per instruction, one per edge, and then two per argument of a PHI.
void watch_inputs(uint n, Node node) {
    Block block = load_blocks(node.block_);
    uint entry = 4u * n, count = min(node.count_, 3u);
    watch(watchers_of_block(node.block_), entry++, n);
    if (node.op_ == op_Phi) {
        count = block.incoming_ <= limit_INCOMING ? block.incoming_ : 0u;
        entry = 4u * load_shape_instructions() + load_shape_edges() + atomic_add_phi_watches(0u, 2u * count);
    }
    for (uint k = 0u; k < count; k++) {
        uint slot = node.first_ + k;
        if (node.op_ == op_Phi) {
            // A PHI also changes when a predecessor takes another edge.
            Edge edge = load_edges(load_incoming(block.first_incoming_ + k));
            slot = edge.row_ + n - block.first_;
            watch(load_blocks_terminator(edge.from_), entry++, n);
        }
        uint operand = load_operands(slot);
        if (operand < load_shape_instructions() && work_may_fold(operand)) watch(operand, entry++, n);
    }
}

void visit(uint n) {
    if (n < load_shape_blocks()) work_start_flow(n);
    if (!work_needs_constants()) return;
    work_start_cell(n);
    if (n == 0u) {
        store_running(0u, 1u);
        push(ENTER, 0u);
    }
    for (uint e = n; e < load_shape_edges(); e += load_shape_nodes()) {
        watch(load_blocks_terminator(load_edges_from(e)), 4u * load_shape_instructions() + e, WATCHES_EDGE | e);
    }
    Node node = load_nodes(n);
    if (op_is_terminator(node.op_) || load_cells_level(n) == level_Top) watch_inputs(n, node);
}
