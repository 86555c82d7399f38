#version 450
// Per block: tells the host what its entry waits for.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/numbering_start.rules.glsl"
#include "sweep.glsl"

void visit(uint b) {
    store_flow_chosen(b, takes_NOTHING);
    store_flow_entered(b, entered_No);
    store_followed(b, load_flow_presence(b) == presence_Reached ? work_followed_by(b) : UNREACHED);
}
