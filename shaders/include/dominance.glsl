// A node's place in the dominator tree, as the dominator kernels write it.
#ifndef DOMINANCE_GLSL
#define DOMINANCE_GLSL

// All three are NONE for an unreachable node.
struct Dominance {
    uint idom;      // NONE if no other node dominates this one
    uint preorder;
    uint end;       // one past the last preorder number in the subtree
};

bool dominates(Dominance a, Dominance b) { return a.preorder <= b.preorder && b.preorder < a.end; }

#endif
