#version 450
// Per node: starts the lattice, with most nodes at its bottom, and lists the others.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/constants_start.rules.glsl"
#include "watches.glsl"
#include "sweep.glsl"

void visit(uint n) {
    if (!work_needs_constants()) return;
    Node node = load_nodes(n);
    uint subject = op_is_test(node.op_) ? load_operands(node.first_) : n;
    bool is_candidate = !work_surely_varies(subject) && work_may_fold(subject);
    Cell cell = work_first_cell(n);
    if (cell.level_ == level_Top && !is_candidate) cell.level_ = level_Bottom;
    store_cells(n, cell);
    if (is_candidate) append(CANDIDATES, n);
}
