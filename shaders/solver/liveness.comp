#version 450
// Closes liveness over the inputs of live instructions. Each is queued once, by whoever marks it.
// variants: wide wide.software

#include "heaps.glsl"
#include "solver/liveness.rules.glsl"

const uint START = 0u;   // an instruction
const uint RESUME = 1u;  // one whose next input is in `cursors`

const uint INPUT_STRIDE = 4u;
#define ADVANCE_LOOPS (INPUT_STRIDE * (work_use_input_LOOPS + 1u) + work_input_count_LOOPS)
#include "worklist.glsl"

bool advance(inout uint kind, inout uint index) {
    uint n = index, count = work_input_count(n), k = kind == RESUME ? load_cursors(n) : 0u;
    uint end = min(count, k + INPUT_STRIDE), next = NONE;
    if (k < end) do {
        uint woken = work_use_input(n, k);
        if (next == NONE && end == count) next = woken;
        else if (woken != NONE) push(START, woken);
    } while (++k < end);
    if (end < count) {
        store_cursors(n, end);
        kind = RESUME;
        return true;
    }
    kind = START;
    index = next;
    return next != NONE;
}
