#version 450
// Per listed access: finds the earlier one that makes it needless.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/accesses.rules.glsl"
#include "list.glsl"

void visit(uint n) {
    Access found = work_find_witness(n);
    store_verdicts(n, found.witness_);
    store_skips(n, found.skipped_);
}
