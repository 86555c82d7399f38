// Backward liveness over rows of bits. `live_in` starts as the uses, and `live_out` as zero.
//
// Bits are only ever added, so any mix of steps ends at the same least fixed point. Sweeps suit wide
// frontiers. The worklist finishes whatever they leave, in linear time however deep the graph is.
#version 450
#include "common.glsl"
#include "graph.glsl"
#include "tiles.glsl"

const uint LINK = 0u;      // per edge: joins its target's list of predecessors
const uint SWEEP = 1u;     // per edge and word
const uint WORKLIST = 2u;  // per component (one tile each) and word; resumes where it stopped
layout(constant_id = 0) const uint STEP = LINK;

// Below the 65,535 iterations after which lavapipe ends all loops.
const uint FUEL = 30000u;

// Nodes and edges in lists are stored plus one, so that zero can end a list.
struct Cursor {
    uint scanned;  // every node is taken once, last first
    uint stack;    // the nodes that have changed since
    uint edge;     // the next predecessor to give `bits` to
    uint bits;
};

layout(binding = 3) buffer Cursors {
    uint unfinished;
    Cursor cursors[];
};
layout(binding = 4) buffer Heads { uint heads[]; };
layout(binding = 5) buffer Links { uvec2 links[]; };  // per edge: its source, and the next in the list
layout(binding = 6) readonly buffer Defs { uint defs[]; };
layout(binding = 7) buffer LiveIn { uint live_in[]; };
layout(binding = 8) buffer LiveOut { uint live_out[]; };
layout(binding = 9) buffer Below { uint below[]; };  // per node and word: NONE unless on the stack
layout(push_constant) uniform Parameters {
    uint tile_count;
    uint row_words;
} pushed;
uint tile_count = opaque(pushed.tile_count);
uint row_words = opaque(pushed.row_words);

void link() {
    if (group_index() >= tile_count) return;
    Tile tile = tiles[group_index()];
    uint edge = tile.first + gl_LocalInvocationID.x;
    if (edge >= tile.end || targets[edge] == NONE) return;
    uint source = source_of(edge, tile.first_node, tile.end_node);
    links[edge] = uvec2(source, atomicExchange(heads[targets[edge]], edge + 1u));
}

// A stale read only delays a bit: the round that adds none has read nothing stale.
void sweep() {
    if (group_index() / row_words >= tile_count) return;
    Tile tile = tiles[group_index() / row_words];
    uint item = group_index() % row_words * GROUP_SIZE + gl_LocalInvocationID.x;
    uint edge = tile.first + item / row_words;
    if (edge >= tile.end || targets[edge] == NONE) return;
    uint at = links[edge].x * row_words + item % row_words;
    uint bits = live_in[targets[edge] * row_words + item % row_words] & ~live_out[at];
    if (bits == 0u) return;
    atomicOr(live_out[at], bits);
    atomicOr(live_in[at], bits & ~defs[at]);
    atomicOr(unfinished, 1u);
}

void worklist() {
    if (item_index() / row_words >= tile_count) return;
    Tile tile = tiles[item_index() / row_words];
    uint word = item_index() % row_words;
    uint nodes = tile.end_node - tile.first_node;
    Cursor c = cursors[item_index()];
    uint fuel = FUEL;
    for (; fuel > 0u && (c.edge != 0u || c.stack != 0u || c.scanned < nodes); fuel--) {
        if (c.edge == 0u) {
            bool pops = c.scanned == nodes;
            uint node = pops ? c.stack - 1u : tile.end_node - ++c.scanned;
            if (pops) {
                c.stack = below[node * row_words + word];
                below[node * row_words + word] = NONE;
            }
            c.bits = live_in[node * row_words + word];
            c.edge = heads[node];
        }
        if (c.edge == 0u) continue;
        uvec2 predecessor = links[c.edge - 1u];
        c.edge = predecessor.y;
        uint at = predecessor.x * row_words + word;
        live_out[at] |= c.bits;
        uint before = live_in[at];
        uint after = before | (c.bits & ~defs[at]);
        live_in[at] = after;
        if (after != before && predecessor.x >= tile.end_node - c.scanned && below[at] == NONE) {
            below[at] = c.stack;
            c.stack = predecessor.x + 1u;
        }
    }
    cursors[item_index()] = c;
    if (fuel == 0u) atomicOr(unfinished, 1u);
}

void main() {
    if (STEP == LINK) link();
    else if (STEP == SWEEP) sweep();
    else worklist();
}
