/* Follows a plan: copies the memory behind a call's arguments into chunks. */
#ifndef STUB_COMMON_CAPTURE_H
#define STUB_COMMON_CAPTURE_H

#include "stub/common/stub.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>

#define LEAST(first, second) ((first) < (second) ? (first) : (second))

typedef uint64_t __attribute__((aligned(1), may_alias)) loose_word;
typedef int32_t __attribute__((aligned(1), may_alias)) loose_int;

/* Populating a page succeeds just where the tracer could read it, and so not in a device's memory
 * or in memfd_secret's. Before Linux 5.14, the probe is an invalid rt_sigprocmask, which reads its
 * set (EFAULT) before it checks the operation (EINVAL). */
INLINE bool probe(const struct draft *draft, uint64_t page)
{
    enum { POPULATE_READ = 22 };

    return draft->can_populate
               ? stub_call(SYS_madvise, (long)page, STUB_PAGE, POPULATE_READ, 0, 0) == 0
               : stub_call(SYS_rt_sigprocmask, -1, (long)page, 0, sizeof(uint64_t), 0) == -EINVAL;
}

/* A call's success proves nothing, since /dev/null takes any pointer. */
INLINE bool can_read(struct draft *draft, uint64_t address)
{
    uint64_t page = address & ~(uint64_t)(STUB_PAGE - 1);
    uint64_t *known = &draft->readable->pages[page / STUB_PAGE % STUB_READABLE_PAGES];

    if (page == 0 || (page != *known && !probe(draft, page)))
        return false;
    *known = page;
    return true;
}

INLINE void copy_bytes(uint8_t *out, const uint8_t *in, size_t size)
{
    size_t done = 0;

    for (; size - done >= sizeof(loose_word); done += sizeof(loose_word))
        *(loose_word *)(out + done) = *(const loose_word *)(in + done);
    for (; done < size; done++)
        out[done] = in[done];
}

/* A page may be taken away after its probe. The tracer suppresses the SIGSEGV or SIGBUS, but if the
 * thread blocks that signal, the kernel has by then reset its action to SIG_DFL. So such a thread
 * copies with process_vm_readv. */
INLINE int32_t choose_copier(void)
{
    uint64_t mask = UINT64_MAX;

    stub_call(SYS_rt_sigprocmask, SIG_BLOCK, 0, (long)&mask, sizeof mask, 0);
    return mask & (1U << (SIGSEGV - 1) | 1U << (SIGBUS - 1))
               ? (int32_t)stub_call(SYS_getpid, 0, 0, 0, 0, 0)
               : COPIER_STUB;
}

INLINE bool copy_by_kernel(struct draft *draft, const uint8_t *out, uint64_t address, size_t size)
{
    const uint64_t ends[] = {(uintptr_t)out, size, address, size};
    long copied = stub_call(SYS_process_vm_readv, draft->readable->copier, (long)ends, 1,
                            (long)(ends + 2), 1);

    draft->has_failed |= copied < 0 && copied != -EFAULT;
    return copied > 0;
}

/* Returns how many bytes it copied. `ended` says that the last byte is a string's NUL. */
INLINE size_t copy_in(struct draft *draft, uint8_t *out, uint64_t address, size_t size, bool string,
                      bool *ended)
{
    size_t done = 0;

    *ended = false;
    if (draft->readable->copier == COPIER_UNKNOWN)
        draft->readable->copier = choose_copier();
    while (done < size && !*ended) {
        const uint8_t *in =
            (const uint8_t *)(address + done); /* NOLINT(performance-no-int-to-ptr) */
        size_t count = LEAST(size - done, STUB_PAGE - (address + done) % STUB_PAGE);
        bool is_by_kernel = draft->readable->copier != COPIER_STUB;

        if (is_by_kernel ? !copy_by_kernel(draft, out + done, address + done, count)
                         : !can_read(draft, address + done))
            break;
        if (string) {
            size_t copied = 0;

            for (in = is_by_kernel ? out + done : in; copied < count && !*ended;) {
                out[done + copied] = in[copied];
                *ended = out[done + copied++] == 0;
            }
            count = copied;
        } else if (!is_by_kernel) {
            copy_bytes(out + done, in, count);
        }
        done += count;
    }
    return done;
}

/* Returns the length of the string, or 0 if it cannot be read whole. */
INLINE size_t stub_copy_string(struct draft *draft, char *out, uint64_t address, size_t room)
{
    bool ended;
    size_t size = copy_in(draft, (uint8_t *)out, address, room, true, &ended);

    return ended ? size - 1 : 0;
}

