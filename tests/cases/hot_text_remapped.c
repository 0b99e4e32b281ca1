/* A file's code whose call is hot can be discarded, moved, read, rewritten, replaced and unloaded,
 * with and without a second thread. */
#include "busy.h"
#include <dlfcn.h>

enum { CODE_SIZE = 24 };

extern const char parent_of[], __executable_start[];
__asm__(".text\n .p2align 12\n"
        ".type parent_of, @function\n"
        "parent_of: mov $110, %eax; syscall; ret\n"
        ".size parent_of, . - parent_of\n"
        ".fill 32, 1, 0xcc\n");

/* The bytes of parent_of, which may itself hold a hook's jumps. */
static const char as_assembled[] = "\xb8\x6e\0\0\0\x0f\x05\xc3";

static pid_t parent;

static void call(void *code, int times)
{
    while (times--)
        CHECK_EQ(((pid_t(*)(void))code)(), parent);
}

static char *map_hot_copy(void)
{
    int fd = open("/proc/self/exe", O_RDONLY);
    char *code =
        mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, parent_of - __executable_start);

    CHECK(code != MAP_FAILED && close(fd) == 0);
    call(code, 16);
    return code;
}

static char *map_anonymous(void *place, int flags)
{
    char *room =
        mmap(place, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

    CHECK(room != MAP_FAILED);
    return room;
}

static void remap_in_every_way(void)
{
    char *code = map_hot_copy();

    CHECK(madvise(code, PAGE, MADV_DONTNEED) == 0);
    call(code, 16);
    code = mremap(code, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, map_anonymous(NULL, 0));
    call(code, 16);
    CHECK(mprotect(code, PAGE, PROT_READ | PROT_WRITE) == 0);
    CHECK(memcmp(code, as_assembled, sizeof as_assembled - 1) == 0);
    run_traps(code, CODE_SIZE);

    code = map_hot_copy();
    run_traps(map_anonymous(code, MAP_FIXED), CODE_SIZE);

    /* Here no later call names the range. */
    code = map_hot_copy();
    CHECK(mprotect(code, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    memset(code, 0xcc, CODE_SIZE);
    code[CODE_SIZE] = (char)0xc3;
    next_trap = code;
    ((void (*)(void))code)();
    CHECK_EQ(next_trap, code + CODE_SIZE);
}

static void load_and_unload(void)
{
    void *library = dlmopen(LM_ID_NEWLM, "libc.so.6", RTLD_NOW);

    CHECK(library);
    call(dlsym(library, "getppid"), 16);
    CHECK(dlclose(library) == 0);
}

static void *rest(void *unused)
{
    pause();
    return unused;
}

int main(void)
{
    guard();
    parent = getppid();
    warm_up();
    remap_in_every_way();
    load_and_unload();
    CHECK(pthread_create(&(pthread_t){0}, NULL, rest, NULL) == 0);
    remap_in_every_way();
    load_and_unload();
    return 0;
}
