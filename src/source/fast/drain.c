#include "source/fast/drain.h"

#include "source/live/call.h"
#include "source/live/emit.h"

#define SHORTEST_PERIOD (100 * MICROSECOND)
#define LONGEST_PERIOD (16 * MILLISECOND)
/* A ring that has been empty this long is closed, and a while later is no longer looked at. Its
 * thread's next call stops, and opens it again. So an idle target costs nothing. */
#define DOZE_TIME (100 * MILLISECOND)
#define SLEEP_TIME (150 * MILLISECOND)

/* Events are handed on in batches that stay in the cache. */
enum { DELIVERY_SIZE = 16 << 10 };

static struct fast_thread **awake_threads(const struct fast *fast, size_t *count)
{
    *count = fast->awake.size / sizeof(struct fast_thread *);
    return (void *)fast->awake.data;
}

void drain_open(struct trace *trace, struct fast_thread *thread)
{
    struct fast *fast = trace->fast;

    thread->slot->closed = 0;
    thread->dozing = false;
    thread->last_active = trace->now;
    if (thread->awake)
        return;
    thread->awake = true;
    buffer_add(&fast->awake, &thread, sizeof(struct fast_thread *));
    fast->drain_period = SHORTEST_PERIOD;
    fast->next_drain = MIN(fast->next_drain, trace->now + MILLISECOND);
}

void drain_close(const struct fast_thread *thread)
{
    __atomic_store_n(&thread->slot->closed, 1, __ATOMIC_SEQ_CST);
}

void drain_stop_watching(struct fast *fast, struct fast_thread *thread)
{
    size_t count;
    struct fast_thread **awake = awake_threads(fast, &count);

    for (size_t i = 0; thread->awake && i < count; i++) {
        if (awake[i] == thread) {
            awake[i] = awake[count - 1];
            fast->awake.size -= sizeof(struct fast_thread *);
            thread->awake = false;
        }
    }
}

static inline uint64_t convert(const struct fast *fast, uint64_t reading)
{
    return fast->uses_tsc ? tsc_time(&fast->tsc, reading) : reading;
}

uint64_t drain_time(const struct trace *trace, uint64_t reading)
{
    return MIN(convert(trace->fast, reading), trace->now);
}

static void give_up(struct trace *trace, struct fast_thread *thread)
{
    if (!thread->banned)
        notice(
            "thread %d has written over the memory in which its calls are recorded; some are lost",
            thread->tracee->tid);
    emit_gap(trace, GAP_DAMAGED_RING);
    thread->banned = true;
    thread->tail = thread->head;
    drain_close(thread);
}

static inline const uint8_t *next_record(const struct fast_thread *thread)
{
    return thread->slot->ring + thread->tail % RING_SIZE;
}

static inline void peek(const struct fast *fast, struct fast_thread *thread)
{
    const volatile struct ring_record *record = (const void *)next_record(thread);

    thread->next_time =
        thread->tail == thread->head ? NEVER : MIN(convert(fast, record->time), NEVER - 1);
}

static void read_head(struct trace *trace, struct fast_thread *thread)
{
    uint64_t head = __atomic_load_n(&thread->slot->head, __ATOMIC_ACQUIRE);

    if (head - thread->tail > RING_SIZE || head % EVENT_ALIGNMENT) {
        thread->head = thread->tail;
        give_up(trace, thread);
    } else {
        thread->head = head;
    }
    peek(trace->fast, thread);
}

static inline bool take_entry(struct trace *trace, struct tracee *tracee, const uint8_t *bytes,
                              size_t size)
{
    const struct ring_entry *entry = (const void *)bytes;

    return size >= sizeof *entry &&
           (tracee->call.state == OUTSIDE_CALL || tracee->call.state == IN_UNWATCHED_CALL) &&
           call_begin_recorded(trace, tracee, entry, size - sizeof *entry);
}

static inline bool take_exit(struct trace *trace, struct tracee *tracee, const uint8_t *bytes,
                             size_t size)
{
    const struct ring_exit *exit = (const void *)bytes;

    return size >= sizeof *exit && tracee->call.state == IN_RECORDED_CALL &&
           call_finish_recorded(trace, tracee, exit->result, exit + 1, size - sizeof *exit);
}

