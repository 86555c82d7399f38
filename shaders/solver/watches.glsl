// The lists that say what to look at again when something drops in the constant lattice.
//
// `watchers` has the head of a list for each instruction, then for each block. An entry of `watches` is an
// instruction to evaluate or, with WATCHES_EDGE set, an edge that may now be taken; and the next entry.

const uint WATCHES_EDGE = 1u << 31;

// The kinds of items.
const uint EVALUATE = 0u;  // an instruction
const uint PUBLISH = 1u;   // the level that an instruction dropped to, then walk its list
const uint WALK = 2u;      // a list, from this entry on
const uint ENTER = 3u;     // a block that has begun to run: walk its list

uint watchers_of_block(uint b) { return load_shape_instructions() + b; }
