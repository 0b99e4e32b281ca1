#include "tracer/hooks/overhead.h"

#include "stub/common/image.h"

#include <sys/mman.h>
#include <sys/syscall.h>

/* Fewer hooked calls cost less than a tick in all, and less than measuring their cost. */
enum { FEWEST_CALLS_TO_PRICE = 20000 };
enum { ROUNDS = 7, CALLS_IN_ROUND = 100, RING_SIZE = 64 << 10 };
enum {
    SIZE = WINDOW_SHARED + sizeof(struct stub_shared) + sizeof(struct stub_thread) + RING_SIZE +
           RING_MAX_RECORD
};

/* Not at WINDOW_START, where an sctrace that traces us would have its own stub. */
#define PLACE (WINDOW_START + WINDOW_SIZE / 2)

/* The nanoseconds for one call, in the quickest round. */
static double time_calls(uint64_t slot, uint64_t enter, uint64_t leave)
{
    uint64_t best = NEVER;

    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start = clock_now();

        hook_rehearse(slot, enter, leave, SYS_getpid, CALLS_IN_ROUND);
        best = MIN(best, clock_now() - start);
    }
    return (double)best / CALLS_IN_ROUND;
}

static double excess(double time, double bare)
{
    return time > bare ? time - bare : 0;
}

/* Times the stub in our own process. The prices stay 0 if we may not make memory executable. */
static void find_prices(struct hooks *hooks)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    char *window = mmap((void *)PLACE, SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    struct stub_labels labels;

    hooks->is_priced = true;
    if (window == MAP_FAILED)
        return;
    struct stub_shared *shared = (void *)(window + WINDOW_SHARED);
    struct stub_thread *slot = (void *)(shared + 1);

    memcpy(&labels, stub_image, sizeof labels);
    memcpy(window, stub_image, stub_image_size);
    window[WINDOW_ARMED] = 1;
    shared->uses_tsc = hooks->uses_tsc;
    shared->plans.first[SYS_getpid] = 1;
    slot->limit = UINT64_MAX;
    slot->ring_mask = RING_SIZE - 1;
    if (mprotect(window, WINDOW_DIRECTORY, PROT_READ | PROT_EXEC) == 0) {
        uint64_t enter = PLACE + labels.hooks[HOOK_ENTER].start;
        uint64_t leave = PLACE + labels.hooks[HOOK_LEAVE].start;
        double bare = time_calls((uintptr_t)slot, 0, 0);

        hooks->recorded_price = excess(time_calls((uintptr_t)slot, enter, leave), bare);
        shared->plans.plans[1].is_ignored = true;
        hooks->ignored_price = excess(time_calls((uintptr_t)slot, enter, leave), bare);
    }
    munmap(window, SIZE);
}

void overhead_charge(struct hooks *hooks, struct hooks_thread *thread)
{
    struct cpu_time *cost = &thread->tracee->process->cpu.features;
    uint64_t calls = thread->slot->calls - thread->charged_calls;
    uint64_t extra = thread->slot->extra_time - thread->charged_time;
    uint64_t recorded = MIN(thread->uncharged_records, calls);
    /* A function's hook does about half of what the two hooks of a recorded call do. */
    uint64_t arrivals = thread->uncharged_arrivals;

    thread->uncharged_arrivals = 0;
    thread->charged_calls += calls;
    thread->charged_time += extra;
    thread->uncharged_records = 0;
    /* The slot is the tracee's to write, but it can spoil only its own figure. */
    if (calls > UINT32_MAX || extra > UINT64_C(1) << 48)
        return;
    hooks->calls += calls + arrivals;
    if (!hooks->is_priced && hooks->calls >= FEWEST_CALLS_TO_PRICE)
        find_prices(hooks);
    cost->user_ns += (uint64_t)(((double)recorded + (double)arrivals / 2) * hooks->recorded_price +
                                (double)(calls - recorded) * hooks->ignored_price);
    cost->kernel_ns += hooks->uses_tsc ? (uint64_t)((double)extra * hooks->tsc.period) : extra;
}
