/* walker COMMAND...: prints the address within its page of each frame at the first getppid, as
 * libunwind-ptrace finds them by itself. For x86-64. */
#include <libunwind-ptrace.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

static int run_to_call(pid_t pid)
{
    struct user_regs_struct registers = {0};
    int status;

    waitpid(pid, &status, 0);
    while (WIFSTOPPED(status) && registers.orig_rax != SYS_getppid) {
        ptrace(PTRACE_SYSCALL, pid, 0, WSTOPSIG(status) == SIGTRAP ? 0 : WSTOPSIG(status));
        waitpid(pid, &status, 0);
        ptrace(PTRACE_GETREGS, pid, 0, &registers);
    }
    return WIFSTOPPED(status);
}

int main(int argc, char **argv)
{
    unw_cursor_t cursor;
    unw_word_t address;
    pid_t pid = argc > 1 ? fork() : -1;

    if (pid == 0) {
        ptrace(PTRACE_TRACEME, 0, 0, 0);
        execv(argv[1], argv + 1);
        _exit(127);
    }
    if (pid < 0 || !run_to_call(pid))
        return 1;
    unw_init_remote(&cursor, unw_create_addr_space(&_UPT_accessors, 0), _UPT_create(pid));
    do
        printf("%lu\n", unw_get_reg(&cursor, UNW_REG_IP, &address) ? 0 : address % 4096);
    while (unw_step(&cursor) > 0);
    kill(pid, SIGKILL);
    return waitpid(pid, NULL, 0) != pid;
}
