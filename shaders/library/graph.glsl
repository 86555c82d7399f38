// A graph as lists of successors. An edge whose target is NONE is switched off.
layout(binding = 0) readonly buffer FirstEdge { uint first_edge[]; };
layout(binding = 1) readonly buffer Targets { uint targets[]; };

// The node in [low, high) that an edge leaves.
uint source_of(uint edge, uint low, uint high) {
    while (high - low > 1u) {
        uint middle = (low + high) / 2u;
        if (first_edge[middle] <= edge) low = middle;
        else high = middle;
    }
    return low;
}
