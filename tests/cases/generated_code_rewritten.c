/* Generated code always runs as last written: after it is edited in place,
 * copied, moved, unmapped and remapped, or changed through a second mapping. */
#include "check.h"

enum { RW = PROT_READ | PROT_WRITE, RX = PROT_READ | PROT_EXEC };
enum { NUMBER = 1, ADDEND = 15, ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS };

/* mov $NUMBER, %eax; syscall; cmp $-4095, %rax; add $ADDEND, %rax; ret */
static const char CODE[] = "\xb8\0\0\0\0\x0f\x05\x48\x3d\x01\xf0\xff\xff\x48\x05\0\0\0\0\xc3";

static char *map(void *where, int protection, int flags, int fd)
{
    char *page = mmap(where, PAGE, protection, flags, fd, 0);

    CHECK(page != MAP_FAILED);
    return page;
}

static void emit(char *page, char number, char addend)
{
    memcpy(page, CODE, sizeof CODE);
    page[NUMBER] = number;
    page[ADDEND] = addend;
}

static void run(const char *stage, const char *page, long want)
{
    for (int i = 0; i < WARM + 20; i++) {
        long got = ((long (*)(void))page)();

        if (got != want)
            FAIL("%s: call %d gave %ld, not %ld", stage, i, got, want);
    }
}

int main(void)
{
    long parent = getppid(), self = getpid();
    char *page = map(NULL, RW, ANONYMOUS, -1), *other = map(NULL, RW | RX, ANONYMOUS, -1);

    guard();
    emit(page, SYS_getppid, 1);
    CHECK(mprotect(page, PAGE, RX) == 0);
    run("fresh", page, parent + 1);

    CHECK(mprotect(page, PAGE, RW) == 0);
    page[NUMBER] = SYS_getpid;
    CHECK(mprotect(page, PAGE, RX) == 0);
    run("edited", page, self + 1);

    memcpy(other + 64, page, sizeof CODE);
    run("copied", other + 64, self + 1);
    other[64 + NUMBER] = SYS_getppid;
    other[64 + ADDEND] = 2;
    run("edited while executable", other + 64, parent + 2);

    CHECK(mremap(page, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, other) == other);
    run("moved", other, self + 1);

    CHECK(munmap(other, PAGE) == 0);
    CHECK(map(other, RW, ANONYMOUS | MAP_FIXED_NOREPLACE, -1) == other);
    emit(other, SYS_getppid, 3);
    CHECK(mprotect(other, PAGE, RX) == 0);
    run("remapped", other, parent + 3);

    int fd = memfd_create("code", 0);
    CHECK(ftruncate(fd, PAGE) == 0);
    char *writable = map(NULL, RW, MAP_SHARED, fd);
    map(other, RX, MAP_SHARED | MAP_FIXED, fd);
    emit(writable, SYS_getppid, 4);
    run("shared", other, parent + 4);
    writable[NUMBER] = SYS_getpid;
    writable[ADDEND] = 5;
    run("edited through a second mapping", other, self + 5);
    return 0;
}
