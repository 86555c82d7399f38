#version 450
// Per edge: finds that it is needless, or lists it if it may go past its target.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/prune.rules.glsl"
#include "sweep.glsl"

void visit(uint e) {
    bool may_prune = work_may_prune(load_edges_from(e)), is_needless = may_prune && work_is_needless(e);
    if (is_needless || (may_prune && work_is_short_switch(e))) {
        store_verdicts(load_shape_instructions() + e, is_needless ? e : thread_SHORTENS);
    }
    if (!is_needless && work_may_pass(load_edges_to(e))) append(0u, e);
}
