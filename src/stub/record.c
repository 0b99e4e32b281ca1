/* Writes a call's two records. */
#include "stub/stub.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <time.h>

enum { LAST_ERROR = 4095 };
/* A call begins only with room for both records of a usual one, since a handover costs more. */
enum { USUAL_ROOM = 4096 };

/* Placed by the linker script. */
extern const struct stub_plans stub_plans __attribute__((visibility("hidden")));

static inline uint64_t read_clock(void)
{
    struct timespec now = {0};

    if (stub_plans.uses_tsc)
        return __builtin_ia32_rdtsc();
    stub_call(SYS_clock_gettime, CLOCK_MONOTONIC, (long)&now, 0, 0, 0);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

static inline uint64_t room_left(const struct stub_thread *thread)
{
    return RING_SIZE - (thread->head - __atomic_load_n(&thread->tail, __ATOMIC_ACQUIRE));
}

static inline void *begin(struct stub_thread *thread, struct draft *draft, size_t fixed_size)
{
    uint64_t room = room_left(thread);
    uint8_t *start = thread->ring + thread->head % RING_SIZE;

    if (room < fixed_size || room > RING_SIZE || __atomic_load_n(&thread->closed, __ATOMIC_RELAXED))
        return NULL;
    draft->next = start + fixed_size;
    draft->end = start + (room < RING_MAX_RECORD ? room : RING_MAX_RECORD);
    draft->readable_page = 0;
    return start;
}

static inline void publish(struct stub_thread *thread, struct ring_record *record,
                           const struct draft *draft)
{
    uint32_t size = (uint32_t)(draft->next - (uint8_t *)record);

    record->size = size;
    __atomic_store_n(&thread->head, thread->head + size, __ATOMIC_RELEASE);
}

static inline volatile uint8_t *known_files(const struct stub_thread *thread)
{
    return (volatile uint8_t *)thread->known; /* NOLINT(performance-no-int-to-ptr) */
}

static inline void set_known(const struct stub_thread *thread, uint32_t fd, uint8_t known)
{
    if (fd < STUB_DESCRIPTORS)
        known_files(thread)[fd] = known;
}

/* By the time that the tracer reads a record, a descriptor may be another file. */
static inline bool files_are_known(const struct stub_thread *thread, unsigned arguments)
{
    for (const uint64_t *argument = thread->frame.args; arguments; arguments >>= 1, argument++) {
        int fd = (int)*argument;

        if (arguments & 1 && fd >= 0 && (fd >= STUB_DESCRIPTORS || !known_files(thread)[fd]))
            return false;
    }
    return true;
}

/* Asking /proc for a path costs more than the open did. Programs that walk trees follow no link
 * from a directory that the tracer knows, so there the name is enough. */
static inline uint64_t name_in_known_directory(const struct stub_thread *thread)
{
    const struct stub_frame *frame = &thread->frame;

    return frame->number == SYS_openat && frame->args[2] & O_NOFOLLOW && (int)frame->args[0] >= 0 &&
                   files_are_known(thread, 1)
               ? frame->args[1]
               : 0;
}

bool stub_enter(struct stub_thread *thread)
{
    const struct stub_frame *frame = &thread->frame;
    const struct plan *plan = plan_find(&stub_plans, frame->number, frame->args);
    struct draft draft;

    if (room_left(thread) < USUAL_ROOM) {
        thread->lacked_room = 1;
        return false;
    }
    struct ring_entry *record = begin(thread, &draft, sizeof *record);

    if (!record || !plan || plan->stops || !files_are_known(thread, plan->descriptors))
        return false;
    draft.phase = PHASE_ENTRY;
    if (plan->step_count && !stub_capture(&draft, plan, frame->args))
        return false;
    if (plan->effect == EFFECT_CLOSES)
        set_known(thread, (uint32_t)frame->args[0], 0);
    thread->plan = (uint64_t)(plan - stub_plans.plans);
    thread->returned_at = 0;
    record->head.number = (int32_t)frame->number;
#pragma GCC unroll 6
    for (int i = 0; i < CALL_MAX_ARGS; i++)
        record->args[i] = frame->args[i];
    record->instruction = frame->resume;
    record->stack = frame->stack;
    record->head.time = read_clock();
    publish(thread, &record->head, &draft);
    return true;
}

bool stub_leave(struct stub_thread *thread)
{
    uint64_t now = read_clock();
    const struct plan *plan = &stub_plans.plans[thread->plan % STUB_PLANS];
    int64_t result = thread->frame.result;
    bool succeeded = result >= 0 || result < -LAST_ERROR;
    enum plan_effect effect = succeeded ? plan->effect : EFFECT_NONE;
    struct draft draft;
    struct ring_exit *record = begin(thread, &draft, sizeof *record);

    thread->returned_at = now;
    /* No signal came to this thread, or it would not be here: the wait may have to go on. */
    if (!record || result == -EINTR || effect == EFFECT_HANDS_OVER)
        return false;
    draft.phase = PHASE_EXIT;
    draft.result = draft.transfer = (uint64_t)result;
    if (succeeded && plan->step_count && !stub_capture(&draft, plan, thread->frame.args))
        return false;
    if (effect == EFFECT_DESCRIBES &&
        !stub_describe(&draft, (int)result, name_in_known_directory(thread)))
        return false;
    record->head.number = RING_EXIT;
    record->head.time = now;
    record->result = result;
    publish(thread, &record->head, &draft);
    if (effect == EFFECT_MAKES || effect == EFFECT_DESCRIBES)
        set_known(thread, (uint32_t)result, 1);
    return true;
}
