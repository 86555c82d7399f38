// Reachability and dominators of whole components, one to an invocation.
//
// Dominators are found by Semi-NCA, with path splitting and skew-binary jump pointers, so every
// phase is near-linear. Each phase is one flat loop that stops when its fuel is spent; the cursor
// is then saved and the next dispatch resumes. No two invocations write the same word.
// variants: texels
#version 450
#define GROUP_SIZE 32u
#include "common.glsl"
#include "words.glsl"

layout(constant_id = 0) const bool DOMINATORS = false;

// Five phases of this stay below the 65,535 iterations after which lavapipe ends all loops.
const uint FUEL = 12000u;

const uint START = 0u, SEARCH = 1u, SEMIDOMINATE = 2u, DOMINATE = 3u, MEASURE = 4u, NUMBER = 5u, DONE = 6u;

WORDS(0, first_edge);
WORDS(1, targets);
WORDS(2, roots);
WORDS(3, cursors);  // the flag "unfinished", and then a cursor per component
WORDS(4, numbers);  // per node; 0 until visited
WORDS(5, slots);    // per number; NONE at first
WORDS(6, links);    // per edge outside the depth-first tree: its source, and the next such edge into its target
WORDS(7, tree);     // per node, as in dominance.glsl
layout(push_constant) uniform Parameters { uint count; } pushed;
uint count = opaque(pushed.count);

// Nodes are known by depth-first number, from the component's first node plus one.
// Number 0 is a virtual node with an edge to each root; its slot is never written.
// Later phases reuse the words of a slot that earlier ones are done with.
const uint NODE = 0u;
const uint PARENT = 1u, IDOM = PARENT;
const uint SEMI = 2u, SIZE = SEMI;
const uint IN_EDGES = 3u, OFFSET = IN_EDGES, PREORDER = IN_EDGES;
const uint RESUME = 4u, LINK = RESUME, JUMP = RESUME;  // the parent's next edge; then ancestors
const uint LEAST = 5u, JUMP_LENGTH = LEAST;            // the least semidominator below LINK
const uint SLOT_WORDS = 6u;

uint slot(uint number, uint word) { return load(slots, number * SLOT_WORDS + word); }
void set_slot(uint number, uint word, uint value) { store(slots, number * SLOT_WORDS + word, value); }

// The cursor.
uint first_node, end_node, phase;
uint last;    // the highest number given out
uint at;      // the number being worked on
uint edge;
uint bound;   // SEARCH: where the edges end. Later: the running result for `at`
uint walker;  // SEMIDOMINATE: a position on the way up the forest
const uint CURSOR_WORDS = 8u;

void search() {
    for (uint fuel = FUEL; fuel > 0u && phase == SEARCH; fuel--) {
        if (edge >= bound && at != 0u) {
            edge = slot(at, RESUME);
            at = slot(at, PARENT);
            bound = at != 0u ? load(first_edge, slot(at, NODE) + 1u) : last < end_node ? end_node : 0u;
        }
        if (edge < bound) {
            uint node = at != 0u ? load(targets, edge) : load(roots, edge) != 0u ? edge : NONE;
            uint number = node == NONE ? at : load(numbers, node);
            if (node != NONE && number == 0u) {
                last++;
                store(numbers, node, DOMINATORS ? last : 1u);
                set_slot(last, NODE, node);
                set_slot(last, PARENT, at);
                set_slot(last, RESUME, edge + 1u);
                at = last;
                edge = load(first_edge, node);
                bound = load(first_edge, node + 1u);
                continue;
            }
            if (DOMINATORS && at != 0u && at != number) {
                store(links, 2u * edge, at);
                store(links, 2u * edge + 1u, slot(number, IN_EDGES));
                set_slot(number, IN_EDGES, edge);
            }
            edge++;
        } else if (at == 0u) {
            phase = DOMINATORS && last > first_node ? SEMIDOMINATE : DONE;
            at = last + 1u;
            edge = NONE;
        }
    }
}

