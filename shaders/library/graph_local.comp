// Reachability and dominators of whole components, one to an invocation.
//
// Dominators are found by Semi-NCA, with path splitting and skew-binary jump pointers, so every
// phase is near-linear. Each phase is one flat loop that stops when its fuel is spent; the cursor
// is then saved and the next dispatch resumes. No two invocations touch the same word.
#version 450
#define GROUP_SIZE 32u
#include "common.glsl"
#include "dominance.glsl"
#include "graph.glsl"

layout(constant_id = 0) const bool DOMINATORS = false;

// Five phases of this stay below the 65,535 iterations after which lavapipe ends all loops.
const uint FUEL = 12000u;

const uint START = 0u, SEARCH = 1u, SEMIDOMINATE = 2u, DOMINATE = 3u, MEASURE = 4u, NUMBER = 5u, DONE = 6u;

// Nodes are known by depth-first number, from the component's first node plus one.
// Number 0 is a virtual node with an edge to each root; its slot is never written.
struct Cursor {
    uint first_node;
    uint end_node;
    uint phase;
    uint last;    // the highest number given out
    uint at;      // the number being worked on
    uint edge;
    uint bound;   // SEARCH: where the edges end. Later: the running result for `at`
    uint walker;  // SEMIDOMINATE: a position on the way up the forest
};

struct Slot {
    uint node;
    uint parent;  // in the depth-first tree, and from DOMINATE on in the dominator tree
    uint semi;    // from MEASURE on: the subtree's size
    uint edges;   // the list of edges from higher numbers; from MEASURE on: the preorder number
    uint up;      // SEARCH: the parent's next edge. SEMIDOMINATE: a forest link. DOMINATE: a jump
    uint over;    // the parent's last edge; the least semidominator under the link; the jump's length
};

layout(binding = 2) readonly buffer Roots { uint roots[]; };
layout(binding = 3) buffer Cursors {
    uint unfinished;
    Cursor cursors[];
};
layout(binding = 4) buffer Numbers { uint numbers[]; };  // 0 until visited
layout(binding = 5) buffer Slots { Slot slots[]; };
layout(binding = 6) buffer Links { uvec2 links[]; };     // per edge: its source, and the next in the list
layout(binding = 7) writeonly buffer Tree { Dominance tree[]; };
layout(push_constant) uniform Parameters { uint count; } pushed;
uint count = opaque(pushed.count);

Cursor c;

void search() {
    for (uint fuel = FUEL; fuel > 0u && c.phase == SEARCH; fuel--) {
        if (c.edge < c.bound) {
            uint edge = c.edge++;
            uint node = c.at != 0u ? targets[edge] : roots[edge] != 0u ? edge : NONE;
            uint number = node == NONE ? c.at : numbers[node];
            if (node != NONE && number == 0u) {
                numbers[node] = DOMINATORS ? c.last + 1u : 1u;
                slots[++c.last] = Slot(node, c.at, c.at, NONE, c.edge, c.bound);
                c.at = c.last;
                c.edge = first_edge[node];
                c.bound = first_edge[node + 1u];
            } else if (DOMINATORS && c.at < number) {
                slots[number].semi = min(slots[number].semi, c.at);
            } else if (DOMINATORS && c.at > number) {
                links[edge] = uvec2(c.at, slots[number].edges);
                slots[number].edges = edge;
            }
        } else if (c.at != 0u) {
            c.edge = slots[c.at].up;
            c.bound = slots[c.at].over;
            c.at = slots[c.at].parent;
        } else {
            c.phase = DOMINATORS && c.last > c.first_node ? SEMIDOMINATE : DONE;
            c.at = c.last + 1u;
            c.edge = NONE;
        }
    }
}

// From the highest number down. The numbers above `at` form the forest.
void semidominate() {
    for (uint fuel = FUEL; fuel > 0u && c.phase == SEMIDOMINATE; fuel--) {
        if (c.walker <= c.at && c.edge == NONE) {
            if (c.at <= c.last) {
                slots[c.at].semi = c.bound;
                slots[c.at].over = c.bound;
                slots[c.at].up = slots[c.at].parent;
            }
            c.walker = 0u;
            if (--c.at == c.first_node) {
                c.phase = DOMINATE;
                c.bound = 0u;
                c.at++;
            } else {
                c.bound = slots[c.at].semi;
                c.edge = slots[c.at].edges;
            }
        }
        if (c.walker <= c.at && c.edge != NONE) {
            uvec2 link = links[c.edge];
            c.walker = link.x;
            c.edge = link.y;
        }
        if (c.walker > c.at) {
            uint up = slots[c.walker].up;
            uint least = slots[c.walker].over;
            c.bound = min(c.bound, least);
            if (up > c.at) {
                slots[c.walker].up = slots[up].up;
                slots[c.walker].over = min(least, slots[up].over);
            }
            c.walker = up;
        }
    }
}

// Upwards. The immediate dominator is the parent's nearest dominator not past the semidominator.
void dominate() {
    for (uint fuel = FUEL; fuel > 0u && c.phase == DOMINATE; fuel--) {
        uint semi = slots[c.at].semi;
        uint jump = c.bound == 0u ? 0u : slots[c.bound].up;
        if (c.bound > semi) {
            c.bound = jump > semi ? jump : slots[c.bound].parent;
        } else {
            uint span = jump == 0u ? NONE : slots[c.bound].over;
            bool doubles = jump != 0u && span == slots[jump].over;
            slots[c.at].parent = c.bound;
            slots[c.at].up = doubles ? slots[jump].up : c.bound;
            slots[c.at].over = doubles ? 2u * span + 1u : 1u;
            slots[c.at].semi = 1u;
            if (c.at == c.last) {
                c.phase = MEASURE;
                c.bound = c.first_node;
            } else {
                c.bound = slots[++c.at].parent;
            }
        }
    }
}

// Downwards. A subtree's offset in its parent is the size that the parent had until then.
void measure() {
    for (uint fuel = FUEL; fuel > 0u && c.phase == MEASURE; fuel--) {
        uint parent = slots[c.at].parent;
        uint offset = parent == 0u ? c.bound : slots[parent].semi;
        uint grown = offset + slots[c.at].semi;
        slots[c.at].edges = offset;
        if (parent == 0u) c.bound = grown;
        else slots[parent].semi = grown;
        if (c.at == c.first_node + 1u) c.phase = NUMBER;
        else c.at--;
    }
}

void number() {
    for (uint fuel = FUEL; fuel > 0u && c.phase == NUMBER; fuel--) {
        uint parent = slots[c.at].parent;
        uint preorder = slots[c.at].edges + (parent == 0u ? 0u : slots[parent].edges);
        slots[c.at].edges = preorder;
        uint idom = parent == 0u ? NONE : slots[parent].node;
        tree[slots[c.at].node] = Dominance(idom, preorder, preorder + slots[c.at].semi);
        if (c.at++ == c.last) c.phase = DONE;
    }
}

void main() {
    uint component = item_index();
    if (component >= count) return;
    c = cursors[component];
    if (c.phase == START) c = Cursor(c.first_node, c.end_node, SEARCH, c.first_node, 0u, c.first_node, c.end_node, 0u);
    search();
    if (DOMINATORS) {
        semidominate();
        dominate();
        measure();
        number();
    }
    cursors[component] = c;
    if (c.phase != DONE) atomicOr(unfinished, 1u);
}
