// Packs the plans. A sweep first notes how many words each item adds. Once those sizes are summed, a second
// pass writes each record at its offset.
//
// A plan is the sizes of its nine lists, then the lists. These are a function's entries in `plan_offsets`:

const uint HEADER = 0u;
uint entry_of_node(uint n) { return 1u + n; }
uint entry_of_uses(uint n) { return entry_of_node(load_shape_instructions()) + n; }
uint entry_of_block(uint b) { return entry_of_uses(load_shape_instructions()) + b; }
uint entry_of_edge(uint e) { return entry_of_block(load_shape_blocks()) + e; }
uint entry_of_rows() { return entry_of_edge(load_shape_edges()); }
uint entry_of_selects() { return entry_of_rows() + 1u; }
uint entry_of_bound(uint n) { return entry_of_selects() + 1u + n; }
uint entry_of_steps() { return entry_of_bound(load_shape_instructions()); }
uint entry_of_receipts() { return entry_of_steps() + 1u; }

// The list of the instructions that have records.
const uint EDITED = 0u;

#ifdef is_writing
// Notes that `entry` has so many words. In the second pass, gives their offset instead.
uint reserve(uint entry, uint words) {
    if (is_writing) return load_plan_offsets(entry);
    store_plan_offsets(entry, words);
    return NONE;
}
#endif
