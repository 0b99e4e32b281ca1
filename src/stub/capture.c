/* Follows a plan: copies the memory behind a call's arguments into chunks. */
#include "stub/stub.h"

#include <errno.h>
#include <sys/syscall.h>

#define LEAST(first, second) ((first) < (second) ? (first) : (second))

typedef uint64_t __attribute__((aligned(1), may_alias)) loose_word;
typedef int32_t __attribute__((aligned(1), may_alias)) loose_int;

/* A call's success proves nothing, since /dev/null takes any pointer. rt_sigprocmask reads its set
 * before it refuses an operation, so it tells whether a page can be read and does nothing. */
static bool can_read(struct draft *draft, uint64_t address)
{
    uint64_t page = address & ~(uint64_t)(STUB_PAGE - 1);

    if (page == 0 || (page != draft->readable_page && stub_call(SYS_rt_sigprocmask, -1, (long)page,
                                                                0, sizeof(uint64_t), 0) != -EINVAL))
        return false;
    draft->readable_page = page;
    return true;
}

static void copy_bytes(uint8_t *out, const uint8_t *in, size_t size)
{
    enum { LONG_COPY = 256 };
    size_t done = 0;

    if (size >= LONG_COPY) {
        __asm__ volatile("rep movsb" : "+D"(out), "+S"(in), "+c"(size) : : "memory");
        return;
    }
    for (; size - done >= sizeof(loose_word); done += sizeof(loose_word))
        *(loose_word *)(out + done) = *(const loose_word *)(in + done);
    for (; done < size; done++)
        out[done] = in[done];
}

/* Returns how many bytes it copied. `ended` says that the last of them is a string's NUL. */
static size_t copy_in(struct draft *draft, uint8_t *out, uint64_t address, size_t size, bool string,
                      bool *ended)
{
    size_t done = 0;

    *ended = false;
    while (done < size && !*ended && can_read(draft, address + done)) {
        const uint8_t *in =
            (const uint8_t *)(address + done); /* NOLINT(performance-no-int-to-ptr) */
        size_t count = LEAST(size - done, STUB_PAGE - (address + done) % STUB_PAGE);

        if (string) {
            size_t copied = 0;

            while (copied < count && !*ended) {
                out[done + copied] = in[copied];
                *ended = out[done + copied++] == 0;
            }
            count = copied;
        } else {
            copy_bytes(out + done, in, count);
        }
        done += count;
    }
    return done;
}

size_t stub_copy_string(struct draft *draft, char *out, uint64_t address, size_t room)
{
    bool ended;
    size_t size = copy_in(draft, (uint8_t *)out, address, room, true, &ended);

    return ended ? size - 1 : 0;
}

static uint64_t count_elements(struct draft *draft, const struct plan_step *step,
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
static const struct chunk_memory *add_chunk(struct draft *draft, uint64_t address, size_t size,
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

static bool is_due(const struct draft *draft, const struct plan_step *step)
{
    if (draft->phase == PHASE_ENTRY)
        return step->time == STEP_AT_ENTRY;
    return step->time == STEP_ON_SUCCESS || (step->time == STEP_ON_POSITIVE && draft->result);
}

/* NOLINTNEXTLINE(misc-no-recursion): a plan's steps are few. */
static bool run_steps(struct draft *draft, const struct plan_step *step, size_t count,
                      const uint8_t *holder)
{
    for (const struct plan_step *end = step + count; step < end; step += 1 + step->descendants) {
        uint64_t address = *(const loose_word *)(holder + step->pointer_offset);

        if (!is_due(draft, step))
            continue;
        uint64_t elements = count_elements(draft, step, holder);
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
        size_t held = chunk->head.size - sizeof *chunk;

        for (size_t at = 0; step->descendants && held - at >= step->unit; at += step->unit)
            if (!run_steps(draft, step + 1, step->descendants, chunk->bytes + at))
                return false;
    }
    return true;
}

bool stub_capture(struct draft *draft, const struct plan *plan, const uint64_t *args)
{
    return run_steps(draft, plan->steps, plan->step_count, (const uint8_t *)args);
}
