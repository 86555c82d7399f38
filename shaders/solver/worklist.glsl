// Works off queues of items. A stage supplies `advance`, and ADVANCE_LOOPS for the loops in it.
//
// In a local dispatch, workgroup g owns queue g and runs it to its end between barriers, so a deep chain
// costs no dispatch per link. When the general queue's backlog grows large, its owner instead deals it out
// to the round that follows, in which each workgroup takes one item per invocation. No workgroup ever waits
// for another, and an item that is pushed is taken only after a barrier or in a later dispatch.
//
// A workgroup that has spent its budget puts its items back, so the next dispatch resumes them.

layout(local_size_x_id = 0) in;
const uint LANES = gl_WorkGroupSize.x;

#define is_round (argument(0) != 0u)
#define beat argument(1)
#define most_steps argument(2)
#define most_trips argument(3)
#define general_backlog argument(4)
#define most_dealt argument(5)
#define stage_option argument(6)

// Does a bounded piece of an item of the current function. Returns true, with the item changed, to go on.
bool advance(inout uint kind, inout uint index);

// Each invocation adds 1 if it is idle, and its loop trips above that. Differences are what counts.
shared uint reports;
const uint TRIP = 256u;

void sync() {
    if (NEEDS_FENCES) groupMemoryBarrier();
    barrier();
}

// Saves the queue's state, and deals out the next round.
void leave(uint queue, uint head) {
    uint backlog = control_LOAD(queue + QUEUE_TAIL) - head;
    if (backlog != 0u) control_STORE(CONTROL_UNFINISHED, beat);
    if (queue == CONTROL_QUEUES) {
        uint dealt = backlog > general_backlog ? min(backlog, most_dealt) : 0u;
        control_STORE(CONTROL_ROUND_START, head);
        control_STORE(CONTROL_ROUND_END, head + dealt);
        control_STORE(CONTROL_GRID, (dealt + LANES - 1u) / LANES);
        head += dealt;
    }
    control_STORE(queue + QUEUE_HEAD, head);
}

// Dispatches follow one another, so a chain grows by the most steps of any workgroup in each. No dispatch
// reads the word that it writes.
void count_steps(uint steps, uint busy_steps) {
    uint own = CONTROL_CHAINS + (is_round ? 2u : beat % 2u);
    uint earlier = CONTROL_CHAINS + (is_round ? beat : beat + 1u) % 2u;
    uint chain = max(control_LOAD(earlier), control_LOAD(is_round ? earlier : CONTROL_CHAINS + 2u));
    HEAP_ATOMIC(Max, scratch_heap, own, chain + steps);
    HEAP_ATOMIC(Add, scratch_heap, CONTROL_STEPS, steps);
    HEAP_ATOMIC(Add, scratch_heap, CONTROL_BUSY_STEPS, busy_steps);
}

void main() {
    uint queue = CONTROL_QUEUES + (is_round ? 0u : gl_WorkGroupID.x * QUEUE_WORDS);
    uint ring = control_LOAD(queue + QUEUE_RING), ring_items = control_LOAD(queue + QUEUE_RING_ITEMS);
    uint head = control_LOAD(queue + QUEUE_HEAD), share_end = 0u;
    if (is_round) {
        head = control_LOAD(CONTROL_ROUND_START) + gl_WorkGroupID.x * LANES;
        share_end = min(head + LANES, control_LOAD(CONTROL_ROUND_END));
    }
    uint most_backlog = queue == CONTROL_QUEUES ? general_backlog : uint_MAX;

    if (gl_LocalInvocationIndex == 0u) reports = 0u;
    sync();
    uint report = atomicAdd(reports, 1u), seen = 0u, trips = 0u, kind = 0u, index = 0u;
    uint steps = 0u, busy_steps = 0u, last_step = is_abandoned ? 0u : most_steps;
    bool busy = false;
    for (;; steps++) {
        // Nothing is pushed or reported between these two barriers, so all invocations decide alike. No other
        // workgroup pushes to a local queue, and a round reads only tickets that were dealt before it began.
        sync();
        uint tail = is_round ? share_end : control_LOAD(queue + QUEUE_TAIL);
        uint news = reports - seen, idle = news % TRIP;
        trips += news / TRIP + ADVANCE_LOOPS + 1u;
        bool finished = idle == LANES && head == tail;
        if (finished || steps == last_step || trips > most_trips || tail - head > most_backlog) break;

        uint ticket = head + (report - seen) % TRIP;
        if (!busy && ticket < tail) {
            uint word = ring + 2u * (ticket % ring_items), owner_and_kind = HEAP_LOAD(scratch_heap, word);
            enter_function(owner_and_kind >> 2);
            kind = owner_and_kind & 3u;
            index = HEAP_LOAD(scratch_heap, word + 1u);
            busy = true;
        }
        busy_steps += LANES - idle + min(idle, tail - head);
        head = min(head + idle, tail);
        seen += news;
        sync();

        loop_trips = 0u;
        if (busy) busy = advance(kind, index);
        report = atomicAdd(reports, uint(!busy) + loop_trips * TRIP);
    }
    sync();
    if (busy) push(kind, index);
    sync();
    if (gl_LocalInvocationIndex == 0u) {
        count_steps(steps, busy_steps);
        if (!is_round) leave(queue, head);
    }
    report_overrun();
}
