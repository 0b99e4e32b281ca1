#include "tracer/hooks/drain.h"

#include "tracer/core/call.h"
#include "tracer/core/emit.h"
#include "tracer/core/restart.h"
#include "tracer/functions/activation.h"
#include "tracer/hooks/arrival.h"
#include "tracer/hooks/overhead.h"
#include "tracer/hooks/position.h"
#include "tracer/hooks/shared.h"
#include "tracer/hooks/stacks.h"

#include <sys/mman.h>

#define SHORTEST_PERIOD (100 * MICROSECOND)
#define LONGEST_PERIOD (16 * MILLISECOND)
/* A ring that has been empty for DOZE_TIME gets `is_dozing`, so that its next record rings the
 * doorbell. Polling goes on until SLEEP_TIME, which catches a record written just as the flag was
 * set. After that an idle target costs nothing. */
#define DOZE_TIME (100 * MILLISECOND)
#define SLEEP_TIME (150 * MILLISECOND)

/* Events are handed on in batches that stay in the cache. */
enum { DELIVERY_SIZE = 16 << 10 };

static struct hooks_thread **awake_threads(const struct hooks *hooks, size_t *count)
{
    *count = hooks->awake.count;
    return hooks->awake.items;
}

static void give_room(const struct hooks_thread *thread)
{
    struct stub_thread *slot = thread->slot;
    uint32_t request = REQUEST_ROOM;

    __atomic_store_n(&slot->limit, thread->tail + thread->ring_size - RING_MAX_RECORD,
                     __ATOMIC_SEQ_CST);
    /* Compare and exchange, so as not to erase a REQUEST_STOP that the stub has posted since. */
    if (__atomic_load_n(&slot->request, __ATOMIC_RELAXED) == REQUEST_ROOM &&
        __atomic_compare_exchange_n(&slot->request, &request, REQUEST_NONE, false, __ATOMIC_SEQ_CST,
                                    __ATOMIC_RELAXED))
        shared_wake(&slot->request);
}

void drain_watch(struct hooks *hooks, struct hooks_thread *thread)
{
    uint64_t now = hooks->trace->now;

    thread->is_dozing = false;
    thread->last_active = now;
    give_room(thread);
    if (thread->is_awake)
        return;
    thread->is_awake = true;
    hooks->drain_period = MIN(hooks->drain_period, MILLISECOND);
    hooks->next_drain = MIN(hooks->awake.count ? hooks->next_drain : NEVER, now + MILLISECOND);
    vector_add(&hooks->awake, thread);
}

void drain_start(struct hooks *hooks, struct hooks_thread *thread)
{
    memset(thread->slot, 0, offsetof(struct stub_thread, is_dozing) + 1);
    thread->slot->ring_mask = thread->ring_size - 1;
    thread->head = thread->tail = thread->charged_calls = thread->charged_time = 0;
    thread->next_time = NEVER;
    drain_watch(hooks, thread);
}

static void stop_watching(struct hooks *hooks, struct hooks_thread *thread)
{
    size_t count;
    struct hooks_thread **awake = awake_threads(hooks, &count);

    for (size_t i = 0; thread->is_awake && i < count; i++) {
        if (awake[i] == thread) {
            awake[i] = awake[count - 1];
            hooks->awake.count--;
            thread->is_awake = false;
        }
    }
}

static inline uint64_t convert(const struct hooks *hooks, uint64_t reading)
{
    return hooks->uses_tsc ? tsc_time(&hooks->tsc, reading) : reading;
}

uint64_t drain_time(const struct hooks *hooks, uint64_t reading)
{
    return MIN(convert(hooks, reading), hooks->trace->now);
}

static void give_up(struct trace *trace, struct hooks_thread *thread)
{
    notice("thread %d has written over the memory in which its calls are recorded; some are lost",
           thread->tracee->tid);
    emit_gap(trace, GAP_DAMAGED_RING);
    thread->is_banned = thread->is_damaged = true;
    thread->tail = thread->head;
    if (!thread->tracee->is_stopped)
        tracee_interrupt(thread->tracee);
}

