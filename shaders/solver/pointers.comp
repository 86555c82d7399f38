#version 450
// Per instruction: notes what it does with pointers, and what the PHIs do in its share of the rows.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/pointers.rules.glsl"
#include "sweep.glsl"

void visit(uint n) {
    work_note_pointers(n);
    uint stride = load_shape_instructions();
    uint slot = work_first_row() + n;
    if (slot < load_shape_operands()) do {
        work_note_argument(slot);
    } while ((slot += stride) < load_shape_operands());
}
