// The general solver for dominators. It starts from the spanning forest that reachability left.
//
// Each round numbers the current tree, by ranking its Euler tour, and then lifts every node to its
// nearest ancestor that is above all its predecessors too. A node's dominators always remain among
// its ancestors, and once nothing is lifted every ancestor is a dominator.
#version 450
#include "common.glsl"
#include "dominance.glsl"
#include "graph.glsl"
#include "tiles.glsl"

const uint LINK = 0u;    // per node: joins its parent's list of children
const uint TOUR = 1u;    // per node: where the tour goes on entering it, and on leaving it
const uint RANK = 2u;    // per node: pointer jumping along the tour
const uint NUMBER = 3u;  // per node
const uint WIDEN = 4u;   // per edge: the interval that the target's predecessors span
const uint LIFT = 5u;    // per node
layout(constant_id = 0) const uint STEP = LINK;

const uint REACHED = 0xfffffffeu;
const uint HOPS = 15u;

struct Node {
    uint parent;
    uint top;
    uint sibling;
};

layout(binding = 3) buffer Unfinished { uint unfinished; };
layout(binding = 4) readonly buffer Sources { uint sources[]; };
layout(binding = 5) buffer Forest { Node forest[]; };
layout(binding = 6) buffer Tree { Dominance tree[]; };
// LINK and TOUR: per node its first child, then per component's first node that of the virtual root.
// Later: a binary heap whose leaves, in preorder, are the subtrees' ends, with maxima above them.
layout(binding = 7) buffer Heap { uint heap[]; };
// Per node, for entering and for leaving: a later stop, and the nodes entered from here up to it.
layout(binding = 8) readonly buffer Tour { uvec2 tour[]; };
// The same after this step. From NUMBER on: per node the interval, and per preorder number the node.
layout(binding = 9) buffer Next { uvec2 next[]; };
layout(push_constant) uniform Parameters {
    uint tile_count;
    uint leaves;  // at least the number of nodes; from NUMBER on, a power of two
} pushed;
uint tile_count = opaque(pushed.tile_count);
uint leaves = opaque(pushed.leaves);

uvec2 jump(uvec2 stop) {
    for (uint hop = 0u; hop < HOPS && stop.x != NONE; hop++) stop = tour[stop.x] + uvec2(0u, stop.y);
    return stop;
}

// The deepest node whose subtree holds both preorder numbers, or NONE.
uint common_ancestor(uint low, uint high) {
    uint at = leaves + low;
    while (heap[at] <= high) {
        at = (at >> findLSB(at)) - 1u;
        if (at == 0u) return NONE;
    }
    while (at < leaves) at = 2u * at + uint(heap[2u * at + 1u] > high);
    return next[2u * (at - leaves) + 1u].x;
}

void main() {
    if (group_index() >= tile_count) return;
    Tile tile = tiles[group_index()];
    uint item = tile.first + gl_LocalInvocationID.x;
    if (item >= tile.end) return;

    if (STEP == LINK) {
        uint parent = forest[item].parent;
        forest[item].sibling = atomicExchange(heap[parent != NONE ? parent : leaves + tile.first_node], item);
    } else if (STEP == TOUR) {
        Node node = forest[item];
        uint child = heap[item];
        uint upwards = node.parent == NONE ? NONE : 2u * node.parent + 1u;
        next[2u * item] = uvec2(child != NONE ? 2u * child : 2u * item + 1u, 1u);
        next[2u * item + 1u] = uvec2(node.sibling != NONE ? 2u * node.sibling : upwards, 0u);
    } else if (STEP == RANK) {
        next[2u * item] = jump(tour[2u * item]);
        next[2u * item + 1u] = jump(tour[2u * item + 1u]);
    } else if (STEP == NUMBER) {
        if (forest[item].top != REACHED) return;
        uint preorder = tile.end_node - tour[2u * item].y;
        uint end = tile.end_node - tour[2u * item + 1u].y;
        tree[item] = Dominance(forest[item].parent, preorder, end);
        next[2u * item] = uvec2(preorder);
        next[2u * preorder + 1u].x = item;
        // Whoever wrote a larger end here carries it further up.
        for (uint at = leaves + preorder; at != 0u && atomicMax(heap[at], end) < end; at /= 2u) {}
    } else if (STEP == WIDEN) {
        uint target = targets[item];
        uint preorder = tree[sources[item]].preorder;
        if (target == NONE || preorder == NONE) return;
        atomicMin(next[2u * target].x, preorder);
        atomicMax(next[2u * target].y, preorder);
    } else {
        uint parent = forest[item].parent;
        if (parent == NONE) return;
        uvec2 interval = next[2u * item];
        if (tree[parent].preorder <= interval.x && interval.y < tree[parent].end) return;
        forest[item].parent = common_ancestor(min(interval.x, tree[parent].preorder), interval.y);
        atomicOr(unfinished, 1u);
    }
}
