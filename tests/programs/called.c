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

enum { THREADS = 4 };

/* Each begins with another kind of instruction, and returns its argument plus one. */
#define FUNCTION(name, body)                                                         \
    long name(long);                                                                 \
    __asm__(".text\n.globl " #name "\n.type " #name ", @function\n" #name ":\n" body \
            "\n.size " #name ", . - " #name)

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
FUNCTION(shape_branch, "jrcxz 1f; 1: lea 1(%rdi), %rax; ret");
FUNCTION(shape_one_byte, "cld; lea 1(%rdi), %rax; ret");
FUNCTION(unsteppable, "call *8(%rsp); ret");
FUNCTION(load_first, "mov (%rdi), %rax; ret");
__asm__(
    ".text\nadd_one: lea 1(%rdi), %rax; ret\n.data\none: .quad 1\npointer: .quad add_one\n.text");

static long (*const shapes[])(long) = {
    shape_plain,         shape_push,     shape_push_high,
    shape_marked,        shape_relative, shape_relative_immediate,
    shape_jump,          shape_call,     shape_jump_indirect,
    shape_call_indirect, shape_branch,   shape_one_byte,
};

static long rounds;
static atomic_bool done;
static atomic_long handled;
static sigjmp_buf escape;

static void call_each(long value)
{
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        CHECK_EQ(shapes[i](value), value + 1);
}

static void *call_all(void *unused)
{
    for (long i = 0; i < rounds; i++)
        call_each(i);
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
    else if (strcmp(way, "nested") == 0)
        CHECK_EQ(nest_outer(rounds), rounds + 2);
    else
        call_all(NULL);
    return 0;
}
