#version 450
// Per candidate: joins the lists of the candidates that it depends on, or is queued if there are none.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/constants_watch.rules.glsl"
#include "watches.glsl"
#include "list.glsl"

void watch(uint list, uint entry, uint watcher) {
    store_watches(2u * entry, watcher);
    store_watches(2u * entry + 1u, atomic_swap_watchers(list, entry));
}

// The entries are three per instruction, and then one per argument of a PHI.
void visit(uint n) {
    Node node = load_nodes(n);
    Block block = load_blocks(node.block_);
    bool is_phi = node.op_ == op_Phi, waits = is_phi || op_is_terminator(node.op_);
    uint entry = 3u * n, count = min(node.count_, 3u);
    if (is_phi) {
        watch(watchers_of_block(node.block_), entry, n);
        count = block.incoming_ <= limit_INCOMING ? block.incoming_ : 0u;
        entry = 3u * load_shape_instructions() + atomic_add_phi_watches(0u, count);
    }
    uint k = 0u;
    if (k < count) do {
        uint operand = is_phi ? work_argument_of(n, k) : work_operand_of(n, k);
        if (load_cells_level(operand) == level_Top) {
            watch(operand, entry + k, n);
            waits = true;
        }
    } while (++k < count);
    if (!waits) push(EVALUATE, n);
}
