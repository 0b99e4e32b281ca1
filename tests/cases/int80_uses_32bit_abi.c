/* int 0x80 in 64-bit code uses 32-bit numbers and ignores the upper half of its
 * arguments. Passes without checking on a kernel that has no 32-bit entry. */
#include "check.h"
#include <sys/uio.h>

enum { I386_WRITE = 4, I386_GETPID = 20 };

static __attribute__((noinline)) int int80(long number, long a, long b, long c)
{
    __asm__ volatile("int $0x80\n cmp $-4095, %%rax"
                     : "+a"(number)
                     : "b"(a), "c"(b), "d"(c)
                     : "r8", "r9", "r10", "r11", "memory", "cc");
    return (int)number;
}

static void no_32bit_entry(int sig)
{
    (void)sig;
    dprintf(2, "skipped: this kernel has no 32-bit entry\n");
    _exit(0);
}

int main(void)
{
    const long junk = 0x5a5a5a5aL << 32;
    pid_t self = getpid();
    char got[8];
    int fds[2];

    signal(SIGSEGV, no_32bit_entry);
    CHECK_EQ(int80(I386_GETPID, 0, 0, 0), self);
    guard();
    char *low =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
    CHECK(low != MAP_FAILED && pipe(fds) == 0);
    memcpy(low, "abc", sizeof "abc");
    for (int i = 0; i < WARM + 50; i++) {
        CHECK_EQ(int80(I386_GETPID, 0, 0, 0), self);
        CHECK_EQ(int80(I386_WRITE, junk | fds[1], junk | (long)low, junk | 3), 3);
        CHECK_EQ(writev(fds[1], &(struct iovec){"de", 2}, 1), 2); /* also number 20 */
        CHECK_EQ(read(fds[0], got, sizeof got), 5);
        CHECK(memcmp(got, "abcde", 5) == 0);
    }
    return 0;
}
