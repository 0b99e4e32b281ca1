/* Wherever a signal lands in a hot call, its handler finds the program's own instruction,
 * registers, flags and callers, and the call is made exactly once. An argument gives the number of
 * signals, and asks for one more at each instruction that a tracer has added. */
#include "added.h"
#include <execinfo.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <time.h>

enum { KEPT_FLAGS = 0xcd5, SET_FLAGS = 0x4c1 };

volatile long fired, inside, stack, calls;
static const uint64_t one = 1;
static int counter;
static void *caller;

void add_until_fired(int fd, const void *bytes, size_t size);
extern const char loop_start[], loop_end[];
__asm__(".text\n .p2align 4\n"
        ".type add_until_fired, @function\n"
        "add_until_fired: .cfi_startproc\n"
        "    .irp reg, rbx, rbp, r12, r13, r14, r15\n"
        "    push %\\reg; .cfi_adjust_cfa_offset 8; .cfi_rel_offset \\reg, 0\n"
        "    .endr\n"
        "    .set value, 0x1100\n"
        "    .irp reg, r8, r9, r10, r12, r13, r14, r15, rbp, rbx\n"
        "    mov $value, %\\reg; .set value, value + 1\n"
        "    .endr\n"
        "    mov %rsp, stack(%rip)\n"
        "    push $0x4c3; .cfi_adjust_cfa_offset 8; popf; .cfi_adjust_cfa_offset -8\n"
        "    movq $1, inside(%rip)\n"
        "loop_start:\n"
        "    mov $1, %eax; syscall\n"
        "    mov calls(%rip), %rcx; lea (%rcx, %rax), %rcx; mov %rcx, calls(%rip)\n"
        "    mov fired(%rip), %rcx; jrcxz loop_start\n"
        "    movq $0, inside(%rip)\n"
        "loop_end:\n"
        "    cld\n"
        "    .irp reg, r15, r14, r13, r12, rbp, rbx\n"
        "    pop %\\reg; .cfi_adjust_cfa_offset -8; .cfi_restore \\reg\n"
        "    .endr\n"
        "    ret; .cfi_endproc\n"
        ".size add_until_fired, . - add_until_fired\n"
        ".fill 16, 1, 0xcc\n");

static void check_registers(const greg_t *registers)
{
    const int kept[] = {REG_R8,  REG_R9,  REG_R10, REG_R12, REG_R13,
                        REG_R14, REG_R15, REG_RBP, REG_RBX};

    CHECK(registers[REG_RIP] >= (greg_t)loop_start && registers[REG_RIP] < (greg_t)loop_end);
    for (int i = 0; i < COUNT(kept); i++)
        CHECK_EQ(registers[kept[i]], 0x1100 + i);
    CHECK_EQ(registers[REG_RDI], counter);
    CHECK_EQ(registers[REG_RSI], &one);
    CHECK_EQ(registers[REG_RDX], sizeof one);
    CHECK_EQ(registers[REG_RSP], stack);
    CHECK_EQ(registers[REG_EFL] & KEPT_FLAGS, SET_FLAGS);
}

static void *outermost_caller(void)
{
    void *frames[32];

    return frames[backtrace(frames, COUNT(frames)) - 1];
}

static void handle(int sig, siginfo_t *info, void *context)
{
    (void)sig, (void)info;
    if (inside)
        check_registers(((ucontext_t *)context)->uc_mcontext.gregs);
    CHECK_EQ(outermost_caller(), caller);
    fired = 1;
}

/* A hardware breakpoint sends the signal. Returns whether the call came by that address. */
static int signal_at(const char *address, timer_t timer)
{
    struct perf_event_attr breakpoint = {.type = PERF_TYPE_BREAKPOINT,
                                         .size = sizeof breakpoint,
                                         .bp_type = HW_BREAKPOINT_X,
                                         .bp_addr = (uintptr_t)address,
                                         .bp_len = sizeof(long),
                                         .sample_period = 1,
                                         .disabled = 1,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1};
    int fd = (int)syscall(SYS_perf_event_open, &breakpoint, 0, -1, -1, 0);
    uint64_t hits = 0;

    if (fd < 0)
        return 0;
    CHECK(fcntl(fd, F_SETOWN, getpid()) == 0 && fcntl(fd, F_SETSIG, SIGUSR1) == 0);
    CHECK(fcntl(fd, F_SETFL, O_ASYNC) == 0 && ioctl(fd, PERF_EVENT_IOC_REFRESH, 1) == 0);
    fired = 0;
    CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 500000}, NULL) == 0);
    add_until_fired(counter, &one, sizeof one);
    CHECK(read(fd, &hits, sizeof hits) == sizeof hits && close(fd) == 0);
    return hits != 0;
}

static void signal_at_each_instruction(timer_t timer)
{
    struct added found[MOST_ADDED];
    int hits = 0;

    for (const char *address = loop_start; address < loop_end + 32; address++)
        hits += signal_at(address, timer);
    for (int count = find_added(found); count--;)
        for (int at = 0; !found[count].writable && at < (found[count].shared ? PAGE : 128); at++)
            hits += signal_at(found[count].start + at, timer);
    printf("breakpoints were met at %d instructions\n", hits);
}

int main(int argc, char **argv)
{
    int signals = argc > 1 ? to_int(argv[1]) : 150;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    sigset_t faults, mask;
    timer_t timer;
    uint64_t total;

    guard();
    alarm(alarm(0) + signals / 100);
    counter = eventfd(0, 0);
    caller = outermost_caller();
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    sigaddset(&faults, SIGTRAP);
    sigaddset(&faults, SIGILL);
    CHECK(sigprocmask(SIG_BLOCK, &faults, NULL) == 0);
    CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = handle, .sa_flags = SA_SIGINFO},
                    NULL) == 0);
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    for (int i = 0; i < signals; i++) {
        struct itimerspec once = {.it_value.tv_nsec = 20000 + i * 7919L % 30000};

        fired = 0;
        CHECK(timer_settime(timer, 0, &once, NULL) == 0);
        add_until_fired(counter, &one, sizeof one);
    }
    if (argc > 1)
        signal_at_each_instruction(timer);
    CHECK_EQ(read(counter, &total, sizeof total), sizeof total);
    CHECK_EQ(total * sizeof one, calls);
    CHECK(sigprocmask(SIG_BLOCK, NULL, &mask) == 0);
    CHECK(sigismember(&mask, SIGSEGV) && sigismember(&mask, SIGTRAP) && sigismember(&mask, SIGILL));
    return 0;
}
