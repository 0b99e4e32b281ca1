/* Kills a tracer at every step, and checks its victim each time.
 *
 *     killer requests|instructions quiet|signalled plain|generated|functions [PRELOAD]
 *
 * Prints how many steps there were. */
#include "victim.h"

#include "sctrace/ring.h"

#include <linux/futex.h>
#include <sys/ptrace.h>
#include <sys/user.h>

enum { STEADY_ROUNDS = 3000, STEPS_TO_RETURN = 8, LOOKS_BETWEEN_STOPS = 250 };

static int is_signalled;
static int has_generated_code;
static int has_functions;
static int has_left_function;

static void set_number(const char *variable, long number)
{
    char text[32];

    snprintf(text, sizeof text, "%ld", number);
    setenv(variable, text, 1);
}

static pid_t start_tracer(const char *preload, long fatal_step)
{
    pid_t tracer = fork_child();

    if (tracer)
        return tracer;
    if (preload)
        setenv("LD_PRELOAD", preload, 1);
    set_number("FATAL_STEP", fatal_step);
    set_number("SIGNALLED", is_signalled ? victim->pid : 0);
    set_number("VICTIM", victim->pid);
    execlp("sctrace", "sctrace", "--engine=fast", "-qc", "-o", "trace", "-p", getenv("VICTIM"),
           has_functions ? "--funcs=call_keeps_state*" : NULL, "-T", NULL);
    _exit(127);
}

static int open_memory(void)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/mem", victim->pid);
    return open(path, O_RDWR | O_CLOEXEC);
}

#define FUNCTION_HOOK_LABEL \
    (WINDOW_START + offsetof(struct stub_labels, hooks[HOOK_FUNCTION].start))
#define SHARED (WINDOW_START + WINDOW_SHARED)
#define IN_SLOT(member) (SHARED + sizeof(struct stub_shared) + offsetof(struct stub_thread, member))

static uint64_t peek(int memory, uint64_t address)
{
    uint64_t word = 0;

    return pread(memory, &word, sizeof word, (off_t)address) == sizeof word ? word : 0;
}

static void poke(int memory, uint64_t address, uint64_t value, size_t size)
{
    CHECK_EQ(pwrite(memory, &value, size, (off_t)address), size);
}

/* Returns false if the tracer ends first. */
static int await_free_running(pid_t tracer)
{
    int memory = open_memory();
    siginfo_t info = {0};
    unsigned looks = 0;

    for (time_t end = time(NULL) + 20; peek(memory, IN_SLOT(calls)) < STEADY_ROUNDS && !info.si_pid;
         usleep(200)) {
        CHECK(time(NULL) < end);
        /* With functions the sleeper has a slot for a moment. After a stop, the first is free. */
        if (has_functions && ++looks % LOOKS_BETWEEN_STOPS == 0 &&
            peek(memory, IN_SLOT(calls)) == 0)
            kill(victim->pid, SIGURG);
        waitid(P_PID, (id_t)tracer, &info, WEXITED | WNOHANG | WNOWAIT);
    }
    close(memory);
    return !info.si_pid;
}

/* Returns whether it was killed. */
static int trace_and_leave(const char *preload, long fatal_step)
{
    pid_t tracer = start_tracer(preload, fatal_step);
    int status;

    if (await_free_running(tracer))
        kill(tracer, SIGINT);
    CHECK_EQ(waitpid(tracer, &status, 0), tracer);
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
}

static long kill_at_requests(const char *preload)
{
    for (long step = 1;; step++) {
        fprintf(stderr, "step %ld\r", step);
        victim_start(has_generated_code);
        int was_killed = trace_and_leave(preload, step);

        victim_finish(was_killed && is_signalled);
        if (!was_killed)
            return step;
    }
}

static uint64_t step_once(void)
{
    struct user_regs_struct registers;
    int status;

    CHECK_EQ(ptrace(PTRACE_SINGLESTEP, victim->pid, 0, 0), 0);
    CHECK_EQ(waitpid(victim->pid, &status, 0), victim->pid);
    CHECK(WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP);
    CHECK_EQ(ptrace(PTRACE_GETREGS, victim->pid, 0, &registers), 0);
    return registers.rip;
}

static void step_to_next_round(void)
{
    for (long round = victim->rounds; victim->rounds == round;)
        step_once();
}

/* A killed tracer leaves its hooks armed. We take its place, walk the thread to an instruction, and
 * then do what the kernel does at the tracer's death. Returns whether the round is not over yet. */
static int die_after(int memory, long steps, long *steps_in_stub)
{
    uint64_t place = 0;

    CHECK_EQ(ptrace(PTRACE_SEIZE, victim->pid, 0, 0), 0);
    CHECK_EQ(ptrace(PTRACE_INTERRUPT, victim->pid, 0, 0), 0);
    CHECK_EQ(waitpid(victim->pid, NULL, 0), victim->pid);
    step_to_next_round();
    poke(memory, SHARED, 1, sizeof(uint32_t));
    poke(memory, IN_SLOT(limit), UINT64_MAX, sizeof(uint64_t));
    poke(memory, IN_SLOT(selector), has_generated_code ? SELECTOR_BLOCK : 0, sizeof(uint32_t));
    long round = victim->rounds;
    uint64_t function_hook = WINDOW_START + (peek(memory, FUNCTION_HOOK_LABEL) & UINT32_MAX);

    for (int hooks = 0, steps_since = 0; steps--;) {
        place = step_once();
        hooks += place == function_hook;
        /* Past its entry's hook and its return's, the rest of a round is as without functions. */
        has_left_function |=
            hooks == 2 && place - WINDOW_START >= WINDOW_SIZE && ++steps_since > STEPS_TO_RETURN;
    }
    *steps_in_stub += place - WINDOW_START < WINDOW_DIRECTORY;
    int goes_on = victim->rounds == round;

    poke(memory, SHARED, FUTEX_OWNER_DIED, sizeof(uint32_t));
    if (is_signalled)
        kill(victim->pid, SIGUSR1);
    CHECK_EQ(ptrace(PTRACE_DETACH, victim->pid, 0, 0), 0);
    await_count(&victim->rounds, round + 3);
    return goes_on;
}

static long kill_at_instructions(void)
{
    long steps = 0;
    long steps_in_stub = 0;

    victim_start(has_generated_code);
    pid_t tracer = start_tracer(NULL, 0);
    int memory = open_memory();

    CHECK(await_free_running(tracer));
    kill(tracer, SIGKILL);
    CHECK_EQ(waitpid(tracer, NULL, 0), tracer);
    victim->page_to_unprotect = SHARED;
    await_count(&victim->rounds, victim->rounds + 3);
    while (die_after(memory, steps++, &steps_in_stub) && !(has_functions && has_left_function))
        continue;
    victim_finish(is_signalled ? steps : 0);
    return steps_in_stub;
}

int main(int argc, char **argv)
{
    CHECK(argc >= 4);
    is_signalled = strcmp(argv[2], "signalled") == 0;
    has_generated_code = strcmp(argv[3], "generated") == 0;
    has_functions = strcmp(argv[3], "functions") == 0;
    printf("%ld\n",
           strcmp(argv[1], "requests") == 0 ? kill_at_requests(argv[4]) : kill_at_instructions());
    return 0;
}