static inline const uint8_t *next_record(const struct hooks_thread *thread)
{
    return thread->slot->ring + (thread->tail & (thread->ring_size - 1));
}

static inline void peek(const struct hooks *hooks, struct hooks_thread *thread)
{
    const volatile struct ring_record *record = (const void *)next_record(thread);

    thread->next_time =
        thread->tail == thread->head ? NEVER : MIN(convert(hooks, record->time), NEVER - 1);
}

static void read_head(struct hooks *hooks, struct hooks_thread *thread)
{
    uint64_t head = __atomic_load_n(&thread->slot->head, __ATOMIC_ACQUIRE);

    if (thread->is_damaged)
        return;
    if (head - thread->tail > thread->ring_size || head % EVENT_ALIGNMENT)
        give_up(hooks->trace, thread);
    else
        thread->head = head;
    peek(hooks, thread);
}

static inline bool take_entry(struct trace *trace, struct hooks_thread *thread,
                              const struct ring_entry *entry, size_t size, bool has_stack)
{
    struct pending_call *call = &thread->tracee->call;
    struct stack_copy stack;

    if (size < sizeof *entry || call->state != OUTSIDE_CALL ||
        (has_stack && !stacks_split(entry, sizeof *entry, &size, entry->args,
                                    position_of_call(space_of(thread), entry->instruction),
                                    entry->stack, &stack)) ||
        !call_begin_recorded(trace, thread->tracee, entry, size - sizeof *entry,
                             has_stack ? &stack : NULL))
        return false;
    if (has_stack)
        stacks_publish_rules(space_of(thread));
    thread->uncharged_records++;
    thread->after_call = call->event.instruction;
    if (trace->options->wants & (WANT_ARGUMENTS | WANT_STACKS))
        call->event.instruction = position_of_call(space_of(thread), thread->after_call);
    return true;
}

static inline bool take_exit(struct trace *trace, struct tracee *tracee,
                             const struct ring_exit *exit, size_t size)
{
    return size >= sizeof *exit && tracee->call.state == IN_RECORDED_CALL &&
           call_finish_recorded(trace, tracee, exit->result, exit + 1, size - sizeof *exit,
                                trace->now);
}

static inline bool take_function(struct hooks_thread *thread, const struct ring_function *record,
                                 size_t size, bool has_stack)
{
    thread->uncharged_arrivals++;
    return arrival_take(thread, record, size, has_stack);
}

static inline void take_record(struct hooks *hooks, struct hooks_thread *thread)
{
    struct trace *trace = hooks->trace;
    const void *bytes = next_record(thread);
    /* The tracee can still write the ring, so check and use one copy of the record's head. */
    struct ring_record record = *(const volatile struct ring_record *)bytes;
    bool is_sound = record.size <= MIN(thread->head - thread->tail, RING_MAX_RECORD) &&
                    record.size % EVENT_ALIGNMENT == 0;

    __builtin_prefetch((const char *)bytes + 512);
    if (is_sound &&
        (record.number == RING_EXIT ? take_exit(trace, thread->tracee, bytes, record.size)
         : record.number & RING_FUNCTION
             ? take_function(thread, bytes, record.size, record.number & RING_HAS_STACK)
             : take_entry(trace, thread, bytes, record.size, record.number & RING_HAS_STACK)))
        thread->tail += record.size;
    else
        give_up(trace, thread);
}

static void take_until(struct hooks *hooks, struct hooks_thread *thread, uint64_t until)
{
    struct trace *trace = hooks->trace;
    uint64_t present = trace->now;

    while (thread->next_time <= until) {
        AT_TIME (trace, MIN(thread->next_time, present))
            take_record(hooks, thread);
        peek(hooks, thread);
        if (trace->events.size >= DELIVERY_SIZE)
            emit_deliver_now(trace);
    }
    thread->last_active = present;
}

