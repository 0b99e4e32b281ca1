/* bare_tracer COMMAND...: stops it at every call, asks which that is, and does nothing else. No
 * tracer that stops at every call, and leaves the tracee's CPU alone, can be much faster. */
#include "cases/check.h"
#include <stdbool.h>
#include <sys/ptrace.h>

enum { POLLS = 200, CALL_TRAP = SIGTRAP | 0x80 };

static pid_t next_stop(int *status)
{
    for (int i = 0; i < POLLS; i++) {
        pid_t tid = waitpid(-1, status, __WALL | WNOHANG);

        if (tid)
            return tid;
        sched_yield();
    }
    return waitpid(-1, status, __WALL);
}

int main(int argc, char **argv)
{
    const long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                         PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL;
    struct __ptrace_syscall_info info;
    int status, command_status = 1;

    CHECK(argc > 1);
    pid_t command = fork_child();
    if (command == 0) {
        raise(SIGSTOP);
        execvp(argv[1], argv + 1);
        FAIL("cannot run %s", argv[1]);
    }
    CHECK_EQ(waitpid(command, &status, WUNTRACED), command);
    CHECK(ptrace(PTRACE_SEIZE, command, 0L, options) == 0 && kill(command, SIGCONT) == 0);
    for (pid_t tid; (tid = next_stop(&status)) > 0;) {
        bool is_signal = status >> 16 == 0 && WSTOPSIG(status) != CALL_TRAP;

        if (WIFSTOPPED(status) && !is_signal)
            ptrace(PTRACE_GET_SYSCALL_INFO, tid, sizeof info, &info);
        if (WIFSTOPPED(status))
            ptrace(PTRACE_SYSCALL, tid, 0L, is_signal ? (long)WSTOPSIG(status) : 0L);
        else if (tid == command)
            command_status = status;
    }
    return command_status != 0;
}
