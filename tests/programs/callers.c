// cflags: -ldl
/* Reaches getppid, or some other call, through functions with known names. The first argument
 * chooses the way. */
#include "programs/release.h"

#include <alloca.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* NOLINTBEGIN(clang-diagnostic-unknown-attributes): the tests are built with gcc. */
#define APART __attribute__((noipa))
/* Keeps the call before it from becoming a jump. */
#define STAY() __asm__ volatile("")

static char **words;

APART static void innermost(void)
{
    getppid();
    STAY();
}

static inline __attribute__((always_inline)) void folded_in(void)
{
    innermost();
    STAY();
}

/* Its frame is found by the frame pointer, which the functions within it do not all save. */
APART static void variable_frame(size_t size)
{
    volatile char *room = alloca(size);

    room[0] = 0;
    folded_in();
}

APART static int compare(const void *first, const void *second)
{
    variable_frame(20000);
    return first < second;
}

APART static void sorts(void)
{
    qsort((int[]){1, 2}, 2, sizeof(int), compare);
    STAY();
}

APART static void handler(int number)
{
    innermost();
    _exit(number != SIGSEGV);
}

/* The fault is at its first instruction, so the byte before that is another function's. */
APART static void faults(volatile int *nowhere)
{
    *nowhere = 0; // NOLINT(clang-analyzer-core.NullDereference)
}

APART static void signals(void)
{
    static char room[1 << 17];

    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    faults(NULL);
    STAY();
}

APART static void *in_thread(void *result)
{
    innermost();
    return result;
}

APART static void threads(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
    STAY();
}

APART static void asks_time(void)
{
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &(struct timespec){0});
    STAY();
}

/* NOLINTNEXTLINE(misc-no-recursion) */
APART static void descend(int depth, int count)
{
    if (depth)
        descend(depth - 1, count);
    for (int i = 0; !depth && i < count; i++)
        innermost();
    STAY();
}

/* deep DEPTH COUNT */
APART static void deep(void)
{
    descend((int)strtol(words[0], NULL, 10), (int)strtol(words[1], NULL, 10));
    STAY();
}

/* The fast engine patches the site for the first call, and the second must stop there. */
APART static void shares_site(void)
{
    for (int i = 0; i < 20000; i++)
        syscall(SYS_getpid);
    syscall(SYS_getppid);
    STAY();
}

APART static void waits(void)
{
    int release = release_open();

    say("ready");
    release_await(release);
    innermost();
    STAY();
}

/* Calls `enter` of each library, which each take the place of the last. */
APART static void loads(void)
{
    for (; *words; words++) {
        void *library = dlopen(*words, RTLD_NOW);
        void (*enter)(void (*)(void)) = library ? dlsym(library, "enter") : NULL;

        if (!enter)
            exit(1);
        enter(getenv("HOLD") ? waits : innermost);
        dlclose(library);
    }
}

/* Overwrites the stack above itself in many ways, with a call after each. */
APART static void smashes(void)
{
    enum { WORDS = 64, ROUNDS = 300 };
    volatile uintptr_t *above = __builtin_frame_address(0);
    unsigned seed = 1;

    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < WORDS; i++) {
            uintptr_t choices[] = {0x41414141, 0, (uintptr_t)(above + rand_r(&seed) % WORDS),
                                   (uintptr_t)sorts + (uintptr_t)rand_r(&seed) % 2048,
                                   (uintptr_t)qsort + (uintptr_t)rand_r(&seed) % 65536};

            above[i] = choices[round ? rand_r(&seed) % 5 : 0];
        }
        innermost();
    }
    _exit(0);
}

APART static void far_from_main(void (*function)(void))
{
    volatile char room[4096];

    room[0] = 0;
    function();
    (void)room[0];
}

#ifdef __x86_64__
/* Generated code that keeps a frame pointer: unnamed, then under two names in turn, and then in a
 * map that is written anew, and in one that seems to be an earlier process's. */
APART static void generates(void)
{
    static const unsigned char code[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
    void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void (*enter)(void (*)(void)) = memcpy(page, code, sizeof code);
    char path[64];

    mprotect(page, 1, PROT_READ | PROT_EXEC);
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);

    if (fd < 0)
        exit(77);
    dprintf(fd, "nonsense\n%lx 2 too_short\n", (unsigned long)page);
    enter(innermost);
    dprintf(fd, "%lx 8 first name\n", (unsigned long)page);
    enter(innermost);
    dprintf(fd, "%lx 8 second;\033name\n", (unsigned long)page);
    enter(innermost);
    lseek(fd, 0, SEEK_SET);
    dprintf(fd, "%lx 8 anew\n%100s\n", (unsigned long)page, "");
    enter(innermost);
    lseek(fd, 0, SEEK_SET);
    dprintf(fd, "%lx 8 stale\n", (unsigned long)page);
    futimens(fd, (struct timespec[2]){0});
    enter(innermost);
    unlink(path);
}
#endif

APART static void writes_bytes(int fd)
{
    for (int i = 0; i < 1000; i++)
        if (write(fd, "x", 1) != 1)
            exit(1);
}

APART static void writes_block(int fd)
{
    static const char block[5000];

    if (write(fd, block, sizeof block) < 0)
        exit(1);
}

APART static void checks_mail(void)
{
    stat("/", &(struct stat){0});
    STAY();
}

APART static void event_loop(void)
{
    for (int i = 0; i < 5; i++) {
        poll(NULL, 0, 2);
        checks_mail();
    }
}

APART static void works(void)
{
    int fd = open("data", O_WRONLY | O_CREAT | O_TRUNC, 0600);

    writes_bytes(fd);
    writes_block(fd);
    event_loop();
    STAY();
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {
        {"sorts", sorts},         {"signals", signals},
        {"threads", threads},     {"asks_time", asks_time},
        {"deep", deep},           {"waits", waits},
        {"loads", loads},         {"smashes", smashes},
        {"works", works},         {"shares_site", shares_site},
#ifdef __x86_64__
        {"generates", generates},
#endif
    };

    words = arguments + 2;
    for (size_t i = 0; count > 1 && i < sizeof ways / sizeof *ways; i++) {
        if (strcmp(arguments[1], ways[i].name) == 0) {
            far_from_main(ways[i].run);
            return 0;
        }
    }
    return 77;
}
/* NOLINTEND(clang-diagnostic-unknown-attributes) */