void drain_finish(struct hooks *hooks, struct hooks_thread *thread)
{
    read_head(hooks, thread);
    take_until(hooks, thread, NEVER - 1);
    activation_send_tallies(hooks->trace, &thread->activations);
    overhead_charge(hooks, thread);
    stop_watching(hooks, thread);
}

static void merge(struct hooks *hooks, uint64_t until)
{
    size_t count;
    struct hooks_thread **awake = awake_threads(hooks, &count);

    for (;;) {
        struct hooks_thread *first = NULL;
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
        take_until(hooks, first, second_time);
    }
}

static void discard(uint8_t *ring, size_t start, size_t end)
{
    start = align_up(start, STUB_PAGE);
    end -= end % STUB_PAGE;
    if (start < end)
        madvise(ring + start, end - start, MADV_REMOVE);
}

/* Frees the pages of an empty ring. With the limit at the head, the thread can write only one
 * record meanwhile, so the pages for that record are kept. */
static void give_back_pages(const struct hooks_thread *thread)
{
    struct stub_thread *slot = thread->slot;
    size_t head = thread->head & (thread->ring_size - 1);

    __atomic_store_n(&slot->limit, thread->head, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&slot->head, __ATOMIC_SEQ_CST) == thread->head) {
        discard(slot->ring, 0, head);
        discard(slot->ring, head + RING_MAX_RECORD, thread->ring_size + RING_MAX_RECORD);
    }
    give_room(thread);
}

static void put_idle_to_sleep(struct hooks *hooks)
{
    uint64_t now = hooks->trace->now;
    size_t count;
    struct hooks_thread **awake = awake_threads(hooks, &count);

    while (count--) {
        struct hooks_thread *thread = awake[count];

        if (thread->tail != thread->head || now < thread->last_active + DOZE_TIME) {
            thread->is_dozing = false;
        } else if (!thread->is_dozing) {
            thread->is_dozing = true;
            thread->last_active = now - DOZE_TIME;
            __atomic_store_n(&thread->slot->is_dozing, 1, __ATOMIC_SEQ_CST);
        } else if (now >= thread->last_active + SLEEP_TIME) {
            give_back_pages(thread);
            stop_watching(hooks, thread);
        }
    }
}

/* Rarely enough to leave the rings' cache lines in peace, and often enough that none fills. */
static void schedule(struct hooks *hooks, uint64_t now, uint64_t fullest_percent)
{
    if (fullest_percent > 25)
        hooks->drain_period = MAX(hooks->drain_period / 4, SHORTEST_PERIOD);
    else if (fullest_percent < 6 && now >= hooks->next_drain)
        hooks->drain_period = MIN(MAX(hooks->drain_period * 2, SHORTEST_PERIOD), LONGEST_PERIOD);
    hooks->next_drain = now + hooks->drain_period;
}

void drain_all(struct hooks *hooks, uint64_t until)
{
    uint64_t now = hooks->trace->now;
    uint64_t fullest_percent = 0;
    size_t count;
    struct hooks_thread **awake = awake_threads(hooks, &count);

    if (count == 0)
        return;
    if (hooks->uses_tsc && now >= hooks->tsc.latest.time + MILLISECOND)
        tsc_calibrate(&hooks->tsc);
    for (size_t i = 0; i < count; i++) {
        read_head(hooks, awake[i]);
        fullest_percent =
            MAX(fullest_percent, (awake[i]->head - awake[i]->tail) * 100 / awake[i]->ring_size);
    }
    merge(hooks, until);
    for (size_t i = 0; i < count; i++) {
        if (awake[i]->last_active == now) {
            give_room(awake[i]);
            AT_TIME (hooks->trace, until)
                activation_send_tallies(hooks->trace, &awake[i]->activations);
            overhead_charge(hooks, awake[i]);
        }
    }
    put_idle_to_sleep(hooks);
    schedule(hooks, now, fullest_percent);
}
