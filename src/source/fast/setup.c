/* Whether the fast engine can work here, and the memory that all tracees share. */
#include "source/fast/state.h"
#include "source/live/code.h"

#include "arch/instruction.h"
#include "os/trial.h"
#include "stub/image.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Below where the kernel puts mappings of its own accord, yet within what the sanitizers take for
 * the program's memory. */
#define FIRST_WINDOW UINT64_C(0x7e8000000000)

enum { WINDOW_CHOICES = 64 };

static bool may_record(const struct live_options *options, uint32_t classes)
{
    for (enum call_id id = 0; id < CALL_COUNT; id++)
        if (call_by_id(id)->classes & classes && !code_may_need_stack(options, call_by_id(id)) &&
            selection_may_match_row(options->calls, call_by_id(id)))
            return true;
    return false;
}

static bool needs_every_stack(const struct live_options *options)
{
    return options->wants & WANT_STACKS &&
           (options->wants & WANT_ALL_CALLS
                ? selection_is_all(options->stack_calls)
                : !selection_find_missing(options->calls, options->stack_calls));
}

bool fast_suits(const struct live_options *options)
{
    if (needs_every_stack(options))
        return false;
    return options->wants & WANT_ALL_CALLS ||
           may_record(options, CLASS_IO | CLASS_POLL | CLASS_ANY_STAT | CLASS_PURE);
}

bool fast_tracks_files(const struct live_options *options)
{
    if (options->wants & (WANT_TRAFFIC | WANT_FILE_KINDS | WANT_PATHS))
        return true;
    for (enum call_id id = 0; options->wants & WANT_ARGUMENTS && id < CALL_COUNT; id++)
        if (call_moves_socket_data(call_by_id(id)) &&
            selection_may_match_row(options->calls, call_by_id(id)))
            return true;
    return false;
}

/* The calls that we will have tracees make. */
static bool make_our_calls(void)
{
    struct segment segment;
    struct statx file;
    char path[1];

    return segment_create(&segment, STUB_PAGE, 0700) &&
           (intptr_t)shmat(segment.id, NULL, SHM_RDONLY | SHM_EXEC) != -1 &&
           madvise(segment.memory, STUB_PAGE, MADV_DONTFORK) == 0 &&
           syscall(SYS_rt_sigprocmask, -1, segment.memory, NULL, sizeof(uint64_t)) < 0 &&
           errno == EINVAL && readlink("/proc/self", path, sizeof path) > 0 &&
           statx(AT_FDCWD, "/", 0, STATX_TYPE, &file) == 0 &&
           syscall(SYS_clock_gettime, CLOCK_MONOTONIC, segment.memory) == 0;
}

bool fast_exists(struct error *error)
{
    if (!HOST_PATCHES_CODE)
        return error_set(error, "it exists only for x86-64, and this is " HOST_NAME);
    if (!instruction_has_decoder)
        return error_set(error, "this sctrace was built without Zydis");
    return patch_is_supported() ||
           error_set(error, "it needs Linux 5.9 and a processor with FSGSBASE");
}

struct fast *fast_create(const struct trace *trace, struct error *error)
{
    struct segment stub;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const uint8_t *random = (const uint8_t *)getauxval(AT_RANDOM);

    if (!fast_exists(error))
        return NULL;
    if (trace->outer_filter && !trial_succeeds(make_our_calls)) {
        error_set(error, "an inherited seccomp filter forbids calls that it needs");
        return NULL;
    }
    /* It holds no secret, and a tracee may become another user. */
    if (!segment_create(&stub, STUB_CODE_SIZE + sizeof(struct stub_plans), 0755)) {
        error_set(error, "it needs System V shared memory: %s", strerror(errno));
        return NULL;
    }
    struct fast *fast = memory_zeroed(1, sizeof *fast);

    fast->stub = stub;
    /* The first eight of these bytes are our stack's canary. */
    fast->window = FIRST_WINDOW + random[15] % WINDOW_CHOICES * WINDOW_SIZE;
    fast->plans = (void *)((char *)stub.memory + STUB_CODE_SIZE);
    fast->plans->uses_tsc = fast->uses_tsc = tsc_is_trusted();
    fast->next_drain = NEVER;
    memcpy(&fast->labels, stub_image, sizeof fast->labels);
    memcpy(stub.memory, stub_image, stub_image_size);
    memcpy((char *)stub.memory + fast->labels.window_key,
           &(uint32_t){patch_window_key(fast->window)}, sizeof(uint32_t));
    if (fast->uses_tsc)
        tsc_start(&fast->tsc);
    return fast;
}

void fast_abandon(struct trace *trace)
{
    if (trace->fast)
        segment_release(&trace->fast->stub);
    free(trace->fast);
    trace->fast = NULL;
}

struct filter_exemption fast_exemption(const struct trace *trace)
{
    const struct fast *fast = trace->fast;

    return (struct filter_exemption){fast->window, fast->labels.free_calls, STUB_CODE_SIZE};
}
