// Works off queues of items. A stage supplies `advance`, and ADVANCE_LOOPS for the loops in it.
//
// Workgroup g owns queue g and runs it between barriers, so a deep chain costs no dispatch per link. A GPU has one
// queue. When its backlog is large, the next dispatch is a round instead: many workgroups take one item per
// invocation, for one step. No workgroup ever waits for another, and an item that is pushed is taken only after a
// barrier or in a later dispatch.
//
// A workgroup that has spent its budget puts its items back, so the next dispatch resumes them.

layout(local_size_x_id = 0) in;
const uint LANES = gl_WorkGroupSize.x;

#define is_shared (argument(0) != 0u)
#define beat argument(1)
#define most_steps argument(2)
#define most_trips argument(3)
#define most_backlog argument(4)
#define most_dealt argument(5)
#define is_round (is_shared && gl_NumWorkGroups.x > 1u)

// The pieces that an invocation does in a step. On a software device its neighbours would idle meanwhile.
#ifdef SOFTWARE
const uint HOPS = 1u;
#else
const uint HOPS = 4u;
#endif

// Does a bounded piece of an item of the current function. Returns true, with the item changed, to go on.
bool advance(inout uint kind, inout uint index);

// Each invocation adds 1 if it is idle, and its loop trips above that. Differences are what counts.
shared uint reports;
const uint TRIP = 256u;

void sync() {
    if (NEEDS_FENCES) groupMemoryBarrier();
    barrier();
}

// Saves the queue's state, and says how wide the next dispatch is.
void leave(uint queue, uint head) {
    uint backlog = control_LOAD(queue + QUEUE_TAIL) - head;
    if (backlog != 0u) control_STORE(CONTROL_UNFINISHED, beat);
    if (is_shared) {
        uint dealt = backlog > most_backlog ? min(backlog, most_dealt) : 0u;
        control_STORE(CONTROL_ROUND_END, head + dealt);
        control_STORE(CONTROL_GRIDS + GRID_WORDS * ((beat + 1u) % 2u), max((dealt + LANES - 1u) / LANES, 1u));
        control_STORE(CONTROL_ROUND_LEFT, 0u);
    }
    control_STORE(queue + QUEUE_HEAD, head);
}

// Dispatches follow one another, so a chain grows by the most steps of any workgroup in each. No dispatch
// reads the word that it writes. The host counts the first step, with the dispatch.
void count_steps(uint steps, uint busy_steps) {
    uint chain = control_LOAD(CONTROL_CHAINS + (beat + 1u) % 2u) + max(steps, 1u) - 1u;
    HEAP_ATOMIC(Max, scratch_heap, CONTROL_CHAINS + beat % 2u, chain);
    HEAP_ATOMIC(Add, scratch_heap, CONTROL_STEPS, steps);
    HEAP_ATOMIC(Add, scratch_heap, CONTROL_BUSY_STEPS, busy_steps);
}

void main() {
    uint queue = CONTROL_QUEUES + (is_shared ? 0u : gl_WorkGroupID.x * QUEUE_WORDS);
    uint ring = control_LOAD(queue + QUEUE_RING), ring_items = control_LOAD(queue + QUEUE_RING_ITEMS);
    uint head = control_LOAD(queue + QUEUE_HEAD) + (is_round ? gl_WorkGroupID.x * LANES : 0u);
    uint round_end = control_LOAD(CONTROL_ROUND_END), share_end = min(head + LANES, round_end);

    if (gl_LocalInvocationIndex == 0u) reports = 0u;
    sync();
    uint report = atomicAdd(reports, 1u), seen = 0u, trips = 0u, kind = 0u, index = 0u;
    uint steps = 0u, busy_steps = 0u, last_step = is_abandoned ? 0u : is_round ? 1u : most_steps;
    bool busy = false;
    for (;; steps++) {
        // Nothing is pushed or reported between these two barriers, so all invocations decide alike. No other
        // workgroup pushes to a queue that one owns, and a round reads only tickets that were dealt before it began.
        sync();
        uint tail = is_round ? share_end : control_LOAD(queue + QUEUE_TAIL);
        uint news = reports - seen, idle = news % TRIP;
        trips += news / TRIP + HOPS * (ADVANCE_LOOPS + 1u);
        bool finished = idle == LANES && head == tail;
        // A round must take its step, since its tickets are gone afterwards.
        if (finished || steps == last_step || (!is_round && (trips > most_trips || tail - head > most_backlog))) break;

        uint ticket = head + (report - seen) % TRIP;
        if (!busy && ticket < tail) {
            uint word = ring + 2u * (ticket & (ring_items - 1u)), owner_and_kind = HEAP_LOAD(scratch_heap, word);
            enter_function(owner_and_kind >> KIND_BITS);
            kind = owner_and_kind & ((1u << KIND_BITS) - 1u);
            index = HEAP_LOAD(scratch_heap, word + 1u);
            busy = true;
        }
        busy_steps += LANES - idle + min(idle, tail - head);
        head = min(head + idle, tail);
        seen += news;
        sync();

        loop_trips = 0u;
#ifdef SOFTWARE
        if (busy) busy = advance(kind, index);
#else
        for (uint hop = 0u; busy && hop < HOPS; hop++) busy = advance(kind, index);
#endif
        report = atomicAdd(reports, uint(!busy) + loop_trips * TRIP);
    }
    sync();
    if (busy) push(kind, index);
    fence();
    sync();
    if (gl_LocalInvocationIndex == 0u) {
        count_steps(steps, busy_steps);
        // The last workgroup to leave a round sees what all have pushed.
        fence();
        bool is_last = !is_round || HEAP_ATOMIC(Add, scratch_heap, CONTROL_ROUND_LEFT, 1u) == gl_NumWorkGroups.x - 1u;
        fence();
        if (is_last) leave(queue, is_round ? round_end : head);
    }
    report_overrun();
}
