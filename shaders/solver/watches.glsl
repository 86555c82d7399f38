// The lists that say what to look at again when something drops in the constant lattice.
//
// `watchers` has the head of a list for each instruction, then for each block, whose PHIs wait there for its edges.
// An entry of `watches` is an instruction to evaluate, and the next entry.

// The kinds of items.
const uint EVALUATE = 0u;  // an instruction
const uint PUBLISH = 1u;   // the level that an instruction dropped to, then walk its list
const uint WALK = 2u;      // a list, from this entry on
const uint TAKE = 3u;      // an edge
const uint TAKE_ALL = 4u;  // an edge, and the later ones of its source

// The bits of `waiting`: it is to be evaluated, and it is being evaluated.
const uint DUE = 1u, BUSY = 2u;

// The list of the instructions that may be constants, and of the tests of such.
const uint CANDIDATES = 0u;

uint watchers_of_block(uint b) { return load_shape_instructions() + b; }
