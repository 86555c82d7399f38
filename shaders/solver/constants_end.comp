#version 450
// Per candidate: takes over its constant. The worklist evaluates instructions whether or not their blocks run, which
// keeps it shallow; PHIs read only what runs.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/constants_end.rules.glsl"
#include "list.glsl"

void visit(uint n) {
    bool runs = load_running(load_nodes_block(n)) != 0u;
    if (runs && load_cells_level(n) == level_Constant) work_adopt_constant(n);
}
