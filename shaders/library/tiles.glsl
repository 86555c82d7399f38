// The general solver's share of a graph. A workgroup takes one tile: nodes or edges of one component.
struct Tile {
    uint first;
    uint end;
    uint first_node;  // of the component
    uint end_node;
};
layout(binding = 2) readonly buffer Tiles { Tile tiles[]; };
