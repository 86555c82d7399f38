#version 450
// Per instruction: weighs it. The first also queues its function.
// variants: wide software wide.software

#include "heaps.glsl"
#include "solver/cleanup_start.rules.glsl"
#include "sweep.glsl"

void visit(uint n) {
    if (!work_needs_cleanup()) return;
    work_weigh(n);
    if (n == 0u) {
        work_start_cleanup();
        push(0u, 0u);
    }
}
