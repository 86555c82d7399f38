#version 450
// Per write: finds that nothing reads it, or else lists it if an earlier access may supply it.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/writes.rules.glsl"
#include "list.glsl"

void visit(uint n) {
    if (work_is_dead_write(n)) store_verdicts(n, n);
    else if (work_may_have_witness(n)) append(SUPPLIED, n);
}
