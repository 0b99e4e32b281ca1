/* Preloaded into sctrace: kills it just before its FATAL_STEP'th ptrace request or write to a
 * tracee, and first sends SIGUSR1 to the process SIGNALLED, if that is set. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

static long number_in(const char *variable)
{
    const char *text = getenv(variable);

    return text ? strtol(text, NULL, 10) : 0;
}

static void step(void)
{
    static long steps;

    if (++steps != number_in("FATAL_STEP"))
        return;
    if (number_in("SIGNALLED"))
        kill((pid_t)number_in("SIGNALLED"), SIGUSR1);
    raise(SIGKILL);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
long syscall(long number, ...)
{
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    long args[6];
    va_list list;

    va_start(list, number);
    for (int i = 0; i < 6; i++)
        args[i] = va_arg(list, long);
    va_end(list);
    /* Threads are polled with this request, any number of times. */
    if (number == SYS_ptrace && args[0] != PTRACE_GETREGS && args[0] != PTRACE_GETREGSET)
        step();
    return real(number, args[0], args[1], args[2], args[3], args[4], args[5]);
}

long ptrace(enum __ptrace_request request, ...)
{
    long (*real)(enum __ptrace_request, ...) =
        (long (*)(enum __ptrace_request, ...))dlsym(RTLD_NEXT, "ptrace");
    long args[3];
    va_list list;

    va_start(list, request);
    for (int i = 0; i < 3; i++)
        args[i] = va_arg(list, long);
    va_end(list);
    if (request != PTRACE_GETREGS)
        step();
    return real(request, args[0], args[1], args[2]);
}

ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset)
{
    step();
    return syscall(SYS_pwrite64, fd, bytes, size, offset);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
