// cflags: -pthread -fno-builtin
/* Calls functions a known number of times, in the way that its first argument names, and checks
 * their results. The second argument is the number of rounds. */
#include "release.h"

#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <setjmp.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { THREADS = 4, CROWD = 40 };

/* Each begins with another kind of instruction, and returns its argument plus one. */
#define FUNCTION(name, body)                                                                     \
    long name(long);                                                                             \
    __asm__(".text\n.p2align 4\n.globl " #name "\n.type " #name ", @function\n" #name ":\n" body \
            "\n.size " #name ", . - " #name "\n.p2align 4")

FUNCTION(shape_plain, "lea 1(%rdi), %rax; 9: ret");
FUNCTION(shape_push, "push %rbx; lea 1(%rdi), %rax; pop %rbx; ret");
FUNCTION(shape_push_high, "push %r12; mov %rdi, %r12; lea 1(%r12), %rax; pop %r12; ret");
FUNCTION(shape_marked, "endbr64; lea 1(%rdi), %rax; ret");
FUNCTION(shape_relative, "mov one(%rip), %rax; add %rdi, %rax; ret");
FUNCTION(shape_relative_immediate, "cmpq $1, one(%rip); sete %al; movzbl %al, %eax;"
                                   "add %rdi, %rax; ret");
FUNCTION(shape_jump, "jmp add_one");
FUNCTION(shape_jump_indirect, "jmp *pointer(%rip)");
FUNCTION(shape_call, "call add_one; ret");
FUNCTION(shape_call_indirect, "call *pointer(%rip); ret");
FUNCTION(shape_branch, "jz 1f; 1: lea 1(%rdi), %rax; ret");
FUNCTION(shape_one_byte, "cld; lea 1(%rdi), %rax; ret");
FUNCTION(unhookable, "call *8(%rsp); ret");
FUNCTION(keeps_all, "nop; nop; nop; nop; nop; nop; nop; nop; nop; nop; ret");
FUNCTION(long_tail, "xchg %ax, %ax; nopl 0(%rax, %rax, 1); lea 1(%rdi), %rax; imul $1, %rax;"
                    "imul $1, %rax; imul $1, %rax; ret");
/* As a switch that is built with a profile: its table leads into the middle of its cold part. */
FUNCTION(cold_cases, "mov $1, %eax; cmp $1, %rdi; ja cold_part; lea cold_table(%rip), %rdx;"
                     "movslq (%rdx, %rdi, 4), %rcx; add %rdx, %rcx; jmp *%rcx");
FUNCTION(cold_part, "add %eax, %eax; cold_0: inc %eax; cold_1: inc %eax; ret; cold_end: ud2");
__asm__(".section .rodata; cold_table: .long cold_0 - cold_table, cold_1 - cold_table; .text");
FUNCTION(own_header, "lea __ehdr_start(%rip), %rax; mov (%rax), %eax; ret");
FUNCTION(load_first, "mov (%rdi), %rax; ret");
FUNCTION(add_one, "lea 1(%rdi), %rax; ret");
__asm__(".data\none: .quad 1\npointer: .quad add_one\n.text");

static long (*const shapes[])(long) = {
    shape_plain,         shape_push,     shape_push_high,
    shape_marked,        shape_relative, shape_relative_immediate,
    shape_jump,          shape_call,     shape_jump_indirect,
    shape_call_indirect, shape_branch,   shape_one_byte,
};

static long rounds;
static atomic_bool done;
static atomic_long handled;
static atomic_long progress;
static sigjmp_buf escape;

static void call_each(long value)
{
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        CHECK_EQ(shapes[i](value), value + 1);
}

static void *call_all(void *unused)
{
    for (long i = 0; i < rounds; i++) {
        call_each(i);
        atomic_store_explicit(&progress, i, memory_order_relaxed);
    }
    return unused;
}

static void *call_one(void *unused)
{
    for (long i = 0; i < rounds; i++)
        CHECK_EQ(shape_plain(i), i + 1);
    return unused;
}

static void *call_until_done(void *unused)
{
    for (long i = 0; !done; i++)
        call_each(i);
    return unused;
}

static void in_threads(void *(*work)(void *), int release)
{
    pthread_t threads[THREADS];

    for (int i = 0; i < THREADS; i++)
        CHECK_EQ(pthread_create(&threads[i], NULL, work, NULL), 0);
    if (release >= 0)
        say("ready");
    release_await(release);
    done = true;
    for (int i = 0; i < THREADS; i++)
        CHECK_EQ(pthread_join(threads[i], NULL), 0);
}

/* Each starts while the earlier ones run, and stays until all have. */
static void *call_and_stay(void *barrier)
{
    call_all(NULL);
    pthread_barrier_wait(barrier);
    return NULL;
}

static void in_a_crowd(void)
{
    pthread_t threads[CROWD];
    pthread_barrier_t barrier;

    pthread_barrier_init(&barrier, NULL, CROWD);
    for (int i = 0; i < CROWD; i++)
        CHECK_EQ(pthread_create(&threads[i], NULL, call_and_stay, &barrier), 0);
    for (int i = 0; i < CROWD; i++)
        CHECK_EQ(pthread_join(threads[i], NULL), 0);
}

static void *unload_until_done(void *unused)
{
    while (!done)
        CHECK_EQ(dlclose(dlopen("libm.so.6", RTLD_LAZY)), 0);
    return unused;
}

static void while_unloading(void)
{
    pthread_t loader;

    CHECK_EQ(pthread_create(&loader, NULL, unload_until_done, NULL), 0);
    in_threads(call_all, -1);
    CHECK_EQ(pthread_join(loader, NULL), 0);
}

/* As a caller may, if the compiler knows the function. */
static void keep_registers(long seed)
{
    register long r10 __asm__("r10") = seed + 1, r11 __asm__("r11") = seed + 2;
    long rax = seed + 3, rcx = seed + 4;
    char carry, overflow;

    __asm__ volatile("lea -128(%%rsp), %%rsp; mov $0x80, %[carry]; add %[carry], %[carry];"
                     "call keeps_all; setc %[carry]; seto %[overflow]; lea 128(%%rsp), %%rsp"
                     : "+a"(rax), "+c"(rcx), "+r"(r10),
                       "+r"(r11), [carry] "=&q"(carry), [overflow] "=&q"(overflow)
                     :
                     : "cc");
    CHECK(carry && overflow && r10 == seed + 1 && r11 == seed + 2 && rax == seed + 3 &&
          rcx == seed + 4);
}

static void await_success(pid_t child)
{
    int status;

    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(status, 0);
}

/* The rounds are made five times: here, in two children, after an exec, and here again. */
static void in_children(char **argv)
{
    pid_t child;

    call_all(NULL);
    for (int shares = 0; shares < 2; shares++) {
        /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
        child = shares ? vfork() : fork();
        if (child == 0) {
            call_all(NULL);
            _exit(0);
        }
        /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
        await_success(child);
    }
    CHECK_EQ(posix_spawn(&child, argv[0], NULL, NULL, (char *[]){argv[0], "plain", argv[2], NULL},
                         environ),
             0);
    await_success(child);
    call_all(NULL);
}

static bool is_in_an_object(const ucontext_t *context)
{
    void *place;

    memcpy(&place, &context->uc_mcontext.gregs[REG_RIP], sizeof place);
    return dladdr(place, &(Dl_info){0});
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
    (void)info;
    CHECK(is_in_an_object(context));
    handled++;
    if (signal == SIGSEGV)
        siglongjmp(escape, 1);
}

static void *send_signals(void *target)
{
    while (!done) {
        long before = handled;

        CHECK_EQ(pthread_kill(*(pthread_t *)target, SIGUSR1), 0);
        while (handled == before && !done)
            usleep(20);
        /* Signals that came faster than a tracer passes them on would starve the thread. */
        for (long seen = progress; progress == seen && !done;)
            usleep(20);
    }
    return NULL;
}

static void under_signals(void)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    pthread_t self = pthread_self();
    pthread_t sender;

    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGSEGV, &action, NULL);
    if (!sigsetjmp(escape, 1))
        CHECK(load_first(0) && false);
    CHECK_EQ(pthread_create(&sender, NULL, send_signals, &self), 0);
    call_all(NULL);
    done = true;
    CHECK_EQ(pthread_join(sender, NULL), 0);
}

