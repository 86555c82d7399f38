// The general solver for reachability. It also leaves a spanning forest of what was reached.
//
// Every node belongs to a tree of real edges. In each round a node moves, with all below it, to a
// predecessor whose tree ranks better, and pointer jumping then tells each node its tree. The roots'
// trees rank best. A chain of any depth is crossed in a few rounds, since all its links move at once.
#version 450
#include "common.glsl"
#include "graph.glsl"
#include "tiles.glsl"

const uint FIND_SOURCES = 0u;  // per edge
const uint OFFER = 1u;         // per edge
const uint ADOPT = 2u;         // per node
const uint JUMP = 3u;          // per node
const uint FINISH = 4u;        // per node
layout(constant_id = 0) const uint STEP = FIND_SOURCES;

// The top of the trees that hang from a root.
const uint REACHED = 0xfffffffeu;
// Makes an offer lose against any from a reached node.
const uint UNREACHED_OFFER = 0x80000000u;
const uint HOPS = 15u;
const uint ORDERED_ROUNDS = 8u;

struct Node {
    uint parent;
    uint top;
    uint offer;
};

layout(binding = 3) buffer Unfinished { uint unfinished; };
layout(binding = 4) buffer Sources { uint sources[]; };
layout(binding = 5) buffer Forest { Node forest[]; };  // starts as NONE throughout
layout(binding = 6) readonly buffer Roots { uint roots[]; };
layout(binding = 7) writeonly buffer Reached { uint reached[]; };
layout(push_constant) uniform Parameters {
    uint tile_count;
    uint round_number;
} pushed;
uint tile_count = opaque(pushed.tile_count);
uint round_number = opaque(pushed.round_number);

// Node order suits graphs in reverse postorder, and a shuffle suits the others. It changes only once:
// while it stands no node's rank worsens, so unreached trees cannot take nodes from each other forever.
uint rank(uint top) {
    uint mixed = top * 0x9e3779b1u;
    mixed = (mixed ^ mixed >> 15) * 0x85ebca6bu;
    return top == REACHED ? 0u : 1u + (round_number < ORDERED_ROUNDS ? top : mixed >> 1);
}

void main() {
    if (group_index() >= tile_count) return;
    Tile tile = tiles[group_index()];
    uint item = tile.first + gl_LocalInvocationID.x;
    if (item >= tile.end) return;

    if (STEP == FIND_SOURCES) {
        sources[item] = source_of(item, tile.first_node, tile.end_node);
    } else if (STEP == OFFER) {
        uint source = sources[item];
        uint target = targets[item];
        if (target == NONE) return;
        uint top = forest[source].top;
        // Ranks only fall towards a new parent, so no cycle can form.
        if (rank(top) >= rank(forest[target].top)) return;
        atomicMin(forest[target].offer, top == REACHED ? source : source | UNREACHED_OFFER);
        if (top == REACHED) atomicOr(unfinished, 1u);
    } else if (STEP == ADOPT) {
        uint offer = forest[item].offer;
        uint parent = offer == NONE ? forest[item].parent : offer & ~UNREACHED_OFFER;
        forest[item] = Node(parent, parent != NONE ? parent : roots[item] != 0u ? REACHED : item, NONE);
    } else if (STEP == JUMP) {
        // Others jump meanwhile. Old or new, the word read is an ancestor at least as far up.
        uint top = forest[item].top;
        for (uint hop = 0u; hop < HOPS && top != REACHED; hop++) top = forest[top].top;
        forest[item].top = top;
    } else {
        bool is_reached = forest[item].top == REACHED;
        reached[item] = uint(is_reached);
        if (!is_reached) forest[item].parent = NONE;
    }
}