INLINE uint64_t count_elements(struct draft *draft, const struct plan_step *step,
                               const uint8_t *holder)
{
    const uint8_t *place = holder + step->sibling_offset;
    int32_t narrow = *(const loose_int *)place;
    uint64_t sibling = step->sibling_size == 8 ? *(const loose_word *)place : (uint64_t)narrow;
    bool ended;

    switch (step->length) {
    case STEP_SIBLING:
        return sibling;
    case STEP_BITS:
        return narrow < 0 ? 0 : (sibling + 63) / 64 * 8;
    case STEP_RESULT:
        return LEAST(sibling, draft->result);
    case STEP_POINTED:
        if (copy_in(draft, (uint8_t *)&narrow, sibling, sizeof narrow, false, &ended) <
            sizeof narrow)
            return 0;
        return (uint64_t)narrow;
    case STEP_TRANSFER:
        if (draft->phase == PHASE_EXIT) {
            sibling = LEAST(sibling, draft->transfer);
            draft->transfer -= sibling;
        }
        return sibling;
    default:
        return step->limit;
    }
}

/* Null if there is no room. A string may yet fit when its limit does not. */
INLINE const struct chunk_memory *add_chunk(struct draft *draft, uint64_t address, size_t size,
                                            bool string)
{
    struct chunk_memory *chunk = (void *)draft->next;
    size_t room = (size_t)(draft->end - draft->next);
    bool ended;

    if (room < sizeof *chunk || (!string && size > room - sizeof *chunk))
        return NULL;
    size_t asked = LEAST(size, room - sizeof *chunk);
    size_t held = copy_in(draft, chunk->bytes, address, asked, string, &ended);
    bool faulted = !ended && held < asked;

    if (!ended && !faulted && asked < size)
        return NULL;
    chunk->head = (struct chunk){(uint32_t)(sizeof *chunk + held), CHUNK_MEMORY,
                                 (uint8_t)draft->phase, faulted ? MEMORY_FAULTED : 0};
    chunk->address = address;
    stub_end_chunk(draft, &chunk->head);
    return chunk;
}

INLINE bool is_due(const struct draft *draft, const struct plan_step *step)
{
    if (draft->phase == PHASE_ENTRY)
        return step->time == STEP_AT_ENTRY;
    return step->time == STEP_ON_SUCCESS || (step->time == STEP_ON_POSITIVE && draft->result);
}

/* Some steps, to be run on each element of what their parent copied. */
struct level {
    const struct plan_step *first;
    const struct plan_step *next;
    const struct plan_step *end;
    const uint8_t *holder;
    size_t left; /* bytes from the holder on */
    size_t unit;
};

/* Adds chunks, and returns false if they do not fit or cannot be had. */
INLINE bool stub_capture(struct draft *draft, const struct plan *plan, const uint64_t *args)
{
    struct level levels[PLAN_MAX_STEPS + 1];
    struct level *level = levels;

    *level = (struct level){plan->steps,           plan->steps, plan->steps + plan->step_count,
                            (const uint8_t *)args, 1,           1};
    for (;;) {
        if (level->left < level->unit) {
            if (level == levels)
                return !draft->has_failed;
            level--;
            continue;
        }
        const struct plan_step *step = level->next;

        if (step >= level->end) {
            level->next = level->first;
            level->holder += level->unit;
            level->left -= level->unit;
            continue;
        }
        level->next += 1 + step->descendants;
        if (!is_due(draft, step))
            continue;
        uint64_t address = *(const loose_word *)(level->holder + step->pointer_offset);
        uint64_t elements = count_elements(draft, step, level->holder);
        bool string = step->kind == STEP_STRING;

        if (!address || (!elements && !string) || !step->limit)
            continue;
        /* What a negative length means depends on the call. */
        if (step->kind == STEP_REFUSAL || (int64_t)elements < 0)
            return false;
        /* One byte more tells a string of just that length from a longer one. */
        const struct chunk_memory *chunk =
            add_chunk(draft, address, LEAST(elements, step->limit) * step->unit + string, string);

        if (!chunk)
            return false;
        if (step->descendants)
            *++level = (struct level){step + 1,
                                      step + 1,
                                      step + 1 + step->descendants,
                                      chunk->bytes,
                                      chunk->head.size - sizeof *chunk,
                                      step->unit};
    }
}

#endif
