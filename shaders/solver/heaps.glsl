// The four buffers that every solver kernel binds, and the tables that lie in them.
//
// WIDE gives `Word` 64 bits. SOFTWARE is for devices that run on the CPU. It reaches the buffers through
// texel views, which those read with vector instructions, a word or an aligned quad at a time, and the build
// flattens its branches. Each word of each record has views of its own there, whose binding numbers tell the
// flattener which reads a write can change; see `lavapipe/flatten`.

#ifdef WIDE
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#endif

#ifdef SOFTWARE
#define HEAP(number, access, name) layout(binding = number, r32ui) access uniform uimageBuffer name
#define FIELD_VIEWS(number, class, access, words, quads) \
    HEAP(8 * class + number, access, words); \
    layout(binding = 8 * class + 4 + number, rgba32ui) access uniform uimageBuffer quads;
#define FIELD(heap, name) name
#define RECORD_LOAD(quads, base, index, stride, word) \
    imageLoad(quads, int((base >> 2) + index * (stride / 4u) + word / 4))[word % 4]
layout(binding = 4, rgba32ui) readonly uniform uimageBuffer input_quads;
#define HEAP_LOAD(heap, word) imageLoad(heap, int(word)).x
#define HEAP_STORE(heap, word, value) imageStore(heap, int(word), uvec4(value))
#define HEAP_ATOMIC(kind, heap, word, value) imageAtomic##kind(heap, int(word), value)
#define HEAP_CLAIM(heap, word, expected, value) imageAtomicCompSwap(heap, int(word), expected, value)
#else
#define HEAP(number, access, name) layout(binding = number) access buffer Heap##number { uint name[]; }
#define FIELD_VIEWS(number, class, access, words, quads)
#define FIELD(heap, name) heap
#define RECORD_LOAD(heap, base, index, stride, word) heap[base + index * stride + word]
#define HEAP_LOAD(heap, word) heap[word]
#define HEAP_STORE(heap, word, value) heap[word] = (value)
#define HEAP_ATOMIC(kind, heap, word, value) atomic##kind(heap[word], value)
#define HEAP_CLAIM(heap, word, expected, value) atomicCompSwap(heap[word], expected, value)
#endif

HEAP(0, readonly, input_heap);
HEAP(1, coherent, value_heap);
HEAP(2, coherent, state_heap);
HEAP(3, coherent, scratch_heap);

// In any kind of index: nothing.
const uint NONE = 0xffffffffu;

// Generated from `solver/tables.rs`: the macros of each table, and the control words. Each shader's rules start
// with its `enter_function`.
#include "solver/tables.glsl"

layout(push_constant) uniform Parameters {
    uint pushed_arguments[7];
    uint pushed_request[REQUEST_WORDS];
};

// False for lavapipe. It emits no fence, since its atomics order all accesses, but it takes a memory barrier
// for a control barrier: one in a divergent loop would put a workgroup's real barriers out of step.
layout(constant_id = 1) const bool NEEDS_FENCES = true;

void fence() {
    if (NEEDS_FENCES) memoryBarrier();
}

// Always 1, which no compiler can know. Lavapipe compiles a shader anew for each value of a push constant
// that it sees decide a branch, so they are multiplied by this.
#define OPAQUE_ONE gl_NumWorkGroups.z

#define argument(word) (pushed_arguments[word] * OPAQUE_ONE)
#define request_LOAD(word) (pushed_request[word] * OPAQUE_ONE)
#define round_LOAD(word) argument(3)

// The control words, which belong to no function, come first in their heap.
#define control_LOAD(word) HEAP_LOAD(scratch_heap, word)
#define control_STORE(word, value) HEAP_STORE(scratch_heap, word, value)

// An earlier stage is unfinished, so the tables cannot be trusted. Only a dispatch of its own sets this.
#define is_abandoned (control_LOAD(CONTROL_ABANDONED) != 0u)

// Whole records are written only to the plans. What has no room goes to the spare word, and the host refuses it.
#define record_STORE(start, word, value) plans_BATCH_STORE(min(start + word, control_LOAD(CONTROL_PLANS_ROOM)), value)

const uint KIND_BITS = 3u;

// Adds an item of the current function to that function's queue. The host sizes each ring for all the
// items that can wait at once.
void push(uint kind, uint index) {
    uint ticket = HEAP_ATOMIC(Add, scratch_heap, function_queue + QUEUE_TAIL, 1u);
    uint word = function_ring + 2u * (ticket & (function_ring_items - 1u));
    HEAP_STORE(scratch_heap, word, function_number << KIND_BITS | kind);
    HEAP_STORE(scratch_heap, word + 1u, index);
}

// The header of this round's first list; a bit for each list that the round has begun, and whose items therefore
// go to the next; and the logarithm of the lanes in a workgroup of `list.glsl`.
#define round_headers argument(4)
#define begun_lists argument(5)
#define list_lane_bits argument(6)

// Adds an item of the current function to a list, and sees to it that the dispatch over that list covers it.
// No list is read in the dispatch that adds to it, nor beside that.
void append(uint list, uint index) {
    uint header = round_headers + (list + (begun_lists >> list & 1u) * ROUND_LISTS) * LIST_WORDS;
    uint ticket = HEAP_ATOMIC(Add, scratch_heap, header + LIST_COUNT, 1u), group = ticket >> list_lane_bits;
    uint word = control_LOAD(header + LIST_START) + 2u * ticket;
    HEAP_STORE(scratch_heap, word, function_number);
    HEAP_STORE(scratch_heap, word + 1u, index);
    uint axis = uint(group >> ROW_BITS != 0u);
    if (group << list_lane_bits == ticket) HEAP_ATOMIC(Max, scratch_heap, header + axis, (group >> axis * ROW_BITS) + 1u);
}

#define lists_PUSH(list, index) append(list, index)

// A driver that has ended the loops early lets each later one make a single trip.
void report_overrun() {
    uint trips = 0u, two = 2u * OPAQUE_ONE;
    while (trips < two) trips++;
    if (trips != two) control_STORE(CONTROL_OVERRUN, 1u);
}
