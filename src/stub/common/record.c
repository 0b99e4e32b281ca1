/* The work of the hooks: writes the records of calls and functions, or asks the tracer for a stop.
 */
#include "stub/common/describe.h"
#include "stub/common/stack.h"

#include <linux/futex.h>
#include <time.h>

enum { LAST_ERROR = 4095, CALL_SIZE = 2 };
/* Nobody wakes a thread whose tracer has died, so each futex wait times out to check the owner
 * word. */
enum { PATIENCE_NS = 20000000 };

INLINE uint64_t read_clock(void)
{
    if (stub_shared.uses_tsc)
        return __builtin_ia32_rdtsc();
    struct timespec now = {0};

    stub_call(SYS_clock_gettime, CLOCK_MONOTONIC, (long)&now, 0, 0, 0);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

INLINE void ring_doorbell(void)
{
    if (!__atomic_exchange_n(&stub_shared.doorbell, 1, __ATOMIC_SEQ_CST))
        stub_call(SYS_futex, (long)&stub_shared.doorbell, FUTEX_WAKE, 1, 0, 0);
}

/* Returns false if there is no tracer to wait for. */
INLINE bool ask(struct stub_thread *thread, enum stub_request request)
{
    struct timespec patience = {.tv_nsec = PATIENCE_NS};

    if (LOAD(stub_shared.owner) & FUTEX_OWNER_DIED)
        return false;
    STORE(thread->request, request);
    ring_doorbell();
    stub_call(SYS_futex, (long)&thread->request, FUTEX_WAIT, request, (long)&patience, 0);
    return true;
}

/* Null if the record cannot be written. */
INLINE void *begin(struct stub_thread *thread, struct draft *draft, size_t fixed_size)
{
    uint8_t *start = thread->ring + (thread->head & thread->ring_mask);

    while (thread->head > LOAD(thread->limit))
        if (LOAD(thread->is_closed) || !ask(thread, REQUEST_ROOM))
            return NULL;
    draft->next = start + fixed_size;
    draft->end = start + RING_MAX_RECORD;
    draft->result = draft->transfer = 0;
    draft->has_failed = false;
    draft->readable = &thread->readable;
    draft->can_populate = stub_shared.can_populate;
    if (thread->readable.unmappings != LOAD(stub_shared.unmappings)) {
        thread->readable.unmappings = LOAD(stub_shared.unmappings);
        for (int i = 0; i < STUB_READABLE_PAGES; i++)
            STORE(thread->readable.pages[i], 0);
    }
    return start;
}

INLINE void publish(struct stub_thread *thread, struct ring_record *record,
                    const struct draft *draft)
{
    uint32_t size = (uint32_t)(draft->next - (uint8_t *)record);

    record->size = size;
    /* This store commits the record. A thread that is taken out of the stub before it has recorded
     * nothing. */
    STORE(thread->head, thread->head + size);
    if (LOAD(thread->is_dozing)) {
        STORE(thread->is_dozing, 0);
        ring_doorbell();
    }
}

INLINE void set_known(uint32_t fd, uint8_t known)
{
    if (fd < STUB_DESCRIPTORS)
        STORE(stub_shared.known[fd], known);
}

/* By the time that the tracer reads a record, a descriptor may be another file. So a call is
 * recorded only if the tracer knows its files already. */
INLINE bool files_are_known(const struct stub_thread *thread, unsigned arguments)
{
    for (const uint64_t *argument = thread->frame.args; arguments; arguments >>= 1, argument++) {
        int fd = (int)*argument;

        if (arguments & 1 && fd >= 0 && (fd >= STUB_DESCRIPTORS || !LOAD(stub_shared.known[fd])))
            return false;
    }
    return true;
}

INLINE bool meets_guard(uint64_t start, uint64_t size)
{
    uint32_t version = LOAD(stub_shared.guard_version);

    for (uint32_t i = 0; i < LOAD(stub_shared.guard_count); i++)
        if (start < LOAD(stub_shared.guards[i].end) &&
            start + size > LOAD(stub_shared.guards[i].start))
            return true;
    return version % 2 || version != LOAD(stub_shared.guard_version);
}

/* Asking /proc for a path costs more than the open did. Programs that walk trees follow no link
 * from a directory that the tracer knows, so there the name is enough. */
INLINE uint64_t name_in_known_directory(const struct stub_thread *thread)
{
    const uint64_t *args = thread->frame.args;

    return thread->number == SYS_openat && args[2] & O_NOFOLLOW && (int)args[0] >= 0 &&
                   files_are_known(thread, 1)
               ? args[1]
               : 0;
}

/* A longer time means that the thread was preempted, which is no cost of the stub's. */
INLINE void note_extra_time(struct stub_thread *thread, uint64_t time)
{
    enum { LONGEST = 200000 };

    thread->extra_time += time < LONGEST ? time : 0;
}

INLINE bool record_entry(struct stub_thread *thread)
{
    const struct stub_frame *frame = &thread->frame;
    const struct plan *plan = plan_find(&stub_shared.plans, frame->value, frame->args);
    struct draft draft;

    if (LOAD(thread->is_closed) || !plan || plan->stops ||
        (plan->is_guarded && meets_guard(frame->args[0], frame->args[1])))
        return false;
    thread->calls++;
    thread->plan = (uint16_t)(plan - stub_shared.plans.plans);
    if (plan->is_ignored) {
        thread->bracket = BRACKET_IGNORED;
        return true;
    }
    struct ring_entry *record = begin(thread, &draft, sizeof *record);

    if (!record || !files_are_known(thread, plan->descriptors))
        return false;
    uint64_t began = plan->step_count || plan->copies_stack ? read_clock() : 0;

    draft.phase = PHASE_ENTRY;
    if (plan->step_count && !stub_capture(&draft, plan, frame->args))
        return false;
    if (plan->polls_one && draft.next > (uint8_t *)(record + 1)) {
        uint32_t fd =
            *(const uint32_t *)(const void *)((const struct chunk_memory *)(record + 1))->bytes;

        if (fd < STUB_DESCRIPTORS && !LOAD(stub_shared.known[fd]))
            return false;
    }
    if (plan->copies_stack && !stack_add_of_call(thread, &draft, frame->resume + CALL_SIZE))
        return false;
    if (plan->effect == EFFECT_CLOSES)
        /* Before the call, since another thread can reuse the number as soon as it is closed. */
        set_known((uint32_t)frame->args[0], 0);
    thread->bracket = BRACKET_RECORDED;
    thread->returned_at = 0;
    thread->number = (int32_t)frame->value;
    record->head.number = thread->number | (plan->copies_stack ? RING_HAS_STACK : 0);
#pragma GCC unroll 6
    for (int i = 0; i < CALL_MAX_ARGS; i++)
        record->args[i] = frame->args[i];
    record->instruction = frame->resume + CALL_SIZE;
    record->stack = frame->stack;
    record->head.time = read_clock();
    if (began)
        note_extra_time(thread, record->head.time - began);
    publish(thread, &record->head, &draft);
    return true;
}

INLINE bool record_exit(struct stub_thread *thread)
{
    uint64_t now = thread->returned_at = read_clock();
    const struct plan *plan = &stub_shared.plans.plans[thread->plan % STUB_PLANS];
    int64_t result = (int64_t)thread->frame.value;
    bool succeeded = result >= 0 || result < -LAST_ERROR;
    enum plan_effect effect = succeeded ? plan->effect : EFFECT_NONE;
    struct draft draft;
    struct ring_exit *record = begin(thread, &draft, sizeof *record);

    /* A signal for this thread would have stopped it and taken it out of the stub. So an EINTR or a
     * short write here may be due to tracing, and the tracer must decide whether the call goes
     * on. */
    if (!record || result == -EINTR || effect == EFFECT_HANDS_OVER ||
        (plan->may_be_cut && result > 0 && (uint64_t)result < thread->frame.args[2]))
        return false;
    draft.phase = PHASE_EXIT;
    draft.result = draft.transfer = (uint64_t)result;
    if (succeeded && plan->step_count && !stub_capture(&draft, plan, thread->frame.args))
        return false;
    if (effect == EFFECT_DESCRIBES &&
        !stub_describe(&draft, (int)result, name_in_known_directory(thread)))
        return false;
    if (plan->step_count || effect == EFFECT_DESCRIBES)
        note_extra_time(thread, read_clock() - now);
    record->head.number = RING_EXIT;
    record->head.time = now;
    record->result = result;
    publish(thread, &record->head, &draft);
    if (effect == EFFECT_MAKES || effect == EFFECT_DESCRIBES)
        set_known((uint32_t)result, 1);
    return true;
}

INLINE void add_result(struct stub_thread *thread, struct draft *draft,
                       struct ring_function *record)
{
    bool ended;

    record->values[0] = thread->frame.value;
    record->values[1] = 0;
    if (thread->notes.result_stack == thread->frame.stack && (uint32_t)thread->frame.value == 0)
        copy_in(draft, (uint8_t *)&record->values[1], thread->notes.result_place, sizeof(uint64_t),
                false, &ended);
}

INLINE bool record_function(struct stub_thread *thread, uint32_t site)
{
    const struct stub_frame *frame = &thread->frame;
    struct draft draft;
    struct ring_function *record = begin(thread, &draft, sizeof *record);

    if (!record)
        return false;
    record->head.number = RING_FUNCTION;
    record->resume = frame->resume;
    record->stack = frame->stack;
    /* The trampoline has just written below the stack pointer, so only a new page could fault. */
    record->return_address = frame->stack % STUB_PAGE ? word_at(frame->stack) : 0;
    if (site & SITE_IS_RETURN) {
        add_result(thread, &draft, record);
    } else {
#pragma GCC unroll 3
        for (int i = 0; i < FUNCTION_ARGUMENTS; i++)
            record->values[i] = frame->args[i];
    }
    if (site & SITE_GIVES_PLACE) {
        thread->notes.result_place = frame->args[0];
        thread->notes.result_stack = frame->stack;
    }
    if (site & SITE_TAKES_STACK && thread->notes.repeated_stack != frame->stack) {
        if (!stack_add_of_entry(thread, &draft))
            return false;
        record->head.number |= RING_HAS_STACK;
    }
    record->head.time = read_clock();
    publish(thread, &record->head, &draft);
    thread->notes.repeated_stack = 0;
    if (site & SITE_IS_RETURN && thread->notes.result_stack == frame->stack)
        thread->notes.result_stack = 0;
    return true;
}

/* The tracer answers with PTRACE_INTERRUPT and moves the thread out of the stub, so this returns
 * only if the tracer is gone. */
INLINE void await_stop(struct stub_thread *thread)
{
    while (ask(thread, REQUEST_STOP))
        continue;
}

void stub_enter(struct stub_thread *thread)
{
    if (!thread->calls_stop && !record_entry(thread))
        await_stop(thread);
}

void stub_function(struct stub_thread *thread)
{
    uint32_t site = (uint32_t)word_at(thread->frame.resume - sizeof site);

    if (site & SITE_STOPS || !record_function(thread, site))
        await_stop(thread);
}

void stub_leave(struct stub_thread *thread)
{
    if (thread->calls_stop)
        return;
    const struct plan *plan = &stub_shared.plans.plans[thread->plan % STUB_PLANS];
    /* An exchange, so that the store is visible before is_closed is loaded. thread_close does the
     * reverse, and so one of the two sees the other. */
    enum bracket_state bracket =
        __atomic_exchange_n(&thread->bracket, BRACKET_NONE, __ATOMIC_SEQ_CST);

    if (plan->sets_mask)
        thread->readable.copier = COPIER_UNKNOWN;
    if (plan->may_unmap)
        __atomic_add_fetch(&stub_shared.unmappings, 1, __ATOMIC_SEQ_CST);
    if (bracket == BRACKET_NONE)
        thread->has_missed = 1;
    if (bracket == BRACKET_NONE || LOAD(thread->is_closed) ||
        (bracket == BRACKET_RECORDED && !record_exit(thread)))
        await_stop(thread);
}
