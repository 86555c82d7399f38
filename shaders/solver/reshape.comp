#version 450
// Per instruction to which no rule of the table applies: finds the form that does.
// variants: wide software wide.software

#include "heaps.glsl"
#include "solver/reshape.rules.glsl"
#include "sweep.glsl"

void visit(uint n) {
    if (load_verdicts(n) == term_NO_RULE) store_verdicts(n, work_form_for(n));
}