// From the highest number down. The numbers above `at` form the forest.
void semidominate() {
    for (uint fuel = FUEL; fuel > 0u && phase == SEMIDOMINATE; fuel--) {
        if (walker <= at && edge == NONE) {
            if (at <= last) {
                set_slot(at, SEMI, bound);
                set_slot(at, LEAST, bound);
                set_slot(at, LINK, slot(at, PARENT));
            }
            walker = 0u;
            if (--at == first_node) {
                phase = DOMINATE;
                bound = 0u;
                at++;
            } else {
                bound = load(roots, slot(at, NODE)) != 0u ? 0u : slot(at, PARENT);
                edge = slot(at, IN_EDGES);
            }
        }
        if (walker <= at && edge != NONE) {
            walker = load(links, 2u * edge);
            edge = load(links, 2u * edge + 1u);
            bound = min(bound, walker);
        }
        if (walker > at) {
            uint link = slot(walker, LINK);
            uint least = slot(walker, LEAST);
            bound = min(bound, least);
            if (link > at) {
                set_slot(walker, LINK, slot(link, LINK));
                set_slot(walker, LEAST, min(least, slot(link, LEAST)));
            }
            walker = link;
        }
    }
}

// Upwards. The immediate dominator is the parent's nearest dominator not past the semidominator.
void dominate() {
    for (uint fuel = FUEL; fuel > 0u && phase == DOMINATE; fuel--) {
        uint semi = slot(at, SEMI);
        uint jump = bound == 0u ? 0u : slot(bound, JUMP);
        if (bound > semi) {
            bound = jump > semi ? jump : slot(bound, IDOM);
            continue;
        }
        uint span = slot(bound, JUMP_LENGTH);
        bool doubles = jump != 0u && span == slot(jump, JUMP_LENGTH);
        set_slot(at, IDOM, bound);
        set_slot(at, JUMP, doubles ? slot(jump, JUMP) : bound);
        set_slot(at, JUMP_LENGTH, doubles ? 2u * span + 1u : 1u);
        set_slot(at, SIZE, 1u);
        if (at == last) {
            phase = MEASURE;
            bound = first_node;
        } else {
            bound = slot(++at, PARENT);
        }
    }
}

// Downwards. A subtree's offset in its parent is the size that the parent had until then.
void measure() {
    for (uint fuel = FUEL; fuel > 0u && phase == MEASURE; fuel--) {
        uint idom = slot(at, IDOM);
        uint offset = idom == 0u ? bound : slot(idom, SIZE);
        uint grown = offset + slot(at, SIZE);
        set_slot(at, OFFSET, offset);
        if (idom == 0u) bound = grown;
        else set_slot(idom, SIZE, grown);
        if (at == first_node + 1u) phase = NUMBER;
        else at--;
    }
}

void number() {
    for (uint fuel = FUEL; fuel > 0u && phase == NUMBER; fuel--) {
        uint idom = slot(at, IDOM);
        uint preorder = slot(at, OFFSET) + (idom == 0u ? 0u : slot(idom, PREORDER));
        set_slot(at, PREORDER, preorder);
        uint place = 3u * slot(at, NODE);
        store(tree, place, idom == 0u ? NONE : slot(idom, NODE));
        store(tree, place + 1u, preorder);
        store(tree, place + 2u, preorder + slot(at, SIZE));
        if (at++ == last) phase = DONE;
    }
}

void main() {
    if (item_index() >= count) return;
    uint cursor = 1u + item_index() * CURSOR_WORDS;
    first_node = load(cursors, cursor);
    end_node = load(cursors, cursor + 1u);
    phase = load(cursors, cursor + 2u);
    last = load(cursors, cursor + 3u);
    at = load(cursors, cursor + 4u);
    edge = load(cursors, cursor + 5u);
    bound = load(cursors, cursor + 6u);
    walker = load(cursors, cursor + 7u);
    if (phase == START) {
        phase = SEARCH;
        last = edge = first_node;
        bound = end_node;
    }

    search();
    if (DOMINATORS) {
        semidominate();
        dominate();
        measure();
        number();
    }

    store(cursors, cursor + 2u, phase);
    store(cursors, cursor + 3u, last);
    store(cursors, cursor + 4u, at);
    store(cursors, cursor + 5u, edge);
    store(cursors, cursor + 6u, bound);
    store(cursors, cursor + 7u, walker);
    if (phase != DONE) raise(cursors, 0u);
}