/* The trace's present is the record's time while it is taken. */
static inline void take_record(struct trace *trace, struct fast_thread *thread, uint64_t present)
{
    const uint8_t *bytes = next_record(thread);
    struct ring_record record = *(const volatile struct ring_record *)(const void *)bytes;
    bool sound = record.size <= MIN(thread->head - thread->tail, RING_MAX_RECORD) &&
                 record.size % EVENT_ALIGNMENT == 0;

    __builtin_prefetch(bytes + 512);
    trace->now = MIN(thread->next_time, present);
    if (sound &&
        (record.number == RING_EXIT ? take_exit(trace, thread->tracee, bytes, record.size)
                                    : take_entry(trace, thread->tracee, bytes, record.size)))
        thread->tail += record.size;
    else
        give_up(trace, thread);
    peek(trace->fast, thread);
}

static void publish_tail(struct fast_thread *thread)
{
    __atomic_store_n(&thread->slot->tail, thread->tail, __ATOMIC_RELEASE);
}

static void take_until(struct trace *trace, struct fast_thread *thread, uint64_t until)
{
    uint64_t present = trace->now;

    while (thread->next_time <= until) {
        take_record(trace, thread, present);
        if (trace->events.size >= DELIVERY_SIZE) {
            publish_tail(thread);
            emit_deliver_now(trace);
        }
    }
    publish_tail(thread);
    trace->now = thread->last_active = present;
}

void drain_thread(struct trace *trace, struct fast_thread *thread)
{
    if (!thread->slot)
        return;
    read_head(trace, thread);
    if (thread->next_time != NEVER)
        take_until(trace, thread, NEVER - 1);
}

static void merge(struct trace *trace, uint64_t until)
{
    size_t count;
    struct fast_thread **awake = awake_threads(trace->fast, &count);

    for (;;) {
        struct fast_thread *first = NULL;
        uint64_t second_time = until;

        for (size_t i = 0; i < count; i++) {
            if (awake[i]->next_time > second_time)
                continue;
            if (first && first->next_time <= awake[i]->next_time) {
                second_time = awake[i]->next_time;
            } else {
                second_time = first ? first->next_time : second_time;
                first = awake[i];
            }
        }
        if (!first)
            return;
        take_until(trace, first, second_time);
    }
}

/* A thread that passed the check of `closed` just in time may still write one record, at the head.
 */
static void give_back_pages(struct fast_thread *thread)
{
    uint8_t *ring = thread->slot->ring;
    size_t head = thread->head % RING_SIZE;

    if (thread->tail - thread->discarded_at < STUB_PAGE)
        return;
    thread->discarded_at = thread->tail;
    segment_discard(ring, head);
    segment_discard(ring + head + RING_MAX_RECORD, RING_SIZE - head);
}

static void put_idle_to_sleep(struct trace *trace)
{
    size_t count;
    struct fast_thread **awake = awake_threads(trace->fast, &count);

    while (count--) {
        struct fast_thread *thread = awake[count];

        if (thread->tail != thread->head || trace->now < thread->last_active + DOZE_TIME)
            continue;
        if (!thread->dozing) {
            thread->dozing = true;
            thread->last_active = trace->now - DOZE_TIME;
            drain_close(thread);
        } else if (trace->now >= thread->last_active + SLEEP_TIME) {
            give_back_pages(thread);
            drain_stop_watching(trace->fast, thread);
        }
    }
}

/* Rarely enough to leave the rings' cache lines in peace, and often enough that none fills. */
static void schedule(struct fast *fast, uint64_t now, uint64_t fullest)
{
    if (fullest > RING_SIZE / 4)
        fast->drain_period = MAX(fast->drain_period / 4, SHORTEST_PERIOD);
    else if (fullest < RING_SIZE / 16 && now >= fast->next_drain)
        fast->drain_period = MIN(fast->drain_period * 2, LONGEST_PERIOD);
    fast->next_drain = fast->awake.size ? now + fast->drain_period : NEVER;
}

void fast_drain(struct trace *trace, uint64_t until)
{
    struct fast *fast = trace->fast;
    uint64_t fullest = 0;
    size_t count;
    struct fast_thread **awake = awake_threads(fast, &count);

    if (count == 0)
        return;
    if (fast->uses_tsc && trace->now >= fast->tsc.latest.time + MILLISECOND)
        tsc_calibrate(&fast->tsc);
    for (size_t i = 0; i < count; i++) {
        read_head(trace, awake[i]);
        fullest = MAX(fullest, awake[i]->head - awake[i]->tail);
    }
    merge(trace, until);
    put_idle_to_sleep(trace);
    schedule(fast, trace->now, fullest);
}

uint64_t fast_next_drain(const struct trace *trace)
{
    return trace->fast->awake.size ? trace->fast->next_drain : NEVER;
}
