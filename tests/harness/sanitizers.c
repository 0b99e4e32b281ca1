/* Linked into sctrace by --enable-sanitizers. It sets the sanitizers up without the environment,
 * which tests clear and compare, and checks for leaks at each exit where that can work. */
#include "base/clock.h"
#include "os/proc/procfs.h"

#include <errno.h>
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <unistd.h>

/* The lowest Yama scope that keeps an ordinary user from tracing their own children. */
#define YAMA_FORBIDS '2'

static void *main_stack_end;
static void *deepest_frame;

/* A command inherits the limit on cores, so that must stay as it is. os/process/memory_limit.c
 * makes malloc fail on purpose. */
const char *__asan_default_options(void)
{
    return "leak_check_at_exit=0:disable_coredump=0:detect_stack_use_after_return=0:"
           "detect_odr_violation=0:allocator_may_return_null=1";
}

/* LeakSanitizer attaches to the process, and ends it if it cannot. A request that is bound to fail
 * shows whether a filter denies ptrace. */
static bool can_be_traced(void)
{
    SCOPED_BUFFER scope = {0};
    struct procfs_status status;
    struct error ignored;

    procfs_read_path("/proc/sys/kernel/yama/ptrace_scope", &scope);
    return scope.data[0] < YAMA_FORBIDS && procfs_check(&ignored) &&
           procfs_status(gettid(), &status) && !status.tracer &&
           ptrace(PTRACE_CONT, gettid(), NULL, NULL) != 0 && errno == ESRCH;
}

/* The main thread leaves its stack to the one that concludes. LeakSanitizer would not look there,
 * and would wait for ever for a thread that exits as it attaches. */
static bool adopt_main_stack(void)
{
    uint64_t deadline = clock_now() + SECOND;
    struct procfs_status leader;

    while (procfs_status(getpid(), &leader) && leader.state != 'Z') {
        if (clock_now() > deadline)
            return false;
        usleep(100);
    }
    __lsan_register_root_region(deepest_frame,
                                (size_t)((char *)main_stack_end - (char *)deepest_frame));
    return true;
}

static void check_for_leaks(void)
{
    if (can_be_traced() && (gettid() == getpid() || adopt_main_stack()))
        __lsan_do_leak_check();
}

/* tests/run makes the folder, beside the one that holds the program. */
static void send_reports_to_folder(void)
{
    SCOPED_BUFFER path = {0};

    if (!procfs_read_link(getpid(), "exe", &path))
        return;
    path.size = (size_t)(strrchr(path.data, '/') - path.data);
    buffer_add_text(&path, "/../sanitizers/");
    if (access(buffer_text(&path), W_OK) != 0)
        return;
    buffer_add_text(&path, "report");
    __sanitizer_set_report_path(buffer_text(&path));
}

__attribute__((constructor)) static void set_up(void)
{
    enum { LASTING_FRAMES_SIZE = 128 << 10 };

    main_stack_end = __builtin_frame_address(0);
    deepest_frame = (char *)main_stack_end - LASTING_FRAMES_SIZE;
    send_reports_to_folder();
    atexit(check_for_leaks);
}