static void on_alarm(int signal)
{
    (void)signal;
}

static void under_timer(void)
{
    signal(SIGALRM, on_alarm);
    for (long i = 0; i < rounds; i++) {
        /* If the handler set it, a slow tracer would leave the loop no time at all. */
        if (i % 500 == 0)
            ualarm(30, 0);
        CHECK_EQ(long_tail(i), i + 1);
    }
    signal(SIGALRM, SIG_IGN);
}

/* cos is an IFUNC, and nextafter is not. */
static void in_a_library(void)
{
    for (int load = 0; load < 3; load++) {
        void *library = dlopen("libm.so.6", RTLD_LAZY);
        double (*cosine)(double) = dlsym(library, "cos");
        double (*next)(double, double) = dlsym(library, "nextafter");

        CHECK(library && cosine && next);
        for (long i = 0; i < rounds; i++)
            CHECK(cosine(0) > 0.5 && next(1, 2) > 1);
        CHECK_EQ(dlclose(library), 0);
    }
}

__attribute__((noinline, used)) static void nest_jumper(void)
{
    siglongjmp(escape, 1);
}

__attribute__((noinline, used)) static long nest_inner(long value)
{
    return getppid() ? value + 1 : value;
}

__attribute__((noinline, used)) static long nest_outer(long value)
{
    if (!sigsetjmp(escape, 0))
        nest_jumper();
    return nest_inner(value) + 1;
}

static void call_indirect(void)
{
    int release = release_open();

    CHECK(strrchr("bound before", 'b'));
    say("ready");
    release_await(release);
    for (long i = 0; i < rounds; i++)
        CHECK(strrchr("text", 'x') && strpbrk("text", "xy"));
}

static void forbid_mapping(void)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    CHECK_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    CHECK_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, code}), 0);
}

int main(int argc, char **argv)
{
    CHECK_EQ(argc, 3);
    const char *way = argv[1];

    rounds = strtol(argv[2], NULL, 10);
    if (strcmp(way, "undumpable") == 0)
        prctl(PR_SET_DUMPABLE, 0);
    if (strcmp(way, "filtered") == 0)
        forbid_mapping();
    if (strcmp(way, "threads") == 0)
        in_threads(call_all, -1);
    else if (strcmp(way, "one") == 0)
        call_one(NULL);
    else if (strcmp(way, "one-in-threads") == 0)
        in_threads(call_one, -1);
    else if (strcmp(way, "busy") == 0)
        in_threads(call_until_done, release_open());
    else if (strcmp(way, "children") == 0 || strcmp(way, "undumpable") == 0)
        in_children(argv);
    else if (strcmp(way, "signals") == 0)
        under_signals();
    else if (strcmp(way, "library") == 0)
        in_a_library();
    else if (strcmp(way, "indirect") == 0)
        call_indirect();
    else if (strcmp(way, "cold") == 0)
        CHECK(cold_cases(0) == 3 && cold_cases(1) == 2 && cold_cases(2) == 4);
    else if (strcmp(way, "header") == 0)
        CHECK_EQ(own_header(0), 0x464c457f);
    else if (strcmp(way, "timer") == 0)
        under_timer();
    else if (strcmp(way, "crowd") == 0)
        in_a_crowd();
    else if (strcmp(way, "unloading") == 0)
        while_unloading();
    else if (strcmp(way, "keeping") == 0)
        while (rounds--)
            keep_registers(rounds);
    else if (strcmp(way, "walked") == 0)
        while (rounds--)
            CHECK_EQ(nest_outer(rounds), rounds + 2);
    else if (strcmp(way, "nested") == 0)
        CHECK_EQ(nest_outer(rounds), rounds + 2);
    else
        call_all(NULL);
    return 0;
}
